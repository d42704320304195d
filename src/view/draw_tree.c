#include "view/tree_view.h"

enum tree_column {
    COLUMN_START,
    COLUMN_COUNT,
    COLUMN_CPU,
    COLUMN_MEAN,
    COLUMN_GPU,
    COLUMN_KERNELS,
    COLUMNS
};

enum { METER_WIDTH = 10, NARROWEST_NAME = 30 };

static const struct {
    const char *title;
    int width;
    bool shown[2]; /* in order, and merged */
    int need;      /* the lower, the longer it stays as the pane narrows */
} columns[COLUMNS] = {
    [COLUMN_START] = {"start", 12, {true, false}, 3},
    [COLUMN_COUNT] = {"count", 10, {false, true}, 2},
    [COLUMN_CPU] = {"CPU", 9, {true, true}, 1},
    [COLUMN_MEAN] = {"mean", 9, {false, true}, 4},
    [COLUMN_GPU] = {"GPU", 9, {true, true}, 0},
    [COLUMN_KERNELS] = {"kernels", 10, {true, true}, 5},
};

struct layout {
    int name_end;
    int ends[COLUMNS];     /* 0 for a column that is not shown */
    int meter;             /* its first cell, or 0 */
    uint32_t hidden_depth; /* levels of indent that all rows share, and that are left out */
};

static struct layout lay_out(int width, bool merged)
{
    struct layout layout = {0};
    bool fits[COLUMNS] = {0};
    int left = width - 1;
    for (int need = 0; need < COLUMNS; need++)
        for (size_t i = 0; i < COLUMNS; i++)
            if (columns[i].need == need && columns[i].shown[merged] &&
                (fits[i] = left - columns[i].width >= NARROWEST_NAME))
                left -= columns[i].width;
    if (left - METER_WIDTH - 2 >= NARROWEST_NAME + 10) {
        layout.meter = width - 1 - METER_WIDTH;
        left -= METER_WIDTH + 2;
    }
    layout.name_end = left;
    for (size_t i = 0; i < COLUMNS; i++)
        layout.ends[i] = fits[i] ? left += columns[i].width : 0;
    return layout;
}

static void draw_title(const struct tree_view *tree, const struct canvas *canvas,
                       const struct layout *layout, bool focused)
{
    static const char *const titles[TREE_ORDERS] = {
        [TREE_IN_TIME] = "tree · in order",          [TREE_BY_FIRST] = "tree · merged",
        [TREE_BY_CPU] = "tree · merged, by CPU",     [TREE_BY_GPU] = "tree · merged, by GPU",
        [TREE_BY_COUNT] = "tree · merged, by count", [TREE_BY_NAME] = "tree · merged, by name",
    };
    canvas_title(canvas, titles[tree->order], focused);
    for (size_t i = 0; i < COLUMNS; i++)
        if (layout->ends[i])
            canvas_print_right(canvas, layout->ends[i] + 1, 0, canvas_look(canvas, LOOK_FAINT),
                               short_text_of(" %s ", columns[i].title).text);
    if (layout->meter)
        canvas_print(canvas, layout->meter - 1, 0, LOOK_FAINT, " of parent ");
}

/* The distance from its parent's start; or under a long parent, the time on the profile's clock. */
static struct short_text start_text(const struct tree_row *row, const struct tree_row *parent)
{
    int64_t ns = row->start_ns - parent->start_ns;
    if (parent->event.profile && parent->cpu_ns < SECOND_NS)
        return short_text_of("%s%s", ns < 0 ? "" : "+", duration_text(ns).text);
    /* Of a wall-clock time, the last digits say most. */
    struct short_text clock = duration_text_in(row->start_ns, SECOND_NS, MILLISECOND_NS / 10);
    size_t length = strlen(clock.text);
    size_t room = (size_t)columns[COLUMN_START].width - 1;
    return length > room ? short_text_of("…%s", clock.text + length - (room - 1)) : clock;
}

static struct short_text figure(const struct tree_row *row, const struct tree_row *parent,
                                enum tree_column column)
{
    bool is_work = row->event.profile && event_is_gpu_work(row->event);
    bool is_mark = row->event.profile && !is_work && row->cpu_ns < 0;
    bool is_of_work = column == COLUMN_GPU || (column == COLUMN_KERNELS && !is_work);
    if (column == COLUMN_START && row->event.profile)
        return start_text(row, parent);
    if (column == COLUMN_COUNT && row->event.profile)
        return number_count(row->count);
    if (column == COLUMN_CPU && row->cpu_ns >= 0)
        return duration_text(row->cpu_ns);
    if (column == COLUMN_MEAN && row->event.profile && !is_mark)
        return duration_text((is_work ? (int64_t)row->work.gpu_ns : row->cpu_ns) / row->count);
    if (is_mark || !is_of_work)
        return (struct short_text){0};
    if (!row->work_known)
        return (struct short_text){"–"};
    return column == COLUMN_GPU ? duration_text((int64_t)row->work.gpu_ns)
                                : number_count(row->work.kernels);
}

/* A range's share of its parent's CPU time, and GPU work's share of its GPU time. */
static double share_of(const struct tree_view *tree, const struct tree_row *row,
                       const struct tree_row *parent)
{
    bool by_cpu = row->cpu_ns >= 0 && tree->order != TREE_BY_GPU;
    double whole = !by_cpu               ? (double)parent->work.gpu_ns
                   : parent->cpu_ns >= 0 ? (double)parent->cpu_ns
                                         : (double)span_length(tree->selection->trace->captured);
    return whole > 0 ? (by_cpu ? (double)row->cpu_ns : (double)row->work.gpu_ns) / whole : 0;
}

static void draw_name(const struct tree_view *tree, struct tree_place place,
                      const struct tree_row *row, const struct canvas *canvas,
                      const struct layout *layout, bool full_names)
{
    int x = 2 + 2 * (int)MIN(row->depth - layout->hidden_depth, (uint32_t)layout->name_end / 4);
    if (tree_view_has_children(tree, place))
        canvas_print(canvas, x, 0, LOOK_FAINT, tree_view_is_open(tree, place) ? "▾" : "▸");
    else if (row->event.profile && event_kind(row->event) != EVENT_RANGE)
        canvas_fill(canvas, x, 0, 1, theme_ink(canvas->theme, row->event, false),
                    event_is_gpu_work(row->event) ? "▪" : "◇");

    const struct tree *own = tree_at(tree, place);
    struct buffer name = {0};
    if (!row->depth && tree->trees.count > 1)
        buffer_format(&name, "rank %u · ", tree_rank(own, place.node));
    tree_add_name(&name, own, place.node, full_names);
    const char *note = row->inferred ? " (inferred)"
                       : row->event.profile && (event_class_of(row->event)->flags & CLASS_UNCLOSED)
                           ? " (never closed)"
                           : "";
    x += 2;
    x += canvas_text(canvas, x, 0,
                     MAX(layout->name_end - x - (int)strlen(note), MIN(layout->name_end - x, 12)),
                     canvas_look(canvas, row->event.profile ? LOOK_PLAIN : LOOK_STRONG), name.at);
    canvas_text(canvas, x, 0, layout->name_end - x, canvas_look(canvas, LOOK_FAINT), note);
    buffer_free(&name);
}

static void draw_row(const struct tree_view *tree, struct tree_place place,
                     const struct canvas *canvas, const struct layout *layout, bool full_names)
{
    const struct tree *own = tree_at(tree, place);
    uint32_t above = forest_parent(own->forest, place.node);
    struct tree_row row = tree_row(own, place.node);
    struct tree_row parent = above == NONE ? (struct tree_row){.cpu_ns = -1} : tree_row(own, above);
    draw_name(tree, place, &row, canvas, layout, full_names);
    for (size_t i = 0; i < COLUMNS; i++) {
        struct short_text text = figure(&row, &parent, (enum tree_column)i);
        bool is_faint = i == COLUMN_START || !strcmp(text.text, "0") || !strcmp(text.text, "–");
        if (layout->ends[i])
            canvas_print_right(canvas, layout->ends[i], 0,
                               canvas_look(canvas, is_faint ? LOOK_FAINT : LOOK_PLAIN), text.text);
    }
    if (layout->meter && row.event.profile)
        canvas_meter(canvas, layout->meter, 0, METER_WIDTH,
                     theme_ink(canvas->theme, row.event, false), share_of(tree, &row, &parent));
}

static uint32_t hidden_depth(const struct tree_view *tree, int height, int name_width)
{
    uint32_t shallowest = NONE;
    uint32_t deepest = 0;
    struct tree_place place = tree->top;
    for (int y = 0; y < height && place.node != NONE; y++, place = tree_view_next(tree, place)) {
        uint32_t depth = tree_at(tree, place)->forest->depth.at[place.node];
        shallowest = MIN(shallowest, depth);
        deepest = MAX(deepest, depth);
    }
    uint32_t room = (uint32_t)MAX(name_width, 0) / 6;
    return deepest > room ? MIN(shallowest, deepest - room) : 0;
}

void tree_view_draw(struct tree_view *tree, const struct canvas *canvas, bool full_names,
                    bool focused)
{
    int height = canvas->area.height - 1;
    struct layout layout = lay_out(canvas->area.width, tree->order != TREE_IN_TIME);
    draw_title(tree, canvas, &layout, focused);
    tree_view_scroll(tree, height);
    if (tree->current.node == NONE)
        canvas_print(canvas, 2, 1, LOOK_FAINT, "no ranges and no GPU work here");
    layout.hidden_depth = hidden_depth(tree, height, layout.name_end);
    struct tree_place place = tree->top;
    for (int y = 1; y <= height && place.node != NONE; y++, place = tree_view_next(tree, place)) {
        struct canvas row = canvas_row(canvas, y);
        draw_row(tree, place, &row, &layout, full_names);
        if (place.file_index == tree->current.file_index && place.node == tree->current.node)
            canvas_select_row(&row, layout.meter ? layout.meter - 1 : row.area.width, focused);
    }
}
