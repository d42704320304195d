/* What the ncu commands share with each other and with the viewer. */
#pragma once

#include "request/request.h"

#define LAUNCH_PARAMETERS                                                             \
    {"launch", PARAMETER_NUMBERS, "0,2-3", .help = "keep only these launches"},       \
        {"filter", PARAMETER_TEXT, "PATTERN",                                         \
         .help = "keep kernels whose name or NVTX path has PATTERN"},                 \
    {                                                                                 \
        "regex", PARAMETER_FLAG, .help = "read patterns as PCRE2 regular expressions" \
    }

#define BASELINE_PARAMETER                                                 \
    {                                                                      \
        "baseline", PARAMETER_TEXT, "N|REPORT[:N]",                        \
            .help = "compare with launch N of these reports, or of REPORT" \
    }

#define NCU_PAGE(word, ...)                                                                 \
    {                                                                                       \
        .name = "ncu " word, .usage = "REPORT... | FOLDER [flags]", .effect = EFFECT_READS, \
        .input = INPUT_ANY, .takes_reports = true, .is_of_reports = true,                   \
        .ignores = COMMON_LOADING, .summary = __VA_ARGS__                                   \
    }

/* The launches that a request's flags pick, and the one that rows are being made of. */
struct picked_launches {
    struct request *request;
    struct result *result;
    const struct launch_set *set;
    vec_u32 numbers;
    struct ncu_launch *baseline; /* or NULL */
    struct launch_set others;    /* holds a baseline that is from another report */
    struct pattern *pattern;     /* for rows; it matches all where its flag is not given */

    size_t visited;
    uint32_t number;
    struct ncu_launch *launch;
};

/* Adds the reports' warnings, and a note where none is picked. `row_flag` gives the pattern. */
bool launches_pick(struct picked_launches *picked, struct request *request, struct result *result,
                   const char *row_flag, struct error *error);

/* Moves to the next launch. False after the last, or when no more rows are wanted. */
bool launches_next(struct picked_launches *picked);

/* Frees what launches_pick() has picked. Fails where the pattern gave up on a row. */
bool launches_finish(struct picked_launches *picked, struct error *error);

struct rounds;

/* The whole command that profiles that launch, with the session's recorded run if it has one. */
void kernel_add_command(struct buffer *out, struct event kernel, const struct rounds *rounds,
                        const struct tool_help *ncu);

#define NCU_SKIP_CAVEAT \
    "--launch-skip counts from the capture's start, so add any launches before that"
