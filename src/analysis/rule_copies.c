/* Copies, other than pageable ones, that no kernel hides. */
#include "rules.h"

static const char *advice_for(uint32_t direction)
{
    if (direction == COPY_HOST_TO_DEVICE)
        return "Upload less, or behind the kernels: keep weights and other reused tensors on the "
               "GPU, send a smaller type, and prefetch the next input on a stream of its own.";
    if (direction == COPY_DEVICE_TO_HOST)
        return "Download less, or behind the kernels: reduce results on the GPU first, and copy on "
               "a stream of its own while the next work runs.";
    return "Avoid the copies: work in place, use views instead of clone() or contiguous(), or move "
           "them to a stream of their own.";
}

void rule_copies(struct diagnosis *diagnosis, struct ledger *ledger)
{
    vec_each (cost, &ledger->costs) {
        if (cost->account != ACCOUNT_COPIES || cost->ns <= 0)
            continue;
        const struct label *label = event_label(cost->event);
        const char *direction = copy_direction_name(label->memory.direction);
        direction = direction ? direction : "other";
        struct finding *finding = finding_add(diagnosis, ledger, "copies", direction, cost);
        finding->report = "copies";
        finding->figure = FIGURE_COPY;
        buffer_format(&finding->title, "spends %s of its time in %s copies",
                      ledger_share(ledger, cost->ns).text, direction);
        buffer_format(
            &finding->evidence,
            "%s run for %s with no kernel beside them, against %s of compute. The longest takes %s",
            number_of(cost->count, "copy").text, duration_text(cost->ns).text,
            duration_text(ledger->parts.compute_ns).text,
            duration_text(span_length(cost->worst)).text);
        if (label->memory.bytes >= 0)
            buffer_format(&finding->evidence, " for %s", number_bytes(label->memory.bytes).text);
        finding_add_range(&finding->evidence, cost->event);
        buffer_add(&finding->evidence, ".");
        buffer_add(&finding->advice, advice_for(label->memory.direction));
    }
}
