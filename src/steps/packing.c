/* Steps as bytes for the cache, and back. */
#include "steps/iterations.h"

/* What points into the trace is set anew. */
static void pack_links(struct packer *packer, struct iterations *iterations,
                       const struct trace *trace)
{
    vec_each (step, &iterations->thread_steps) {
        uint32_t file = packer->is_reading ? 0 : step->profile->file_index;
        pack_value(packer, &file);
        if (packer->is_reading)
            step->profile = trace->profiles.at[file];
    }
    for (uint32_t i = 0; packer->is_reading && i < iterations->names.count; i++)
        if (iterations->names.at[i].text)
            iterations->names.at[i].text = event_name(iteration_event(iterations, i));
}

void iterations_pack(struct packer *packer, struct iterations *iterations,
                     const struct trace *trace)
{
    pack_value(packer, &iterations->method);
    pack_text(packer, &iterations->basis);
    pack_value(packer, &iterations->is_regex);
    pack_text(packer, &iterations->remark);
    pack_vec(packer, &iterations->all);
    pack_vec(packer, &iterations->names);
    pack_vec(packer, &iterations->thread_steps);
    pack_vec(packer, &iterations->launches);
    pack_vec(packer, &iterations->texts.bytes);
    pack_vec(packer, &iterations->texts.ends);
    pack_vec(packer, &iterations->texts.slots);
    pack_vec(packer, &iterations->kinds);
    vec_each (kind, &iterations->kinds)
        pack_text(packer, &kind->name);
    pack_value(packer, &iterations->main_kind);
    pack_vec(packer, &iterations->by_slowness);
    pack_value(packer, &iterations->shares_ns);
    pack_value(packer, &iterations->has_own_numbers);
    pack_value(packer, &iterations->is_threaded);
    pack_links(packer, iterations, trace);
}
