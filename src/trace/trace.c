#include "trace/trace.h"

#include <stdio.h>

#include "base/file.h"
#include "base/text.h"

/* Files that began further apart are no one job, and stay on their own clocks. */
#define FURTHEST_START_NS (3600 * SECOND_NS)

static void align(struct trace *trace)
{
    struct span starts = SPAN_NONE;
    bool all_known = true;
    vec_each (profile, &trace->profiles) {
        int64_t utc_ns = (*profile)->facts.start_utc_ns;
        /* An export with --ts-normalize is on the wall clock already. */
        all_known = all_known && utc_ns > 0 && (*profile)->facts.extent.end_ns < utc_ns;
        starts = span_union(starts, (struct span){utc_ns, utc_ns});
    }
    bool aligned = all_known && span_length(starts) <= FURTHEST_START_NS;
    trace->extent = trace->captured = trace->whole_extent = SPAN_NONE;
    vec_each (each, &trace->profiles) {
        struct profile *profile = *each;
        profile->offset_ns = aligned ? profile->facts.start_utc_ns - starts.start_ns : 0;
        trace->extent = span_union(trace->extent, profile_shift(profile, profile->facts.extent));
        trace->whole_extent = span_union(span_union(trace->whole_extent, trace->extent),
                                         profile_shift(profile, profile->facts.whole_extent));
        trace->captured =
            span_union(trace->captured, profile_shift(profile, profile->facts.captured));
    }
}

void trace_add(struct trace *trace, struct profile *profile)
{
    profile->rank = (uint32_t)trace->profiles.count;
    vec_push(&trace->profiles, profile);
    align(trace);
}

void trace_free(struct trace *trace)
{
    vec_each (profile, &trace->profiles)
        profile_free(*profile);
    vec_free(&trace->profiles);
}

bool trace_has_ranges(const struct trace *trace)
{
    vec_each (profile, &trace->profiles)
        if ((*profile)->facts.rows[EVENT_RANGE])
            return true;
    return false;
}

struct word trace_gpu_name(const struct trace *trace, const struct profile *profile, uint32_t gpu)
{
    struct word word;
    uint32_t number = profile->gpus.at[gpu].number;
    if (trace->profiles.count > 1)
        snprintf(word.text, sizeof word.text, "rank %u GPU %u", profile->rank, number);
    else
        snprintf(word.text, sizeof word.text, "GPU %u", number);
    return word;
}

void trace_add_hardware(struct buffer *out, const struct trace *trace)
{
    int64_t count = 0;
    const char *model = NULL;
    vec_each (profile, &trace->profiles) {
        for (uint32_t gpu = 0; gpu < (*profile)->gpus.count; gpu++) {
            const char *own = profile_gpu_model(*profile, gpu);
            model = own && (!count || (model && !strcmp(model, own))) ? own : NULL;
            count++;
        }
    }
    if (!model) {
        buffer_add(out, count ? number_of(count, "GPU").text : "no GPU work");
        return;
    }
    if (count > 1)
        buffer_format(out, "%lld × ", (long long)count);
    buffer_add(out, text_starts_with(model, "NVIDIA ") ? model + strlen("NVIDIA ") : model);
}

void trace_add_notes(vec_text *notes, const struct trace *trace, bool of_work_only)
{
    vec_each (profile, &trace->profiles) {
        size_t first = notes->count;
        profile_add_notes(notes, *profile, of_work_only);
        for (size_t i = first; trace->profiles.count > 1 && i < notes->count; i++) {
            char *note = notes->at[i];
            notes->at[i] = memory_format("%s: %s", file_name((*profile)->path), note);
            free(note);
        }
    }
}
