/* A flame graph's boxes, the ranking under them, and the words for its current frame. */
#include "view/flame_view.h"

enum {
    SHORTEST_CUT_NAME = 7, /* in cells, with its ellipsis */
    MOST_PATH_FRAMES = 32,
    FULL_NAME_ROWS = 2,
    FACTS_WIDTH = 50, /* about what the caption needs beside a name */
};

static bool ends_word(char character)
{
    return strchr("_:. /", character) != NULL;
}

/* How many bytes of whole words start both names. */
static size_t shared_start(const char *name, const char *other)
{
    size_t shared = 0;
    for (size_t i = 0; name[i] && name[i] == other[i]; i++)
        if (ends_word(name[i]))
            shared = i + 1;
    return shared;
}

/* The bytes before "linear" in "aten::linear", and before "Mm" in "autograd::evaluate: Mm". */
static size_t qualifier_length(const char *name)
{
    size_t word = strcspn(name, " ");
    const char *colon = memrchr(name, ':', word);
    if (!colon || !memmem(name, word, "::", 2))
        return 0;
    return (size_t)(colon - name) + 1 + (colon[1] == ' ');
}

/*
 * A name that is too long first loses words from its start: its qualifier, then the `shared` bytes
 * that a neighbour has too, if those would take half the room. Where only a stub would be left, it
 * draws nothing. Returns the width.
 */
static int draw_name(const struct canvas *canvas, int x, int room, struct style style,
                     const char *name, size_t shared)
{
    bool ascii = canvas->theme->ascii;
    if (!name[text_fitting(name, room, ascii)])
        return canvas_text(canvas, x, 0, room, style, name);
    size_t qualifier = qualifier_length(name);
    size_t spare = (int64_t)shared > room / 2 ? shared : 0;
    const char *rest = name[qualifier] ? name + qualifier : name;
    for (size_t i = qualifier + 1; i <= spare && rest[text_fitting(rest, room - 1, ascii)]; i++)
        if (ends_word(name[i - 1]) && !ends_word(name[i]) &&
            strnlen(name + i, SHORTEST_CUT_NAME) >= SHORTEST_CUT_NAME - 2)
            rest = name + i;
    int lead = rest != name;
    if (room - lead < SHORTEST_CUT_NAME && rest[text_fitting(rest, room - lead, ascii)])
        return 0;
    canvas_fill(canvas, x, 0, lead, style, "…");
    return lead + canvas_text(canvas, x + lead, 0, room - lead, style, rest);
}

static size_t shared_with_siblings(const struct flame *flame, uint32_t frame)
{
    const struct frame *own = &flame->frames.at[frame];
    const char *name = flame_name(flame, frame);
    size_t before =
        own->previous == NONE ? 0 : shared_start(name, flame_name(flame, own->previous));
    size_t after = own->later ? shared_start(name, flame_name(flame, own->end)) : 0;
    return MAX(before, after);
}

static double share_of(int64_t part_ns, int64_t whole_ns)
{
    return whole_ns ? (double)part_ns / (double)whole_ns : 0;
}

static struct short_text percent_of_all(const struct flame *flame, int64_t ns)
{
    return number_percent(share_of(ns, flame->frames.at[FLAME_ROOT].total_ns));
}

/*
 * Adds the figures that fit after the name, but not those that only repeat the parent's. Returns
 * the column after the label.
 */
static int draw_label(const struct flame *flame, uint32_t frame, const struct canvas *box,
                      struct style style)
{
    const struct frame *own = &flame->frames.at[frame];
    int x = 1 + draw_name(box, 1, box->area.width - 1, style, flame_name(flame, frame),
                          shared_with_siblings(flame, frame));
    bool is_named = x > 1;
    struct short_text figures[2] = {0}; /* the longer first */
    if (is_named && own->count > 1)
        figures[0] = short_text_of(" ×%s", number_count(own->count).text);
    if (own->parent != NONE && own->total_ns != flame->frames.at[own->parent].total_ns) {
        struct short_text percent = percent_of_all(flame, own->total_ns);
        figures[1] = short_text_of("%s%s", is_named ? " " : "", percent.text);
        if (is_named)
            figures[0] = short_text_of("%s · %s · %s", figures[0].text, percent.text,
                                       flame_amount(flame, own->total_ns).text);
    }
    for (size_t i = 0; i < LENGTH(figures); i++)
        if (*figures[i].text &&
            x + text_width(figures[i].text, box->theme->ascii) < box->area.width)
            return x + canvas_text(box, x, 0, box->area.width, style, figures[i].text) + 1;
    return x + is_named;
}

struct style flame_bar_style(const struct theme *theme, const struct flame *flame, uint32_t index)
{
    const struct frame *frame = &flame->frames.at[index];
    enum shade shade = (frame->later + frame->depth) % 2 ? SHADE_SECOND : SHADE_USUAL;
    if (frame->sampled.profile)
        return theme_function(theme, flame_name(flame, index), shade);
    if (!frame->event.profile)
        return theme_look(theme, LOOK_SELECTED_ELSEWHERE);
    return theme_bar(theme, frame->event, shade);
}

static void draw_frame(const struct flame_view *view, uint32_t frame, const struct canvas *box,
                       bool is_current)
{
    struct style style = is_current ? canvas_look(box, LOOK_SELECTED)
                                    : flame_bar_style(box->theme, &view->flame, frame);
    canvas_fill(box, 0, 0, box->area.width, style, " ");
    canvas_fill(box, 0, 0, 1, style, is_current ? "▸" : "▏");
    int end = draw_label(&view->flame, frame, box, style);
    /* Without a background, only a rule shows how far the frame goes. */
    if (!style.background && (!is_current || !box->theme->colours))
        canvas_fill(box, end, 0, box->area.width - end, style, is_current ? "━" : "─");
}

static void draw_gathered(const struct frame *first, const struct canvas *box, bool is_current)
{
    struct style style = canvas_look(box, is_current ? LOOK_SELECTED : LOOK_FAINT);
    struct short_text count = number_count(first->later + 1);
    const struct short_text labels[] = {short_text_of("%s more", count.text),
                                        short_text_of("+%s", count.text)};
    canvas_fill(box, 0, 0, box->area.width, style, "░");
    canvas_fill(box, 0, 0, is_current, style, "▸");
    for (size_t i = 0; first->later && i < LENGTH(labels); i++) {
        if ((int)strlen(labels[i].text) < box->area.width) {
            canvas_text(box, 1, 0, box->area.width, style, labels[i].text);
            return;
        }
    }
}

static void draw_box(const struct flame_view *view, const struct canvas *graph,
                     struct flame_box box, bool is_current)
{
    if (box.row < view->top || box.row >= view->top + view->rows_shown)
        return;
    if (is_current && !box.width) { /* it borrows the last cell of its neighbour */
        box.x = MAX(box.x - 1, 0);
        box.width = 1;
    }
    struct canvas part =
        canvas_part(graph, (struct area){box.x, box.row - view->top, box.width, 1});
    if (box.is_gathered)
        draw_gathered(&view->flame.frames.at[box.frame], &part, is_current);
    else
        draw_frame(view, box.frame, &part, is_current);
}

static void draw_graph(const struct flame_view *view, const struct canvas *graph)
{
    const struct frame *frames = view->flame.frames.at;
    for (uint32_t above = frames[view->zoom].parent;
         above != NONE && flame_view_row_of(view, above) >= view->top; above = frames[above].parent)
        draw_box(
            view, graph,
            (struct flame_box){above, false, flame_view_row_of(view, above), 0, graph->area.width},
            false);
    vec_each (box, &view->boxes)
        draw_box(view, graph, *box, false);
    draw_box(view, graph, *flame_view_current_box(view), true);
}

/* A title, which gives way to a note at the right. */
static void draw_rule(const struct canvas *canvas, const char *title, bool focused, enum look look,
                      const char *note)
{
    canvas_title(canvas, "", false);
    int end =
        canvas_print_right(canvas, canvas->area.width - 1, 0, canvas_look(canvas, look), note);
    struct canvas left = canvas_part(canvas, (struct area){0, 0, end, 1});
    canvas_title(&left, title, focused);
}

static void draw_title(const struct flame_view *view, const struct canvas *canvas,
                       const char *title, bool focused)
{
    const struct frame *frames = view->flame.frames.at;
    struct buffer notes = {0};
    if (view->zoom != flame_view_base(view))
        buffer_format(&notes, " zoomed to %s",
                      percent_of_all(&view->flame, frames[view->zoom].width_ns).text);
    if (view->top)
        buffer_format(&notes, " ↑%d", view->top);
    if (view->top + view->rows_shown < view->rows)
        buffer_add(&notes, " ↓ more");
    if (notes.count)
        buffer_add(&notes, " ");
    draw_rule(canvas, title, focused, LOOK_WARNING, buffer_text(&notes));
    buffer_free(&notes);
}

/* Where the ranking's columns end. A narrow one has no meter and no count. */
struct ranking_layout {
    int time;
    int share;
    int meter;
    int count;
};

static struct ranking_layout lay_out_ranking(int width)
{
    struct ranking_layout layout = {10, 16, 17, 17};
    if (width >= 70) {
        layout.meter += width / 10;
        layout.count = layout.meter + 9;
    }
    return layout;
}

static size_t shared_with_listed(const struct flame_view *view, uint32_t place)
{
    const char *name = flame_name(&view->flame, view->sums.at[place].heaviest);
    size_t most = 0;
    for (uint32_t i = view->listed.first; i < view->listed.first + view->listed.count; i++) {
        size_t shared = shared_start(name, flame_name(&view->flame, view->sums.at[i].heaviest));
        if (i != place)
            most = MAX(most, shared);
    }
    return most;
}

static void draw_sum(const struct flame_view *view, uint32_t place, const struct canvas *row)
{
    const struct flame_sum *sum = &view->sums.at[place];
    const struct frame *frames = view->flame.frames.at;
    const struct frame *frame = &frames[sum->heaviest];
    struct ranking_layout layout = lay_out_ranking(row->area.width);
    bool is_current = frame->name == frames[view->current].name && view->ranked != view->current;
    struct style plain = canvas_look(row, is_current ? LOOK_ACCENT : LOOK_PLAIN);
    canvas_fill(row, 0, 0, is_current, plain, "›");
    canvas_print_right(
        row, layout.time, 0, plain,
        (view->flame.counts_samples ? number_count : duration_text)(sum->self_ns).text);
    canvas_print_right(row, layout.share, 0, plain,
                       number_percent(share_of(sum->self_ns, frames[view->ranked].width_ns)).text);
    if (layout.count > layout.meter) {
        canvas_meter(row, layout.share + 1, 0, layout.meter - layout.share - 1,
                     frame->event.profile ? theme_ink(row->theme, frame->event, SHADE_USUAL)
                                          : plain,
                     share_of(sum->self_ns, view->sums.at[0].self_ns));
        if (!view->flame.counts_samples)
            canvas_print_right(row, layout.count, 0, canvas_look(row, LOOK_FAINT),
                               short_text_of("×%s", number_count(sum->count).text).text);
    }
    draw_name(row, layout.count + 1, row->area.width - layout.count - 2, plain,
              flame_name(&view->flame, sum->heaviest), shared_with_listed(view, place));
}

/* The sums that fit `rows`, with that of a current leaf among them. */
static struct index_range sums_to_list(const struct flame_view *view, uint32_t rows)
{
    const struct frame *frames = view->flame.frames.at;
    struct index_range listed = {0, MIN((uint32_t)view->sums.count, rows)};
    for (uint32_t i = listed.count; view->ranked != view->current && i < view->sums.count; i++)
        if (frames[view->sums.at[i].heaviest].name == frames[view->current].name)
            listed.first = i + 1 - listed.count;
    return listed;
}

/* Only a name that the caption does not show whole. Returns how many of the last rows it took. */
static int draw_full_name(const struct flame_view *view, const struct canvas *canvas)
{
    int width = canvas->area.width - 2;
    int rows = 0;
    struct buffer name = {0};
    flame_view_add_name(&name, view, true);
    const char *rest = buffer_text(&name);
    int length = text_width(rest, canvas->theme->ascii);
    if (canvas->area.height > 3 * FULL_NAME_ROWS &&
        (length > width - FACTS_WIDTH ||
         strcmp(rest, flame_name(&view->flame, view->current)) != 0))
        rows = length > width ? FULL_NAME_ROWS : 1;
    for (int y = canvas->area.height - rows; y < canvas->area.height; y++) {
        size_t fitting = text_fitting(rest, width, canvas->theme->ascii);
        char *line = memory_text_part(rest, y + 1 < canvas->area.height ? fitting : strlen(rest));
        canvas_text(canvas, 1, y, width, canvas_look(canvas, LOOK_FAINT), line);
        rest += fitting;
        free(line);
    }
    buffer_free(&name);
    return rows;
}

static void draw_ranking(struct flame_view *view, const struct canvas *canvas, const char *what)
{
    int rows = canvas->area.height - 1 - draw_full_name(view, canvas);
    view->listed = sums_to_list(view, (uint32_t)rows);
    struct buffer title = buffer_of(what);
    struct short_text note = {""};
    if (view->ranked > flame_view_base(view))
        buffer_format(&title, view->flame.is_bottom_up ? " among the callers of %s" : " in %s",
                      flame_name(&view->flame, view->ranked));
    if (view->listed.count < view->sums.count)
        note = short_text_of(" %u of %s ", view->listed.count,
                             number_count((int64_t)view->sums.count).text);
    draw_rule(canvas, title.at, false, LOOK_FAINT, note.text);
    for (uint32_t i = 0; i < view->listed.count; i++) {
        struct canvas row = canvas_row(canvas, 1 + (int)i);
        draw_sum(view, view->listed.first + i, &row);
    }
    buffer_free(&title);
}

void flame_view_draw(struct flame_view *view, const struct canvas *canvas,
                     struct flame_titles titles, bool focused)
{
    int width = canvas->area.width;
    int height = MAX(canvas->area.height - 1, 1);
    flame_view_arrange(view, width, height);
    draw_title(view, canvas, titles.graph, focused);
    struct canvas part = canvas_part(canvas, (struct area){0, 1, width, view->rows_shown});
    draw_graph(view, &part);
    part = canvas_part(canvas, (struct area){0, 1 + view->rows_shown, width, height});
    view->listed.count = 0;
    if (part.area.height > 2)
        draw_ranking(view, &part, titles.ranking);
}

void flame_view_add_name(struct buffer *out, const struct flame_view *view, bool full)
{
    const struct frame *frame = &view->flame.frames.at[view->current];
    if (full && frame->event.profile && !frame->is_group && event_is_gpu_work(frame->event))
        event_add_shown_name(out, frame->event, true);
    else
        buffer_add(out, flame_name(&view->flame, view->current));
}

static void add_path(struct buffer *out, const struct flame_view *view)
{
    uint32_t path[MOST_PATH_FRAMES];
    size_t count = 0;
    uint32_t frame = view->flame.frames.at[view->current].parent;
    for (; frame != NONE && frame != FLAME_ROOT && count < LENGTH(path);
         frame = view->flame.frames.at[frame].parent)
        path[count++] = frame;
    if (count)
        buffer_add(out, frame == FLAME_ROOT ? "in " : "in … › ");
    while (count-- > 0)
        buffer_format(out, "%s%s", flame_name(&view->flame, path[count]), count ? " › " : "");
}

void flame_view_init_caption(const struct flame_view *view, struct caption *caption,
                             bool full_names)
{
    const struct frame *frames = view->flame.frames.at;
    const struct frame *own = &frames[view->current];
    struct buffer *facts = &caption->facts;
    *caption = (struct caption){0};
    flame_view_add_name(&caption->name, view, full_names);
    buffer_add(facts, flame_amount(&view->flame, own->total_ns).text);
    if (view->current != flame_view_base(view))
        buffer_format(facts, " · %s of all", percent_of_all(&view->flame, own->total_ns).text);
    if (own->parent != NONE && frames[own->parent].total_ns != frames[FLAME_ROOT].total_ns)
        buffer_format(facts, " · %s of parent",
                      number_percent(share_of(own->total_ns, frames[own->parent].total_ns)).text);
    if (own->count > 1 || own->event.profile)
        buffer_format(facts, " · ×%s", number_count(own->count).text);
    if (own->self_ns && own->width_ns == own->total_ns &&
        !flame_is_leaf(&view->flame, view->current))
        buffer_format(facts, " · self %s", flame_amount(&view->flame, own->self_ns).text);
    add_path(&caption->path, view);
    if (own->width_ns < own->total_ns)
        buffer_add(&caption->path, " · drawn narrower, as frames overlap");
}
