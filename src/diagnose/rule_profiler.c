/* Time that the program would not have lost without the profiler. */
#include "rules.h"

void rule_profiler(struct finding *finding, struct time_budget *budget, struct cost cost)
{
    buffer_format(&finding->title, "waits for the profiler itself (%.60s)", event_name(cost.event));
    finding_add_idle_by(&finding->evidence, budget, REASON_PROFILER);
    buffer_format(
        &finding->advice,
        "This is no fault of the program. Capture fewer steps, start after warming up, and "
        "trace less: %s.",
        profile_advice(finding->profile)->light_command);
}
