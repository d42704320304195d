/* Opening, closing and storing the pages of a report, and their link with the timeline. */
#include "base/file.h"
#include "command/ncu.h"
#include "kernels.h"
#include "ncu/kernel_link.h"

enum { MOST_WORK_TO_COUNT = 1000000 };

static void kernels_open(struct viewer *viewer, uint32_t launch, enum kernel_page page)
{
    if (!viewer->kernels) {
        viewer->kernels = memory_zeroed(1, sizeof *viewer->kernels);
        viewer->kernels->baseline = NONE;
    }
    viewer->kernels->launch = launch < viewer->launches->launches.count ? launch
                              : viewer->launches->launches.count        ? 0
                                                                        : NONE;
    viewer->kernels->page = page;
    viewer->kernels->loose = NULL;
    viewer->kernels->is_stale = true;
    viewer->panel = NULL;
    viewer->focus = SLOT_TIMELINE;
}

void kernels_close(struct viewer *viewer)
{
    struct kernel_view *own = viewer->kernels;
    if (!own)
        return;
    for (size_t page = 0; page < PAGES; page++)
        free(own->filters[page]);
    free(own->before_prompt);
    table_view_free(&own->table);
    ncu_details_free(&own->details);
    free(own);
    viewer->kernels = NULL;
}

/* By its report's name and its place there, so that other reports may come and go. */
static json_t *store_launch(const struct ncu_launch *launch)
{
    return launch ? json_pack("{sosI}", "report", document_text(file_name(launch->report->path)),
                              "launch", (json_int_t)(launch - launch->report->launches.at))
                  : json_null();
}

static uint32_t restore_launch(const struct viewer *viewer, const json_t *stored)
{
    const struct launch_set *set = viewer->launches;
    int64_t place = -1;
    document_get_integer(stored, "launch", &place);
    for (uint32_t i = 0; i < set->launches.count; i++) {
        const struct ncu_launch *launch = set->launches.at[i];
        if (launch - launch->report->launches.at == place &&
            (!strcmp(file_name(launch->report->path), document_get_text(stored, "report", "")) ||
             (set->reports.count == 1 && viewer->request->is_reports_only)))
            return i;
    }
    return NONE;
}

json_t *kernels_store(const struct viewer *viewer)
{
    const struct kernel_view *own = viewer->kernels;
    if (!own)
        return json_null();
    return json_pack("{ss so so so sb si}", "page", page_names[own->page], "launch",
                     store_launch(kernels_launch(viewer, own->launch)), "baseline",
                     store_launch(kernels_launch(viewer, own->baseline)), "filter",
                     document_text(own->filters[own->page]), "by_address", own->by_address, "line",
                     page_is_table(own->page) ? 0 : own->top);
}

void kernels_restore(struct viewer *viewer, const json_t *stored)
{
    uint32_t launch = restore_launch(viewer, json_object_get(stored, "launch"));
    enum kernel_page page = PAGES - 1;
    int64_t line = 0;
    while (page && !text_same(document_get_text(stored, "page", ""), page_names[page]))
        page--;
    kernels_close(viewer);
    if (launch == NONE && json_is_object(stored) &&
        viewer->launches->launches.count + !viewer->request->is_reports_only)
        viewer_warn(viewer,
                    "its Nsight Compute report is not open; name it too, or use ncu attach");
    if (launch == NONE && !viewer->request->is_reports_only)
        return;
    kernels_open(viewer, launch, page);
    document_get_integer(stored, "line", &line);
    viewer->kernels->baseline = restore_launch(viewer, json_object_get(stored, "baseline"));
    viewer->kernels->by_address = json_is_true(json_object_get(stored, "by_address"));
    viewer->kernels->top = (int)CLAMP(line, 0, INT32_MAX / 2);
    memory_replace_text(&viewer->kernels->filters[page], document_get_text(stored, "filter", NULL));
}

static struct event selected_kernel(const struct viewer *viewer)
{
    struct event event = viewer->view.cursor.event;
    return event.profile && event_kind(event) == EVENT_KERNEL ? event : NO_EVENT;
}

static void give_command(struct viewer *viewer, struct event kernel)
{
    struct buffer command = {0};
    struct buffer clean = {0};
    kernel_add_command(&command, kernel, &viewer->rounds);
    text_add_clean(&clean, command.at, false);
    viewer_say(viewer, "no report has it; copied: %s", clean.at);
    free(viewer->clipboard);
    viewer->clipboard = buffer_take(&clean);
    buffer_free(&command);
}

bool kernels_act(struct viewer *viewer, enum action action)
{
    struct event kernel = selected_kernel(viewer);
    bool is_asked = action == ACTION_KERNEL_REPORT;
    if (!is_asked && action != ACTION_FOLLOW_LINK)
        return false;
    if (viewer->kernels && viewer->request->is_reports_only)
        return true;
    if (viewer->kernels) {
        /* So that the link goes on from a kernel's report to its launch call. */
        kernels_close(viewer);
        if (!is_asked && kernel.profile)
            timeline_act_on(viewer, &viewer->view, action);
        return true;
    }
    struct kernel_link link = kernel.profile ? kernel_link_find(viewer->launches, kernel)
                                             : (struct kernel_link){NONE, NULL};
    if (link.launch != NONE) {
        kernels_open(viewer, link.launch, PAGE_DETAILS);
        viewer->kernels->loose = link.differs;
    } else if (is_asked && kernel.profile) {
        give_command(viewer, kernel);
    } else if (is_asked && viewer->launches->reports.count) {
        kernels_open(viewer, 0, PAGE_SUMMARY);
    } else if (is_asked) {
        viewer_warn(viewer, "select a kernel, and this gives the ncu command that profiles it");
    }
    return is_asked || link.launch != NONE;
}

void kernels_add_detail(const struct viewer *viewer, vec_details *details, struct event event)
{
    struct buffer text = {0};
    if (event_kind(event) != EVENT_KERNEL || event_class_of(event)->activity == ACTIVITY_NCCL)
        return;
    struct kernel_link link = kernel_link_find(viewer->launches, event);
    if (link.launch != NONE)
        kernel_link_describe(&text, viewer->launches, link);
    else if (event.profile->facts.role_end[ROLE_WORK] <= MOST_WORK_TO_COUNT)
        kernel_add_command(&text, event, &viewer->rounds);
    else
        buffer_format(&text, "%s gives the command that profiles this launch",
                      viewer_key_for(viewer, ACTION_KERNEL_REPORT).text);
    vec_push(details, (struct detail){"ncu", buffer_take(&text), true});
}

static void describe_launch(struct caption *caption, struct ncu_launch *launch, uint32_t number,
                            const char *loose)
{
    const char *bound = launch_bound(launch);
    buffer_add(&caption->name, launch->function);
    buffer_format(&caption->facts, "launch %u · %s%s%s", number,
                  metric_text(ncu_number(launch, METRIC_DURATION), "ns").text, bound ? " · " : "",
                  bound ? bound : "");
    if (launch->has_shape)
        buffer_format(&caption->facts, " · grid %s · block %s", launch_shape(launch->grid).text,
                      launch_shape(launch->block).text);
    if (loose) {
        buffer_format(&caption->path, "a loose match: the kernel on the timeline differs in its %s",
                      loose);
    } else {
        buffer_add(&caption->path, launch->ranges.count ? "in " : "");
        launch_add_path(&caption->path, launch, " › ");
    }
}

void kernels_fill_caption(const struct viewer *viewer, struct caption *caption)
{
    const struct kernel_view *own = viewer->kernels;
    struct event kernel = viewer->compare ? NO_EVENT : selected_kernel(viewer);
    struct kernel_link link = !own && kernel.profile ? kernel_link_find(viewer->launches, kernel)
                                                     : (struct kernel_link){NONE, NULL};
    if (own) {
        caption_free(caption);
        if (own->launch != NONE)
            describe_launch(caption, kernels_launch(viewer, own->launch), own->launch, own->loose);
        int row = own->page == PAGE_METRICS && !own->is_stale ? table_view_row(&own->table) : -1;
        if (row >= 0) { /* whose name the table may have cut */
            buffer_cut(&caption->path, 0);
            buffer_add(&caption->path,
                       result_value(&own->table.result, (size_t)row, "Metric").text);
        }
    } else if (link.launch != NONE) {
        const char *bound = launch_bound(kernels_launch(viewer, link.launch));
        char *facts = buffer_take(&caption->facts);
        buffer_format(&caption->facts, "%s%s (%s) · %s", bound ? bound : "in an ncu report",
                      link.differs ? ", by a loose match" : "",
                      viewer_key_for(viewer, ACTION_FOLLOW_LINK).text, facts);
        free(facts);
    }
}

void kernels_draw_header(const struct viewer *viewer, const struct canvas *canvas)
{
    const struct launch_set *set = viewer->launches;
    struct ncu_launch *launch = kernels_launch(viewer, viewer->kernels->launch);
    const struct ncu_report *report = launch ? launch->report : set->reports.at[0];
    char *gpu = launch ? ncu_text(launch, "device__attribute_display_name") : NULL;
    struct buffer text = {0};
    canvas_fill(canvas, 0, 0, canvas->area.width, canvas_look(canvas, LOOK_BAR), " ");
    int x = canvas_print(canvas, 1, 0, LOOK_BAR_ALERT, report->is_demo ? "DEMO " : "");
    x = canvas_print(canvas, x, 0, LOOK_BAR_STRONG, file_name(report->path));
    if (set->reports.count > 1)
        buffer_format(&text, " +%zu", set->reports.count - 1);
    if (gpu)
        buffer_format(&text, " · %s", gpu);
    if (launch && !isnan(ncu_number(launch, "device__attribute_multiprocessor_count")))
        buffer_format(&text, " · CC %.0f.%.0f · %.0f SMs",
                      fmax(ncu_number(launch, "device__attribute_compute_capability_major"), 0),
                      fmax(ncu_number(launch, "device__attribute_compute_capability_minor"), 0),
                      ncu_number(launch, "device__attribute_multiprocessor_count"));
    buffer_format(&text, " · %zu launch%s", set->launches.count,
                  set->launches.count == 1 ? "" : "es");
    canvas_print(canvas, x, 0, LOOK_BAR, text.at);
    buffer_free(&text);
    free(gpu);
}

void kernels_add_place(struct buffer *out, const struct viewer *viewer)
{
    const struct ncu_launch *launch = kernels_launch(viewer, viewer->kernels->launch);
    buffer_format(out, "%.40s, %s", launch ? launch->function : "launches",
                  page_names[viewer->kernels->page]);
}

const char *kernels_current_name(const struct viewer *viewer)
{
    const struct ncu_launch *launch =
        viewer->kernels ? kernels_launch(viewer, viewer->kernels->launch) : NULL;
    return launch ? launch->name : NULL;
}
