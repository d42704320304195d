/* The lines at the foot: what is under the cursor, and the keys that matter now. */
#include <inttypes.h>

#include "analysis/contents.h"
#include "base/date.h"
#include "layout.h"
#include "links.h"
#include "timeline.h"

static bool add_keys(struct buffer *out, const struct keymap *keymap, enum context context,
                     const struct hint *hint, bool ascii)
{
    uint32_t key = keymap_key(keymap, context, hint->action, 0);
    uint32_t other = hint->other ? keymap_key(keymap, context, hint->other, 0) : NONE;
    buffer_cut(out, 0);
    if (key != NONE)
        buffer_add(out, key_label(key, ascii).text);
    if (key != NONE && other != NONE)
        buffer_format(out, " %s", key_label(other, ascii).text);
    return key != NONE;
}

/* Hints that do not fit are left out. The last always shows, as it leads to the help or back. */
void chrome_draw_hints(const struct canvas *canvas, const struct keymap *keymap,
                       enum context context, const struct hint *hints)
{
    bool ascii = canvas->theme->ascii;
    struct buffer keys = {0};
    const struct hint *last = hints;
    while (last[1].text)
        last++;
    add_keys(&keys, keymap, context, last, ascii);
    int end =
        canvas->area.width - text_width(buffer_text(&keys), ascii) - (int)strlen(last->text) - 3;
    int x = 1;
    for (const struct hint *hint = hints; hint->text; hint++) {
        if (!add_keys(&keys, keymap, context, hint, ascii) ||
            (hint != last && x + text_width(keys.at, ascii) + 1 + (int)strlen(hint->text) > end))
            continue;
        x = canvas_print(canvas, x, 0, LOOK_STRONG, keys.at);
        x = canvas_print(canvas, x + 1, 0, LOOK_FAINT, hint->text) + 2;
    }
    buffer_free(&keys);
}

void chrome_draw_facts(const struct caption *caption, const struct canvas *canvas)
{
    /* A long name gives way to the figures, down to half of the line. */
    int width = canvas->area.width - 2;
    int facts = text_width(buffer_text(&caption->facts), canvas->theme->ascii) + 3;
    int x = 1 + canvas_text(canvas, 1, 0, MAX(width - facts, width / 2),
                            canvas_look(canvas, LOOK_STRONG), buffer_text(&caption->name));
    if (caption->facts.count)
        canvas_print(canvas, canvas_print(canvas, x, 0, LOOK_FAINT, " · "), 0, LOOK_PLAIN,
                     caption->facts.at);
}

/* The innermost ranges say most, so a path that is too long loses its start. */
static void draw_path(const struct caption *caption, const struct canvas *canvas)
{
    const char *path = buffer_text(&caption->path);
    int x = 1;
    for (const char *next = NULL; x + text_width(path, canvas->theme->ascii) > canvas->area.width &&
                                  (next = strstr(path + 1, " › "));
         x = 2)
        path = next;
    canvas_print(canvas, 1, 0, LOOK_FAINT, x > 1 ? "…" : "");
    canvas_print(canvas, x, 0, LOOK_FAINT, path);
}

/* The message covers the caption's last line, or both lines if it needs them. */
static void draw_message(const struct viewer *viewer, const struct canvas *canvas, int first,
                         int last)
{
    const char *text = viewer->message.text.at;
    int width = canvas->area.width - 1;
    if (first < last && !viewer->message.is_aside &&
        text_width(text, canvas->theme->ascii) > width) {
        size_t length = text_wrapping(text, width, canvas->theme->ascii);
        char *start = memory_text_part(text, length - (length > 1 && text[length - 1] == ' '));
        canvas_fill(canvas, 0, first, canvas->area.width, (struct style){0}, " ");
        canvas_print(canvas, 1, first, viewer->message.look, start);
        text += length;
        free(start);
    }
    canvas_fill(canvas, 0, last, canvas->area.width, (struct style){0}, " ");
    canvas_print(canvas, 1, last, viewer->message.look, text);
}

void chrome_draw_whole_message(const struct viewer *viewer, const struct canvas *canvas)
{
    const struct notice *message = &viewer->message;
    struct area area = canvas->area;
    if (!message->text.count)
        return;
    /* Below the canvas, it is only measured. */
    int lines =
        canvas_wrap(canvas, 1, area.height, area.width - 1, message->look, message->text.at) -
        area.height;
    int top = MAX(area.height - lines, 0);
    for (int y = top; y < area.height; y++)
        canvas_fill(canvas, 0, y, area.width, (struct style){0}, " ");
    canvas_wrap(canvas, 1, top, area.width - 1, message->look, message->text.at);
}

/* What follows a running task's title: how far it is, and for how long it has run. */
static void add_progress(struct buffer *out, const struct task *task)
{
    const char *stage = task->progress.stage;
    double share = progress_share(&task->progress);
    int64_t tenths = (date_steady_ms() - task->started_ms) / 100;
    if (task->has_ended)
        return;
    buffer_format(out, " · %" PRId64 ".%d s", tenths / 10, (int)(tenths % 10));
    if (stage)
        buffer_format(out, " · %s", stage);
    if (stage && share >= 0)
        buffer_format(out, " %.0f%%", 100 * share);
}

/* The key that stops the task, where it would not close a prompt or an overlay. */
static struct short_text stop_key(const struct viewer *viewer)
{
    struct short_text key = viewer_key_for(viewer, ACTION_CLEAR);
    if (viewer->prompt.question || !tasks_stoppable(&viewer->tasks))
        return (struct short_text){""};
    return *key.text && !pane_at(viewer, PLACE_OVERLAY) ? key : (struct short_text){"C-c"};
}

static void draw_task(const struct viewer *viewer, const struct task *task,
                      const struct canvas *canvas)
{
    static const char stops[] = " stops it";
    bool ascii = canvas->theme->ascii;
    struct short_text key = stop_key(viewer);
    struct buffer progress = {0};
    add_progress(&progress, task);
    int end = canvas->area.width - 1;
    canvas_fill(canvas, 0, 0, canvas->area.width, canvas_look(canvas, LOOK_BAR), " ");
    if (*key.text) {
        end -= text_width(key.text, ascii) + (int)strlen(stops);
        canvas_print(canvas, canvas_print(canvas, end, 0, LOOK_BAR_ALERT, key.text), 0, LOOK_BAR,
                     stops);
        end -= 2;
    }
    struct canvas left = canvas_part(canvas, (struct area){0, 0, MAX(end, 0), 1});
    int x = canvas_print(&left, 1, 0, LOOK_BAR, task->has_ended ? "ready: " : "running: ");
    int room = MAX(end - x - text_width(buffer_text(&progress), ascii), (end - x) / 3);
    x += canvas_text(&left, x, 0, room, canvas_look(canvas, LOOK_BAR_STRONG), task->title);
    canvas_print(&left, x, 0, LOOK_BAR, buffer_text(&progress));
    buffer_free(&progress);
}

/* Keys for steps are not offered where there are none. */
static void draw_pane_hints(const struct viewer *viewer, const struct pane *pane,
                            const struct canvas *canvas)
{
    static const struct hint to_close[] = {HINTS_TO_CLOSE};
    VEC(struct hint) hints = {0};
    for (const struct hint *hint = pane->hints ? pane->hints : to_close; hint->text; hint++)
        if (viewer->iterations->all.count || !action_has(hint->action, OF_STEPS))
            vec_push(&hints, *hint);
    vec_push(&hints, (struct hint){0});
    chrome_draw_hints(canvas, viewer->keymap, pane->context, hints.at);
    vec_free(&hints);
}

void chrome_draw_foot(const struct viewer *viewer, const struct canvas *canvas)
{
    int height = canvas->area.height;
    int first = height > 3;
    if (first)
        canvas_title(canvas, "", false);
    struct caption caption;
    const struct pane *cover = pane_cover(viewer);
    struct span range = cover ? SPAN_NONE : viewer_range(viewer);
    if (cover && cover->init_caption)
        cover->init_caption(viewer, &caption);
    else
        caption_init(&caption, viewer_shown_view(viewer));
    if (!cover)
        links_add_to_caption(viewer, &caption);
    if (span_exists(range)) {
        buffer_cut(&caption.path, 0);
        buffer_format(&caption.path, "range %s · ", duration_text(span_length(range)).text);
        contents_describe_window(&caption.path, &viewer->selection, range);
    }
    struct canvas row = canvas_row(canvas, first);
    if (height > 1)
        chrome_draw_facts(&caption, &row);
    row = canvas_row(canvas, first + 1);
    if (height > 2 && span_exists(range))
        canvas_print(&row, 1, 0, LOOK_WARNING, caption.path.at);
    else if (height > 2)
        draw_path(&caption, &row);
    caption_free(&caption);

    const struct question *question = viewer->prompt.question;
    const struct pane *pane = pane_active(viewer);
    row = canvas_row(canvas, height - 1);
    if (question)
        prompt_draw(&viewer->prompt, &row);
    else
        draw_pane_hints(viewer, pane, &row);
    /* A running task takes the line of the keys, or above a prompt that of a message. */
    const struct task *task = tasks_shown(&viewer->tasks);
    row = canvas_row(canvas, question ? height - 2 : height - 1);
    if (task && height > (question != NULL))
        draw_task(viewer, task, &row);
    if (viewer->message.text.count && !viewer->message.is_whole && (height > 1 || !question))
        draw_message(viewer, canvas, first, MAX(height - 2, 0));
}
