#include "trace/event.h"

#include <inttypes.h>

#include "base/sort.h"
#include "trace/names.h"

void event_add_full_name(struct buffer *out, struct event event)
{
    const struct event_class *event_class = event_class_of(event);
    const char *name = profile_string(event.profile, event_class->full_name);
    if (event_class->flags & (CLASS_HAS_SEQ | CLASS_HAS_OP_ID)) {
        union side side = event.profile->sides.at[event.id];
        size_t head = strnlen(name, event_class->range.counters_at);
        buffer_add_bytes(out, name, head);
        name += head;
        name_add_counters(out, event_class->flags, side);
    }
    buffer_add(out, name);
}

void event_add_shown_name(struct buffer *out, struct event event, bool full)
{
    size_t before = out->count;
    if (full)
        event_add_full_name(out, event);
    else
        buffer_add(out, event_name(event));
    if (out->count == before)
        buffer_add(out, "(unnamed)");
}

static uint32_t owner_of(struct event event)
{
    return event.profile->owners.at[slices_track_of(&event.profile->events, event.id)].owner;
}

const struct stream *event_stream(struct event event)
{
    return event_is_gpu_work(event) ? &event.profile->streams.at[owner_of(event)] : NULL;
}

uint32_t event_thread(struct event event)
{
    if (event_is_gpu_work(event))
        event = event_link(event);
    return event.profile ? owner_of(event) : NONE;
}

static bool is_cuda(struct event event)
{
    return event_is_gpu_work(event) || event.id >= event.profile->facts.role_end[ROLE_MARKS];
}

struct event event_link(struct event event)
{
    return is_cuda(event) ? event_in(event.profile, event.profile->sides.at[event.id].cuda.link)
                          : NO_EVENT;
}

uint32_t event_correlation(struct event event)
{
    return is_cuda(event) ? event.profile->sides.at[event.id].cuda.correlation : NONE;
}

/* Reads the whole number after `member`, a quoted name and a colon, in a range's JSON payload. */
static bool read_member(struct event range, const char *member, uint64_t *value)
{
    const char *json =
        strstr(profile_string(range.profile, event_class_of(range)->range.payload_text), member);
    char *end = NULL;
    if (!json)
        return false;
    *value = strtoull(json + strlen(member), &end, 10);
    return end > json + strlen(member);
}

int64_t event_message_bytes(struct event range)
{
    uint64_t bytes = 0;
    if (event_class_of(range)->range.payload_kind == PAYLOAD_MESSAGE)
        return range.profile->sides.at[range.id].integer;
    return read_member(range, "\"" MESSAGE_SIZE_ENTRY "\":", &bytes) ? (int64_t)bytes : -1;
}

struct message_route event_message_route(struct event range)
{
    struct message_route route = event_class_of(range)->range.route;
    uint64_t value = 0;
    if (read_member(range, "\"" COMMUNICATOR_ENTRY "\":", &value) && value)
        route.communicator = communicator_hash(value);
    if (read_member(range, "\"" PEER_ENTRY "\":", &value))
        route.peer = (uint32_t)value + 1;
    return route;
}

struct message event_message(struct event event)
{
    const struct event_class *own = event_class_of(event);
    uint32_t id = own->kind == EVENT_KERNEL  ? own->kernel.message
                  : own->kind == EVENT_RANGE ? own->range.message
                                             : 0;
    if (id)
        return event.profile->messages.at[id - 1];
    if (own->kind == EVENT_RANGE && event_means(event, MEANS_NCCL))
        return (struct message){event_message_bytes(event), event_message_route(event),
                                own->meaning.operation, 0};
    return (struct message){.bytes = -1};
}

bool event_add_payload(struct buffer *out, struct event event)
{
    const struct event_class *event_class = event_class_of(event);
    union side side = event.profile->sides.at[event.id];
    switch (is_cuda(event) ? PAYLOAD_NONE : event_class->range.payload_kind) {
    case PAYLOAD_UNSIGNED:
        buffer_format(out, "%" PRIu64, (uint64_t)side.integer);
        return true;
    case PAYLOAD_SIGNED:
        buffer_format(out, "%" PRId64, side.integer);
        return true;
    case PAYLOAD_REAL:
        /* A value that a float holds exactly was most likely recorded as one. */
        buffer_format(out, "%.*g", (double)(float)side.real == side.real ? 7 : 15, side.real);
        return true;
    case PAYLOAD_TEXT:
    case PAYLOAD_SHAPES:
        buffer_add(out, profile_string(event.profile, event_class->range.payload_text));
        return true;
    case PAYLOAD_MESSAGE:
        buffer_format(out, "a message of %s", number_bytes(side.integer).text);
        return true;
    case PAYLOAD_BINARY:
        buffer_format(out, "%s of binary data", number_bytes(side.integer).text);
        return true;
    default:
        return false;
    }
}

uint32_t launched_seek(const struct profile *profile, struct index_range launched, int64_t time_ns)
{
    uint32_t low = launched.first;
    uint32_t high = launched.first + launched.count;
    /* The answer is mostly near the start, so look there first. */
    for (uint32_t reach = 1; reach < high - low; reach *= 2) {
        if (event_launch_ns((struct event){profile, profile->launched.at[low + reach]}) >= time_ns)
            high = low + reach;
        else
            low += reach;
    }
    bisect(low, high,
           event_launch_ns((struct event){profile, profile->launched.at[low]}) < time_ns);
    return low;
}
