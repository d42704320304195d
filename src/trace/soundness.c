#include "trace/soundness.h"

#include "base/sort.h"

bool process_lost_work_in(const struct profile *profile, uint32_t process, struct span span)
{
    struct index_range lost = profile->processes.at[process].lost;
    if (!lost.count)
        return false;
    const int64_t *lost_ns = profile->lost_ns.at + lost.first;
    size_t next =
        numbers_before(lost_ns, lost.count, number_add(span.start_ns, -profile->offset_ns));
    return next < lost.count && lost_ns[next] + profile->offset_ns < span.end_ns;
}

void profile_describe_clock(struct buffer *out, const struct profile *profile)
{
    int64_t error_ns = profile->facts.clock_error_ns;
    if (error_ns)
        buffer_format(
            out,
            error_ns > 0
                ? "the GPU's clock is about %s late: work ends after the calls that waited for it"
                : "the GPU's clock is about %s early: work starts before its launch",
            duration_text(llabs(error_ns)).text);
}

void profile_describe_loss(struct buffer *out, const struct profile *profile)
{
    int64_t lost = (int64_t)profile->lost_ns.count;
    if (lost)
        buffer_format(out, "the GPU work of %s of %s (%s) was not recorded",
                      number_count(lost).text, number_of(profile->facts.launches, "launch").text,
                      number_percent((double)lost / (double)profile->facts.launches).text);
}
