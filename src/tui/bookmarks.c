/* Making bookmarks, the [ ] range, and going from one bookmark to another. */
#include "request/bookmark.h"
#include "viewer.h"

enum { LONGEST_DEFAULT = 48 };

struct span viewer_range(const struct viewer *viewer)
{
    int64_t first_ns = viewer->has_range[0] ? viewer->range_ns[0] : viewer->view.cursor.time_ns;
    int64_t second_ns = viewer->has_range[1] ? viewer->range_ns[1] : viewer->view.cursor.time_ns;
    if (!viewer->has_range[0] && !viewer->has_range[1])
        return SPAN_NONE;
    return (struct span){MIN(first_ns, second_ns), MAX(first_ns, second_ns)};
}

void viewer_set_range(struct viewer *viewer, struct span range)
{
    viewer->has_range[0] = viewer->has_range[1] = span_exists(range);
    viewer->range_ns[0] = range.start_ns;
    viewer->range_ns[1] = range.end_ns;
}

/* On an event, ] takes its end, so that [ Tab Tab ] holds whole kernels. */
static void mark_range(struct viewer *viewer, bool is_end)
{
    const struct cursor *cursor = &viewer->view.cursor;
    bool takes_end = is_end && cursor->event.profile && cursor->time_ns == cursor->span.start_ns;
    if (!is_end && viewer->has_range[0])
        viewer->has_range[1] = false;
    viewer->has_range[is_end] = true;
    viewer->range_ns[is_end] = takes_end ? cursor->span.end_ns : cursor->time_ns;
}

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
    if (viewer->kernels)
        kernels_add_place(&name, viewer);
    else if (bookmark.kind == BOOKMARK_ITERATION)
        iteration_add_label(&name, viewer->iterations, iterations_meant(viewer).first);
    else if (bookmark.kind == BOOKMARK_RANGE)
        buffer_add(&name, duration_text(span_length(bookmark.span)).text);
    else if (event.profile)
        event_add_shown_name(&name, event, false);
    buffer_cut(&name, text_fitting(buffer_text(&name), LONGEST_DEFAULT, false));
    text_add_clean(out, buffer_text(&name), false);
    if (bookmark.kind != BOOKMARK_ITERATION && !viewer->kernels)
        buffer_format(out, "%s%s", out->count ? " at " : "",
                      duration_text_in(bookmark.span.start_ns, SECOND_NS, MILLISECOND_NS).text);

    struct error ignored;
    size_t length = out->count;
    for (int copy = 2;
         named_store_find(&viewer->stores[STORE_BOOKMARKS], buffer_text(out), &ignored); copy++) {
        buffer_cut(out, length);
        buffer_format(out, " (%d)", copy);
    }
    buffer_free(&name);
}

static bool accept_name(struct viewer *viewer, const char *text, struct error *error)
{
    struct bookmark bookmark = here(viewer);
    struct buffer name = {0};
    if (*text_skip_spaces(text))
        buffer_add(&name, text);
    else
        add_default_name(&name, viewer);
    if (bookmark.kind == BOOKMARK_RANGE) /* an end that followed the cursor stays where it is */
        viewer_set_range(viewer, bookmark.span);
    /* A part does not know how many iterations came before it. */
    if (viewer->request->load.partial)
        bookmark =
            (struct bookmark){.kind = span_length(bookmark.span) ? BOOKMARK_RANGE : BOOKMARK_POINT,
                              .span = bookmark.span};
    bool saved = bookmark_save(&viewer->stores[STORE_BOOKMARKS], name.at, "", &bookmark,
                               state_store(viewer), error) ||
                 error_context(error, "not saved");
    stores_changed(viewer);
    if (saved) {
        viewer_stand_on(viewer, name.at);
        viewer_say(viewer, "◆ saved '%s'%s · %s adds a note · %s copies the command that opens it",
                   name.at, viewer->request->is_scratch ? " until the demo ends" : "",
                   viewer_key_for(viewer, ACTION_NOTE).text,
                   viewer_key_for(viewer, ACTION_COPY).text);
    }
    buffer_free(&name);
    return saved;
}

static const struct question name_question = {
    .label = "bookmark: ", .hint = "a name", .accept = accept_name};

static void step(struct viewer *viewer, bool forward)
{
    const struct named_store *store = &viewer->stores[STORE_BOOKMARKS];
    const struct stored_item *current = viewer_bookmark(viewer);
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
    state_show_bookmark(viewer, &store->items.at[(next + count - !forward) % count], true);
}

bool bookmarks_act(struct viewer *viewer, enum action action)
{
    struct buffer name = {0};
    switch (action) {
    case ACTION_BOOKMARK:
        viewer_poll(viewer);
        add_default_name(&name, viewer);
        prompt_open(&viewer->prompt, &name_question, buffer_text(&name));
        buffer_free(&name);
        return true;
    case ACTION_PREVIOUS_BOOKMARK:
    case ACTION_NEXT_BOOKMARK:
        viewer_poll(viewer);
        step(viewer, action == ACTION_NEXT_BOOKMARK);
        return true;
    case ACTION_RANGE_START:
    case ACTION_RANGE_END:
        mark_range(viewer, action == ACTION_RANGE_END);
        return true;
    case ACTION_JUMP_BACK:
        if (!state_jump_back(viewer))
            viewer_warn(viewer, "there is nowhere to jump back to");
        return true;
    default:
        return false;
    }
}
