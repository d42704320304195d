/* The panels that show one launch, and their comparison with a baseline. */
#include "ncu/details.h"

#include <math.h>

#include "base/file.h"
#include "base/text.h"

/* The ends of the names of metrics that are shares of a peak. */
#define ELAPSED ".avg.pct_of_peak_sustained_elapsed"
#define ACTIVE ".avg.pct_of_peak_sustained_active"

enum { MOST_CONTRIBUTORS = 8, MOST_RANKED = 10 };

/* The lines so far, and the launch that they are about. */
struct page {
    vec_ncu_details *details;
    struct ncu_launch *launch;
};

/* Takes `text` over. */
static void add_line(vec_ncu_details *details, enum line_kind kind, const char *label, char *text)
{
    const char *panel = details->count ? vec_last(details)->panel : "";
    vec_push(details, (struct ncu_details_line){.kind = kind,
                                                .panel = panel,
                                                .label = memory_text(label),
                                                .value = NAN,
                                                .bar = NAN,
                                                .baseline = NAN});
    vec_last(details)->text = text;
}

static void free_line(const struct ncu_details_line *line)
{
    free(line->label);
    free(line->metric);
    free(line->text);
    free(line->baseline_text);
}

void ncu_details_free(vec_ncu_details *details)
{
    vec_each (line, details)
        free_line(line);
    vec_free(details);
}

static struct ncu_details_line *add_value(struct page *page, const char *label, const char *metric,
                                          double value, const char *unit)
{
    add_line(page->details, LINE_FIGURE, label, NULL);
    struct ncu_details_line *line = vec_last(page->details);
    line->metric = memory_text(metric);
    line->value = value;
    line->unit = short_text_of("%s", unit);
    line->bar = strcmp(unit, "%") ? NAN : value / 100;
    return line;
}

/* One line of a panel. */
struct figure_names {
    const char *label;
    const char *metrics[2]; /* the second, if there is one, stands in for the first */
};

static void add_figure(struct page *page, const struct figure_names *figure)
{
    const struct ncu_metric *metric = ncu_find(page->launch, figure->metrics[0]);
    if (!metric && figure->metrics[1])
        metric = ncu_find(page->launch, figure->metrics[1]);
    if (metric && (isfinite(metric->value.real) || metric->value.type == NCU_TEXT))
        add_value(page, figure->label, metric->name, metric->value.real,
                  ncu_unit(metric->name).text)
            ->text = ncu_text(page->launch, metric->name);
}

static int largest_first(const void *a, const void *b)
{
    const struct ncu_details_line *first = a;
    const struct ncu_details_line *second = b;
    int order = COMPARE(second->value, first->value);
    return order ? order : strcmp(first->label, second->label);
}

/* Keeps the largest lines from `first` on, in order. One without a bar gets its share of all. */
static void rank_from(struct page *page, size_t first, size_t most)
{
    vec_ncu_details *details = page->details;
    double sum = 0;
    if (first == details->count)
        return;
    qsort(details->at + first, details->count - first, sizeof *details->at, largest_first);
    for (size_t i = first; i < details->count; i++)
        sum += details->at[i].value;
    for (size_t i = first; i < details->count; i++) {
        details->at[i].is_ranked = true;
        details->at[i].is_minor = i - first >= most || details->at[i].value < 0.005;
        details->at[i].bar =
            isnan(details->at[i].bar) ? details->at[i].value / sum : details->at[i].bar;
        details->at[i].is_marked = i == first;
    }
}

static char *spaced(char *name)
{
    for (char *c = name; (c = strchr(c, '_'));)
        *c = ' ';
    return name;
}

/* Adds the metrics named "START*END", labelled by the starred part. Says whether there were any. */
static bool add_family(struct page *page, const char *start, const char *end, const char *suffix,
                       const char *unit)
{
    struct ncu_launch *launch = page->launch;
    bool any = false;
    for (size_t i = ncu_seek(launch, start);
         i < launch->metrics.count && text_starts_with(launch->metrics.at[i].name, start); i++) {
        const struct ncu_metric *metric = &launch->metrics.at[i];
        size_t length = strlen(metric->name) - strlen(start);
        if (length <= strlen(end) || !file_has_suffix(metric->name, end) ||
            file_has_suffix(metric->name, "_not_issued") || !isfinite(metric->value.real))
            continue;
        char *middle = spaced(memory_text_part(metric->name + strlen(start), length - strlen(end)));
        char *label = memory_format("%s%s", middle, suffix);
        add_value(page, label, metric->name, metric->value.real, unit);
        any = true;
        free(label);
        free(middle);
    }
    return any;
}

static void add_contributors(struct page *page)
{
    char *list = ncu_text(page->launch, "breakdown:" METRIC_MEMORY);
    char *rest = list;
    if (list)
        add_line(page->details, LINE_TEXT, "",
                 memory_text("The memory throughput is that of its busiest part:"));
    size_t first = page->details->count;
    for (const char *part = NULL; (part = strsep(&rest, ","));) {
        char *label = memory_text_part(part, strcspn(part, "."));
        if (!isnan(ncu_number(page->launch, part)))
            add_value(page, label, part, ncu_number(page->launch, part), "%");
        free(label);
    }
    rank_from(page, first, MOST_CONTRIBUTORS);
    free(list);
}

static void add_launch(struct page *page)
{
    struct ncu_launch *launch = page->launch;
    add_line(page->details, LINE_FIGURE, "name", memory_text(launch->name));
    for (size_t i = 0; i < launch->ranges.count;) {
        const struct ncu_range *first = &launch->ranges.at[i];
        struct buffer path = {0};
        for (; i < launch->ranges.count && !strcmp(launch->ranges.at[i].domain, first->domain); i++)
            buffer_format(&path, "%s%s", path.count ? " › " : "", launch->ranges.at[i].name);
        char *label = memory_format("NVTX%s%s", *first->domain ? ", " : "", first->domain);
        add_line(page->details, LINE_FIGURE, label, buffer_take(&path));
        free(label);
    }
    if (!launch->ranges.count)
        add_line(page->details, LINE_LACK, "",
                 memory_text("no NVTX ranges: ncu --nvtx records them"));
}

static char *advice_title(const struct ncu_advice *advice)
{
    return isfinite(advice->speedup)
               ? memory_format("%s · could save an estimated %.0f%% of %s", advice->headline,
                               advice->speedup,
                               advice->is_global ? "the time" : "one hardware unit's work")
               : memory_text(advice->headline);
}

static const char *bound_explained(const char *bound, double waves)
{
    if (!strcmp(bound, "balanced"))
        return "compute and memory are about equally busy, so both must get lighter";
    if (!strcmp(bound, "compute-bound"))
        return "the arithmetic units are the limit; see the pipelines";
    if (!strcmp(bound, "memory-bound"))
        return "the memory system is the limit; see its busiest part";
    return waves < 1 ? "the grid is too small to fill the GPU"
                     : "neither is near its peak; see the stalls and the occupancy";
}

static void add_verdict(struct page *page)
{
    const char *bound = launch_bound(page->launch);
    const struct ncu_advice *best = launch_best_advice(page->launch);
    double waves = ncu_number(page->launch, "launch__waves_per_multiprocessor");
    if (bound)
        add_line(page->details, LINE_LEAD, "verdict",
                 memory_format("%s: %s", bound, bound_explained(bound, waves)));
    if (bound && best)
        add_line(page->details, LINE_LEAD, "first advice", advice_title(best));
}

static void add_pipelines(struct page *page)
{
    static const char *const ends[][2] = {{"_cycles_active" ACTIVE, ACTIVE},
                                          {"_cycles_active" ELAPSED, ELAPSED}};
    size_t first = page->details->count;
    for (size_t i = 0; i < LENGTH(ends) && first == page->details->count; i++) {
        add_family(page, "sm__pipe_", ends[i][0], ", cycles", "%");
        add_family(page, "sm__inst_executed_pipe_", ends[i][1], ", instructions", "%");
    }
    rank_from(page, first, MOST_RANKED);
}

static void add_stalls(struct page *page)
{
    size_t first = page->details->count;
    if (!add_family(page, "smsp__average_warps_issue_stalled_", "_per_issue_active.ratio", "",
                    "cycle/inst"))
        add_family(page, "smsp__pcsamp_warps_issue_stalled_", "", "", "sample");
    rank_from(page, first, MOST_RANKED);
}

static void take_opcode(void *page, struct ncu_value key, struct ncu_value value)
{
    if (key.type != NCU_TEXT || !isfinite(value.real))
        return;
    char *label = memory_text_part((const char *)key.text.at, key.text.size);
    add_value(page, label, "sass__inst_executed_per_opcode", value.real, "inst");
    free(label);
}

static void add_opcodes(struct page *page)
{
    size_t first = page->details->count;
    ncu_each_instance(ncu_find(page->launch, "sass__inst_executed_per_opcode"), take_opcode, page);
    rank_from(page, first, MOST_RANKED);
}

static void add_shape(struct page *page)
{
    for (int i = 0; page->launch->has_shape && i < 2; i++)
        add_line(page->details, LINE_FIGURE, i ? "block" : "grid",
                 memory_text(launch_shape(i ? page->launch->block : page->launch->grid).text));
}

static void add_limiters(struct page *page)
{
    vec_ncu_details *details = page->details;
    size_t first = details->count;
    double least = INFINITY;
    add_family(page, "launch__occupancy_limit_", "", ": room for", "block");
    for (size_t i = first; i < details->count; i++)
        least = fmin(least, details->at[i].value);
    for (size_t i = first; i < details->count; i++)
        details->at[i].is_marked = details->at[i].value == least;
}

static const struct panel {
    const char *title;
    const char *section; /* that collects it */
    void (*before)(struct page *page);
    void (*after)(struct page *page);
    struct figure_names figures[14];
} panels[] = {
    {"Kernel", NULL, add_launch, NULL, {{"GPU", {"device__attribute_display_name"}}}},
    {"Speed of light",
     "SpeedOfLight",
     add_verdict,
     NULL,
     {{"compute", {"sm__throughput" ELAPSED}},
      {"memory", {"gpu__compute_memory_throughput" ELAPSED}},
      {"duration", {METRIC_DURATION}},
      {"cycles", {"gpc__cycles_elapsed.max"}},
      {"SM clock", {"gpc__cycles_elapsed.avg.per_second"}},
      {"DRAM clock", {"dram__cycles_elapsed.avg.per_second"}}}},
    {"Pipelines",
     "ComputeWorkloadAnalysis",
     add_pipelines,
     NULL,
     {{"instructions a cycle", {"sm__inst_executed.avg.per_cycle_active"}},
      {"issue slots busy", {"sm__inst_issued" ACTIVE, "sm__inst_issued" ELAPSED}}}},
    {"Memory",
     "MemoryWorkloadAnalysis --section MemoryWorkloadAnalysis_Tables",
     NULL,
     add_contributors,
     {{"L1 throughput", {"l1tex__throughput" ACTIVE, "l1tex__throughput" ELAPSED}},
      {"L2 throughput", {"lts__throughput" ELAPSED}},
      {"DRAM throughput", {"gpu__dram_throughput" ELAPSED, "dram__throughput" ELAPSED}},
      {"L1 hit rate", {"l1tex__t_sector_hit_rate.pct"}},
      {"L2 hit rate", {"lts__t_sector_hit_rate.pct"}},
      {"L2 requests", {"lts__t_requests.sum"}},
      {"L2 sectors", {"lts__t_sectors.sum"}},
      {"DRAM bandwidth", {"dram__bytes.sum.per_second"}},
      {"DRAM read", {"dram__bytes_read.sum"}},
      {"DRAM written", {"dram__bytes_write.sum"}},
      {"shared wavefronts", {"l1tex__data_pipe_lsu_wavefronts_mem_shared.sum"}},
      {"shared bank conflicts", {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum"}}}},
    {"Scheduler",
     "SchedulerStats",
     NULL,
     NULL,
     {{"active warps", {"smsp__warps_active.avg.per_cycle_active"}},
      {"eligible warps", {"smsp__warps_eligible.avg.per_cycle_active"}},
      {"issued a cycle", {"smsp__issue_active.avg.per_cycle_active"}},
      {"lanes in use, of 32", {"smsp__thread_inst_executed_per_inst_executed.ratio"}}}},
    {"Warp stalls",
     "WarpStateStats",
     add_stalls,
     NULL,
     {{"all cycles an instruction", {"smsp__average_warp_latency_per_inst_issued.ratio"}}}},
    {"Instruction mix",
     "InstructionStats",
     add_opcodes,
     NULL,
     {{"all executed", {"smsp__inst_executed.sum"}}, {"all issued", {"smsp__inst_issued.sum"}}}},
    {"Launch",
     "LaunchStats",
     add_shape,
     NULL,
     {{"threads", {"launch__thread_count"}},
      {"waves an SM", {"launch__waves_per_multiprocessor"}},
      {"registers a thread", {"launch__registers_per_thread"}},
      {"static shared memory", {"launch__shared_mem_per_block_static"}},
      {"dynamic shared memory", {"launch__shared_mem_per_block_dynamic"}},
      {"driver's shared memory", {"launch__shared_mem_per_block_driver"}},
      {"cluster size", {"launch__cluster_size"}}}},
    {"Occupancy",
     "Occupancy",
     NULL,
     add_limiters,
     {{"theoretical", {"sm__maximum_warps_per_active_cycle_pct"}},
      {"achieved", {"sm__warps_active" ACTIVE}},
      {"most warps an SM", {"sm__maximum_warps_avg_per_active_cycle"}},
      {"active warps an SM", {"sm__warps_active.avg.per_cycle_active"}}}},
    {"Device",
     NULL,
     NULL,
     NULL,
     {{"compute capability, major", {"device__attribute_compute_capability_major"}},
      {"and minor", {"device__attribute_compute_capability_minor"}},
      {"multiprocessors", {"device__attribute_multiprocessor_count"}},
      {"memory, bytes", {"device__attribute_total_memory"}},
      {"L2, bytes", {"device__attribute_l2_cache_size"}},
      {"bus, bits", {"device__attribute_global_memory_bus_width"}},
      {"most warps an SM", {"device__attribute_max_warps_per_multiprocessor"}},
      {"registers an SM", {"device__attribute_max_registers_per_multiprocessor"}},
      {"shared memory an SM, bytes", {"device__attribute_max_shared_memory_per_multiprocessor"}},
      {"most SM clock, kHz",
       {"device__attribute_max_gpu_frequency_khz", "device__attribute_clock_rate"}}}},
};

static void add_heading(vec_ncu_details *details, const char *title)
{
    add_line(details, LINE_HEADING, title, NULL);
    vec_last(details)->panel = title;
}

static void add_panel(struct page *page, const struct panel *panel)
{
    vec_ncu_details *details = page->details;
    add_heading(details, panel->title);
    size_t first = details->count;
    if (panel->before)
        panel->before(page);
    size_t from_report = panel->before == add_shape ? details->count : first;
    for (const struct figure_names *figure = panel->figures; figure->label; figure++)
        add_figure(page, figure);
    if (panel->after)
        panel->after(page);
    bool lacks = details->count == from_report ||
                 (panel->before == add_verdict && !launch_bound(page->launch));
    if (lacks && panel->section)
        add_line(details, LINE_LACK, "",
                 memory_format("not collected: ncu --section %s, or --set full", panel->section));
    else if (details->count == first)
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the heading's, which is freed only here */
        free(details->at[--details->count].label);
}

static void add_panels(vec_ncu_details *details, struct ncu_launch *launch)
{
    for (size_t i = 0; i < LENGTH(panels); i++)
        add_panel(&(struct page){details, launch}, &panels[i]);
}

/* An opcode that never ran is not listed. Its line goes after those that are, if any are. */
static void add_absent(vec_ncu_details *details, const struct ncu_details_line *other)
{
    size_t at = details->count;
    while (at &&
           !(details->at[at - 1].is_ranked && !strcmp(details->at[at - 1].metric, other->metric)))
        at--;
    if (!at)
        return;
    struct ncu_details_line line = {.kind = LINE_FIGURE,
                                    .panel = other->panel,
                                    .label = memory_text(other->label),
                                    .metric = memory_text(other->metric),
                                    .unit = other->unit,
                                    .is_ranked = true,
                                    .baseline = other->value};
    vec_push(details, line);
    memmove(details->at + at + 1, details->at + at, (details->count - 1 - at) * sizeof line);
    details->at[at] = line;
}

/* What matters in either launch is shown, since what a change removed is often its point. */
static void add_baseline(vec_ncu_details *details, size_t first, struct ncu_launch *baseline)
{
    vec_ncu_details other = {0};
    add_panels(&other, baseline);
    vec_each (each, &other) {
        bool is_matched = false;
        for (struct ncu_details_line *line = details->at + first;
             line < details->at + details->count; line++) {
            if (each->kind != line->kind || each->panel != line->panel ||
                strcmp(each->label, line->label) != 0 ||
                strcmp(each->unit.text, line->unit.text) != 0 || !*line->label)
                continue;
            is_matched = true;
            line->baseline = each->value;
            line->is_minor = line->is_minor && each->is_minor;
            memory_replace_text(&line->baseline_text, each->text);
        }
        if (!is_matched && each->is_ranked && !each->is_minor)
            add_absent(details, each);
    }
    ncu_details_free(&other);
}

static void drop_minor(vec_ncu_details *details)
{
    size_t kept = 0;
    vec_each (line, details) {
        if (line->is_minor)
            free_line(line);
        else
            details->at[kept++] = *line;
    }
    details->count = kept;
}

void ncu_details_add_advice(vec_ncu_details *details, struct ncu_launch *launch)
{
    ncu_decode(launch);
    add_heading(details, "Recommendations");
    vec_each (advice, &launch->advice) {
        add_line(details, LINE_LEAD, "", advice_title(advice));
        add_line(details, LINE_TEXT, "", memory_text(advice->text));
    }
    if (!launch->advice.count)
        add_line(details, LINE_LACK, "",
                 memory_text("the report has none; ncu --set full --apply-rules yes gives all"));
}

void ncu_details_add_launch(vec_ncu_details *details, struct ncu_launch *launch,
                            struct ncu_launch *baseline)
{
    size_t first = details->count;
    add_panels(details, launch);
    if (baseline)
        add_baseline(details, first, baseline);
    drop_minor(details);
    ncu_details_add_advice(details, launch);
}
