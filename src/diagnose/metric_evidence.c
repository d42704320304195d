#include "metric_evidence.h"

#include "base/sort.h"

enum { FEWEST_SAMPLES = 10 };

/* A clock wavers by a few steps of 15 MHz in any run. */
#define FALLEN_CLOCK_SHARE 0.95

struct sampled {
    const struct counter_series *series; /* NULL where the GPU has no such metric */
    struct counter_reading reading;
    size_t stretches; /* in which the work ran */
};

/* `direction` is that of copies, or NONE for all of the account's work. */
static struct sampled sample(const struct time_budget *budget, const char *key,
                             enum account account, uint32_t direction)
{
    const struct profile *profile = budget->on.subset->profile;
    struct sampled sampled = {.series = counter_find(profile, budget->on.gpu, key)};
    vec_spans all = {0};
    vec_spans apart = {0};
    if (!sampled.series)
        return sampled;
    vec_each (work, &budget->sampled_work) {
        struct event event = {profile, work->event};
        bool is_picked =
            direction == NONE || (event_kind(event) == EVENT_COPY &&
                                  event_class_of(event)->memory.direction == direction);
        if (work->account == account && is_picked)
            vec_push(&all, event_span(event));
    }
    vec_sort_by(span, &all, span->start_ns);
    vec_each (span, &all) {
        if (apart.count && span->start_ns <= vec_last(&apart)->end_ns)
            *vec_last(&apart) = span_union(*vec_last(&apart), *span);
        else
            vec_push(&apart, *span);
    }
    sampled.reading = counter_read_in(profile, sampled.series, &apart);
    sampled.stretches = apart.count;
    vec_free(&all);
    vec_free(&apart);
    return sampled;
}

static struct short_text text_of(struct sampled sampled)
{
    return counter_text(&sampled.series->counter, sampled.reading);
}

/* Whether there is a mean to tell of. Of too few samples, it says so. */
static bool has_mean(struct buffer *out, struct sampled sampled, const char *subject)
{
    if (sampled.series && sampled.reading.points < FEWEST_SAMPLES)
        buffer_format(out, " Too few samples of %s fall in that work to judge by: %u.", subject,
                      sampled.reading.points);
    return sampled.reading.points >= FEWEST_SAMPLES;
}

/* A sample covers the time since the one before, so the first in each stretch reaches outside. */
static void add_basis(struct buffer *out, struct sampled sampled)
{
    buffer_format(out, ", by the mean of %s%s.", number_of(sampled.reading.points, "sample").text,
                  sampled.reading.points < 4 * sampled.stretches
                      ? " that also cover the time around it"
                      : "");
}

static void add_share(struct buffer *out, struct sampled sampled, const char *subject)
{
    if (!has_mean(out, sampled, subject))
        return;
    buffer_format(out, " While that work runs, %s is at %s of its peak", subject,
                  text_of(sampled).text);
    add_basis(out, sampled);
}

void evidence_add_tensor(struct buffer *out, const struct time_budget *budget, enum account account)
{
    add_share(out, sample(budget, METRIC_TENSOR, account, NONE), "tensor activity");
}

void evidence_add_dram(struct buffer *out, const struct time_budget *budget, enum account account)
{
    add_share(out, sample(budget, METRIC_DRAM, account, NONE), "DRAM traffic");
}

void evidence_add_copies(struct buffer *out, const struct time_budget *budget, enum account account,
                         uint32_t direction)
{
    if (direction == COPY_HOST_TO_DEVICE)
        add_share(out, sample(budget, METRIC_PCIE_RX, account, direction),
                  "PCIe traffic to the GPU");
    else if (direction == COPY_DEVICE_TO_HOST)
        add_share(out, sample(budget, METRIC_PCIE_TX, account, direction),
                  "PCIe traffic from the GPU");
    else if (direction == COPY_DEVICE_TO_DEVICE)
        add_share(out, sample(budget, METRIC_DRAM, account, direction), "DRAM traffic");
}

/* Of a link's two directions, the busier. */
static struct sampled sample_link(const struct time_budget *budget, enum account account,
                                  const char *in_key, const char *out_key)
{
    struct sampled in = sample(budget, in_key, account, NONE);
    struct sampled out = sample(budget, out_key, account, NONE);
    return !in.series || out.reading.value > in.reading.value ? out : in;
}

void evidence_add_links(struct buffer *out, const struct time_budget *budget, enum account account)
{
    struct sampled nvlink = sample_link(budget, account, METRIC_NVLINK_RX, METRIC_NVLINK_TX);
    struct sampled pcie = sample_link(budget, account, METRIC_PCIE_RX, METRIC_PCIE_TX);
    add_share(out, nvlink, "NVLink traffic");
    if (!nvlink.series ||
        (nvlink.reading.points >= FEWEST_SAMPLES && pcie.reading.value > nvlink.reading.value))
        add_share(out, pcie, "PCIe traffic");
}

enum clock_verdict evidence_add_clock(struct buffer *out, const struct time_budget *budget,
                                      enum account account)
{
    const struct profile *profile = budget->on.subset->profile;
    struct sampled slow = sample(budget, METRIC_CLOCK, account, NONE);
    if (!has_mean(out, slow, "the clock"))
        return CLOCK_UNKNOWN;
    struct track work = profile_union(profile, budget->on.gpu, UNION_ALL);
    struct counter_reading all = counter_read_during(profile, slow.series, &work, SPAN_ALL);
    if (all.points < slow.reading.points + FEWEST_SAMPLES)
        return CLOCK_UNKNOWN;
    struct sampled rest = {slow.series, .reading.points = all.points - slow.reading.points};
    rest.reading.value =
        (all.value * all.points - slow.reading.value * slow.reading.points) / rest.reading.points;
    bool falls = slow.reading.value < FALLEN_CLOCK_SHARE * rest.reading.value;
    buffer_format(out, " The clock %s %s during them, against %s during other work",
                  falls ? "falls to" : "holds at", text_of(slow).text, text_of(rest).text);
    add_basis(out, slow);
    return falls ? CLOCK_FALLS : CLOCK_HOLDS;
}
