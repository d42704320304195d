#include "base/abbreviate.h"

#include <ctype.h>
#include <stdio.h>

#include "base/number.h"
#include "base/sort.h"
#include "base/text.h"

enum {
    SHORTEST_KEPT = 5,  /* cells of a name; less is a stub */
    SHORTEST_START = 4, /* cells before the first "…" */
    SHORTEST_PART = 4,  /* cells of a word that is cut */
    MOST_FORKS = 12,
    MOST_PIECES = MOST_FORKS + 2,
};

/* The offsets at which other names first differ from one name, from the last to the first. */
struct forks {
    size_t at[MOST_FORKS];
    size_t count;
    const char *nearest; /* the name that differs last, or NULL */
};

struct piece {
    size_t from;
    size_t to;
};

/* A name, and the pieces of it that are kept, in order. The first begins at its start. */
struct cutting {
    const char *name;
    size_t length;
    int width;
    bool ascii;
    bool is_plain; /* so each byte is a cluster of one cell */
    struct piece pieces[MOST_PIECES];
    size_t count;
};

/* How much is kept around a fork: "tilesize128x64", "128", three cells, or one. */
enum reach { REACH_WORD, REACH_TOKEN, REACH_FEW, REACH_ONE };

static size_t shared_start(const char *a, size_t a_length, const char *b)
{
    enum { BLOCK = 64 };
    if (*a != *b)
        return 0;
    size_t length = strnlen(b, a_length);
    size_t at = 0;
    while (at + BLOCK <= length && !memcmp(a + at, b + at, BLOCK))
        at += BLOCK;
    while (at < length && a[at] == b[at])
        at++;
    return at;
}

/* Where there are too many forks, the first ones go. */
static void add_fork(struct forks *forks, size_t at, const char *other)
{
    size_t i = 0;
    while (i < forks->count && forks->at[i] > at)
        i++;
    if (i == MOST_FORKS || (i < forks->count && forks->at[i] == at))
        return;
    forks->count = MIN(forks->count + 1, MOST_FORKS);
    memmove(forks->at + i + 1, forks->at + i, (forks->count - 1 - i) * sizeof *forks->at);
    forks->at[i] = at;
    if (i == 0)
        forks->nearest = other;
}

/* The start of the cluster that holds the byte at `at`. */
static size_t cluster_start(const struct cutting *cut, size_t at)
{
    if (cut->is_plain || at >= cut->length)
        return MIN(at, cut->length);
    for (size_t back = 8;; back *= 2) {
        size_t from = at > back ? at - back : 0;
        while (from && ((uint8_t)cut->name[from] & 0xC0) == 0x80)
            from--;
        size_t start = from;
        struct cluster cluster;
        for (const char *end = cut->name + from;
             text_next_cluster(&end, cut->ascii, &cluster) && end <= cut->name + at;)
            start = (size_t)(end - cut->name);
        if (start > from || !from)
            return start;
    }
}

static size_t cluster_end(const struct cutting *cut, size_t start)
{
    const char *end = cut->name + start;
    struct cluster cluster;
    text_next_cluster(&end, cut->ascii, &cluster);
    return (size_t)(end - cut->name);
}

/* The end of as much as fits `cells` from `from` on. */
static size_t cells_after(const struct cutting *cut, size_t from, int cells)
{
    if (cut->is_plain)
        return MIN(from + (size_t)MAX(cells, 0), cut->length);
    return from + text_fitting(cut->name + from, cells, cut->ascii);
}

/* Counts no further than just past the width. */
static int cells_in(const struct cutting *cut, struct piece piece)
{
    if (cut->is_plain)
        return (int)MIN(piece.to - piece.from, (size_t)cut->width + 1);
    int cells = 0;
    struct cluster cluster;
    for (const char *at = cut->name + piece.from; at < cut->name + piece.to &&
                                                  cells <= cut->width &&
                                                  text_next_cluster(&at, cut->ascii, &cluster);)
        cells += cluster.width;
    return cells;
}

static int cells_kept(const struct cutting *cut)
{
    int cells = 0;
    for (size_t i = 0; i < cut->count; i++)
        cells += cells_in(cut, cut->pieces[i]);
    return cells;
}

static int cells_left(const struct cutting *cut)
{
    int gaps = (int)cut->count - (cut->pieces[cut->count - 1].to == cut->length);
    return cut->width - cells_kept(cut) - gaps;
}

/* Keeps the clusters that those bytes lie in, if all still fits. "…" never stands for one byte. */
static bool keep(struct cutting *cut, size_t from, size_t to)
{
    struct piece added = {cluster_start(cut, from), cluster_start(cut, to)};
    if (added.to < to)
        added.to = cluster_end(cut, added.to);
    if (added.to + 1 == cut->length && isgraph((uint8_t)cut->name[added.to]))
        added.to++;
    struct cutting next = *cut;
    size_t i = 0;
    while (i < cut->count && cut->pieces[i].to + 1 < added.from)
        i++;
    next.count = i + 1;
    for (; i < cut->count && cut->pieces[i].from <= added.to + 1; i++)
        added =
            (struct piece){MIN(added.from, cut->pieces[i].from), MAX(added.to, cut->pieces[i].to)};
    if (next.count + cut->count - i > MOST_PIECES)
        return false;
    next.pieces[next.count - 1] = added;
    while (i < cut->count)
        next.pieces[next.count++] = cut->pieces[i++];
    if (cells_left(&next) < 0)
        return false;
    *cut = next;
    return true;
}

static bool is_letter(char c)
{
    return isalnum((uint8_t)c) || (uint8_t)c >= 0x80;
}

/* Whether the byte at `at` goes on with the word before it. A token also ends as "Add|Op|2" do. */
static bool continues(const char *name, size_t at, enum reach reach)
{
    if (!at || !is_letter(name[at - 1]) || !is_letter(name[at]))
        return false;
    uint8_t before = (uint8_t)name[at - 1];
    uint8_t here = (uint8_t)name[at];
    return reach == REACH_WORD ||
           (!isdigit(before) == !isdigit(here) && !(islower(before) && isupper(here)));
}

/* The start of the last word that begins before `at`. */
static size_t word_before(const struct cutting *cut, size_t at, enum reach reach)
{
    while (at && !is_letter(cut->name[at - 1]))
        at--;
    at -= at > 0;
    while (continues(cut->name, at, reach))
        at--;
    return at;
}

/* The end of the first word that ends after `at`. */
static size_t word_after(const struct cutting *cut, size_t at, enum reach reach)
{
    while (at < cut->length && !is_letter(cut->name[at]))
        at++;
    at += at < cut->length;
    while (continues(cut->name, at, reach))
        at++;
    return at;
}

static bool keep_fork(struct cutting *cut, size_t fork, enum reach reach)
{
    /* A name that is the start of another shows that by its own end. */
    size_t at = MIN(fork, cut->length - 1);
    size_t from = word_before(cut, at + 1, reach);
    size_t to = word_after(cut, at, reach);
    if (reach == REACH_FEW) {
        from = at - from < SHORTEST_PART ? from : at;
        to = MIN(to, MAX(at + 1, from + SHORTEST_PART - 1 + !is_letter(cut->name[from])));
    }
    return reach == REACH_ONE ? keep(cut, at, at + 1) : keep(cut, from, to);
}

/* Where not all fit, the last fork counts most, since it alone tells the nearest name apart. */
static void keep_forks(struct cutting *cut, const struct forks *forks)
{
    if (!keep_fork(cut, forks->at[0], REACH_FEW))
        keep_fork(cut, forks->at[0], REACH_ONE);
    for (size_t i = 1; i < forks->count; i++)
        keep_fork(cut, forks->at[i], REACH_FEW);
}

/* Lengthens the piece that holds `at` by whole words, until it reaches `limit`. */
static void grow(struct cutting *cut, size_t at, size_t limit)
{
    for (;;) {
        size_t i = cut->count - 1;
        while (cut->pieces[i].from > at)
            i--;
        size_t end = cut->pieces[i].to;
        if (end >= limit || !keep(cut, end, word_after(cut, end, REACH_WORD)))
            return;
    }
}

/* Gives a piece what room is left, unless that would add only the first letters of a word. */
static void fill(struct cutting *cut, size_t piece)
{
    size_t end = cut->pieces[piece].to;
    size_t to = cells_after(cut, end, cells_left(cut));
    if (to == end)
        return;
    size_t word = word_before(cut, to, REACH_WORD);
    bool adds_enough =
        word < end ? continues(cut->name, end, REACH_WORD) : to - word >= SHORTEST_PART;
    if (adds_enough || cells_kept(cut) < SHORTEST_KEPT)
        keep(cut, end, to);
}

/* Where the end begins that the name shares with `other`. */
static size_t shared_end(const struct cutting *cut, const char *other)
{
    size_t at = cut->length;
    for (size_t left = strlen(other); at && left && cut->name[at - 1] == other[left - 1]; left--)
        at--;
    return at;
}

/* Spends the room on what says most: whole words, a number's noun, and what no neighbour has. */
static void keep_context(struct cutting *cut, const struct forks *forks)
{
    grow(cut, 0, SHORTEST_KEPT);
    for (size_t i = 0; i < forks->count; i++)
        keep_fork(cut, forks->at[i], REACH_TOKEN);
    for (size_t i = 0; i < forks->count; i++)
        keep_fork(cut, forks->at[i], REACH_WORD);
    for (size_t i = cut->count; i-- > 0;) {
        size_t to = cut->pieces[i].to;
        if (to < cut->length && strchr(">)]", cut->name[to]))
            keep(cut, to, to + 1);
    }
    grow(cut, 0, (size_t)cut->width / 4);
    for (size_t i = cut->count; i-- > 1;) {
        size_t from = cut->pieces[MIN(i, cut->count - 1)].from;
        if (from && isdigit((uint8_t)cut->name[from]) && cut->name[from - 1] != ')')
            keep(cut, word_before(cut, from, REACH_WORD), from);
    }
    if (forks->nearest)
        grow(cut, cut->length, shared_end(cut, forks->nearest));
    grow(cut, 0, cut->length);
    grow(cut, cut->length, cut->length);
    for (size_t from = 0; (from = cut->pieces[cut->count - 1].from) > 0;)
        if (!keep(cut, word_before(cut, from, REACH_WORD), from))
            break;
    fill(cut, cut->count - 1);
    fill(cut, 0);
}

static bool fits(const char *name, int width, bool ascii)
{
    size_t length = strnlen(name, (size_t)MAX(width, 0) + 1);
    if (!name[length] && text_is_plain(name, length, '\0', '\0'))
        return (int)length <= width;
    return !name[text_fitting(name, width, ascii)];
}

static void add_cut(struct buffer *out, const char *name, int width, const struct forks *forks,
                    bool ascii)
{
    size_t length = strlen(name);
    struct cutting cut = {.name = name,
                          .length = length,
                          .width = width,
                          .ascii = ascii,
                          .is_plain = text_is_plain(name, length, '\0', '\0'),
                          .count = 1};
    if (width <= SHORTEST_KEPT || !keep(&cut, 0, cells_after(&cut, 0, SHORTEST_START)))
        return;
    if (forks->count)
        keep_forks(&cut, forks);
    keep_context(&cut, forks);
    if (cells_kept(&cut) < SHORTEST_KEPT)
        return;
    for (size_t i = 0; i < cut.count; i++) {
        buffer_add_bytes(out, name + cut.pieces[i].from, cut.pieces[i].to - cut.pieces[i].from);
        buffer_add(out, cut.pieces[i].to < length ? "…" : "");
    }
}

void abbreviate(struct buffer *out, const char *name, int width, const char *const *neighbours,
                size_t count, bool ascii)
{
    if (fits(name, width, ascii)) {
        buffer_add(out, name);
        return;
    }
    size_t length = strlen(name);
    struct forks forks = {0};
    for (size_t i = 0; width > SHORTEST_KEPT && i < count; i++) {
        size_t at = neighbours[i] == name ? length : shared_start(name, length, neighbours[i]);
        if (name[at] != neighbours[i][at])
            add_fork(&forks, at, neighbours[i]);
    }
    add_cut(out, name, width, &forks, ascii);
}

/* One of a list's different names. */
struct entry {
    const char *name;
    struct forks forks;
    uint32_t reading; /* the id of what it reads as */
};

/*
 * Gives each of the sorted names the forks of those before it, or after it. A name further off
 * shares no more than any name between, so the forks of one name are a stack for the next.
 */
static void add_forks_of_side(struct entry *sorted, size_t count, bool after)
{
    VEC(size_t) stack = {0};
    for (size_t i = 1; i < count; i++) {
        struct entry *own = &sorted[after ? count - 1 - i : i];
        const char *other = own[after ? 1 : -1].name;
        size_t fork = shared_start(own->name, strlen(own->name), other);
        while (stack.count && *vec_last(&stack) >= fork)
            stack.count--;
        vec_push(&stack, fork);
        for (size_t back = 1; back <= MIN(stack.count, MOST_FORKS); back++)
            add_fork(&own->forks, stack.at[stack.count - back], other);
    }
    vec_free(&stack);
}

static void add_entry(struct buffer *out, const struct entry *entry, int width, bool ascii)
{
    if (fits(entry->name, width, ascii))
        buffer_add(out, entry->name);
    else
        add_cut(out, entry->name, width, &entry->forks, ascii);
}

/* Fills `readings`, and gives each entry one of its own. */
static void give_readings(struct entry *entries, size_t count, int width, bool ascii,
                          struct interner *readings)
{
    struct buffer text = {0};
    uint32_t *readers = memory_zeroed(count, sizeof *readers);
    size_t repeats = 0;
    for (size_t i = 0; i < count; i++) {
        buffer_cut(&text, 0);
        add_entry(&text, &entries[i], width, ascii);
        entries[i].reading = intern_text(readings, buffer_text(&text));
        repeats += readers[entries[i].reading]++ > 0;
    }
    int room = width - snprintf(NULL, 0, "#%zu", 2 * repeats);
    MAP(size_t) numbers = {0};
    for (size_t i = 0; i < count; i++) {
        if (readers[entries[i].reading] == 1 || fits(entries[i].name, width, ascii))
            continue;
        buffer_cut(&text, 0);
        add_entry(&text, &entries[i], room, ascii);
        size_t *number = map_at(&numbers, buffer_text(&text), text.count, 0);
        buffer_format(&text, "#%zu", ++*number);
        entries[i].reading = intern_text(readings, text.at);
    }
    map_free(&numbers);
    free(readers);
    buffer_free(&text);
}

/* `places` gets each name's place among the entries. */
static struct entry *sorted_entries(const struct interner *names, vec_u32 *places)
{
    uint32_t count = intern_count(names);
    struct entry *sorted = memory_zeroed(count, sizeof *sorted);
    *places = sort_places_of_texts(names);
    for (uint32_t id = 0; id < count; id++)
        sorted[places->at[id]].name = intern_key(names, id);
    add_forks_of_side(sorted, count, false);
    add_forks_of_side(sorted, count, true);
    return sorted;
}

void abbreviate_all(vec_text *out, const struct interner *names, int width, bool ascii)
{
    vec_u32 places;
    struct entry *sorted = sorted_entries(names, &places);
    struct interner readings = {0};
    give_readings(sorted, places.count, width, ascii, &readings);
    vec_each (place, &places)
        vec_push(out, memory_text(intern_key(&readings, sorted[*place].reading)));
    intern_free(&readings);
    free(sorted);
    vec_free(&places);
}

static bool is_in_identifier(char c)
{
    return is_letter(c) || c == '_';
}

/* The identifier at a fork or just before it, or else the next one; not its namespaces. */
static struct piece identifier_at(const char *name, size_t fork)
{
    struct piece word = {fork, fork};
    while (word.from && is_in_identifier(name[word.from - 1]))
        word.from--;
    for (;; word.from = word.to) {
        while (name[word.from] && !is_in_identifier(name[word.from]))
            word.from++;
        for (word.to = word.from; is_in_identifier(name[word.to]);)
            word.to++;
        const char *after = name + word.to;
        bool is_cast = *after == ')' && isdigit((uint8_t)after[1]);
        if (!is_cast && !text_starts_with(after, "::") && !text_starts_with(after, ">::"))
            break;
    }
    word.from -= word.from && name[word.from - 1] == '!';
    /* A mangled name is all one word. */
    enum { LONGEST = 48, BEFORE_FORK = 2, AFTER_FORK = 6 };
    bool is_plain = text_is_plain(name + word.from, word.to - word.from, '\0', '\0');
    if (is_plain && word.to - word.from > LONGEST && fork > word.from + BEFORE_FORK)
        return (struct piece){fork - BEFORE_FORK, MIN(word.to, fork + AFTER_FORK)};
    return word;
}

void abbreviate_to_differences(vec_text *out, const struct interner *names)
{
    vec_u32 places;
    struct entry *sorted = sorted_entries(names, &places);
    MAP(size_t) readers = {0};
    vec_each (place, &places) {
        const struct entry *entry = &sorted[*place];
        struct buffer words = {0};
        size_t end = 0;
        for (size_t i = entry->forks.count; i-- > 0;) {
            struct piece word = identifier_at(entry->name, entry->forks.at[i]);
            if (word.to > MAX(end, word.from)) {
                buffer_separate(&words, ", ");
                buffer_add_bytes(&words, entry->name + word.from, word.to - word.from);
                end = word.to;
            }
        }
        size_t number = ++*map_at(&readers, buffer_text(&words), words.count, 0);
        if (number > 1)
            buffer_format(&words, " #%zu", number);
        vec_push(out, buffer_take(&words));
    }
    map_free(&readers);
    free(sorted);
    vec_free(&places);
}

void abbreviate_insert_difference(char **name, const char *difference)
{
    int lead = (int)strcspn(*name, " ");
    char *longer = memory_format("%.*s<%s>%s", lead, *name, difference, *name + lead);
    free(*name);
    *name = longer;
}
