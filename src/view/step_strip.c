#include "view/step_strip.h"

#include "base/sort.h"

enum { WIDEST_CELL = 4, BRACKETS = 2 };

/* Bars are gathered into cells. Where a cell is wider than one column, its first is left blank. */
struct cells {
    const struct step_strip *strip;
    int count;
    int width;
    int first; /* the cells between the brackets */
    int end;
};

static size_t first_bar(const struct cells *cells, int cell)
{
    size_t count = (size_t)cells->count;
    return ((size_t)cell * cells->strip->bars->count + count - 1) / count;
}

static int cell_of(const struct cells *cells, uint32_t step)
{
    const vec_step_bars *bars = cells->strip->bars;
    size_t after = 1;
    bisect(after, bars->count, bars->at[after].first <= step);
    return (int)((after - 1) * (size_t)cells->count / bars->count);
}

static struct cells cells_of(const struct step_strip *strip, int columns)
{
    struct index_range shown = strip->shown;
    struct cells cells = {strip, (int)MIN(strip->bars->count, (size_t)MAX(columns - BRACKETS, 1)),
                          .width = 1};
    cells.width = CLAMP((columns - 1) / cells.count, 1, WIDEST_CELL);
    cells.first =
        shown.first < strip->iterations->all.count ? cell_of(&cells, shown.first) : cells.count;
    cells.end = shown.count ? cell_of(&cells, shown.first + shown.count - 1) + 1 : cells.first;
    return cells;
}

/* The first column of a cell's bar. Without blank columns, the brackets push the bars aside. */
static int column_of(const struct cells *cells, int cell)
{
    if (cells->width > 1)
        return cell * cells->width + 1;
    return cell + (cell >= cells->first) + (cell >= cells->end);
}

static const struct step_bar *bar_of(const struct cells *cells, int cell)
{
    const struct step_bar *all = cells->strip->bars->at;
    const struct step_bar *best = &all[first_bar(cells, cell)];
    for (const struct step_bar *bar = best; bar < &all[first_bar(cells, cell + 1)]; bar++)
        if (step_outweighs(cells->strip->iterations, bar->slowest, best->slowest))
            best = bar;
    return best;
}

/* A typical step is half as high as the row, or less to make room for the slowest steady one. */
static double full_height_ns(const struct step_strip *strip)
{
    const struct iterations *iterations = strip->iterations;
    double typical_ns = 0;
    double steady_ns = 0;
    double all_ns = 1;
    vec_each (kind, &iterations->kinds)
        typical_ns = MAX(typical_ns, (double)kind->median_period_ns);
    vec_each (bar, strip->bars) {
        const struct iteration *step = &iterations->all.at[bar->slowest];
        all_ns = MAX(all_ns, (double)iteration_time_ns(step));
        if (step->status == ITERATION_STEADY)
            steady_ns = MAX(steady_ns, (double)iteration_time_ns(step));
    }
    return typical_ns > 0 ? CLAMP(steady_ns, 2 * typical_ns, 4 * typical_ns) : all_ns;
}

static struct style ink_of(const struct step_strip *strip, const struct step_bar *bar,
                           const struct theme *theme)
{
    if (bar->bound == BOUND_UNKNOWN ||
        strip->iterations->all.at[bar->slowest].status != ITERATION_STEADY)
        return theme_look(theme, LOOK_HIDDEN);
    return bar->bound == BOUND_IDLE ? theme_activity(theme, ACTIVITY_SYNC)
                                    : theme_family(theme, bar->bound);
}

void step_strip_draw(const struct step_strip *strip, const struct view *view,
                     const struct canvas *canvas, struct markers markers)
{
    const struct iterations *iterations = strip->iterations;
    struct canvas row =
        canvas_part(canvas, (struct area){view->gutter, 0, canvas->area.width - view->gutter, 1});
    struct cells cells = cells_of(strip, row.area.width);
    double full_ns = full_height_ns(strip);
    canvas_text(canvas, 1, 0, view->gutter - 2, canvas_look(canvas, LOOK_FAINT),
                number_of((int64_t)iterations->all.count, "step").text);
    for (int cell = 0; cell < cells.count; cell++) {
        const struct step_bar *bar = bar_of(&cells, cell);
        double share = (double)iteration_time_ns(&iterations->all.at[bar->slowest]) / full_ns;
        canvas_fill(&row, column_of(&cells, cell), 0, MAX(cells.width - 1, 1),
                    ink_of(strip, bar, canvas->theme), height_character(MIN(share, 1)));
    }
    /* A mark takes the blank column before its step's bar, where there is one. */
    for (const struct marker *marker = markers.at; marker < markers.at + markers.count; marker++) {
        uint32_t step = marker->step;
        int cell = step == NONE ? 0 : cell_of(&cells, step);
        bool is_beside = cells.width == 2 && cell != cells.first && cell != cells.end;
        if (step != NONE)
            marker_draw(marker, &row, column_of(&cells, cell) - is_beside);
    }
    int left = cells.width > 1 ? cells.first * cells.width : cells.first;
    int right = cells.width > 1 ? cells.end * cells.width : cells.end + 1;
    canvas_print(&row, left, 0, LOOK_ACCENT, "[");
    canvas_print(&row, right, 0, LOOK_ACCENT, left == right ? "┃" : "]");
}

uint32_t step_strip_step_at(const struct step_strip *strip, const struct view *view, int width,
                            int x)
{
    struct cells cells = cells_of(strip, width - view->gutter);
    int cell = 0;
    while (cell + 1 < cells.count && column_of(&cells, cell + 1) <= x - view->gutter)
        cell++;
    return bar_of(&cells, cell)->slowest;
}
