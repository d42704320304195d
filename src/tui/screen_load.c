#include "base/date.h"
#include "base/file.h"
#include "base/parallel.h"
#include "screens.h"
#include "trace/build.h"

enum { REFRESH_MS = 100, METER_WIDTH = 40, CLEAN_UP_MS = 600 };

struct loading {
    struct request *request;
    struct viewer *viewer;
    const struct keymap *keymap;
    struct display display;
    char *title;
    struct error *error;
    struct progress progress;
    bool opened;
    atomic_bool finished;
};

static void *load(void *context)
{
    struct loading *loading = context;
    if (request_open(loading->request, loading->error) && !loading->progress.cancelled) {
        progress_begin(&loading->progress, STAGE_INDEXING, 0);
        loading->opened = viewer_init(loading->viewer, loading->request, loading->keymap,
                                      loading->display, loading->error);
    }
    loading->finished = true;
    terminal_wake();
    return NULL;
}

static void draw(struct screens *screens, const struct loading *loading, int frame)
{
    static const struct hint hints[] = {{ACTION_QUIT, ACTION_NONE, "cancel"}, {0}};
    struct canvas canvas = screens_begin_frame(screens, loading->title);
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
    bool may_be_text = typing_may_be_text(&screens->keymap, &screens->typed_ahead);
    if (!may_be_text && (action == ACTION_QUIT || action == ACTION_EXIT || action == ACTION_CLEAR))
        return true;
    vec_push(&screens->typed_ahead, event.key);
    return false;
}

/*
 * Indexing sees a cancellation only between its stages, which on a huge profile are long. The other
 * stages get time to end a conversion and to remove its files.
 */
static void leave_if_late(struct screens *screens, const struct loading *loading, int64_t waited_ms)
{
    const char *stage = loading->progress.stage;
    bool is_indexing = stage && !strcmp(stage, STAGE_INDEXING);
    bool goes_back = screens->is_choosing && !terminal_is_ending(screens->terminal);
    if (!goes_back && waited_ms >= (is_indexing ? REFRESH_MS : CLEAN_UP_MS))
        screens_leave(screens, loading->request, screens->has_quit ? 0 : ERROR_CANCELLED);
}

static void wait_for(struct screens *screens, struct loading *loading)
{
    int64_t cancelled_ms = 0;
    for (int frame = 0; !loading->finished; frame++) {
        draw(screens, loading, frame);
        struct input_event event = terminal_next(screens->terminal, REFRESH_MS);
        if (cancels(screens, event) && !cancelled_ms) {
            cancelled_ms = date_steady_ms();
            loading->progress.cancelled = true;
            screens->has_quit = event.kind == GOT_KEY;
        }
        if (cancelled_ms && !loading->finished)
            leave_if_late(screens, loading, date_steady_ms() - cancelled_ms);
    }
}

bool screen_load(struct screens *screens, struct request *request, struct viewer *viewer,
                 struct error *error)
{
    struct loading loading = {.request = request,
                              .viewer = viewer,
                              .keymap = &screens->keymap,
                              .display = terminal_display(screens->terminal),
                              .title = memory_text(file_name(request->paths.at[0])),
                              .error = error};
    struct progress *before = request->load.progress;
    pthread_t thread;
    request->load.progress = &loading.progress;
    screens->typed_ahead.count = 0;
    if (parallel_start(&thread, load, &loading)) {
        wait_for(screens, &loading);
        pthread_join(thread, NULL);
    } else {
        load(&loading);
    }
    request->load.progress = before;
    free(loading.title);
    if (loading.progress.cancelled && loading.opened)
        viewer_free(viewer);
    return loading.progress.cancelled ? error_cancelled(error) : loading.opened;
}
