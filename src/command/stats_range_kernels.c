/* nvtx_kern_sum: each kernel under every range that owns it. */
#include "analysis/direct.h"
#include "stats.h"

static const struct column columns[] = {
    {"NVTX Range", "name", VALUE_TEXT, false},
    {"Style", NULL, VALUE_TEXT, false},
    {"PID", NULL, VALUE_ID, false},
    {"TID", NULL, VALUE_ID, false},
    {"NVTX Inst", NULL, VALUE_COUNT, false},
    {"Kern Inst", "count", VALUE_COUNT, false},
    {"Total Time (ns)", "total", VALUE_DURATION, false},
    SPREAD_COLUMNS("", ""),
    {"Kernel Name", "kernel name", VALUE_TEXT, false},
};

struct kernel {
    int64_t ns;
    uint32_t name;
    uint32_t id;
};

/* A run of the kernels under one range, or under none. */
struct share {
    uint32_t name;   /* the range's, or NONE */
    uint32_t thread; /* an index into `threads` */
    uint32_t range;
    bool is_start_end;
    struct index_range kernels;
};

struct launcher {
    const struct subset *subset;
    uint32_t pid;
    uint32_t tid;
};

typedef VEC(struct launcher) vec_launchers;

struct table {
    struct interner range_texts;
    struct interner kernel_texts;
    struct class_names range_names;
    struct class_names kernel_names;
    vec_launchers threads; /* by rank, process and thread; first in each rank, one for no launch */
    VEC(struct kernel) kernels;
    VEC(struct share) shares;
    vec_keyed order; /* of the shares, by range name and thread */
    vec_u32 chunks;  /* where in that order each piece of the rows starts, and the last ends */
    int64_t too_deep;
};

static void add_subset(struct table *table, const struct subset *subset)
{
    const struct profile *profile = subset->profile;
    uint32_t first_thread = (uint32_t)table->threads.count;
    uint32_t first_kernel = (uint32_t)table->kernels.count;
    vec_push(&table->threads, (struct launcher){subset, NONE, NONE});
    vec_each (thread, &profile->threads)
        vec_push(
            &table->threads,
            (struct launcher){subset, profile->processes.at[thread->process].pid, thread->tid});
    struct direct_owners owners = direct_owners_of(subset);
    vec_each (id, &owners.kernels) {
        uint32_t name = class_names_id(&table->kernel_names, (struct event){profile, *id});
        vec_push(&table->kernels, (struct kernel){subset_time_of(subset, *id), name, *id});
    }
    vec_each (own, &owners.all) {
        struct share share = {
            .name = NONE,
            .thread = first_thread + (own->thread == NONE ? 0 : own->thread + 1),
            .range = own->range,
            .kernels = {first_kernel + own->kernels.first, own->kernels.count},
        };
        if (own->range != NONE) {
            struct event range = {profile, own->range};
            share.name = class_names_id(&table->range_names, range);
            share.is_start_end = event_class_of(range)->flags & CLASS_START_END;
        }
        vec_push(&table->shares, share);
    }
    table->too_deep += owners.too_deep;
    direct_owners_free(&owners);
}

/* A kernel under ranges of one name, thread and style. It counts once for each of them. */
struct use {
    uint32_t kernel;
    uint32_t ranges;
    uint32_t line;
};

/* What becomes a row: the uses of one kernel name and style. */
struct line {
    struct index_range uses; /* in `by_name` */
    uint32_t ranges;
    uint32_t last_range;
};

struct scratch {
    VEC(struct use) uses;
    vec_keyed by_name;  /* the uses; the lowest bit of a key is the style */
    vec_keyed by_range; /* the shares, as places in `runs` */
    vec_runs runs;      /* the uses of each share */
    VEC(struct line) lines;
    vec_keyed by_total; /* the lines */
    vec_keyed times;
};

/* Shares come in the order of their first kernels, so each adds uses only at the end. */
static void add_uses(struct scratch *scratch, const struct table *table, struct index_range shares,
                     bool is_start_end)
{
    uint32_t end = 0; /* of the kernels that have a use */
    for (uint32_t i = shares.first; i < shares.first + shares.count; i++) {
        const struct share *share = &table->shares.at[table->order.at[i].item];
        if (share->is_start_end != is_start_end)
            continue;
        end = MAX(end, share->kernels.first);
        struct index_range uses = {(uint32_t)scratch->uses.count - (end - share->kernels.first),
                                   share->kernels.count};
        for (; end < share->kernels.first + share->kernels.count; end++) {
            int64_t key = 2 * (int64_t)table->kernels.at[end].name + is_start_end;
            vec_push(&scratch->by_name, (struct keyed){key, (uint32_t)scratch->uses.count});
            vec_push(&scratch->uses, (struct use){.kernel = end});
        }
        for (size_t use = uses.first; use < MIN(uses.first + uses.count, scratch->uses.count);
             use++)
            scratch->uses.at[use].ranges++;
        if (share->range != NONE) {
            vec_push(&scratch->by_range,
                     (struct keyed){share->range, (uint32_t)scratch->runs.count});
            vec_push(&scratch->runs, uses);
        }
    }
}

static void make_lines(struct scratch *scratch, const struct table *table)
{
    const struct keyed *by_name = scratch->by_name.at;
    sort_keyed(scratch->by_name.at, scratch->by_name.count);
    for (uint32_t i = 0; i < scratch->by_name.count; i++) {
        if (!i || by_name[i].key != by_name[i - 1].key) {
            vec_push(&scratch->by_total, (struct keyed){0, (uint32_t)scratch->lines.count});
            vec_push(&scratch->lines, (struct line){.uses = {i, 0}, .last_range = NONE});
        }
        struct use *use = &scratch->uses.at[by_name[i].item];
        int64_t *key = &vec_last(&scratch->by_total)->key;
        for (uint32_t n = 0; n < use->ranges; n++)
            *key = number_add(*key, -table->kernels.at[use->kernel].ns);
        use->line = (uint32_t)scratch->lines.count - 1;
        vec_last(&scratch->lines)->uses.count++;
    }
    sort_keyed(scratch->by_total.at, scratch->by_total.count);
}

static void count_ranges(struct scratch *scratch)
{
    sort_keyed(scratch->by_range.at, scratch->by_range.count);
    vec_each (share, &scratch->by_range) {
        struct index_range uses = scratch->runs.at[share->item];
        for (uint32_t use = uses.first; use < uses.first + uses.count; use++) {
            struct line *line = &scratch->lines.at[scratch->uses.at[use].line];
            line->ranges += line->last_range != share->key;
            line->last_range = (uint32_t)share->key;
        }
    }
}

/* `share` is any of the line's range name and thread. */
static void add_row(struct result *result, const struct table *table, const struct share *share,
                    const struct line *line, struct scratch *scratch)
{
    const struct launcher *launcher = &table->threads.at[share->thread];
    const struct keyed *by_name = &scratch->by_name.at[line->uses.first];
    const struct kernel *longest = &table->kernels.at[scratch->uses.at[by_name->item].kernel];
    scratch->times.count = 0;
    for (uint32_t i = 0; i < line->uses.count; i++) {
        const struct use *use = &scratch->uses.at[by_name[i].item];
        const struct kernel *kernel = &table->kernels.at[use->kernel];
        vec_push(&scratch->times, (struct keyed){kernel->ns, use->ranges});
        longest = kernel->ns > longest->ns ? kernel : longest;
    }
    struct statistics statistics = statistics_of_repeats(scratch->times.at, scratch->times.count);
    bool has_range = share->name != NONE;
    const char *style = by_name->key % 2 ? "StartEnd" : "PushPop";
    const struct value row[LENGTH(columns)] = {
        value_of_text(has_range ? intern_key(&table->range_texts, share->name) : NULL),
        value_of_text(has_range ? style : NULL),
        value_of_id(launcher->pid),
        value_of_id(launcher->tid),
        value_of(line->ranges),
        value_of(line->uses.count),
        value_of(statistics.total),
        SPREAD_VALUES(statistics),
        value_of_text(intern_key(&table->kernel_texts, longest->name)),
    };
    report_add_event_row(result, row, (struct event){launcher->subset->profile, longest->id});
}

/* The shares of one range name and thread: a row for each kernel, the largest total first. */
static void add_rows(struct result *result, const struct table *table, struct index_range shares,
                     struct scratch *scratch)
{
    scratch->uses.count = scratch->by_name.count = scratch->by_range.count = 0;
    scratch->runs.count = scratch->lines.count = scratch->by_total.count = 0;
    add_uses(scratch, table, shares, false);
    add_uses(scratch, table, shares, true);
    make_lines(scratch, table);
    count_ranges(scratch);
    vec_each (each, &scratch->by_total)
        if (result_wants_row(result))
            add_row(result, table, &table->shares.at[table->order.at[shares.first].item],
                    &scratch->lines.at[each->item], scratch);
}

static void add_chunk(void *context, size_t chunk, struct result *result)
{
    enum { AHEAD = 8 };
    const struct table *table = context;
    const struct keyed *order = table->order.at;
    uint32_t last = table->chunks.at[chunk + 1];
    struct scratch scratch = {0};
    for (uint32_t first = table->chunks.at[chunk], end = first; first < last; first = end) {
        while (end < last && order[end].key == order[first].key)
            end++;
        if (end + AHEAD < last)
            __builtin_prefetch(&table->shares.at[order[end + AHEAD].item]);
        add_rows(result, table, (struct index_range){first, end - first}, &scratch);
    }
    vec_free(&scratch.uses);
    vec_free(&scratch.by_name);
    vec_free(&scratch.by_range);
    vec_free(&scratch.runs);
    vec_free(&scratch.lines);
    vec_free(&scratch.by_total);
    vec_free(&scratch.times);
}

static void put_in_order(struct table *table)
{
    vec_u32 places = sort_places_of_texts(&table->range_texts);
    vec_keyed *order = &table->order;
    for (uint32_t i = 0; i < table->shares.count; i++) {
        const struct share *share = &table->shares.at[i];
        int64_t place = share->name == NONE ? 0 : (int64_t)places.at[share->name] + 1;
        vec_push(order, (struct keyed){place * (int64_t)table->threads.count + share->thread, i});
    }
    sort_keyed(order->at, order->count);
    vec_push(&table->chunks, 0);
    size_t kernels = 0;
    for (uint32_t i = 1; i <= order->count; i++) {
        kernels += table->shares.at[order->at[i - 1].item].kernels.count;
        if (i == order->count ||
            (kernels >= ROWS_PER_CHUNK && order->at[i].key != order->at[i - 1].key)) {
            vec_push(&table->chunks, i);
            kernels = 0;
        }
    }
    vec_free(&places);
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    (void)error;
    struct table table = {0};
    table.range_names = class_names_new(&table.range_texts, request->trace, stats_add_range_name);
    table.range_names.allows_twins = true; /* sorting brings them together */
    table.kernel_names = class_names_new(&table.kernel_texts, request->trace, event_add_full_name);
    vec_each (subset, &request->selection.subsets)
        if (subset->profile->facts.has_nvtx_table)
            add_subset(&table, subset);
    report_begin(result, request, columns);
    put_in_order(&table);
    result_add_chunks(result, request->load.threads, table.chunks.count - 1, add_chunk, &table);
    report_explain_no_rows(result, request,
                           KIND(trace_has_ranges(request->trace) ? EVENT_KERNEL : EVENT_RANGE));
    if (table.too_deep)
        result_note(result,
                    "for %s launched in more than %d open ranges, only the innermost %d count; "
                    "report nvtx has every range's whole GPU time",
                    number_of(table.too_deep, "kernel").text, DEPTH_LIMIT, INNERMOST_TAKEN);
    class_names_free(&table.range_names);
    class_names_free(&table.kernel_names);
    intern_free(&table.range_texts);
    intern_free(&table.kernel_texts);
    vec_free(&table.threads);
    vec_free(&table.kernels);
    vec_free(&table.shares);
    vec_free(&table.order);
    vec_free(&table.chunks);
    return true;
}

const struct command report_nvtx_kern_sum_command = STATS_REPORT(
    "nvtx_kern_sum", "as nsys stats: kernels by NVTX range", .part = PART_SUFFICES, .run = run);
