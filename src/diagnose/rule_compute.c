/* For a GPU that mostly computes: which families bound it, and what would have to get faster. */
#include "base/sort.h"
#include "rules.h"

enum { GRAPHS = FAMILY_COUNT, MOST_NAMED = 3 };

static const char *phrase_of(uint32_t part)
{
    return part == GRAPHS ? "CUDA graphs whose kernels were not traced"
                          : family_phrase((enum kernel_family)part);
}

/* The time and the name of the largest kernel that no finding holds, over its template variants. */
static struct keyed largest_kernel(const struct time_budget *budget)
{
    const struct profile *profile = budget->on.subset->profile;
    int64_t *sums_ns = memory_zeroed(intern_count(&profile->strings), sizeof *sums_ns);
    struct keyed largest = {0};
    vec_each (cost, &budget->costs) {
        if (cost->account != ACCOUNT_KERNEL || cost->is_taken ||
            event_kind(cost->event) != EVENT_KERNEL)
            continue;
        uint32_t name = event_class_of(cost->event)->name;
        sums_ns[name] += cost->ns;
        if (sums_ns[name] > largest.key)
            largest = (struct keyed){sums_ns[name], name};
    }
    free(sums_ns);
    return largest;
}

static void advise(struct finding *finding, const struct time_budget *budget, struct keyed top)
{
    if (top.item == GRAPHS) {
        buffer_format(
            &finding->advice,
            "The work already is a graph, so only its kernels can get faster. To see them, "
            "profile again with %s.",
            profile_advice(finding->profile)->graph_nodes_option);
        return;
    }
    buffer_format(
        &finding->advice,
        "The %s would have to get faster; nsyscope whatif --scale family:%s=0.5 predicts what "
        "twice the speed would gain.",
        phrase_of(top.item), family_key((enum kernel_family)top.item));
    if (!family_multiplies((enum kernel_family)top.item))
        buffer_add(
            &finding->advice,
            " Nsight Compute shows what limits the largest; nsyscope ncu link gives the command.");
    else if (budget->narrow_ns > -top.key / 2)
        buffer_format(&finding->advice,
                      " Tensor cores already run that in a narrow type, so what is left is "
                      "%slarger batches, sizes in multiples of 64, or a smaller model.",
                      budget->diagnosis->habits.has_8_bits ? "" : "8 bits, ");
}

void rule_compute(struct time_budget *budget)
{
    struct keyed parts[FAMILY_COUNT + 1] = {[GRAPHS] = {-budget->graphs_ns, GRAPHS}};
    if (budget->phase != budget->diagnosis->main_phase ||
        budget->parts.compute_ns < budget->parts.span_ns / 3 * 2)
        return;
    for (uint32_t family = 0; family < FAMILY_COUNT; family++)
        parts[family] = (struct keyed){-budget->families_ns[family], family};
    sort_keyed(parts, LENGTH(parts));
    struct keyed largest = largest_kernel(budget);
    struct cost cost = budget_take(budget, ACCOUNT_KERNEL);
    int64_t left_ns = cost.ns;
    if (!left_ns)
        cost = (struct cost){
            .account = ACCOUNT_KERNEL, .ns = parts[0].key < 0, .worst = budget->stretch};
    struct finding *finding = finding_add(budget, "compute-bound", "", &cost);
    if (!finding)
        return;
    finding->cost_ns = left_ns;
    finding->gain_ns = -parts[0].key;
    finding->remedy = REMEDY_FAMILY;
    finding->family = parts[0].item == GRAPHS ? WORK_GRAPH : parts[0].item;
    finding->is_minor = false;
    finding->weight = USUAL_LEAST_SHARE; /* so it follows all that are listed by default */
    finding->report = "kernels --by family";
    buffer_add(&finding->title, "is bound by compute:");
    for (size_t i = 0; i < MOST_NAMED && (!i || -parts[i].key > budget->whole_ns / 20); i++)
        buffer_format(&finding->title, "%s %s %s", i ? "," : "", phrase_of(parts[i].item),
                      budget_share(budget, -parts[i].key).text);
    buffer_format(&finding->evidence, "It computes for %s, %s of its time.",
                  budget_time(budget, budget->parts.compute_ns).text,
                  budget_share(budget, budget->parts.compute_ns).text);
    if (left_ns < budget->parts.compute_ns - budget->parts.compute_ns / 20)
        buffer_format(&finding->evidence, " The cost here is the %s that no other finding holds.",
                      budget_time(budget, left_ns).text);
    if (largest.key > budget->whole_ns / 20)
        buffer_format(&finding->evidence, " The largest kernel in that is %.80s, with %s.",
                      profile_string(finding->profile, largest.item),
                      budget_time(budget, largest.key).text);
    advise(finding, budget, parts[0]);
}
