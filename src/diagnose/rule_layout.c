/* Kernels that compute nothing, and only rewrite tensors in another layout or type. */
#include "rules.h"

static void add_transforms(struct time_budget *budget)
{
    struct cost cost = budget_take(budget, ACCOUNT_TRANSFORM);
    struct finding *finding = finding_add(budget, "layout", "channels", &cost);
    if (!finding)
        return;
    buffer_add(&finding->title, "changes tensors' layout between NCHW and NHWC");
    buffer_add(&finding->evidence, "Convolutions on tensor cores need the channels last, so "
                                   "kernels convert their inputs and results.");
    finding_add_kernels(&finding->evidence, budget, &cost);
    struct advice advice = {
        "Keep the weights and activations in the channels_last (NHWC) layout throughout.",
        .pytorch = "Call .to(memory_format=torch.channels_last) on the model and on its input.",
        .tensorrt = "Give the engine's inputs, outputs and plugins such a format."};
    finding_advise(finding, budget, advice);
}

static void add_copies(struct time_budget *budget)
{
    struct cost casts = budget_take(budget, ACCOUNT_CAST);
    struct cost copies = budget_take(budget, ACCOUNT_RESHAPE);
    struct cost cost = {0};
    cost_merge(&cost, &casts);
    cost_merge(&cost, &copies);
    struct finding *finding = finding_add(budget, "layout", "copies", &cost);
    if (!finding)
        return;
    bool casts_much = casts.ns > cost.ns / 4;
    bool copies_much = copies.ns > cost.ns / 4;
    buffer_format(&finding->title, "runs kernels that only %s%s%s tensors",
                  casts_much ? "cast" : "", casts_much && copies_much ? ", " : "",
                  copies_much ? "copy, transpose or pad" : "");
    finding_add_kernels(&finding->evidence, budget, &cost);
    if (casts.ns && copies.ns)
        buffer_format(&finding->evidence, " Casts are %s of that.",
                      number_percent((double)casts.ns / (double)cost.ns).text);
    if (casts_much)
        buffer_add(&finding->advice, "Keep weights and activations in one type, so that they are "
                                     "not converted at each use.");
    struct advice on_copies = {
        "Have each kernel write the layout that the next one reads.",
        .pytorch = "Look for contiguous(), cat(), and reshape() after a transpose.",
        .tensorrt = "Fold padding and slicing into the convolutions when you export the model."};
    if (copies_much)
        finding_advise(finding, budget, on_copies);
    if (budget->diagnosis->habits.framework == MEANS_PYTORCH && !budget->diagnosis->habits.compiles)
        buffer_add(&finding->advice, " torch.compile folds most of them into their neighbours.");
}

void rule_layout(struct time_budget *budget)
{
    add_transforms(budget);
    add_copies(budget);
}
