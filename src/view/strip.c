/* Paints a row's segments in a terminal, with their words, the cursor and the selection. */
#include "base/abbreviate.h"
#include "view/draw_path.h"

struct strip {
    const struct view *view;
    const struct canvas *canvas;
    struct spot spot;
    bool has_cursor;
    struct band band;
    vec_segments segments;
    bool *is_labelled; /* of each segment */
    bool has_text_at_cursor;
};

static bool is_minor(struct event event)
{
    return event_kinds[event_kind(event)].is_minor;
}

static bool is_namesake(const struct view *view, struct event event)
{
    struct event selected = view->cursor.event;
    if (!selected.profile || !event.profile || event_kind(selected) != event_kind(event))
        return false;
    if (event_kind(event) == EVENT_RANGE)
        return !strcmp(event_merged_name(selected), event_merged_name(event));
    return !strcmp(event_name(selected), event_name(event));
}

/* Events that are named as the selection is have a vivid shade, and underlined names. */
static struct style style_of(const struct strip *strip, const struct segment *segment, bool as_bar)
{
    const struct theme *theme = strip->canvas->theme;
    struct event event = segment->event;
    if (segment->is_hidden)
        return theme_look(theme, LOOK_HIDDEN);
    if (segment->shape == SHAPE_MARK)
        return theme_look(theme, LOOK_ACCENT);
    bool stands_out = is_namesake(strip->view, event);
    enum shade shade = segment->is_shaded ? SHADE_SECOND : SHADE_USUAL;
    struct style style = segment_ink(theme, segment);
    if (event.profile && is_minor(event))
        style = theme_look(theme, LOOK_FAINT);
    else if (as_bar)
        style = theme_bar(theme, event, stands_out ? SHADE_VIVID : shade);
    else if (stands_out)
        style = theme_ink(theme, event, SHADE_VIVID);
    bool has_name = segment->shape == SHAPE_BAR && segment->width > 2 * NARROWEST_BAR;
    if (stands_out && (has_name || theme->colours < 256))
        style.attributes |= ATTRIBUTE_BOLD | ATTRIBUTE_UNDERLINE;
    return style;
}

static bool is_selected_here(const struct strip *strip, const struct segment *segment)
{
    return strip->has_cursor && event_equals(segment->event, strip->view->cursor.event);
}

static struct style bar_style(const struct strip *strip, const struct segment *bar)
{
    return is_selected_here(strip, bar) ? canvas_look(strip->canvas, LOOK_SELECTED)
                                        : style_of(strip, bar, true);
}

static bool runs_on(const struct view *view, const struct segment *bar)
{
    return (bar->span.end_ns > view->viewport.window.end_ns &&
            bar->column + bar->width == view->viewport.columns) ||
           (event_class_of(bar->event)->flags & CLASS_UNCLOSED);
}

static void draw_bar(const struct strip *strip, const struct segment *bar)
{
    const struct canvas *canvas = strip->canvas;
    bool is_line = event_kind(bar->event) == EVENT_RANGE || is_minor(bar->event);
    struct style style = bar_style(strip, bar);
    const char *fill = is_line ? "─" : bar->is_hidden ? "░" : "█";
    if (is_selected_here(strip, bar))
        fill = canvas->theme->colours >= 256 ? " " : "━";
    canvas_fill(canvas, bar->column, 0, bar->width, style, style.background ? " " : fill);
    if (bar->is_hidden && !is_line)
        return;
    bool began = bar->span.start_ns < strip->view->viewport.window.start_ns && bar->column == 0;
    canvas_fill(canvas, bar->column, 0, 1, style, began ? "«" : "▏");
    if (runs_on(strip->view, bar) && bar->width > 1)
        canvas_fill(canvas, bar->column + bar->width - 1, 0, 1, style, "»");
}

static void draw_height(const struct strip *strip, const struct segment *segment)
{
    const struct canvas *canvas = strip->canvas;
    const char *character = height_character(segment->share);
    if (segment->is_hidden)
        character = canvas->theme->colours >= 256 && segment->share < 0.5 ? "▁" : "░";
    else if (segment->event.profile && is_minor(segment->event) &&
             event_kind(segment->event) != EVENT_CPU)
        character = "▁"; /* the share of a CPU is what its lane is for */
    canvas_fill(canvas, segment->column, 0, segment->width, style_of(strip, segment, false),
                character);
}

/* The cells for a segment's own name. A mark has no width, and takes the idle ones after it. */
static int label_room(const struct strip *strip, const struct segment *segment)
{
    if (segment->shape == SHAPE_HEIGHT ||
        (segment->is_hidden && event_kind(segment->event) != EVENT_RANGE))
        return 0;
    if (segment->shape == SHAPE_BAR)
        return segment->width - 1 - runs_on(strip->view, segment);
    int next =
        segment == vec_last(&strip->segments) ? strip->view->viewport.columns : segment[1].column;
    return next - segment->column - 2;
}

/* Returns the column after the text. */
static int draw_text(struct strip *strip, int x, int width, struct style style, const char *text)
{
    int cursor = viewport_column_of(&strip->view->viewport, strip->view->cursor.time_ns);
    int end = x + canvas_text(strip->canvas, x, 0, width, style, text);
    strip->has_text_at_cursor |= cursor >= x && cursor < end;
    return end;
}

/* Names are cut where they do not differ from the others in the row. */
static void draw_labels(struct strip *strip)
{
    const struct canvas *canvas = strip->canvas;
    vec_text names = {0};
    vec_u32 owners = {0};
    struct buffer text = {0};
    vec_each (segment, &strip->segments) {
        int room = label_room(strip, segment);
        if (room < 1)
            continue;
        buffer_cut(&text, 0);
        vec_push(&names, memory_text(segment_label(&text, segment, room, strip->view->full_names)));
        vec_push(&owners, (uint32_t)(segment - strip->segments.at));
    }
    for (size_t i = 0; i < names.count; i++) {
        const struct segment *segment = &strip->segments.at[owners.at[i]];
        int room = label_room(strip, segment);
        buffer_cut(&text, 0);
        abbreviate(&text, names.at[i], room, (const char *const *)names.at, names.count,
                   canvas->theme->ascii);
        draw_text(strip, segment->column + 1, room,
                  segment->shape == SHAPE_BAR ? bar_style(strip, segment) : (struct style){0},
                  buffer_text(&text));
        strip->is_labelled[owners.at[i]] = text.count > 0;
    }
    vec_text_free(&names);
    vec_free(&owners);
    buffer_free(&text);
}

static int columns_between(const struct segment *segment, int first, int end)
{
    return MAX(MIN(segment->column + segment->width, end) - MAX(segment->column, first), 0);
}

/*
 * Each cell under a label keeps its family's colour: as a bar, if the cells are mostly busy. If
 * not, a space would look idle, and so the cell's height shows through it.
 */
static void draw_run(struct strip *strip, const struct work_run *run)
{
    const struct canvas *canvas = strip->canvas;
    struct style ink = theme_family(canvas->theme, run->family);
    if (run->is_beside) {
        canvas_fill(canvas, run->column + run->width, 0, 1, ink, "‹");
        draw_text(strip, run->column + run->width + 1, canvas->area.width, ink, run->label);
        return;
    }
    canvas_fill(canvas, run->column, 0, 1, ink, "▏");
    int end = draw_text(strip, run->column + 1, run->width, (struct style){0}, run->label);
    double busy = 0;
    vec_each (segment, &strip->segments)
        busy += segment->share * columns_between(segment, run->column, end);
    bool is_solid = 2 * busy >= end - run->column;
    vec_each (segment, &strip->segments) {
        struct segment plain = *segment;
        int width = columns_between(segment, run->column, end);
        plain.shape = SHAPE_HEIGHT;
        int first = MAX(segment->column, run->column);
        for (int x = first; !is_solid && x < first + width; x++)
            if (canvas_is_blank(canvas, x, 0))
                canvas_fill(canvas, x, 0, 1, ink, height_character(segment->share));
        if (width)
            canvas_restyle(canvas, first, 0, width, style_of(strip, &plain, is_solid));
    }
}

static bool is_all_blank(const struct canvas *canvas, int x, int width)
{
    for (int i = 0; i < width; i++)
        if (!canvas_is_blank(canvas, x + i, 0))
            return false;
    return true;
}

/* A GPU's main lane says how long each wide gap in all of that GPU's work is. */
static void draw_gaps(const struct strip *strip, uint32_t gpu)
{
    const struct viewport *viewport = &strip->view->viewport;
    struct track work = profile_union(strip->band.subset->profile, gpu, UNION_ALL);
    int cursor = viewport_column_of(viewport, strip->view->cursor.time_ns);
    for (int x = 0, end = 0; x < viewport->columns; x = end + 1) {
        for (end = x; canvas_is_blank(strip->canvas, end, 0);)
            end++;
        if (end - x < 3 * NARROWEST_BAR)
            continue;
        struct span gap = track_gap_at(&work, viewport_column(viewport, (x + end) / 2).start_ns);
        if (!span_exists(gap) || gap.start_ns == SPAN_ALL.start_ns || gap.end_ns == SPAN_ALL.end_ns)
            continue;
        int first = MAX(viewport_column_of(viewport, gap.start_ns), x);
        int last = MIN(viewport_column_of(viewport, gap.end_ns), end);
        struct short_text label = short_text_of("idle %s", duration_text(span_length(gap)).text);
        int width = text_width(label.text, strip->canvas->theme->ascii);
        int at = (first + last - width) / 2;
        if (cursor >= at - 1 && cursor <= at + width)
            at = cursor + 2 + width < last ? cursor + 2 : cursor - 1 - width;
        if (at > first && at + width < last && is_all_blank(strip->canvas, at, width))
            canvas_print(strip->canvas, at, 0, LOOK_FAINT, label.text);
    }
}

/* Points at the selection's launch call, or at its work, where that is too narrow to be a bar. */
static void draw_link(const struct strip *strip)
{
    const struct lanes *lanes = &strip->view->lanes;
    struct event selected = strip->view->cursor.event;
    bool has_link =
        selected.profile && (event_is_gpu_work(selected) || event_kind(selected) == EVENT_CALL);
    struct event link = has_link ? event_link(selected) : NO_EVENT;
    if (!link.profile || link.profile != strip->band.subset->profile)
        return;
    uint32_t home = lanes_home_of(lanes, link).lane;
    if (strip->spot.lane != home && strip->spot.lane != lanes->all.at[home].parent &&
        strip->spot.lane != lanes_head_of(lanes, home))
        return;
    int x = viewport_column_of(&strip->view->viewport, event_span(link).start_ns);
    canvas_fill(strip->canvas, x, 0, 1, canvas_look(strip->canvas, LOOK_STRONG), "▲");
}

/* The cursor leaves a label's letters as they are. */
static void draw_cursor(const struct strip *strip, bool is_strong)
{
    const struct canvas *canvas = strip->canvas;
    const struct cursor *cursor = &strip->view->cursor;
    int x = viewport_column_of(&strip->view->viewport, cursor->time_ns);
    if (is_strong && strip->has_text_at_cursor)
        canvas_restyle(canvas, x, 0, 1, canvas_look(canvas, LOOK_SELECTED));
    else if (is_strong)
        canvas_fill(canvas, x, 0, 1,
                    canvas_look(canvas, cursor->event.profile ? LOOK_SELECTED : LOOK_STRONG), "┃");
    else if (canvas_is_blank(canvas, x, 0) && !strip->has_text_at_cursor)
        canvas_fill(canvas, x, 0, 1, canvas_look(canvas, LOOK_FAINT), "│");
}

void view_draw_strip(const struct view *view, struct spot spot, const struct canvas *canvas,
                     bool has_cursor)
{
    const struct lanes *lanes = &view->lanes;
    uint32_t head = lanes_head_of(lanes, spot.lane);
    struct strip strip = {view, canvas, spot, has_cursor,
                          .band = lanes_band(lanes, spot, view->viewport.window)};
    bool shows_selection = false;
    strip.segments = band_sample(&strip.band, &view->viewport, true);
    strip.is_labelled = memory_zeroed(strip.segments.count, sizeof *strip.is_labelled);
    vec_each (segment, &strip.segments) {
        if (segment->shape == SHAPE_BAR)
            draw_bar(&strip, segment);
        else if (segment->shape == SHAPE_MARK)
            canvas_fill(canvas, segment->column, 0, 1, style_of(&strip, segment, false), "◇");
        else
            draw_height(&strip, segment);
    }
    draw_labels(&strip);
    vec_each (segment, &strip.segments)
        if (segment->shape == SHAPE_BAR && is_selected_here(&strip, segment))
            shows_selection = strip.is_labelled[segment - strip.segments.at] = true;
    vec_work_runs runs = band_find_runs(&strip.band, &view->viewport, &strip.segments,
                                        strip.is_labelled, canvas->theme->ascii);
    bool is_main = lanes->all.at[head].kind == LANE_GPU &&
                   (spot.lane == head || spot.lane == lanes_main_stream(lanes, head));
    vec_each (run, &runs)
        if (is_main || !run->is_beside)
            draw_run(&strip, run);
    if (is_main)
        draw_gaps(&strip, lanes->all.at[head].owner);
    if (view->path)
        view_light_path(view, spot, &strip.segments, canvas);
    draw_link(&strip);
    draw_cursor(&strip, has_cursor && !shows_selection);
    vec_free(&runs);
    vec_free(&strip.segments);
    free(strip.is_labelled);
}
