/* One gap in words. */
#include "analysis/host_code.h"
#include "graph/idleness.h"
#include "trace/contention.h"
#include "trace/format.h"

static void add_gil_holder(struct buffer *out, struct event wait)
{
    struct rivals rivals = rivals_for_gil(wait.profile, event_thread(wait), event_span(wait));
    if (!rivals.threads)
        return;
    buffer_add(out, " (held by ");
    profile_add_thread_name(out, wait.profile, rivals.chief);
    buffer_add(out, ")");
}

static void add_reason(struct buffer *out, enum reason reason, struct event call)
{
    buffer_add(out, reason_words(reason)->phrase);
    if (reason == REASON_GIL && call.profile)
        add_gil_holder(out, call);
    else if (call.profile)
        buffer_format(out, " (%s%.60s)", reason == REASON_HOST_CODE ? "with calls such as " : "",
                      event_name(call));
}

void gap_add_summary(struct buffer *out, const struct gap_account *account)
{
    enum reason reason = account->largest;
    buffer_add(out, reason < REASON_LAUNCH        ? "nothing was launched: "
                    : reason >= REASON_UNRECORDED ? "cause "
                                                  : "");
    add_reason(out, reason, reason == REASON_HOST_CODE ? NO_EVENT : account->parts[reason].call);
}

static void add_parts(vec_details *details, const struct gap *gap, struct gap_account account)
{
    struct buffer text = {0};
    for (const char *title = "because"; account.parts[account.largest].ns; title = "") {
        struct gap_part *part = &account.parts[account.largest];
        buffer_format(&text, "%4s  %s  ",
                      number_percent((double)part->ns / (double)span_length(gap->span)).text,
                      duration_text(part->ns).text);
        add_reason(&text, account.largest, part->call);
        if (account.largest == REASON_UNKNOWN)
            buffer_add(&text, gap_launch(gap).profile
                                  ? ": it was launched, and the profile does not show what held it"
                                  : ": the launch of the next work is not in this file");
        details_take(details, title, &text, true);
        part->ns = 0;
        for (enum reason reason = 0; reason < REASONS; reason++)
            if (account.parts[reason].ns > account.parts[account.largest].ns)
                account.largest = reason;
    }
}

static void add_next(struct buffer *out, const struct gap *gap)
{
    struct event launch = gap_launch(gap);
    if (!gap->next.profile) {
        buffer_add(out, "the end of this cut");
        return;
    }
    buffer_format(out, "%.60s on stream %u", event_name(gap->next), event_stream(gap->next)->id);
    if (!launch.profile)
        return;
    int64_t into_ns = event_span(launch).start_ns - gap->whole.start_ns;
    buffer_add(out, ", launched by ");
    profile_add_thread_name(out, launch.profile, event_thread(launch));
    buffer_format(out, ", %s %s the gap", duration_text(llabs(into_ns)).text,
                  into_ns < 0 ? "before" : "into");
}

static void add_time_on_cpu(struct buffer *out, const struct gap *gap)
{
    const struct profile *profile = gap_neighbour(gap).profile;
    uint32_t thread = gap_awaited_thread(gap);
    int64_t ns = thread == NONE ? -1 : thread_time_on_cpu(profile, thread, gap->span);
    if (ns < 0)
        return;
    profile_add_thread_name(out, profile, thread);
    buffer_format(out, ", for %s of the gap",
                  number_percent((double)ns / (double)MAX(span_length(gap->span), 1)).text);
}

static void add_samples(vec_details *details, const struct gap *gap, enum reason reason)
{
    const struct profile *profile = gap_neighbour(gap).profile;
    struct span span = gap->span;
    struct buffer text = {0};
    if (reason >= REASON_LAUNCH || gap_awaited_thread(gap) == NONE)
        return;
    host_code_add_details(details, profile, gap_awaited_thread(gap), &(vec_spans){&span, 1, 0});
    if (reason == REASON_HOST_CODE && !profile_has_stacks(profile, STACKS_NATIVE) &&
        !profile_has_stacks(profile, STACKS_PYTHON))
        buffer_format(&text, "none in the capture; %s", profile_advice(profile)->native_samples);
    details_take(details, "CPU samples", &text, true);
}

void gap_details(vec_details *details, const struct trace *trace, const struct gap *gap)
{
    enum { MOST_RANGES = 16 };
    const struct profile *profile = gap_neighbour(gap).profile;
    struct buffer text = {0};
    struct gap_account account;
    struct explainer explainer = explainer_new(profile);
    gap_explain(&explainer, gap, &account);
    struct event range = gap_range(&explainer, gap);
    explainer_free(&explainer);

    buffer_format(&text, "%s for %s from %s",
                  trace_gpu_name(trace, profile, event_stream(gap_neighbour(gap))->gpu).text,
                  duration_text(span_length(gap->span)).text,
                  duration_text_in(gap->span.start_ns, SECOND_NS, MICROSECOND_NS).text);
    details_take(details, "idle", &text, true);
    if (range.profile) {
        range_tree_add_path(&text, range, MOST_RANGES);
        buffer_separate(&text, " › ");
        event_add_shown_name(&text, range, false);
        buffer_format(&text, " (%s of the gap)",
                      number_percent((double)span_overlap(event_span(range), gap->span) /
                                     (double)span_length(gap->span))
                          .text);
    }
    details_take(details, "host is in", &text, true);
    add_parts(details, gap, account);
    if (account.largest < REASON_LAUNCH)
        add_time_on_cpu(&text, gap);
    details_take(details, "on a CPU", &text, true);
    if (account.drained_by.profile)
        buffer_format(&text, "%s, so nothing was queued behind it", event_name(account.drained_by));
    details_take(details, "began in", &text, true);
    add_next(&text, gap);
    details_take(details, "ended by", &text, true);
    add_samples(details, gap, account.largest);
    if (account.largest == REASON_HOST_CODE && !profile->facts.rows[EVENT_OS])
        buffer_format(&text, "OS waits were not traced; %s", profile_advice(profile)->os_waits);
    details_take(details, "note", &text, true);
}
