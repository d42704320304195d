#include "command/bookmark.h"

#include "analysis/stored.h"

const char *bookmark_kind_name(enum bookmark_kind kind)
{
    static const char *const names[] = {"point", "range", "iteration"};
    return names[kind];
}

struct bookmark bookmark_of(const struct shelved *item)
{
    struct bookmark bookmark = {0};
    int64_t first = -1;
    restore_span(item->document, &bookmark.span);
    document_get_integer(item->document, "iteration", &first);
    int64_t last = first;
    document_get_integer(item->document, "last_iteration", &last);
    if (first >= 0 && last >= first && last < NONE)
        bookmark.iterations = (struct run){(uint32_t)first, (uint32_t)(last - first + 1)};
    bool is_iteration = text_same(document_get_text(item->document, "kind", ""), "iteration") &&
                        bookmark.iterations.count;
    bookmark.kind = is_iteration                 ? BOOKMARK_ITERATION
                    : span_length(bookmark.span) ? BOOKMARK_RANGE
                                                 : BOOKMARK_POINT;
    return bookmark;
}

struct bookmark bookmark_of_iterations(const struct iterations *iterations, struct run run)
{
    const struct iteration *first = &iterations->all.at[run.first];
    return (struct bookmark){BOOKMARK_ITERATION, span_union(first->span, first[run.count - 1].span),
                             run};
}

struct run bookmark_find_iterations(const struct bookmark *bookmark,
                                    const struct iterations *iterations)
{
    struct run run = {iterations_before(iterations, bookmark->span.start_ns),
                      bookmark->iterations.count};
    if (bookmark->kind != BOOKMARK_ITERATION ||
        (uint64_t)run.first + run.count > iterations->all.count)
        return (struct run){0};
    struct span span = bookmark_of_iterations(iterations, run).span;
    return span.start_ns == bookmark->span.start_ns && span.end_ns == bookmark->span.end_ns
               ? run
               : (struct run){0};
}

bool bookmark_save(struct shelf *shelf, const char *name, const char *note,
                   const struct bookmark *bookmark, json_t *view, struct error *error)
{
    struct run run = bookmark->iterations;
    json_t *content = json_pack("{soss}", "note", document_text(note), "kind",
                                bookmark_kind_name(bookmark->kind));
    store_span(content, bookmark->span);
    json_object_set_new(content, "iteration", run.count ? json_integer(run.first) : json_null());
    if (run.count > 1)
        json_object_set_new(content, "last_iteration", json_integer(run.first + run.count - 1));
    json_object_set_new(content, "view", view);
    bool saved = shelf_add(shelf, name, content, error);
    json_decref(content);
    return saved;
}

void iterations_show(struct view *view, const struct iterations *iterations, struct run run)
{
    struct span window = span_union(iteration_window(iterations, run.first),
                                    iteration_window(iterations, run.first + run.count - 1));
    const struct iteration *first = &iterations->all.at[run.first];
    view_fit(view, window);
    view->cursor.event = NO_EVENT;
    view_go_to_time(view, first->span.start_ns);
    for (uint32_t i = 0; i < first->turns.count && !view->cursor.event.profile; i++) {
        const struct turn *turn = &iterations->turns.at[first->turns.first + i];
        view_select_in_scope(view, (struct event){turn->profile, turn->event});
    }
}

void bookmark_show(struct view *view, const struct shelved *item,
                   const struct iterations *iterations)
{
    const json_t *state = json_object_get(item->document, "view");
    struct bookmark bookmark = bookmark_of(item);
    struct run run = bookmark_find_iterations(&bookmark, iterations);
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
