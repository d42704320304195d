/* What lanes are called. */
#include "base/text.h"
#include "trace/format.h"
#include "trace/ranks.h"
#include "view/lanes.h"

enum stream_use stream_use_of(const struct profile *profile, const struct stream *stream)
{
    enum { SAMPLES = 61 };
    struct index_range events = profile_events_of(profile, stream->tracks);
    uint32_t samples = MIN(events.count, (uint32_t)SAMPLES);
    uint32_t counts[ACTIVITY_COPY + 1] = {0};
    double times_ns[ACTIVITY_COPY + 1] = {0};
    bool is_nccl = false;
    for (uint32_t i = 0; i < samples; i++) {
        struct event work = {profile,
                             events.first + (uint32_t)((uint64_t)i * events.count / samples)};
        size_t activity = MIN(event_class_of(work)->activity, (size_t)ACTIVITY_COPY);
        counts[activity]++;
        times_ns[activity] += (double)span_length(event_span(work));
        is_nccl |= activity == ACTIVITY_NCCL && text_starts_with(event_name(work), "nccl");
    }
    if (3 * counts[ACTIVITY_COMPUTE] > 2 * samples ||
        times_ns[ACTIVITY_COMPUTE] > times_ns[ACTIVITY_NCCL] + times_ns[ACTIVITY_COPY])
        return STREAM_COMPUTE;
    if (counts[ACTIVITY_NCCL] && times_ns[ACTIVITY_NCCL] >= times_ns[ACTIVITY_COPY])
        return is_nccl ? STREAM_NCCL : STREAM_COMMUNICATION;
    return 3 * counts[ACTIVITY_COMPUTE] >= samples ? STREAM_COMPUTE : STREAM_COPIES;
}

static void add_stream_name(struct buffer *out, const struct profile *profile,
                            const struct lane *lane)
{
    static const char *const uses[] = {[STREAM_COMPUTE] = "compute",
                                       [STREAM_NCCL] = "NCCL",
                                       [STREAM_COMMUNICATION] = "comm",
                                       [STREAM_COPIES] = "copies"};
    const struct stream *stream = &profile->streams.at[lane->owner];
    const struct stream *twin = lane->twin == NONE ? stream : &profile->streams.at[lane->twin];
    buffer_format(out, "%s %u", uses[lane->use], stream->id);
    if (twin->process != stream->process)
        buffer_format(out, "@%u", profile->processes.at[stream->process].pid);
    else if (twin != stream)
        buffer_format(out, "/ctx%u", stream->context);
}

void lanes_add_name(struct buffer *out, const struct lanes *lanes, uint32_t lane)
{
    const struct lane *own = &lanes->all.at[lane];
    const struct trace *trace = lanes->selection->trace;
    const struct profile *profile = trace->profiles.at[own->file_index];
    if (lane_is_head(own) && trace->profiles.count > 1)
        buffer_format(out, "r%u ",
                      own->kind == LANE_GPU
                          ? profile_gpu_rank(profile, own->owner)
                          : profile_process_rank(profile, profile->threads.at[own->owner].process));
    if (own->kind == LANE_GPU)
        buffer_format(out, "GPU %u", profile->gpus.at[own->owner].number);
    else if (own->kind == LANE_THREAD)
        profile_add_thread_name(out, profile, own->owner);
    else if (own->kind == LANE_STREAM)
        add_stream_name(out, profile, own);
    else if (own->kind == LANE_MORE_STREAMS)
        buffer_format(out, "%u more", own->end - lane - 1);
    else
        buffer_add(out, own->series ? own->series->counter.name
                                    : profile_words(profile, lane_types[own->kind].words->name));
}

void lanes_add_lone_name(struct buffer *out, const struct lanes *lanes, uint32_t lane)
{
    const struct lane *head = &lanes->all.at[lanes_head_of(lanes, lane)];
    const struct profile *profile = lane_subset(lanes, head)->profile;
    if (head->kind == LANE_THREAD)
        buffer_format(out, "%u ", profile->threads.at[head->owner].tid);
    else if (lanes->selection->trace->profiles.count > 1)
        buffer_format(out, "r%u ", profile_gpu_rank(profile, head->owner));
    else
        buffer_format(out, "GPU%u ", profile->gpus.at[head->owner].number);
    lanes_add_name(out, lanes, lane);
}
