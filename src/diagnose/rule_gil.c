/* The launching thread waits for Python's GIL, which another thread holds. */
#include "rules.h"
#include "trace/contention.h"

void rule_gil(struct time_budget *budget)
{
    struct cost cost = budget_take_if_telling(budget, ACCOUNT_GIL, 1);
    struct finding *finding = finding_add(budget, "gil-contention", "", &cost);
    if (!finding)
        return;
    uint32_t thread = event_thread(cost.event);
    struct rivals rivals = rivals_for_gil(finding->profile, thread, budget->stretch);
    buffer_add(&finding->title, "waits for a host whose threads fight for the GIL");
    finding_add_idle_by(&finding->evidence, budget, REASON_GIL);
    buffer_add(&finding->evidence, " While ");
    profile_add_thread_name(&finding->evidence, finding->profile, thread);
    buffer_add(&finding->evidence, " waits, the GIL is held by ");
    if (rivals.threads)
        rivals_describe(&finding->evidence, finding->profile, &rivals, rivals.ns);
    else
        buffer_add(&finding->evidence, "no recorded thread");
    buffer_add(&finding->evidence, ".");
    finding_advise(
        finding, budget,
        (struct advice){
            "Move the other threads' Python work to another process, or into native code that "
            "releases the GIL. A smaller sys.setswitchinterval() shortens each wait.",
            .pytorch = "A DataLoader with num_workers above 0 loads in other processes."});
}
