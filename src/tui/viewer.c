#include "viewer.h"

#include "base/date.h"
#include "command_line.h"
#include "findings.h"
#include "iterations.h"
#include "layout.h"
#include "rows.h"
#include "state.h"
#include "timeline.h"

/* Shows the first warning about the session or the profile. A mere note yields to a message. */
static void mention_notes(struct viewer *viewer)
{
    vec_text *notes = timeline_notes(viewer);
    const vec_text *lists[] = {&viewer->trace->warnings,
                               &viewer->request->session->warnings,
                               &viewer->stores[STORE_BOOKMARKS].problems,
                               &viewer->stores[STORE_FILTERS].problems,
                               &viewer->rounds.problems,
                               &viewer->selection.notes};
    for (size_t i = 0; i < LENGTH(lists); i++)
        vec_text_copy(notes, lists[i]);
    bool is_urgent = notes->count > 0;
    vec_each (report, &viewer->request->workspace->launches->reports)
        vec_text_copy(notes, &(*report)->warnings);
    if (!viewer->request->workspace->is_reports_only)
        trace_add_notes(notes, viewer->trace, false);
    if (!notes->count || (!is_urgent && viewer->message.text.count))
        return;
    viewer_warn(viewer, notes->count > 1 && !is_urgent ? "%s (:info has more)" : "%s",
                notes->at[0]);
    viewer->message.is_aside = !is_urgent;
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
        .panes = memory_zeroed(1, sizeof *viewer->panes),
        .jumps = json_array(),
    };
    pane_open(viewer, &timeline_pane);
    pane_open(viewer, &tree_pane);
    /* Here the scope's time is only where the view starts. */
    if (!viewer->iterations || !request_launches(request, error) ||
        !rows_set(viewer, &request->scope, (struct tree_form){TREE_IN_TIME, false, SPAN_NONE},
                  error)) {
        viewer_free(viewer);
        return false;
    }
    view_init(&viewer->view, &viewer->selection, viewer->iterations);
    named_store_open(&viewer->stores[STORE_BOOKMARKS], request->session, STORE_BOOKMARKS);
    named_store_open(&viewer->stores[STORE_FILTERS], request->session, STORE_FILTERS);
    rounds_open(&viewer->rounds, request->session);

    struct error problem;
    bool is_configured = settings_load(&viewer->settings, &problem);
    viewer_apply_settings(viewer);
    viewer_resize(viewer, display.width, display.height);
    view_keep_planned_folds(&viewer->view);
    if (display.is_page)
        return true;
    panes_restore(viewer, NULL); /* without a timeline, this opens the report */
    state_begin(viewer);
    view_settle(&viewer->view);
    viewer->saved_state = state_store(viewer);
    mention_notes(viewer);
    if (!is_configured)
        viewer_fail(viewer, &problem);
    const char *after = request_text(request, "compare", NULL);
    if (!after || compare_open(viewer, (struct invocation){.count = 1, .words = &after}, error))
        return true;
    viewer_free(viewer);
    return false;
}

void viewer_free(struct viewer *viewer)
{
    while (!tasks_end(&viewer->tasks, INT32_MAX))
        continue;
    vec_free(&viewer->tasks.held_keys);
    panes_free(viewer->panes);
    rounds_close(&viewer->rounds);
    tree_view_free(&viewer->tree);
    view_free(&viewer->view);
    rows_free(&viewer->rows);
    scope_free(&viewer->scope);
    prompt_free(&viewer->prompt);
    buffer_free(&viewer->message.text);
    named_store_close(&viewer->stores[STORE_BOOKMARKS]);
    named_store_close(&viewer->stores[STORE_FILTERS]);
    json_decref(viewer->jumps);
    json_decref(viewer->saved_state);
    free(viewer->clipboard);
}

void viewer_tell(struct viewer *viewer, enum look look, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = memory_vformat(format, arguments);
    va_end(arguments);
    buffer_cut(&viewer->message.text, 0);
    buffer_add(&viewer->message.text, text);
    viewer->message.look = look;
    viewer->message.is_aside = viewer->message.is_whole = false;
    free(text);
}

void viewer_fail(struct viewer *viewer, const struct error *error)
{
    viewer_tell(viewer, LOOK_ERROR, "%s%s%s", error->message, *error->hint ? "; " : "",
                error->hint);
}

const struct view *viewer_shown_view(const struct viewer *viewer)
{
    const struct pane *cover = pane_cover(viewer);
    return cover && cover->view ? cover->view(viewer) : &viewer->view;
}

struct short_text viewer_key_for(const struct viewer *viewer, enum action action)
{
    uint32_t key = keymap_key(viewer->keymap, pane_active(viewer)->context, action, 0);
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
        panes_notify(viewer, CHANGE_STORES);
    changed |= findings_poll(viewer);
    struct session *session = viewer->request->session;
    if (!session_refresh_marker(session))
        return changed;
    iterations_follow_marker(viewer);
    return true;
}

void viewer_set_clipboard(struct viewer *viewer, const char *preface, const char *text)
{
    struct buffer clean = {0};
    /* Cleaned, since a paste into a shell must not carry a name's control characters. */
    text_add_clean(&clean, text, false);
    viewer_say(viewer, "%scopied%s: %s", preface,
               viewer->clipboard_condition ? viewer->clipboard_condition : "", buffer_text(&clean));
    viewer->message.is_whole = true;
    free(viewer->clipboard);
    viewer->clipboard = buffer_take(&clean);
}

void viewer_copy(struct viewer *viewer, enum action action)
{
    const struct cursor *cursor = &viewer->view.cursor;
    const struct pane *cover = pane_cover(viewer);
    const char *name = cover && cover->name_to_copy ? cover->name_to_copy(viewer) : NULL;
    struct buffer raw = {0};
    (void)action;
    if (stores_copy_command(viewer))
        return;
    if (name)
        buffer_add(&raw, name);
    else if (cursor->event.profile)
        event_add_shown_name(&raw, cursor->event, true);
    viewer_set_clipboard(viewer, "",
                         raw.count ? raw.at : duration_text_exact(cursor->time_ns).text);
    buffer_free(&raw);
}

void viewer_quit(struct viewer *viewer, enum action action)
{
    viewer->quit = action == ACTION_EXIT || !pane_close_top(viewer);
}

void viewer_repaint(struct viewer *viewer, enum action action)
{
    (void)action;
    viewer->repaint = true;
}

static void dispatch(struct viewer *viewer, const struct action_entry *entry)
{
    const struct pane *active = pane_active(viewer);
    const struct pane *gate = pane_gate(viewer);
    if (active->act && active->act(viewer, entry->action))
        return;
    if (gate && !(entry->flags & gate->admits)) {
        if (gate->refuse)
            gate->refuse(viewer);
    } else if (entry->pane) {
        pane_toggle(viewer, entry->pane);
    } else if (entry->handler) {
        entry->handler(viewer, entry->action);
    }
}

/* Whatever may move the cursor stands between these two, so that the panes hear of it once. */
static struct cursor begin_movement(struct viewer *viewer)
{
    tree_catch_up(viewer);
    rows_catch_up(viewer);
    layout_update(viewer);
    view_settle(&viewer->view);
    return viewer->view.cursor;
}

static void end_movement(struct viewer *viewer, const struct cursor *before)
{
    view_settle(&viewer->view);
    if (!cursor_equals(before, &viewer->view.cursor))
        panes_notify(viewer, CHANGE_CURSOR);
}

void viewer_act(struct viewer *viewer, enum action action)
{
    struct cursor before = begin_movement(viewer);
    if (action_has(action, JUMPS) && pane_active(viewer)->context != CONTEXT_LIST)
        jumps_note(viewer);
    dispatch(viewer, action_entry_of(action));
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
    return viewer->prompt.question ? CONTEXT_PROMPT : pane_active(viewer)->context;
}

void viewer_take_key(struct viewer *viewer, uint32_t key)
{
    enum context context = context_of(viewer);
    enum action action = keymap_action(viewer->keymap, context, key);
    buffer_cut(&viewer->message.text, 0);
    if (context != CONTEXT_PROMPT && action) {
        viewer_act(viewer, action);
    } else if (context != CONTEXT_PROMPT) {
        viewer_warn(viewer, "%s does nothing here; %s lists the keys",
                    key_label(key, viewer->theme.ascii).text,
                    viewer_key_for(viewer, ACTION_HELP).text);
    } else if (action == ACTION_ACCEPT) {
        struct cursor before = viewer->view.cursor;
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

void viewer_point(struct viewer *viewer, struct pointer pointer)
{
    if (viewer->prompt.question)
        return;
    struct cursor before = begin_movement(viewer);
    buffer_cut(&viewer->message.text, 0);
    typing_forget(viewer);
    layout_point(viewer, pointer);
    end_movement(viewer, &before);
}
