/* What is wrong with a run, the steady steps first. nsyscope-loop(7) has the rules. */
#pragma once

#include "analysis/selection.h"

/* The figures of a comparison that a finding can be about. All are times, and less is better. */
enum figure {
    FIGURE_STEP,
    FIGURE_BUSY,
    FIGURE_COMPUTE,
    FIGURE_NCCL,
    FIGURE_COPY,
    FIGURE_IDLE,
    FIGURE_OUTSIDE,
    FIGURE_RUN,
    FIGURE_KERNEL, /* these two go with a name */
    FIGURE_RANGE,
    FIGURES,
};

/* "exposed_nccl", and "exposed NCCL". */
const char *figure_key(enum figure figure);
const char *figure_name(enum figure figure);

/* A run without steady steps is all PHASE_RUN. Start-up includes the warm-up. */
enum phase { PHASE_RUN, PHASE_STEADY, PHASE_START_UP, PHASE_ONE_OFF, PHASES };

const char *phase_key(enum phase phase);

#define USUAL_LEAST_SHARE 0.03

/* What a replay changes to find the most that a finding can gain. */
enum remedy_kind {
    REMEDY_COST,    /* what it holds takes no time */
    REMEDY_RANK,    /* its GPU's rank takes none */
    REMEDY_BALANCE, /* no GPU computes for longer than the mean */
    REMEDY_FAMILY,  /* the work of its family takes no time, on any GPU */
};

struct finding {
    struct buffer id; /* from the rule, what it is about and the GPU; never from a figure */
    const char *rule;
    const struct profile *profile;
    uint32_t gpu;    /* an index, or NONE; of several, the one that the figures are for */
    uint32_t gpus;   /* how many have it */
    bool stands_out; /* that one has three times as much as any other */
    enum phase phase;
    struct span stretch;       /* from the phase's first moment to its last, */
    int64_t phase_ns;          /* and its length without the holes */
    struct index_range picked; /* from the first steady step to the last, or the one that stalls, */
    int64_t steps;             /* and how many of those are steady; 0 in other phases */
    int64_t cost_ns;           /* no other finding on that GPU counts any of it */
    int64_t span_ns;           /* that it is a part of */
    int64_t gain_ns;           /* the most that mending it could save */
    bool is_cost_unknown;      /* the profile shows the fault, and not what it costs */
    bool is_gain_replayed;     /* else that is only bounded by its cost */
    enum remedy_kind remedy;
    unsigned family;    /* of work, for REMEDY_FAMILY */
    double weight;      /* of its cost in the order; under 1 where most of that is needed work */
    struct span window; /* the worst case of it */
    bool leads;         /* whatever its cost */
    bool is_minor;      /* by the share that was asked for */
    bool is_slight;     /* by the usual one */
    struct buffer title;
    struct buffer evidence;
    struct buffer advice;
    const char *report; /* with flags; shows the evidence, on that GPU unless `is_job_wide` */
    bool is_job_wide;
    bool is_others_cost; /* its GPU is the cause, and the time is that of the others */
    enum figure figure;  /* that must fall */
    struct buffer figure_subject;
};

typedef VEC(struct finding) vec_findings;

struct diagnosis_input {
    const struct selection *selection;
    const struct scope *scope;
    const struct iterations *iterations;
    double least_share; /* of its span, below which a finding is minor */
    int threads;
    const struct load_options
        *load; /* for reading samples; with NULL, only those that are ready serve */
};

/* Fails only for a bad pattern. */
bool findings_find(vec_findings *findings, const struct diagnosis_input *input,
                   struct error *error);

/* Its title as a sentence, with its phase and its GPUs. `out` is empty. */
void finding_add_title(struct buffer *out, const struct finding *finding,
                       const struct diagnosis_input *input);
void finding_free(struct finding *finding);
void findings_free(vec_findings *findings);
