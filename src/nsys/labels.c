/* From a batch's raw keys to the profile's labels: one look-up for each distinct key. */
#include <inttypes.h>

#include "base/parallel.h"
#include "loader.h"
#include "trace/kernel_names.h"
#include "trace/names.h"

enum { CLASS_BACKTRACE = 67 };

struct resolver {
    struct loader *loader;
    struct interner labels;
    struct buffer text;
    struct buffer spare;
    bool missing; /* the label in hand names a string that is not there */
    struct classifier *classifier;
    struct lookup first_labels; /* of each kernel's name */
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

static void name_plainly(struct resolver *resolver, struct label *label, const char *name)
{
    label->name = label->full_name = label->group = keep(resolver, name);
}

static uint32_t keep_spelled(struct resolver *resolver, uint32_t name,
                             void (*add)(struct buffer *out, const char *name))
{
    buffer_cut(&resolver->spare, 0);
    add(&resolver->spare, profile_string(resolver->loader->profile, name));
    return keep(resolver, buffer_text(&resolver->spare));
}

/* What follows from a kernel's name. One name comes with many grids. */
static void describe_kernel(struct resolver *resolver, struct label *label)
{
    const struct profile *profile = resolver->loader->profile;
    struct lookup_key key = {{label->full_name}};
    uint32_t first = lookup_get(&resolver->first_labels, key);
    if (first != NONE) {
        memcpy(label, &profile->labels.at[first], sizeof *label);
        return;
    }
    lookup_put(&resolver->first_labels, key, (uint32_t)profile->labels.count);
    label->kernel.class =
        classifier_class_of(resolver->classifier, profile_string(profile, label->full_name));
    label->activity =
        label->kernel.class.family == FAMILY_COMMUNICATION ? ACTIVITY_NCCL : ACTIVITY_COMPUTE;
    if (!resolver->missing) {
        label->name = keep_spelled(resolver, label->full_name, kernel_name_add_short);
        label->group = keep_spelled(resolver, label->full_name, kernel_name_add_identity);
    }
}

static void resolve_kernel(struct resolver *resolver, const int64_t *values, struct label *label)
{
    const char *base = find_string(resolver->loader, values[KERNEL_SHORT]);
    const char *full = values[KERNEL_DEMANGLED] == ABSENT && base
                           ? base
                           : need_string(resolver, values[KERNEL_DEMANGLED]);
    name_plainly(resolver, label, resolver->missing && base ? base : full);
    describe_kernel(resolver, label);
    const int64_t *shape = values + KERNEL_SHAPE;
    for (size_t axis = 0; axis < 3; axis++) {
        label->kernel.grid[axis] = small(shape[axis]);
        label->kernel.block[axis] = small(shape[3 + axis]);
    }
    label->kernel.registers = small(shape[6]);
    label->kernel.static_shared_bytes = small(shape[7]);
    label->kernel.dynamic_shared_bytes = small(shape[8]);
    label->kernel.local_bytes = small(shape[9]);
}

static void resolve_memory(struct resolver *resolver, const int64_t *values, struct label *label)
{
    label->activity = ACTIVITY_COPY;
    label->memory.bytes = MAX(values[MEMORY_BYTES], -1);
    label->memory.direction = small(values[MEMORY_DIRECTION]);
    label->memory.source = small(values[MEMORY_SOURCE]);
    label->memory.target = small(values[MEMORY_TARGET]);
    label->memory.value = small(values[MEMORY_VALUE]);
    const char *direction = copy_direction_name(label->memory.direction);
    buffer_cut(&resolver->text, 0);
    if (label->kind == EVENT_MEMSET)
        buffer_add(&resolver->text, "memset");
    else
        buffer_format(&resolver->text, "memcpy %s", direction ? direction : "Unknown");
    name_plainly(resolver, label, buffer_text(&resolver->text));
}

static void resolve_graph(struct resolver *resolver, const int64_t *values, struct label *label)
{
    label->activity = ACTIVITY_COMPUTE;
    label->graph.id = small(values[GRAPH_ID]);
    buffer_cut(&resolver->text, 0);
    buffer_add(&resolver->text, "CUDA graph");
    if (label->graph.id != NONE)
        buffer_format(&resolver->text, " %u", label->graph.id);
    name_plainly(resolver, label, buffer_text(&resolver->text));
}

static void resolve_call(struct resolver *resolver, const int64_t *values, struct label *label)
{
    const char *name = need_string(resolver, values[CALL_NAME]);
    bool waits_for_all = strstr(name, "DeviceSynchronize") || strstr(name, "CtxSynchronize");
    bool is_async = strstr(name, "Async");
    label->call.purpose = name_call_purpose(name);
    label->full_name = keep(resolver, name);
    label->name = label->group =
        intern(&resolver->loader->profile->strings, name, name_call_length(name));
    label->activity = (uint8_t)name_call_activity(name);
    label->flags = (values[CALL_CLASS] == CLASS_BACKTRACE ? LABEL_WRAPPER : 0) |
                   (is_async ? LABEL_ASYNC : 0) | (waits_for_all ? LABEL_WAITS_FOR_ALL : 0);
    label->call.result = values[CALL_RESULT] == ABSENT ? 0 : values[CALL_RESULT];
    label->call.bytes = -1;
}

static void resolve_background(struct resolver *resolver, const int64_t *values,
                               struct label *label)
{
    const char *name = find_string(resolver->loader, values[CALL_NAME]);
    name = name ? name : "Unknown";
    name_plainly(resolver, label, name);
    label->activity = label->kind == EVENT_MPI ? ACTIVITY_NCCL : ACTIVITY_CALL;
    label->call.bytes = MAX(values[CALL_RESULT], -1);
    label->call.purpose =
        label->kind == EVENT_OVERHEAD ? name_overhead_purpose(name) : PURPOSE_OTHER;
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

static void resolve_nvtx(struct resolver *resolver, const char *bytes, struct label *label)
{
    struct loader *loader = resolver->loader;
    struct nvtx_key key;
    memcpy(&key, bytes, sizeof key);
    const char *inline_name = bytes + sizeof key;
    const char *name = key.text_id == ABSENT ? inline_name : need_string(resolver, key.text_id);
    if (resolver->missing && *inline_name)
        name = inline_name;
    name_plainly(resolver, label, name);

    /* Counters in a registered string, or beside a payload, are still in the name. */
    struct counters counters = name_find_counters(name, strlen(name));
    if (counters.flags) {
        buffer_cut(&resolver->spare, 0);
        buffer_add_bytes(&resolver->spare, name, counters.at);
        buffer_add(&resolver->spare, name + counters.end);
        label->name = keep(resolver, buffer_text(&resolver->spare));
    }
    buffer_cut(&resolver->spare, 0);
    name_group(&resolver->spare, profile_string(loader->profile, label->name));
    label->group = keep(resolver, buffer_text(&resolver->spare));

    label->kind = key.kind;
    label->activity = ACTIVITY_RANGE;
    label->flags = key.flags;
    if (resolver->missing && !*inline_name) {
        label->flags |= LABEL_NAME_MISSING;
        label->group = label->name;
    }
    label->range.domain = loader_keep_text(
        loader, lookup_get(&loader->domain_names, (struct lookup_key){{key.process, key.domain}}));
    label->range.category = category_name(resolver, &key);
    label->range.colour = key.colour;
    label->range.counters_at = key.counters_at;
    label->range.end_tid = key.end_tid;
    label->range.payload_kind = key.payload_kind;
    label->range.payload_text = NONE;
    if (key.payload_kind == PAYLOAD_TEXT)
        label->range.payload_text =
            keep(resolver, key.json_id != ABSENT ? need_string(resolver, key.json_id)
                                                 : strchr(inline_name, '\0') + 1);
}

static uint32_t resolve_key(struct resolver *resolver, const struct batch *batch, uint32_t id)
{
    static void (*const resolvers[EVENT_KINDS])(struct resolver *, const int64_t *,
                                                struct label *) = {
        [EVENT_KERNEL] = resolve_kernel,  [EVENT_COPY] = resolve_memory,
        [EVENT_MEMSET] = resolve_memory,  [EVENT_GRAPH] = resolve_graph,
        [EVENT_CALL] = resolve_call,      [EVENT_OS] = resolve_background,
        [EVENT_MPI] = resolve_background, [EVENT_OVERHEAD] = resolve_background,
    };
    const char *key = intern_key(&batch->label_keys, id);
    struct label label;
    memset(&label, 0, sizeof label); /* the padding too, since labels are compared as bytes */
    label.kind = (uint8_t)batch->table->kind;
    resolver->missing = false;
    if (label.kind == EVENT_RANGE) {
        resolve_nvtx(resolver, key, &label);
    } else {
        int64_t values[KERNEL_VALUES];
        memcpy(values, key, intern_size(&batch->label_keys, id));
        resolvers[label.kind](resolver, values, &label);
    }
    struct profile *profile = resolver->loader->profile;
    uint32_t number = intern(&resolver->labels, &label, sizeof label);
    if (number == profile->labels.count)
        vec_push(&profile->labels, label);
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
    vec_u32 labels;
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
            row->item = to->labels.at[row->item];
            if (row->length & LENGTH_IS_LONG)
                row->length += to->first_long;
        }
    }
    to->batch->odd[ODD_MISSING_STRING] = missing;
}

void resolve_labels(struct loader *loader, const struct family_rules *rules, int threads)
{
    vec_each (batch, &loader->batches)
        vec_each (naming, &batch->namings)
            take_naming(loader, naming);

    struct resolver resolver = {.loader = loader, .classifier = classifier_new(rules)};
    vec_i64 *long_ns = &loader->profile->events.long_ns;
    VEC(struct renumbering) renumberings = {0};
    vec_each (batch, &loader->batches) {
        struct renumbering to = {.batch = batch, .first_long = (uint32_t)long_ns->count};
        bits_init(&to.missing, intern_count(&batch->label_keys));
        for (uint32_t id = 0; id < intern_count(&batch->label_keys); id++) {
            vec_push(&to.labels, resolve_key(&resolver, batch, id));
            if (resolver.missing)
                bits_set(to.missing.at, id);
        }
        intern_free(&batch->label_keys);
        vec_append(long_ns, batch->long_ns.at, batch->long_ns.count);
        vec_push(&renumberings, to);
    }
    parallel_for(threads, renumberings.count, renumber, renumberings.at);

    vec_each (to, &renumberings) {
        vec_free(&to->labels);
        vec_free(&to->missing);
    }
    vec_free(&renumberings);
    intern_free(&resolver.labels);
    lookup_free(&resolver.first_labels);
    classifier_free(resolver.classifier);
    buffer_free(&resolver.text);
    buffer_free(&resolver.spare);
}
