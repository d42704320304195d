/* The GPU has nothing to do because the host is late: in one range, or a little in many. */
#include <strings.h>

#include "rules.h"

static bool is_data_loader(const char *name)
{
    static const char *const signs[] = {"loader", "load_data",  "load data",  "dataset",  "fetch",
                                        "reader", "next batch", "next_batch", "get_batch"};
    for (size_t i = 0; i < LENGTH(signs); i++)
        if (strcasestr(name, signs[i]))
            return true;
    return !strncasecmp(name, "data", 4) || !strncasecmp(name, "input", 5);
}

static enum reason largest_host_reason(const struct ledger *ledger)
{
    static const enum reason others[] = {REASON_OS_WAIT, REASON_MPI, REASON_SLOW_LAUNCH,
                                         REASON_LAUNCH};
    const struct idle_total *totals = ledger->idleness.by_reason;
    enum reason largest = REASON_HOST_CODE;
    for (size_t i = 0; i < LENGTH(others); i++)
        largest = totals[others[i]].ns > totals[largest].ns ? others[i] : largest;
    return largest;
}

static int64_t idle_in(const struct ledger *ledger, struct event range)
{
    vec_each (total, &ledger->idleness.by_range)
        if (total->event.profile && event_label(total->event)->group == event_label(range)->group)
            return total->ns;
    return 0;
}

static void add_advice(struct buffer *out, const char *range)
{
    if (is_data_loader(range))
        buffer_add(out, "Have the next batch ready before it is needed. For a PyTorch DataLoader, "
                        "raise num_workers and prefetch_factor, "
                        "and set pin_memory and persistent_workers; or move decoding and "
                        "augmentation to the GPU or ahead of time.");
    else
        buffer_format(out,
                      "Take the host's work in '%.60s' off the GPU's path: queue the next GPU work "
                      "before it, move it to another thread or process, "
                      "or do it less often. NVTX ranges inside it would show which part is slow.",
                      range);
}

static void add_range(struct diagnosis *diagnosis, struct ledger *ledger, const struct cost *cost)
{
    const char *name = event_merged_name(cost->event);
    struct finding *finding = finding_add(diagnosis, ledger, "starved", name, cost);
    int64_t idle_ns = idle_in(ledger, cost->event);
    finding->report = "gaps --by range";
    buffer_format(&finding->title, "waits for the host in '%.60s'", name);
    buffer_format(&finding->evidence,
                  "It is idle for %s (%s of its time) while the host is in that range",
                  duration_text(idle_ns).text, ledger_share(ledger, idle_ns).text);
    if (cost->ns < idle_ns - idle_ns / 20)
        buffer_format(&finding->evidence, ", of which %s has no other cause",
                      duration_text(cost->ns).text);
    buffer_format(&finding->evidence, ". The next launch was late in %s, by up to %s.",
                  number_of(cost->count, "gap").text, duration_text(cost->worst_ns).text);
    if (cost->drained > cost->count / 2) {
        buffer_format(&finding->evidence, " Most began in %s", event_name(cost->drained_by));
        finding_add_range(&finding->evidence, cost->drained_by);
        buffer_add(&finding->evidence, ", so no work was queued to cover them.");
    }
    add_advice(&finding->advice, name);
}

void rule_starved(struct diagnosis *diagnosis, struct ledger *ledger)
{
    struct cost largest = {0};
    bool has_own = false;
    vec_each (cost, &ledger->costs) {
        if (cost->account == ACCOUNT_HOST_RANGE &&
            cost_matters(diagnosis, cost, ledger->parts.span_ns) &&
            (cost->ns >= ledger->parts.span_ns / 100 || cost->worst_ns > LONG_GAP_NS)) {
            add_range(diagnosis, ledger, cost);
            cost->is_taken = has_own = true;
        } else if (cost->account == ACCOUNT_HOST_RANGE) {
            cost->account = ACCOUNT_HOST;
            largest = cost->ns > largest.ns ? *cost : largest;
        }
    }
    struct cost rest = ledger_take(ledger, ACCOUNT_HOST);
    struct finding *finding = finding_add(diagnosis, ledger, "host-bound", "", &rest);
    if (!finding)
        return;
    bool has_ranges = finding->profile->facts.rows[EVENT_RANGE];
    const char *mostly_in = largest.ns > rest.ns / 2 ? event_merged_name(largest.event) : NULL;
    buffer_add(&finding->title, "waits for the host");
    if (mostly_in)
        buffer_format(&finding->title, ", mostly in '%.60s'", mostly_in);
    else if (has_ranges)
        buffer_add(&finding->title, ", in no one range");
    buffer_format(
        &finding->evidence,
        "It is idle for %s in all, and for %s of that the next work was launched too late%s. ",
        duration_text(ledger->idleness.whole.ns).text, duration_text(rest.ns).text,
        has_own ? ", outside the ranges that have their own findings" : "");
    buffer_format(&finding->evidence, "The largest cause is \"%s\".",
                  reason_words(largest_host_reason(ledger))->phrase);
    if (mostly_in)
        add_advice(&finding->advice, mostly_in);
    else
        buffer_add(&finding->advice,
                   has_ranges
                       ? "Give the GPU more work for each step of the host: use a larger batch, "
                         "or cut the host's cost with torch.compile or CUDA graphs."
                       : "Put NVTX ranges around the stages of the loop and profile again, to "
                         "see what the host is doing; then overlap that with the GPU's work.");
}
