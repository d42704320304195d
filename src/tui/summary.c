#include "summary.h"

#include "iterations.h"
#include "timeline.h"
#include "tui/tui.h"
#include "view/step_strip.h"

struct summary_task {
    struct task task;
    struct run_summary made;
};

static bool work(void *context, struct error *error)
{
    struct summary_task *own = context;
    return run_summary_make(&own->made, &own->task.request, error);
}

static void finish(struct viewer *viewer, void *context)
{
    struct run_summary *made = &((struct summary_task *)context)->made;
    struct run_summary *shown = timeline_summary(viewer);
    run_summary_free(shown);
    *shown = *made;
    shown->is_asked = shown->is_ready = true;
    *made = (struct run_summary){0};
}

static void release(void *context)
{
    run_summary_free(&((struct summary_task *)context)->made);
}

static const struct task_kind summary_kind = {TASK_UPKEEP, sizeof(struct summary_task), work,
                                              finish, .release = release};

void summary_ask(struct viewer *viewer)
{
    struct run_summary *summary = timeline_summary(viewer);
    if (summary->is_asked || !viewer->view.lanes.all.count)
        return;
    *summary = (struct run_summary){.is_asked = true, .bars = step_bars_of(viewer->iterations)};
    struct task *task = task_new(viewer, &summary_kind, &view_command, "summary");
    request_set_steps(&task->request, viewer->request->steps);
    task_start(viewer, task, ERROR_IGNORED);
}

void summary_forget(struct viewer *viewer, const struct pane *pane)
{
    struct task *task = tasks_find_kind(&viewer->tasks, &summary_kind);
    (void)pane;
    if (task)
        task_stop(task);
    run_summary_free(timeline_summary(viewer));
}

/* The key that lists the findings, and how many there are where that is known. */
static struct short_text findings_note(const struct viewer *viewer, const struct headline *headline)
{
    uint32_t key = keymap_key(viewer->keymap, CONTEXT_TIMELINE, ACTION_FINDINGS, 0);
    int64_t count = (int64_t)headline->findings.count;
    if (viewer->rounds.findings)
        count = (int64_t)json_array_size(tuning_findings(&viewer->rounds));
    if (key == NONE || !count)
        return (struct short_text){""};
    return short_text_of("%s %s", key_label(key, viewer->theme.ascii).text,
                         headline->is_of_all || viewer->rounds.findings
                             ? number_of(count, "finding").text
                             : "findings");
}

/* A sentence that is too long ends at a comma or a bracket, if one is late enough to make sense. */
static int draw_clause(const struct canvas *canvas, int x, int y, int room, const char *text)
{
    enum { SHORTEST = 40 };
    size_t end = text_fitting(text, room, canvas->theme->ascii);
    bool is_cut = text[end] != '\0';
    end -= is_cut && end;
    while (is_cut && end >= SHORTEST && !text_starts_with(text + end, ", ") &&
           !text_starts_with(text + end, " ("))
        end--;
    char *shown =
        is_cut && end >= SHORTEST ? memory_format("%.*s.", (int)end, text) : memory_text(text);
    x += canvas_text(canvas, x, y, room, canvas_look(canvas, LOOK_PLAIN), shown);
    free(shown);
    return x;
}

void summary_draw_sentence(const struct viewer *viewer, const struct canvas *canvas)
{
    const struct run_summary *summary = timeline_summary(viewer);
    const struct headline *headline = &summary->headline;
    bool ascii = canvas->theme->ascii;
    int width = canvas->area.width;
    if (!summary->is_ready) {
        canvas_print(canvas, 1, 0, LOOK_FAINT, "Looking for what bounds this run…");
        return;
    }
    int x = canvas_print(canvas, 1, 0, LOOK_WARNING,
                         viewer->request->workspace->load.partial ? "In this part: " : "");
    int ends[] = {canvas_print(canvas, x, 0, LOOK_STRONG, headline->bound.at), 0};
    int y = canvas->area.height > 1;
    struct short_text note = findings_note(viewer, headline);
    int note_width = *note.text ? text_width(note.text, ascii) + 2 : 0;
    const struct buffer *clauses[] = {&headline->stall, &headline->finding};
    for (size_t i = 0, drawn = 0; i < LENGTH(clauses); i++) {
        int room = width - ends[y] - 2 - (y ? 0 : note_width);
        if (clauses[i]->count && (!drawn++ || text_width(clauses[i]->at, ascii) < room) &&
            room > 12)
            ends[y] = draw_clause(canvas, ends[y] + 1, y, room, clauses[i]->at);
    }
    if (ends[0] + note_width < width)
        canvas_print_right(canvas, width - 1, 0, canvas_look(canvas, LOOK_WARNING), note.text);
}

/* The steps that the window is fitted to, or else those that have a good part of it. */
static struct index_range steps_in_window(const struct viewer *viewer)
{
    const struct iterations *iterations = viewer->iterations;
    struct span window = viewer->view.viewport.window;
    int64_t margin_ns = span_length(window) / 8;
    uint32_t current = iteration_current(viewer);
    if (iterations_shown(viewer).count)
        return iterations_shown(viewer);
    if (current != NONE &&
        span_length(window) / 2 < iteration_time_ns(&iterations->all.at[current]))
        return (struct index_range){current, 1};
    margin_ns = MIN(margin_ns, MAX(iterations_median_ns(iterations), 0) / 4);
    uint32_t first = iterations_at(iterations, window.start_ns + margin_ns, true);
    uint32_t last = iterations_at(iterations, window.end_ns - margin_ns, true);
    first = first == NONE ? iterations_before(iterations, window.start_ns + margin_ns) : first;
    uint32_t end =
        last == NONE ? iterations_before(iterations, window.end_ns - margin_ns) : last + 1;
    return (struct index_range){first, end > first ? end - first : 0};
}

static struct step_strip strip_of(const struct viewer *viewer, struct markers markers)
{
    return (struct step_strip){viewer->iterations, &timeline_summary(viewer)->bars,
                               steps_in_window(viewer), markers};
}

void summary_draw_strip(struct viewer *viewer, const struct canvas *canvas, struct markers markers)
{
    if (timeline_summary(viewer)->bars.count < 2) {
        view_draw_overview(&viewer->view, canvas, markers);
        return;
    }
    struct step_strip strip = strip_of(viewer, markers);
    step_strip_draw(&strip, &viewer->view, canvas);
}

void summary_press_strip(struct viewer *viewer, struct markers markers, int x)
{
    struct view *view = &viewer->view;
    if (timeline_summary(viewer)->bars.count < 2) {
        int64_t time_ns = view_overview_time(view, x);
        viewport_centre(&view->viewport, time_ns);
        view_go_to_time(view, time_ns);
        view_pick(view);
        return;
    }
    struct step_strip strip = strip_of(viewer, markers);
    iteration_go_to(viewer, (struct index_range){step_strip_step_at(&strip, view, x), 1});
}
