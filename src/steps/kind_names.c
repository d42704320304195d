/* Names each kind of step by what sets it apart: "batch # in val", "batch # with adam". */
#include "loops.h"

/* The GPU time of each kernel name. */
typedef MAP(int64_t) kernel_times;

static void add_kernel(void *context, struct event work)
{
    kernel_times *times = context;
    if (event_class_of(work)->activity == ACTIVITY_COPY)
        return;
    int64_t *ns = map_at(times, event_name(work), strlen(event_name(work)), 0);
    *ns = number_add(*ns, span_length(event_span(work)));
}

static void add_difference(struct buffer *out, const struct iterations *iterations, uint32_t own,
                           uint32_t usual)
{
    kernel_times times = {0};
    iteration_each_work(iterations, usual, add_kernel, &times);
    size_t shared = times.count;
    iteration_each_work(iterations, own, add_kernel, &times);
    size_t largest = shared;
    for (size_t id = shared; id < times.count; id++)
        largest = times.at[id] > times.at[largest] ? id : largest;
    if (largest < times.count)
        buffer_format(out, " with %.48s", intern_key(&times.keys, (uint32_t)largest));
    else
        buffer_format(out, " with %s",
                      number_of(iterations->all.at[own].work.kernels, "kernel").text);
    map_free(&times);
}

void iterations_name_kinds(struct iterations *iterations)
{
    struct step_kind *kinds = iterations->kinds.at;
    uint32_t *examples = memory_zeroed(iterations->kinds.count, sizeof *examples);
    uint32_t *parents = memory_zeroed(intern_count(&iterations->texts), sizeof *parents);
    struct interner taken = {0};
    for (uint32_t i = 0; i < iterations->all.count; i++) {
        const struct iteration *step = &iterations->all.at[i];
        examples[step->kind] = kinds[step->kind].typical == NONE ? i : kinds[step->kind].typical;
        /* For each family: its one parent plus one, or NONE where it has several. */
        uint32_t *parent = &parents[step->family];
        *parent = *parent && *parent != step->parent + 1 ? NONE : step->parent + 1;
    }
    for (uint32_t id = 0, first = 0; id < iterations->kinds.count; id++) {
        struct step_kind *kind = &kinds[id];
        const char *parent = intern_key(&iterations->texts, kind->parent);
        if (kind->family != kinds[first].family || kind->parent != kinds[first].parent)
            first = id;
        struct buffer name = buffer_of(intern_key(&iterations->texts, kind->family));
        if (parents[kind->family] == NONE && *parent)
            buffer_format(&name, " in %s", parent);
        if (kind->launches != first)
            add_difference(&name, iterations, examples[id], examples[first]);
        if (kind->launches != id)
            buffer_add(&name, ", slow in its cycle");
        size_t length = name.count;
        for (int copy = 2; intern_find(&taken, buffer_text(&name), name.count) != NONE; copy++) {
            buffer_cut(&name, length);
            buffer_format(&name, " (%d)", copy);
        }
        intern(&taken, buffer_text(&name), name.count);
        kind->name = buffer_take(&name);
    }
    intern_free(&taken);
    free(parents);
    free(examples);
}
