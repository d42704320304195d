#include "viewer.h"

#include "base/date.h"

enum { WHEEL_ROWS = 3 };

/* The first thing that is wrong with the session or the profile, unless something has been said. */
static void mention_notes(struct viewer *viewer)
{
    const vec_text *lists[] = {&viewer->trace->warnings,
                               &viewer->request->session->warnings,
                               &viewer->stores[STORE_BOOKMARKS].problems,
                               &viewer->stores[STORE_FILTERS].problems,
                               &viewer->rounds.problems,
                               &viewer->selection.notes};
    for (size_t i = 0; i < LENGTH(lists); i++)
        vec_each (note, lists[i])
            vec_push(&viewer->notes, memory_text(*note));
    bool is_urgent = viewer->notes.count > 0;
    vec_each (report, &viewer->launches->reports)
        vec_each (warning, &(*report)->warnings)
            vec_push(&viewer->notes, memory_text(*warning));
    if (!viewer->request->is_reports_only)
        trace_add_notes(&viewer->notes, viewer->trace, false);
    if (viewer->notes.count && (is_urgent || !viewer->message.count))
        viewer_warn(viewer, viewer->notes.count > 1 && !is_urgent ? "%s (:info has more)" : "%s",
                    viewer->notes.at[0]);
}

bool viewer_init(struct viewer *viewer, struct request *request, const struct keymap *keymap,
                 struct display display, struct error *error)
{
    *viewer = (struct viewer){
        .request = request,
        .trace = request->trace,
        .iterations = request_iterations(request, error),
        .keymap = keymap,
        .display = display,
        .merged_order = TREE_BY_FIRST,
        .slowest_shown = NONE,
        .drag_x = -1,
        .jumps = json_array(),
    };
    /* Here the scope's time is only where the view starts. */
    if (!viewer->iterations || !(viewer->launches = request_launches(request, error)) ||
        !rows_set(viewer, &request->scope, TREE_IN_TIME, error)) {
        viewer_free(viewer);
        return false;
    }
    view_init(&viewer->view, &viewer->selection);
    named_store_open(&viewer->stores[STORE_BOOKMARKS], request->session, STORE_BOOKMARKS);
    named_store_open(&viewer->stores[STORE_FILTERS], request->session, STORE_FILTERS);
    rounds_open(&viewer->rounds, request->session);

    struct error problem;
    bool is_configured = settings_load(&viewer->settings, &problem);
    viewer_apply_settings(viewer);
    viewer_resize(viewer, display.width, display.height);
    view_keep_planned_folds(&viewer->view);
    kernels_restore(viewer, NULL);
    state_begin(viewer);
    viewer->saved_state = state_store(viewer);
    mention_notes(viewer);
    if (!is_configured)
        viewer_fail(viewer, &problem);
    const struct argument *after = request_find(request, "compare");
    if (!after || compare_open(viewer, 1, &after->text, error))
        return true;
    viewer_free(viewer);
    return false;
}

void viewer_free(struct viewer *viewer)
{
    while (!tasks_end(&viewer->tasks, INT32_MAX))
        continue;
    vec_free(&viewer->held_keys);
    compare_close(viewer);
    ranks_forget(viewer);
    kernels_close(viewer);
    rounds_close(&viewer->rounds);
    tree_view_free(&viewer->tree);
    view_free(&viewer->view);
    counted_drop(viewer->shared_selection);
    scope_free(&viewer->scope);
    scope_free(&viewer->applied);
    scope_free(&viewer->before_change);
    table_view_free(&viewer->results);
    listing_free(&viewer->listing);
    prompt_free(&viewer->prompt);
    buffer_free(&viewer->message);
    vec_text_free(&viewer->notes);
    named_store_close(&viewer->stores[STORE_BOOKMARKS]);
    named_store_close(&viewer->stores[STORE_FILTERS]);
    json_decref(viewer->jumps);
    json_decref(viewer->saved_state);
    free(viewer->bookmark);
    free(viewer->edited);
    free(viewer->edited_note);
    free(viewer->clipboard);
}

__attribute__((format(printf, 3, 0))) static void tell(struct viewer *viewer, enum look look,
                                                       const char *format, va_list arguments)
{
    char *text = memory_vformat(format, arguments);
    buffer_cut(&viewer->message, 0);
    buffer_add(&viewer->message, text);
    viewer->message_look = look;
    free(text);
}

void viewer_say(struct viewer *viewer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell(viewer, LOOK_ACCENT, format, arguments);
    va_end(arguments);
}

void viewer_warn(struct viewer *viewer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell(viewer, LOOK_WARNING, format, arguments);
    va_end(arguments);
}

void viewer_fail(struct viewer *viewer, const struct error *error)
{
    viewer_warn(viewer, "%s%s%s", error->message, error->hint[0] ? "; " : "", error->hint);
    viewer->message_look = LOOK_ERROR;
}

struct short_text viewer_key_for(const struct viewer *viewer, enum action action)
{
    uint32_t key = keymap_key(viewer->keymap, viewer_active_pane(viewer)->context, action, 0);
    return key == NONE ? (struct short_text){""} : key_label(key, viewer->theme.ascii);
}

int viewer_rows_for(enum action action, int page)
{
    enum { ALL = INT32_MAX / 2 };
    page = MAX(page, 1);
    const int rows[ACTION_COUNT] = {
        [ACTION_UP] = -1,          [ACTION_DOWN] = 1,     [ACTION_PAGE_UP] = -page,
        [ACTION_PAGE_DOWN] = page, [ACTION_START] = -ALL, [ACTION_END] = ALL};
    return rows[action];
}

bool viewer_poll(struct viewer *viewer)
{
    bool changed = false;
    for (size_t i = 0; i < LENGTH(viewer->stores); i++) {
        struct named_store *store = &viewer->stores[i];
        size_t problems = store->problems.count;
        changed |= named_store_refresh(store);
        if (store->problems.count > problems)
            viewer_warn(viewer, "%s", *vec_last(&store->problems));
    }
    if (changed)
        stores_changed(viewer);
    changed |= rounds_poll(viewer);
    struct session *session = viewer->request->session;
    if (!session_refresh_marker(session))
        return changed;
    iterations_follow_marker(viewer);
    return true;
}

static void copy_selection(struct viewer *viewer)
{
    const struct cursor *cursor = &viewer->view.cursor;
    struct buffer text = {0};
    struct buffer raw = {0};
    if (!stores_add_command(&raw, viewer) && kernels_current_name(viewer))
        buffer_add(&raw, kernels_current_name(viewer));
    else if (!raw.count && cursor->event.profile)
        event_add_shown_name(&raw, cursor->event, true);
    /* Cleaned, since a paste into a shell must not carry a name's control characters. */
    text_add_clean(&text, raw.count ? raw.at : duration_text_exact(cursor->time_ns).text, false);
    buffer_free(&raw);
    viewer_say(viewer, "copied: %s", buffer_text(&text));
    free(viewer->clipboard);
    viewer->clipboard = buffer_take(&text);
}

static void open_overlay(struct viewer *viewer, const struct pane *overlay)
{
    viewer->overlay = viewer->overlay == overlay ? NULL : overlay;
    viewer->overlay_line = 0;
}

/* What works everywhere, also under an overlay. */
static bool act_on_program(struct viewer *viewer, enum action action)
{
    switch (action) {
    case ACTION_HELP:
    case ACTION_CONFIG:
        open_overlay(viewer, action == ACTION_HELP ? &help_pane : &config_pane);
        return true;
    case ACTION_QUIT:
    case ACTION_EXIT:
        viewer->quit = action == ACTION_EXIT || !viewer_close(viewer);
        return true;
    case ACTION_CLEAR:
        return viewer_close(viewer);
    case ACTION_REDRAW:
        viewer->repaint = true;
        return true;
    default:
        return false;
    }
}

static bool act_on_panes(struct viewer *viewer, enum action action)
{
    switch (action) {
    case ACTION_SWITCH_PANE:
        viewer->focus = viewer->focus == SLOT_TREE ? SLOT_TIMELINE : SLOT_TREE;
        return true;
    case ACTION_MAXIMISE:
        viewer->maximised = !viewer->maximised;
        return true;
    case ACTION_DETAILS:
        if (viewer->panel == &details_pane)
            viewer_close(viewer);
        else
            viewer_open_panel(viewer, &details_pane,
                              viewer->focus == SLOT_TREE ? SLOT_TIMELINE : SLOT_TREE);
        return true;
    case ACTION_FULL_NAMES:
        viewer->view.full_names = !viewer->view.full_names;
        viewer_say(viewer, viewer->view.full_names ? "full names" : "short names");
        return true;
    case ACTION_TIME_MODE:
        viewer->view.relative_time = !viewer->view.relative_time;
        viewer_say(viewer, viewer->view.relative_time ? "time from the window's start"
                                                      : "time on the profile's clock");
        return true;
    case ACTION_COMMAND:
        prompt_open(&viewer->prompt, &command_question, "");
        return true;
    case ACTION_COPY:
        copy_selection(viewer);
        return true;
    default:
        return false;
    }
}

/* What goes on working while a report's pages are open. */
static void act_beside_report(struct viewer *viewer, enum action action)
{
    bool is_general = action == ACTION_COMMAND || action == ACTION_COPY ||
                      (action == ACTION_SWITCH_PANE && viewer->panel);
    bool is_of_time = action == ACTION_RANGE_START || action == ACTION_RANGE_END ||
                      action == ACTION_SAVE_FILTER || action == ACTION_FILTERS;
    if (is_general)
        act_on_panes(viewer, action);
    else if (action != ACTION_CLEAR &&
             (is_of_time || (!bookmarks_act(viewer, action) && !stores_act(viewer, action))))
        viewer_warn(viewer, "that is not for this page");
}

static void dispatch(struct viewer *viewer, enum action action)
{
    bool follows_links = !viewer->overlay && !viewer->compare;
    if ((follows_links &&
         (kernels_act(viewer, action) || (!viewer->kernels && ranks_act(viewer, action)))) ||
        viewer_active_pane(viewer)->act(viewer, action) || act_on_program(viewer, action) ||
        viewer->overlay)
        return;
    if (viewer->kernels) {
        act_beside_report(viewer, action);
        return;
    }
    if (tuning_act(viewer, action))
        return;
    /* The timeline's and the tree's own actions work from any pane. */
    if (viewer->compare)
        viewer_warn(viewer, "that is not for the diff; %s closes it",
                    viewer_key_for(viewer, ACTION_QUIT).text);
    else if (!act_on_panes(viewer, action) && !filter_act(viewer, action) &&
             !iterations_act(viewer, action) && !gaps_act(viewer, action) &&
             !reports_act(viewer, action) && !bookmarks_act(viewer, action) &&
             !stores_act(viewer, action) && !timeline_pane.act(viewer, action))
        tree_pane.act(viewer, action);
}

/* Whatever moves the cursor, the tree follows, unless it was the tree. */
static struct cursor begin_movement(struct viewer *viewer)
{
    viewer_follow_scope(viewer);
    viewer_lay_out(viewer);
    viewer->tree_led = false;
    return viewer->view.cursor;
}

static void end_movement(struct viewer *viewer, const struct cursor *before)
{
    if (cursor_equals(before, &viewer->view.cursor))
        return;
    viewer->details_top = 0;
    if (!viewer->tree_led)
        tree_follow_cursor(viewer);
}

void viewer_act(struct viewer *viewer, enum action action)
{
    struct cursor before = begin_movement(viewer);
    if (action_jumps(action) && !viewer->overlay &&
        viewer_active_pane(viewer)->context != CONTEXT_LIST)
        state_note_jump(viewer);
    dispatch(viewer, action);
    end_movement(viewer, &before);
}

bool viewer_catch_up(struct viewer *viewer)
{
    bool changed = false;
    /* Each can make work for the others: a result frees keys, and a key takes back a change. */
    for (bool goes_on = true; goes_on; changed |= goes_on) {
        struct cursor before = begin_movement(viewer);
        goes_on = tasks_collect(viewer);
        end_movement(viewer, &before);
        goes_on |= typing_release(viewer);
    }
    struct task *task = tasks_front(&viewer->tasks);
    if (task && date_steady_ms() - task->started_ms >= viewer->tasks.slow_ms)
        task->is_shown = true;
    return typing_release(viewer) || changed;
}

static enum context context_of(const struct viewer *viewer)
{
    return viewer->prompt.question ? CONTEXT_PROMPT : viewer_active_pane(viewer)->context;
}

void viewer_take_key(struct viewer *viewer, uint32_t key)
{
    enum context context = context_of(viewer);
    enum action action = keymap_action(viewer->keymap, context, key);
    buffer_cut(&viewer->message, 0);
    if (context != CONTEXT_PROMPT && action) {
        viewer_act(viewer, action);
    } else if (context != CONTEXT_PROMPT) {
        viewer_warn(viewer, "%s does nothing here; %s lists the keys",
                    key_label(key, viewer->theme.ascii).text,
                    viewer_key_for(viewer, ACTION_HELP).text);
    } else if (action == ACTION_ACCEPT) {
        struct cursor before = viewer->view.cursor;
        viewer->tree_led = false;
        prompt_act(viewer, action);
        end_movement(viewer, &before);
    } else if (action) {
        prompt_act(viewer, action);
    } else if (key_is_text(key)) {
        prompt_type(viewer, key);
    }
}

void viewer_press(struct viewer *viewer, uint32_t key)
{
    /* Escape and then a key, sent together, cannot be told from Meta and that key. */
    uint32_t plain = key & ~(uint32_t)MODIFIER_META;
    if (plain != key && key_is_text(plain) &&
        !keymap_action(viewer->keymap, context_of(viewer), key)) {
        typing_add(viewer, KEYCODE_ESCAPE);
        key = plain;
    }
    typing_add(viewer, key);
}

static void point_in(struct viewer *viewer, const struct pane *pane, struct pointer pointer)
{
    bool is_wheel = pointer.kind == POINTER_WHEEL_UP || pointer.kind == POINTER_WHEEL_DOWN;
    if (is_wheel && pane != &timeline_pane)
        for (int i = 0; i < WHEEL_ROWS; i++)
            pane->act(viewer, pointer.kind == POINTER_WHEEL_UP ? ACTION_UP : ACTION_DOWN);
    else if (pane->point)
        pane->point(viewer, pointer);
}

void viewer_point(struct viewer *viewer, struct pointer pointer)
{
    if (viewer->prompt.question)
        return;
    struct cursor before = begin_movement(viewer);
    bool is_dragging = viewer->drag_x >= 0 && pointer.kind != POINTER_PRESS;
    buffer_cut(&viewer->message, 0);
    typing_forget(viewer);
    if (viewer->overlay)
        point_in(viewer, viewer->overlay, pointer);
    else if (viewer->compare)
        point_in(viewer, &diff_pane,
                 (struct pointer){pointer.kind, pointer.x, pointer.y - viewer_body(viewer).y});
    for (enum slot slot = 0; slot < SLOTS && !viewer->overlay && !viewer->compare; slot++) {
        struct area area = viewer->areas[slot];
        if (is_dragging ? slot != SLOT_TIMELINE : !area_holds(area, pointer.x, pointer.y))
            continue;
        if (pointer.kind == POINTER_PRESS)
            viewer->focus = slot;
        point_in(viewer, viewer_pane(viewer, slot),
                 (struct pointer){pointer.kind, pointer.x - area.x, pointer.y - area.y});
    }
    if (pointer.kind == POINTER_RELEASE)
        viewer->drag_x = -1;
    end_movement(viewer, &before);
}
