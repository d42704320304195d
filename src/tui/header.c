/* The first line: which profile, which iteration, which filter. */
#include "analysis/contents.h"
#include "base/file.h"
#include "iterations.h"
#include "layout.h"

enum { GAP = 3 };

static void add_filter(struct buffer *out, const struct viewer *viewer, bool with_count)
{
    if (!scope_is_filtered(&viewer->scope))
        return;
    buffer_add(out, "filter: ");
    scope_describe(out, &viewer->scope);
    if (with_count)
        buffer_format(out, " · %s", number_of(viewer->selection.count, "event").text);
}

/* The one at the cursor; or from far out, the slowest. Returns whether that is an outlier. */
static bool add_iteration(struct buffer *out, const struct viewer *viewer, int width)
{
    enum { LONGEST_NAME = 28, SHORTEST_NAME = 8, FIGURES_WIDTH = 33 };
    const struct iterations *iterations = viewer->iterations;
    uint32_t index = iteration_current(viewer);
    bool is_current = index != NONE;
    if (!is_current && iterations->by_slowness.count < 2)
        return false;
    if (!is_current) {
        index = iterations->by_slowness.at[0];
        buffer_add(out, "slowest: ");
    }
    struct buffer name = {0};
    iteration_add_title(&name, iterations, index);
    size_t length = text_fitting(name.at, CLAMP(width - FIGURES_WIDTH, SHORTEST_NAME, LONGEST_NAME),
                                 viewer->theme.ascii);
    buffer_format(out, "%.*s%s", (int)length, name.at, name.at[length] ? "…" : "");
    buffer_add(out, " · ");
    contents_describe_period(out, iterations, index);
    buffer_free(&name);
    return iterations->all.at[index].outlier;
}

static void draw_profile(const struct viewer *viewer, const struct canvas *canvas)
{
    const struct trace *trace = viewer->trace;
    const struct profile *first = trace->profiles.at[0];
    int x = canvas_print(canvas, 1, 0, LOOK_BAR_ALERT, first->facts.is_demo ? "DEMO " : "");
    struct buffer text = buffer_of(file_name(first->path));
    if (trace->profiles.count > 1)
        buffer_format(&text, " +%zu", trace->profiles.count - 1);
    x = canvas_print(canvas, x, 0, LOOK_BAR_STRONG, text.at);

    /* Each of these is shown whole, or not at all. */
    int64_t median_ns = iterations_median_ns(viewer->iterations);
    for (int part = 0; part < 2; part++) {
        buffer_cut(&text, 0);
        buffer_add(&text, " · ");
        if (part == 0)
            trace_add_hardware(&text, trace);
        else if (median_ns >= 0)
            buffer_format(&text, "%s of %s",
                          number_of((int64_t)viewer->iterations->all.count, "step").text,
                          duration_text(median_ns).text);
        else if (span_exists(trace->captured))
            buffer_add(&text, duration_text(span_length(trace->captured)).text);
        if (text.count > strlen(" · ") &&
            x + text_width(text.at, canvas->theme->ascii) <= canvas->area.width)
            x = canvas_print(canvas, x, 0, LOOK_BAR, text.at);
    }
    buffer_free(&text);
}

/* Under a cover the cursor is out of sight, and so its step is left out. */
void chrome_draw_header(const struct viewer *viewer, const struct canvas *canvas)
{
    bool ascii = canvas->theme->ascii;
    int width = canvas->area.width;
    struct buffer iteration = {0};
    struct buffer filter = {0};
    bool is_outlier = !pane_cover(viewer) && add_iteration(&iteration, viewer, width * 2 / 3);
    int middle = MIN(text_width(buffer_text(&iteration), ascii), width * 2 / 3);
    int spare =
        width - 1 - middle - 2 * GAP -
        MIN(text_width(file_name(viewer->trace->profiles.at[0]->path), ascii) + 6, width / 4);
    add_filter(&filter, viewer, true);
    if (text_width(buffer_text(&filter), ascii) > spare) {
        buffer_cut(&filter, 0);
        add_filter(&filter, viewer, false);
    }
    int right = MIN(text_width(buffer_text(&filter), ascii), CLAMP(spare, width / 4, width / 2));

    canvas_fill(canvas, 0, 0, width, canvas_look(canvas, LOOK_BAR), " ");
    int x = width - 1 - right;
    canvas_text(canvas, x, 0, right, canvas_look(canvas, LOOK_BAR_ALERT), buffer_text(&filter));
    x -= middle + (right && middle ? GAP : 0);
    canvas_text(canvas, x, 0, middle,
                canvas_look(canvas, is_outlier ? LOOK_BAR_ALERT : LOOK_BAR_STRONG),
                buffer_text(&iteration));
    struct canvas left = canvas_part(canvas, (struct area){0, 0, x - 2, 1});
    draw_profile(viewer, &left);
    buffer_free(&iteration);
    buffer_free(&filter);
}
