/* From a batch's raw keys to the profile's event classes: one look-up for each distinct key. */
#include <inttypes.h>
#include <stdio.h>

#include "base/parallel.h"
#include "loader.h"

enum { CLASS_BACKTRACE = 67 };

struct resolver {
    struct loader *loader;
    struct event_class *draft;
    char stand_in[48];
    bool missing; /* the draft names a string that is not there */
};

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

/* The stand-in for a missing string is valid until the next call. */
static const char *need_string(struct resolver *resolver, int64_t id)
{
    const char *text = find_string(resolver->loader, id);
    if (text)
        return text;
    resolver->missing = true;
    if (id == ABSENT)
        return "(missing name)";
    snprintf(resolver->stand_in, sizeof resolver->stand_in, "(missing string %" PRId64 ")", id);
    return resolver->stand_in;
}

/* Each resolve_ function fills in the draft's details, and returns its recorded name. */
static const char *resolve_kernel(struct resolver *resolver, const int64_t *values)
{
    struct event_class *draft = resolver->draft;
    const int64_t *shape = values + KERNEL_SHAPE;
    for (size_t axis = 0; axis < 3; axis++) {
        draft->kernel.grid[axis] = small(shape[axis]);
        draft->kernel.block[axis] = small(shape[3 + axis]);
    }
    draft->kernel.registers = small(shape[6]);
    draft->kernel.static_shared_bytes = small(shape[7]);
    draft->kernel.dynamic_shared_bytes = small(shape[8]);
    draft->kernel.local_bytes = small(shape[9]);

    const char *base = find_string(resolver->loader, values[KERNEL_SHORT]);
    if (values[KERNEL_DEMANGLED] == ABSENT && base)
        return base;
    const char *full = need_string(resolver, values[KERNEL_DEMANGLED]);
    if (!resolver->missing)
        return full;
    draft->flags |= CLASS_NAME_MISSING;
    return base ? base : full;
}

static const char *resolve_memory(struct resolver *resolver, const int64_t *values)
{
    struct event_class *draft = resolver->draft;
    draft->memory.bytes = MAX(values[MEMORY_BYTES], -1);
    draft->memory.direction = small(values[MEMORY_DIRECTION]);
    draft->memory.source = small(values[MEMORY_SOURCE]);
    draft->memory.target = small(values[MEMORY_TARGET]);
    draft->memory.value = small(values[MEMORY_VALUE]);
    return NULL;
}

static const char *resolve_graph(struct resolver *resolver, const int64_t *values)
{
    resolver->draft->graph.id = small(values[GRAPH_ID]);
    return NULL;
}

static const char *resolve_call(struct resolver *resolver, const int64_t *values)
{
    resolver->draft->flags = values[CALL_CLASS] == CLASS_BACKTRACE ? CLASS_WRAPPER : 0;
    resolver->draft->call.result = values[CALL_RESULT] == ABSENT ? 0 : values[CALL_RESULT];
    return need_string(resolver, values[CALL_NAME]);
}

static const char *resolve_background(struct resolver *resolver, const int64_t *values)
{
    const char *name = find_string(resolver->loader, values[CALL_NAME]);
    resolver->draft->call.bytes = MAX(values[CALL_RESULT], -1);
    return name ? name : "Unknown";
}

static uint32_t category_name(struct loader *loader, const struct nvtx_key *key)
{
    uint32_t text = lookup_get(&loader->category_names,
                               (struct lookup_key){{key->process, key->domain, key->category}});
    if (text != NONE || key->category == NONE || key->category == 0)
        return loader_keep_text(loader, text);
    return builder_string(loader->builder, number_count(key->category).text);
}

static const char *resolve_nvtx(struct resolver *resolver, const char *bytes)
{
    struct loader *loader = resolver->loader;
    struct nvtx_key key;
    memcpy(&key, bytes, sizeof key);
    const char *inline_name = bytes + sizeof key;
    struct event_class *draft = builder_begin_class(loader->builder, key.kind);
    draft->flags = key.flags;
    draft->range.domain = loader_keep_text(
        loader, lookup_get(&loader->domain_names, (struct lookup_key){{key.process, key.domain}}));
    draft->range.category = category_name(loader, &key);
    draft->range.colour = key.colour;
    draft->range.counters_at = key.counters_at;
    draft->range.end_tid = key.end_tid;
    draft->range.payload_kind = key.payload_kind;
    if (key.payload_kind == PAYLOAD_TEXT)
        draft->range.payload_text = builder_string(
            loader->builder, key.json_id != ABSENT ? need_string(resolver, key.json_id)
                                                   : strchr(inline_name, '\0') + 1);
    if (key.text_id == ABSENT)
        return inline_name;
    const char *name = need_string(resolver, key.text_id);
    if (find_string(loader, key.text_id))
        return name;
    if (*inline_name)
        return inline_name;
    draft->flags |= CLASS_NAME_MISSING;
    return name;
}

static uint32_t resolve_key(struct resolver *resolver, const struct batch *batch, uint32_t id)
{
    static const char *(*const resolvers[EVENT_KINDS])(struct resolver *, const int64_t *) = {
        [EVENT_KERNEL] = resolve_kernel, [EVENT_COPY] = resolve_memory,
        [EVENT_MEMSET] = resolve_memory, [EVENT_GRAPH] = resolve_graph,
        [EVENT_CALL] = resolve_call,
    };
    struct builder *builder = resolver->loader->builder;
    const char *key = intern_key(&batch->class_keys, id);
    enum event_kind kind = batch->table->kind;
    resolver->missing = false;
    if (kind == EVENT_RANGE)
        return builder_end_class(builder, resolve_nvtx(resolver, key));
    int64_t values[KERNEL_VALUES];
    memcpy(values, key, intern_size(&batch->class_keys, id));
    resolver->draft = builder_begin_class(builder, kind);
    if (event_kinds[kind].is_background)
        return builder_end_class(builder, resolve_background(resolver, values));
    return builder_end_class(builder, resolvers[kind](resolver, values));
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

void resolve_classes(struct loader *loader, int threads)
{
    vec_each (batch, &loader->batches)
        vec_each (naming, &batch->namings)
            take_naming(loader, naming);

    struct resolver resolver = {.loader = loader};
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
}
