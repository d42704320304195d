#include "critical.h"

#include "timeline.h"
#include "tui/tui.h"

/* Slacks are made for this much more on either side, so that moving the cursor finds them. */
#define SLACK_MARGIN_NS (50 * MILLISECOND_NS)

struct critical_task {
    struct task task;
    struct graph_request wanted;
    struct critical made;
};

void critical_free(struct critical *critical)
{
    path_cover_free(&critical->path);
    slacks_free(&critical->slacks);
}

static void release(void *context)
{
    critical_free(&((struct critical_task *)context)->made);
}

static bool make_path(void *context, struct error *error)
{
    struct critical_task *own = context;
    return path_cover_make(&own->made.path, &own->wanted, error);
}

static void take_path(struct viewer *viewer, void *context)
{
    struct path_cover *made = &((struct critical_task *)context)->made.path;
    path_cover_free(&timeline_critical(viewer)->path);
    timeline_critical(viewer)->path = *made;
    *made = (struct path_cover){0};
}

static bool make_slacks(void *context, struct error *error)
{
    struct critical_task *own = context;
    return slacks_make(&own->made.slacks, own->wanted, error);
}

static void take_slacks(struct viewer *viewer, void *context)
{
    struct slacks *made = &((struct critical_task *)context)->made.slacks;
    slacks_free(&timeline_critical(viewer)->slacks);
    timeline_critical(viewer)->slacks = *made;
    *made = (struct slacks){0};
}

static const struct task_kind path_kind = {TASK_UPKEEP, sizeof(struct critical_task), make_path,
                                           take_path, .release = release};
static const struct task_kind slacks_kind = {TASK_UPKEEP, sizeof(struct critical_task), make_slacks,
                                             take_slacks, .release = release};

static void start(struct viewer *viewer, const struct task_kind *kind, struct span window)
{
    struct critical_task *own = task_new(viewer, kind, &view_command, "critical path");
    request_set_steps(&own->task.request, viewer->request->steps);
    own->wanted = (struct graph_request){.trace = viewer->trace,
                                         .iterations = own->task.request.iterations,
                                         .window = window,
                                         .threads = 1,
                                         .progress = own->task.request.load.progress};
    task_start(viewer, &own->task, ERROR_IGNORED);
}

static struct span widened(struct span span, int64_t margin_ns)
{
    return (struct span){span.start_ns - margin_ns, span.end_ns + margin_ns};
}

void critical_ask_path(struct viewer *viewer)
{
    struct critical *critical = timeline_critical(viewer);
    struct span window = viewer->view.viewport.window;
    viewer->view.path = viewer->view.lights_path ? &critical->path : NULL;
    if (!viewer->view.lights_path || span_contains(critical->path_asked, window))
        return;
    critical->path_asked = widened(window, MAX(span_length(window), SLACK_MARGIN_NS));
    start(viewer, &path_kind, critical->path_asked);
}

void critical_ask_slack(struct viewer *viewer, struct event event)
{
    struct critical *critical = timeline_critical(viewer);
    struct span window = event.profile ? slack_window(event) : SPAN_NONE;
    if (!span_exists(window) || span_contains(critical->slacks_asked, window))
        return;
    critical->slacks_asked = widened(window, SLACK_MARGIN_NS);
    start(viewer, &slacks_kind, critical->slacks_asked);
}

void critical_toggle(struct viewer *viewer, enum action action)
{
    struct view *view = &viewer->view;
    if (!view->lights_path && !span_exists(graph_extent(viewer->trace))) {
        viewer_warn(viewer, "there is no GPU work, and so no critical path");
        return;
    }
    view->lights_path = !view->lights_path;
    if (view->lights_path)
        viewer_say(viewer, "what is dim is off the critical path; %s shows all again",
                   viewer_key_for(viewer, action).text);
}
