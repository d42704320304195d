/* The GPU has nothing to do because the host is late: in one range, or a little in many. */
#include "rules.h"
#include "trace/range_names.h"

/* What the host was mostly doing. */
enum doing { DOING_LOADING, DOING_BLOCKED, DOING_LAUNCHING, DOING_UNSEEN };

static enum doing doing_of(const struct cost *cost, struct event range)
{
    if (range.profile && range_name_is_loader(event_merged_name(range)))
        return DOING_LOADING;
    if (cost->in_short_gaps_ns > cost->ns / 2)
        return DOING_LAUNCHING;
    return cost->blocked.ns > cost->ns / 2 ? DOING_BLOCKED : DOING_UNSEEN;
}

static void add_to_title(struct buffer *out, const struct cost *cost, struct event range)
{
    switch (doing_of(cost, range)) {
    case DOING_LOADING:
        buffer_add(out, ", which loads data");
        break;
    case DOING_BLOCKED:
        buffer_format(out, ", which is held up in %.60s", event_name(cost->blocked.call));
        break;
    case DOING_LAUNCHING:
        buffer_add(out, ", which launches more slowly than the kernels run");
        break;
    case DOING_UNSEEN:
        buffer_add(out, range.profile ? ", which does work of its own"
                                      : ", in code that the capture does not show");
        break;
    }
}

static void add_doing(struct buffer *out, const struct ledger *ledger, const struct cost *cost)
{
    buffer_format(out, " The next launch is late in %s, by up to %s.",
                  ledger_count(ledger, cost->count, "gap").text,
                  duration_text(cost->worst_ns).text);
    if (cost->in_short_gaps_ns > cost->ns / 4)
        buffer_format(out, " %s of the time is in short gaps from one launch to the next.",
                      number_percent((double)cost->in_short_gaps_ns / (double)cost->ns).text);
    if (cost->blocked.ns > cost->ns / 4)
        buffer_format(out, " For %s of it the host is in calls, the longest being %.60s.",
                      number_percent(MIN((double)cost->blocked.ns / (double)cost->ns, 1)).text,
                      event_name(cost->blocked.call));
    else if (cost->in_short_gaps_ns <= cost->ns / 2)
        buffer_add(out,
                   ledger->on.subset->profile->facts.rows[EVENT_OS]
                       ? " The host is in no recorded call there, so it is running its own code."
                       : " No call is recorded there, and OS calls were not traced.");
    if (cost->drained > cost->count / 2) {
        buffer_format(out, " Most gaps begin in %s", event_name(cost->drained_by));
        finding_add_range(out, cost->drained_by);
        buffer_add(out, ", so no work is queued to cover them.");
    }
}

static void advise_loading(struct finding *finding, const struct diagnosis *diagnosis,
                           const struct cost *cost)
{
    bool waits_for_workers = cost->blocked.ns > cost->ns / 2 &&
                             event_kind(cost->blocked.call) == EVENT_OS &&
                             !strstr(event_name(cost->blocked.call), "read");
    struct advice advice = {
        "Have the next batch ready before it is needed: load it in other processes, and decode and "
        "augment ahead of time or on the GPU.",
        {[FRAMEWORK_PYTORCH] =
             "Raise the DataLoader's num_workers, and set persistent_workers=True.",
         [FRAMEWORK_TENSORFLOW] = "In tf.data, use num_parallel_calls and prefetch()."}};
    if (waits_for_workers)
        advice.what =
            "The host waits for others to deliver the batch, so they are too few or too slow. Add "
            "workers and CPU cores, or decode and augment ahead of time or on the GPU.";
    finding_advise(finding, diagnosis, advice);
}

static void advise(struct finding *finding, const struct diagnosis *diagnosis,
                   const struct cost *cost, struct event range)
{
    enum doing doing = doing_of(cost, range);
    if (doing == DOING_LOADING) {
        advise_loading(finding, diagnosis, cost);
    } else if (doing == DOING_LAUNCHING) {
        finding_advise_on_launches(finding, diagnosis);
    } else if (doing == DOING_BLOCKED && event_kind(cost->blocked.call) == EVENT_MPI) {
        buffer_add(&finding->advice,
                   "Overlap the messages with kernels: launch the work that does not need them "
                   "first, and use MPI's non-blocking calls. If a peer is late, mend that rank.");
    } else if (doing == DOING_BLOCKED) {
        buffer_format(&finding->advice,
                      "Take %.60s off the GPU's path: queue the next GPU work before it, move it "
                      "to another thread, or do it less often.",
                      event_name(cost->blocked.call));
    } else {
        if (range.profile)
            buffer_format(
                &finding->advice,
                "Take the host's work in '%.60s' off the GPU's path: queue the next GPU "
                "work before it, move it to another thread or process, or do it less often. ",
                event_merged_name(range));
        buffer_format(&finding->advice,
                      "To see what the host runs, put NVTX ranges around its stages, or profile "
                      "again with %s%s.",
                      finding->profile->facts.rows[EVENT_OS] ? "" : "-t cuda,nvtx,osrt and ",
                      diagnosis->habits.framework &&
                              diagnosis->habits.framework != FRAMEWORK_TENSORRT
                          ? "--python-sampling=true"
                          : "--sample=process-tree");
    }
}

static void add_range(struct diagnosis *diagnosis, struct ledger *ledger, const struct cost *cost)
{
    const char *name = event_merged_name(cost->event);
    struct finding *finding = finding_add(diagnosis, ledger, "starved", name, cost);
    finding->report = "gaps --by range";
    buffer_format(&finding->title, "waits for the host in '%.60s'", name);
    add_to_title(&finding->title, cost, cost->event);
    buffer_format(&finding->evidence,
                  "It is idle for %s while the host is in that range, with no other cause.",
                  ledger_time(ledger, cost->ns).text);
    add_doing(&finding->evidence, ledger, cost);
    advise(finding, diagnosis, cost, cost->event);
}

void rule_starved(struct diagnosis *diagnosis, struct ledger *ledger)
{
    struct cost largest = {0};
    bool has_own = false;
    vec_each (cost, &ledger->costs) {
        if (cost->account == ACCOUNT_HOST_RANGE && cost_reaches(cost, ledger, USUAL_LEAST_SHARE) &&
            (cost->in_short_gaps_ns <= cost->ns / 2 ||
             range_name_is_loader(event_merged_name(cost->event)))) {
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
    struct event mostly_in = largest.ns > rest.ns / 2 ? largest.event : NO_EVENT;
    buffer_add(&finding->title, "waits for the host");
    if (mostly_in.profile)
        buffer_format(&finding->title, ", mostly in '%.60s'", event_merged_name(mostly_in));
    add_to_title(&finding->title, &rest, mostly_in);
    buffer_format(
        &finding->evidence, "It is idle for %s, and for %s the next work was launched too late%s.",
        ledger_time(ledger, ledger->idleness.whole.ns).text, ledger_time(ledger, rest.ns).text,
        has_own ? ", outside the ranges that have their own findings" : "");
    if (!mostly_in.profile && largest.ns > rest.ns / 10)
        buffer_format(&finding->evidence, " The range with most of that is '%.60s', with %s.",
                      event_merged_name(largest.event), ledger_time(ledger, largest.ns).text);
    add_doing(&finding->evidence, ledger, &rest);
    advise(finding, diagnosis, &rest, mostly_in);
}
