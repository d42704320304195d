#include "links.h"

#include "command/ncu.h"
#include "ncu/kernel_link.h"

enum { MOST_WORK_TO_COUNT = 1000000 };

static struct event selected_kernel(const struct viewer *viewer)
{
    struct event event = viewer->view.cursor.event;
    return event.profile && event_kind(event) == EVENT_KERNEL ? event : NO_EVENT;
}

static void give_command(struct viewer *viewer, struct event kernel)
{
    struct buffer command = {0};
    struct workspace *workspace = viewer->request->workspace;
    const char *obstacle = kernel_ncu_obstacle(kernel);
    if (obstacle) {
        viewer_warn(viewer, "there is no ncu command where %s", obstacle);
        viewer->message.is_whole = true;
        return;
    }
    workspace_ask_ncu(workspace);
    kernel_add_command(&command, kernel, &viewer->rounds, &workspace->ncu_help);
    viewer_set_clipboard(viewer, "no report has it; ", command.at);
    buffer_free(&command);
}

static struct kernel_link selected_link(const struct viewer *viewer)
{
    struct event kernel = selected_kernel(viewer);
    return kernel.profile ? kernel_link_find(viewer->request->workspace->launches, kernel)
                          : (struct kernel_link){NONE, NULL};
}

uint32_t links_launch(const struct viewer *viewer)
{
    return selected_link(viewer).launch;
}

static bool open_linked_launch(struct viewer *viewer)
{
    struct kernel_link link = selected_link(viewer);
    if (link.launch != NONE)
        kernels_open(viewer, link.launch, PAGE_DETAILS, link.differs);
    return link.launch != NONE;
}

void links_open_report(struct viewer *viewer)
{
    if (open_linked_launch(viewer))
        return;
    if (selected_kernel(viewer).profile)
        give_command(viewer, selected_kernel(viewer));
    else if (viewer->request->workspace->launches->reports.count)
        kernels_open(viewer, 0, PAGE_SUMMARY, NULL);
    else
        viewer_warn(viewer, "select a kernel, and this gives the ncu command that profiles it");
}

/* From a kernel's report, the link goes on to the kernel's launch call. */
void links_follow(struct viewer *viewer, enum action action)
{
    const struct pane *pages = pane_at(viewer, PLACE_PAGES);
    if (pages) {
        pane_toggle(viewer, pages);
        if (selected_kernel(viewer).profile)
            timeline_act(viewer, action);
    } else if (!open_linked_launch(viewer) && !ranks_follow_link(viewer)) {
        timeline_act(viewer, action);
    }
}

void links_add_detail(const struct viewer *viewer, vec_details *details, struct event event)
{
    struct buffer text = {0};
    const struct workspace *workspace = viewer->request->workspace;
    if (event_kind(event) != EVENT_KERNEL)
        return;
    struct kernel_link link = kernel_link_find(workspace->launches, event);
    if (link.launch == NONE && kernel_ncu_obstacle(event))
        return;
    if (link.launch != NONE)
        kernel_link_describe(&text, workspace->launches, link);
    else if (event.profile->facts.role_end[ROLE_WORK] <= MOST_WORK_TO_COUNT)
        kernel_add_command(&text, event, &viewer->rounds, &workspace->ncu_help);
    else
        buffer_format(&text, "%s gives the command that profiles this launch",
                      viewer_key_for(viewer, ACTION_KERNEL_REPORT).text);
    vec_push(details, (struct detail){"ncu", buffer_take(&text), true});
}

void links_add_to_caption(const struct viewer *viewer, struct caption *caption)
{
    struct kernel_link link = selected_link(viewer);
    if (link.launch == NONE)
        return;
    const char *bound =
        launch_bound(viewer->request->workspace->launches->launches.at[link.launch]);
    char *facts = buffer_take(&caption->facts);
    buffer_format(&caption->facts, "%s%s (%s) · %s", bound ? bound : "in an ncu report",
                  link.differs ? ", by a loose match" : "",
                  viewer_key_for(viewer, ACTION_FOLLOW_LINK).text, facts);
    free(facts);
}
