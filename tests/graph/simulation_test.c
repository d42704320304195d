/* Predictions for random programs, against those programs played again. */
#include "graph/player.h"

enum { STEPS = 6, ACTIONS = 14, PROGRAMS = 12 };

static const char *const kernels[] = {"alpha", "beta", "gamma"};
static const char *const stages[] = {"prepare", "think"};

static void play_action(struct player *players, size_t ranks, struct random *random)
{
    int64_t what = random_between(random, 0, 11);
    int stream = (int)random_between(random, 0, PLAYED_STREAMS - 1);
    int other = (int)random_between(random, 0, PLAYED_STREAMS - 1);
    int64_t ns = US(40) * random_between(random, 1, 50);
    if (what == 11 && ranks > 1)
        play_collective(players, ranks, stream, MS(1) + ns);
    for (struct player *each = players; each < players + ranks; each++) {
        int64_t own_ns = ns + US(40) * random_between(random, 0, 10);
        if (what < 4) {
            play_kernel(each, kernels[other], stream, own_ns);
        } else if (what < 6) {
            play_host(each, stages[what % 2], own_ns);
        } else if (what < 8) {
            play_record(each, other, other);
            play_wait(each, stream, other);
        } else if (what == 8) {
            play_stream_sync(each, stream);
        } else if (what == 9) {
            play_event_sync(each, other);
        } else if (what == 10) {
            play_download(each, stream, own_ns);
        }
    }
}

/* Every name occurs, and kernels follow one another closely once, which shows that latency. */
static void play_step(struct player *players, size_t ranks, unsigned seed)
{
    struct random random = random_seeded(seed);
    for (struct player *each = players; each < players + ranks; each++) {
        for (int i = 0; i < PLAYED_STREAMS; i++)
            play_record(each, i, i);
        for (size_t i = 0; i < LENGTH(stages); i++)
            play_host(each, stages[i], US(200));
        for (size_t i = 0; i < LENGTH(kernels); i++)
            play_kernel(each, kernels[i], 0, US(400));
    }
    if (ranks > 1)
        play_collective(players, ranks, 0, MS(2));
    for (int i = 0; i < ACTIONS; i++)
        play_action(players, ranks, &random);
    for (size_t i = 0; seed % 3 == 0 && i < ranks; i++)
        play_device_wait(&players[i], "cudaDeviceSynchronize");
}

static void play(struct played *played, unsigned seed, const char *scaled, double factor)
{
    static int made;
    struct fixture fixture;
    struct player players[2];
    size_t ranks = 1 + seed % 2;
    fixture_open(&fixture, short_text_of("run%d.sqlite", made++).text);
    for (size_t i = 0; i < ranks; i++) {
        players[i] = player_new(&fixture, (int64_t)i);
        players[i].scaled = scaled;
        players[i].factor = factor;
    }
    for (int step = 0; step < STEPS; step++) {
        const int64_t starts_ns[] = {players[0].now_ns, players[ranks - 1].now_ns};
        play_step(players, ranks, seed);
        for (size_t i = 0; i < ranks; i++)
            play_step_end(&players[i], step, starts_ns[i]);
    }
    played_load(played, &fixture);
}

/* The mean period of the steps that a prediction was of, as the steps themselves give it. */
static int64_t mean_period_ns(const struct played *played, const vec_u32 *steps)
{
    int64_t sum_ns = 0;
    vec_each (step, steps)
        sum_ns += played->iterations.all.at[*step].period_ns;
    return sum_ns / (int64_t)steps->count;
}

TEST(a_prediction_equals_the_program_played_again_with_that_change)
{
    static const double factors[] = {0.25, 3, 0.5, 0.125};
    size_t moved = 0;
    for (unsigned seed = 0; seed < PROGRAMS; seed++) {
        const char *name = seed % 4 == 3   ? "nccl"
                           : seed % 4 == 2 ? stages[seed % 8 / 4]
                                           : kernels[seed % 3];
        double factor = factors[seed / 3];
        struct short_text scaling = short_text_of("%s=%g", name, factor);
        struct played before;
        struct played after;
        play(&before, seed, NULL, 1);
        play(&after, seed, name, factor);
        int64_t run_ns = played_predict(&before, scaling.text, true);
        ck_assert_msg(run_ns == span_length(after.trace.extent), "seed %u: %ld for %ld", seed,
                      (long)run_ns, (long)span_length(after.trace.extent));
        moved += run_ns != before.prediction.before_ns;
        int64_t step_ns = played_predict(&before, scaling.text, false);
        int64_t real_ns = mean_period_ns(&after, &before.prediction.trial.steps);
        ck_assert_msg(llabs(step_ns - real_ns) <= 2, "seed %u: a step of %ld for %ld", seed,
                      (long)step_ns, (long)real_ns);
        played_free(&before);
        played_free(&after);
    }
    ck_assert_uint_gt(moved, PROGRAMS / 2);
}

static int64_t path_sum_ns(const struct played *played)
{
    int64_t sum_ns = 0;
    vec_each (row, &played->prediction.path.rows)
        sum_ns += row->ns;
    return sum_ns;
}

TEST(a_factor_of_1_changes_nothing_and_a_smaller_one_never_lengthens)
{
    static const double factors[] = {4, 1.5, 1, 0.7, 0.3, 0.1, 0};
    static const char *const names[] = {"alpha", "gamma", "think", "Synchronize", "family:copies"};
    for (unsigned seed = 100; seed < 100 + PROGRAMS; seed++) {
        struct played played;
        play(&played, seed, NULL, 1);
        for (size_t i = 0; i < 2 * LENGTH(names); i++) {
            int64_t longer_ns = INT64_MAX;
            vec_scalings probe = {0};
            bool occurs =
                scalings_add(&probe, &played.trace, short_text_of("%s=1", names[i / 2]).text, false,
                             ERROR_IGNORED);
            scalings_free(&probe);
            for (size_t j = 0; occurs && j < LENGTH(factors); j++) {
                int64_t ns = played_predict(
                    &played, short_text_of("%s=%g", names[i / 2], factors[j]).text, i % 2);
                require(ns > 0);
                ck_assert_msg(ns <= longer_ns, "seed %u, %s=%g", seed, names[i / 2], factors[j]);
                require(factors[j] != 1 || ns == played.prediction.before_ns);
                require_equal(path_sum_ns(&played), ns);
                longer_ns = ns;
            }
        }
        played_free(&played);
    }
}

/* Slack is found backwards from recorded times, and a replay goes forwards from durations. */
TEST(work_can_grow_by_its_slack_and_no_more_without_delaying_the_run)
{
    for (unsigned seed = 200; seed < 200 + PROGRAMS / 2; seed++) {
        struct played played;
        struct slacks slacks;
        play(&played, seed, NULL, 1);
        const struct profile *profile = trace_first(&played.trace);
        struct graph_request request = {.trace = &played.trace, .window = played.trace.extent};
        request.window.end_ns++;
        require(slacks_make(&slacks, request, ERROR_IGNORED));
        const struct graph *graph = &slacks.graph;
        for (struct event work = {profile, 0}; event_is_gpu_work(work); work.id += 3) {
            bool is_bound = false;
            int64_t slack_ns = slack_of(&slacks, work, &is_bound);
            uint32_t node = graph_work_node(graph, work);
            double own_ns = (double)graph->nodes.at[node].own_ns;
            struct schedule longer = {.graph = graph};
            if (event_kind(work) != EVENT_KERNEL)
                continue;
            schedule_scale_node(&longer, node, 1 + (double)(slack_ns + US(10)) / own_ns);
            schedule_replay(&longer);
            int64_t delay_ns =
                schedule_time(&longer, graph->end) - graph->nodes.at[graph->end].time_ns;
            require(slack_ns >= 0 && !is_bound && llabs(delay_ns - US(10)) < 20);
            schedule_free(&longer);
        }
        slacks_free(&slacks);
        played_free(&played);
    }
}
