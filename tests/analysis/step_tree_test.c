/* The merged tree of one step: what it holds, and what its rows weigh. */
#include "support/inspect.h"
#include "support/paced.h"

enum { STEPS = 8, SLOW = 5 };

struct loaded {
    struct trace trace;
    struct selection selection;
    struct iterations iterations;
};

static void load(struct loaded *run, struct fixture *fixture, struct scope scope)
{
    fixture_load(fixture, &run->trace);
    select_or_fail(&run->selection, &run->trace, scope);
    ck_assert(
        iterations_find(&run->iterations, &run->trace, (struct step_rule){0}, 1, ERROR_IGNORED));
    ck_assert_uint_eq(run->iterations.all.count, STEPS);
}

static void unload(struct loaded *run)
{
    iterations_free(&run->iterations);
    selection_free(&run->selection);
    trace_free(&run->trace);
}

static struct tree weighed(const struct loaded *run, uint32_t step, uint32_t against)
{
    return tree_of_step(run->selection.subsets.at, TREE_BY_WEIGHT, &run->iterations, step, against);
}

/* A line for each row down to `deepest`: its name, its weight in ms, and any excess. */
static void add_rows(struct buffer *out, const struct loaded *run, uint32_t step, uint32_t against,
                     uint32_t deepest)
{
    struct tree tree = weighed(run, step, against);
    for (uint32_t node = 0; node < forest_size(tree.forest); node++) {
        struct tree_row row = tree_row(&tree, node);
        if (row.depth > deepest)
            continue;
        buffer_format(out, "%*s", (int)row.depth, "");
        tree_add_name(out, &tree, node, false);
        buffer_format(out, " %g", (double)row.weight_ns / 1e6);
        if (row.usual_ns >= 0 && row.usual_ns != row.weight_ns)
            buffer_format(out, " %+g", (double)(row.weight_ns - row.usual_ns) / 1e6);
        buffer_add(out, "\n");
    }
    tree_free(&tree);
}

TEST(a_row_weighs_its_exposed_work_and_its_idle_time_and_the_rows_add_up_to_the_step)
{
    struct fixture fixture;
    struct loaded run;
    paced_open(&fixture, STEPS, SLOW);
    load(&run, &fixture, (struct scope){0});
    assert_adds("step 2 100\n"
                " forward 30\n"
                "  sgemm 30\n"
                " backward 30\n"
                "  flash_bwd_kernel 20\n"
                "  ncclDevKernel_AllReduce 10\n"
                " load 20\n"
                " optimizer 11\n"
                "  adam 9\n"
                "  3 smaller 0.3\n"
                "   tiny_a 0.1\n"
                "   tiny_b 0.1\n"
                "   tiny_c 0.1\n"
                " (GPU idle, outside any range) 9\n",
                add_rows, &run, 2, NONE, NONE);
    unload(&run);
}

TEST(against_a_typical_step_only_the_rows_that_lost_time_differ)
{
    struct fixture fixture;
    struct loaded run;
    paced_open(&fixture, STEPS, SLOW);
    /* It takes 2 ms of the time outside ranges, and the typical step has no such row. */
    add_range(&fixture, .name = "save", .start = paced_start_ns(SLOW + 1, SLOW) - MS(8),
              .end = paced_start_ns(SLOW + 1, SLOW) - MS(6));
    load(&run, &fixture, (struct scope){0});
    assert_adds("step 5 180 +80\n"
                " load 100 +80\n"
                " forward 30\n"
                " backward 30\n"
                " optimizer 11\n"
                " (GPU idle, outside any range) 7 -2\n"
                " save 2 +2\n",
                add_rows, &run, SLOW, 2, 1);
    unload(&run);
}

TEST(under_a_filter_a_step_has_only_the_kept_work_and_no_idle_time)
{
    struct fixture fixture;
    struct loaded run;
    paced_open(&fixture, STEPS, SLOW);
    load(&run, &fixture, (struct scope){.filter = (char[]){"AllReduce"}});
    assert_adds("step 2 100\n backward 10\n  ncclDevKernel_AllReduce 10\n", add_rows, &run, 2, NONE,
                NONE);
    unload(&run);
}

TEST(without_a_gpu_a_row_weighs_its_time_on_the_host)
{
    struct fixture fixture;
    struct loaded run;
    paced_open(&fixture, STEPS, SLOW);
    fixture_sql(&fixture, "DELETE FROM CUPTI_ACTIVITY_KIND_KERNEL;"
                          "DELETE FROM CUPTI_ACTIVITY_KIND_RUNTIME");
    load(&run, &fixture, (struct scope){0});
    assert_adds("step 5 180\n load 100\n forward 30\n backward 30\n optimizer 11\n", add_rows, &run,
                SLOW, NONE, NONE);
    unload(&run);
}

static void launch_some(struct sim *sim, struct random *random, struct work *sum)
{
    static const char *const names[] = {"sgemm", "relu", "adam"};
    for (int64_t left = random_between(random, 1, 4); left > 0; left--) {
        int64_t ns = US(random_between(random, 10, 300));
        sim_kernel(sim, names[random_between(random, 0, 2)], ns);
        work_add(sum, (struct work){.gpu_ns = (uint64_t)ns, .operations = 1});
    }
}

/* The host runs steps ahead of the GPU, a helper launches too, and so does code between steps. */
static void play_random_steps(struct sim *sim, unsigned seed, struct work launched[STEPS])
{
    struct random random = random_seeded(seed);
    sim_open(sim, "run.sqlite");
    sim_kernel(sim, "start_up", US(500));
    for (int step = 0; step < STEPS; step++) {
        sim_push(sim, "step %d", step);
        launch_some(sim, &random, &launched[step]);
        sim_push(sim, "backward");
        sim->tid = FIXTURE_PID + 1;
        sim_push(sim, "MmBackward");
        launch_some(sim, &random, &launched[step]);
        sim_pop(sim);
        launch_some(sim, &random, &launched[step]);
        sim->tid = 0;
        sim_pop(sim);
        sim_pop(sim);
        if (step + 1 < STEPS)
            launch_some(sim, &random, &launched[step]);
    }
}

TEST(the_tree_of_a_step_holds_what_that_step_launched_and_nothing_else)
{
    for (unsigned seed = 1; seed <= 3; seed++) {
        struct work launched[STEPS] = {0};
        struct sim sim;
        struct loaded run;
        play_random_steps(&sim, seed, launched);
        load(&run, &sim.fixture, (struct scope){0});
        const struct profile *profile = run.trace.profiles.at[0];
        for (uint32_t step = 0; step < STEPS; step++) {
            struct tree tree = weighed(&run, step, NONE);
            require_equal(forest_end(tree.forest, 0), forest_size(tree.forest));
            require_equal(tree_row(&tree, 0).work.gpu_ns, launched[step].gpu_ns);
            require_equal(tree_row(&tree, 0).work.operations, launched[step].operations);
            for (struct event work = {profile, 0}; work.id < profile->facts.role_end[ROLE_WORK];
                 work.id++)
                require_equal(tree_find(&tree, range_tree_node_for(work)) != NONE,
                              iterations_owner(&run.iterations, work) == step);
            tree_free(&tree);
        }
        unload(&run);
    }
}
