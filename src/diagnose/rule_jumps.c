/* Equal launches that take unequal times, as on a GPU that is shared or throttled. */
#include "metric_evidence.h"
#include "rules.h"

void rule_jumps(struct finding *finding, struct time_budget *budget, struct cost cost)
{
    finding->report = "kernels --by config";
    buffer_add(&finding->title,
               "seems to be shared or throttled: equal launches take unequal times");
    buffer_format(
        &finding->evidence,
        "In %s, a launch is over a quarter slower than the same one in other steps, with no other "
        "kernel of this program beside it. One of %.80s takes %s, where it usually takes %s.",
        number_of(cost.count, "case").text, event_name(cost.event),
        duration_text(span_length(cost.worst)).text,
        duration_text(span_length(cost.worst) - cost.worst_ns).text);
    static const char *const advice[] = {
        [CLOCK_UNKNOWN] = "While it runs, look for other processes with nvidia-smi, and for power "
                          "or thermal limits with nvidia-smi -q -d PERFORMANCE. If there are none, "
                          "that kernel's work depends on its data.",
        [CLOCK_HOLDS] = "While it runs, look for other processes with nvidia-smi. If there are "
                        "none, that kernel's work depends on its data.",
        [CLOCK_FALLS] = "The GPU is throttled. While it runs, nvidia-smi -q -d PERFORMANCE says "
                        "whether by its power or its heat.",
    };
    buffer_add(&finding->advice,
               advice[evidence_add_clock(&finding->evidence, budget, cost.account)]);
}
