#include "base/abbreviate.h"
#include "base/sort.h"
#include "view/tree_view.h"

enum tree_column {
    COLUMN_START,
    COLUMN_WEIGHT,
    COLUMN_SHARE,
    COLUMN_BAR,
    COLUMN_EXCESS,
    COLUMN_COUNT,
    COLUMN_CPU,
    COLUMN_MEAN,
    COLUMN_GPU,
    COLUMN_KERNELS,
    COLUMNS
};

/* The trees that have a column. */
enum { IN_TIME = 1, SORTED = 2, WEIGHED = 4, AGAINST = 8, ANY = IN_TIME | SORTED | WEIGHED };

enum { NARROWEST_NAME = 32, ROOMY_NAME = 60, WIDEST_BAR = 32 };

static const struct {
    const char *title;
    int width;
    unsigned trees;
    int need; /* the lower, the longer it stays as the pane narrows */
} columns[COLUMNS] = {
    [COLUMN_START] = {"start", 12, IN_TIME, 6},
    [COLUMN_WEIGHT] = {"time", 9, WEIGHED, 0},
    [COLUMN_SHARE] = {"", 5, WEIGHED, 1},
    [COLUMN_BAR] = {"", 12, ANY, 3},
    [COLUMN_EXCESS] = {"vs typical", 12, AGAINST, 2},
    [COLUMN_COUNT] = {"count", 8, SORTED | WEIGHED, 7},
    [COLUMN_CPU] = {"CPU", 9, ANY, 5},
    [COLUMN_MEAN] = {"mean", 9, SORTED, 8},
    [COLUMN_GPU] = {"GPU", 9, ANY, 4},
    [COLUMN_KERNELS] = {"kernels", 10, ANY, 9},
};

/* A row that is on the screen. */
struct shown_row {
    struct tree_place place;
    struct tree_row row;
    uint32_t parent; /* or NONE */
};

struct layout {
    int name_end;
    int ends[COLUMNS]; /* 0 for a column that is not shown */
    int bar_width;
    uint32_t hidden_depth; /* levels of indent that all rows share, and that are left out */
    VEC(struct shown_row) rows;
    vec_text names; /* of those rows */
};

static void lay_out_columns(struct layout *layout, const struct tree_view *tree, int width)
{
    unsigned own = tree->form.order == TREE_IN_TIME ? IN_TIME : SORTED;
    bool fits[COLUMNS] = {0};
    int left = width - 1;
    if (tree->form.order == TREE_BY_WEIGHT)
        own = WEIGHED | (tree->has_usual ? AGAINST : 0);
    for (int need = 0; need < COLUMNS; need++) {
        for (size_t i = 0; i < COLUMNS; i++) {
            if (columns[i].need != need || !(columns[i].trees & own))
                continue;
            fits[i] = left - columns[i].width >= (need ? NARROWEST_NAME : NARROWEST_NAME / 2);
            left -= fits[i] ? columns[i].width : 0;
        }
    }
    int wider =
        fits[COLUMN_BAR] ? CLAMP(left - ROOMY_NAME, 0, WIDEST_BAR - columns[COLUMN_BAR].width) : 0;
    layout->bar_width = columns[COLUMN_BAR].width + wider - 2;
    layout->name_end = left -= wider;
    for (size_t i = 0; i < COLUMNS; i++) {
        left += fits[i] ? columns[i].width + (i == COLUMN_BAR ? wider : 0) : 0;
        layout->ends[i] = fits[i] ? left : 0;
    }
}

/* Kernels that have one short name get the template arguments in which they differ. */
static void tell_variants_apart(struct layout *layout, size_t first)
{
    const struct shown_row *rows = layout->rows.at;
    struct interner full_names = {0};
    vec_keyed twins = {0};
    for (size_t i = first; i < layout->rows.count; i++) {
        struct event event = rows[i].row.event;
        if (event.profile && event_kind(event) == EVENT_KERNEL &&
            rows[i].parent == rows[first].parent &&
            !strcmp(layout->names.at[i], layout->names.at[first])) {
            const char *full = profile_string(event.profile, event_class_of(event)->full_name);
            vec_push(&twins, (struct keyed){(int64_t)i, intern_text(&full_names, full)});
        }
    }
    vec_text differences = {0};
    if (intern_count(&full_names) > 1)
        abbreviate_to_differences(&differences, &full_names);
    for (size_t i = 0; differences.count && i < twins.count; i++)
        abbreviate_insert_difference(&layout->names.at[twins.at[i].key],
                                     differences.at[twins.at[i].item]);
    vec_text_free(&differences);
    vec_free(&twins);
    intern_free(&full_names);
}

static void lay_out_rows(struct layout *layout, const struct tree_view *tree, int height,
                         bool full_names)
{
    uint32_t shallowest = NONE;
    uint32_t deepest = 0;
    struct tree_place place = tree->top;
    for (int y = 0; y < height && place.node != NONE; y++, place = tree_view_next(tree, place)) {
        const struct tree *own = tree_at(tree, place);
        struct tree_row row = tree_row(own, place.node);
        struct buffer name = {0};
        if (!row.depth && tree->trees.count > 1)
            buffer_format(&name, "rank %u · ", tree_rank(own, place.node));
        tree_add_name(&name, own, place.node, full_names);
        vec_push(&layout->names, buffer_take(&name));
        vec_push(&layout->rows,
                 (struct shown_row){place, row, forest_parent(own->forest, place.node)});
        shallowest = MIN(shallowest, row.depth);
        deepest = MAX(deepest, row.depth);
    }
    for (size_t i = 0; tree->form.order != TREE_IN_TIME && i < layout->rows.count; i++)
        tell_variants_apart(layout, i);
    uint32_t room = (uint32_t)MAX(layout->name_end, 0) / 6;
    layout->hidden_depth = deepest > room ? MIN(shallowest, deepest - room) : 0;
}

static void draw_title(const struct tree_view *tree, const struct canvas *canvas,
                       const struct layout *layout, bool focused)
{
    static const char *const orders[TREE_ORDERS] = {
        [TREE_IN_TIME] = "in order",          [TREE_BY_FIRST] = "merged, by start",
        [TREE_BY_CPU] = "merged, by CPU",     [TREE_BY_GPU] = "merged, by GPU",
        [TREE_BY_COUNT] = "merged, by count", [TREE_BY_NAME] = "merged, by name",
        [TREE_BY_WEIGHT] = "merged",
    };
    const char *part = span_exists(tree->form.step) ? "this step" : "tree";
    if (!span_exists(tree->form.step) && tree->form.order == TREE_BY_WEIGHT)
        part = "whole run";
    struct short_text title = short_text_of("%s · %s", part, orders[tree->form.order]);
    if (!span_exists(tree->form.step) && tree->form.order == TREE_BY_WEIGHT &&
        tree->selection->gpus.count > 1)
        title = short_text_of("%s · %zu GPUs", title.text, tree->selection->gpus.count);
    canvas_title(canvas, title.text, focused);
    for (size_t i = 0; i < COLUMNS; i++)
        if (layout->ends[i] && *columns[i].title)
            canvas_print_right(canvas, layout->ends[i] + 1, 0, canvas_look(canvas, LOOK_FAINT),
                               short_text_of(" %s ", columns[i].title).text);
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

/* A row with those above it. A root is its own root, and has a parent without figures. */
struct lineage {
    struct tree_row row;
    struct tree_row parent;
    struct tree_row root;
};

static struct short_text weight_figure(const struct lineage *own, enum tree_column column)
{
    int64_t excess_ns = own->row.weight_ns - own->row.usual_ns;
    if (column == COLUMN_WEIGHT)
        return duration_text(own->row.weight_ns);
    if (column == COLUMN_SHARE && own->row.depth && own->root.weight_ns > 0)
        return number_percent((double)own->row.weight_ns / (double)own->root.weight_ns);
    if (column != COLUMN_EXCESS || own->row.usual_ns < 0)
        return (struct short_text){0};
    /* Less than this is the noise between any two steps. */
    if (!tree_row_is_unusual(&own->row, own->root.weight_ns))
        return (struct short_text){"–"};
    return short_text_of("%s%s", excess_ns > 0 ? "+" : "", duration_text(excess_ns).text);
}

static struct short_text figure(const struct lineage *own, enum tree_column column)
{
    const struct tree_row *row = &own->row;
    bool is_work = row->event.profile && event_is_gpu_work(row->event);
    bool is_mark = row->event.profile && event_kind(row->event) == EVENT_MARK;
    bool is_of_work = column == COLUMN_GPU || (column == COLUMN_KERNELS && !is_work);
    if (column >= COLUMN_WEIGHT && column <= COLUMN_EXCESS)
        return is_mark ? (struct short_text){0} : weight_figure(own, column);
    if (column == COLUMN_START && row->event.profile)
        return start_text(row, &own->parent);
    if (column == COLUMN_COUNT && row->event.profile)
        return number_count(row->count);
    if (column == COLUMN_CPU && row->cpu_ns >= 0)
        return duration_text(row->cpu_ns);
    if (column == COLUMN_MEAN && row->event.profile && (is_work || row->cpu_ns >= 0))
        return duration_text((is_work ? (int64_t)row->work.gpu_ns : row->cpu_ns) / row->count);
    if (is_mark || !is_of_work || row->kind == ROW_IDLE)
        return (struct short_text){0};
    if (!row->work_known)
        return (struct short_text){"–"};
    return column == COLUMN_GPU ? duration_text((int64_t)row->work.gpu_ns)
                                : number_count(row->work.kernels);
}

static bool is_current(const struct tree_view *tree, const struct shown_row *shown)
{
    return shown->place.file_index == tree->current.file_index &&
           shown->place.node == tree->current.node;
}

/* What a row's bar measures: its weight, or a range's CPU time and other rows' GPU time. */
static double length_of(const struct tree_view *tree, const struct tree_row *row)
{
    if (tree->form.order == TREE_BY_WEIGHT)
        return (double)row->weight_ns;
    return row->cpu_ns >= 0 && tree->form.order != TREE_BY_GPU ? (double)row->cpu_ns
                                                               : (double)row->work.gpu_ns;
}

/*
 * What fills a bar: the longest sibling on the screen, or in a weighed tree the root. There, the
 * current row's siblings are magnified if they would be too short to compare.
 */
static double scale_of(const struct tree_view *tree, const struct layout *layout,
                       const struct shown_row *shown, const struct lineage *own)
{
    enum { TOO_SHORT = 16 };
    bool has_current = false;
    int siblings = 0;
    double longest = 0;
    vec_each (other, &layout->rows) {
        if (other->parent != shown->parent ||
            (other->place.file_index != shown->place.file_index && shown->parent != NONE))
            continue;
        longest = MAX(longest, length_of(tree, &other->row));
        has_current |= is_current(tree, other);
        siblings++;
    }
    if (tree->form.order != TREE_BY_WEIGHT || shown->parent == NONE)
        return longest;
    double root = (double)own->root.weight_ns;
    return has_current && siblings > 1 && longest < root / TOO_SHORT ? 2 * longest : root;
}

/* In a weighed tree, the part of a bar in which the GPU is idle has the colour of waiting. */
static void draw_bar(const struct tree_view *tree, const struct layout *layout,
                     const struct shown_row *shown, const struct lineage *own,
                     const struct canvas *canvas)
{
    const struct tree_row *row = &own->row;
    double scale = scale_of(tree, layout, shown, own);
    int x = layout->ends[COLUMN_BAR] - layout->bar_width;
    bool is_weighed = tree->form.order == TREE_BY_WEIGHT;
    if (scale <= 0 || (!is_weighed && !row->event.profile))
        return;
    struct style ink = theme_activity(canvas->theme, ACTIVITY_RANGE);
    if (row->event.profile && (!is_weighed || event_is_gpu_work(row->event)))
        ink = theme_ink(canvas->theme, row->event, SHADE_USUAL);
    struct style idle = theme_activity(canvas->theme, ACTIVITY_SYNC);
    if (is_weighed && row->depth && scale < (double)own->root.weight_ns)
        ink = idle = canvas_look(canvas, LOOK_HIDDEN);
    double share = CLAMP(length_of(tree, row) / scale, 0, 1);
    double busy_share = CLAMP((double)(row->weight_ns - row->idle_ns) / scale, 0, 1);
    int busy = (int)(busy_share * layout->bar_width + 0.5);
    canvas_meter(canvas, x, 0, layout->bar_width, ink, share);
    if (is_weighed && (double)row->idle_ns / scale * layout->bar_width >= MIN(share, 0.5))
        canvas_restyle(canvas, x + busy, 0,
                       MIN((int)(share * layout->bar_width) + 1, layout->bar_width) - busy, idle);
}

/* A remark after a row's name, or "". */
static const char *note_on(const struct tree_view *tree, const struct tree_row *row)
{
    if (row->event.profile && (event_class_of(row->event)->flags & CLASS_UNCLOSED))
        return " (never closed)";
    if (row->kind == ROW_STEP && tree->steps_overlap)
        return " (steps overlap)";
    if (tree->form.order == TREE_BY_WEIGHT && row->kind == ROW_NODE && row->idle_ns &&
        !row->work.operations)
        return " (GPU idle)";
    return row->inferred ? " (inferred)" : "";
}

static void draw_name(const struct tree_view *tree, const struct layout *layout,
                      const struct shown_row *shown, const struct canvas *canvas)
{
    const struct tree_row *row = &shown->row;
    const char *whole = layout->names.at[shown - layout->rows.at];
    int x = 1 + 2 * (int)MIN(row->depth - layout->hidden_depth, (uint32_t)layout->name_end / 4);
    if (tree_view_has_children(tree, shown->place))
        canvas_print(canvas, x, 0, LOOK_FAINT, tree_view_is_open(tree, shown->place) ? "▾" : "▸");
    else if (row->event.profile && event_kind(row->event) != EVENT_RANGE)
        canvas_fill(canvas, x, 0, 1, theme_ink(canvas->theme, row->event, SHADE_USUAL),
                    event_is_gpu_work(row->event) ? "▪" : "◇");
    x += 2;

    const char *note = note_on(tree, row);
    int room = layout->name_end - x;
    int width = text_width(whole, canvas->theme->ascii);
    bool is_unclosed = row->event.profile && (event_class_of(row->event)->flags & CLASS_UNCLOSED);
    if (!is_unclosed && width + (int)strlen(note) > room)
        note = "";
    room = MAX(room - (int)strlen(note), MIN(room, 12));
    struct buffer name = {0};
    abbreviate(&name, whole, room, (const char *const *)layout->names.at, layout->names.count,
               canvas->theme->ascii);
    enum look look = row->kind == ROW_SMALL ? LOOK_FAINT : row->depth ? LOOK_PLAIN : LOOK_STRONG;
    x += canvas_text(canvas, x, 0, room, canvas_look(canvas, look), name.count ? name.at : whole);
    canvas_text(canvas, x, 0, layout->name_end - x, canvas_look(canvas, LOOK_FAINT), note);
    buffer_free(&name);
}

static void draw_row(const struct tree_view *tree, const struct layout *layout,
                     const struct shown_row *shown, const struct canvas *canvas, bool focused)
{
    const struct tree *rows = tree_at(tree, shown->place);
    struct lineage own = {shown->row, .parent.cpu_ns = -1, .root = shown->row};
    if (shown->parent != NONE)
        own.parent = tree_row(rows, shown->parent);
    if (tree->form.order == TREE_BY_WEIGHT)
        own.root = tree_row(rows, forest_ancestor(rows->forest, shown->place.node, 0));
    draw_name(tree, layout, shown, canvas);
    for (size_t i = 0; i < COLUMNS; i++) {
        struct short_text text = figure(&own, (enum tree_column)i);
        bool is_faint = i == COLUMN_START || i == COLUMN_SHARE || !strcmp(text.text, "0") ||
                        !strcmp(text.text, "–");
        enum look look = is_faint ? LOOK_FAINT : LOOK_PLAIN;
        if (i == COLUMN_EXCESS && *text.text == '+')
            look = LOOK_WARNING;
        if (layout->ends[i])
            canvas_print_right(canvas, layout->ends[i], 0, canvas_look(canvas, look), text.text);
    }
    if (is_current(tree, shown))
        canvas_select_row(canvas,
                          layout->ends[COLUMN_BAR]
                              ? layout->ends[COLUMN_BAR] - layout->bar_width - 1
                              : canvas->area.width,
                          focused);
    if (layout->ends[COLUMN_BAR])
        draw_bar(tree, layout, shown, &own, canvas);
}

void tree_view_draw(struct tree_view *tree, const struct canvas *canvas, bool full_names,
                    bool focused)
{
    int height = canvas->area.height - 1;
    struct layout layout = {0};
    tree_view_scroll(tree, height);
    lay_out_columns(&layout, tree, canvas->area.width);
    lay_out_rows(&layout, tree, height, full_names);
    draw_title(tree, canvas, &layout, focused);
    if (tree->current.node == NONE)
        canvas_print(canvas, 2, 1, LOOK_FAINT, "no ranges and no GPU work here");
    vec_each (shown, &layout.rows) {
        struct canvas row = canvas_row(canvas, 1 + (int)(shown - layout.rows.at));
        draw_row(tree, &layout, shown, &row, focused);
    }
    vec_free(&layout.rows);
    vec_text_free(&layout.names);
}
