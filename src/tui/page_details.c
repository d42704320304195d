#include "analysis/namesakes.h"
#include "links.h"
#include "page_act.h"
#include "panel.h"
#include "what_if.h"

enum { MOST_BARS = 80 };

static const struct column columns[] = {{"title", "what", VALUE_TEXT, false},
                                        {"text", "value", VALUE_TEXT, false}};

/* Its time in each step, as [the place of its own bar, the median, each bar's time...]. */
static void add_trend(struct result *result, const struct viewer *viewer, struct event event)
{
    struct trend trend;
    struct buffer bars = {0};
    trend_make(&trend, viewer->iterations, event, viewer->request->load.progress);
    uint32_t each = ((uint32_t)trend.ns.count + MOST_BARS - 1) / MOST_BARS;
    for (uint32_t first = 0; trend.known > 1 && first < trend.ns.count; first += each) {
        uint32_t shown = trend_most_unusual(
            &trend, (struct index_range){first, MIN(each, (uint32_t)trend.ns.count - first)});
        if (!first)
            buffer_format(&bars, "[%u,%lld", trend.own / each, (long long)trend.median_ns);
        buffer_format(&bars, ",%lld", shown == NONE ? -1 : (long long)trend.ns.at[shown]);
    }
    buffer_add(&bars, bars.count ? "]" : "");
    result_take_figure(result, "trend", NULL, VALUE_TEXT, &bars);
    result_add_figure(result, "trend_is_by_step", NULL, VALUE_FLAG, value_of(trend.is_by_step));
    trend_free(&trend);
}

static void add_change(struct result *result, const struct viewer *viewer)
{
    struct proposed_change change = what_if_of_cursor(viewer);
    result_take_figure(result, "scale", NULL, VALUE_TEXT, &change.pattern);
    page_add_text(result, "scale_step",
                  change.step == NONE ? NULL : iteration_key(viewer->iterations, change.step).text);
    result_add_figure(result, "scale_span", NULL, VALUE_FLAG, value_of(change.is_outside_steps));
}

void page_add_details(struct result *result, struct viewer *viewer)
{
    struct caption caption;
    pane_open(viewer, &details_pane);
    struct description description = details_describe(viewer);
    caption_init(&caption, &viewer->view);
    links_add_to_caption(viewer, &caption);
    result_take_figure(result, "name", "name", VALUE_TEXT, &caption.name);
    result_take_figure(result, "facts", "facts", VALUE_TEXT, &caption.facts);
    result_take_figure(result, "path", "path", VALUE_TEXT, &caption.path);
    add_change(result, viewer);
    if (viewer->view.cursor.event.profile)
        add_trend(result, viewer, viewer->view.cursor.event);
    result_set_columns(result, columns, LENGTH(columns));
    result->wraps_last = true;
    vec_each (detail, &description.details)
        result_add_row(result,
                       (struct value[]){value_of_text(detail->title), value_of_text(detail->text)},
                       NULL);
    description_free(&description);
}
