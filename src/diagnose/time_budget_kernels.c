/* Gives each kernel's time to an account. A moment that two kernels share is the earlier one's. */
#include "kernel_uses.h"
#include "trace/merge.h"

/* A prefetch moves managed memory in pieces of this size, and a page fault in smaller ones. */
enum { PREFETCH_BYTES = 2 << 20 };

static void add_fault(vec_spans *faults, struct span span)
{
    if (faults->count && span.start_ns - vec_last(faults)->end_ns <= MIGRATION_PAUSE_NS)
        *vec_last(faults) = span_union(*vec_last(faults), span);
    else
        vec_push(faults, span);
}

/* Lists the compute of one phase, and the times in which page faults are being served. */
static void list_kernels(struct kernel_uses *uses, vec_spans *faults, struct gpu_budgets *gpu,
                         const struct time_budget *budget)
{
    struct gpu_scope on = gpu->on;
    struct running_union covered = {0};
    int64_t busy_until_ns = INT64_MIN;
    size_t running = SIZE_MAX; /* the use that runs until then */
    struct merge merge = {0};
    merge_add_tracks(&merge, uses->profile, profile_gpu_tracks(uses->profile, on.gpu),
                     budget->stretch, NULL);
    for (uint32_t id = 0, track = 0; merge_next(&merge, &id, &track);) {
        struct event work = {uses->profile, id};
        const struct event_class *event_class = event_class_of(work);
        struct span span = event_span(work);
        if (event_is_migration(work) && event_class->memory.bytes < PREFETCH_BYTES)
            add_fault(faults, span);
        if (event_class->activity == ACTIVITY_COPY)
            continue;
        const struct period *period = phases_at(&gpu->phases, span);
        bool is_listed =
            event_class->activity == ACTIVITY_COMPUTE && period->phase == budget->phase;
        bool has_company = span.start_ns < busy_until_ns;
        if (has_company && running != SIZE_MAX)
            uses->all.at[running].has_company = true;
        if (span.end_ns > busy_until_ns) {
            busy_until_ns = span.end_ns;
            running = is_listed ? uses->all.count : SIZE_MAX;
        }
        if (!is_listed)
            continue;
        struct kernel_use use = {.id = id, .step = period->step, .has_company = has_company};
        if (event_class->kind == EVENT_KERNEL)
            use.class = event_class->kernel.class;
        if (subset_has(on.subset, id))
            use.ns = span_overlap(running_union_add(&covered, span), on.subset->window);
        vec_push(&uses->all, use);
    }
    merge_free(&merge);
}

void book_kernels(struct gpu_budgets *gpu, struct time_budget *budget)
{
    const struct profile *profile = gpu->on.subset->profile;
    uint32_t device = profile->gpus.at[gpu->on.gpu].device;
    struct kernel_uses uses = {.profile = profile};
    vec_spans faults = {0};
    size_t fault = 0;
    if (!budget->parts.compute_ns)
        return;
    list_kernels(&uses, &faults, gpu, budget);
    kernel_uses_sort_out(&uses, &budget->diagnosis->habits,
                         device == NONE ? 0 : profile->devices.at[device].multiprocessors);
    kernel_uses_find_jumps(&uses, budget->diagnosis->input.iterations);
    vec_each (use, &uses.all) {
        struct event work = {profile, use->id};
        struct span span = event_span(work);
        uint32_t name = event_class_of(work)->group;
        int64_t stalled_ns = 0;
        while (fault < faults.count && faults.at[fault].end_ns <= span.start_ns)
            fault++;
        for (size_t i = fault;
             i < faults.count && faults.at[i].start_ns < span.end_ns && stalled_ns < use->ns; i++)
            stalled_ns = MIN(stalled_ns + span_overlap(faults.at[i], span), use->ns);
        int64_t jump_ns = stalled_ns ? 0 : use->jump_ns;
        book(gpu, ACCOUNT_MIGRATION, NONE, span, stalled_ns, work);
        book(gpu, ACCOUNT_JUMPS, name, span, jump_ns, work);
        book(gpu, use->account, name, span, use->ns - stalled_ns - jump_ns, work);
        *(event_kind(work) == EVENT_GRAPH ? &budget->graphs_ns
                                          : &budget->families_ns[use->class.family]) += use->ns;
        budget->narrow_ns += use->class.arithmetic == ARITHMETIC_NARROW ? use->ns : 0;
    }
    vec_free(&uses.all);
    vec_free(&faults);
}
