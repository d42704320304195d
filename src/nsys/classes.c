/* From a batch's raw keys to the profile's event classes: one look-up for each distinct key. */
#include <inttypes.h>

#include "base/parallel.h"
#include "loader.h"
#include "trace/kernel_names.h"
#include "trace/names.h"

enum { CLASS_BACKTRACE = 67 };

struct resolver {
    struct loader *loader;
    struct interner classes;
    struct buffer text;
    struct buffer spare;
    bool missing; /* the event class in hand names a string that is not there */
    struct classifier *classifier;
    struct lookup first_classes; /* of each kernel's name */
};

static uint32_t keep(struct resolver *resolver, const char *text)
{
    return intern_text(&resolver->loader->profile->strings, text);
}

static uint32_t small(int64_t value)
{
    return value == ABSENT ? NONE : (uint32_t)value;
}

/* NULL where the table has no such string. */
static const char *find_string(const struct loader *loader, int64_t id)
{
    uint32_t text = lookup_get(&loader->text_of_id, (struct lookup_key){{id}});
    return text == NONE ? NULL : intern_key(&loader->texts, text);
}

static const char *need_string(struct resolver *resolver, int64_t id)
{
    const char *text = find_string(resolver->loader, id);
    if (text)
        return text;
    resolver->missing = true;
    buffer_cut(&resolver->text, 0);
    if (id == ABSENT)
        buffer_add(&resolver->text, "(missing name)");
    else
        buffer_format(&resolver->text, "(missing string %" PRId64 ")", id);
    return buffer_text(&resolver->text);
}

static void name_plainly(struct resolver *resolver, struct event_class *event_class,
                         const char *name)
{
    event_class->name = event_class->full_name = event_class->group = keep(resolver, name);
}

static uint32_t keep_spelled(struct resolver *resolver, uint32_t name,
                             void (*add)(struct buffer *out, const char *name))
{
    buffer_cut(&resolver->spare, 0);
    add(&resolver->spare, profile_string(resolver->loader->profile, name));
    return keep(resolver, buffer_text(&resolver->spare));
}

/* What follows from a kernel's name. One name comes with many grids. */
static void describe_kernel(struct resolver *resolver, struct event_class *event_class)
{
    const struct profile *profile = resolver->loader->profile;
    struct lookup_key key = {{event_class->full_name}};
    uint32_t first = lookup_get(&resolver->first_classes, key);
    if (first != NONE) {
        memcpy(event_class, &profile->classes.at[first], sizeof *event_class);
        return;
    }
    lookup_put(&resolver->first_classes, key, (uint32_t)profile->classes.count);
    event_class->kernel.class =
        classifier_class_of(resolver->classifier, profile_string(profile, event_class->full_name));
    event_class->activity =
        event_class->kernel.class.family == FAMILY_COMMUNICATION ? ACTIVITY_NCCL : ACTIVITY_COMPUTE;
    if (!resolver->missing) {
        event_class->name = keep_spelled(resolver, event_class->full_name, kernel_name_add_short);
        event_class->group =
            keep_spelled(resolver, event_class->full_name, kernel_name_add_identity);
    }
}

static void resolve_kernel(struct resolver *resolver, const int64_t *values,
                           struct event_class *event_class)
{
    const char *base = find_string(resolver->loader, values[KERNEL_SHORT]);
    const char *full = values[KERNEL_DEMANGLED] == ABSENT && base
                           ? base
                           : need_string(resolver, values[KERNEL_DEMANGLED]);
    name_plainly(resolver, event_class, resolver->missing && base ? base : full);
    describe_kernel(resolver, event_class);
    const int64_t *shape = values + KERNEL_SHAPE;
    for (size_t axis = 0; axis < 3; axis++) {
        event_class->kernel.grid[axis] = small(shape[axis]);
        event_class->kernel.block[axis] = small(shape[3 + axis]);
    }
    event_class->kernel.registers = small(shape[6]);
    event_class->kernel.static_shared_bytes = small(shape[7]);
    event_class->kernel.dynamic_shared_bytes = small(shape[8]);
    event_class->kernel.local_bytes = small(shape[9]);
}

static void resolve_memory(struct resolver *resolver, const int64_t *values,
                           struct event_class *event_class)
{
    event_class->activity = ACTIVITY_COPY;
    event_class->memory.bytes = MAX(values[MEMORY_BYTES], -1);
    event_class->memory.direction = small(values[MEMORY_DIRECTION]);
    event_class->memory.source = small(values[MEMORY_SOURCE]);
    event_class->memory.target = small(values[MEMORY_TARGET]);
    event_class->memory.value = small(values[MEMORY_VALUE]);
    const char *direction = copy_direction_name(event_class->memory.direction);
    buffer_cut(&resolver->text, 0);
    if (event_class->kind == EVENT_MEMSET)
        buffer_add(&resolver->text, "memset");
    else
        buffer_format(&resolver->text, "memcpy %s", direction ? direction : "Unknown");
    name_plainly(resolver, event_class, buffer_text(&resolver->text));
}

static void resolve_graph(struct resolver *resolver, const int64_t *values,
                          struct event_class *event_class)
{
    event_class->activity = ACTIVITY_COMPUTE;
    event_class->graph.id = small(values[GRAPH_ID]);
    buffer_cut(&resolver->text, 0);
    buffer_add(&resolver->text, "CUDA graph");
    if (event_class->graph.id != NONE)
        buffer_format(&resolver->text, " %u", event_class->graph.id);
    name_plainly(resolver, event_class, buffer_text(&resolver->text));
}

static void resolve_call(struct resolver *resolver, const int64_t *values,
                         struct event_class *event_class)
{
    const char *name = need_string(resolver, values[CALL_NAME]);
    bool waits_for_all = strstr(name, "DeviceSynchronize") || strstr(name, "CtxSynchronize");
    bool is_async = strstr(name, "Async");
    event_class->call.purpose = name_call_purpose(name);
    event_class->full_name = keep(resolver, name);
    event_class->name = event_class->group =
        intern(&resolver->loader->profile->strings, name, name_call_length(name));
    event_class->activity = (uint8_t)name_call_activity(name);
    event_class->flags = (values[CALL_CLASS] == CLASS_BACKTRACE ? CLASS_WRAPPER : 0) |
                         (is_async ? CLASS_ASYNC : 0) | (waits_for_all ? CLASS_WAITS_FOR_ALL : 0);
    event_class->call.result = values[CALL_RESULT] == ABSENT ? 0 : values[CALL_RESULT];
    event_class->call.bytes = -1;
}

static void resolve_background(struct resolver *resolver, const int64_t *values,
                               struct event_class *event_class)
{
    const char *name = find_string(resolver->loader, values[CALL_NAME]);
    name = name ? name : "Unknown";
    name_plainly(resolver, event_class, name);
    event_class->activity = event_class->kind == EVENT_MPI ? ACTIVITY_NCCL : ACTIVITY_CALL;
    event_class->call.bytes = MAX(values[CALL_RESULT], -1);
    event_class->call.purpose =
        event_class->kind == EVENT_OVERHEAD ? name_overhead_purpose(name) : PURPOSE_OTHER;
}

static uint32_t category_name(struct resolver *resolver, const struct nvtx_key *key)
{
    struct loader *loader = resolver->loader;
    uint32_t text = lookup_get(&loader->category_names,
                               (struct lookup_key){{key->process, key->domain, key->category}});
    if (text != NONE || key->category == NONE || key->category == 0)
        return loader_keep_text(loader, text);
    return keep(resolver, number_count(key->category).text);
}

static void resolve_nvtx(struct resolver *resolver, const char *bytes,
                         struct event_class *event_class)
{
    struct loader *loader = resolver->loader;
    struct nvtx_key key;
    memcpy(&key, bytes, sizeof key);
    const char *inline_name = bytes + sizeof key;
    const char *name = key.text_id == ABSENT ? inline_name : need_string(resolver, key.text_id);
    if (resolver->missing && *inline_name)
        name = inline_name;
    name_plainly(resolver, event_class, name);

    /* Counters in a registered string, or beside a payload, are still in the name. */
    struct counters counters = name_find_counters(name, strlen(name));
    if (counters.flags) {
        buffer_cut(&resolver->spare, 0);
        buffer_add_bytes(&resolver->spare, name, counters.at);
        buffer_add(&resolver->spare, name + counters.end);
        event_class->name = keep(resolver, buffer_text(&resolver->spare));
    }
    buffer_cut(&resolver->spare, 0);
    name_group(&resolver->spare, profile_string(loader->profile, event_class->name));
    event_class->group = keep(resolver, buffer_text(&resolver->spare));

    event_class->kind = key.kind;
    event_class->activity = ACTIVITY_RANGE;
    event_class->flags = key.flags;
    if (resolver->missing && !*inline_name) {
        event_class->flags |= CLASS_NAME_MISSING;
        event_class->group = event_class->name;
    }
    event_class->range.domain = loader_keep_text(
        loader, lookup_get(&loader->domain_names, (struct lookup_key){{key.process, key.domain}}));
    event_class->range.category = category_name(resolver, &key);
    event_class->range.colour = key.colour;
    event_class->range.counters_at = key.counters_at;
    event_class->range.end_tid = key.end_tid;
    event_class->range.payload_kind = key.payload_kind;
    event_class->range.payload_text = NONE;
    if (key.payload_kind == PAYLOAD_TEXT)
        event_class->range.payload_text =
            keep(resolver, key.json_id != ABSENT ? need_string(resolver, key.json_id)
                                                 : strchr(inline_name, '\0') + 1);
}

static uint32_t resolve_key(struct resolver *resolver, const struct batch *batch, uint32_t id)
{
    static void (*const resolvers[EVENT_KINDS])(struct resolver *, const int64_t *,
                                                struct event_class *) = {
        [EVENT_KERNEL] = resolve_kernel,  [EVENT_COPY] = resolve_memory,
        [EVENT_MEMSET] = resolve_memory,  [EVENT_GRAPH] = resolve_graph,
        [EVENT_CALL] = resolve_call,      [EVENT_OS] = resolve_background,
        [EVENT_MPI] = resolve_background, [EVENT_OVERHEAD] = resolve_background,
    };
    const char *key = intern_key(&batch->class_keys, id);
    struct event_class event_class;
    memset(&event_class, 0,
           sizeof event_class); /* the padding too, since event classes are compared as bytes */
    event_class.kind = (uint8_t)batch->table->kind;
    resolver->missing = false;
    if (event_class.kind == EVENT_RANGE) {
        resolve_nvtx(resolver, key, &event_class);
    } else {
        int64_t values[KERNEL_VALUES];
        memcpy(values, key, intern_size(&batch->class_keys, id));
        resolvers[event_class.kind](resolver, values, &event_class);
    }
    struct profile *profile = resolver->loader->profile;
    uint32_t number = intern(&resolver->classes, &event_class, sizeof event_class);
    if (number == profile->classes.count)
        vec_push(&profile->classes, event_class);
    return number;
}

static void take_naming(struct loader *loader, const struct naming *naming)
{
    uint32_t text = lookup_get(&loader->text_of_id, (struct lookup_key){{naming->text_id}});
    if (text == NONE)
        text = intern_text(&loader->texts, naming->text);
    struct lookup_key key = {{process_key(naming->global_tid), naming->domain}};
    struct lookup *names = &loader->domain_names;
    if (naming->kind == NAMES_THREAD) {
        names = &loader->thread_names;
        key = (struct lookup_key){{naming->global_tid}};
    } else if (naming->kind == NAMES_CATEGORY) {
        names = &loader->category_names;
        key.parts[2] = naming->category;
    } else if (lookup_get(names, key) != NONE) {
        return; /* a forked child can reuse its parent's id; the first name is the parent's */
    }
    lookup_put(names, key, text);
}

struct renumbering {
    struct batch *batch;
    vec_u32 classes;
    vec_bits missing;
    uint32_t first_long;
};

static void renumber(void *context, size_t index)
{
    const struct renumbering *to = (struct renumbering *)context + index;
    int64_t missing = 0;
    vec_each (rows, &to->batch->rows) {
        vec_each (row, rows) {
            missing += bits_has(to->missing.at, row->item);
            row->item = to->classes.at[row->item];
            if (row->length & LENGTH_IS_LONG)
                row->length += to->first_long;
        }
    }
    to->batch->odd[ODD_MISSING_STRING] = missing;
}

void resolve_classes(struct loader *loader, const struct family_rules *rules, int threads)
{
    vec_each (batch, &loader->batches)
        vec_each (naming, &batch->namings)
            take_naming(loader, naming);

    struct resolver resolver = {.loader = loader, .classifier = classifier_new(rules)};
    vec_i64 *long_ns = &loader->profile->events.long_ns;
    VEC(struct renumbering) renumberings = {0};
    vec_each (batch, &loader->batches) {
        struct renumbering to = {.batch = batch, .first_long = (uint32_t)long_ns->count};
        bits_init(&to.missing, intern_count(&batch->class_keys));
        for (uint32_t id = 0; id < intern_count(&batch->class_keys); id++) {
            vec_push(&to.classes, resolve_key(&resolver, batch, id));
            if (resolver.missing)
                bits_set(to.missing.at, id);
        }
        intern_free(&batch->class_keys);
        vec_append(long_ns, batch->long_ns.at, batch->long_ns.count);
        vec_push(&renumberings, to);
    }
    parallel_for(threads, renumberings.count, renumber, renumberings.at);

    vec_each (to, &renumberings) {
        vec_free(&to->classes);
        vec_free(&to->missing);
    }
    vec_free(&renumberings);
    intern_free(&resolver.classes);
    lookup_free(&resolver.first_classes);
    classifier_free(resolver.classifier);
    buffer_free(&resolver.text);
    buffer_free(&resolver.spare);
}
