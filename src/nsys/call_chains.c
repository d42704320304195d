/*
 * A table of call chains has a row for each frame, and mostly a chain's rows follow one another.
 * Each such run is hashed once, as a whole, so a frame is only looked up in stacks that are new.
 */
#include "base/text.h"
#include "stack_reader.h"

enum { ID, DEPTH, SYMBOL, MODULE };

/* String ids. */
struct raw_frame {
    uint32_t symbol;
    uint32_t module;
};

/* Rows of one chain that follow one another, in the table and in depth. */
struct piece {
    int64_t id;
    int64_t depth; /* of its first */
    uint32_t raw;
};

struct chain_share {
    struct interner raw;
    VEC(struct piece) pieces;
    struct piece open;
    VEC(struct raw_frame) frames; /* of that one */
    char apart[64];               /* keeps two threads' shares out of one cache line */
};

static void close_piece(struct chain_share *share)
{
    if (!share->frames.count)
        return;
    share->open.raw =
        intern(&share->raw, share->frames.at, share->frames.count * sizeof *share->frames.at);
    vec_push(&share->pieces, share->open);
    share->frames.count = 0;
}

static uint32_t string_at(const struct record *record, size_t column)
{
    int64_t id = record_integer(record, column, NONE);
    return id >= 0 && id < NONE ? (uint32_t)id : NONE;
}

static void take_frame(void *context, const struct record *record)
{
    struct chain_share *share = context;
    int64_t id = record_integer(record, ID, ABSENT);
    int64_t depth = record_integer(record, DEPTH, -1);
    depth = CLAMP(depth, -1, DEEPEST_STACK);
    if (!share->frames.count || id != share->open.id ||
        depth != share->open.depth + (int64_t)share->frames.count) {
        close_piece(share);
        share->open = (struct piece){id, depth, NONE};
    }
    vec_push(&share->frames,
             (struct raw_frame){string_at(record, SYMBOL), string_at(record, MODULE)});
}

static size_t depth_of(const struct chains *chains, uint32_t raw)
{
    return intern_size(&chains->raw, raw) / sizeof(struct raw_frame);
}

/* The pieces are those of one chain, by depth. NONE where a frame is missing or comes twice. */
static uint32_t join_pieces(struct chains *chains, const struct piece *pieces, size_t count)
{
    struct buffer frames = {0};
    int64_t depth = 0;
    for (size_t i = 0; i < count; i++) {
        if (pieces[i].depth != depth)
            return NONE;
        depth += (int64_t)depth_of(chains, pieces[i].raw);
    }
    if (depth > DEEPEST_STACK || count == 1)
        return depth > DEEPEST_STACK ? NONE : pieces->raw;
    for (size_t i = 0; i < count; i++)
        buffer_add_bytes(&frames, intern_key(&chains->raw, pieces[i].raw),
                         intern_size(&chains->raw, pieces[i].raw));
    uint32_t raw = intern(&chains->raw, frames.at, frames.count);
    buffer_free(&frames);
    return raw;
}

/* Moves a share's stacks to the chains, and its pieces to the first share. */
static void gather(struct chains *chains, struct chain_share *first, struct chain_share *share)
{
    close_piece(share);
    if (share == first) {
        chains->raw = share->raw;
        vec_free(&share->frames);
        return;
    }
    uint32_t *moved = memory_zeroed(intern_count(&share->raw), sizeof *moved);
    for (uint32_t i = 0; i < intern_count(&share->raw); i++)
        moved[i] = intern(&chains->raw, intern_key(&share->raw, i), intern_size(&share->raw, i));
    vec_each (piece, &share->pieces)
        vec_push(&first->pieces, (struct piece){piece->id, piece->depth, moved[piece->raw]});
    free(moved);
    vec_free(&share->pieces);
    vec_free(&share->frames);
    intern_free(&share->raw);
}

static bool is_in_order(const struct piece *pieces, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (pieces[i].id < pieces[i - 1].id ||
            (pieces[i].id == pieces[i - 1].id && pieces[i].depth < pieces[i - 1].depth))
            return false;
    return true;
}

static struct raw_frame raw_frame_at(const struct chains *chains, uint32_t raw, size_t depth)
{
    struct raw_frame frame;
    memcpy(&frame, intern_key(&chains->raw, raw) + depth * sizeof frame, sizeof frame);
    return frame;
}

/* Notes each distinct frame, and each stack's frames by those numbers. */
static void want_strings(struct chains *chains, struct stack_reader *reader)
{
    for (uint32_t raw = 0; raw < intern_count(&chains->raw); raw++) {
        for (size_t depth = 0; depth < depth_of(chains, raw); depth++) {
            struct raw_frame frame = raw_frame_at(chains, raw, depth);
            size_t known = chains->functions.count;
            (void)map_at(&chains->functions, &frame, sizeof frame, NONE);
            vec_push(&chains->frames, chains->functions.id);
            if (chains->functions.count == known)
                continue;
            stack_reader_want(reader, frame.symbol);
            stack_reader_want(reader, frame.module);
        }
    }
}

bool chains_read(struct chains *chains, struct stack_reader *reader, const char *table,
                 struct error *error)
{
    size_t count = (size_t)MAX(reader->options->threads, 1);
    struct chain_share *shares = memory_zeroed(count, sizeof *shares);
    bool is_read = stack_reader_scan(reader,
                                     (struct table_scan){table, "id stackDepth symbol module",
                                                         take_frame, shares, sizeof *shares, count},
                                     error);
    for (size_t i = 0; i < count; i++)
        gather(chains, shares, &shares[i]);
    if (!is_in_order(shares->pieces.at, shares->pieces.count)) {
        vec_sort_by(piece, &shares->pieces, piece->depth);
        vec_sort_by(piece, &shares->pieces, piece->id);
    }
    const struct piece *pieces = shares->pieces.at;
    for (size_t first = 0, end = 0; first < shares->pieces.count; first = end) {
        while (end < shares->pieces.count && pieces[end].id == pieces[first].id)
            end++;
        vec_push(&chains->by_id, (struct keyed){pieces[first].id,
                                                join_pieces(chains, pieces + first, end - first)});
    }
    vec_free(&shares->pieces);
    free(shares);
    want_strings(chains, reader);
    return is_read;
}

/* nsys ends a stack that it could not unwind with "[Broken backtraces]" or "[Max depth]". */
static bool is_remark(const char *symbol)
{
    return text_starts_with(symbol, "[Broken") || text_starts_with(symbol, "[Max depth");
}

static void resolve_functions(struct chains *chains, struct stack_reader *reader, vec_bits *remarks)
{
    for (uint32_t i = 0; i < chains->functions.count; i++) {
        struct raw_frame frame;
        memcpy(&frame, intern_key(&chains->functions.keys, i), sizeof frame);
        uint32_t symbol_place = stack_reader_want(reader, frame.symbol);
        uint32_t module_place = stack_reader_want(reader, frame.module);
        const char *symbol = reader->strings.at[symbol_place];
        const char *module = reader->strings.at[module_place];
        chains->functions.at[i] =
            stacks_add_native(reader->stacks, symbol ? symbol : "", module ? module : "");
        if (symbol && is_remark(symbol))
            bits_set(remarks->at, i);
    }
}

void chains_resolve(struct chains *chains, struct stack_reader *reader)
{
    vec_bits remarks = bits_new(chains->functions.count);
    VEC(struct stack_frame) frames = {0};
    vec_u32 stacks = {0};
    const uint32_t *next = chains->frames.at;
    resolve_functions(chains, reader, &remarks);
    const struct function *functions = reader->stacks->functions.at;
    for (uint32_t raw = 0; raw < intern_count(&chains->raw); raw++) {
        frames.count = 0;
        for (size_t left = depth_of(chains, raw); left--; next++) {
            uint32_t function = chains->functions.at[*next];
            bool repeats = frames.count && vec_last(&frames)->function == function &&
                           (functions[function].flags & FUNCTION_UNRESOLVED);
            if (!frames.count || (!repeats && !bits_has(remarks.at, *next)))
                vec_push(&frames, (struct stack_frame){function, 0});
        }
        vec_push(&stacks, stacks_add_stack(reader->stacks, frames.at, frames.count));
    }
    vec_each (chain, &chains->by_id)
        chain->item = chain->item < stacks.count ? stacks.at[chain->item] : NONE;
    vec_free(&stacks);
    vec_free(&frames);
    vec_free(&remarks);
}

uint32_t chains_stack(struct chains *chains, int64_t id)
{
    const struct keyed *all = chains->by_id.at;
    size_t count = chains->by_id.count;
    if (chains->hint >= count || all[chains->hint].key != id) {
        chains->hint = 0;
        bisect(chains->hint, count, all[chains->hint].key < id);
    }
    return chains->hint < count && all[chains->hint].key == id ? all[chains->hint++].item : NONE;
}

void chains_free(struct chains *chains)
{
    intern_free(&chains->raw);
    vec_free(&chains->by_id);
    vec_free(&chains->frames);
    map_free(&chains->functions);
}
