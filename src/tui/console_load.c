#include "base/date.h"
#include "base/file.h"
#include "base/parallel.h"
#include "console.h"
#include "layout.h"
#include "preview.h"
#include "trace/build.h"

enum { REFRESH_MS = 100, METER_WIDTH = 40, CLEAN_UP_MS = 600 };
/* A smaller file is loaded whole in about the time that a preview would add. */
enum { LEAST_PREVIEWED_BYTES = 64 << 20 };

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
    struct preview preview;
    atomic_bool has_preview; /* from then on, it belongs to the terminal's thread */
};

static void *load(void *context)
{
    struct loading *loading = context;
    loading->has_preview = preview_open(&loading->preview, loading->request, LEAST_PREVIEWED_BYTES);
    if (loading->has_preview)
        signals_wake();
    if (request_open(loading->request, loading->error) && !loading->progress.cancelled) {
        progress_begin(&loading->progress, STAGE_INDEXING, 0);
        loading->opened = viewer_init(loading->viewer, loading->request, loading->keymap,
                                      loading->display, loading->error);
    }
    loading->finished = true;
    signals_wake();
    return NULL;
}

static const char *stage_of(const struct loading *loading)
{
    const char *stage = loading->progress.cancelled ? "cancelling" : loading->progress.stage;
    return stage ? stage : "opening";
}

static void draw_meter(struct console *console, const struct loading *loading,
                       const struct canvas *canvas, int frame)
{
    static const struct hint hints[] = {{ACTION_QUIT, ACTION_NONE, "cancel"}, {0}};
    double share = progress_share(&loading->progress);
    struct canvas box = canvas_box(canvas, METER_WIDTH, 2, "loading");
    struct style ink = theme_activity(canvas->theme, ACTIVITY_COMPUTE);
    canvas_print(&box, 0, 0, LOOK_PLAIN, stage_of(loading));
    if (share >= 0) {
        canvas_print_right(&box, box.area.width, 0, canvas_look(&box, LOOK_STRONG),
                           number_percent(share).text);
        canvas_meter(&box, 0, 1, box.area.width, ink, share);
    } else {
        canvas_fill(&box, frame % (METER_WIDTH + 4) - 4, 1, 4, ink, "█");
    }
    struct canvas foot = canvas_row(canvas, canvas->area.height - 1);
    chrome_draw_hints(&foot, &console->keymap, CONTEXT_LIST, hints);
}

static void draw(struct console *console, struct loading *loading, int frame)
{
    struct canvas canvas = console_begin_frame(console, loading->title);
    if (loading->has_preview) {
        double share = progress_share(&loading->progress);
        struct short_text progress =
            short_text_of("%s %s", stage_of(loading), share >= 0 ? number_percent(share).text : "");
        struct theme theme = layout_theme(&loading->preview.settings, loading->display);
        canvas.theme = &theme;
        canvas_print_right(&canvas, canvas.area.width - 1, 0, canvas_look(&canvas, LOOK_BAR_ALERT),
                           progress.text);
        canvas =
            canvas_part(&canvas, (struct area){0, 1, canvas.area.width, canvas.area.height - 1});
        preview_draw(&loading->preview, &canvas, &console->keymap, &console->typed_ahead);
    } else {
        draw_meter(console, loading, &canvas, frame);
    }
    terminal_show(&console->screen, false);
}

/* Other keys move the preview, or are kept for the viewer, so that typing ahead works. */
static bool cancels(struct console *console, struct loading *loading, struct input_event event)
{
    if (event.kind != GOT_KEY)
        return event.kind == GOT_INTERRUPT || event.kind == GOT_END;
    if (loading->has_preview &&
        preview_take_key(&loading->preview, &console->keymap, &console->typed_ahead, event.key))
        return false;
    enum action action = keymap_action(&console->keymap, CONTEXT_LIST, event.key);
    bool may_be_text = typing_may_be_text(&console->keymap, &console->typed_ahead);
    if (!may_be_text && (action == ACTION_QUIT || action == ACTION_EXIT || action == ACTION_CLEAR))
        return true;
    vec_push(&console->typed_ahead, event.key);
    return false;
}

/*
 * Indexing sees a cancellation only between its stages, which on a huge profile are long. The other
 * stages get time to end a conversion and to remove its files.
 */
static void leave_if_late(struct console *console, const struct loading *loading, int64_t waited_ms)
{
    const char *stage = loading->progress.stage;
    bool is_indexing = stage && !strcmp(stage, STAGE_INDEXING);
    bool goes_back = console->is_choosing && !terminal_is_ending(console->terminal);
    if (!goes_back && waited_ms >= (is_indexing ? REFRESH_MS : CLEAN_UP_MS))
        console_leave(console, loading->request, console->has_quit ? 0 : ERROR_CANCELLED);
}

static void wait_for(struct console *console, struct loading *loading)
{
    int64_t cancelled_ms = 0;
    for (int frame = 0; !loading->finished; frame++) {
        draw(console, loading, frame);
        struct input_event event = terminal_next(console->terminal, REFRESH_MS);
        if (cancels(console, loading, event) && !cancelled_ms) {
            cancelled_ms = date_steady_ms();
            loading->progress.cancelled = true;
            console->has_quit = event.kind == GOT_KEY;
        }
        if (cancelled_ms && !loading->finished)
            leave_if_late(console, loading, date_steady_ms() - cancelled_ms);
    }
}

bool console_load(struct console *console, struct request *request, struct viewer *viewer,
                  struct error *error)
{
    struct loading loading = {
        .request = request,
        .viewer = viewer,
        .keymap = &console->keymap,
        .display = terminal_display(console->terminal),
        .title = memory_text(
            file_name(request->session ? request->workspace->paths.at[0] : request->paths.at[0])),
        .error = error};
    struct progress *before = request->load.progress;
    pthread_t thread;
    request->load.progress = &loading.progress;
    console->typed_ahead.count = 0;
    if (parallel_start(&thread, load, &loading)) {
        wait_for(console, &loading);
        pthread_join(thread, NULL);
    } else {
        load(&loading);
    }
    request->load.progress = before;
    free(loading.title);
    if (loading.has_preview && loading.opened)
        preview_hand_over(&loading.preview, viewer);
    if (loading.has_preview)
        preview_free(&loading.preview);
    if (loading.progress.cancelled && loading.opened)
        viewer_free(viewer);
    return loading.progress.cancelled ? error_cancelled(error) : loading.opened;
}
