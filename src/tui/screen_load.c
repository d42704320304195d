#include <unistd.h>

#include "base/file.h"
#include "base/parallel.h"
#include "screens.h"
#include "trace/build.h"

enum { REFRESH_MS = 100, METER_WIDTH = 40 };

struct loading {
    struct request *request;
    struct error *error;
    struct progress progress;
    bool opened;
    atomic_bool finished;
};

static void *load(void *context)
{
    struct loading *loading = context;
    loading->opened = request_open(loading->request, loading->error);
    loading->finished = true;
    terminal_wake();
    return NULL;
}

static void draw(struct screens *screens, const struct loading *loading, int frame)
{
    static const struct hint hints[] = {{ACTION_QUIT, ACTION_NONE, "cancel"}, {0}};
    struct canvas canvas = screens_begin_frame(screens, file_name(loading->request->paths.at[0]));
    const char *stage = loading->progress.cancelled ? "cancelling" : loading->progress.stage;
    double share = progress_share(&loading->progress);
    struct canvas box = canvas_box(&canvas, METER_WIDTH, 2, "loading");
    struct style ink = theme_activity(canvas.theme, ACTIVITY_COMPUTE);
    canvas_print(&box, 0, 0, LOOK_PLAIN, stage ? stage : "opening");
    if (share >= 0) {
        canvas_print_right(&box, box.area.width, 0, canvas_look(&box, LOOK_STRONG),
                           number_percent(share).text);
        canvas_meter(&box, 0, 1, box.area.width, ink, share);
    } else {
        canvas_fill(&box, frame % (METER_WIDTH + 4) - 4, 1, 4, ink, "█");
    }
    struct canvas foot = canvas_row(&canvas, canvas.area.height - 1);
    chrome_draw_hints(&foot, &screens->keymap, CONTEXT_LIST, hints);
    terminal_show(screens->terminal, &screens->grid, false);
}

/* Other keys are kept for the viewer, so that typing ahead works. */
static bool cancels(struct screens *screens, struct input_event event)
{
    if (event.kind != GOT_KEY)
        return event.kind == GOT_INTERRUPT || event.kind == GOT_END;
    enum action action = keymap_action(&screens->keymap, CONTEXT_LIST, event.key);
    bool may_be_text = false;
    vec_each (key, &screens->typed_ahead)
        may_be_text = may_be_text ||
                      action_opens_prompt(keymap_action(&screens->keymap, CONTEXT_TIMELINE, *key));
    if (!may_be_text && (action == ACTION_QUIT || action == ACTION_EXIT || action == ACTION_CLEAR))
        return true;
    vec_push(&screens->typed_ahead, event.key);
    return false;
}

/* Indexing sees a cancellation only between its stages, which on a huge profile are long. */
static void leave_if_indexing(struct screens *screens, const struct loading *loading)
{
    const char *stage = loading->progress.stage;
    if (screens->is_choosing || loading->request->is_scratch || !stage ||
        strcmp(stage, STAGE_INDEXING) != 0)
        return;
    int ending = terminal_close(screens->terminal);
    _exit(ending ? 128 + ending : screens->has_quit ? 0 : ERROR_CANCELLED);
}

bool screen_load(struct screens *screens, struct request *request, struct error *error)
{
    struct loading loading = {.request = request, .error = error};
    struct progress *before = request->load.progress;
    pthread_t thread;
    request->load.progress = &loading.progress;
    screens->typed_ahead.count = 0;
    bool threaded = parallel_start(&thread, load, &loading);
    if (!threaded)
        load(&loading);
    for (int frame = 0; !loading.finished; frame++) {
        draw(screens, &loading, frame);
        struct input_event event = terminal_next(screens->terminal, REFRESH_MS);
        if (loading.progress.cancelled && event.kind == GOT_NOTHING && !loading.finished)
            leave_if_indexing(screens, &loading);
        if (cancels(screens, event)) {
            loading.progress.cancelled = true;
            screens->has_quit = event.kind == GOT_KEY;
        }
    }
    if (threaded)
        pthread_join(thread, NULL);
    request->load.progress = before;
    return loading.progress.cancelled ? error_cancelled(error) : loading.opened;
}
