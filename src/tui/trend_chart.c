#include "trend_chart.h"

#include "tui/tui.h"

enum {
    WAIT_MS = 4,
    TALL_SCREEN = 36,
    FIGURES_WIDTH = 25,
    FEWEST_COLUMNS = 8,
    WIDEST_BAR = 4,
    LONGEST_LABEL = 24,
};

struct trend_task {
    struct task task;
    struct event event;
    struct trend trend;
};

static struct trend_chart *chart_of(const struct viewer *viewer)
{
    return pane_state(viewer, &details_pane);
}

static bool work(void *context, struct error *error)
{
    struct trend_task *own = context;
    const struct request *request = &own->task.request;
    (void)error;
    trend_make(&own->trend, request->iterations, own->event, request->load.progress);
    return true;
}

static void finish(struct viewer *viewer, void *context)
{
    struct trend_task *own = context;
    struct trend_chart *chart = chart_of(viewer);
    trend_free(&chart->trend);
    *chart = (struct trend_chart){own->event, true, own->trend};
    own->trend = (struct trend){0};
}

static void release(void *context)
{
    trend_free(&((struct trend_task *)context)->trend);
}

static const struct task_kind trend_kind = {TASK_UPKEEP, sizeof(struct trend_task), work, finish,
                                            .release = release};

void trend_chart_release(void *state)
{
    trend_free(&((struct trend_chart *)state)->trend);
}

void trend_chart_forget(struct viewer *viewer, const struct pane *pane)
{
    struct trend_chart *chart = pane_state(viewer, pane);
    struct task *running = tasks_find_kind(&viewer->tasks, &trend_kind);
    if (running)
        task_stop(running);
    trend_free(&chart->trend);
    *chart = (struct trend_chart){0};
}

/* The key that moved the cursor has its answer already, so its frame waits only briefly. */
static void measure(struct viewer *viewer, struct event event)
{
    struct trend_chart *chart = chart_of(viewer);
    chart->event = event;
    chart->is_measured =
        chart->is_measured && trend_move_to(&chart->trend, viewer->iterations, event);
    if (chart->is_measured)
        return;
    struct trend_task *own = task_new(viewer, &trend_kind, &view_command, "details");
    int usual_ms = viewer->tasks.frame_ms;
    own->event = event;
    request_set_steps(&own->task.request, viewer->request->steps);
    viewer->tasks.frame_ms = MIN(usual_ms, WAIT_MS);
    task_start_or_warn(viewer, &own->task);
    viewer->tasks.frame_ms = usual_ms;
}

static int bar_rows(const struct viewer *viewer)
{
    return viewer->display.height >= TALL_SCREEN ? 4 : 2;
}

int trend_chart_height(const struct viewer *viewer, struct event event)
{
    return event.profile && event_kind(event) != EVENT_MARK ? bar_rows(viewer) + 2 : 0;
}

/* How a trend's places are laid over columns. */
struct plot {
    const struct trend *trend;
    const struct iterations *iterations;
    struct area area; /* of the bars */
    uint32_t per_bar; /* places */
    int pitch;        /* columns from one bar to the next */
};

static struct plot plot_of(const struct viewer *viewer, const struct trend *trend, struct area room)
{
    uint32_t count = (uint32_t)trend->ns.count;
    uint32_t per_bar = (count - 1) / (uint32_t)room.width + 1;
    int bars = (int)((count - 1) / per_bar + 1);
    int pitch = MIN(room.width / bars, WIDEST_BAR);
    room.width = bars * pitch;
    return (struct plot){trend, viewer->iterations, room, per_bar, pitch};
}

/* Bars start at 0, and the median leaves room above it, so that an even trend is no solid block. */
static void draw_bars(const struct plot *plot, const struct canvas *canvas, struct event event)
{
    const struct trend *trend = plot->trend;
    struct area area = plot->area;
    int64_t top_ns = MAX(trend->ns.at[trend->longest], trend->median_ns + trend->median_ns / 3);
    uint32_t count = (uint32_t)trend->ns.count;
    for (uint32_t first = 0; first < count; first += plot->per_bar) {
        struct index_range run = {first, MIN(plot->per_bar, count - first)};
        uint32_t place = trend_most_unusual(trend, run);
        if (place == NONE)
            continue;
        double rows = area.height * (double)trend->ns.at[place] / (double)MAX(top_ns, 1);
        struct style style = trend->own - first < run.count
                                 ? canvas_look(canvas, LOOK_STRONG)
                                 : theme_ink(canvas->theme, event, SHADE_USUAL);
        int x = area.x + (int)(first / plot->per_bar) * plot->pitch;
        for (int row = 0; !row || rows - row >= 1.0 / 16; row++)
            canvas_fill(canvas, x, area.y + area.height - 1 - row, plot->pitch - (plot->pitch > 2),
                        style, height_character(rows - row));
    }
}

/* "step 12"; or without steps, "number 17". */
static void add_place(struct buffer *out, const struct plot *plot, uint32_t place)
{
    struct buffer label = {0};
    if (plot->trend->is_by_step)
        iteration_add_title(&label, plot->iterations, place);
    else
        buffer_format(&label, "no. %s", number_count(place + 1).text);
    size_t length = text_fitting(label.at, LONGEST_LABEL, false);
    buffer_format(out, "%.*s%s", (int)length, label.at, label.at[length] ? "…" : "");
    buffer_free(&label);
}

/* The words follow the arrow; or where they would reach column `right`, they precede it. */
static void draw_own(const struct plot *plot, const struct canvas *canvas, int right)
{
    const struct trend *trend = plot->trend;
    int x = plot->area.x + (int)(trend->own / plot->per_bar) * plot->pitch + (plot->pitch - 1) / 2;
    int y = plot->area.y + plot->area.height;
    struct style style = canvas_look(canvas, LOOK_STRONG);
    struct buffer text = {0};
    add_place(&text, plot, trend->own);
    if (trend->ns.at[trend->own] >= 0 && trend->median_ns > 0) {
        double ratio = (double)trend->ns.at[trend->own] / (double)trend->median_ns;
        buffer_format(&text, " · %.*f× median", (ratio < 10) + (ratio < 100), ratio);
    }
    int width = text_width(text.at, canvas->theme->ascii);
    canvas_fill(canvas, x, y, 1, style, "↑");
    if (x + 2 + width >= right && x - 1 - width > 0)
        canvas_print_right(canvas, x - 1, y, style, text.at);
    else
        canvas_text(canvas, x + 2, y, right - x - 3, style, text.at);
    buffer_free(&text);
}

static void draw_figure(const struct plot *plot, const struct canvas *canvas, int x, int row,
                        const char *title, uint32_t place)
{
    const struct trend *trend = plot->trend;
    int y = plot->area.y + row;
    int64_t ns = place == NONE ? trend->median_ns : trend->ns.at[place];
    struct short_text where = {""};
    if (place != NONE && trend->shortest != trend->longest)
        where = trend->is_by_step
                    ? short_text_of("step %s", iteration_key(plot->iterations, place).text)
                    : short_text_of("no. %s", number_count(place + 1).text);
    canvas_print(canvas, x, y, LOOK_FAINT, title);
    x += (int)strlen("median 10.0 ms");
    canvas_print_right(canvas, x, y, canvas_look(canvas, LOOK_PLAIN), duration_text(ns).text);
    canvas_print(canvas, x + 1, y, LOOK_FAINT, where.text);
}

static void add_legend(struct buffer *out, const struct plot *plot, struct event event)
{
    const struct trend *trend = plot->trend;
    int64_t count = (int64_t)trend->ns.count;
    if (trend->is_by_step && trend->occurrence.count > 1)
        buffer_format(out, "no. %s of its step's %s · ",
                      number_count(trend->occurrence.index + 1).text,
                      number_count(trend->occurrence.count).text);
    if (!trend->is_by_step)
        buffer_format(out, "%s of this name on this %s", number_count(count).text,
                      event_is_gpu_work(event) ? "GPU" : "thread");
    else if (trend->known < count)
        buffer_format(out, "in %s of %s", number_count(trend->known).text,
                      number_of(count, "step").text);
    else
        buffer_add(out, number_of(count, "step").text);
    if (plot->per_bar > 1)
        buffer_format(out, " · bar: most unusual of %s", number_count(plot->per_bar).text);
}

void trend_chart_draw(struct viewer *viewer, struct event event, const struct canvas *canvas,
                      int indent, int y)
{
    const struct trend_chart *chart = chart_of(viewer);
    const struct trend *trend = &chart->trend;
    if (!event_equals(event, chart->event))
        measure(viewer, event);
    canvas_print(canvas, 0, y, LOOK_FAINT,
                 chart->is_measured && trend->is_by_step ? "by step" : "each time");
    if (!chart->is_measured || !trend->known) {
        canvas_print(canvas, indent, y, LOOK_FAINT,
                     chart->is_measured ? "unknown, as it was never closed" : "measuring…");
        return;
    }
    int columns = MAX(canvas->area.width - indent - FIGURES_WIDTH, FEWEST_COLUMNS);
    struct plot plot = plot_of(viewer, trend, (struct area){indent, y, columns, bar_rows(viewer)});
    /* Few bars leave the figures near them, but clear of the words under the bars. */
    int figures_x = indent + MIN(MAX(plot.area.width, 2 * LONGEST_LABEL), columns) + 2;
    draw_bars(&plot, canvas, event);
    draw_own(&plot, canvas, figures_x);
    draw_figure(&plot, canvas, figures_x, 0, "max", trend->longest);
    draw_figure(&plot, canvas, figures_x, 1, "median", NONE);
    draw_figure(&plot, canvas, figures_x, 2, "min", trend->shortest);

    struct buffer legend = {0};
    add_legend(&legend, &plot, event);
    canvas_print(canvas, indent, y + plot.area.height + 1, LOOK_FAINT, legend.at);
    buffer_free(&legend);
}
