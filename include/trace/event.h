/* One event of one profile. */
#pragma once

#include "trace/profile.h"

struct event {
    const struct profile *profile; /* NULL for no event */
    uint32_t id;
};

#define NO_EVENT ((struct event){NULL, NONE})

/* No event where `id` is NONE. */
static inline struct event event_in(const struct profile *profile, uint32_t id)
{
    return id == NONE ? NO_EVENT : (struct event){profile, id};
}

static inline bool event_equals(struct event a, struct event b)
{
    return a.profile == b.profile && (!a.profile || a.id == b.id);
}

static inline const struct event_class *event_class_of(struct event event)
{
    return &event.profile->classes.at[event.profile->events.item.at[event.id]];
}

static inline enum event_kind event_kind(struct event event)
{
    return event_class_of(event)->kind;
}

/* False for no event. */
static inline bool event_means(struct event event, enum meaning_flag flag)
{
    return event.profile && (event_class_of(event)->meaning.flags & flag);
}

/* RANGE_PLAIN for no event. */
static inline enum range_role event_range_role(struct event range)
{
    return range.profile ? event_class_of(range)->meaning.range_role : RANGE_PLAIN;
}

static inline bool event_is_gpu_work(struct event event)
{
    return event.id < event.profile->facts.role_end[ROLE_WORK];
}

/* A move of managed memory, which the driver makes with no launch call: CUPTI's kinds 11 to 13. */
static inline bool event_is_migration(struct event event)
{
    const struct event_class *event_class = event_class_of(event);
    return event_class->kind == EVENT_COPY && event_class->memory.direction >= 11 &&
           event_class->memory.direction <= 13;
}

static inline struct span event_span(struct event event)
{
    return profile_shift(event.profile, slice_span(&event.profile->events, event.id));
}

/* By start, then file, then id. */
static inline int event_order(struct event a, struct event b)
{
    int order = COMPARE(event_span(a).start_ns, event_span(b).start_ns);
    order = order ? order : COMPARE(a.profile->file_index, b.profile->file_index);
    return order ? order : COMPARE(a.id, b.id);
}

static inline const char *event_name(struct event event)
{
    return profile_string(event.profile, event_class_of(event)->name);
}

/* With "#" for the numbers that count something; "" for no event. */
static inline const char *event_merged_name(struct event event)
{
    return event.profile ? profile_string(event.profile, event_class_of(event)->group) : "";
}

/* The name as it was recorded, PyTorch's counters included. */
void event_add_full_name(struct buffer *out, struct event event);

/* The short or the full name, and a stand-in for an empty one. */
void event_add_shown_name(struct buffer *out, struct event event, bool full);

/* The stream of GPU work; NULL for anything else. */
const struct stream *event_stream(struct event event);

/* The thread of a range, mark or call, or the one that launched GPU work; or NONE. */
uint32_t event_thread(struct event event);

/* For GPU work its launch call, and for a call the first work that it launched. */
struct event event_link(struct event event);

/* NONE for NVTX events, and where none was recorded. */
uint32_t event_correlation(struct event event);

/* The size of the message in the payload of one of NCCL's ranges; negative where there is none. */
int64_t event_message_bytes(struct event range);
struct message_route event_message_route(struct event range);

/* What is recorded with a kernel or a range of its message; or in NCCL's payload. */
struct message event_message(struct event event);

/* Adds an NVTX event's payload, if it has one. */
bool event_add_payload(struct buffer *out, struct event event);

/* When GPU work's launch call began; its own start where it has none. */
static inline int64_t event_launch_ns(struct event work)
{
    uint32_t call = work.profile->sides.at[work.id].cuda.link;
    return work.profile->events.start_ns.at[call == NONE ? work.id : call] +
           work.profile->offset_ns;
}

/* Of a run of the profile's `launched`, the first that is launched at `time_ns` or later. */
uint32_t launched_seek(const struct profile *profile, struct index_range launched, int64_t time_ns);
