/*
 * The MPI calls in which a rank waits for others. A broadcast or a gather lets some ranks go early,
 * and is left out. A non-blocking receive is the wait that completes it.
 */
#include "base/sort.h"
#include "digest_calls.h"

/* A send and its receive need one signature. */
#define SEND_RECV_CALL "MPI_Sendrecv"

enum mpi_use {
    MPI_IS_CALL,
    MPI_POSTS_SEND,
    MPI_POSTS_RECEIVE,
    MPI_WAITS_FOR_ONE,
    MPI_WAITS_FOR_ALL
};

static const struct mpi_function {
    const char *name;
    enum call_kind kind;
    enum mpi_use use;
} functions[] = {
    {"MPI_Allgather", CALL_COLLECTIVE, MPI_IS_CALL},
    {"MPI_Allgatherv", CALL_COLLECTIVE, MPI_IS_CALL},
    {"MPI_Allreduce", CALL_COLLECTIVE, MPI_IS_CALL},
    {"MPI_Alltoall", CALL_COLLECTIVE, MPI_IS_CALL},
    {"MPI_Alltoallv", CALL_COLLECTIVE, MPI_IS_CALL},
    {"MPI_Barrier", CALL_COLLECTIVE, MPI_IS_CALL},
    {"MPI_Reduce_scatter", CALL_COLLECTIVE, MPI_IS_CALL},
    {"MPI_Reduce_scatter_block", CALL_COLLECTIVE, MPI_IS_CALL},
    {"MPI_Send", CALL_SEND, MPI_IS_CALL},
    {"MPI_Ssend", CALL_SEND, MPI_IS_CALL},
    {"MPI_Recv", CALL_RECEIVE, MPI_IS_CALL},
    {"MPI_Isend", CALL_SEND, MPI_POSTS_SEND},
    {"MPI_Irecv", CALL_RECEIVE, MPI_POSTS_RECEIVE},
    {"MPI_Wait", CALL_RECEIVE, MPI_WAITS_FOR_ONE},
    {"MPI_Waitall", CALL_RECEIVE, MPI_WAITS_FOR_ALL},
};

/* What a thread has begun since its last wait. */
struct requests {
    vec_calls receives;
    size_t sends;
};

static const struct mpi_function *function_of(struct event event)
{
    for (size_t i = 0; i < LENGTH(functions); i++)
        if (!strcmp(event_name(event), functions[i].name))
            return &functions[i];
    return NULL;
}

/* The profile does not keep which requests a wait is for, so it must be plain from their order. */
static void complete(vec_calls *calls, struct requests *requests, struct event wait,
                     bool is_for_all)
{
    bool is_plain = is_for_all || requests->receives.count + requests->sends == 1;
    for (size_t i = 0; is_plain && i < requests->receives.count; i++) {
        vec_push(calls, requests->receives.at[i]);
        vec_last(calls)->span = event_span(wait);
        vec_last(calls)->event = wait.id;
    }
    requests->receives.count = requests->sends = 0;
}

static void add_call(vec_calls *calls, struct requests *requests, struct event event)
{
    const struct mpi_function *function = function_of(event);
    struct message_route route = event_class_of(event)->call.route;
    if (!function)
        return;
    if (function->use == MPI_WAITS_FOR_ONE || function->use == MPI_WAITS_FOR_ALL) {
        complete(calls, requests, event, function->use == MPI_WAITS_FOR_ALL);
        return;
    }
    bool is_message = function->kind != CALL_COLLECTIVE;
    requests->sends += function->use == MPI_POSTS_SEND;
    if (is_message && (!route.communicator || !route.peer))
        return;
    vec_calls *to = function->use == MPI_POSTS_RECEIVE ? &requests->receives : calls;
    vec_push(to, (struct digest_call){
                     .span = event_span(event),
                     .signature = signature_of(is_message ? SEND_RECV_CALL : function->name),
                     .event = event.id,
                     .communicator = route.communicator,
                     .peer = (uint8_t)route.peer,
                     .kind = (uint8_t)function->kind,
                     .is_on_host = true});
}

void digest_add_mpi_calls(vec_calls *calls, const struct profile *profile,
                          const struct thread *thread, struct span window)
{
    struct index_range tracks = thread->tracks[ROLE_MPI];
    struct requests requests = {0};
    vec_u32 events = {0};
    for (uint32_t number = tracks.first; number < tracks.first + tracks.count; number++) {
        struct track whole = profile_track(profile, number);
        struct track part = track_within(&whole, window);
        for (uint32_t id = part.first; id < part.end; id++)
            vec_push(&events, id);
    }
    vec_sort_by(id, &events, profile->events.start_ns.at[*id]);
    vec_each (id, &events)
        add_call(calls, &requests, (struct event){profile, *id});
    vec_free(&requests.receives);
    vec_free(&events);
}
