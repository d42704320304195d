#include "state.h"

#include "iterations.h"
#include "layout.h"
#include "request/bookmark.h"
#include "rows.h"
#include "timeline.h"
#include "trace/stored.h"

/* The iterations that the window is fitted to: by time, as a marker changes their numbers. */
static json_t *store_iterations(const struct viewer *viewer)
{
    struct index_range run = iterations_shown(viewer);
    if (!run.count)
        return json_null();
    json_t *object = json_pack("{sI}", "count", (json_int_t)run.count);
    store_span(object, bookmark_of_iterations(viewer->iterations, run).span);
    return object;
}

static struct bookmark stored_iterations(const json_t *state)
{
    const json_t *object = json_object_get(state, "iterations");
    struct span span = {0};
    bool is_there = restore_span(object, &span);
    return (struct bookmark){.kind = is_there ? BOOKMARK_ITERATION : BOOKMARK_POINT, .span = span};
}

json_t *state_store(struct viewer *viewer)
{
    json_t *state = json_object();
    /* As the next frame will have it, but for a list, which is no part of the view. */
    layout_update(viewer);
    view_arrange(&viewer->view);
    if (!pane_at(viewer, PLACE_PANEL))
        tree_view_scroll(&viewer->tree, viewer->layout.areas[SLOT_TREE].height - 1);

    view_store(&viewer->view, state);
    /* A filter that is being typed may not be valid. One that was accepted may not show yet. */
    store_filter(document_member(state, "filter"),
                 viewer->prompt.question ? &viewer->scope : rows_wanted_scope(viewer));
    json_object_set_new(state, "iterations", store_iterations(viewer));
    json_t *range = timeline_has_whole_range(viewer) ? json_object() : json_null();
    store_span(range, viewer_range(viewer));
    document_extend(state,
                    json_pack("{sososb}", "range", range, "tree", tree_view_store(&viewer->tree),
                              "maximised", viewer->layout.is_maximised));
    panes_store(viewer, state);
    return state;
}

static void restore_filter_of(struct viewer *viewer, const json_t *state)
{
    struct scope scope = {0};
    struct error error;
    restore_filter(json_object_get(state, "filter"), viewer->trace, &scope);
    if (!scope_equals(&scope, &viewer->scope) &&
        !(scope_check(&scope, viewer->trace, &error) &&
          rows_set(viewer, &scope, viewer->tree.form, &error))) {
        error_set_context(&error, "the saved filter is not used");
        viewer_fail(viewer, &error);
    }
    scope_free(&scope);
}

/* All but the filter and the timeline's view. `fitted` has the steps that the window shows. */
static void restore_rest(struct viewer *viewer, const json_t *state, struct bookmark fitted)
{
    const json_t *tree = json_object_get(state, "tree");
    struct span range = {0};
    iterations_set_shown(viewer, bookmark_find_iterations(&fitted, viewer->iterations));
    if (tree && !tree_form_equals(tree_form_stored(tree), viewer->tree.form))
        rows_set(viewer, &viewer->scope, tree_form_stored(tree), ERROR_IGNORED);
    if (!tree_view_restore(&viewer->tree, tree))
        tree_follow_cursor(viewer);
    if (tree)
        tree_hold_row(viewer);
    bool has_range = restore_span(json_object_get(state, "range"), &range);
    timeline_set_range(viewer, has_range ? range : SPAN_NONE);
    viewer->layout.is_maximised = json_is_true(json_object_get(state, "maximised"));
    panes_restore(viewer, state);
}

void state_restore(struct viewer *viewer, const json_t *state)
{
    restore_filter_of(viewer, state);
    view_restore(&viewer->view, state);
    restore_rest(viewer, state, stored_iterations(state));
}

void state_restore_bookmark(struct viewer *viewer, const struct stored_item *item, bool with_filter)
{
    const json_t *state = json_object_get(item->document, "view");
    const char *note = document_get_text(item->document, "note", "");
    viewer_say(viewer, "◆ %s (%s)%s%s", item->name,
               document_get_text(item->document, "author", "unknown"), *note ? ": " : "", note);
    if (with_filter)
        restore_filter_of(viewer, state);
    bookmark_show(&viewer->view, item, viewer->iterations);
    restore_rest(viewer, state,
                 json_object_get(state, "window") ? stored_iterations(state) : bookmark_of(item));
    stores_stand_on(viewer, item->name);
}

bool state_save(struct viewer *viewer, struct error *error)
{
    json_t *state = state_store(viewer);
    /* A diff loads a second run, which the next start should not wait for. */
    json_object_set_new(state, diff_pane.stored_as, json_null());
    bool saved = !viewer->display.is_terminal || viewer->request->workspace->scratch_folder ||
                 json_equal(state, viewer->saved_state) ||
                 session_write_view(viewer->request->session, state, error) ||
                 error_context(error, "the view is not saved");
    json_decref(saved ? viewer->saved_state : state);
    if (saved)
        viewer->saved_state = state;
    return saved;
}

/* False where no flag gives a place. */
static bool start_by_flags(struct viewer *viewer, const struct stored_item *bookmark)
{
    const struct request *request = viewer->request;
    const struct scope *scope = &request->scope;
    if (bookmark && !request_find(request, "trim") && !request_find(request, "iteration"))
        state_restore_bookmark(viewer, bookmark, false);
    else if (scope->trimmed)
        view_show(&viewer->view, scope->window);
    else if (scope->picked.count)
        iteration_go_to(viewer, scope->picked);
    else if (scope->nvtx.count && span_exists(selection_extent(&viewer->selection)))
        view_fit(&viewer->view, selection_extent(&viewer->selection));
    else
        return false;
    return true;
}

/* `left` is where the session was left, or NULL. */
static void begin(struct viewer *viewer, const json_t *left)
{
    struct request *request = viewer->request;
    const char *name = request_text(request, "bookmark", NULL);
    const struct stored_item *item =
        name ? named_store_find(&viewer->stores[STORE_BOOKMARKS], name, ERROR_IGNORED) : NULL;
    const json_t *marked = item ? json_object_get(item->document, "view") : NULL;
    view_restore_lanes(&viewer->view, left);
    if (start_by_flags(viewer, item)) {
        if (!json_object_get(marked, "tree")) {
            tree_begin(viewer, iteration_current(viewer));
            tree_follow_cursor(viewer);
        }
    } else if (left && !scope_is_filtered(&request->scope)) {
        state_restore(viewer, left);
    } else {
        first_screen_open(viewer);
    }
}

void state_begin(struct viewer *viewer)
{
    json_t *left = session_read_view(viewer->request->session);
    begin(viewer, left);
    json_decref(left);
}

void state_begin_anew(struct viewer *viewer)
{
    begin(viewer, NULL);
}
