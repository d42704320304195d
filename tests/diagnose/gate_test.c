/*
 * The gate's rates of error, by seeded simulation. Runs go through the real pacing, classification,
 * pairing and verdict; only the finding of steps is left out. GATE_TRIALS=N runs N pairs for each
 * figure, and prints the table that nsyscope-loop(7) has.
 */
#include <math.h>
#include <stdio.h>

#include "diagnose/step_change.h"
#include "steps/loops.h"
#include "support/test.h"

static const double gate = 0.03;

struct habit {
    const char *name;
    int steps;
    double noise;    /* the standard deviation of a step's logarithm */
    double drift;    /* how much of one step's noise the next keeps */
    int warm_up;     /* so many first steps are slower, from three times as slow down */
    int burst_every; /* a loader adds three steps' time to one step in so many */
    int pause_every; /* a checkpoint adds fifty steps' time, within 5% */
    double prefills; /* the share of steps that launch other kernels, and take ten times as long */
    double hiccups;  /* the share of steps that the host holds up for one more step's time */
    bool runs_ahead;
    bool is_quiet; /* so under 5% of equal runs may fail */
};

static const struct habit habits[] = {
    {.name = "30 steps, 2% noise", .steps = 30, .noise = 0.02, .is_quiet = true},
    {.name = "host runs ahead", .steps = 30, .noise = 0.02, .runs_ahead = true, .is_quiet = true},
    {.name = "warm-up of 4 steps", .steps = 30, .noise = 0.02, .warm_up = 4, .is_quiet = true},
    {.name = "burst in every 4th", .steps = 30, .noise = 0.02, .burst_every = 4, .is_quiet = true},
    {.name = "burst in every 8th", .steps = 30, .noise = 0.02, .burst_every = 8, .is_quiet = true},
    {.name = "one checkpoint", .steps = 30, .noise = 0.02, .pause_every = 17, .is_quiet = true},
    {.name = "checkpoint in every 10th",
     .steps = 40,
     .noise = 0.02,
     .pause_every = 10,
     .is_quiet = true},
    {.name = "20% prefills", .steps = 100, .noise = 0.02, .prefills = 0.2},
    {.name = "2% of steps stall", .steps = 30, .noise = 0.02, .hiccups = 0.02},
    {.name = "drifting noise", .steps = 30, .noise = 0.02, .drift = 0.7},
    {.name = "5 steps, 2% noise", .steps = 5, .noise = 0.02},
    {.name = "30 steps, 5% noise", .steps = 30, .noise = 0.05},
    {.name = "30 steps, 20% noise", .steps = 30, .noise = 0.2},
    {.name = "30 steps, 60% noise", .steps = 30, .noise = 0.6},
    {.name = "4 steps, 60% noise", .steps = 4, .noise = 0.6},
    {.name = "10 steps, 100% noise", .steps = 10, .noise = 1},
    {.name = "300 steps, 100% noise", .steps = 300, .noise = 1},
};

static double uniform(struct random *random)
{
    return ((double)random_between(random, 0, 1 << 30) + 0.5) / ((1 << 30) + 1);
}

static double normal(struct random *random)
{
    double radius = sqrt(-2 * log(uniform(random)));
    return radius * cos(2 * M_PI * uniform(random));
}

/* A regression makes the kernels and the loader slower, and leaves checkpoints as they are. */
static void simulate(struct thread_step *steps, const struct habit *habit, double scale,
                     struct random *random)
{
    const double usual_ns = 1e7;
    double host_ns = 0;
    double gpu_ns = 0;
    double noise = normal(random);
    for (int i = 0; i < habit->steps; i++) {
        bool is_prefill = uniform(random) < habit->prefills;
        noise = habit->drift * noise + sqrt(1 - habit->drift * habit->drift) * normal(random);
        double work_ns = usual_ns * scale * exp(habit->noise * noise) * (is_prefill ? 10 : 1);
        if (i < habit->warm_up)
            work_ns *= 1 + 2 * pow(0.4, i);
        steps[i] = (struct thread_step){.span.start_ns = (int64_t)host_ns, .work = NO_STEP_WORK};
        if (habit->burst_every && i % habit->burst_every == 1)
            host_ns += 3 * usual_ns * scale * exp(habit->noise * normal(random));
        if (habit->pause_every &&
            i % habit->pause_every == habit->pause_every / 2 + 5 * (habit->pause_every > 10))
            host_ns += 50 * usual_ns * (0.95 + 0.1 * uniform(random));
        if (uniform(random) < habit->hiccups)
            host_ns += usual_ns;
        gpu_ns = fmax(gpu_ns, host_ns) + work_ns;
        host_ns = habit->runs_ahead ? host_ns + usual_ns / 20 : gpu_ns;
        steps[i].span.end_ns = (int64_t)host_ns;
        steps[i].work.computed_ns = (int64_t)gpu_ns;
        steps[i].work.gpu_ns = (int64_t)work_ns;
        steps[i].work.signature = is_prefill ? 1000 : 0;
    }
}

static void make_run(struct iterations *run, vec_u32 *counted, const struct habit *habit,
                     double scale, struct random *random)
{
    struct thread_step *steps = memory_zeroed((size_t)habit->steps, sizeof *steps);
    *run = (struct iterations){0};
    intern_text(&run->texts, "");
    simulate(steps, habit, scale, random);
    thread_steps_set_periods(steps, (size_t)habit->steps);
    for (const struct thread_step *step = steps; step < steps + habit->steps; step++)
        vec_push(&run->all,
                 (struct iteration){.span = step->span,
                                    .period_start_ns = step->period_start_ns,
                                    .period_ns = step->period_end_ns == NO_TIME
                                                     ? -1
                                                     : step->period_end_ns - step->period_start_ns,
                                    .work = step->work});
    iterations_classify(run);
    vec_each (kind, &run->kinds)
        kind->name = memory_text("step");
    for (uint32_t i = 0; i < run->all.count; i++)
        if (iteration_counts(run, i, &(struct scope){0}))
            vec_push(counted, i);
    free(steps);
}

struct outcome {
    bool passes;
    int64_t steps_needed;
};

static struct outcome compare(const struct habit *habit, double scale, struct random *random)
{
    struct iterations runs[SIDES];
    struct comparison comparison = {0};
    vec_push(&comparison.differences, (struct difference){.figure = FIGURE_STEP});
    make_run(&runs[BEFORE], &comparison.steps[BEFORE], habit, 1, random);
    make_run(&runs[AFTER], &comparison.steps[AFTER], habit, scale, random);
    judge_steps(&comparison, &runs[BEFORE], &runs[AFTER], gate);
    struct outcome outcome = {
        verdict_passes(comparison.verdict, comparison.differences.at[0].change, gate),
        comparison.steps_needed};
    comparison_free(&comparison);
    for (size_t side = 0; side < SIDES; side++)
        iterations_free(&runs[side]);
    return outcome;
}

static double pass_rate(const struct habit *habit, double scale, int trials)
{
    struct random random = random_seeded((unsigned)(100 * scale));
    int passes = 0;
    for (int trial = 0; trial < trials; trial++)
        passes += compare(habit, scale, &random).passes;
    return (double)passes / trials;
}

TEST(few_regressions_pass_the_gate_and_few_quiet_equal_runs_fail_it)
{
    const char *wanted = getenv("GATE_TRIALS");
    int trials = wanted ? (int)strtol(wanted, NULL, 10) : 1000;
    for (const struct habit *habit = habits; habit < habits + LENGTH(habits); habit++) {
        int own = habit->steps > 100 && !wanted ? trials / 4 : trials;
        double false_passes = pass_rate(habit, 1.1, own);
        double false_failures = 1 - pass_rate(habit, 1, own);
        if (wanted)
            printf("%-26s %6.2f%% %6.1f%%\n", habit->name, 100 * false_passes,
                   100 * false_failures);
        fflush(stdout);
        ck_assert_msg(false_passes < 0.01, "%s: %g pass", habit->name, false_passes);
        ck_assert_msg(!habit->is_quiet || false_failures < 0.05, "%s: %g fail", habit->name,
                      false_failures);
    }
}

TEST(the_number_of_steps_that_a_noisy_run_is_told_of_mostly_decides_it)
{
    struct random random = random_seeded(1);
    int told = 0;
    int decided = 0;
    for (int trial = 0; trial < 200; trial++) {
        struct habit habit = {.steps = 20, .noise = 0.08};
        struct outcome first = compare(&habit, 1, &random);
        if (first.passes || !first.steps_needed)
            continue;
        told++;
        habit.steps = (int)first.steps_needed;
        decided += compare(&habit, 1, &random).passes;
    }
    ck_assert_int_gt(told, 150);
    ck_assert_int_gt(decided, told * 7 / 10);
}
