#include "support/program.h"
#include "support/sample.h"
#include "support/sim.h"

#define folded(...) output_of("export", "folded", __VA_ARGS__)

/* Fails for a line that flamegraph.pl would drop, or read as having two values. */
static int64_t sum_of_lines(const char *text)
{
    int64_t sum = 0;
    for (const char *end = NULL; (end = strchr(text, '\n')); text = end + 1) {
        const char *space = memrchr(text, ' ', (size_t)(end - text));
        if (!space || space == text || space + 1 + strspn(space + 1, "0123456789") != end)
            ck_abort_msg("no value in %.200s", text);
        const char *word = memrchr(text, ' ', (size_t)(space - text));
        if (word && word + 1 < space && word + 1 + strspn(word + 1, "0123456789.") == space)
            ck_abort_msg("two values in %.200s", text);
        sum += strtoll(space, NULL, 10);
    }
    ck_assert_str_eq(text, "");
    return sum;
}

TEST(folded_stacks_have_self_times_in_the_scope)
{
    sample_write(SAMPLE);
    ck_assert_str_eq(folded(SAMPLE, "--iteration", "1"),
                     "trainer_100;step_1;backward;wgrad 20000000\n"
                     "trainer_100;step_1;backward;scatter 5000000\n"
                     "trainer_100;step_1;forward;gemm 10000000\n"
                     "trainer_100;step_1;forward;relu 2000000\n");
    ck_assert_str_eq(folded(SAMPLE, "--gpu", "1"),
                     "trainer_100;step #;backward;scatter 15000000\n");
    ck_assert_str_eq(folded(SAMPLE, "--filter", "gemm", "--trim", "1.025", "1.1", "--full-names"),
                     "trainer_100;step_0;forward;" SAMPLE_GEMM " 5000000\n");
    ck_assert_str_eq(folded(SAMPLE, "--cpu"), "trainer_100;step # 90000000\n"
                                              "trainer_100;step #;backward 120000000\n"
                                              "trainer_100;step #;forward 60000000\n");
    assert_contains(run_well("export", "folded", SAMPLE, "--filter", "none").err, "no GPU work");
    assert_contains(complaint_of(2, "export", "folded", SAMPLE, "--limit", "3"), "--limit");

    sample_write("other.sqlite");
    assert_contains(folded(SAMPLE, "other.sqlite", "--filter", "relu"),
                    ";trainer_100;step #;forward;relu 6000000\nrank_");
}

TEST(no_name_breaks_a_folded_line_or_doubles_one)
{
    static const char *const names[] = {"a;b", "a:b", "two\nlines\r\033[0m", "loss 0.25",
                                        "wide\u3000٣"};
    struct sim sim;
    sim_open(&sim, "run.sqlite");
    for (size_t i = 0; i < LENGTH(names); i++)
        sim_kernel(&sim, names[i], 500 - 100 * (int64_t)i);
    sim_close(&sim);
    const char *text = folded("run.sqlite");
    ck_assert_int_eq(sum_of_lines(text), 1500);
    assert_contains(text, ";a:b 900\n");
    assert_contains(text, ";two\\nlines\\r\\x1b[0m 300\n");
    assert_contains(text, ";loss_0.25 200\n");
    assert_contains(text, ";wide_٣ 100\n");
}

TEST(crossing_ranges_fit_their_parent)
{
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    add_range(&fixture, .name = "outer", .start = 1000, .end = 2000);
    add_range(&fixture, .name = "early", .start = 1000, .end = 1750, .type = 60);
    add_range(&fixture, .name = "late", .start = 1500, .end = 2000, .type = 60);
    add_launch(&fixture, 1600, .name = "both", .start = 3000, .end = 3070);
    fixture_close(&fixture);
    const char *gpu = folded("run.sqlite");
    assert_contains(gpu, ";outer;late;both 70\n");
    ck_assert_int_eq(sum_of_lines(gpu), 70);

    struct program_outcome cpu = run_well("export", "folded", "run.sqlite", "--cpu");
    assert_contains(cpu.out, ";outer;early 600\n");
    assert_contains(cpu.out, ";outer;late 400\n");
    ck_assert_int_eq(sum_of_lines(cpu.out), 1000);
    assert_contains(cpu.err, "2 stacks is scaled down");
}

TEST(autograd_threads_take_no_more_than_the_range_that_waits_for_them)
{
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    add_range(&fixture, .name = "backward", .start = 1000, .end = 2000);
    add_range(&fixture, .name = "autograd::engine::evaluate_function: Mm", .start = 1050,
              .end = 1950, .tid = 101);
    add_range(&fixture, .name = "autograd::engine::evaluate_function: Add", .start = 1100,
              .end = 1700, .tid = 102);
    fixture_close(&fixture);
    const char *text = folded("run.sqlite", "--cpu");
    assert_contains(text, ";backward;autograd::engine::evaluate_function: Mm 600\n");
    ck_assert_int_eq(sum_of_lines(text), 1000);
}

TEST(a_range_around_the_scope_adds_no_cpu_time)
{
    struct fixture fixture;
    sample_open(&fixture, SAMPLE);
    add_range(&fixture, .name = "epoch", .start = SAMPLE_NS(-50), .end = SAMPLE_NS(400));
    fixture_close(&fixture);
    const char *text = folded(SAMPLE, "--cpu", "--iteration", "1");
    assert_contains(text, ";epoch;step_1;forward 20000000\n");
    ck_assert_int_eq(sum_of_lines(text), MS(90));
}

TEST(a_stack_that_is_too_deep_loses_its_middle_and_no_time)
{
    enum { DEPTH = 600 };
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    for (int64_t i = 0; i < DEPTH; i++)
        add_range(&fixture, .name = "r", .start = 1000 + i, .end = 9000 - i);
    add_launch(&fixture, 5000, .name = "k", .start = 6000, .end = 6007);
    fixture_close(&fixture);
    struct program_outcome gpu = run_well("export", "folded", "run.sqlite");
    ck_assert_uint_eq(strlen(strchr(gpu.out, ';')), 510 * strlen(";r") + strlen(";k 7\n"));
    assert_contains(gpu.err, "leaves out 90 ranges");
    ck_assert_int_eq(sum_of_lines(folded("run.sqlite", "--cpu")), 8000);
}

CORPUS_TEST(folded_gpu_time_adds_up_to_that_of_sql)
{
    static const char *const tables[] = {"KERNEL", "MEMCPY", "MEMSET", "GRAPH_TRACE"};
    for (const char *const *name = corpus_names; *name; name++) {
        const char *path = corpus_path(*name);
        int64_t sum_ns = 0;
        for (size_t i = 0; i < LENGTH(tables); i++) {
            const char *table = kept(memory_format("CUPTI_ACTIVITY_KIND_%s", tables[i]));
            if (query_integer(
                    path, kept(memory_format("SELECT count(*) FROM sqlite_master WHERE name = '%s'",
                                             table))))
                sum_ns += query_integer(
                    path, kept(memory_format("SELECT total(end - start) FROM %s", table)));
        }
        int64_t folded_ns = sum_of_lines(folded(path, "--no-cache", "--session", *name));
        ck_assert_msg(folded_ns == sum_ns, "%s: %lld, but SQL has %lld", *name,
                      (long long)folded_ns, (long long)sum_ns);
    }
}
