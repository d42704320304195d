/* What the host was running while a GPU waited for it, by its samples. */
#include <ctype.h>

#include "analysis/host_code.h"
#include "rules.h"

/* Adds the parts of a gap in which a thread is in a range of the example's name. */
static void add_parts_in(vec_spans *spans, struct explainer *explainer, struct event example,
                         struct span gap)
{
    struct index_range tracks =
        example.profile->threads.at[event_thread(example)].tracks[ROLE_RANGES];
    for (int64_t at_ns = gap.start_ns, until_ns = 0; at_ns < gap.end_ns; at_ns = until_ns) {
        bool is_inside = false;
        until_ns = gap.end_ns;
        const vec_u32 *open = explainer_events_at(explainer, tracks, at_ns, &until_ns);
        vec_each (id, open)
            is_inside = is_inside || event_class_of((struct event){example.profile, *id})->group ==
                                         event_class_of(example)->group;
        if (is_inside)
            vec_push(spans, (struct span){at_ns, until_ns});
    }
}

static vec_spans idle_spans(const struct time_budget *budget, struct event range)
{
    struct explainer explainer = explainer_new(budget->on.subset->profile);
    vec_spans spans = {0};
    vec_each (span, &budget->spans) {
        struct gap_walk walk = gap_walk_begin(explainer.profile, budget->on.gpu, *span);
        for (struct gap gap; gap_walk_next(&walk, &gap);) {
            if (range.profile)
                add_parts_in(&spans, &explainer, range, gap.span);
            else
                vec_push(&spans, gap.span);
        }
    }
    explainer_free(&explainer);
    return spans;
}

void finding_add_samples(struct finding *finding, const struct time_budget *budget,
                         struct event range)
{
    const struct profile *profile = budget->on.subset->profile;
    const struct load_options *load = budget->diagnosis->input.load;
    if (finding->is_minor || (!profile_has_stacks(profile, STACKS_NATIVE) &&
                              !profile_has_stacks(profile, STACKS_PYTHON)))
        return;
    if (load)
        host_code_read_samples(profile, load);
    uint32_t process = profile->streams.at[profile->gpus.at[budget->on.gpu].streams.first].process;
    uint32_t thread = range.profile ? event_thread(range) : profile->processes.at[process].feeder;
    vec_spans spans = idle_spans(budget, range);
    vec_details details = {0};
    struct buffer hottest = {0};
    host_code_add_details(&details, profile, thread, &spans);
    vec_each (detail, &details)
        buffer_format(&finding->evidence, " %c%s: %s.", toupper((unsigned char)*detail->title),
                      detail->title + 1, detail->text);
    host_code_add_forks(&hottest, profile);
    if (hottest.count)
        buffer_format(&finding->evidence, " %s.", hottest.at);
    buffer_cut(&hottest, 0);
    if (host_code_add_hottest(&hottest, profile, thread, &spans) >= MOSTLY)
        buffer_format(&finding->title, ", mostly in %.120s", hottest.at);
    buffer_free(&hottest);
    details_free(&details);
    vec_free(&spans);
}
