/* `report critical` and `whatif`, and the commands that take their figures from the graph. */
#include "graph/player.h"
#include "support/program.h"
#include "tui/driver.h"

/* A step has 4 ms of the host's time beside 10 ms of FP32 products, and then waits for those. */
static void write_run(const char *path, double factor)
{
    struct fixture fixture;
    fixture_open(&fixture, path);
    struct player player = player_new(&fixture, 0);
    player.scaled = "ampere_sgemm_128x64_nn";
    player.factor = factor;
    for (int step = 0; step < 8; step++) {
        int64_t start_ns = player.now_ns;
        play_host(&player, "load", MS(1));
        play_kernel(&player, player.scaled, 0, MS(10));
        play_host(&player, "logging", MS(4));
        play_stream_sync(&player, 0);
        play_step_end(&player, step, start_ns);
    }
    fixture_close(&fixture);
}

#define STEP_NS (MS(11) + CALL_NS + LAUNCH_LAG_NS + RETURN_NS)
#define HOST_BOUND_STEP_NS (MS(5) + CALL_NS + RETURN_NS)

TEST(the_path_of_a_step_names_its_parts_and_they_add_up)
{
    write_run("run.sqlite", 1);
    json_t *path = json_of("report", "critical", "run.sqlite", "--iteration", "3");
    require_equal(integer_at(path, "span_ns"), STEP_NS);
    ck_assert_str_eq(column_of(path, "name"), "gemm, load, launch latency, host in a sync");
    ck_assert_str_eq(column_of(path, "kind"), "compute, host, launch, host");
    require_equal(integer_at(row_at(path, 2), "ns"), CALL_NS + LAUNCH_LAG_NS);
    path = json_of("report", "critical", "run.sqlite", "--iteration", "2-4", "--by", "range");
    require_equal(sum_of(path, "ns"), 3 * STEP_NS);
    ck_assert_str_eq(text_at(row_at(path, 0), "name"), "step #");
    path = json_of("report", "critical", "run.sqlite", "--trim", "1.5ms", "4ms", "--by", "name");
    require_equal(integer_at(path, "span_ns"), US(2500));
    require_equal(integer_at(row_where(path, "name", "load"), "ns"), US(500));
    require_equal(integer_at(row_where(path, "kind", "compute"), "ns"), US(1990));
}

TEST(whatif_stops_gaining_where_the_host_limits_the_step)
{
    write_run("run.sqlite", 1);
    json_t *answer = json_of("whatif", "run.sqlite", "--scale", " Family:GEMM = 10% ");
    require_equal(integer_at(answer, "before_ns"), STEP_NS);
    require_equal(integer_at(answer, "after_ns"), HOST_BOUND_STEP_NS);
    require_equal(sum_of(answer, "ns"), HOST_BOUND_STEP_NS);
    ck_assert_double_eq(real_at(answer, "replay_error"), 0);
    ck_assert_str_eq(text_at(row_at(answer, 0), "name"), "logging");
    answer = json_of("whatif", "run.sqlite", "--scale", "sgemm=0.1", "--scale", "logging=0");
    require_equal(integer_at(answer, "after_ns"), STEP_NS - MS(9));
    assert_contains(output_of("whatif", "run.sqlite", "--scale", "logging=0"),
                    "11.0 ms (0%), an estimate");
}

TEST(names_as_tables_show_them_are_patterns)
{
    static const char *const patterns[] = {"name:ampere_sgemm_128x64_nn=0.1", "gpu:step #=0.1",
                                           "gpu: name: step # =0.1", "rank:0=0.1"};
    write_run("run.sqlite", 1);
    for (size_t i = 0; i < LENGTH(patterns); i++)
        require_equal(
            integer_at(json_of("whatif", "run.sqlite", "--scale", patterns[i]), "after_ns"),
            HOST_BOUND_STEP_NS);
    assert_contains(complaint_of(2, "whatif", "run.sqlite", "--scale", "name:sgemm=0"), "nearest");
    assert_contains(complaint_of(2, "whatif", "run.sqlite", "--scale", "rank:1=0"), "no rank");
    assert_contains(output_of("whatif", "run.sqlite", "--scale", "logging=0.5"), "gpu:logging=0.5");
}

TEST(fusing_kernels_gains_their_launches_too)
{
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    struct player player = player_new(&fixture, 0);
    for (int step = 0; step < 8; step++) {
        int64_t start_ns = player.now_ns;
        play_kernel(&player, "nvjet_gemm_bf16", 0, MS(1));
        for (int i = 0; i < 40; i++) {
            play_host(&player, "aten::add", US(90));
            play_kernel(&player, "vectorized_elementwise_kernel<4, add>", 0, US(100));
        }
        play_stream_sync(&player, 0);
        play_step_end(&player, step, start_ns);
    }
    fixture_close(&fixture);
    json_t *finding = row_where(json_of("diagnose", "run.sqlite"), "rule", "elementwise-runs");
    ck_assert_int_ge(integer_at(finding, "step_gain_ns"), US(3900));
    json_t *answer = json_of("whatif", "run.sqlite", "--scale", "elementwise=0");
    ck_assert_int_lt(integer_at(answer, "before_ns") - integer_at(answer, "after_ns"), MS(2));
}

TEST(each_kind_of_step_has_its_own_prediction)
{
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    struct player player = player_new(&fixture, 0);
    for (int step = 0; step < 24; step++) {
        int64_t start_ns = player.now_ns;
        for (int i = 0; i < (step % 3 ? 1 : 8); i++)
            play_kernel(&player, step % 3 ? "decode" : "prefill", 0, MS(2));
        play_stream_sync(&player, 0);
        play_step_end(&player, step, start_ns);
    }
    fixture_close(&fixture);
    json_t *kinds =
        json_object_get(json_of("whatif", "run.sqlite", "--scale", "prefill=0.5"), "kinds");
    require_equal(json_array_size(kinds), 2);
    for (size_t i = 0; i < 2; i++) {
        int64_t before_ns = integer_at(json_array_get(kinds, i), "before_ns");
        require_equal(before_ns - integer_at(json_array_get(kinds, i), "after_ns"),
                      before_ns > MS(8) ? MS(8) : 0);
    }
}

TEST(a_bad_scaling_is_a_usage_error_with_the_nearest_names)
{
    static const char *const mistakes[][2] = {
        {"sgem_128=0.5", "the nearest are 'ampere_sgemm_128x64_nn'"},
        {"family:attention=0", "the nearest are 'family:gemm'"},
        {"family:matmul=0", "the families are other, gemm"},
        {"gpu:sgemm=0", "no range matches"},
        {"sgemm=-1", "negative"},
        {"sgemm", "PATTERN=FACTOR"},
        {"=1", "no pattern"}};
    write_run("run.sqlite", 1);
    for (size_t i = 0; i < LENGTH(mistakes); i++)
        assert_contains(complaint_of(2, "whatif", "run.sqlite", "--scale", mistakes[i][0]),
                        mistakes[i][1]);
    assert_contains(complaint_of(2, "whatif", "run.sqlite"), "--scale");
}

TEST(without_launches_nothing_is_predicted)
{
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    add_kernel(&fixture, .name = "work", MS(1), MS(2));
    add_kernel(&fixture, .name = "work", MS(3), MS(4));
    fixture_close(&fixture);
    json_t *answer = json_of("whatif", "run.sqlite", "--scale", "work=0");
    require(is_unknown(answer, "after_ns") && is_unknown(answer, "replay_error"));
    assert_contains(text_of_notes(answer), "launch call");
    json_t *path = json_of("report", "critical", "run.sqlite");
    ck_assert_str_eq(column_of(path, "kind"), "compute, unknown");
    require_equal(sum_of(path, "ns"), MS(3));
}

TEST(a_findings_gain_is_replayed_and_the_loop_holds_it_against_the_result)
{
    write_run("run.sqlite", 1);
    write_run("after.sqlite", 0.1);
    json_t *finding = row_where(json_of("diagnose", "run.sqlite"), "rule", "precision");
    require_equal(integer_at(finding, "step_cost_ns"), MS(10));
    ck_assert_int_le(llabs(integer_at(finding, "step_gain_ns") - MS(6)), US(20));
    ck_assert_str_eq(text_at(finding, "gain_basis"), "replay");
    run_well("propose", "precision", "run.sqlite");
    json_t *diff = json_of("diff", "run.sqlite", "after.sqlite");
    ck_assert_int_le(llabs(integer_at(diff, "predicted_ns") - HOST_BOUND_STEP_NS), US(20));
    assert_contains(text_at(diff, "prediction"), "at best; it takes 5.01 ms");

    json_t *proposal = json_of("propose", "precision", "run.sqlite", "--scale", "sgemm=0.5");
    require_equal(integer_at(row_at(proposal, 0), "predicted_ns"), STEP_NS - MS(5));
    assert_contains(output_of("diff", "run.sqlite", "after.sqlite"),
                    "should take 6.01 ms (-45.4%); it takes 5.01 ms, 17% less");
    json_t *review = json_of("review", "run.sqlite");
    json_t *round = row_at(review, rows_in(review) - 1);
    require_equal(integer_at(round, "predicted_ns"), STEP_NS - MS(5));
    require_equal(integer_at(round, "after_ns"), HOST_BOUND_STEP_NS);
    diff = json_of("diff", "run.sqlite", "after.sqlite", "--scale", "sgemm=0.1");
    require_equal(integer_at(diff, "predicted_ns"), HOST_BOUND_STEP_NS);
}

TEST(a_gap_is_put_down_to_the_stream_that_its_work_waited_for)
{
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    add_launch(&fixture, US(10), .name = "early", US(20), US(100), 1);
    add_launch(&fixture, US(30), .name = "remote", US(40), MS(5), 2, .device = 1, .stream = 9);
    add_record(&fixture, .start = US(41), .end = US(42), .device = 1, .stream = 9, .event = 1);
    add_stream_wait(&fixture, .start = US(43), .end = US(44), .event = 1);
    add_launch(&fixture, US(50), .name = "late", MS(5) + US(8), MS(6), 30);
    fixture_close(&fixture);
    json_t *gap = row_at(json_of("report", "gaps", "run.sqlite", "--gpu", "0"), 0);
    ck_assert_str_eq(text_at(gap, "cause"), "stream");
    require_equal(integer_at(gap, "cause_ns"), integer_at(gap, "duration_ns"));
    json_t *path = json_of("report", "critical", "run.sqlite", "--by", "name");
    ck_assert_str_eq(text_at(row_at(path, 0), "name"), "remote");
    require_equal(integer_at(row_where(path, "kind", "stream"), "ns"), US(8));
}

TEST(the_viewer_lights_the_path_gives_slack_and_predicts_for_the_selection)
{
    struct driver driver;
    write_run("run.sqlite", 1);
    driver_open(&driver, WORDS("run.sqlite"));
    const char *screen = driver_press(&driver, "L");
    assert_contains(line_with(screen, "critical path  "), "compute 8");
    assert_contains(driver_press(&driver, "/ logging Enter n Escape Enter"), "slack");
    assert_contains(line_with(driver_press(&driver, ""), "slack"),
                    "6.01 ms; the host's time in it could grow");
    assert_contains(driver_press(&driver, "q A fast Enter"), "is no factor");
    assert_contains(driver_press(&driver, "C-u 2 Enter"), "11.0 ms (0%)");
    assert_contains(driver_press(&driver, "q / sgemm Enter n Escape A 0.1 Enter"),
                    "5.01 ms (-54.5%)");
    assert_lacks(driver_press(&driver, "q L"), "critical path");
    driver_close(&driver);
}

CORPUS_TEST(real_runs_replay_within_3_percent_and_their_paths_add_up)
{
    size_t replayed = 0;
    for (const char *const *name = corpus_names; *name; name++) {
        struct played played = {0};
        load_or_fail(&played.trace, corpus_path(*name), 1);
        require(iterations_find(&played.iterations, &played.trace, (struct step_rule){0}, 1,
                                ERROR_IGNORED));
        for (int is_of_span = 0; trace_first(&played.trace)->launched.count && is_of_span < 2;
             is_of_span++) {
            played_predict(&played, NULL, is_of_span);
            const struct trial *trial = &played.prediction.trial;
            ck_assert_msg(trial_error(trial) >= 0 && trial_error(trial) < 0.03, "%s", *name);
            require_equal(played.prediction.path.ns, trial->replayed_ns);
            vec_each (step, &trial->steps)
                require_equal(
                    span_length(
                        path_goal_of_step(&(struct schedule){.graph = &trial->graph}, *step).span),
                    played.iterations.all.at[*step].period_ns);
            replayed++;
        }
        played_free(&played);
    }
    ck_assert_uint_gt(replayed, 30);
}

/* The same program in BF16 takes 114 ms. A step of the other has 6.5 ms of GPU work. */
CORPUS_TEST(real_changes_are_predicted)
{
    json_t *answer =
        json_of("whatif", corpus_path("lm-train-fp32"), "--session", "a", "--scale", "sgemm=0.13");
    require(integer_at(answer, "after_ns") > MS(105) && integer_at(answer, "after_ns") < MS(120));
    answer = json_of("whatif", corpus_path("mnist-baseline"), "--session", "b", "--scale",
                     "Data loading=0");
    require(integer_at(answer, "after_ns") > US(6500) && integer_at(answer, "after_ns") < MS(10));
}
