/* One kernel that takes much of the time. Where it is the only one, that is no news. */
#include "analysis/hardware.h"
#include "rules.h"

static const double dominant_share = 0.4;

void rule_kernel(struct diagnosis *diagnosis, struct ledger *ledger)
{
    const struct cost *largest = NULL;
    size_t names = 0;
    vec_each (cost, &ledger->costs) {
        names += cost->account == ACCOUNT_KERNEL;
        if (cost->account == ACCOUNT_KERNEL && (!largest || cost->ns > largest->ns))
            largest = cost;
    }
    if (names < 2 || !largest ||
        (double)largest->ns < dominant_share * (double)ledger->parts.span_ns)
        return;
    const char *name = event_name(largest->event);
    struct finding *finding = finding_add(diagnosis, ledger, "dominant-kernel", name, largest);
    struct residency residency = kernel_residency(largest->event);
    finding->report = "kernels";
    finding->figure = FIGURE_KERNEL;
    event_add_full_name(&finding->figure_subject, largest->event);
    buffer_format(&finding->title, "spends %s of its time in %.60s",
                  ledger_share(ledger, largest->ns).text, name);
    buffer_format(
        &finding->evidence,
        "It fills %s of the GPU's time, in %s of up to %s. Only a part of that can be saved.",
        duration_text(largest->ns).text, number_of(largest->count, "call").text,
        duration_text(span_length(largest->worst)).text);
    if (residency.limiter && residency.share < 1)
        buffer_format(&finding->evidence, " Its theoretical occupancy is %s, limited by %s.",
                      number_percent(residency.share).text, residency.limiter);
    buffer_add(
        &finding->advice,
        "Find what bounds it with Nsight Compute (ncu --set full -k NAME -c 1). For a library's "
        "kernel, try a newer version, a lower precision or shapes in multiples of 64.");
}
