/* Gives each event class its three names, its activity and its meaning. */
#include <ctype.h>

#include "base/text.h"
#include "trace/builder.h"
#include "trace/kernel_names.h"
#include "trace/names.h"

struct event_class *builder_begin_class(struct builder *builder, enum event_kind kind)
{
    struct event_class *draft = &builder->namer.draft;
    memset(draft, 0, sizeof *draft); /* the padding too, since classes are compared as bytes */
    draft->kind = (uint8_t)kind;
    if (kind == EVENT_KERNEL) {
        for (size_t axis = 0; axis < 3; axis++)
            draft->kernel.grid[axis] = draft->kernel.block[axis] = NONE;
        draft->kernel.registers = draft->kernel.local_bytes = NONE;
        draft->kernel.static_shared_bytes = draft->kernel.dynamic_shared_bytes = NONE;
    } else if (kind == EVENT_COPY || kind == EVENT_MEMSET) {
        draft->memory.bytes = -1;
        draft->memory.direction = draft->memory.value = NONE;
        draft->memory.source = draft->memory.target = NONE;
    } else if (kind == EVENT_GRAPH) {
        draft->graph.id = NONE;
    } else if (kind == EVENT_RANGE || kind == EVENT_MARK) {
        draft->range.domain = draft->range.category = NONE;
        draft->range.payload_text = draft->range.end_tid = NONE;
        draft->range.arguments = draft->range.stack = NONE;
    } else {
        draft->call.bytes = -1;
    }
    return draft;
}

static struct buffer *empty_text(struct builder *builder)
{
    buffer_cut(&builder->namer.text, 0);
    return &builder->namer.text;
}

static void name_plainly(struct builder *builder, struct event_class *draft, const char *name)
{
    draft->name = draft->full_name = draft->group = builder_string(builder, name);
}

static uint32_t respell(struct builder *builder, uint32_t name,
                        void (*add)(struct buffer *out, const char *name))
{
    struct buffer *text = empty_text(builder);
    add(text, profile_string(builder->profile, name));
    return builder_string(builder, buffer_text(text));
}

/* One kernel comes with many grids, so its name is studied only for the first. */
static void name_kernel(struct builder *builder, struct event_class *draft, const char *name)
{
    const struct profile *profile = builder->profile;
    vec_u32 *firsts = &builder->namer.first_kernels;
    name_plainly(builder, draft, name);
    while (firsts->count <= draft->full_name)
        vec_push(firsts, NONE);
    if (firsts->at[draft->full_name] != NONE) {
        const struct event_class *first = &profile->classes.at[firsts->at[draft->full_name]];
        draft->name = first->name;
        draft->group = first->group;
        draft->meaning = first->meaning;
        draft->kernel.class = first->kernel.class;
    } else {
        firsts->at[draft->full_name] = (uint32_t)profile->classes.count;
        if (!(draft->flags & CLASS_NAME_MISSING)) {
            draft->name = respell(builder, draft->full_name, kernel_name_add_short);
            draft->group = respell(builder, draft->full_name, kernel_name_add_identity);
        }
        draft->meaning = meaning_of(profile, draft);
        draft->kernel.class = classifier_class_of(builder->classifier, name);
    }
    draft->activity =
        draft->kernel.class.family == FAMILY_COMMUNICATION ? ACTIVITY_NCCL : ACTIVITY_COMPUTE;
}

static void name_memory(struct builder *builder, struct event_class *draft)
{
    const char *direction = copy_direction_name(draft->memory.direction);
    struct short_text copy = short_text_of("memcpy %s", direction ? direction : "Unknown");
    name_plainly(builder, draft, draft->kind == EVENT_MEMSET ? "memset" : copy.text);
    draft->activity = ACTIVITY_COPY;
}

static void name_graph(struct builder *builder, struct event_class *draft)
{
    struct short_text numbered = short_text_of("CUDA graph %u", draft->graph.id);
    name_plainly(builder, draft, draft->graph.id == NONE ? "CUDA graph" : numbered.text);
    draft->activity = ACTIVITY_COMPUTE;
}

static void name_range(struct builder *builder, struct event_class *draft, const char *name)
{
    name_plainly(builder, draft, name);
    draft->activity = ACTIVITY_RANGE;
    if (draft->flags & CLASS_NAME_MISSING)
        return;
    /* A reader leaves PyTorch's counters in the name where a row has no room for them. */
    struct counters counters = name_find_counters(name, strlen(name));
    if (counters.flags) {
        struct buffer *text = empty_text(builder);
        buffer_add_bytes(text, name, counters.at);
        buffer_add(text, name + counters.end);
        draft->name = builder_string(builder, buffer_text(text));
    }
    draft->group = respell(builder, draft->name, name_group);
}

static void name_call(struct builder *builder, struct event_class *draft, const char *name)
{
    draft->full_name = builder_string(builder, name);
    draft->name = draft->group = intern(&builder->profile->strings, name, name_call_length(name));
    draft->activity = (uint8_t)name_call_activity(name);
    draft->call.purpose = name_call_purpose(name);
    if (strstr(name, "Async"))
        draft->flags |= CLASS_ASYNC;
    if (strstr(name, "DeviceSynchronize") || strstr(name, "CtxSynchronize"))
        draft->flags |= CLASS_WAITS_FOR_ALL;
}

static void name_background(struct builder *builder, struct event_class *draft, const char *name)
{
    name_plainly(builder, draft, name);
    draft->activity = event_kinds[draft->kind].communicates ? ACTIVITY_NCCL : ACTIVITY_CALL;
    if (draft->kind == EVENT_OVERHEAD)
        draft->call.purpose = name_overhead_purpose(name);
    if (draft->kind == EVENT_PYTHON)
        draft->activity = ACTIVITY_RANGE;
    if (draft->kind == EVENT_GIL)
        draft->activity = text_starts_with(name, "Waiting") ? ACTIVITY_SYNC : ACTIVITY_LAUNCH;
}

/* Adds a name with "#" for each number, and for each long hexadecimal id such as a UUID. */
static void add_masked(struct buffer *out, const char *name)
{
    enum { SHORTEST_ID = 12 };
    size_t id_start = out->count;
    size_t id_length = 0;
    for (const char *at = name; *at; at++) {
        bool may_be_id = isxdigit((unsigned char)*at) || *at == '-';
        id_length = may_be_id ? id_length + 1 : 0;
        if (id_length == 1)
            id_start = out->count;
        if (id_length >= SHORTEST_ID) {
            out->count = id_start;
            vec_push(out, '#');
        } else if (!isdigit((unsigned char)*at)) {
            vec_push(out, *at);
        } else if (!isdigit((unsigned char)at[1])) {
            vec_push(out, '#');
        }
    }
}

/* A million numbered steps have a class each, so names that mask alike share one meaning. */
static struct meaning look_up_meaning(struct builder *builder, const struct event_class *draft)
{
    struct buffer *key = empty_text(builder);
    const uint32_t details[] = {draft->kind, draft->flags,
                                draft->kind == EVENT_RANGE ? draft->range.domain : NONE};
    buffer_add_bytes(key, (const char *)details, sizeof details);
    add_masked(key, profile_string(builder->profile, draft->full_name));
    return *map_at(&builder->namer.meanings, key->at, key->count,
                   meaning_of(builder->profile, draft));
}

uint32_t builder_end_class(struct builder *builder, const char *name)
{
    struct event_class *draft = &builder->namer.draft;
    if (draft->kind == EVENT_KERNEL)
        name_kernel(builder, draft, name);
    else if (draft->kind == EVENT_COPY || draft->kind == EVENT_MEMSET)
        name_memory(builder, draft);
    else if (draft->kind == EVENT_GRAPH)
        name_graph(builder, draft);
    else if (draft->kind == EVENT_RANGE || draft->kind == EVENT_MARK)
        name_range(builder, draft, name);
    else if (draft->kind == EVENT_CALL)
        name_call(builder, draft, name);
    else
        name_background(builder, draft, name);
    if (!kind_is_gpu_work(draft->kind))
        draft->meaning = look_up_meaning(builder, draft);

    uint32_t number = intern(&builder->namer.classes, draft, sizeof *draft);
    if (number == builder->profile->classes.count)
        vec_push(&builder->profile->classes, *draft);
    return number;
}
