#include "trace/stored.h"

#include "base/text.h"
#include "trace/pileup.h"

static void store_id(json_t *object, const char *key, uint32_t id)
{
    json_object_set_new(object, key, id == NONE ? json_null() : json_integer(id));
}

static uint32_t restore_id(const json_t *object, const char *key, uint32_t otherwise)
{
    int64_t id = 0;
    return document_get_integer(object, key, &id) && id >= 0 && id < NONE ? (uint32_t)id
                                                                          : otherwise;
}

void store_span(json_t *object, struct span span)
{
    json_object_set_new(object, "start_ns", json_integer(span.start_ns));
    json_object_set_new(object, "end_ns", json_integer(span.end_ns));
}

bool restore_time(const json_t *object, const char *key, int64_t *time_ns)
{
    int64_t value = 0;
    bool valid = document_get_integer(object, key, &value) && value >= -TIME_LIMIT_NS - 1 &&
                 value <= TIME_LIMIT_NS + 1;
    *time_ns = valid ? value : *time_ns;
    return valid;
}

bool restore_span(const json_t *object, struct span *span)
{
    return restore_time(object, "start_ns", &span->start_ns) &&
           restore_time(object, "end_ns", &span->end_ns) && span_exists(*span);
}

void store_thread(json_t *object, const struct profile *profile, uint32_t thread)
{
    const struct thread *own = &profile->threads.at[thread];
    store_id(object, "pid", profile->processes.at[own->process].pid);
    store_id(object, "tid", own->tid);
}

uint32_t restore_thread(const json_t *object, const struct profile *profile)
{
    uint32_t pid = restore_id(object, "pid", NONE);
    uint32_t tid = restore_id(object, "tid", NONE);
    for (uint32_t i = 0; i < profile->threads.count; i++)
        if (profile->threads.at[i].tid == tid &&
            profile->processes.at[profile->threads.at[i].process].pid == pid)
            return i;
    return NONE;
}

void store_stream(json_t *object, const struct profile *profile, uint32_t stream)
{
    const struct stream *own = &profile->streams.at[stream];
    store_id(object, "gpu", profile->gpus.at[own->gpu].number);
    store_id(object, "pid", profile->processes.at[own->process].pid);
    store_id(object, "context", own->context);
    store_id(object, "stream", own->id);
}

uint32_t restore_gpu(const json_t *object, const struct profile *profile)
{
    uint32_t number = restore_id(object, "gpu", NONE);
    for (uint32_t i = 0; i < profile->gpus.count; i++)
        if (profile->gpus.at[i].number == number)
            return i;
    return NONE;
}

uint32_t restore_stream(const json_t *object, const struct profile *profile)
{
    struct stream wanted = {.gpu = restore_gpu(object, profile),
                            .context = restore_id(object, "context", NONE),
                            .id = restore_id(object, "stream", NONE)};
    uint32_t pid = restore_id(object, "pid", NONE);
    for (uint32_t i = 0; i < profile->streams.count; i++) {
        const struct stream *own = &profile->streams.at[i];
        if (own->gpu == wanted.gpu && own->context == wanted.context && own->id == wanted.id &&
            profile->processes.at[own->process].pid == pid)
            return i;
    }
    return NONE;
}

const struct profile *restore_profile(const json_t *object, const struct trace *trace)
{
    uint32_t file = restore_id(object, "rank", 0);
    return json_is_object(object) && file < trace->profiles.count ? trace->profiles.at[file] : NULL;
}

/* The tracks that events of a kind lie on, for the stream or the thread that `object` names. */
static struct index_range tracks_for(const json_t *object, const struct profile *profile,
                                     enum event_kind kind)
{
    uint32_t owner =
        kind_is_gpu_work(kind) ? restore_stream(object, profile) : restore_thread(object, profile);
    if (owner == NONE)
        return (struct index_range){0};
    return kind_is_gpu_work(kind) ? profile->streams.at[owner].tracks
                                  : profile->threads.at[owner].tracks[event_kinds[kind].role];
}

/* The events of some tracks that have just that span, in the order of their ids. */
static vec_u32 twins_of(const struct profile *profile, struct index_range tracks, struct span span)
{
    vec_u32 twins = {0};
    struct span first_moment = {span.start_ns, span.start_ns + 1};
    if (tracks_pile_up(tracks) && profile->owners.at[tracks.first].role != ROLE_WORK) {
        pileup_touching(profile, tracks, first_moment, &twins);
    } else {
        for (uint32_t i = 0; i < tracks.count; i++) {
            struct track whole = profile_track(profile, tracks.first + i);
            struct track track = track_within(&whole, first_moment);
            for (uint32_t id = track.first; id < track.end; id++)
                vec_push(&twins, id);
        }
    }
    size_t count = 0;
    vec_each (id, &twins) {
        struct span own = event_span((struct event){profile, *id});
        if (own.start_ns == span.start_ns && own.end_ns == span.end_ns)
            twins.at[count++] = *id;
    }
    twins.count = count;
    return twins;
}

json_t *store_event(struct event event)
{
    enum { LONGEST_NAME = 120 };
    if (!event.profile)
        return json_null();
    const struct profile *profile = event.profile;
    char *name =
        memory_text_part(event_name(event), text_fitting(event_name(event), LONGEST_NAME, false));
    json_t *object = json_pack("{sssosI}", "kind", kind_keys[event_kind(event)], "name",
                               document_text(name), "rank", (json_int_t)profile->file_index);
    free(name);
    store_span(object, span_shifted(event_span(event), -profile->refinement_ns));
    if (event_is_gpu_work(event))
        store_stream(object, profile, (uint32_t)(event_stream(event) - profile->streams.at));
    else
        store_thread(object, profile, event_thread(event));
    vec_u32 twins =
        twins_of(profile, tracks_for(object, profile, event_kind(event)), event_span(event));
    uint32_t twin = 0;
    vec_each (id, &twins)
        twin += *id < event.id;
    vec_free(&twins);
    store_id(object, "twin", twin);
    return object;
}

struct event restore_event(const json_t *object, const struct trace *trace)
{
    const struct profile *profile = restore_profile(object, trace);
    enum event_kind kind = 0;
    while (kind < EVENT_KINDS && !text_same(document_get_text(object, "kind", ""), kind_keys[kind]))
        kind++;
    struct span span = {0};
    if (!profile || kind == EVENT_KINDS || !restore_span(object, &span))
        return NO_EVENT;
    span = span_shifted(span, profile->refinement_ns);
    uint32_t twin = restore_id(object, "twin", 0);
    vec_u32 twins = twins_of(profile, tracks_for(object, profile, kind), span);
    struct event event = event_in(profile, twin < twins.count ? twins.at[twin] : NONE);
    vec_free(&twins);
    return event.profile && event_kind(event) == kind ? event : NO_EVENT;
}

static const char *const heading_kinds[] = {
    [HEADING_THREAD] = "thread", [HEADING_OUTSIDE] = "outside", [HEADING_NO_LAUNCH] = "no_launch"};

json_t *store_node(const struct profile *profile, uint32_t node)
{
    const struct heading *heading = range_tree_heading(profile, node);
    if (!heading)
        return store_event(range_tree_event(profile, node));
    json_t *object = json_pack("{sssI}", "kind", heading_kinds[heading->kind], "rank",
                               (json_int_t)profile->file_index);
    if (heading->thread != NONE)
        store_thread(object, profile, heading->thread);
    return object;
}

uint32_t restore_node(const json_t *object, const struct trace *trace)
{
    const struct profile *profile = restore_profile(object, trace);
    struct event event = restore_event(object, trace);
    if (event.profile || !profile)
        return event.profile ? range_tree_node_for(event) : NONE;
    uint32_t thread = restore_thread(object, profile);
    vec_each (heading, &profile->range_tree.headings)
        if (text_same(document_get_text(object, "kind", ""), heading_kinds[heading->kind]) &&
            (heading->thread == NONE || heading->thread == thread))
            return heading->node;
    return NONE;
}
