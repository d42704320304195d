#include <unistd.h>

#include "base/file.h"
#include "job/job.h"
#include "support/job.h"

/* There are more cells than one part holds. Rank 1 is late, by a time that tells the step. */
enum { RANKS = 3, STEPS = 6000, STEP_NS = 100000000, CALL_NS = 2000000, LENGTH_NS = 1000000 };

/* Late steps have many more, so a read of the size of the last one falls short. */
static int64_t calls_in(int64_t step)
{
    return step < STEPS * 9 / 10 ? step % 3 : 40 + step % 7;
}

static void write_digest(uint32_t rank)
{
    struct digest digest = {.path = memory_format("rank%u", rank), .origin.place = rank};
    struct digest_gpu gpu = {
        .steps = 1 + STEPS, .idle_ns = json_object(), .kernel_ns = json_object()};
    for (int64_t step = 0; step < STEPS; step++)
        for (int64_t i = 1; i <= calls_in(step); i++, gpu.calls++) {
            int64_t end_ns = step * STEP_NS + i * CALL_NS;
            struct digest_call call = {.span = {end_ns - LENGTH_NS, end_ns},
                                       .signature = (uint32_t)i % 5};
            call.span.start_ns += rank == 1 ? step + 1 : 0;
            buffer_add_bytes(&digest.body, (const char *)&call, sizeof call);
        }
    gpu.steps_at = digest.body.count;
    for (int64_t step = -1; step < STEPS; step++) {
        struct digest_step record = {.span = {step * STEP_NS, (step + 1) * STEP_NS},
                                     .ns[USE_COMPUTE] = step + 1 + rank};
        buffer_add_bytes(&digest.body, (const char *)&record, sizeof record);
    }
    vec_push(&digest.gpus, gpu);
    ck_assert(digest_write(&digest, kept(memory_format("d/%u.digest", rank)), ERROR_IGNORED));
    digest_free(&digest);
}

static void open_job(struct job *job)
{
    ck_assert(file_make_folder("d", 0777, ERROR_IGNORED));
    for (uint32_t rank = 0; rank < RANKS; rank++)
        write_digest(rank);
    ck_assert(job_of_folder(job, "d", NULL, &(struct error){0}));
}

static bool count_right_cells(void *count, uint32_t index, const struct rank_cell *cells)
{
    int64_t step = index;
    int64_t late_ns = calls_in(step) * (step + 1);
    for (int64_t rank = 0; rank < RANKS; rank++) {
        const struct rank_cell *cell = &cells[rank];
        *(int *)count += cell->steps == 1 && cell->own.ns[USE_COMPUTE] == step + 1 + rank &&
                         cell->matches == calls_in(step) &&
                         cell->late_ns == (rank == 1 ? late_ns : 0) &&
                         cell->wait_ns == (rank == 1 ? 0 : late_ns);
    }
    return true;
}

static int right_cells_from(const struct job *job, uint32_t first)
{
    int count = 0;
    job_each_step(job, (struct index_range){first, STEPS - first}, count_right_cells, &count);
    return count;
}

TEST(digests_that_are_read_in_parts_lose_no_step_and_no_collective)
{
    struct job job;
    open_job(&job);
    for (uint32_t first = 0; first < STEPS; first += 1499)
        ck_assert_int_eq(right_cells_from(&job, first), (int64_t)RANKS * (STEPS - first));
    job_free(&job);
}

TEST(a_digest_that_changes_after_it_was_checked_is_noticed)
{
    struct job job;
    open_job(&job);
    ck_assert_int_eq(truncate("d/1.digest", 4096), 0);
    write_digest(2);
    ck_assert_int_eq(right_cells_from(&job, 0), STEPS);
    for (size_t rank = 0; rank < RANKS; rank++)
        ck_assert_int_eq(job.digests.at[rank].has_changed, rank > 0);
    job_free(&job);
}

static struct verdict judge(const struct trace *trace, struct digest_options options, size_t *steps)
{
    struct job job;
    struct verdict verdict;
    ck_assert(job_of_trace(&job, trace, &options, ERROR_IGNORED));
    job_judge(&verdict, &job, job_steps_in(&job, &(struct scope){0}));
    *steps = job.steps.count;
    job_free(&job);
    return verdict;
}

TEST(the_steps_near_a_window_give_the_figures_that_all_steps_do)
{
    struct trace trace = {0};
    struct iterations iterations;
    run_well("demo", "--steps", "24", "-o", "demo.sqlite");
    load_or_fail(&trace, "demo.sqlite", 1);
    ck_assert(iterations_find(&iterations, &trace, (struct step_rule){0}, 1, ERROR_IGNORED));
    for (uint32_t i = 0; i + 3 <= iterations.all.count; i += 3) {
        struct digest_options options = {
            .window = iterations_window(&iterations, (struct index_range){i, 3}), .threads = 1};
        size_t all_steps = 0;
        size_t near_steps = 0;
        struct verdict all = judge(&trace, options, &all_steps);
        options.iterations = &iterations;
        options.near_steps_only = true;
        struct verdict near = judge(&trace, options, &near_steps);
        ck_assert_uint_lt(near_steps, all_steps);
        ck_assert_int_eq(near.steps, all.steps);
        for (size_t rank = 0; rank < 2; rank++) {
            ck_assert_int_gt(all.totals[rank].matches, 0);
            ck_assert_mem_eq(&near.totals[rank], &all.totals[rank], sizeof *all.totals);
        }
        verdict_free(&all);
        verdict_free(&near);
    }
    iterations_free(&iterations);
    trace_free(&trace);
}
