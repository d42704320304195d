/* Asks what the selection's time is to be scaled by, and runs `whatif` on all of its name. */
#include "what_if.h"

#include "command/registry.h"
#include "graph/change.h"
#include "listing.h"

/* On a GPU's lane, a range stands for the work that it launched. */
static bool means_its_work(const struct view *view, struct event event)
{
    return event_kind(event) == EVENT_RANGE && view->cursor.event.profile &&
           lane_is_on_gpu(&view->lanes.all.at[view->cursor.spot.lane]);
}

struct proposed_change what_if_of_cursor(const struct viewer *viewer)
{
    struct event event = view_context(&viewer->view);
    struct proposed_change change = {.step = NONE};
    if (!event.profile || event_kind(event) == EVENT_MARK)
        return change;
    buffer_format(&change.pattern, "%sname:%s", means_its_work(&viewer->view, event) ? "gpu:" : "",
                  event_merged_name(event));
    /* Steady steps would show nothing of an event in start-up, and little of one in a stall. */
    uint32_t step = iterations_owner(viewer->iterations, event);
    const struct iteration *own = step == NONE ? NULL : &viewer->iterations->all.at[step];
    change.is_outside_steps = !own;
    if (own && (own->outlier || own->status != ITERATION_STEADY))
        change.step = step;
    return change;
}

static bool accept_factor(struct viewer *viewer, const char *text, struct error *error)
{
    double factor = 1;
    if (!factor_parse(text, &factor, error))
        return false;
    struct proposed_change change = what_if_of_cursor(viewer);
    if (!change.pattern.count)
        return error_usage(error, "nothing is selected");
    buffer_format(&change.pattern, "=%s", text);
    const char *words[] = {"--scale", change.pattern.at, "--span"};
    struct scope scope = {.gpus = viewer->scope.gpus, .ranks = viewer->scope.ranks};
    if (change.step != NONE) {
        scope.iterations = viewer->iterations;
        scope.picked = (struct index_range){change.step, 1};
    }
    struct invocation invocation = {&whatif_command, LENGTH(words) - !change.is_outside_steps,
                                    words, &scope, .title = "prediction"};
    bool is_started = listing_run(viewer, invocation, error);
    buffer_free(&change.pattern);
    return is_started;
}

static const struct question factor_question = {
    .label = "its time × ",
    .hint = "0.5 for twice as fast, 0 to remove it",
    .accept = accept_factor,
};

void what_if_ask(struct viewer *viewer, enum action action)
{
    struct event event = view_context(&viewer->view);
    (void)action;
    if (!event.profile || event_kind(event) == EVENT_MARK) {
        viewer_warn(viewer, "select a kernel, a copy, a call or a range, and this predicts the "
                            "step if that took another time");
        return;
    }
    const char *what = event_kind(event) == EVENT_RANGE ? "the host's time in " : "";
    prompt_open(viewer, &factor_question, "");
    viewer_say(viewer, "what if %severy '%.100s' took another time?",
               means_its_work(&viewer->view, event) ? "the GPU work of " : what,
               event_merged_name(event));
}
