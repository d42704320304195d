/* The lists of bookmarks and of named filters, and the changes that can be made to their items. */
#include "command/filters.h"
#include "request/bookmark.h"
#include "trace/stored.h"
#include "viewer.h"

static const struct pane bookmarks_pane;
static const struct pane filters_pane;
static const struct question note_question;

static bool is_listing(const struct viewer *viewer)
{
    return viewer->panel == &bookmarks_pane || viewer->panel == &filters_pane;
}

static struct named_store *active_store(struct viewer *viewer)
{
    return &viewer->stores[viewer->panel == &filters_pane ? STORE_FILTERS : STORE_BOOKMARKS];
}

/* The list's current row; or without a list, the bookmark that the cursor stands on. */
static const struct stored_item *active_item(struct viewer *viewer)
{
    int row = table_view_row(&viewer->results);
    if (!is_listing(viewer))
        return viewer_bookmark(viewer);
    /* By name, since the store may have been read again after the list was made. */
    struct error ignored;
    return row < 0
               ? NULL
               : named_store_find(active_store(viewer),
                                  result_value(&viewer->results.result, (size_t)row, "name").text,
                                  &ignored);
}

/* Keeps the row of the item called `name`, or else the row's number. */
static void fill(struct viewer *viewer, const char *name, int row)
{
    const struct named_store *store = active_store(viewer);
    bool is_filters = store->kind == STORE_FILTERS;
    struct result result;
    struct error ignored;
    result_init(&result);
    (is_filters ? filters_tabulate : bookmarks_tabulate)(&result, store);
    vec_each (problem, &store->problems)
        result_note(&result, "%s", *problem);
    if (!store->items.count)
        result_note(&result,
                    is_filters ? "none yet: %s saves the filter in force"
                               : "none yet: %s makes one",
                    viewer_key_for(viewer, is_filters ? ACTION_SAVE_FILTER : ACTION_BOOKMARK).text);
    table_view_set(&viewer->results, &result, is_filters ? "named filters" : "bookmarks");
    const struct stored_item *item = name ? named_store_find(store, name, &ignored) : NULL;
    table_view_go_to_row(&viewer->results, item ? (int)(item - store->items.at)
                                                : MIN(row, (int)store->items.count - 1));
}

void stores_changed(struct viewer *viewer)
{
    int row = table_view_row(&viewer->results);
    if (!is_listing(viewer))
        return;
    char *name = row < 0
                     ? NULL
                     : memory_text(result_value(&viewer->results.result, (size_t)row, "name").text);
    fill(viewer, name, row);
    free(name);
}

static void open_list(struct viewer *viewer, const struct pane *pane)
{
    if (viewer->panel == pane) {
        viewer_close(viewer);
        return;
    }
    viewer_poll(viewer);
    state_note_jump(viewer);
    viewer_open_panel(viewer, pane, SLOT_TREE);
    viewer->focus = SLOT_TREE;
    fill(viewer, viewer->bookmark, 0);
}

/* The list is made anew also after a failure, which may have come of another's change. */
static bool conclude(struct viewer *viewer, bool done, struct error *error)
{
    stores_changed(viewer);
    return done || error_context(error, "not saved");
}

/* Puts a colleague's note and what was typed on one line, for the user to confirm. */
static void offer_both(struct viewer *viewer, const char *theirs, const char *typed)
{
    const char *added = typed;
    if (text_starts_with(typed, viewer->edited_note))
        added = text_skip_spaces(typed + strlen(viewer->edited_note));
    char *both = memory_format("%s%s%s", theirs, *theirs && *added ? " / " : "", added);
    memory_replace_text(&viewer->edited_note, theirs);
    prompt_open(&viewer->prompt, &note_question, both);
    viewer->prompt.is_offer = false;
    free(both);
}

static bool accept_note(struct viewer *viewer, const char *text, struct error *error)
{
    struct named_store *store = active_store(viewer);
    struct error ignored;
    viewer_say(viewer, "saved the note on '%s'", viewer->edited);
    if (named_store_annotate(store, viewer->edited, viewer->edited_note, text, error))
        return conclude(viewer, true, error);
    const struct stored_item *item = named_store_find(store, viewer->edited, &ignored);
    if (item && strcmp(stored_item_note(item), viewer->edited_note) != 0) {
        offer_both(viewer, stored_item_note(item), text);
        error_set(error, ERROR_FAILED, "someone changed this note meanwhile; Enter saves both");
    }
    return conclude(viewer, false, error);
}

static bool accept_new_name(struct viewer *viewer, const char *text, struct error *error)
{
    if (!conclude(viewer, named_store_rename(active_store(viewer), viewer->edited, text, error),
                  error))
        return false;
    viewer_say(viewer, "renamed '%s' to '%s'", viewer->edited, text);
    if (viewer->bookmark && text_same(viewer->bookmark, viewer->edited))
        memory_replace_text(&viewer->bookmark, text);
    if (is_listing(viewer))
        fill(viewer, text, 0);
    return true;
}

static bool accept_filter_name(struct viewer *viewer, const char *text, struct error *error)
{
    viewer_say(viewer, "saved the filter '%s'; %s lists them", text,
               viewer_key_for(viewer, ACTION_FILTERS).text);
    return conclude(
        viewer, filters_save(&viewer->stores[STORE_FILTERS], text, &viewer->applied, error), error);
}

static const struct question note_question = {
    .label = "note: ", .hint = "what a colleague should see here", .accept = accept_note};
static const struct question rename_question = {.label = "new name: ", .accept = accept_new_name};
static const struct question filter_question = {.label = "save the filter as: ",
                                                .accept = accept_filter_name};

static void change_item(struct viewer *viewer, enum action action)
{
    const struct stored_item *item = active_item(viewer);
    struct error error;
    if (!item) {
        viewer_warn(viewer, "there is no bookmark here; %s lists them",
                    viewer_key_for(viewer, ACTION_BOOKMARKS).text);
        return;
    }
    memory_replace_text(&viewer->edited, item->name);
    if (action == ACTION_RENAME) {
        prompt_open(&viewer->prompt, &rename_question, item->name);
    } else if (action == ACTION_NOTE) {
        memory_replace_text(&viewer->edited_note, stored_item_note(item));
        prompt_open(&viewer->prompt, &note_question, viewer->edited_note);
        viewer->prompt.is_offer = false; /* a note is added to */
    } else if (conclude(viewer, named_store_remove(active_store(viewer), viewer->edited, &error),
                        &error)) {
        if (active_store(viewer)->can_undo)
            viewer_say(viewer, "removed '%s'; %s brings it back", viewer->edited,
                       viewer_key_for(viewer, ACTION_UNDO).text);
        else
            viewer_warn(viewer, "removed '%s'; " STORE_NO_UNDO, viewer->edited);
    } else {
        viewer_fail(viewer, &error);
    }
}

static void undo(struct viewer *viewer)
{
    struct buffer done = {0};
    struct error error;
    if (named_store_undo(active_store(viewer), &done, &error))
        viewer_say(viewer, "%s", done.at);
    else
        viewer_fail(viewer, &error);
    stores_changed(viewer);
    buffer_free(&done);
}

bool stores_add_command(struct buffer *out, struct viewer *viewer)
{
    const struct stored_item *item = viewer->panel == &filters_pane ? NULL : active_item(viewer);
    if (item)
        session_add_command(out, viewer->request->session, item->name);
    return item != NULL;
}

bool stores_act(struct viewer *viewer, enum action action)
{
    switch (action) {
    case ACTION_BOOKMARKS:
    case ACTION_FILTERS:
        open_list(viewer, action == ACTION_FILTERS ? &filters_pane : &bookmarks_pane);
        return true;
    case ACTION_NOTE:
    case ACTION_RENAME:
    case ACTION_REMOVE:
        change_item(viewer, action);
        return true;
    case ACTION_UNDO:
        undo(viewer);
        return true;
    case ACTION_SAVE_FILTER:
        if (scope_is_filtered(&viewer->applied))
            prompt_open(&viewer->prompt, &filter_question,
                        viewer->applied.filter ? viewer->applied.filter : "");
        else
            viewer_warn(viewer, "there is no filter to save; %s sets one",
                        viewer_key_for(viewer, ACTION_FILTER).text);
        return true;
    default:
        return false;
    }
}

static void visit(struct viewer *viewer, size_t row, bool is_chosen)
{
    const struct stored_item *item = active_item(viewer);
    const char *note = item ? stored_item_note(item) : "";
    struct scope scope = {0};
    struct error error;
    (void)row;
    if (!is_chosen && *note)
        viewer_say(viewer, "%s", note);
    if (!is_chosen || !item)
        return;
    if (viewer->panel == &bookmarks_pane) {
        state_show_bookmark(viewer, item, true);
        return;
    }
    restore_filter(json_object_get(item->document, "filter"), viewer->trace, &scope);
    if (filter_set_scope(viewer, &scope, &error))
        viewer_close(viewer);
    else
        viewer_fail(viewer, &error);
    scope_free(&scope);
}

static const struct pane bookmarks_pane = {
    .context = CONTEXT_SAVED,
    .hints =
        (const struct hint[]){
            {ACTION_DETAILS, ACTION_NONE, "go there"},
            {ACTION_NOTE, ACTION_NONE, "note"},
            {ACTION_RENAME, ACTION_NONE, "rename"},
            {ACTION_REMOVE, ACTION_NONE, "remove"},
            {ACTION_UNDO, ACTION_NONE, "undo"},
            {ACTION_COPY, ACTION_NONE, "copy command"},
            {ACTION_QUIT, ACTION_NONE, "close"},
            {0},
        },
    LIST_OPERATIONS(list_act),
    .visit = visit,
};

static const struct pane filters_pane = {
    .context = CONTEXT_SAVED,
    .hints =
        (const struct hint[]){
            {ACTION_DETAILS, ACTION_NONE, "apply"},
            {ACTION_SAVE_FILTER, ACTION_NONE, "save this one"},
            {ACTION_RENAME, ACTION_NONE, "rename"},
            {ACTION_REMOVE, ACTION_NONE, "remove"},
            {ACTION_UNDO, ACTION_NONE, "undo"},
            {ACTION_QUIT, ACTION_NONE, "close"},
            {0},
        },
    LIST_OPERATIONS(list_act),
    .visit = visit,
};
