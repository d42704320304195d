#include "digest_calls.h"

#include "base/sort.h"
#include "job/collective.h"

/* A send and its receive need one signature, whatever their own names. */
#define SEND_RECV_KERNEL "ncclDevKernel_SendRecv"

struct call_list {
    const struct profile *profile;
    struct span window;
    bool reads_ranges;
    bool has_communicators;
    struct collective_memo memo;
    struct interner queues;
    vec_calls calls;
};

static uint8_t kind_of(enum collective_type operation)
{
    switch (operation) {
    case COLLECTIVE_SEND:
        return CALL_SEND;
    case COLLECTIVE_RECV:
        return CALL_RECEIVE;
    case COLLECTIVE_SEND_RECV:
        return CALL_EXCHANGE;
    default:
        return CALL_COLLECTIVE;
    }
}

static bool has_communicators(const struct profile *profile)
{
    vec_each (message, &profile->messages)
        if (message->route.communicator)
            return true;
    vec_each (event_class, &profile->classes)
        if (event_class->kind == EVENT_RANGE && (event_class->meaning.flags & MEANS_NCCL) &&
            (event_class->range.route.communicator ||
             strstr(profile_string(profile, event_class->range.payload_text), COMMUNICATOR_ENTRY)))
            return true;
    return false;
}

static void add_kernel(struct call_list *list, struct event kernel, uint32_t stream)
{
    const struct event_class *event_class = event_class_of(kernel);
    const uint32_t queue[] = {stream, event_class->kernel.grid[0]};
    struct digest_call call = {.span = event_span(kernel),
                               .event = kernel.id,
                               .queue = (uint8_t)intern(&list->queues, queue, sizeof queue),
                               .kind = kind_of(event_class->meaning.operation)};
    bool is_one_way = call.kind == CALL_SEND || call.kind == CALL_RECEIVE;
    call.signature = signature_of(is_one_way ? SEND_RECV_KERNEL : event_name(kernel));
    if (list->reads_ranges && (call.kind != CALL_COLLECTIVE || list->has_communicators)) {
        struct collective collective = collective_of_next(&list->memo, kernel);
        call.communicator = collective.route.communicator;
        call.peer = (uint8_t)collective.route.peer;
        call.kind = kind_of(collective.operation);
    }
    vec_push(&list->calls, call);
}

/*
 * An all-to-all runs as a SendRecv kernel, and only the ranges around its launch say so. The
 * kernels whose launches precede the capture are taken to be like the next of their queue.
 */
static void infer_unlaunched(struct call_list *list, size_t first)
{
    for (size_t i = list->calls.count; i > first + 1; i--) {
        const struct digest_call *next = &list->calls.at[i - 1];
        struct digest_call *call = &list->calls.at[i - 2];
        if (call->signature == next->signature && call->queue == next->queue &&
            next->kind == CALL_COLLECTIVE &&
            !event_link((struct event){list->profile, call->event}).profile)
            call->kind = CALL_COLLECTIVE;
    }
}

static void add_kernels(struct call_list *list, uint32_t stream)
{
    const struct profile *profile = list->profile;
    struct index_range tracks = profile->streams.at[stream].tracks;
    size_t first = list->calls.count;
    for (uint32_t number = tracks.first; number < tracks.first + tracks.count; number++) {
        struct track whole = profile_track(profile, number);
        struct track part = track_within(&whole, list->window);
        for (uint32_t id = part.first; id < part.end; id++)
            if (event_class_of((struct event){profile, id})->activity == ACTIVITY_NCCL)
                add_kernel(list, (struct event){profile, id}, stream);
    }
    infer_unlaunched(list, first);
}

vec_calls digest_list_calls(const struct profile *profile, uint32_t gpu, struct span window,
                            bool kernels_only)
{
    struct call_list list = {.profile = profile, .window = window};
    struct index_range streams = profile->gpus.at[gpu].streams;
    list.reads_ranges = !kernels_only && !profile->facts.is_work_only;
    list.has_communicators = list.reads_ranges && has_communicators(profile);
    for (uint32_t i = 0; i < streams.count; i++)
        add_kernels(&list, streams.first + i);
    vec_each (thread, &profile->threads)
        if (!kernels_only && profile->processes.at[thread->process].rank_gpu == gpu)
            digest_add_mpi_calls(&list.calls, profile, thread, window);
    vec_sort_by(call, &list.calls, call->span.end_ns);
    intern_free(&list.queues);
    return list.calls;
}
