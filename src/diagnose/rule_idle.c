/* Idle time that is not the host's, or that the profile cannot explain. */
#include "rules.h"

#define HANDOVER_NS (20 * MICROSECOND_NS)

void rule_idle(struct finding *finding, struct time_budget *budget, struct cost cost)
{
    const struct idle_total *reasons = budget->idleness.by_reason;
    bool is_stream = reasons[REASON_STREAM].ns > reasons[REASON_UNKNOWN].ns;
    buffer_add(&finding->title, is_stream ? "is idle while its work waits for another stream"
                                          : "is idle for a reason that the profile does not show");
    finding_add_idle_by(&finding->evidence, budget, is_stream ? REASON_STREAM : REASON_UNKNOWN);
    buffer_format(&finding->evidence, " The longest lasts %s.",
                  duration_text(span_length(cost.worst)).text);
    if (is_stream && cost.ns / cost.count < HANDOVER_NS)
        buffer_add(&finding->advice,
                   "Each handover from one stream to another costs microseconds, and these kernels "
                   "are too short for that. Put kernels that depend on each other in one stream, "
                   "or make them larger.");
    else if (is_stream)
        buffer_add(&finding->advice,
                   "Look at what records the event that the work waits for, often on another GPU; "
                   "start that earlier, or give this stream work that does not depend on it.");
    else if (!gap_launch(&reasons[REASON_UNKNOWN].largest).profile)
        buffer_format(&finding->advice,
                      "The launches are not in this file. Profile again with %s, and "
                      "do not cut the export between a launch and its work.",
                      profile_advice(finding->profile)->calls_option);
    else
        buffer_add(&finding->advice,
                   "The work was launched and did not start. Check whether another process shares "
                   "the GPU, and whether the stream waits for a host function.");
}
