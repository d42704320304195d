/*
 * Checks the GPU's records against the calls, which are recorded by other means: that each launch
 * has its work, and that the two clocks agree. nsyscope-loop(7) has the rules.
 */
#include "base/sort.h"
#include "stages.h"
#include "trace/event.h"

/* The two clocks differ by some microseconds in a sound capture. */
#define SKEW_NS MILLISECOND_NS

enum { LAUNCHES_A_CHECK = 16 };

struct audit {
    const struct profile *profile;
    bool has_one_gpu;
    vec_keyed lost;     /* of the process, by start */
    vec_spans captures; /* in which a launch only adds to a graph */
    int64_t launches;
    vec_i64 late_ns; /* for each wait that was checked: by how much the work ends after it */
    vec_i64 early_ns;
    int64_t early_checks;
};

static struct span span_of(const struct audit *audit, uint32_t id)
{
    return slice_span(&audit->profile->events, id);
}

static const struct event_class *class_of(const struct audit *audit, uint32_t id)
{
    return event_class_of((struct event){audit->profile, id});
}

static uint32_t link_of(const struct audit *audit, uint32_t id)
{
    return audit->profile->sides.at[id].cuda.link;
}

/* Of a runtime call and the driver's inside it, only one has the work. */
static bool has_twin(const struct audit *audit, const vec_u32 *calls, size_t at)
{
    struct span own = span_of(audit, calls->at[at]);
    for (size_t i = at + 1;
         i < MIN(calls->count, at + 8) && span_of(audit, calls->at[i]).start_ns < own.end_ns; i++)
        if (link_of(audit, calls->at[i]) != NONE ||
            class_of(audit, calls->at[i])->call.purpose == PURPOSE_LAUNCH)
            return true;
    return at && link_of(audit, calls->at[at - 1]) != NONE &&
           span_contains(span_of(audit, calls->at[at - 1]), own);
}

/* Work that a call must have waited for: its own copy to the host, or that which a sync follows. */
static uint32_t awaited_work(const struct audit *audit, uint32_t call, uint32_t last_launch)
{
    const struct event_class *event_class = class_of(audit, call);
    uint32_t work = link_of(audit, call);
    if (event_class->call.purpose == PURPOSE_SYNC)
        return audit->has_one_gpu && (event_class->flags & CLASS_WAITS_FOR_ALL) &&
                       last_launch != NONE
                   ? link_of(audit, last_launch)
                   : NONE;
    if (work == NONE || event_class->call.purpose != PURPOSE_COPY)
        return NONE;
    const struct event_class *copy = class_of(audit, work);
    bool blocks = copy->kind == EVENT_COPY && copy->memory.direction == COPY_DEVICE_TO_HOST &&
                  (!(event_class->flags & CLASS_ASYNC) || copy->memory.target == MEMORY_PAGEABLE);
    return blocks ? work : NONE;
}

/* Work cannot start before its launch, so where it seems to, the clocks differ. */
static void check_start(struct audit *audit, uint32_t call, uint32_t work)
{
    int64_t early_ns = span_of(audit, call).start_ns - span_of(audit, work).start_ns;
    audit->early_checks++;
    if (early_ns > SKEW_NS)
        vec_push(&audit->early_ns, early_ns);
}

static void close_captures(struct audit *audit, int64_t end_ns)
{
    for (size_t i = audit->captures.count; i-- > 0 && audit->captures.at[i].end_ns == INT64_MAX;)
        audit->captures.at[i].end_ns = end_ns;
}

/* A capture's last launches often lack their work. They count only if a later wait returned. */
static void audit_thread(struct audit *audit, const vec_u32 *calls)
{
    size_t proven = audit->lost.count;
    uint32_t last_launch = NONE;
    int64_t capture_ns = INT64_MIN;
    for (size_t i = 0; i < calls->count; i++) {
        uint32_t call = calls->at[i];
        const struct event_class *event_class = class_of(audit, call);
        enum purpose purpose = event_class->call.purpose;
        uint32_t work = link_of(audit, call);
        if (purpose == PURPOSE_LAUNCH && work != NONE &&
            audit->launches++ % LAUNCHES_A_CHECK == 0) {
            check_start(audit, call, work);
        } else if (purpose == PURPOSE_LAUNCH && work == NONE && !event_class->call.result &&
                   !(event_class->flags & CLASS_WRAPPER) && !has_twin(audit, calls, i)) {
            vec_push(&audit->lost, (struct keyed){span_of(audit, call).start_ns, call});
        } else if (purpose == PURPOSE_BEGIN_CAPTURE) {
            capture_ns = span_of(audit, call).start_ns;
            vec_push(&audit->captures, (struct span){capture_ns, INT64_MAX});
        } else if (purpose == PURPOSE_END_CAPTURE && capture_ns == INT64_MIN) {
            vec_push(&audit->captures, (struct span){INT64_MIN, span_of(audit, call).end_ns});
        } else if (purpose == PURPOSE_END_CAPTURE) {
            close_captures(audit, span_of(audit, call).end_ns);
        } else if (purpose == PURPOSE_SYNC || purpose == PURPOSE_COPY) {
            uint32_t awaited =
                event_class->call.result ? NONE : awaited_work(audit, call, last_launch);
            if (awaited != NONE)
                vec_push(&audit->late_ns,
                         span_of(audit, awaited).end_ns - span_of(audit, call).end_ns);
        }
        if ((purpose == PURPOSE_LAUNCH && work != NONE) ||
            (purpose == PURPOSE_SYNC &&
             (i + 1 < calls->count || (event_class->flags & CLASS_WAITS_FOR_ALL))))
            proven = audit->lost.count;
        last_launch = work != NONE ? call : last_launch;
    }
    audit->lost.count = proven;
}

static void keep_lost(struct audit *audit, struct profile *profile, struct process *process)
{
    int64_t captured_ns = INT64_MIN;
    size_t next = 0;
    sort_keyed(audit->lost.at, audit->lost.count);
    vec_sort_by(capture, &audit->captures, capture->start_ns);
    process->lost.first = (uint32_t)profile->lost_ns.count;
    vec_each (launch, &audit->lost) {
        for (; next < audit->captures.count && audit->captures.at[next].start_ns <= launch->key;
             next++)
            captured_ns = MAX(captured_ns, audit->captures.at[next].end_ns);
        if (launch->key > captured_ns)
            vec_push(&profile->lost_ns, launch->key);
    }
    process->lost.count = (uint32_t)profile->lost_ns.count - process->lost.first;
    audit->lost.count = audit->captures.count = 0;
}

/*
 * The GPU's clock is late if a quarter of the waits end before their work, and early if work
 * precedes its launch.
 */
static int64_t clock_error_ns(struct audit *audit)
{
    vec_i64 *late = &audit->late_ns;
    vec_i64 *early = &audit->early_ns;
    sort_numbers(late->at, late->count);
    sort_numbers(early->at, early->count);
    if (late->count && late->at[late->count - 1 - late->count / 4] > SKEW_NS)
        return late->at[late->count - 1 - late->count / 20];
    if (early->count && 20 * (int64_t)early->count >= audit->early_checks)
        return -early->at[early->count - 1 - early->count / 20];
    return 0;
}

void build_soundness(struct build *build)
{
    struct profile *profile = build->profile;
    if (profile->facts.is_excerpt)
        return;
    struct audit audit = {.profile = profile};
    /* For each process, its only GPU plus 1; NONE where it has several. */
    uint32_t *gpus = memory_zeroed(profile->processes.count, sizeof *gpus);
    vec_each (stream, &profile->streams) {
        uint32_t *own = &gpus[stream->process];
        *own = *own && *own != stream->gpu + 1 ? NONE : stream->gpu + 1;
    }
    vec_each (process, &profile->processes) {
        audit.has_one_gpu = gpus[process - profile->processes.at] != NONE;
        for (uint32_t i = 0; i < process->threads.count; i++)
            audit_thread(&audit, &build->orders[process->threads.first + i].events[ROLE_CALLS]);
        keep_lost(&audit, profile, process);
    }
    profile->facts.launches = audit.launches + (int64_t)profile->lost_ns.count;
    profile->facts.clock_error_ns = clock_error_ns(&audit);
    vec_free(&audit.lost);
    vec_free(&audit.captures);
    vec_free(&audit.late_ns);
    vec_free(&audit.early_ns);
    free(gpus);
}
