#include "graph/path_cover.h"

static int64_t covered_until(const struct cover *cover, int64_t time_ns)
{
    size_t begun = spans_begun(&cover->spans, time_ns);
    if (!begun)
        return 0;
    struct span last = cover->spans.at[begun - 1];
    return cover->before_ns.at[begun - 1] + MIN(time_ns, last.end_ns) - last.start_ns;
}

int64_t cover_ns(const struct cover *cover, struct span window)
{
    return covered_until(cover, window.end_ns) - covered_until(cover, window.start_ns);
}

static void cover_add(struct cover *cover, struct span span)
{
    struct span *last = cover->spans.count ? vec_last(&cover->spans) : NULL;
    if (last && last->end_ns == span.start_ns) {
        last->end_ns = span.end_ns;
        return;
    }
    int64_t before_ns = last ? *vec_last(&cover->before_ns) + span_length(*last) : 0;
    vec_push(&cover->before_ns, before_ns);
    vec_push(&cover->spans, span);
}

static void cover_free(struct cover *cover)
{
    vec_free(&cover->spans);
    vec_free(&cover->before_ns);
}

static void add_owner(struct path_cover *path, const struct leg *leg, enum cover_owner owner,
                      uint32_t index)
{
    const uint32_t key[] = {leg->profile->file_index, owner, index};
    cover_add(map_at(&path->owners, key, sizeof key, (struct cover){0}), leg->span);
}

static void take_leg(void *context, const struct leg *leg)
{
    struct path_cover *path = context;
    const char *kind = leg_kind(leg);
    cover_add(&map_at(&path->kinds, kind, strlen(kind), (struct kind_cover){.kind = kind})->cover,
              leg->span);
    if (leg->work.profile) {
        const struct stream *stream = event_stream(leg->work);
        add_owner(path, leg, COVER_STREAM, (uint32_t)(stream - leg->profile->streams.at));
        add_owner(path, leg, COVER_GPU, stream->gpu);
    }
    for (uint32_t thread = leg->thread; thread != NONE;
         thread = leg->profile->threads.at[thread].main_thread)
        add_owner(path, leg, COVER_THREAD, thread);
}

bool path_cover_make(struct path_cover *path, const struct graph_request *request,
                     struct error *error)
{
    struct graph graph;
    struct path_goal goal;
    struct scope scope = {.trimmed = true, .window = request->window};
    struct schedule recorded = {.graph = &graph};
    struct path_walker walker = {.schedule = &recorded, .take = take_leg, .context = path};
    *path = (struct path_cover){.span = request->window};
    bool is_made = path_open(&graph, &goal, *request, &scope, error);
    if (is_made && span_length(goal.span))
        path_walk(&walker, goal);
    path_walker_free(&walker);
    graph_free(&graph);
    return is_made;
}

void path_cover_free(struct path_cover *path)
{
    vec_each (cover, &path->owners)
        cover_free(cover);
    vec_each (kind, &path->kinds)
        cover_free(&kind->cover);
    map_free(&path->owners);
    map_free(&path->kinds);
    *path = (struct path_cover){0};
}

const struct cover *path_cover_of(const struct path_cover *path, const struct profile *profile,
                                  enum cover_owner owner, uint32_t index)
{
    const uint32_t key[] = {profile->file_index, owner, index};
    uint32_t found = intern_find(&path->owners.keys, key, sizeof key);
    return found == NONE ? NULL : &path->owners.at[found];
}
