/* Making bookmarks, and going from one bookmark to another. */
#include "iterations.h"
#include "request/bookmark.h"
#include "state.h"
#include "timeline.h"

enum { LONGEST_DEFAULT = 48 };

/* The iterations that the window was fitted to, or the one whose range is selected. */
static struct index_range iterations_meant(const struct viewer *viewer)
{
    struct index_range run = iterations_shown(viewer);
    uint32_t current = iteration_current(viewer);
    if (!run.count && current != NONE && viewer->iterations->names.at[current].text &&
        event_equals(viewer->view.cursor.event, iteration_event(viewer->iterations, current)))
        run = (struct index_range){current, 1};
    return run;
}

/* The range if there is one; else those iterations; else the cursor. */
static struct bookmark here(const struct viewer *viewer)
{
    int64_t time_ns = viewer->view.cursor.time_ns;
    struct span range = viewer_range(viewer);
    struct index_range run = iterations_meant(viewer);
    uint32_t current = iteration_current(viewer);
    if (span_length(range))
        return (struct bookmark){.kind = BOOKMARK_RANGE, .span = range};
    if (run.count)
        return bookmark_of_iterations(viewer->iterations, run);
    struct bookmark point = {0};
    if (current != NONE)
        point = bookmark_of_iterations(viewer->iterations, (struct index_range){current, 1});
    point.kind = BOOKMARK_POINT;
    point.span = (struct span){time_ns, time_ns};
    return point;
}

static void add_default_name(struct buffer *out, const struct viewer *viewer)
{
    struct bookmark bookmark = here(viewer);
    struct event event = view_context(&viewer->view);
    struct buffer name = {0};
    const struct pane *cover = pane_cover(viewer);
    bool is_of_cover = cover && cover->add_bookmark_name;
    if (is_of_cover)
        cover->add_bookmark_name(&name, viewer);
    else if (bookmark.kind == BOOKMARK_ITERATION)
        iteration_add_title(&name, viewer->iterations, iterations_meant(viewer).first);
    else if (bookmark.kind == BOOKMARK_RANGE)
        buffer_add(&name, duration_text(span_length(bookmark.span)).text);
    else if (event.profile)
        event_add_shown_name(&name, event, false);
    buffer_cut(&name, text_fitting(buffer_text(&name), LONGEST_DEFAULT, false));
    text_add_clean(out, buffer_text(&name), false);
    if (bookmark.kind != BOOKMARK_ITERATION && !is_of_cover)
        buffer_format(out, "%s%s", out->count ? " at " : "",
                      duration_text_in(bookmark.span.start_ns, SECOND_NS, MILLISECOND_NS).text);

    size_t length = out->count;
    for (int copy = 2;
         named_store_find(&viewer->stores[STORE_BOOKMARKS], buffer_text(out), ERROR_IGNORED);
         copy++) {
        buffer_cut(out, length);
        buffer_format(out, " (%d)", copy);
    }
    buffer_free(&name);
}

bool bookmarks_save_here(struct viewer *viewer, const char *text, const char *note,
                         struct error *error)
{
    struct bookmark bookmark = here(viewer);
    struct buffer name = {0};
    if (*text_skip_spaces(text))
        buffer_add(&name, text);
    else
        add_default_name(&name, viewer);
    if (bookmark.kind == BOOKMARK_RANGE) /* an end that followed the cursor stays where it is */
        timeline_set_range(viewer, bookmark.span);
    /* A part does not know how many iterations came before it. */
    if (viewer->request->load.partial)
        bookmark =
            (struct bookmark){.kind = span_length(bookmark.span) ? BOOKMARK_RANGE : BOOKMARK_POINT,
                              .span = bookmark.span};
    bool saved = bookmark_save(&viewer->stores[STORE_BOOKMARKS], name.at, note, &bookmark,
                               state_store(viewer), error) ||
                 error_context(error, "not saved");
    panes_notify(viewer, CHANGE_STORES);
    if (saved) {
        stores_stand_on(viewer, name.at);
        viewer_say(
            viewer, "◆ saved '%s'%s · %s adds a note · %s copies the command that opens it",
            name.at, viewer->request->workspace->scratch_folder ? " until the demo ends" : "",
            viewer_key_for(viewer, ACTION_NOTE).text, viewer_key_for(viewer, ACTION_COPY).text);
    }
    buffer_free(&name);
    return saved;
}

static bool accept_name(struct viewer *viewer, const char *text, struct error *error)
{
    return bookmarks_save_here(viewer, text, "", error);
}

static const struct question name_question = {
    .label = "bookmark: ", .hint = "a name", .accept = accept_name};

void bookmarks_ask_name(struct viewer *viewer, enum action action)
{
    struct buffer name = {0};
    (void)action;
    viewer_poll(viewer);
    add_default_name(&name, viewer);
    prompt_open(viewer, &name_question, buffer_text(&name));
    buffer_free(&name);
}

void bookmarks_step(struct viewer *viewer, enum action action)
{
    viewer_poll(viewer);
    bool forward = action == ACTION_NEXT_BOOKMARK;
    const struct named_store *store = &viewer->stores[STORE_BOOKMARKS];
    const struct stored_item *current = stores_bookmark_here(viewer);
    size_t count = store->items.count;
    if (!count) {
        viewer_warn(viewer, "there are no bookmarks; %s makes one",
                    viewer_key_for(viewer, ACTION_BOOKMARK).text);
        return;
    }
    size_t next = current ? (size_t)(current - store->items.at) + forward : 0;
    while (!current && next < count &&
           bookmark_of(&store->items.at[next]).span.start_ns < viewer->view.cursor.time_ns)
        next++;
    jumps_to_bookmark(viewer, &store->items.at[(next + count - !forward) % count]);
}
