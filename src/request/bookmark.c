#include "request/bookmark.h"

#include "trace/stored.h"

const char *bookmark_kind_name(enum bookmark_kind kind)
{
    static const char *const names[] = {"point", "range", "iteration"};
    return names[kind];
}

struct bookmark bookmark_of(const struct stored_item *item)
{
    struct bookmark bookmark = {0};
    struct value *first = &bookmark.first;
    restore_span(item->document, &bookmark.span);
    first->known =
        document_get_integer(item->document, "iteration", &first->integer) && first->integer >= 0;
    bookmark.last = *first;
    document_get_integer(item->document, "last_iteration", &bookmark.last.integer);
    bool is_iteration = text_same(document_get_text(item->document, "kind", ""), "iteration");
    bookmark.kind = is_iteration                 ? BOOKMARK_ITERATION
                    : span_length(bookmark.span) ? BOOKMARK_RANGE
                                                 : BOOKMARK_POINT;
    return bookmark;
}

struct bookmark bookmark_of_iterations(const struct iterations *iterations, struct index_range run)
{
    return (struct bookmark){BOOKMARK_ITERATION, iterations_extent(iterations, run),
                             value_of_step(&iterations->names, run.first),
                             value_of_step(&iterations->names, run.first + run.count - 1)};
}

/* A bookmark of steps ends with their periods or, if it was stored so, with their ranges. */
struct index_range bookmark_find_iterations(const struct bookmark *bookmark,
                                            const struct iterations *iterations)
{
    uint32_t first = iterations_before(iterations, bookmark->span.start_ns);
    struct index_range by_ranges = {0};
    int64_t end_ns = INT64_MIN;
    if (bookmark->kind != BOOKMARK_ITERATION || first == iterations->all.count ||
        iterations->all.at[first].span.start_ns != bookmark->span.start_ns)
        return by_ranges;
    for (uint32_t i = first;
         i < iterations->all.count && iterations->all.at[i].span.start_ns <= bookmark->span.end_ns;
         i++) {
        end_ns = MAX(end_ns, iterations_extent(iterations, (struct index_range){i, 1}).end_ns);
        if (end_ns == bookmark->span.end_ns)
            return (struct index_range){first, i - first + 1};
        if (!by_ranges.count && iterations->all.at[i].span.end_ns == bookmark->span.end_ns)
            by_ranges = (struct index_range){first, i - first + 1};
    }
    return by_ranges;
}

bool bookmark_save(struct named_store *store, const char *name, const char *note,
                   const struct bookmark *bookmark, json_t *view, struct error *error)
{
    json_t *content = json_pack("{soss}", "note", document_text(note), "kind",
                                bookmark_kind_name(bookmark->kind));
    store_span(content, bookmark->span);
    json_object_set_new(content, "iteration",
                        bookmark->first.known ? json_integer(bookmark->first.integer)
                                              : json_null());
    if (bookmark->last.known && bookmark->last.integer != bookmark->first.integer)
        json_object_set_new(content, "last_iteration", json_integer(bookmark->last.integer));
    json_object_set_new(content, "view", view);
    bool saved = named_store_add(store, name, content, error);
    json_decref(content);
    return saved;
}

static void take_first(void *context, struct event work)
{
    struct event *first = context;
    if (!first->profile || event_order(work, *first) < 0)
        *first = work;
}

void iterations_show(struct view *view, const struct iterations *iterations, struct index_range run)
{
    struct span window = iterations_window(iterations, run);
    const struct iteration *first = &iterations->all.at[run.first];
    struct event work = NO_EVENT;
    view_fit(view, window);
    view->cursor.event = NO_EVENT;
    view_go_to_time(view, window.start_ns);
    for (uint32_t i = 0; i < first->thread_steps.count && !view->cursor.event.profile; i++) {
        const struct thread_step *thread_step =
            &iterations->thread_steps.at[first->thread_steps.first + i];
        struct event event = {thread_step->profile, thread_step->event};
        if (event_span(event).start_ns >= window.start_ns)
            view_select_in_scope(view, event);
    }
    if (!view->cursor.event.profile)
        iteration_each_work(iterations, run.first, take_first, &work);
    if (work.profile)
        view_select_in_scope(view, work);
}

void bookmark_show(struct view *view, const struct stored_item *item,
                   const struct iterations *iterations)
{
    const json_t *state = json_object_get(item->document, "view");
    struct bookmark bookmark = bookmark_of(item);
    struct index_range run = bookmark_find_iterations(&bookmark, iterations);
    if (json_object_get(state, "window")) {
        view_restore(view, state);
    } else if (run.count) {
        iterations_show(view, iterations, run);
    } else {
        if (bookmark.kind != BOOKMARK_POINT)
            view_show(view, bookmark.span);
        view_go_to_time(view, bookmark.span.start_ns);
        view->cursor.event = NO_EVENT;
    }
}
