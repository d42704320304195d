/* A metric is named [prefix]unit__counter[.rollup[.suffix]], and its words tell what it counts. */
#include <fnmatch.h>

#include "ncu/report.h"

struct unit_pattern {
    const char *pattern;
    const char *unit;
};

/* The first pattern that fits a name gives its unit. These units are complete. */
static const struct unit_pattern whole_units[] = {
    {"*.*pct*", "%"},
    {"*_pct", "%"},
    {"*_pct.*", "%"},
    {"launch__occupancy_limit_*", "block"},
    {"launch__block_dim_*", "block"},
    {"launch__registers_per_thread*", "register/thread"},
    {"launch__shared_mem_per_block*", "byte/block"},
    {"launch__shared_mem_config_size", "byte"},
    {"launch__thread_count", "thread"},
    {"launch__*", ""},
    {"device__*", ""},
    {"nvlink__*", ""},
    {"numa__*", ""},
    {"c2clink__*", ""},
    {"*wavefronts*", ""},
    {"*conflicts*", ""},
    {"*per_opcode*", ""},
    {"l1tex__t_requests*", ""},
    {"smsp__average_warp_latency_per_inst_*", "cycle"},
    {"smsp__average_warps_active_per_inst_executed*", "cycle"},
    {"smsp__thread_inst_executed*.ratio", ""},
    {"memory_l[12]_*", "sectors"},
    {"derived__*_x2", "thread"},
    {"profiler__replayer_passes*", "pass"},
};

/* These units may be followed by "/s" or "/cycle". */
static const struct unit_pattern base_units[] = {
    {"*_time_*", "ns"},
    {"*writeback_active*", "cycle"},
    {"*avg_thread_executed*", "thread"},
    {"*ctas_launched*", "block"},
    {"*_samples", "sample"},
    {"*_passes", "pass"},
    {"*bytes*", "byte"},
    {"*sectors*", "sector"},
    {"*requests*", "request"},
    {"*cycles*", "cycle"},
    {"*inst_*", "inst"},
    {"*average_warps_issue_stalled*", "inst"},
    {"*warps*", "warp"},
};

static const char *first_fit(const struct unit_pattern *patterns, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (!fnmatch(patterns[i].pattern, name, 0))
            return patterns[i].unit;
    return NULL;
}

struct short_text ncu_unit(const char *metric)
{
    const char *start = strstr(metric, "__");
    while (start && start > metric && !strchr(":.", start[-1]))
        start--;
    const char *name = start ? start : metric;
    const char *whole = first_fit(whole_units, LENGTH(whole_units), name);
    const char *base = whole ? NULL : first_fit(base_units, LENGTH(base_units), name);
    if (!base)
        return short_text_of("%s", whole ? whole : "");
    if (strstr(name, ".per_second"))
        return strcmp(base, "cycle") ? short_text_of("%s/s", base) : (struct short_text){"hz"};
    bool is_per_cycle = strstr(name, ".per_cycle_") || strstr(name, ".peak_sustained");
    return short_text_of("%s%s", base, is_per_cycle && strcmp(base, "warp") != 0 ? "/cycle" : "");
}
