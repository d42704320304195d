#include "job/collective.h"

#include "trace/replay.h"

/* The calls of one launch. Sends and receives are the same messages, so the larger sum counts. */
struct calls {
    enum collective_type operation;
    int64_t bytes[2]; /* received, and all else */
    struct message_route route;
    bool has_sizes;
    bool lacks_sizes;
};

static bool is_point_to_point(enum collective_type operation)
{
    return operation == COLLECTIVE_SEND || operation == COLLECTIVE_RECV ||
           operation == COLLECTIVE_SEND_RECV;
}

static void add_call(struct calls *calls, struct event range)
{
    struct message message = event_message(range);
    enum collective_type operation = message.operation;
    int64_t bytes = message.bytes;
    int64_t *sum = &calls->bytes[operation != COLLECTIVE_RECV];
    *sum = number_add(*sum, MAX(bytes, 0));
    calls->has_sizes |= bytes >= 0;
    calls->lacks_sizes |= bytes < 0;
    struct message_route route = message.route;
    if (calls->operation && route.communicator != calls->route.communicator)
        route.communicator = 0;
    if (calls->operation && route.peer != calls->route.peer)
        route.peer = 0;
    calls->route = route;
    if (!calls->operation || calls->operation == operation)
        calls->operation = operation;
    else if (is_point_to_point(operation) && is_point_to_point(calls->operation))
        calls->operation = COLLECTIVE_SEND_RECV;
    else
        calls->operation = COLLECTIVE_GROUP;
}

/* Grouped calls launch inside ncclGroupEnd. They are its siblings, back to the matching start. */
static void add_group(struct calls *calls, const struct profile *profile, uint32_t end)
{
    enum { MOST_NODES = 100000 };
    const uint32_t *depth = profile->range_tree.forest.depth.at;
    int open = 1;
    for (uint32_t node = end;
         open && node-- > 0 && depth[node] >= depth[end] && end - node < MOST_NODES;) {
        struct event range = range_tree_event(profile, node);
        open += event_means(range, MEANS_GROUP_END) - event_means(range, MEANS_GROUP_START);
        if (event_means(range, MEANS_NCCL) && event_kind(range) == EVENT_RANGE)
            add_call(calls, range);
    }
}

struct collective collective_of(struct event kernel)
{
    const struct profile *profile = kernel.profile;
    struct collective collective = {.bytes = -1};
    struct calls calls = {0};
    enum collective_type by_pytorch = COLLECTIVE_NONE;
    struct message recorded = event_message(kernel);
    vec_u32 path = {0};
    range_tree_path(kernel, &path);
    for (size_t i = path.count; i-- > 0;) {
        struct event range = {profile, path.at[i]};
        uint32_t node = profile->range_tree.node.at[range.id];
        if (!by_pytorch && event_means(range, MEANS_PYTORCH_COLLECTIVE))
            by_pytorch = event_class_of(range)->meaning.operation;
        /* An operator's record is around the plainer range of its backend. */
        if (!recorded.route.communicator && !event_message(kernel).operation &&
            event_class_of(range)->range.message && !event_means(range, MEANS_NCCL))
            recorded = event_message(range);
        if (event_means(range, MEANS_COMPILED))
            collective.context = "compiled";
        if (calls.operation)
            continue;
        if (event_means(range, MEANS_GROUP_END))
            add_group(&calls, profile, node);
        else if (event_means(range, MEANS_NCCL))
            add_call(&calls, range);
        if (calls.has_sizes && !calls.lacks_sizes) {
            struct tally all = tally_all(profile);
            uint32_t kernels = tally_of(&all, node).kernels;
            collective.bytes = MAX(calls.bytes[0], calls.bytes[1]) / MAX(kernels, 1);
        }
    }
    vec_free(&path);
    enum collective_type operation = event_class_of(kernel)->meaning.operation;
    collective.source = NAMED_BY_KERNEL;
    if (recorded.operation && !calls.operation) {
        by_pytorch = recorded.operation;
        collective.bytes = recorded.bytes;
        calls.route = recorded.route;
    }
    if (by_pytorch) {
        operation = by_pytorch;
        collective.source = NAMED_BY_PYTORCH;
        collective.context = collective.context ? collective.context : "eager";
    } else if (calls.operation) {
        operation = calls.operation;
        collective.source = NAMED_BY_NCCL;
    }
    collective.operation = operation;
    collective.route = calls.route;
    return collective;
}

struct collective collective_of_next(struct collective_memo *memo, struct event kernel)
{
    const struct profile *profile = kernel.profile;
    uint32_t parent = range_tree_parent(profile, range_tree_node_for(kernel));
    struct event range = NO_EVENT;
    if (parent != NONE && replay_link(profile, kernel.id) == NONE &&
        !event_message(kernel).operation)
        range = range_tree_member(profile, parent);
    if (!range.profile || !event_equals(range, memo->range))
        memo->collective = collective_of(kernel);
    memo->range = memo->collective.source == NAMED_BY_KERNEL ? NO_EVENT : range;
    return memo->collective;
}
