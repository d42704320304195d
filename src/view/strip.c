#include "strip.h"

#include "trace/metric.h"

enum { NARROWEST_BAR = 3, MOST_TRACKS_IN_A_ROW = 64 };

/* A band's tracks that have something in a window, each cut down to it. */
struct layers {
    const struct band *band;
    struct track tracks[MOST_TRACKS_IN_A_ROW];
    size_t count;
};

static void layers_init(struct layers *layers, const struct band *band, struct span window,
                        bool kept)
{
    layers->band = band;
    layers->count = 0;
    for (uint32_t i = 0; i < band->tracks.count && layers->count < LENGTH(layers->tracks); i++) {
        struct track whole = band_track(band, i, kept);
        struct track part = track_within(&whole, window);
        if (part.first < part.end)
            layers->tracks[layers->count++] = part;
    }
}

/* Columns come from left to right, so what lies before this one is dropped. */
static struct sample layers_sample(struct layers *layers, struct span column)
{
    struct sample sample = {.event = NO_EVENT};
    for (size_t i = 0; i < layers->count; i++) {
        struct track *track = &layers->tracks[i];

        struct coverage own = track_coverage(track, column);
        sample.covered_ns = MIN(sample.covered_ns + own.covered_ns, span_length(column));
        if (own.longest != NONE && (!sample.event.profile || own.longest_ns > sample.own_ns))
            sample = (struct sample){band_event(layers->band, track, own.longest),
                                     track_span(track, own.longest), own.longest_ns,
                                     sample.covered_ns, own.longest % 2};
        track->first = own.rest;
    }
    return sample;
}

struct sample band_sample(const struct band *band, struct span column, bool kept)
{
    struct layers layers;
    layers_init(&layers, band, column, kept);
    return layers_sample(&layers, column);
}

struct column {
    struct sample sample;
    double share;
    bool is_bar;
    bool is_hidden; /* by the filter */
};

static void sample_columns(struct column *columns, const struct viewport *viewport,
                           const struct band *band)
{
    struct layers kept;
    struct layers all = {.count = 0};
    layers_init(&kept, band, viewport->window, true);
    if (band->subset->filtered)
        layers_init(&all, band, viewport->window, false);
    for (int x = 0; x < viewport->columns; x++) {
        struct span span = viewport_column(viewport, x);
        struct column *column = &columns[x];
        column->sample = layers_sample(&kept, span);
        column->is_hidden = !column->sample.event.profile;
        if (column->is_hidden)
            column->sample = layers_sample(&all, span);
        const struct sample *sample = &column->sample;
        column->share = (double)sample->covered_ns / (double)span_length(span);
        column->is_bar =
            sample->event.profile &&
            span_length(sample->span) / NARROWEST_BAR >= viewport_column_ns(viewport) &&
            (sample->own_ns >= span_length(span) - sample->own_ns || column->share > 0.9);
    }
}

/* Where a name does not fit, its end often says more than its start: "step 12", "aten::linear". */
static const char *telling_part(struct event event, const char *name, int width)
{
    const struct event_class *event_class = event_class_of(event);
    size_t length = strnlen(name, 256);
    if (length <= (size_t)width || length == 256)
        return name;
    if (event_class->kind == EVENT_KERNEL) {
        const char *collective =
            event_class->activity == ACTIVITY_NCCL ? strstr(name, "Kernel_") : NULL;
        return collective ? collective + strlen("Kernel_") : name;
    }
    const char *number = strpbrk(name, "0123456789");
    if (event_class->group != event_class->name && number && strlen(number) <= (size_t)width)
        return number;
    for (const char *scope = NULL; (scope = strstr(name, "::")) && strlen(name) > (size_t)width;)
        name = scope + 2;
    if (event_class->kind == EVENT_CALL && text_starts_with(name, "cuda"))
        return name + strlen("cuda");
    static const char *const brief[] = {[COPY_HOST_TO_DEVICE] = "H→D",
                                        [COPY_DEVICE_TO_HOST] = "D→H",
                                        [COPY_DEVICE_TO_DEVICE] = "D→D"};
    if (event_class->kind == EVENT_COPY && length > (size_t)width + strlen("memcpy ") &&
        event_class->memory.direction < LENGTH(brief) && brief[event_class->memory.direction])
        return brief[event_class->memory.direction];
    return event_class->kind == EVENT_COPY && text_starts_with(name, "memcpy ")
               ? name + strlen("memcpy ")
               : name;
}

static void draw_name(const struct view *view, const struct canvas *canvas, int x, int width,
                      struct style style, struct event event)
{
    struct buffer name = {0};
    event_add_shown_name(&name, event, view->full_names);
    canvas_text(canvas, x, 0, width, style,
                view->full_names ? name.at : telling_part(event, name.at, width));
    buffer_free(&name);
}

static void draw_bar(const struct view *view, const struct canvas *canvas, int x, int width,
                     const struct column *column, bool has_cursor)
{
    const struct sample *sample = &column->sample;
    const struct event_class *event_class = event_class_of(sample->event);
    bool is_range = event_class->kind == EVENT_RANGE;
    struct event selected = view->cursor.event;
    struct style style = column->is_hidden ? canvas_look(canvas, LOOK_HIDDEN)
                                           : theme_bar(canvas->theme, sample->event,
                                                       is_range && sample->shaded &&
                                                           event_class->group != event_class->name);
    const char *fill = style.background ? " " : is_range ? "─" : column->is_hidden ? "░" : "█";
    if (event_equals(sample->event, selected) && has_cursor) {
        style = canvas_look(canvas, LOOK_SELECTED);
        fill = canvas->theme->colours >= 256 ? " " : "━";
    } else if (selected.profile && (event_equals(sample->event, selected) ||
                                    event_equals(sample->event, event_link(selected)))) {
        style.attributes |= ATTRIBUTE_BOLD | ATTRIBUTE_UNDERLINE;
    }
    canvas_fill(canvas, x, 0, width, style, fill);
    if (column->is_hidden && !is_range)
        return;

    struct span window = view->viewport.window;
    bool runs_on = (sample->span.end_ns > window.end_ns && x + width == view->viewport.columns) ||
                   (event_class->flags & CLASS_UNCLOSED);
    canvas_fill(canvas, x, 0, 1, style,
                sample->span.start_ns < window.start_ns && x == 0 ? "«" : "▏");
    draw_name(view, canvas, x + 1, width - 1 - runs_on, style, sample->event);
    if (runs_on && width > 1)
        canvas_fill(canvas, x + width - 1, 0, 1, style, "»");
}

/* A mark has no width, so its name goes into the idle cells after it. */
static void draw_mark(const struct view *view, const struct canvas *canvas, int x,
                      const struct column *columns)
{
    struct event mark = columns[x].sample.event;
    int room = 0;
    while (x + 1 + room < view->viewport.columns && !columns[x + 1 + room].sample.event.profile)
        room++;
    canvas_fill(canvas, x, 0, 1,
                canvas_look(canvas, columns[x].is_hidden ? LOOK_HIDDEN : LOOK_ACCENT), "◇");
    if (room > NARROWEST_BAR && !columns[x].is_hidden)
        draw_name(view, canvas, x + 1, room - 1, canvas_look(canvas, LOOK_PLAIN), mark);
}

static void draw_height(const struct view *view, const struct canvas *canvas, int x,
                        const struct column *column)
{
    const struct sample *sample = &column->sample;
    /* Shades tell whole slices apart. Among many to a cell they would only be noise. */
    bool shaded =
        sample->shaded && span_length(sample->span) >= viewport_column_ns(&view->viewport);
    if (column->is_hidden)
        canvas_fill(canvas, x, 0, 1, canvas_look(canvas, LOOK_HIDDEN),
                    canvas->theme->colours >= 256 && column->share < 0.5 ? "▁" : "░");
    else
        canvas_fill(canvas, x, 0, 1, theme_ink(canvas->theme, sample->event, shaded),
                    height_character(column->share));
}

static void draw_cursor(const struct view *view, const struct canvas *canvas, bool is_strong)
{
    int cursor = viewport_column_of(&view->viewport, view->cursor.time_ns);
    if (is_strong)
        canvas_fill(canvas, cursor, 0, 1,
                    canvas_look(canvas, view->cursor.event.profile ? LOOK_SELECTED : LOOK_STRONG),
                    "┃");
    else if (canvas_is_blank(canvas, cursor, 0))
        canvas_fill(canvas, cursor, 0, 1, canvas_look(canvas, LOOK_FAINT), "│");
}

void strip_draw_metric(const struct view *view, const struct lane *lane,
                       const struct canvas *canvas, bool has_cursor)
{
    const struct profile *profile = lane_subset(&view->lanes, lane)->profile;
    for (int x = 0; x < view->viewport.columns; x++) {
        struct metric_mean mean = metric_mean(profile, lane->owner, lane_metric(lane),
                                              viewport_column(&view->viewport, x));
        if (mean.share > 0)
            canvas_fill(canvas, x, 0, 1, theme_activity(canvas->theme, ACTIVITY_LAUNCH),
                        height_character(mean.share));
    }
    draw_cursor(view, canvas, has_cursor);
}

void strip_draw(const struct view *view, const struct band *band, const struct canvas *canvas,
                bool has_cursor)
{
    int count = view->viewport.columns;
    struct column *columns = memory_zeroed((size_t)count, sizeof *columns);
    sample_columns(columns, &view->viewport, band);
    bool shows_selection = false;
    for (int x = 0, width = 1; x < count; x += width) {
        const struct column *column = &columns[x];
        struct event event = column->sample.event;
        width = 1;
        if (column->is_bar) {
            while (x + width < count && column[width].is_bar &&
                   column[width].is_hidden == column->is_hidden &&
                   event_equals(column[width].sample.event, event))
                width++;
            draw_bar(view, canvas, x, width, column, has_cursor);
            shows_selection = shows_selection || event_equals(event, view->cursor.event);
        } else if (event.profile && event_kind(event) == EVENT_MARK) {
            draw_mark(view, canvas, x, columns);
        } else if (event.profile) {
            draw_height(view, canvas, x, column);
        }
    }
    draw_cursor(view, canvas, has_cursor && !shows_selection);
    free(columns);
}
