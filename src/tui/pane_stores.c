/* The lists of bookmarks and of named filters, and the changes that can be made to their items. */
#include "command/filters.h"
#include "panel.h"
#include "request/bookmark.h"
#include "rows.h"
#include "state.h"

static const struct question note_question;

/* The state of the list of bookmarks. The list of named filters uses it too. */
struct bookmark_list {
    char *stood_on; /* the one last gone to or made, with the cursor that it had */
    struct cursor cursor;
    char *edited;      /* the name of the bookmark or filter that is being changed */
    char *edited_note; /* its note, as the user was shown it */
};

static struct bookmark_list *list_of(const struct viewer *viewer)
{
    return pane_state(viewer, &bookmarks_pane);
}

static void release(void *state)
{
    struct bookmark_list *own = state;
    free(own->stood_on);
    free(own->edited);
    free(own->edited_note);
}

void stores_stand_on(struct viewer *viewer, const char *bookmark)
{
    struct bookmark_list *own = list_of(viewer);
    memory_replace_text(&own->stood_on, bookmark);
    own->cursor = viewer->view.cursor;
}

const struct stored_item *stores_bookmark_here(const struct viewer *viewer)
{
    const struct bookmark_list *own = list_of(viewer);
    if (!own->stood_on || !cursor_equals(&own->cursor, &viewer->view.cursor))
        return NULL;
    return named_store_find(&viewer->stores[STORE_BOOKMARKS], own->stood_on, ERROR_IGNORED);
}

static bool is_listing(const struct viewer *viewer)
{
    return pane_is_open(viewer, &bookmarks_pane) || pane_is_open(viewer, &filters_pane);
}

static struct named_store *active_store(struct viewer *viewer)
{
    return &viewer->stores[pane_is_open(viewer, &filters_pane) ? STORE_FILTERS : STORE_BOOKMARKS];
}

/* The name in the open list's current row; or NULL. */
static const char *listed_name(const struct viewer *viewer)
{
    const struct table_view *table = &viewer->panes->table;
    int row = table_view_row(table);
    return row < 0 ? NULL : result_value(&table->result, (size_t)row, "name").text;
}

/* The list's current row; or without a list, the bookmark that the cursor stands on. */
static const struct stored_item *active_item(struct viewer *viewer)
{
    if (!is_listing(viewer))
        return stores_bookmark_here(viewer);
    /* By name, since the store may have been read again after the list was made. */
    const char *name = listed_name(viewer);
    return name ? named_store_find(active_store(viewer), name, ERROR_IGNORED) : NULL;
}

/* Keeps the row of the item called `name`, or else the row's number. */
static void fill(struct viewer *viewer, const char *name, int row)
{
    const struct named_store *store = active_store(viewer);
    bool is_filters = store->kind == STORE_FILTERS;
    struct result result = RESULT_EMPTY;
    (is_filters ? filters_tabulate : bookmarks_tabulate)(&result, store);
    vec_each (problem, &store->problems)
        result_note(&result, "%s", *problem);
    if (!store->items.count)
        result_note(&result,
                    is_filters ? "none yet: %s saves the filter in force"
                               : "none yet: %s makes one",
                    viewer_key_for(viewer, is_filters ? ACTION_SAVE_FILTER : ACTION_BOOKMARK).text);
    table_view_set(&viewer->panes->table, &result, is_filters ? "named filters" : "bookmarks");
    const struct stored_item *item = name ? named_store_find(store, name, ERROR_IGNORED) : NULL;
    table_view_go_to_row(&viewer->panes->table, item ? (int)(item - store->items.at)
                                                     : MIN(row, (int)store->items.count - 1));
}

static void on_stores(struct viewer *viewer, const struct pane *pane)
{
    if (!pane_is_open(viewer, pane))
        return;
    char *name = NULL;
    memory_replace_text(&name, listed_name(viewer));
    fill(viewer, name, table_view_row(&viewer->panes->table));
    free(name);
}

static void open_list(struct viewer *viewer, const struct pane *pane)
{
    viewer_poll(viewer);
    jumps_note(viewer);
    pane_open(viewer, pane);
    fill(viewer, list_of(viewer)->stood_on, 0);
}

static void open_bookmarks(struct viewer *viewer)
{
    open_list(viewer, &bookmarks_pane);
}

static void open_filters(struct viewer *viewer)
{
    open_list(viewer, &filters_pane);
}

/* Refills the list after a failure too, since another user's change may have caused it. */
static bool conclude(struct viewer *viewer, bool done, struct error *error)
{
    panes_notify(viewer, CHANGE_STORES);
    return done || error_context(error, "not saved");
}

/* Puts a colleague's note and what was typed on one line, for the user to confirm. */
static void offer_both(struct viewer *viewer, const char *theirs, const char *typed)
{
    struct bookmark_list *own = list_of(viewer);
    const char *added = typed;
    if (text_starts_with(typed, own->edited_note))
        added = text_skip_spaces(typed + strlen(own->edited_note));
    char *both = memory_format("%s%s%s", theirs, *theirs && *added ? " / " : "", added);
    memory_replace_text(&own->edited_note, theirs);
    prompt_reopen(&viewer->prompt, &note_question, both);
    free(both);
}

static bool accept_note(struct viewer *viewer, const char *text, struct error *error)
{
    struct bookmark_list *own = list_of(viewer);
    struct named_store *store = active_store(viewer);
    viewer_say(viewer, "saved the note on '%s'", own->edited);
    if (named_store_annotate(store, own->edited, own->edited_note, text, error))
        return conclude(viewer, true, error);
    const struct stored_item *item = named_store_find(store, own->edited, ERROR_IGNORED);
    if (item && strcmp(stored_item_note(item), own->edited_note) != 0) {
        offer_both(viewer, stored_item_note(item), text);
        error_set(error, ERROR_FAILED, "someone changed this note meanwhile; Enter saves both");
    }
    return conclude(viewer, false, error);
}

static bool accept_new_name(struct viewer *viewer, const char *text, struct error *error)
{
    struct bookmark_list *own = list_of(viewer);
    if (!conclude(viewer, named_store_rename(active_store(viewer), own->edited, text, error),
                  error))
        return false;
    viewer_say(viewer, "renamed '%s' to '%s'", own->edited, text);
    if (own->stood_on && text_same(own->stood_on, own->edited))
        memory_replace_text(&own->stood_on, text);
    if (is_listing(viewer))
        fill(viewer, text, 0);
    return true;
}

static bool accept_filter_name(struct viewer *viewer, const char *text, struct error *error)
{
    viewer_say(viewer, "saved the filter '%s'; %s lists them", text,
               viewer_key_for(viewer, ACTION_FILTERS).text);
    return conclude(
        viewer, filters_save(&viewer->stores[STORE_FILTERS], text, &viewer->scope, error), error);
}

static const struct question note_question = {
    .label = "note: ", .hint = "what a colleague should see here", .accept = accept_note};
static const struct question rename_question = {.label = "new name: ", .accept = accept_new_name};
static const struct question filter_question = {.label = "save the filter as: ",
                                                .accept = accept_filter_name};

void stores_change_item(struct viewer *viewer, enum action action)
{
    struct bookmark_list *own = list_of(viewer);
    const struct stored_item *item = active_item(viewer);
    struct error error;
    if (!item) {
        viewer_warn(viewer, "there is no bookmark here; %s lists them",
                    viewer_key_for(viewer, ACTION_BOOKMARKS).text);
        return;
    }
    memory_replace_text(&own->edited, item->name);
    if (action == ACTION_RENAME) {
        prompt_open(viewer, &rename_question, item->name);
    } else if (action == ACTION_NOTE) {
        memory_replace_text(&own->edited_note, stored_item_note(item));
        prompt_open(viewer, &note_question, own->edited_note);
        viewer->prompt.is_offer = false; /* a note is added to */
    } else if (conclude(viewer, named_store_remove(active_store(viewer), own->edited, &error),
                        &error)) {
        if (active_store(viewer)->can_undo)
            viewer_say(viewer, "removed '%s'; %s brings it back", own->edited,
                       viewer_key_for(viewer, ACTION_UNDO).text);
        else
            viewer_warn(viewer, "removed '%s'; " STORE_NO_UNDO, own->edited);
    } else {
        viewer_fail(viewer, &error);
    }
}

void stores_undo(struct viewer *viewer, enum action action)
{
    struct buffer done = {0};
    struct error error;
    (void)action;
    if (named_store_undo(active_store(viewer), &done, &error))
        viewer_say(viewer, "%s", done.at);
    else
        viewer_fail(viewer, &error);
    panes_notify(viewer, CHANGE_STORES);
    buffer_free(&done);
}

bool stores_copy_command(struct viewer *viewer)
{
    const struct stored_item *item =
        pane_is_open(viewer, &filters_pane) ? NULL : active_item(viewer);
    if (!item)
        return false;
    struct buffer command = {0};
    session_add_command(&command, viewer->request->session, item->name);
    viewer_set_clipboard(viewer, "", command.at);
    buffer_add(&viewer->message.text, " · ");
    session_add_directions(&viewer->message.text, viewer->request->session);
    buffer_free(&command);
    return true;
}

void stores_save_filter(struct viewer *viewer, enum action action)
{
    (void)action;
    if (scope_is_filtered(&viewer->scope))
        prompt_open(viewer, &filter_question, viewer->scope.filter ? viewer->scope.filter : "");
    else
        viewer_warn(viewer, "there is no filter to save; %s sets one",
                    viewer_key_for(viewer, ACTION_FILTER).text);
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
    if (pane_is_open(viewer, &bookmarks_pane)) {
        jumps_to_bookmark(viewer, item);
        return;
    }
    restore_filter(json_object_get(item->document, "filter"), viewer->trace, &scope);
    if (filter_set_scope(viewer, &scope, &error))
        pane_close(viewer, &filters_pane);
    else
        viewer_fail(viewer, &error);
    scope_free(&scope);
}

const struct pane bookmarks_pane = {
    LIST_PANEL,
    .context = CONTEXT_SAVED,
    .hints =
        (const struct hint[]){
            {ACTION_DETAILS, ACTION_NONE, "go there"},
            {ACTION_NOTE, ACTION_NONE, "note"},
            {ACTION_RENAME, ACTION_NONE, "rename"},
            {ACTION_REMOVE, ACTION_NONE, "remove"},
            {ACTION_UNDO, ACTION_NONE, "undo"},
            {ACTION_COPY, ACTION_NONE, "copy command"},
            HINTS_TO_CLOSE,
        },
    .state_size = sizeof(struct bookmark_list),
    .keeps_state = true,
    .release = release,
    .open = open_bookmarks,
    .on[CHANGE_STORES] = on_stores,
    .act = list_act,
    .visit = visit,
};

const struct pane filters_pane = {
    LIST_PANEL,
    .context = CONTEXT_SAVED,
    .hints =
        (const struct hint[]){
            {ACTION_DETAILS, ACTION_NONE, "apply"},
            {ACTION_SAVE_FILTER, ACTION_NONE, "save this one"},
            {ACTION_RENAME, ACTION_NONE, "rename"},
            {ACTION_REMOVE, ACTION_NONE, "remove"},
            {ACTION_UNDO, ACTION_NONE, "undo"},
            HINTS_TO_CLOSE,
        },
    .open = open_filters,
    .on[CHANGE_STORES] = on_stores,
    .act = list_act,
    .visit = visit,
};
