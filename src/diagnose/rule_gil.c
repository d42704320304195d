/* The launching thread waits for Python's GIL, which another thread holds. */
#include "base/sort.h"
#include "rules.h"
#include "trace/contention.h"

#define REMEDY                                                                          \
    "Move the other threads' Python work to another process, or into native code that " \
    "releases the GIL. A smaller sys.setswitchinterval() shortens each wait."

void rule_gil(struct time_budget *budget)
{
    struct cost cost = budget_take_if_telling(budget, ACCOUNT_GIL, 1);
    struct finding *finding = finding_add(budget, "gil-contention", "", &cost);
    if (!finding)
        return;
    uint32_t thread = event_thread(cost.event);
    struct rivals rivals = rivals_for_gil(finding->profile, thread, budget->stretch);
    buffer_add(&finding->title, "waits for a host whose threads fight for the GIL");
    finding_add_idle_by(&finding->evidence, budget, REASON_GIL);
    buffer_add(&finding->evidence, " While ");
    profile_add_thread_name(&finding->evidence, finding->profile, thread);
    buffer_add(&finding->evidence, " waits, the GIL is held by ");
    if (rivals.threads)
        rivals_describe(&finding->evidence, finding->profile, &rivals, rivals.ns);
    else
        buffer_add(&finding->evidence, "no recorded thread");
    buffer_add(&finding->evidence, ".");
    finding_advise(
        finding, budget,
        (struct advice){
            REMEDY, .pytorch = "A DataLoader with num_workers above 0 loads in other processes."});
}

/* Adds up a thread's waits, and notes the longest. */
static int64_t time_waiting(const struct profile *profile, uint32_t thread, struct span span,
                            struct span *longest)
{
    struct index_range tracks = profile->threads.at[thread].tracks[ROLE_GIL];
    int64_t ns = 0;
    for (uint32_t number = tracks.first; number < tracks.first + tracks.count; number++) {
        struct track whole = profile_track(profile, number);
        struct track part = track_within(&whole, span);
        for (struct event event = {profile, part.first}; event.id < part.end; event.id++) {
            struct span wait =
                event_waits_for_gil(event) ? span_common(event_span(event), span) : SPAN_NONE;
            ns += span_length(wait);
            *longest = span_length(wait) > span_length(*longest) ? wait : *longest;
        }
    }
    return ns;
}

/* Python's sampler takes the GIL too, so the time counts that a recorded thread holds it. */
void rule_gil_without_gpu(struct diagnosis *diagnosis)
{
    const struct profile *profile = trace_first(diagnosis->input.selection->trace);
    struct span span = diagnosis_host_span(diagnosis, profile);
    struct span longest = SPAN_NONE;
    struct keyed worst = {0};
    for (uint32_t thread = 0; span_exists(span) && thread < profile->threads.count; thread++) {
        int64_t ns = time_waiting(profile, thread, span, &longest);
        worst = ns > worst.key ? (struct keyed){ns, thread} : worst;
    }
    struct rivals rivals =
        worst.key ? rivals_for_gil(profile, worst.item, span) : (struct rivals){0};
    if (rivals.ns <= span_length(span) / 10)
        return;
    struct finding *finding = finding_add_of_host(diagnosis, "gil-contention", profile, longest);
    finding->report = "calls --kind gil";
    buffer_add(&finding->title, "Python's threads fight for the GIL");
    buffer_add(&finding->evidence, "Worst off is ");
    profile_add_thread_name(&finding->evidence, profile, worst.item);
    buffer_format(&finding->evidence, ", which waits for %s of %s while the GIL is held by ",
                  duration_text(worst.key).text, duration_text(span_length(span)).text);
    rivals_describe(&finding->evidence, profile, &rivals, rivals.ns);
    buffer_add(&finding->evidence, ".");
    buffer_add(&finding->advice, REMEDY);
}
