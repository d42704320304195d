#include "view/step_strip.h"

#include "base/sort.h"

enum { WIDEST_BAR = 3, BRACKETS = 2, MOST_MARKS = 12 };

/*
 * Bars are gathered into cells. Brackets and marks stand between the cells and push them apart, so
 * that they hide no bar. With room to spare, each cell has a column before it, which a bracket
 * takes.
 */
struct cells {
    const struct step_strip *strip;
    int count;
    int width;
    bool has_gaps;
    int first; /* the cells between the brackets */
    int end;
    VEC(const struct marker *) marks; /* of each cell, or NULL */
    VEC(int) columns;                 /* of each cell's bar, and past the last */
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
    return (int)((after - 1) * (size_t)cells->count / MAX(bars->count, 1));
}

/* Beyond the marks that have a column of their own, a mark covers its cell's bar. */
static struct cells cells_of(const struct step_strip *strip, int columns)
{
    struct index_range shown = strip->shown;
    int own_columns = (int)MIN(strip->markers.count, (size_t)MOST_MARKS);
    int room = MAX(columns - BRACKETS - own_columns, 1);
    struct cells cells = {strip, (int)CLAMP(strip->bars->count, 1, (size_t)room), .width = 1};
    cells.has_gaps = room >= 2 * cells.count;
    cells.width = CLAMP(room / cells.count - 1, 1, WIDEST_BAR);
    cells.first =
        shown.first < strip->iterations->all.count ? cell_of(&cells, shown.first) : cells.count;
    cells.end = shown.count ? cell_of(&cells, shown.first + shown.count - 1) + 1 : cells.first;
    vec_zeroed(&cells.marks, (size_t)cells.count);
    for (size_t i = 0; i < strip->markers.count; i++)
        if (strip->markers.at[i].step != NONE)
            cells.marks.at[cell_of(&cells, strip->markers.at[i].step)] = &strip->markers.at[i];
    for (int cell = 0, x = 0; cell <= cells.count; cell++) {
        x += MAX(cells.has_gaps, (cell == cells.first) + (cell == cells.end));
        vec_push(&cells.columns, x);
        x += cells.width + (cell < cells.count && cells.marks.at[cell] && own_columns-- > 0);
    }
    return cells;
}

static void cells_free(struct cells *cells)
{
    vec_free(&cells->marks);
    vec_free(&cells->columns);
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
double step_strip_full_height_ns(const struct step_strip *strip)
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

struct style step_strip_ink(const struct step_strip *strip, const struct step_bar *bar,
                            const struct theme *theme)
{
    if (bar->bound == BOUND_UNKNOWN ||
        strip->iterations->all.at[bar->slowest].status != ITERATION_STEADY)
        return theme_look(theme, LOOK_HIDDEN);
    return bar->bound == BOUND_IDLE ? theme_activity(theme, ACTIVITY_SYNC)
                                    : theme_family(theme, bar->bound);
}

void step_strip_draw(const struct step_strip *strip, const struct view *view,
                     const struct canvas *canvas)
{
    const struct iterations *iterations = strip->iterations;
    struct canvas row =
        canvas_part(canvas, (struct area){view->gutter, 0, canvas->area.width - view->gutter, 1});
    struct cells cells = cells_of(strip, row.area.width);
    double full_ns = step_strip_full_height_ns(strip);
    canvas_text(canvas, 1, 0, view->gutter - 2, canvas_look(canvas, LOOK_FAINT),
                number_of((int64_t)iterations->all.count, "step").text);
    for (int cell = 0; cell < cells.count; cell++) {
        const struct step_bar *bar = bar_of(&cells, cell);
        double share = (double)iteration_time_ns(&iterations->all.at[bar->slowest]) / full_ns;
        int between = MAX(cells.has_gaps, (cell + 1 == cells.first) + (cell + 1 == cells.end));
        canvas_fill(&row, cells.columns.at[cell], 0, cells.width,
                    step_strip_ink(strip, bar, canvas->theme), height_character(MIN(share, 1)));
        if (cells.marks.at[cell])
            marker_draw(cells.marks.at[cell], &row, cells.columns.at[cell + 1] - between - 1);
    }
    canvas_print(&row, cells.columns.at[cells.first] - 1 - (cells.first == cells.end), 0,
                 LOOK_ACCENT, "[");
    canvas_print(&row, cells.columns.at[cells.end] - 1, 0, LOOK_ACCENT, "]");
    cells_free(&cells);
}

uint32_t step_strip_step_at(const struct step_strip *strip, const struct view *view, int x)
{
    struct cells cells = cells_of(strip, view->viewport.columns);
    int cell = 0;
    while (cell + 1 < cells.count && cells.columns.at[cell + 1] <= x - view->gutter)
        cell++;
    uint32_t step = bar_of(&cells, cell)->slowest;
    cells_free(&cells);
    return step;
}
