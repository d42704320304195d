/* From a batch's raw keys to the profile's event classes: one look-up for each distinct key. */
#include <inttypes.h>

#include "base/parallel.h"
#include "loader.h"
#include "nsys/python_payload.h"

enum { CLASS_BACKTRACE = 67 };

struct resolver {
    struct loader *loader;
    struct short_text stand_in;
    bool missing; /* the key names a string that is not there */
};

static uint32_t small(int64_t value)
{
    return value == ABSENT ? NONE : (uint32_t)value;
}

/* The stand-in for a missing string is valid until the next call. */
static const char *need_string(struct resolver *resolver, int64_t id)
{
    const char *text = loader_string(resolver->loader, id);
    if (text)
        return text;
    resolver->missing = true;
    if (id == ABSENT)
        return "(missing name)";
    resolver->stand_in = short_text_of("(missing string %" PRId64 ")", id);
    return resolver->stand_in.text;
}

/* Each resolve_ function fills in the draft's details, and returns its recorded name. */
static const char *resolve_kernel(struct resolver *resolver, struct event_class *draft,
                                  const int64_t *values)
{
    const int64_t *shape = values + KERNEL_SHAPE;
    for (size_t axis = 0; axis < 3; axis++) {
        draft->kernel.grid[axis] = small(shape[axis]);
        draft->kernel.block[axis] = small(shape[3 + axis]);
    }
    draft->kernel.registers = small(shape[6]);
    draft->kernel.static_shared_bytes = small(shape[7]);
    draft->kernel.dynamic_shared_bytes = small(shape[8]);
    draft->kernel.local_bytes = small(shape[9]);

    const char *base = loader_string(resolver->loader, values[KERNEL_SHORT]);
    if (values[KERNEL_DEMANGLED] == ABSENT && base)
        return base;
    const char *full = need_string(resolver, values[KERNEL_DEMANGLED]);
    if (!resolver->missing)
        return full;
    draft->flags |= CLASS_NAME_MISSING;
    return base ? base : full;
}

static const char *resolve_values(struct resolver *resolver, enum event_kind kind,
                                  const int64_t *values)
{
    struct event_class *draft = builder_begin_class(resolver->loader->builder, kind);
    switch (kind) {
    case EVENT_KERNEL:
        return resolve_kernel(resolver, draft, values);
    case EVENT_COPY:
    case EVENT_MEMSET:
        draft->memory.bytes = MAX(values[MEMORY_BYTES], -1);
        draft->memory.direction = small(values[MEMORY_DIRECTION]);
        draft->memory.source = small(values[MEMORY_SOURCE]);
        draft->memory.target = small(values[MEMORY_TARGET]);
        draft->memory.value = small(values[MEMORY_VALUE]);
        return NULL;
    case EVENT_GRAPH:
        draft->graph.id = small(values[GRAPH_ID]);
        return NULL;
    case EVENT_CALL:
        draft->flags = values[CALL_CLASS] == CLASS_BACKTRACE ? CLASS_WRAPPER : 0;
        draft->call.result = values[CALL_RESULT] == ABSENT ? 0 : values[CALL_RESULT];
        return need_string(resolver, values[CALL_NAME]);
    default: /* the kinds of the background */
        draft->call.bytes = MAX(values[CALL_RESULT], -1);
        if (values[CALL_CLASS] != ABSENT)
            draft->call.route.communicator = communicator_hash((uint64_t)values[CALL_CLASS]);
        if (values[BACKGROUND_PEER] >= 0)
            draft->call.route.peer = (uint32_t)values[BACKGROUND_PEER] + 1;
        const char *name = loader_string(resolver->loader, values[CALL_NAME]);
        return name ? name : "Unknown";
    }
}

/* nsys writes Python's samples as marks, and its GIL as ranges, each in a domain of its own. */
static enum extra extra_of_nvtx(const struct loader *loader, const char *bytes)
{
    struct nvtx_key key;
    memcpy(&key, bytes, sizeof key);
    uint32_t text =
        key.domain ? lookup_get(&loader->names, KEY(NAMES_DOMAIN, key.process, key.domain)) : NONE;
    const char *domain = text == NONE ? "" : intern_key(&loader->texts, text);
    if (key.kind == EVENT_MARK)
        return python_domain_named(domain, strlen(domain)) ? EXTRA_PYTHON : EXTRAS;
    return strcmp(domain, GIL_DOMAIN) ? EXTRAS : EXTRA_GIL;
}

static const char *resolve_gil(struct resolver *resolver, const char *bytes)
{
    struct nvtx_key key;
    memcpy(&key, bytes, sizeof key);
    builder_begin_class(resolver->loader->builder, EVENT_GIL)->flags =
        key.flags & (CLASS_START_END | CLASS_UNCLOSED);
    return key.text_id == ABSENT ? bytes + sizeof key : need_string(resolver, key.text_id);
}

static const char *resolve_nvtx(struct resolver *resolver, const char *bytes)
{
    struct loader *loader = resolver->loader;
    struct nvtx_key key;
    memcpy(&key, bytes, sizeof key);
    const char *inline_name = bytes + sizeof key;
    struct event_class *draft = builder_begin_class(loader->builder, key.kind);
    draft->flags = key.flags;
    draft->range.domain = loader_name(loader, KEY(NAMES_DOMAIN, key.process, key.domain));
    draft->range.category =
        loader_name(loader, KEY(NAMES_CATEGORY, key.process, key.domain, key.category));
    if (draft->range.category == NONE && key.category != NONE && key.category != 0)
        draft->range.category = builder_string(loader->builder, number_count(key.category).text);
    draft->range.colour = key.colour;
    draft->range.counters_at = key.counters_at;
    draft->range.end_tid = key.end_tid;
    draft->range.route = key.route;
    draft->range.payload_kind = key.payload_kind;
    if (key.payload_kind == PAYLOAD_TEXT)
        draft->range.payload_text = builder_string(
            loader->builder, key.json_id != ABSENT ? need_string(resolver, key.json_id)
                                                   : strchr(inline_name, '\0') + 1);
    if (key.text_id == ABSENT)
        return inline_name;
    const char *name = need_string(resolver, key.text_id);
    if (loader_string(loader, key.text_id))
        return name;
    if (*inline_name)
        return inline_name;
    draft->flags |= CLASS_NAME_MISSING;
    return name;
}

/* NONE for a Python sample, which is no event. */
static uint32_t resolve_annotation(struct resolver *resolver, const char *key)
{
    struct loader *loader = resolver->loader;
    enum extra extra = extra_of_nvtx(loader, key);
    if (extra == EXTRAS)
        return builder_end_class(loader->builder, resolve_nvtx(resolver, key));
    loader->profile->facts.extras |= EXTRA(extra);
    return extra == EXTRA_GIL ? builder_end_class(loader->builder, resolve_gil(resolver, key))
                              : NONE;
}

static uint32_t resolve_key(struct resolver *resolver, const struct batch *batch, uint32_t id)
{
    struct builder *builder = resolver->loader->builder;
    const char *key = intern_key(&batch->class_keys, id);
    enum event_kind kind = batch->table->kind;
    resolver->missing = false;
    if (kind == EVENT_RANGE)
        return resolve_annotation(resolver, key);
    int64_t values[KERNEL_VALUES];
    memcpy(values, key, intern_size(&batch->class_keys, id));
    return builder_end_class(builder, resolve_values(resolver, kind, values));
}

static void take_naming(struct loader *loader, const struct naming *naming)
{
    const char *registered = loader_string(loader, naming->text_id);
    uint32_t text = intern_text(&loader->texts, registered ? registered : naming->text);
    struct lookup_key key = KEY(naming->kind, process_key(naming->global_tid), naming->domain);
    if (naming->kind == NAMES_THREAD)
        key = KEY(NAMES_THREAD, naming->global_tid);
    else if (naming->kind == NAMES_CATEGORY)
        key.parts[3] = naming->category;
    else if (lookup_get(&loader->names, key) != NONE)
        return; /* a forked child can reuse its parent's id; the first name is the parent's */
    lookup_put(&loader->names, key, text);
}

static void renumber(void *batches, size_t index)
{
    struct batch *batch = (struct batch *)batches + index;
    int64_t missing = 0;
    vec_each (rows, &batch->rows) {
        vec_each (row, rows) {
            missing += bits_has(batch->missing.at, row->item);
            row->item = batch->classes.at[row->item];
            if (row->length & LENGTH_IS_LONG)
                row->length += batch->first_long;
        }
    }
    batch->odd[ODD_MISSING_STRING] = missing;
    vec_free(&batch->classes);
    vec_free(&batch->missing);
}

void resolve_classes(struct loader *loader, int threads)
{
    vec_each (batch, &loader->batches)
        vec_each (naming, &batch->namings)
            take_naming(loader, naming);

    struct resolver resolver = {.loader = loader};
    vec_i64 *long_ns = &loader->profile->events.long_ns;
    vec_each (batch, &loader->batches) {
        batch->missing = bits_new(intern_count(&batch->class_keys));
        for (uint32_t id = 0; id < intern_count(&batch->class_keys); id++) {
            vec_push(&batch->classes, resolve_key(&resolver, batch, id));
            if (resolver.missing)
                bits_set(batch->missing.at, id);
        }
        intern_free(&batch->class_keys);
        batch->first_long = (uint32_t)long_ns->count;
        vec_append(long_ns, batch->long_ns.at, batch->long_ns.count);
    }
    parallel_for(threads, loader->batches.count, renumber, loader->batches.at);
}
