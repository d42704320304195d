#include "graph/step_contrast.h"
#include "base/text.h"

#include "analysis/breakdown.h"
#include "analysis/host_code.h"
#include "base/sort.h"
#include "graph/reasons.h"
#include "trace/names.h"

const char *part_kind_key(enum part_kind kind)
{
    static const char *const keys[] = {"kernel", "copy", "range", "wait"};
    return keys[kind];
}

uint32_t step_contrast_partner(const struct iterations *iterations, uint32_t index)
{
    uint32_t kind = iterations->all.at[index].kind;
    /* A burst is set against its cycle's quick steps, and a warm-up against any steady step. */
    const uint32_t kinds[] = {iterations->kinds.at[kind].launches, kind, iterations->main_kind};
    for (size_t i = 0; i < LENGTH(kinds); i++) {
        const struct step_kind *own = &iterations->kinds.at[kinds[i]];
        uint32_t best = NONE;
        int64_t least_ns = INT64_MAX;
        if (own->typical != NONE && own->typical != index)
            return own->typical;
        vec_each (other, &iterations->by_slowness) {
            const struct iteration *step = &iterations->all.at[*other];
            int64_t off_ns = step->period_ns < 0 || !*other
                                 ? INT64_MAX - 1
                                 : llabs(step->period_ns - own->median_period_ns);
            if (*other != index && step->kind == kinds[i] && off_ns < least_ns) {
                best = *other;
                least_ns = off_ns;
            }
        }
        if (best != NONE)
            return best;
    }
    return NONE;
}

struct step_books {
    struct step_contrast *contrast;
    struct buffer key;
    size_t side;
    int64_t start_ns; /* of the work or the gap that is being booked */
};

static void book(struct step_books *books, enum part_kind kind, const char *name, int64_t ns,
                 struct event event)
{
    if (ns <= 0)
        return;
    buffer_cut(&books->key, 0);
    buffer_add(&books->key, part_kind_key(kind));
    if (kind == PART_RANGE)
        name_add_family(&books->key, name);
    else
        buffer_add(&books->key, name);
    struct step_part *part =
        map_at(&books->contrast->parts, books->key.at, books->key.count,
               (struct step_part){.kind = kind, .name = *name ? name : "(unnamed)"});
    part->ns[books->side] = number_add(part->ns[books->side], ns);
    if (ns > part->longest[books->side].ns)
        part->longest[books->side] = (struct part_instance){event, books->start_ns, ns};
    part->example = part->longest[!part->ns[0]].event;
}

static void book_work(void *context, struct event work, int64_t exposed_ns)
{
    struct step_books *books = context;
    books->start_ns = event_span(work).start_ns;
    book(books, event_class_of(work)->activity == ACTIVITY_COPY ? PART_COPY : PART_KERNEL,
         event_name(work), exposed_ns, work);
}

/* Time in which the host was merely late goes to its range, and from there outwards. */
static void book_lateness(struct step_books *books, const struct gap *gap, struct event range,
                          int64_t ns)
{
    int64_t given_ns = 0;
    while (range.profile && given_ns < ns) {
        int64_t covered_ns = MIN(span_overlap(event_span(range), gap->span), ns);
        book(books, PART_RANGE, event_merged_name(range), covered_ns - given_ns, range);
        given_ns = MAX(given_ns, covered_ns);
        uint32_t parent =
            given_ns < ns ? range_tree_parent(range.profile, range_tree_node_for(range)) : NONE;
        range = parent == NONE ? NO_EVENT : range_tree_member(range.profile, parent);
    }
    book(books, PART_WAIT, "host code outside any range", ns - given_ns, NO_EVENT);
}

static void book_gaps(struct step_books *books, struct span stretch)
{
    struct gpu_scope on = books->contrast->on;
    struct gap_walk walk = gap_walk_begin(on.subset->profile, on.gpu, stretch);
    struct explainer explainer = explainer_new(walk.profile);
    for (struct gap gap; gap_walk_next(&walk, &gap);) {
        struct gap_account account;
        struct event range = gap_range(&explainer, &gap);
        int64_t late_ns = 0;
        books->start_ns = gap.span.start_ns;
        gap_explain(&explainer, &gap, &account);
        for (enum reason reason = 0; reason < REASONS; reason++) {
            const struct gap_part *part = &account.parts[reason];
            bool names_call =
                part->call.profile && (reason < REASON_SLOW_LAUNCH || reason == REASON_PROFILER);
            if (reason == REASON_HOST_CODE ||
                ((reason == REASON_OS_WAIT || reason == REASON_OFF_CPU) && range.profile))
                late_ns += part->ns;
            else
                book(books, PART_WAIT,
                     names_call ? event_name(part->call) : reason_words(reason)->phrase, part->ns,
                     part->call);
        }
        book_lateness(books, &gap, range, late_ns);
    }
    explainer_free(&explainer);
}

struct span run_step_stretch(struct run_step step, uint32_t position)
{
    struct gpu_scope on = step.selection->gpus.at[position];
    const struct profile *profile = on.subset->profile;
    if (step.index == NONE)
        return profile_shift(profile, profile->gpus.at[on.gpu].span);
    return stretch_of_step(step.iterations, step.index, profile, on.gpu);
}

/* A capture's first step begins on the host, and its GPU may still run work that is not recorded.
 */
static void book_unrecorded(struct step_books *books, struct span stretch)
{
    struct step_contrast *contrast = books->contrast;
    const struct iteration *step = &contrast->iterations->all.at[contrast->steps[books->side]];
    const struct profile *profile = contrast->on.subset->profile;
    struct span known = profile_shift(profile, profile->gpus.at[contrast->on.gpu].known);
    int64_t ns =
        MIN(known.start_ns - step->span.start_ns, iteration_time_ns(step) - span_length(stretch));
    if (ns <= iteration_time_ns(step) / 50)
        return;
    contrast->unrecorded_ns[books->side] = ns;
    contrast->ns[books->side] += ns;
    books->start_ns = stretch.start_ns;
    book(books, PART_WAIT, "(unknown: before the GPU's first recorded work)", ns, NO_EVENT);
}

static void book_gpu(struct step_books *books, struct span stretch)
{
    struct step_contrast *contrast = books->contrast;
    struct subset all = {.profile = contrast->on.subset->profile, .window = stretch};
    contrast->ns[books->side] = span_length(stretch);
    if (!span_length(stretch))
        return;
    book_unrecorded(books, stretch);
    for (enum activity activity = ACTIVITY_COMPUTE; activity <= ACTIVITY_COPY; activity++)
        breakdown_each_exposed((struct gpu_scope){&all, contrast->on.gpu}, activity, book_work,
                               books);
    book_gaps(books, stretch);
}

/* Without GPU work, each moment of the step's thread goes to its innermost range. */
static void book_host(struct step_books *books)
{
    const struct iterations *iterations = books->contrast->iterations;
    const struct iteration *step = &iterations->all.at[books->contrast->steps[books->side]];
    const struct thread_step *thread_step = &iterations->thread_steps.at[step->thread_steps.first];
    struct span left = {thread_step->span.start_ns,
                        thread_step->span.start_ns + iteration_time_ns(step)};
    struct index_range tracks =
        thread_step->thread == NONE
            ? (struct index_range){0}
            : thread_step->profile->threads.at[thread_step->thread].tracks[ROLE_RANGES];
    vec_i64 edges = {0};
    books->contrast->ns[books->side] = span_length(left);
    for (uint32_t i = 0; i < tracks.count; i++) {
        struct track whole = profile_track(thread_step->profile, tracks.first + i);
        struct track track = track_within(&whole, left);
        for (uint32_t id = track.first; id < track.end; id++) {
            vec_push(&edges, track_span(&track, id).start_ns);
            vec_push(&edges, MIN(track_span(&track, id).end_ns, left.end_ns));
        }
    }
    vec_push(&edges, left.end_ns);
    sort_numbers(edges.at, edges.count);
    vec_each (edge_ns, &edges) {
        if (*edge_ns <= left.start_ns)
            continue;
        struct span chunk = {left.start_ns, *edge_ns};
        struct event range =
            tracks.count ? range_tree_range_around(thread_step->profile, thread_step->thread, chunk)
                         : NO_EVENT;
        books->start_ns = chunk.start_ns;
        book(books, range.profile ? PART_RANGE : PART_WAIT,
             range.profile ? event_merged_name(range) : "host code outside any range",
             span_length(chunk), range);
        left.start_ns = *edge_ns;
    }
    vec_free(&edges);
}

static bool are_alike(int64_t ns, int64_t against_ns)
{
    return llabs(ns - against_ns) <= against_ns / 50;
}

static int64_t time_of(struct run_step step)
{
    if (step.index == NONE)
        return span_length(step.selection->trace->captured);
    return iteration_time_ns(&step.iterations->all.at[step.index]);
}

/*
 * GPUs that work together all take longer, and all but one only wait. That one is the GPU whose own
 * work grew; or where none's did, the one that did not spend the time in communication. Between
 * steps that are alike, growth is noise, and it is the first GPU unless another waits clearly less.
 */
uint32_t step_contrast_gpu(const struct run_step steps[2])
{
    size_t count = MIN(steps[0].selection->gpus.count, steps[1].selection->gpus.count);
    uint32_t best = NONE;
    double most = 0;
    int64_t most_busy_ns = 0;
    struct breakdown(*parts)[2] = memory_zeroed(count, sizeof *parts);
    double sign = time_of(steps[0]) < time_of(steps[1]) ? -1 : 1;
    for (uint32_t i = 0; i < count; i++) {
        for (size_t side = 0; side < 2; side++) {
            struct gpu_scope on = steps[side].selection->gpus.at[i];
            struct subset whole = {.profile = on.subset->profile, .window = SPAN_ALL};
            parts[i][side] =
                breakdown_of((struct gpu_scope){&whole, on.gpu}, run_step_stretch(steps[side], i));
            most_busy_ns = MAX(most_busy_ns, parts[i][side].busy_ns);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        const struct breakdown *own = parts[i];
        double work = (double)(own[0].compute_ns + own[0].exposed_copy_ns - own[1].compute_ns -
                               own[1].exposed_copy_ns);
        double score = sign * (2 * work + (double)(own[0].idle_ns - own[1].idle_ns));
        if (are_alike(time_of(steps[0]), time_of(steps[1])))
            score = (best == NONE ? (double)own[0].span_ns / 10 : 0) -
                    (double)(own[0].exposed_nccl_ns + own[1].exposed_nccl_ns);
        if (MAX(own[0].busy_ns, own[1].busy_ns) > most_busy_ns / 100 &&
            (best == NONE || score > most)) {
            best = i;
            most = score;
        }
    }
    free(parts);
    return best;
}

static int64_t delta_of(const struct step_part *part)
{
    return part->ns[0] - part->ns[1];
}

static int largest_first(const void *a, const void *b)
{
    int order = COMPARE(llabs(delta_of(b)), llabs(delta_of(a)));
    return order ? order
                 : strcmp(((const struct step_part *)a)->name, ((const struct step_part *)b)->name);
}

void step_contrast_make(struct step_contrast *contrast, const struct selection *selection,
                        const struct iterations *iterations, uint32_t index, uint32_t against)
{
    struct step_books books = {.contrast = contrast};
    *contrast = (struct step_contrast){.iterations = iterations, .steps = {index, against}};
    const struct run_step steps[2] = {{selection, iterations, index},
                                      {selection, iterations, against}};
    uint32_t position = step_contrast_gpu(steps);
    if (position != NONE)
        contrast->on = selection->gpus.at[position];
    for (books.side = 0; books.side < 2; books.side++) {
        if (contrast->on.subset)
            book_gpu(&books, run_step_stretch(steps[books.side], position));
        else
            book_host(&books);
    }
    vec_sort(&contrast->parts, largest_first);
    buffer_free(&books.key);
}

void step_contrast_free(struct step_contrast *contrast)
{
    map_free(&contrast->parts);
}

static void add_part(struct buffer *out, const struct step_contrast *contrast,
                     const struct step_part *part, const char *gpu)
{
    struct short_text size = duration_text(llabs(delta_of(part)));
    const char *more = delta_of(part) > 0 ? "more" : "less";
    if (!contrast->on.subset)
        buffer_format(out,
                      part->kind == PART_RANGE ? " The host spends %s %s in '%s'."
                                               : " The host spends %s %s in %s.",
                      size.text, more, text_quotable(part->name).text);
    else if (part->kind == PART_RANGE)
        buffer_format(out, " %s is idle for %s %s while the host is in '%s'.", gpu, size.text, more,
                      text_quotable(part->name).text);
    else if (part->kind == PART_WAIT)
        buffer_format(out, " %s waits %s %s for %.60s.", gpu, size.text, more, part->name);
    else
        buffer_format(out, " %s spends %s %s in %.60s.", gpu, size.text, more, part->name);
}

void step_contrast_describe(struct buffer *out, const struct step_contrast *contrast,
                            const struct trace *trace)
{
    enum { MOST_NAMED = 2 };
    const struct iterations *iterations = contrast->iterations;
    int64_t delta_ns = contrast->ns[0] - contrast->ns[1];
    struct short_text gpu = {""};
    if (contrast->on.subset)
        gpu = trace_gpu_name(trace, contrast->on.subset->profile, contrast->on.gpu);
    iteration_add_title(out, iterations, contrast->steps[0]);
    buffer_format(out, " takes %s, ", duration_text(contrast->ns[0]).text);
    bool is_alike = are_alike(contrast->ns[0], contrast->ns[1]);
    if (is_alike)
        buffer_add(out, "about as long as ");
    else
        buffer_format(out, "%s %s than ", duration_text(llabs(delta_ns)).text,
                      delta_ns > 0 ? "more" : "less");
    iteration_add_title(out, iterations, contrast->steps[1]);
    bool is_typical = iteration_kind(iterations, contrast->steps[1])->typical == contrast->steps[1];
    buffer_add(out, is_typical ? ", a typical one." : ".");
    for (size_t side = 0; side < 2; side++) {
        if (is_alike || contrast->unrecorded_ns[side] <= llabs(delta_ns) / 5)
            continue;
        buffer_format(out, " The cause is unknown, as the first %s of ",
                      duration_text(contrast->unrecorded_ns[side]).text);
        iteration_add_title(out, iterations, contrast->steps[side]);
        buffer_format(out, " lie before the first work that is recorded of %s.", gpu.text);
        return;
    }
    size_t named = 0;
    vec_each (part, &contrast->parts) {
        if (is_alike || named == MOST_NAMED || (delta_of(part) > 0) != (delta_ns > 0) ||
            (named && llabs(delta_of(part)) < llabs(delta_ns) / 5))
            continue;
        named++;
        add_part(out, contrast, part, gpu.text);
        buffer_cut(out, out->count - 1); /* the full stop */
        host_code_add_mostly(out, part->longest[delta_ns < 0].event);
        buffer_add(out, ".");
    }
}
