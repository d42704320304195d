/* Phrases that the rules share. */
#include "base/text.h"
#include "rules.h"

struct short_text budget_time(const struct time_budget *budget, int64_t ns)
{
    return short_text_of("%s%s", duration_text(ns / MAX(budget->steps, 1)).text,
                         budget->steps ? " a step" : "");
}

struct short_text budget_count(const struct time_budget *budget, int64_t count, const char *noun)
{
    if (budget->steps < 2)
        return number_of(count, noun);
    if (count < budget->steps)
        return short_text_of("%s in all", number_of(count, noun).text);
    return short_text_of("%s a step",
                         number_of((count + budget->steps / 2) / budget->steps, noun).text);
}

void finding_advise(struct finding *finding, const struct time_budget *budget, struct advice advice)
{
    const struct {
        enum meaning_flag framework;
        const char *text;
    } ways[] = {{0, advice.plain},
                {MEANS_CUPY, advice.cupy},
                {MEANS_TENSORFLOW, advice.tensorflow},
                {MEANS_JAX, advice.jax},
                {MEANS_PYTORCH, advice.pytorch},
                {MEANS_TENSORRT, advice.tensorrt}};
    buffer_add_item(&finding->advice, " ", advice.what);
    for (size_t i = 0; i < LENGTH(ways); i++)
        if (ways[i].text && ways[i].framework == budget->diagnosis->habits.framework)
            buffer_format(&finding->advice, " %s", ways[i].text);
}

void finding_add_range(struct buffer *out, struct event event)
{
    struct event range = event.profile ? range_tree_users_range(event) : NO_EVENT;
    if (range.profile)
        buffer_format(out, " in '%s'", text_quotable(event_merged_name(range)).text);
}

void finding_add_idle_by(struct buffer *out, const struct time_budget *budget, enum reason reason)
{
    const struct idle_total *total = &budget->idleness.by_reason[reason];
    buffer_format(out, "The cause \"%s\" has %s, in %s.", reason_words(reason)->phrase,
                  budget_time(budget, total->ns).text,
                  budget_count(budget, total->gaps, "gap").text);
}

void finding_add_kernels(struct buffer *out, const struct time_budget *budget,
                         const struct cost *cost)
{
    buffer_separate(out, " ");
    buffer_format(out, "They take %s, in %s; the largest part is %.80s",
                  budget_time(budget, cost->ns).text,
                  budget_count(budget, cost->count, "kernel").text, event_name(cost->event));
    finding_add_range(out, cost->event);
    buffer_add(out, ".");
}

void finding_advise_on_launches(struct finding *finding, const struct time_budget *budget)
{
    const struct habits *habits = &budget->diagnosis->habits;
    struct advice advice = {
        "Launch fewer, larger kernels: use a larger batch, fuse them, or replay them as a CUDA "
        "graph.",
        .pytorch =
            habits->compiles
                ? "Some of it is compiled already: compile the rest, try mode=\"reduce-overhead\", "
                  "and look for graph "
                  "breaks with TORCH_LOGS=graph_breaks."
                : "torch.compile fuses, and with mode=\"reduce-overhead\" also makes the graphs.",
        .jax = "Put the whole step under one jax.jit.",
        .tensorflow = "Put the whole step under tf.function(jit_compile=True).",
        .cupy = "cupy.fuse joins elementwise operations."};
    if (habits->uses_graphs)
        advice = (struct advice){
            .what = "The program already has CUDA graphs, and these launches lie outside them. "
                    "Capture more in each graph, or give each launch more work."};
    finding_advise(finding, budget, advice);
}
