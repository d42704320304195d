#include "job/collective.h"

#include <ctype.h>
#include <stdio.h>

#include "base/text.h"

/* "Reduce" is part of two others, and "Send" of one. */
static const char *const operations[] = {"AllGather", "ReduceScatter", "AllReduce", "AlltoAll",
                                         "Broadcast", "SendRecv",      "Reduce",    "Gather",
                                         "Scatter",   "Send",          "Recv"};

static const char *operation_in(const char *name)
{
    for (size_t i = 0; i < LENGTH(operations); i++)
        if (strcasestr(name, operations[i]))
            return strcmp(operations[i], "AlltoAll") != 0 ? operations[i] : "AllToAll";
    return NULL;
}

/* Other libraries spell them with underscores, or have words of their own. */
static const char *kernel_operation(const char *name)
{
    static const char *const words[][2] = {
        {"all_reduce", "AllReduce"},   {"cross_device_reduce", "AllReduce"},
        {"rdxn", "AllReduce"},         {"all_gather", "AllGather"},
        {"fcollect", "AllGather"},     {"reduce_scatter", "ReduceScatter"},
        {"notify", "Barrier"},         {"barrier", "Barrier"},
        {"sync_on_stream", "Barrier"}, {"dispatch", "Dispatch"},
        {"combine", "Combine"}};
    for (size_t i = 0; i < LENGTH(words); i++)
        if (strcasestr(name, words[i][0]))
            return words[i][1];
    return operation_in(name);
}

/* "nccl:all_to_all", "nccl:_reduce_scatter_base" and "nccl:all_gather_into_tensor_coalesced". */
static const char *pytorch_operation(const char *name)
{
    struct short_text joined = {0};
    size_t length = 0;
    if (!text_starts_with(name, "nccl:"))
        return NULL;
    for (; *name && length + 1 < sizeof joined.text; name++)
        if (isalpha((unsigned char)*name))
            joined.text[length++] = *name;
    return strstr(joined.text, "barrier") ? "Barrier" : operation_in(joined.text);
}

static const char *nccl_operation(const char *name)
{
    return text_starts_with(name, "nccl") && isupper((unsigned char)name[strlen("nccl")])
               ? operation_in(name)
               : NULL;
}

/* The calls of one launch. Sends and receives are the same messages, so the larger sum counts. */
struct calls {
    const char *operation;
    int64_t bytes[2]; /* received, and all else */
    bool has_sizes;
    bool lacks_sizes;
};

static void add_call(struct calls *calls, struct event range, const char *operation)
{
    int64_t bytes = event_message_bytes(range);
    bool is_pair =
        strstr("SendRecv", operation) && calls->operation && strstr("SendRecv", calls->operation);
    int64_t *sum = &calls->bytes[strcmp(operation, "Recv") != 0];
    *sum = number_add(*sum, MAX(bytes, 0));
    calls->has_sizes |= bytes >= 0;
    calls->lacks_sizes |= bytes < 0;
    calls->operation = !calls->operation || !strcmp(calls->operation, operation) ? operation
                       : is_pair                                                 ? "SendRecv"
                                                                                 : "Group";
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
        if (!range.profile || event_kind(range) != EVENT_RANGE)
            continue;
        const char *name = event_name(range);
        const char *operation = nccl_operation(name);
        open += !strcmp(name, "ncclGroupEnd") - !strcmp(name, "ncclGroupStart");
        if (operation)
            add_call(calls, range, operation);
    }
}

struct collective collective_of(struct event kernel)
{
    const struct profile *profile = kernel.profile;
    struct collective collective = {.bytes = -1};
    struct calls calls = {0};
    const char *by_pytorch = NULL;
    vec_u32 path = {0};
    range_tree_path(kernel, &path);
    for (size_t i = path.count; i-- > 0;) {
        struct event range = {profile, path.at[i]};
        const char *name = event_name(range);
        uint32_t node = profile->range_tree.node.at[range.id];
        by_pytorch = by_pytorch ? by_pytorch : pytorch_operation(name);
        if (strstr(name, "CompiledF") || strstr(name, "Torch-Compiled"))
            collective.context = "compiled";
        if (calls.operation)
            continue;
        if (!strcmp(name, "ncclGroupEnd"))
            add_group(&calls, profile, node);
        else if (nccl_operation(name))
            add_call(&calls, range, nccl_operation(name));
        if (calls.has_sizes && !calls.lacks_sizes) {
            struct tally all = tally_all(profile);
            uint32_t kernels = tally_of(&all, node).kernels;
            collective.bytes = MAX(calls.bytes[0], calls.bytes[1]) / MAX(kernels, 1);
        }
    }
    vec_free(&path);
    const char *name = by_pytorch        ? by_pytorch
                       : calls.operation ? calls.operation
                                         : kernel_operation(event_name(kernel));
    collective.source = by_pytorch        ? NAMED_BY_PYTORCH
                        : calls.operation ? NAMED_BY_NCCL
                                          : NAMED_BY_KERNEL;
    collective.context = collective.context ? collective.context : by_pytorch ? "eager" : NULL;
    snprintf(collective.name.text, sizeof collective.name.text, "%s", name ? name : "unknown");
    return collective;
}
