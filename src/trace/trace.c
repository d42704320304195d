#include "trace/trace.h"

#include "base/file.h"
#include "base/text.h"
#include "trace/ranks.h"

static void measure(struct trace *trace)
{
    trace->extent = trace->captured = trace->whole_extent = SPAN_NONE;
    vec_each (each, &trace->profiles) {
        const struct profile *profile = *each;
        trace->extent = span_union(trace->extent, profile_shift(profile, profile->facts.extent));
        trace->whole_extent = span_union(span_union(trace->whole_extent, trace->extent),
                                         profile_shift(profile, profile->facts.left_out));
        trace->captured =
            span_union(trace->captured, profile_shift(profile, profile->facts.captured));
    }
}

void trace_add(struct trace *trace, struct profile *profile)
{
    profile->file_index = (uint32_t)trace->profiles.count;
    vec_push(&trace->profiles, profile);
    size_t count = trace->profiles.count;
    struct buffer missing = {0};
    vec_push(&trace->origins, profile_origin(profile));
    const struct file_origin *origins = trace->origins.at;
    trace->settlement = origins_settle(trace->origins.at, count);
    vec_text_free(&trace->warnings);
    for (size_t i = 0; i < count; i++) {
        struct profile *each = trace->profiles.at[i];
        each->first_rank = origins[i].first_rank;
        each->offset_ns = origins[i].offset_ns;
        if (each->failure)
            vec_push(&trace->warnings,
                     memory_format("rank %u is left out: %s", each->first_rank, each->failure));
    }
    if (count > 1)
        origins_add_missing(&missing, origins, count, trace->settlement);
    if (missing.count)
        vec_push(&trace->warnings, buffer_take(&missing));
    measure(trace);
}

void trace_refine(struct trace *trace, const int64_t *refinements_ns)
{
    vec_each (each, &trace->profiles) {
        (*each)->refinement_ns = refinements_ns[(*each)->file_index];
        (*each)->offset_ns += (*each)->refinement_ns;
    }
    measure(trace);
}

const struct profile *trace_first(const struct trace *trace)
{
    vec_each (profile, &trace->profiles)
        if (!(*profile)->failure)
            return *profile;
    return trace->profiles.at[0];
}

void trace_free(struct trace *trace)
{
    vec_free(&trace->origins);
    vec_free(&trace->part_gpus);
    vec_text_free(&trace->warnings);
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

struct short_text trace_gpu_name(const struct trace *trace, const struct profile *profile,
                                 uint32_t gpu)
{
    uint32_t number = profile->gpus.at[gpu].number;
    if (trace->profiles.count > 1)
        return short_text_of("rank %u GPU %u", profile_gpu_rank(profile, gpu), number);
    return short_text_of("GPU %u", number);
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

bool trace_is_truncated(const struct trace *trace)
{
    vec_each (profile, &trace->profiles)
        if ((*profile)->facts.is_truncated)
            return true;
    return false;
}
