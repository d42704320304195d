/* Each kind of edge, by what a change on one side of it does to the other. */
#include "graph/player.h"

struct scene {
    struct fixture fixture;
    struct player player;
    struct played played;
};

static struct player *scene_open(struct scene *scene)
{
    fixture_open(&scene->fixture, "run.sqlite");
    scene->player = player_new(&scene->fixture, 0);
    return &scene->player;
}

static void scene_load(struct scene *scene)
{
    played_load(&scene->played, &scene->fixture);
}

/* What the run gains by a change. */
static int64_t gain_ns(struct scene *scene, const char *scaling)
{
    int64_t after_ns = played_predict(&scene->played, scaling, true);
    ck_assert_str_eq(buffer_text(&scene->played.prediction.trial.refusal), "");
    return scene->played.prediction.before_ns - after_ns;
}

#define assert_about(actual, expected) ck_assert_int_le(llabs((actual) - (expected)), US(60))

static bool has_caution(const struct scene *scene, const char *part)
{
    vec_each (caution, &scene->played.prediction.cautions)
        if (strstr(*caution, part))
            return true;
    return false;
}

TEST(work_off_the_path_gains_nothing_and_work_on_it_only_until_the_other_limits)
{
    struct scene scene;
    struct player *player = scene_open(&scene);
    play_kernel(player, "long", 0, MS(10));
    play_kernel(player, "brief", 1, MS(6));
    play_device_wait(player, "cudaDeviceSynchronize");
    scene_load(&scene);
    require_equal(gain_ns(&scene, "brief=0"), 0);
    require_equal(gain_ns(&scene, "long=0.8"), MS(2));
    require_equal(gain_ns(&scene, "long=0"), MS(4) - CALL_NS);
    require_equal(played_row_ns(&scene.played, "compute", "brief"), MS(6));
    require(has_caution(&scene, "contention"));
    played_free(&scene.played);
}

TEST(a_stream_inherits_the_waits_of_an_idle_stream_that_it_waits_for)
{
    struct scene scene;
    struct player *player = scene_open(&scene);
    play_kernel(player, "first", 0, MS(1));
    play_record(player, 0, 0);
    play_kernel(player, "later", 0, MS(3));
    play_wait(player, 1, 0);
    play_record(player, 1, 1);
    play_wait(player, 2, 1);
    play_host(player, "think", MS(5));
    play_kernel(player, "second", 2, MS(20));
    scene_load(&scene);
    assert_about(gain_ns(&scene, "think=0"), MS(4));
    require_equal(played_row_ns(&scene.played, "compute", "first"), MS(1));
    require(!has_caution(&scene, "inferred"));
    played_free(&scene.played);
}

TEST(a_wait_whose_stream_is_not_recorded_is_inferred_and_said_to_be)
{
    struct scene scene;
    struct player *player = scene_open(&scene);
    player->hides_streams = true;
    play_kernel(player, "first", 0, MS(1));
    play_record(player, 0, 0);
    play_host(player, "think", MS(5));
    play_wait(player, 1, 0);
    play_kernel(player, "second", 1, MS(2));
    play_stream_sync(player, 1);
    play_host(player, "finish", MS(1));
    scene_load(&scene);
    assert_about(gain_ns(&scene, "think=0"), MS(4));
    require(has_caution(&scene, "inferred"));
    require_equal(gain_ns(&scene, "second=0.5"), MS(1));
    played_free(&scene.played);
}

static int64_t gain_beside_default_stream(enum stream_style style)
{
    struct scene scene;
    struct player *player = scene_open(&scene);
    add_stream_style(&scene.fixture, STREAM_LEGACY, .stream = 7);
    add_stream_style(&scene.fixture, style, .stream = 8);
    play_kernel(player, "side", 1, MS(3));
    play_host(player, "think", MS(5));
    play_kernel(player, "main", 0, MS(10));
    scene_load(&scene);
    int64_t ns = gain_ns(&scene, "think=0");
    played_free(&scene.played);
    remove("run.sqlite");
    return ns;
}

TEST(the_legacy_default_stream_joins_blocking_streams_only)
{
    assert_about(gain_beside_default_stream(STREAM_BLOCKING), MS(2));
    require_equal(gain_beside_default_stream(STREAM_NON_BLOCKING), MS(5));
}

TEST(a_free_waits_for_the_gpu_and_removing_it_removes_the_wait)
{
    struct scene scene;
    struct player *player = scene_open(&scene);
    play_kernel(player, "work", 0, MS(8));
    play_device_wait(player, "cudaFree");
    play_host(player, "think", MS(3));
    play_kernel(player, "last", 0, MS(1));
    scene_load(&scene);
    require_equal(gain_ns(&scene, "work=0.5"), MS(4));
    assert_about(gain_ns(&scene, "cudaFree=0"), MS(3));
    assert_about(gain_ns(&scene, "cudaFree=0.1"), 0);
    played_free(&scene.played);
}

TEST(a_launch_that_blocks_on_a_full_queue_is_waiting_and_not_the_hosts_time)
{
    struct scene scene;
    struct player *player = scene_open(&scene);
    player->depth = 20;
    for (int i = 0; i < 200; i++) {
        play_host(player, "think", US(100));
        play_kernel(player, "work", 0, MS(1));
    }
    scene_load(&scene);
    /* The host then needs 104 µs for each, and the last kernel follows that. */
    assert_about(played_predict(&scene.played, "work=0.01", true), 200 * (US(100) + CALL_NS));
    played_free(&scene.played);
}

TEST(a_blocking_launch_waits_for_its_kernel)
{
    struct scene scene;
    scene_open(&scene);
    for (int64_t i = 1; i <= 3; i++) {
        add_call(&scene.fixture, .name = "cudaLaunchKernel", MS(5) * i, MS(5) * i + MS(4) + US(15),
                 i);
        add_kernel(&scene.fixture, .name = "work", MS(5) * i + US(10), MS(5) * i + MS(4) + US(10),
                   i);
    }
    scene_load(&scene);
    require_equal(gain_ns(&scene, "work=0.5"), MS(6));
    played_free(&scene.played);
}

TEST(a_loop_that_polls_until_work_ends_is_a_wait_for_it)
{
    struct scene scene;
    struct player *player = scene_open(&scene);
    play_kernel(player, "work", 0, MS(2));
    for (; player->now_ns < player->ready_ns[0] + US(50); player->now_ns += US(50))
        add_call(&scene.fixture, .name = "cudaEventQuery", player->now_ns, player->now_ns + US(1));
    play_host(player, "think", MS(1));
    play_kernel(player, "last", 0, MS(1));
    scene_load(&scene);
    require_equal(gain_ns(&scene, "work=0.5"), MS(1));
    played_free(&scene.played);
}

TEST(a_graph_launch_that_the_driver_says_found_the_queue_full_waits)
{
    struct scene scene;
    scene_open(&scene);
    add_launch(&scene.fixture, US(995), .name = "node", MS(1), MS(9), 1);
    add_call(&scene.fixture, .name = "cudaGraphLaunch", MS(2), MS(11), 2);
    add_overhead(&scene.fixture, .name = "Command Buffer Full", MS(2) + US(100), MS(11));
    add_kernel(&scene.fixture, .name = "node", MS(9), MS(13), 2);
    scene_load(&scene);
    assert_about(gain_ns(&scene, "node=0.5"), MS(6));
    played_free(&scene.played);
}

TEST(a_slow_launch_into_an_idle_stream_is_the_hosts_time)
{
    struct scene scene;
    scene_open(&scene);
    add_call(&scene.fixture, .name = "cudaLaunchKernel", MS(1), MS(6), 1);
    add_kernel(&scene.fixture, .name = "work", MS(6) + US(5), MS(7), 1);
    scene_load(&scene);
    assert_about(played_predict(&scene.played, "work=0", true), MS(5));
    played_free(&scene.played);
}

TEST(a_thread_that_feeds_the_same_stream_takes_turns_with_the_main_one)
{
    struct scene scene;
    struct player *player = scene_open(&scene);
    play_kernel(player, "forward_kernel", 0, MS(5));
    play_stream_sync(player, 0);
    player->tid = 1;
    for (int i = 0; i < 3; i++) {
        player->now_ns += MS(1);
        play_kernel(player, "gradient", 0, US(100));
    }
    player->tid = 0;
    play_host(player, "update", MS(2));
    play_kernel(player, "last", 0, MS(1));
    scene_load(&scene);
    require_equal(gain_ns(&scene, "forward_kernel=0.2"), MS(4));
    require_equal(played_row_ns(&scene.played, "host", "host code"), MS(3));
    played_free(&scene.played);
}

/* Two workers take a lock in turn, and hold it until their kernel has ended. */
TEST(a_thread_that_wakes_as_anothers_sync_returns_has_waited_for_that)
{
    struct scene scene;
    struct player *player = scene_open(&scene);
    play_host(player, "start", MS(1));
    play_kernel(player, "warm", 2, US(10));
    for (int i = 0; i < 6; i++) {
        player->tid = 1 + i % 2;
        play_host(player, "request", US(20));
        play_kernel(player, "infer", i % 2, MS(10));
        play_stream_sync(player, i % 2);
    }
    player->tid = 0;
    play_host(player, "finish", MS(1));
    scene_load(&scene);
    assert_about(gain_ns(&scene, "infer=0.5"), 6 * MS(5));
    played_free(&scene.played);
}

TEST(a_rank_that_waits_in_a_collective_gains_from_the_late_one_only)
{
    struct scene scene;
    struct player players[] = {*scene_open(&scene), player_new(&scene.fixture, 1)};
    for (int i = 0; i < 5; i++) {
        play_kernel(&players[0], "quick", 0, MS(2));
        play_kernel(&players[1], "slow", 0, MS(6));
        play_collective(players, 2, 0, MS(1));
    }
    scene_load(&scene);
    require_equal(gain_ns(&scene, "quick=0"), 0);
    require_equal(gain_ns(&scene, "nccl=0"), 5 * MS(1));
    require_equal(gain_ns(&scene, "slow=0"), 5 * MS(4));
    require(!has_caution(&scene, "peers"));
    played_free(&scene.played);
}

TEST(a_collective_without_its_peers_keeps_its_time_and_says_so)
{
    struct scene scene;
    struct player *player = scene_open(&scene);
    play_kernel(player, "work", 0, MS(2));
    play_collective(player, 1, 0, MS(3));
    scene_load(&scene);
    require_equal(gain_ns(&scene, "work=0.5"), MS(1));
    require(has_caution(&scene, "peers are not in the profile"));
    played_free(&scene.played);
}

TEST(overlapping_kernels_of_one_stream_each_have_their_exclusive_time)
{
    struct scene scene;
    scene_open(&scene);
    add_launch(&scene.fixture, US(995), .name = "first", MS(1), MS(5), 1);
    add_launch(&scene.fixture, US(998), .name = "second", MS(2), MS(7), 2);
    scene_load(&scene);
    require_equal(gain_ns(&scene, "second=0"), MS(2));
    require_equal(gain_ns(&scene, "first=0.5"), MS(2));
    played_free(&scene.played);
}

TEST(waiting_that_nothing_explains_is_an_error_and_stops_the_prediction)
{
    struct scene scene;
    struct player *player = scene_open(&scene);
    play_kernel(player, "work", 0, MS(8));
    player->ready_ns[0] += MS(1);
    play_kernel(player, "held", 0, MS(1));
    scene_load(&scene);
    require_equal(played_predict(&scene.played, "work=0.5", true), -1);
    ck_assert_double_eq_tol(trial_error(&scene.played.prediction.trial), 0.097, 0.002);
    assert_contains(scene.played.prediction.trial.refusal.at, "before held");
    played_free(&scene.played);
}

TEST(an_edge_that_runs_backwards_is_dropped_and_counted)
{
    struct scene scene;
    struct player *player = scene_open(&scene);
    play_kernel(player, "first", 0, MS(5));
    play_record(player, 0, 0);
    player->event_ns[0] = 0;
    play_wait(player, 1, 0);
    play_kernel(player, "second", 1, MS(9));
    scene_load(&scene);
    require_equal(gain_ns(&scene, "first=1.5"), 0);
    require_equal(scene.played.prediction.trial.graph.dropped, 1);
    played_free(&scene.played);
}

TEST(a_steady_step_does_not_live_on_a_lead_that_the_host_built_up_before)
{
    struct scene scene;
    struct player *player = scene_open(&scene);
    struct scope scope = {.picked = {15, 1}};
    for (int step = 0; step < 20; step++) {
        int64_t start_ns = player->now_ns;
        play_host(player, "think", MS(1));
        play_kernel(player, "work", 0, MS(10));
        play_step_end(player, step, start_ns);
    }
    scene_load(&scene);
    struct played *played = &scene.played;
    scope.iterations = &played->iterations;
    struct prediction_request request = {
        {.trace = &played->trace, .iterations = &played->iterations}, .scope = &scope};
    require(scalings_add(&played->scalings, &played->trace, "work=0.01", false, ERROR_IGNORED));
    require(prediction_make(&played->prediction, &request, &played->scalings, ERROR_IGNORED));
    require_equal(played->prediction.before_ns, MS(10) + STREAM_LAG_NS);
    require_equal(played->prediction.after_ns, MS(1) + CALL_NS);
    played_free(played);
}

TEST(a_range_scales_the_hosts_time_once_or_with_a_prefix_its_gpu_work)
{
    struct scene scene;
    struct player *player = scene_open(&scene);
    play_host(player, "stage inner", MS(4));
    play_kernel(player, "work", 0, MS(6));
    play_stream_sync(player, 0);
    add_range(&scene.fixture, .name = "stage outer", MS(1), player->now_ns);
    play_kernel(player, "work", 0, MS(2));
    scene_load(&scene);
    assert_about(gain_ns(&scene, "stage=0.5"), MS(2));
    require_equal(gain_ns(&scene, "GPU: stage=0.5"), MS(3));
    played_free(&scene.played);
}

TEST(a_factor_is_read_as_people_type_it)
{
    static const char *const quarters[] = {"0.25", " .25 ", "25%",    "25 %",
                                           "1/4",  "1 / 4", "2.5e-1", "+0.25"};
    static const char *const refused[][2] = {
        {"-1", "negative"},   {"nan", "no factor"}, {"inf", "no factor"},       {"", "no factor"},
        {"0,5", "no factor"}, {"1/0", "no factor"}, {"2x", "faster or slower"}, {"1k", "no factor"},
        {"1e9", "at most"},   {"1E", "no factor"},  {"0x1", "no factor"}};
    struct error error;
    double factor = 0;
    for (size_t i = 0; i < LENGTH(quarters); i++)
        ck_assert_msg(factor_parse(quarters[i], &factor, &error) && factor == 0.25, "%s",
                      quarters[i]);
    for (size_t i = 0; i < LENGTH(refused); i++) {
        require(!factor_parse(refused[i][0], &factor, &error) && error.kind == ERROR_USAGE);
        assert_contains(error.message, refused[i][1]);
    }
}
