/* The diff, which takes the whole body: two timelines, and the table of changes. */
#include <unistd.h>

#include "base/file.h"
#include "base/sort.h"
#include "command/diff.h"
#include "command/registry.h"
#include "command_line.h"
#include "iterations.h"
#include "pair_pane.h"

enum { MOST_NAMES = 200 };

/* The two runs. It is counted, since a task that aligns their steps may outlast the pane. */
struct compare {
    struct request sides[SIDES];
    struct diff diff;
};

struct diff_state {
    struct pair_pane shown;
    struct counted *runs;
};

static void compare_free(void *value)
{
    struct compare *compare = value;
    comparison_free(&compare->diff.comparison);
    if (compare->sides[AFTER].workspace)
        cache_writer_finish(&compare->sides[AFTER].workspace->cache_writer, true);
    for (size_t side = 0; side < SIDES; side++)
        request_free(&compare->sides[side]);
}

static struct diff_state *state_of(const struct viewer *viewer)
{
    return pane_state(viewer, &diff_pane);
}

static struct compare *compare_of(const struct viewer *viewer)
{
    return state_of(viewer)->runs->value;
}

static void release_state(void *state)
{
    struct diff_state *own = state;
    pair_pane_free(&own->shown);
    counted_drop(own->runs);
}

/* Two steps of one number, both of which count in the verdict. */
struct counterparts {
    uint32_t steps[SIDES];
    int64_t change_ns;
    int64_t off_ns; /* how far the two are from being typical */
};

typedef VEC(struct counterparts) vec_counterparts;

/*
 * How far a step is from its kind's median. A step of a lesser kind is odd by all of its time, and
 * so is the first, which lacks the GPU's idle time before its work.
 */
static int64_t oddness_ns(const struct iterations *iterations, uint32_t index)
{
    const struct step_kind *kind = iteration_kind(iterations, index);
    int64_t period_ns = iterations->all.at[index].period_ns;
    if (!index || kind->launches != iterations->kinds.at[iterations->main_kind].launches)
        return period_ns;
    return llabs(period_ns - kind->median_period_ns);
}

static vec_counterparts list_counterparts(const struct diff *diff)
{
    const struct iterations *before = diff->sides[BEFORE]->iterations;
    const struct iterations *after = diff->sides[AFTER]->iterations;
    int64_t shift = diff_step_shift(diff);
    vec_counterparts all = {0};
    vec_each (index, &diff->comparison.steps[BEFORE]) {
        uint32_t other = (uint32_t)(*index + shift);
        if (!numbers_have(&diff->comparison.steps[AFTER], other))
            continue;
        int64_t before_ns = before->all.at[*index].period_ns;
        int64_t after_ns = after->all.at[other].period_ns;
        if (before_ns >= 0 && after_ns >= 0)
            vec_push(&all,
                     (struct counterparts){{*index, other},
                                           after_ns - before_ns,
                                           oddness_ns(before, *index) + oddness_ns(after, other)});
    }
    return all;
}

/* Whether most steps have changed by under half as much as their mean has. */
static bool is_in_few_steps(const vec_counterparts *all, int64_t mean_change_ns)
{
    size_t changed = 0;
    vec_each (each, all)
        changed += llabs(each->change_ns) >= llabs(mean_change_ns) / 2;
    return changed <= all->count / 2;
}

/*
 * The most typical pair with over half of the mean's change; or where the change is in a few
 * stalls, the longest. The `current` step's pair wins if it shows half to twice as much as that.
 */
static struct counterparts most_telling(const vec_counterparts *all, const struct diff *diff,
                                        uint32_t current)
{
    const double *mean_ns = diff->comparison.differences.at[0].ns;
    bool is_same =
        diff->comparison.verdict == TREND_SAME || isnan(mean_ns[AFTER] - mean_ns[BEFORE]);
    int64_t change_ns = is_same ? 0 : number_rounded(mean_ns[AFTER] - mean_ns[BEFORE]);
    int64_t sign = COMPARE(change_ns, 0);
    int64_t least_ns = llabs(change_ns) / 2;
    struct counterparts chosen = all->at[0];
    struct counterparts extreme = all->at[0];
    vec_each (each, all) {
        int agrees = COMPARE(sign * each->change_ns > least_ns, sign * chosen.change_ns > least_ns);
        if (agrees > 0 || (!agrees && each->off_ns < chosen.off_ns))
            chosen = *each;
        if (sign * each->change_ns > sign * extreme.change_ns)
            extreme = *each;
    }
    if (is_in_few_steps(all, change_ns) &&
        (double)(sign * extreme.change_ns) > mean_ns[BEFORE] / 10)
        chosen = extreme;
    vec_each (each, all)
        if (each->steps[BEFORE] == current &&
            sign * each->change_ns >= sign * chosen.change_ns / 2 &&
            sign * each->change_ns / 2 <= sign * chosen.change_ns)
            return *each;
    return chosen;
}

/* A step to show of a run whose steps have no counterparts. */
static uint32_t any_step(const struct diff *diff, enum side_name side)
{
    const struct iterations *iterations = diff->sides[side]->iterations;
    const vec_u32 *counted = &diff->comparison.steps[side];
    uint32_t typical = iterations->kinds.at[iterations->main_kind].typical;
    if (numbers_have(counted, typical))
        return typical;
    return counted->count ? counted->at[0] : 0;
}

/* Unless both runs have steps, all of one is set against all of the other. */
static void choose_steps(const struct diff *diff, uint32_t current, uint32_t steps[SIDES])
{
    steps[BEFORE] = steps[AFTER] = NONE;
    if (!diff->sides[BEFORE]->iterations->all.count || !diff->sides[AFTER]->iterations->all.count)
        return;
    vec_counterparts all = list_counterparts(diff);
    struct counterparts chosen = {.steps = {any_step(diff, BEFORE), any_step(diff, AFTER)}};
    if (all.count)
        chosen = most_telling(&all, diff, current);
    memcpy(steps, chosen.steps, sizeof chosen.steps);
    vec_free(&all);
}

static void fill_table(const struct viewer *viewer)
{
    const struct compare *compare = compare_of(viewer);
    struct result result = RESULT_EMPTY;
    struct pair_pane *shown = &state_of(viewer)->shown;
    struct buffer metric = {0};
    diff_add_summary(&shown->sentence, &compare->diff);
    diff_add_metric(&metric, &compare->diff, rounds_current(&viewer->rounds));
    if (metric.count)
        result_note(&result, "%s", metric.at);
    buffer_cut(&metric, 0);
    diff_add_prediction(&metric, &compare->diff, rounds_current(&viewer->rounds));
    if (metric.count)
        result_note(&result, "%s", metric.at);
    vec_each (caution, &compare->diff.comparison.cautions)
        result_note(&result, "%s", *caution);
    diff_add_rows(&result, &compare->diff,
                  request_find(&compare->sides[BEFORE], "all") ? 0 : MOST_NAMES);
    table_view_set(&shown->table, &result, "what changed");
    buffer_free(&metric);
}

/* Stores the diff. One of the same run, which may have had flags, stays unless `replaces`. */
static void record(struct viewer *viewer, bool replaces)
{
    const struct round *current = rounds_current(&viewer->rounds);
    const json_t *kept = current ? current->stages[STAGE_DIFF] : NULL;
    struct error error;
    if ((replaces || strcmp(document_get_text(kept, "after_id", ""),
                            compare_of(viewer)->sides[AFTER].session->id) != 0) &&
        !diff_record(&viewer->rounds, &compare_of(viewer)->diff, &error)) {
        error_set_context(&error, "the diff is not kept");
        viewer_fail(viewer, &error);
    }
}

/* The sides are the requests that run. The task's own only holds the paths of the run after. */
struct compare_task {
    struct task task;
    struct counted *runs;
    uint32_t steps[SIDES]; /* while the diff opens, the first is the viewer's current step */
    struct step_alignment alignment;
    bool has_words;
    json_t *stored; /* the view to restore, or NULL */
};

static void release(void *context)
{
    struct compare_task *own = context;
    step_alignment_free(&own->alignment);
    counted_drop(own->runs);
    json_decref(own->stored);
}

static bool align(void *context, struct error *error)
{
    struct compare_task *own = context;
    const struct request *sides = ((struct compare *)own->runs->value)->sides;
    struct run_step steps[SIDES];
    (void)error;
    for (size_t side = 0; side < SIDES; side++)
        steps[side] =
            (struct run_step){&sides[side].selection, sides[side].iterations, own->steps[side]};
    step_alignment_make(&own->alignment, steps, step_contrast_gpu(steps));
    return true;
}

/* The place of a row holds the index of its difference, and so survives sorting. */
static void show_row(struct viewer *viewer, bool is_chosen)
{
    struct pair_pane *shown = &state_of(viewer)->shown;
    int row = table_view_row(&shown->table);
    if (row < 0)
        return;
    const struct difference *difference =
        &compare_of(viewer)
             ->diff.comparison.differences.at[shown->table.result.places.at[row].event];
    enum side_name side = difference->ns[AFTER] > difference->ns[BEFORE] ? AFTER : BEFORE;
    struct event example = difference->example[side];
    struct event event = step_alignment_most_changed(&shown->pair.alignment, side, example);
    if (!event.profile && is_chosen)
        event = example;
    if (event.profile)
        pair_show(&shown->pair, side, event, event_span(event).start_ns);
    else
        pair_show_loss(&shown->pair);
}

static void show_steps(struct viewer *viewer, void *context)
{
    struct compare_task *own = context;
    if (state_of(viewer)->runs != own->runs)
        return;
    pair_take(&state_of(viewer)->shown.pair, &own->alignment);
    show_row(viewer, false);
}

static const struct task_kind align_kind = {TASK_CHANGE, sizeof(struct compare_task), align,
                                            show_steps, .release = release};

static void set_steps(struct viewer *viewer, const uint32_t steps[SIDES])
{
    struct compare_task *own = task_new(viewer, &align_kind, &diff_command, "align the steps");
    own->runs = counted_hold(state_of(viewer)->runs);
    memcpy(own->steps, steps, sizeof own->steps);
    task_start_or_warn(viewer, &own->task);
}

static const struct pair_subject subject = {show_row, set_steps};

static bool work(void *context, struct error *error)
{
    struct compare_task *own = context;
    struct compare *compare = own->runs->value;
    struct request *sides = compare->sides;
    if (!request_open(&sides[BEFORE], error) ||
        !request_open_alike(&sides[AFTER], &sides[BEFORE], &own->task.request.paths, error) ||
        !diff_make(&compare->diff, &sides[BEFORE], &sides[AFTER], error))
        return false;
    choose_steps(&compare->diff, own->steps[BEFORE], own->steps);
    for (enum side_name side = BEFORE; side < SIDES; side++) {
        uint32_t step = pair_pane_stored_step(own->stored, side, sides[side].iterations);
        if (step != NONE && own->steps[side] != NONE)
            own->steps[side] = step;
    }
    return align(own, error);
}

static void finish(struct viewer *viewer, void *context)
{
    struct compare_task *own = context;
    struct request *sides = ((struct compare *)own->runs->value)->sides;
    /* The diff outlasts the task, and so must not point to the task's session or progress. */
    sides[BEFORE].session = viewer->request->session;
    sides[BEFORE].load.progress = sides[AFTER].load.progress = NULL;
    pair_pane_open(
        viewer, &diff_pane, &subject,
        (const struct selection *const[]){&sides[BEFORE].selection, &sides[AFTER].selection});
    state_of(viewer)->runs = counted_hold(own->runs);
    fill_table(viewer);
    show_steps(viewer, own);
    if (own->stored)
        pair_pane_restore(viewer, own->stored);
    record(viewer, own->has_words);
}

static const struct task_kind compare_kind = {TASK_ANSWER, sizeof(struct compare_task), work,
                                              finish, .release = release};

static bool start(struct viewer *viewer, struct invocation invocation, const json_t *stored,
                  struct error *error)
{
    if (viewer->request->workspace->is_reports_only)
        return error_usage(error, "there is no timeline here to compare");
    viewer_poll(viewer);
    struct compare_task *own = task_new(viewer, &compare_kind, &diff_command, diff_command.name);
    own->runs = counted_new(sizeof(struct compare), compare_free);
    own->steps[BEFORE] = iteration_current(viewer);
    own->has_words = invocation.count > 0;
    own->stored = json_deep_copy(stored);
    struct request *before = &((struct compare *)own->runs->value)->sides[BEFORE];
    vec_text *after = &own->task.request.paths;
    request_init(before, &diff_command, own->task.request.workspace);
    before->load = own->task.request.load;
    invocation.scope = &viewer->scope;
    bool is_ready = invocation_parse(before, invocation, error);
    vec_each (word, &before->paths)
        is_ready = is_ready && tuning_add_path(after, *word, error);
    if (is_ready && (after->count || tuning_find_after(&viewer->rounds, after, error)))
        return task_start(viewer, &own->task, error);
    task_free(&own->task);
    return false;
}

bool compare_open(struct viewer *viewer, struct invocation invocation, struct error *error)
{
    return start(viewer, invocation, NULL, error);
}

static bool accept_after(struct viewer *viewer, const char *text, struct error *error)
{
    vec_text words = {0};
    char *path = text_trimmed(text);
    const char *home = getenv("HOME");
    if (home && text_starts_with(path, "~/"))
        vec_push(&words, memory_format("%s%s", home, path + 1));
    else if (access(path, F_OK) == 0)
        vec_push(&words, memory_text(path));
    bool opened =
        words.count || text_split(path, &words) || error_usage(error, "a quote is not closed");
    if (opened && words.count)
        opened = compare_open(
            viewer, (struct invocation){.count = words.count, .words = WORDS_OF(&words)}, error);
    vec_text_free(&words);
    free(path);
    return opened;
}

static const struct question after_question = {
    .label = "compare with: ",
    .hint = "the profile of the run after, or baseline:NAME",
    .accept = accept_after,
};

static void open_or_ask(struct viewer *viewer)
{
    struct error error;
    if (compare_open(viewer, (struct invocation){0}, &error))
        return;
    prompt_open(viewer, &after_question, "");
    if (error.kind != ERROR_USAGE)
        viewer_fail(viewer, &error);
}

/* From the table, the keys for steps move both runs. */
static bool act(struct viewer *viewer, enum action action)
{
    const struct pair_pane *shown = &state_of(viewer)->shown;
    if (shown->focus != PAIR_TABLE ||
        (action != ACTION_NEXT_ITERATION && action != ACTION_PREVIOUS_ITERATION))
        return pair_pane_act(viewer, action);
    uint32_t steps[SIDES];
    for (size_t side = 0; side < SIDES; side++)
        steps[side] =
            pair_step_beside(&shown->pair, (enum side_name)side, action == ACTION_NEXT_ITERATION);
    if (steps[BEFORE] == NONE || steps[AFTER] == NONE)
        viewer_warn(viewer, "there is no such iteration in both runs");
    else
        set_steps(viewer, steps);
    return true;
}

static void refuse(struct viewer *viewer)
{
    viewer_warn(viewer, "that is not for the diff; %s closes it",
                viewer_key_for(viewer, ACTION_QUIT).text);
}

static const char *name_of_after(const struct viewer *viewer)
{
    return file_name(compare_of(viewer)->sides[AFTER].workspace->paths.at[0]);
}

static void add_bookmark_name(struct buffer *out, const struct viewer *viewer)
{
    buffer_format(out, "against %s", name_of_after(viewer));
}

static json_t *store(const struct viewer *viewer)
{
    json_t *stored = pair_pane_store(viewer);
    json_object_set_new(stored, "after", document_text(name_of_after(viewer)));
    json_object_set_new(stored, "after_id",
                        json_string(compare_of(viewer)->sides[AFTER].session->id));
    return stored;
}

/* The session's last diff says where the run after is, so only that run can be opened unasked. */
static void restore(struct viewer *viewer, const json_t *stored)
{
    const struct round *last = rounds_last(&viewer->rounds);
    struct error error;
    pane_close(viewer, &diff_pane);
    if (!json_is_object(stored))
        return;
    if (!last || strcmp(document_get_text(last->stages[STAGE_DIFF], "after_id", ""),
                        document_get_text(stored, "after_id", "?")) != 0)
        viewer_warn(viewer, "it shows a diff that is not the session's last; :diff %s opens that",
                    document_get_text(stored, "after", "AFTER"));
    else if (!start(viewer, (struct invocation){0}, stored, &error))
        viewer_fail(viewer, &error);
}

const struct pane diff_pane = {
    PAIR_PANE,
    .hints =
        (const struct hint[]){
            {ACTION_PREVIOUS_ITERATION, ACTION_NEXT_ITERATION, "step"},
            {ACTION_ZOOM_IN, ACTION_ZOOM_OUT, "zoom"},
            {ACTION_DETAILS, ACTION_NONE, "show row"},
            {ACTION_ACCEPT_CHANGE, ACTION_NONE, "accept"},
            {ACTION_REJECT_CHANGE, ACTION_NONE, "reject"},
            {ACTION_SWITCH_PANE, ACTION_NONE, "pane"},
            {ACTION_ITERATIONS, ACTION_NONE, "choose a step"},
            {ACTION_MAXIMISE, ACTION_NONE, "whole screen"},
            {ACTION_SORT, ACTION_REVERSE, "sort"},
            HINTS_TO_CLOSE,
        },
    .state_size = sizeof(struct diff_state),
    .release = release_state,
    .open = open_or_ask,
    .act = act,
    .on[CHANGE_STEPS] = pane_close,
    .admits = OVER_DIFF,
    .refuse = refuse,
    .add_bookmark_name = add_bookmark_name,
    .stored_as = "diff",
    .store = store,
    .restore = restore,
};
