/* A launch's instructions, with what was counted at each and where in the source it came from. */
#pragma once

#include "base/intern.h"
#include "base/progress.h"
#include "ncu/report.h"

enum { MOST_STALL_REASONS = 32 };

struct ncu_instruction {
    uint64_t address;
    uint64_t offset;   /* in its function */
    uint32_t function; /* these three are in `texts`, or NONE */
    uint32_t file;
    uint32_t sass;
    uint32_t line; /* 0 where it is unknown */
    double samples;
    double executed;
    double stalls[MOST_STALL_REASONS];
};

struct ncu_source {
    VEC(struct ncu_instruction) instructions; /* by address */
    struct interner texts;
    vec_text reasons; /* of stalls, as "long_scoreboard" */
    bool has_samples;
    bool has_executed;
    bool has_lines;
    struct bytes cubin;
    struct Nvr__Source *code; /* holds the cubin and the files; or NULL */
};

void ncu_source_read(struct ncu_source *source, struct ncu_launch *launch);
void ncu_source_free(struct ncu_source *source);

/* A line of a file whose text the report holds, to be freed; or NULL. */
char *ncu_source_line(const struct ncu_source *source, uint32_t file, uint32_t line);

/* Fills in `sass` by the user's nvdisasm. */
bool ncu_source_disassemble(struct ncu_source *source, const struct progress *progress,
                            struct error *error);
