/* Managed memory that moves between the host and the GPU while the GPU waits. */
#include "rules.h"

void rule_migration(struct finding *finding, struct time_budget *budget, struct cost cost)
{
    (void)cost;
    int64_t ns[4] = {0}; /* to the GPU, to the host, between GPUs, and in stalled kernels */
    vec_each (part, &budget->costs) {
        if (part->account != ACCOUNT_MIGRATION || !part->event.profile)
            continue;
        bool is_copy = event_is_migration(part->event);
        ns[is_copy ? event_class_of(part->event)->memory.direction - 11 : 3] += part->ns;
    }
    finding->report = "copies";
    finding->figure = FIGURE_STEP;
    buffer_add(&finding->title, "waits for page migrations of managed memory");
    buffer_format(&finding->evidence,
                  "With no kernel beside them, pages move to the GPU for %s and away from it for "
                  "%s, with %s between them.",
                  budget_time(budget, ns[0] + ns[2]).text, budget_time(budget, ns[1]).text,
                  budget_time(budget, budget->idleness.by_reason[REASON_MIGRATION].ns).text);
    if (ns[3])
        buffer_format(&finding->evidence, " Kernels run for %s while page faults are served.",
                      budget_time(budget, ns[3]).text);
    if (ns[1] && budget->steps)
        buffer_add(&finding->advice,
                   "Pages leave the GPU in the loop. If the host touches them, keep that work on "
                   "the GPU; if they do not fit, work on a part at a time. ");
    buffer_add(&finding->advice, budget->diagnosis->habits.prefetches
                                     ? "The program already prefetches, so cover the other arrays "
                                       "too, and do it earlier on a stream of its own."
                                     : "Move whole arrays with cudaMemPrefetchAsync before they "
                                       "are used, or use device memory and explicit copies.");
    buffer_format(&finding->advice, " %s.", profile_advice(finding->profile)->page_faults);
}
