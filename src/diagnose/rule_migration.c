/* Managed memory that moves between the host and the GPU while the GPU waits. */
#include "rules.h"

void rule_migration(struct diagnosis *diagnosis, struct ledger *ledger)
{
    int64_t ns[4] = {0}; /* to the GPU, to the host, between GPUs, and in stalled kernels */
    vec_each (part, &ledger->costs) {
        if (part->account != ACCOUNT_MIGRATION || !part->event.profile)
            continue;
        bool is_copy = event_is_migration(part->event);
        ns[is_copy ? event_label(part->event)->memory.direction - 11 : 3] += part->ns;
    }
    struct cost cost = ledger_take(ledger, ACCOUNT_MIGRATION);
    struct finding *finding = finding_add(diagnosis, ledger, "page-migration", "", &cost);
    if (!finding)
        return;
    finding->report = "copies";
    finding->figure = FIGURE_STEP;
    buffer_add(&finding->title, "waits for page migrations of managed memory");
    buffer_format(&finding->evidence,
                  "With no kernel beside them, pages move to the GPU for %s and away from it for "
                  "%s, with %s between them.",
                  ledger_time(ledger, ns[0] + ns[2]).text, ledger_time(ledger, ns[1]).text,
                  ledger_time(ledger, ledger->idleness.by_reason[REASON_MIGRATION].ns).text);
    if (ns[3])
        buffer_format(&finding->evidence, " Kernels run for %s while page faults are served.",
                      ledger_time(ledger, ns[3]).text);
    if (ns[1] && ledger->steps)
        buffer_add(&finding->advice,
                   "Pages leave the GPU in the loop. If the host touches them, keep that work on "
                   "the GPU; if they do not fit, work on a part at a time. ");
    buffer_add(&finding->advice, diagnosis->habits.prefetches
                                     ? "The program already prefetches, so cover the other arrays "
                                       "too, and do it earlier on a stream of its own."
                                     : "Move whole arrays with cudaMemPrefetchAsync before they "
                                       "are used, or use device memory and explicit copies.");
    buffer_add(&finding->advice, " nsys profile --cuda-um-gpu-page-faults=true "
                                 "--cuda-um-cpu-page-faults=true records the faults.");
}
