#include "graph/idleness.h"

#include "base/sort.h"

/* The nodes of the range tree that the subset keeps, or that lie in a range that it keeps. */
static vec_bits nodes_in_kept(const struct subset *subset)
{
    const struct range_tree *range_tree = &subset->profile->range_tree;
    vec_bits nodes = bits_new(range_tree->event.count);
    for (uint32_t node = 0; node < range_tree->event.count;) {
        uint32_t event = range_tree->event.at[node];
        if (event == NONE || !subset_has(subset, event)) {
            node++;
            continue;
        }
        uint32_t end = forest_end(&range_tree->forest, node);
        bits_set_run(nodes.at, node, end);
        node = end;
    }
    return nodes;
}

bool gap_filter_init(struct gap_filter *filter, const struct trace *trace,
                     const struct scope *scope, int threads, struct error *error)
{
    const struct scope names = {
        .nvtx = scope->nvtx, .filter = scope->filter, .regex = scope->regex};
    *filter = (struct gap_filter){.scope = scope};
    if (!names.filter && !names.nvtx.count)
        return true;
    if (!selection_init(&filter->named, trace, &names, threads, error))
        return false;
    vec_each (subset, &filter->named.subsets)
        vec_push(&filter->named_nodes, nodes_in_kept(subset));
    return true;
}

void gap_filter_free(struct gap_filter *filter)
{
    selection_free(&filter->named);
    vec_each (nodes, &filter->named_nodes)
        vec_free(nodes);
    vec_free(&filter->named_nodes);
}

static bool is_named(const struct gap_filter *filter, struct explainer *explainer,
                     const struct gap *gap)
{
    const struct profile *profile = explainer->profile;
    if (gap->next.profile && subset_has(selection_subset(&filter->named, profile), gap->next.id))
        return true;
    struct event range = gap_range(explainer, gap);
    return range.profile && bits_has(filter->named_nodes.at[profile->file_index].at,
                                     profile->range_tree.node.at[range.id]);
}

bool gap_filter_next(const struct gap_filter *filter, struct explainer *explainer,
                     struct gap_walk *walk, struct gap *gap)
{
    while (gap_walk_next(walk, gap))
        if (span_length(gap->whole) >= filter->scope->min_duration_ns &&
            (!filter->named.subsets.count || is_named(filter, explainer, gap)))
            return true;
    return false;
}

static void idle_total_add(struct idle_total *total, const struct gap *gap, int64_t ns,
                           struct event event)
{
    total->ns += ns;
    total->gaps += ns > 0;
    if (ns > total->largest_ns) {
        total->largest = *gap;
        total->largest_ns = ns;
        total->event = event;
    }
}

static void add_to_name(struct idleness *idleness, const struct gap *gap, int64_t ns,
                        struct event range)
{
    uint32_t name = range.profile ? event_class_of(range)->group : NONE;
    idle_total_add(map_at(&idleness->by_range, &name, sizeof name, (struct idle_total){0}), gap, ns,
                   range);
}

/* The gap's range gets the part that it covers, and each range around it what it covers beyond. */
static void share_among_ranges(struct idleness *idleness, const struct gap *gap, struct event range)
{
    int64_t given_ns = 0;
    while (range.profile && given_ns < span_length(gap->span)) {
        int64_t covered_ns = span_overlap(event_span(range), gap->span);
        if (covered_ns > given_ns)
            add_to_name(idleness, gap, covered_ns - given_ns, range);
        given_ns = MAX(given_ns, covered_ns);
        uint32_t parent = given_ns < span_length(gap->span)
                              ? range_tree_parent(range.profile, range_tree_node_for(range))
                              : NONE;
        range = parent == NONE ? NO_EVENT : range_tree_member(range.profile, parent);
    }
    if (given_ns < span_length(gap->span))
        add_to_name(idleness, gap, span_length(gap->span) - given_ns, NO_EVENT);
}

void idleness_add(struct idleness *idleness, const struct gap *gap,
                  const struct gap_account *account, struct event range)
{
    idle_total_add(&idleness->whole, gap, span_length(gap->span), NO_EVENT);
    for (enum reason reason = 0; reason < REASONS; reason++)
        if (account->parts[reason].ns)
            idle_total_add(&idleness->by_reason[reason], gap, account->parts[reason].ns,
                           account->parts[reason].call);
    share_among_ranges(idleness, gap, range);
}

void idleness_finish(struct idleness *idleness)
{
    vec_sort_by(total, &idleness->by_range, total->largest.span.start_ns);
    vec_sort_by(total, &idleness->by_range, -total->ns);
    intern_free(&idleness->by_range.keys);
}

void idleness_of(struct idleness *idleness, struct gpu_scope on, const struct gap_filter *filter)
{
    struct span stretch = stretch_in_time(on, filter->scope);
    struct gap_walk walk = gap_walk_begin(on.subset->profile, on.gpu, stretch);
    struct explainer explainer = explainer_new(on.subset->profile);
    *idleness = (struct idleness){.span_ns = span_length(stretch)};
    for (struct gap gap; gap_filter_next(filter, &explainer, &walk, &gap);) {
        struct gap_account account;
        gap_explain(&explainer, &gap, &account);
        idleness_add(idleness, &gap, &account, gap_range(&explainer, &gap));
    }
    idleness_finish(idleness);
    explainer_free(&explainer);
}

void idleness_free(struct idleness *idleness)
{
    map_free(&idleness->by_range);
}

void idleness_describe(struct buffer *out, const struct idleness *idleness, bool is_part)
{
    double idle = (double)idleness->whole.ns;
    if (!idleness->whole.ns) {
        buffer_add(out, "has no gap in scope");
        return;
    }
    enum reason top = 0;
    for (enum reason reason = 0; reason < REASONS; reason++)
        top = idleness->by_reason[reason].ns > idleness->by_reason[top].ns ? reason : top;
    buffer_format(out, "%s %s (%s of %s); the largest cause is %s (%s)",
                  is_part ? "has gaps in scope of" : "is idle for",
                  duration_text(idleness->whole.ns).text,
                  number_percent(idle / (double)idleness->span_ns).text,
                  duration_text(idleness->span_ns).text, reason_words(top)->phrase,
                  number_percent((double)idleness->by_reason[top].ns / idle).text);
    struct event range = idleness->by_range.at[0].event;
    if (range.profile)
        buffer_format(out, ", and the largest range '%.80s' (%s)", event_merged_name(range),
                      number_percent((double)idleness->by_range.at[0].ns / idle).text);
}
