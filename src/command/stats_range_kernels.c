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

/* One kernel under one range, or under none. */
struct pair {
    uint32_t name;   /* the range's, or NONE */
    uint32_t thread; /* an index into `threads`, by two, plus whether it is a start/end range */
    uint32_t kernel_name;
    uint32_t range; /* its order on its thread */
    uint32_t kernel;
    int64_t ns;
};

struct launcher {
    const struct subset *subset;
    uint32_t pid;
    uint32_t tid;
};

struct gathering {
    struct interner range_texts;
    struct interner kernel_texts;
    struct label_names range_names;
    struct label_names kernel_names;
    VEC(struct launcher)
    threads; /* by rank, process and thread; first in each rank, one for no launch */
    uint32_t first_thread;
    VEC(struct pair) pairs;
    vec_keyed order; /* of the pairs, by range name and thread */
    vec_u32 pieces;  /* where in that order each piece of the rows starts, and the last ends */
};

static void take(void *context, const struct ownership *ownership)
{
    struct gathering *gathering = context;
    if (event_kind(ownership->work) != EVENT_KERNEL)
        return;
    uint32_t thread =
        2 * (gathering->first_thread + (ownership->thread == NONE ? 0 : ownership->thread + 1));
    struct pair pair = {
        NONE,
        thread,
        label_names_id(&gathering->kernel_names, ownership->work),
        0,
        ownership->work.id,
        subset_time_of(gathering->threads.at[thread / 2].subset, ownership->work.id)};
    if (!ownership->count)
        vec_push(&gathering->pairs, pair);
    for (size_t i = 0; i < ownership->count; i++) {
        struct owner *owner = ownership->owners[i];
        struct event range = {ownership->work.profile, owner->range};
        if (owner->tag == NONE)
            owner->tag = label_names_id(&gathering->range_names, range);
        pair.name = owner->tag;
        pair.thread = thread + !!(event_label(range)->flags & LABEL_START_END);
        pair.range = owner->order;
        vec_push(&gathering->pairs, pair);
    }
}

/* A run of the sorted pairs. */
struct line {
    uint32_t first;
    uint32_t count;
};

static void add_row(struct result *result, const struct gathering *gathering,
                    const struct keyed *order, struct line line, vec_i64 *times)
{
    const struct pair *first = &gathering->pairs.at[order[line.first].item];
    const struct launcher *launcher = &gathering->threads.at[first->thread / 2];
    const struct pair *longest = first;
    int64_t ranges = 0;
    int64_t kernels = 0;
    times->count = 0;
    /* They are in the order of their launches, so a range that is not the latest has been seen. */
    for (uint32_t i = 0, latest_range = 0, last_kernel = NONE; i < line.count; i++) {
        const struct pair *pair = &gathering->pairs.at[order[line.first + i].item];
        ranges += pair->range > latest_range;
        kernels += pair->kernel != last_kernel;
        latest_range = MAX(latest_range, pair->range);
        last_kernel = pair->kernel;
        vec_push(times, pair->ns);
        longest = pair->ns > longest->ns ? pair : longest;
    }
    struct statistics statistics = statistics_of(times->at, times->count);
    bool has_range = first->name != NONE;
    const struct value row[LENGTH(columns)] = {
        value_of_text(has_range ? intern_key(&gathering->range_texts, first->name) : NULL),
        value_of_text(!has_range          ? NULL
                      : first->thread % 2 ? "StartEnd"
                                          : "PushPop"),
        value_of_id(launcher->pid),
        value_of_id(launcher->tid),
        value_of(ranges),
        value_of(kernels),
        value_of(statistics.total),
        SPREAD_VALUES(statistics),
        value_of_text(intern_key(&gathering->kernel_texts, first->kernel_name)),
    };
    report_add_event_row(result, row, (struct event){launcher->subset->profile, longest->kernel});
}

struct scratch {
    VEC(struct line) lines;
    vec_keyed by_total;
    vec_i64 times;
};

/* The pairs of one range name and thread: a row for each kernel, the largest total first. */
static void add_rows(struct result *result, const struct gathering *gathering, struct keyed *order,
                     uint32_t count, struct scratch *scratch)
{
    const struct pair *pairs = gathering->pairs.at;

    for (uint32_t i = 0; i < count; i++)
        order[i].key =
            2 * (int64_t)pairs[order[i].item].kernel_name + pairs[order[i].item].thread % 2;
    sort_keyed(order, count);
    scratch->lines.count = scratch->by_total.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!i || order[i].key != order[i - 1].key) {
            vec_push(&scratch->by_total, (struct keyed){0, (uint32_t)scratch->lines.count});
            vec_push(&scratch->lines, (struct line){i, 0});
        }
        vec_last(&scratch->lines)->count++;
        int64_t *key = &vec_last(&scratch->by_total)->key;
        *key = number_add(*key, -pairs[order[i].item].ns);
    }
    sort_keyed(scratch->by_total.at, scratch->by_total.count);
    vec_each (each, &scratch->by_total)
        if (result_wants_row(result))
            add_row(result, gathering, order, scratch->lines.at[each->item], &scratch->times);
}

static void add_piece(void *context, size_t piece, struct result *result)
{
    enum { AHEAD = 8 };
    const struct gathering *gathering = context;
    struct keyed *order = gathering->order.at;
    uint32_t last = gathering->pieces.at[piece + 1];
    struct scratch scratch = {0};
    for (uint32_t first = gathering->pieces.at[piece], end = first; first < last; first = end) {
        while (end < last && order[end].key == order[first].key)
            end++;
        if (end + AHEAD < last)
            __builtin_prefetch(&gathering->pairs.at[order[end + AHEAD].item]);
        add_rows(result, gathering, order + first, end - first, &scratch);
    }
    vec_free(&scratch.lines);
    vec_free(&scratch.by_total);
    vec_free(&scratch.times);
}

static void put_in_order(struct gathering *gathering)
{
    vec_u32 places = sort_places_of_texts(&gathering->range_texts);
    vec_keyed *order = &gathering->order;
    for (uint32_t i = 0; i < gathering->pairs.count; i++) {
        const struct pair *pair = &gathering->pairs.at[i];
        int64_t place = pair->name == NONE ? 0 : (int64_t)places.at[pair->name] + 1;
        vec_push(order,
                 (struct keyed){place * (int64_t)gathering->threads.count + pair->thread / 2, i});
    }
    sort_keyed(order->at, order->count);
    vec_push(&gathering->pieces, 0);
    for (uint32_t i = 1; i <= order->count; i++)
        if (i == order->count || (i - *vec_last(&gathering->pieces) >= ROWS_PER_PIECE &&
                                  order->at[i].key != order->at[i - 1].key))
            vec_push(&gathering->pieces, i);
    vec_free(&places);
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    (void)error;
    struct gathering gathering = {0};
    gathering.range_names =
        label_names_new(&gathering.range_texts, request->trace, stats_add_range_name);
    gathering.range_names.allows_twins = true; /* sorting brings them together */
    gathering.kernel_names =
        label_names_new(&gathering.kernel_texts, request->trace, event_add_full_name);
    vec_each (subset, &request->selection.subsets) {
        const struct profile *profile = subset->profile;
        gathering.first_thread = (uint32_t)gathering.threads.count;
        vec_push(&gathering.threads, (struct launcher){subset, NONE, NONE});
        vec_each (thread, &profile->threads)
            vec_push(
                &gathering.threads,
                (struct launcher){subset, profile->processes.at[thread->process].pid, thread->tid});
        if (profile->facts.has_nvtx_table)
            direct_each(subset, take, &gathering);
    }
    report_begin(result, request, columns);
    put_in_order(&gathering);
    result_add_pieces(result, request->load.threads, gathering.pieces.count - 1, add_piece,
                      &gathering);
    report_explain_no_rows(result, request,
                           KIND(trace_has_ranges(request->trace) ? EVENT_KERNEL : EVENT_RANGE));
    label_names_free(&gathering.range_names);
    label_names_free(&gathering.kernel_names);
    intern_free(&gathering.range_texts);
    intern_free(&gathering.kernel_texts);
    vec_free(&gathering.threads);
    vec_free(&gathering.pairs);
    vec_free(&gathering.order);
    vec_free(&gathering.pieces);
    return true;
}

const struct command report_nvtx_kern_sum_command = REPORT(
    "nvtx_kern_sum", "as nsys stats: kernels by NVTX range", .part = PART_SUFFICES, .run = run);
