#include "trace/stream_calls.h"

#include "base/sort.h"

const struct stream_call *stream_call_of(struct event call)
{
    if (!call.profile)
        return NULL;
    const struct stream_call *all = call.profile->stream_calls.at;
    size_t count = call.profile->stream_calls.count;
    size_t i = 0;
    bisect(i, count, all[i].call < call.id);
    return i < count && all[i].call == call.id ? &all[i] : NULL;
}
