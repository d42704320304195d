/* The keys of the keymap in force, and what the timeline's colours and signs mean. */
#include "viewer.h"

enum { KEYS_WIDTH = 12, COLUMN_WIDTH = 38, MOST_KEYS = 3 };

/* The timeline's keys; for an action that has none there, those of another context. */
static void add_keys(struct buffer *out, const struct viewer *viewer, enum action action)
{
    static const enum context contexts[] = {CONTEXT_TIMELINE, CONTEXT_TREE, CONTEXT_LIST,
                                            CONTEXT_SAVED, CONTEXT_PROMPT};
    bool ascii = viewer->theme.ascii;
    for (size_t i = 0; i < LENGTH(contexts) && !out->count; i++) {
        uint32_t key = NONE;
        for (size_t n = 0;
             n < MOST_KEYS && (key = keymap_key(viewer->keymap, contexts[i], action, n)) != NONE;
             n++) {
            struct short_text name = key_label(key, ascii);
            if (out->count &&
                text_width(out->at, ascii) + 1 + text_width(name.text, ascii) >= KEYS_WIDTH)
                continue;
            buffer_add_item(out, " ", name.text);
        }
    }
}

static const struct {
    const char *sign;
    enum activity activity;
    const char *meaning;
} legend[] = {
    {"███", ACTIVITY_COMPUTE, "a family; see the legend"},
    {"███", ACTIVITY_SYNC, "waiting, or idle"},
    {"▁▄█", ACTIVITY_COMPUTE, "how busy; blank is idle"},
    {"« »", ACTIVITY_CALL, "goes on out of sight"},
    {"↑2 ↓3", ACTIVITY_CALL, "more NVTX levels"},
    {"×2", ACTIVITY_CALL, "kernels overlap"},
    {"gemm ×24", ACTIVITY_COMPUTE, "a run of narrow kernels"},
    {"▲", ACTIVITY_CALL, "its launch, or its work"},
    {"◆", ACTIVITY_COMPUTE, "a bookmark"},
    {"!1", ACTIVITY_COPY, "finding 1 at its worst"},
};

/* Text that flows down one column and on into the next. */
struct flow {
    const struct canvas *canvas;
    int column_height;
    int scroll;
    int x;
    int y;
    int tallest;
};

static void begin_section(struct flow *flow, const char *title, int lines)
{
    if (flow->y && flow->y + lines / 2 > flow->column_height &&
        flow->x + 2 * COLUMN_WIDTH - 1 <= flow->canvas->area.width) {
        flow->x += COLUMN_WIDTH;
        flow->y = 0;
    }
    flow->y += flow->y > 0;
    canvas_print(flow->canvas, flow->x, flow->y++ - flow->scroll, LOOK_ACCENT, title);
}

static void add_line(struct flow *flow, struct style style, const char *left, const char *right)
{
    int y = flow->y++ - flow->scroll;
    canvas_text(flow->canvas, flow->x, y, KEYS_WIDTH - 1, style, left);
    canvas_text(flow->canvas, flow->x + KEYS_WIDTH, y, COLUMN_WIDTH - KEYS_WIDTH - 1,
                (struct style){0}, right);
    flow->tallest = MAX(flow->tallest, flow->y);
}

static void add_hints(struct flow *flow, const struct viewer *viewer, const struct pane *pane)
{
    begin_section(flow, pane->help_title, 0);
    for (const struct hint *hint = pane->hints; hint->text; hint++) {
        char *keys = memory_format("%s %s", viewer_key_for(viewer, hint->action).text,
                                   hint->other ? viewer_key_for(viewer, hint->other).text : "");
        add_line(flow, canvas_look(flow->canvas, LOOK_STRONG), keys, hint->text);
        free(keys);
    }
}

/* Returns the height of the tallest column. */
static int draw_text(const struct viewer *viewer, const struct canvas *canvas, int scroll)
{
    int columns = MAX((canvas->area.width + 1) / COLUMN_WIDTH, 1);
    int lines = ACTION_COUNT + (int)LENGTH(legend) + 16;
    struct flow flow = {
        .canvas = canvas, .column_height = (lines + columns - 1) / columns, .scroll = scroll};
    const struct pane *cover = pane_cover(viewer);
    if (cover && cover->help_title)
        add_hints(&flow, viewer, cover);
    if (viewer->request->workspace->is_reports_only)
        return flow.tallest;
    for (const struct action_entry *entry = action_entries; entry->help; entry++) {
        struct buffer keys = {0};
        int length = 1;
        while (!entry->name && entry[length].name)
            length++;
        if (entry->name)
            add_keys(&keys, viewer, entry->action);
        else
            begin_section(&flow, entry->help, length);
        if (keys.count)
            add_line(&flow, canvas_look(canvas, LOOK_STRONG), keys.at, entry->help);
        buffer_free(&keys);
    }
    begin_section(&flow, "On the timeline", LENGTH(legend));
    for (size_t i = 0; i < LENGTH(legend); i++)
        add_line(&flow, theme_activity(canvas->theme, legend[i].activity), legend[i].sign,
                 legend[i].meaning);
    return flow.tallest;
}

static void draw(struct viewer *viewer, const struct canvas *canvas, bool focused)
{
    (void)focused;
    int columns = CLAMP((canvas->area.width - 3) / COLUMN_WIDTH, 1, 4);
    struct canvas nowhere = {NULL, canvas->theme, {0, 0, columns * COLUMN_WIDTH, 0}};
    int height = draw_text(viewer, &nowhere, 0);
    int hidden = height - (canvas->area.height - 2);
    int *top = pane_state(viewer, &help_pane);
    *top = CLAMP(*top, 0, hidden);
    char *title = memory_format("help · keymap %s%s", viewer->keymap->name,
                                hidden > *top ? " · more below" : "");
    struct canvas box = canvas_box(canvas, nowhere.area.width, height, title);
    draw_text(viewer, &box, *top);
    free(title);
}

static bool act(struct viewer *viewer, enum action action)
{
    int rows = viewer_rows_for(action == ACTION_TOGGLE_FOLD ? ACTION_PAGE_DOWN : action,
                               viewer->display.height - 8);
    int *top = pane_state(viewer, &help_pane);
    *top = (int)CLAMP((int64_t)*top + rows, 0, INT32_MAX / 2);
    return rows != 0;
}

const struct pane help_pane = {
    .place = PLACE_OVERLAY,
    .admits = OVER_OVERLAY,
    .context = CONTEXT_LIST,
    .hints = (const struct hint[]){{ACTION_UP, ACTION_DOWN, "scroll"}, HINTS_TO_CLOSE},
    .state_size = sizeof(int),
    .draw = draw,
    .act = act,
};
