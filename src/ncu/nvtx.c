/* The NVTX ranges that a launch was in. */
#include "decode.h"

static const Nvr__Domain *find_domain(const Nvr__Nvtx *state, uint64_t id)
{
    static const Nvr__Domain unnamed = NVR__DOMAIN__INIT;
    for (size_t i = 0; i < state->n_domains; i++)
        if (state->domains[i]->id == id)
            return state->domains[i];
    return &unnamed;
}

static const char *name_of(const char *name, const Nvr__Label *label, const Nvr__Domain *domain)
{
    enum { REGISTERED = 3 };
    for (size_t i = 0; label && label->type == REGISTERED && i < domain->n_strings; i++)
        if (domain->strings[i]->handle == label->handle)
            return domain->strings[i]->text;
    return *name || !label ? name : label->text;
}

static void add_range(struct ncu_launch *launch, const Nvr__Nvtx *state, uint64_t domain_id,
                      const char *name, const Nvr__Attributes *attributes)
{
    const Nvr__Domain *domain = find_domain(state, domain_id);
    bool is_default = state->has_default_domain && domain_id == state->default_domain;
    vec_push(&launch->ranges,
             (struct ncu_range){
                 memory_text(is_default ? "" : domain->name),
                 memory_text(name_of(name, attributes ? attributes->label : NULL, domain))});
}

static void add_pushed(struct ncu_launch *launch, const Nvr__Nvtx *state, const Nvr__Thread *thread)
{
    for (size_t i = 0; i < thread->n_stacks; i++) {
        const Nvr__Pushes *stack = thread->stacks[i];
        for (size_t depth = 0; depth < stack->n_ranges; depth++)
            add_range(launch, state, stack->domain, stack->ranges[depth]->name,
                      stack->ranges[depth]->attributes);
    }
}

void nvtx_read(struct ncu_launch *launch, const Nvr__Nvtx *state, uint64_t thread)
{
    enum { PROCESS_WIDE = 1 };
    for (size_t i = 0; i < state->n_threads; i++)
        if (state->threads[i]->thread == thread || state->scope == PROCESS_WIDE)
            add_pushed(launch, state, state->threads[i]);
    for (size_t i = 0; i < state->n_spans; i++) {
        const Nvr__Spans *set = state->spans[i];
        for (size_t each = 0; each < set->n_ranges; each++)
            add_range(launch, state, set->domain, set->ranges[each]->name,
                      set->ranges[each]->attributes);
    }
}
