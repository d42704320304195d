/* The GPU has nothing to do because the host is late: in one range, or a little in many. */
#include "base/text.h"
#include "rules.h"
#include "trace/call_stacks.h"

/* What the host was mostly doing. */
enum host_state {
    HOST_LOADING,
    HOST_AWAITING_LOADER,
    HOST_LAUNCHING,
    HOST_BLOCKED,
    HOST_MESSAGES,
    HOST_OWN_WORK
};

static enum host_state host_state_of(const struct cost *cost, struct event range)
{
    struct event call = cost->blocked.ns > cost->ns / 2 ? cost->blocked.call : NO_EVENT;
    if (event_means(range, MEANS_LOADER))
        return call.profile && event_kind(call) == EVENT_OS && !event_means(call, MEANS_FILE_IO)
                   ? HOST_AWAITING_LOADER
                   : HOST_LOADING;
    if (call.profile && event_kind(call) == EVENT_MPI)
        return HOST_MESSAGES;
    if (cost->in_launching_ns > cost->ns / 2)
        return HOST_LAUNCHING;
    if (call.profile)
        return HOST_BLOCKED;
    return event_means(range, MEANS_MPI) ? HOST_MESSAGES : HOST_OWN_WORK;
}

static void add_to_title(struct buffer *out, const struct cost *cost, struct event range)
{
    switch (host_state_of(cost, range)) {
    case HOST_LOADING:
        buffer_add(out, ", which loads data");
        break;
    case HOST_AWAITING_LOADER:
        buffer_add(out, ", which waits for its loader's workers");
        break;
    case HOST_LAUNCHING:
        buffer_add(out, ", which launches more slowly than the kernels run");
        break;
    case HOST_BLOCKED:
    case HOST_MESSAGES:
        if (cost->blocked.ns > cost->ns / 2)
            buffer_format(out, ", which is held up in %.60s", event_name(cost->blocked.call));
        break;
    case HOST_OWN_WORK:
        buffer_add(out, range.profile ? ", which does work of its own"
                                      : ", in code that the capture does not show");
        break;
    }
}

static void add_host_evidence(struct buffer *out, const struct time_budget *budget,
                              const struct cost *cost)
{
    buffer_format(out, " The next launch is late in %s, by up to %s.",
                  budget_count(budget, cost->count, "gap").text,
                  duration_text(cost->worst_ns).text);
    if (cost->in_launching_ns > cost->ns / 4)
        buffer_format(out, " %s of the time is in short gaps from one launch to the next.",
                      number_percent((double)cost->in_launching_ns / (double)cost->ns).text);
    bool is_off_cpu = cost->off_cpu_ns > cost->ns / 4;
    if (is_off_cpu)
        buffer_format(out,
                      " For %s of it the thread is off its CPU in no recorded call: other programs "
                      "or a quota take its core, or it waits for a page or an untraced lock.",
                      number_percent((double)cost->off_cpu_ns / (double)cost->ns).text);
    if (cost->blocked.ns > cost->ns / 4)
        buffer_format(out, " For %s of it the host is in calls, the longest being %.60s.",
                      number_percent(MIN((double)cost->blocked.ns / (double)cost->ns, 1)).text,
                      event_name(cost->blocked.call));
    else if (cost->in_launching_ns <= cost->ns / 2 && !is_off_cpu)
        buffer_add(out,
                   budget->on.subset->profile->facts.rows[EVENT_OS]
                       ? " The host is in no recorded call there, so it is running its own code."
                       : " No call is recorded there, and the capture has no OS calls.");
    if (cost->drained > cost->count / 2) {
        buffer_format(out, " Most gaps begin in %s", event_name(cost->drained_by));
        finding_add_range(out, cost->drained_by);
        buffer_add(out, ", so no work is queued to cover them.");
    }
}

static void advise_on_call(struct buffer *out, struct event call)
{
    const char *name = event_name(call);
    if (event_kind(call) == EVENT_CALL && event_class_of(call)->call.purpose == PURPOSE_LAUNCH)
        buffer_add(out,
                   "The driver does one-time work in such a launch, as when it loads code or maps "
                   "managed memory. Launch each kernel once before the part that you time.");
    else if (event_means(call, MEANS_FILE_IO))
        buffer_format(out,
                      "The host reads or writes a file or a pipe (%.60s). Do that in another "
                      "thread while kernels run, on faster storage, or less often.",
                      name);
    else if (event_kind(call) == EVENT_OS)
        buffer_format(
            out,
            "In %.60s the host waits for another thread, a process, a timer or the driver. Find "
            "which, and start its work earlier, or queue the next GPU work before the wait.",
            name);
    else
        buffer_format(out, "Call %.60s once before the loop, or queue the next GPU work before it.",
                      name);
}

static void advise_on_own_work(struct finding *finding, const struct habits *habits,
                               struct event range)
{
    bool runs_python = habits->framework && habits->framework != MEANS_TENSORRT;
    if (range.profile)
        buffer_format(&finding->advice,
                      "Take the host's work in '%s' off the GPU's path: queue the next GPU work "
                      "before it, move it to another thread or process, or do it less often. ",
                      text_quotable(event_merged_name(range)).text);
    if (profile_has_stacks(finding->profile, runs_python ? STACKS_PYTHON : STACKS_NATIVE)) {
        buffer_format(&finding->advice,
                      "nsyscope report samples --idle%s lists what the host runs.",
                      runs_python ? " --python" : "");
        return;
    }
    const struct recording_advice *recording = profile_advice(finding->profile);
    buffer_format(&finding->advice, "%s samples would show what the host runs: %s.",
                  runs_python ? "Python" : "CPU",
                  runs_python ? recording->python_samples : recording->native_samples);
    buffer_add(&finding->advice, " Ranges around its stages help too");
    if (!finding->profile->facts.rows[EVENT_OS] && finding->profile->format->has_nvtx)
        buffer_format(&finding->advice, ", and so does %s", recording->calls_option);
    buffer_add(&finding->advice, ".");
}

static void advise(struct finding *finding, const struct time_budget *budget,
                   const struct cost *cost, struct event range)
{
    struct advice loader = {"Have the next batch ready before it is needed: load it in other "
                            "processes, and decode and augment ahead of time or on the GPU.",
                            .pytorch = "Raise the DataLoader's num_workers.",
                            .tensorflow = "In tf.data, use num_parallel_calls and prefetch()."};
    switch (host_state_of(cost, range)) {
    case HOST_AWAITING_LOADER:
        loader.what = "The loader already has workers, but too few or too slow ones. Add workers "
                      "and CPU cores, or decode and augment ahead of time or on the GPU.";
        finding_advise(finding, budget, loader);
        break;
    case HOST_LOADING:
        finding_advise(finding, budget, loader);
        break;
    case HOST_LAUNCHING:
        finding_advise_on_launches(finding, budget);
        break;
    case HOST_MESSAGES:
        buffer_add(&finding->advice,
                   "Overlap the messages with kernels: launch the work that does not need them "
                   "before you wait for them. If a peer is late, mend that rank.");
        break;
    case HOST_BLOCKED:
        advise_on_call(&finding->advice, cost->blocked.call);
        break;
    case HOST_OWN_WORK:
        advise_on_own_work(finding, &budget->diagnosis->habits, range);
        break;
    }
}

static void add_range(struct time_budget *budget, const struct cost *cost)
{
    const char *name = event_merged_name(cost->event);
    struct finding *finding = finding_add(budget, "starved", name, cost);
    finding->report = "gaps --by range";
    buffer_format(&finding->title, "waits for the host in '%s'", text_quotable(name).text);
    add_to_title(&finding->title, cost, cost->event);
    buffer_format(&finding->evidence,
                  "It is idle for %s while the host is in that range, with no other cause.",
                  budget_time(budget, cost->ns).text);
    add_host_evidence(&finding->evidence, budget, cost);
    finding_add_samples(finding, budget, cost->event);
    advise(finding, budget, cost, cost->event);
}

void rule_starved(struct time_budget *budget)
{
    struct cost largest = {0};
    bool has_own = false;
    vec_each (cost, &budget->costs) {
        if (cost->account == ACCOUNT_HOST_RANGE && cost_reaches(cost, budget, USUAL_LEAST_SHARE) &&
            host_state_of(cost, cost->event) != HOST_LAUNCHING) {
            add_range(budget, cost);
            cost->is_taken = has_own = true;
        } else if (cost->account == ACCOUNT_HOST_RANGE) {
            cost->account = ACCOUNT_HOST;
            largest = cost->ns > largest.ns ? *cost : largest;
        }
    }
    struct cost rest = budget_take(budget, ACCOUNT_HOST);
    struct finding *finding = finding_add(budget, "host-bound", "", &rest);
    if (!finding)
        return;
    struct event mostly_in = largest.ns > rest.ns / 2 ? largest.event : NO_EVENT;
    buffer_add(&finding->title, "waits for the host");
    if (mostly_in.profile)
        buffer_format(&finding->title, ", mostly in '%s'",
                      text_quotable(event_merged_name(mostly_in)).text);
    add_to_title(&finding->title, &rest, mostly_in);
    buffer_format(
        &finding->evidence, "It is idle for %s, and for %s the next work was launched too late%s.",
        budget_time(budget, budget->idleness.whole.ns).text, budget_time(budget, rest.ns).text,
        has_own ? ", outside the ranges that have their own findings" : "");
    if (!mostly_in.profile && largest.ns > rest.ns / 10)
        buffer_format(&finding->evidence, " The range with most of that is '%s', with %s.",
                      text_quotable(event_merged_name(largest.event)).text,
                      budget_time(budget, largest.ns).text);
    add_host_evidence(&finding->evidence, budget, &rest);
    finding_add_samples(finding, budget, mostly_in);
    advise(finding, budget, &rest, mostly_in);
}
