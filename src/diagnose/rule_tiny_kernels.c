/* Kernels so short that launching them takes longer than running them. */
#include "rules.h"

void rule_tiny_kernels(struct finding *finding, struct time_budget *budget, struct cost cost)
{
    struct tiny_run worst = budget->runs.at[0];
    vec_each (run, &budget->runs)
        if (span_length(run->span) - run->busy_ns > span_length(worst.span) - worst.busy_ns)
            worst = *run;
    finding->window = worst.span;
    finding->report = "launches --by run";
    buffer_add(&finding->title, "is bound by the launches of small kernels");
    buffer_format(&finding->evidence,
                  "It is idle for %s between kernels of under 10 µs. In the worst run, %s work for "
                  "%s of %s; it starts with %.60s",
                  budget_time(budget, cost.ns).text, number_of(worst.kernels, "kernel").text,
                  duration_text(worst.busy_ns).text, duration_text(span_length(worst.span)).text,
                  event_name(worst.first));
    finding_add_range(&finding->evidence, worst.first);
    buffer_add(&finding->evidence, ".");
    finding_advise_on_launches(finding, budget);
}
