/* CPU samples, Python samples and backtraces, in the commands and the viewer. */
#include "support/inspect.h"
#include "support/sampling.h"
#include "support/sim.h"
#include "trace/symbols.h"
#include "tui/driver.h"

enum { STEPS = 10, WORKER_PID = 200 };

#define APP "@/home/someone/bin/app"
#define SCRIPT "@/home/someone/train.py"

/*
 * In each step the GPU waits `wait_ms` for the host, which has a sample of each kind every
 * millisecond, and so has a worker. Then the GPU works for 4 ms, with one sample of the sync.
 */
static void write_run(const char *path, int wait_ms)
{
    struct sim sim;
    sim_open(&sim, path);
    sampling_open(&sim.fixture);
    for (int step = 0; step < STEPS; step++) {
        sim_push(&sim, "step %d", step);
        sim_push(&sim, "prepare");
        for (int i = 0; i < wait_ms; i++, sim.now_ns += MS(1)) {
            int64_t time_ns = sim.now_ns + US(500);
            sampling_add_native(&sim.fixture, time_ns, FIXTURE_PID,
                                "_Z8tokenizeRKSsi" APP " walk" APP " walk" APP " main" APP);
            sampling_add_native(&sim.fixture, time_ns, WORKER_PID,
                                i % 2 ? "0x7f01@/opt/lib/libjpeg.so main" APP
                                      : "0x7f02@/opt/lib/libjpeg.so main" APP);
            sampling_add_python(&sim.fixture, time_ns, "augment" SCRIPT " &lt;module&gt;" SCRIPT);
        }
        sim_pop(&sim);
        sim_kernel(&sim, "solve", MS(4));
        sampling_add_native(&sim.fixture, sim.now_ns + MS(2), FIXTURE_PID,
                            "poll@/lib/libcuda.so main" APP);
        sampling_add_python(&sim.fixture, sim.now_ns + MS(2), "log_loss" SCRIPT " main" SCRIPT);
        sim_sync(&sim);
        sim_pop(&sim);
    }
    sim_close(&sim);
}

static int64_t samples_of(const json_t *report, const char *name, const char *key)
{
    return integer_at(row_where(report, "name", name), key);
}

TEST(samples_are_summed_by_function_module_and_process_and_recursion_counts_once)
{
    write_run("run.sqlite", 6);
    json_t *report = json_of("report", "samples", "run.sqlite");
    require_equal(integer_at(report, "samples"), 13 * STEPS);
    require_equal(sum_of(report, "self"), 13 * STEPS);
    require_equal(samples_of(report, "tokenize", "self"), 6 * STEPS);
    require_equal(samples_of(report, "walk", "total"), 6 * STEPS);
    require_equal(samples_of(report, "walk", "self"), 0);
    require_equal(samples_of(report, "main", "total"), 13 * STEPS);
    require_equal(samples_of(report, "libjpeg.so (unresolved)", "self"), 6 * STEPS);
    report = json_of("report", "samples", "run.sqlite", "--by", "module");
    ck_assert_str_eq(column_of(report, "name"), "app, libjpeg.so, libcuda.so");
    report = json_of("report", "samples", "run.sqlite", "--by", "process");
    ck_assert_str_eq(column_of(report, "self"), "70, 60");
    report = json_of("report", "samples", "run.sqlite", "--python");
    require_equal(integer_at(row_where(report, "name", "augment"), "line"), 10);
    require_equal(samples_of(report, "<module>", "total"), 6 * STEPS);
}

#define samples_in(...) \
    integer_at(json_of("report", "samples", "run.sqlite", __VA_ARGS__), "samples")

TEST(a_scope_says_when_a_sample_counts_and_a_filter_what_its_stack_has)
{
    write_run("run.sqlite", 6);
    require_equal(samples_in("--iteration", "3"), 13);
    require_equal(samples_in("--nvtx", "prepare"), 12 * STEPS);
    require_equal(samples_in("--filter", "WALK"), 6 * STEPS);
    require_equal(samples_in("--filter", "libjpeg", "--iteration", "2-3"), 12);
    /* The first step's wait is before the GPU's first work, and so is no gap. */
    require_equal(samples_in("--idle"), 12 * (STEPS - 1));
    require_equal(samples_in("--idle", "--python", "--iteration", "4"), 6);
}

TEST(what_was_not_recorded_is_unknown_and_the_note_says_how_to_record_it)
{
    struct fixture fixture;
    fixture_open(&fixture, "none.sqlite");
    add_launch(&fixture, 10, .name = "work", 20, 30, 1);
    fixture_close(&fixture);
    json_t *report = json_of("report", "samples", "none.sqlite");
    require(is_unknown(report, "samples"));
    assert_contains(text_of_notes(report), "nsyscope profile --samples");
    assert_contains(text_of_notes(json_of("report", "samples", "none.sqlite", "--python")),
                    "nsyscope profile --python");
    assert_contains(text_of_notes(json_of("report", "calls", "none.sqlite", "--by", "caller")),
                    "nsyscope profile --backtraces");

    fixture_open(&fixture, "host.sqlite");
    sampling_open(&fixture);
    add_range(&fixture, .name = "all", 0, 100);
    sampling_add_native(&fixture, 50, FIXTURE_PID, "main" APP);
    fixture_close(&fixture);
    report = json_of("report", "samples", "host.sqlite", "--idle");
    require(is_unknown(report, "samples"));
    assert_contains(text_of_notes(report), "unknown when a GPU was idle");
    assert_contains(text_of_notes(json_of("report", "samples", "host.sqlite")), "lower bounds");
}

TEST(a_broken_stack_or_payload_is_counted_and_skipped)
{
    write_run("run.sqlite", 6);
    change_export("run.sqlite",
                  "DELETE FROM SAMPLING_CALLCHAINS WHERE id = 1 OR (id = 3 AND stackDepth = 1);"
                  "UPDATE SAMPLING_CALLCHAINS SET stackDepth = 0 WHERE id = 5;"
                  "UPDATE COMPOSITE_EVENTS SET cpuCycles = 0 WHERE id = 7;"
                  "UPDATE NVTX_EVENTS SET binaryData = substr(binaryData, 1, 60) WHERE rowid = "
                  "(SELECT min(rowid) FROM NVTX_EVENTS WHERE binaryData NOT NULL)");
    json_t *report = json_of("report", "samples", "run.sqlite");
    require_equal(integer_at(report, "skipped"), 3);
    require_equal(integer_at(report, "samples"), 13 * STEPS - 4);
    report = json_of("report", "samples", "run.sqlite", "--python");
    require_equal(integer_at(report, "skipped"), 1);
    require_equal(integer_at(report, "samples"), 7 * STEPS - 1);
    change_export("run.sqlite", "UPDATE NVTX_EVENTS SET binaryData = NULL");
    assert_contains(text_of_notes(json_of("report", "samples", "run.sqlite", "--python")),
                    "--include-blobs");
}

TEST(a_finding_and_a_gap_name_what_the_host_ran_or_say_that_samples_are_too_few)
{
    struct driver driver;
    write_run("run.sqlite", 6);
    json_t *finding = row_where(json_of("diagnose", "run.sqlite"), "rule", "starved");
    assert_contains(text_at(finding, "title"), "mostly in augment (train.py:10)");
    assert_contains(text_at(finding, "evidence"), "of 48 samples, 100% in tokenize (app)");
    assert_contains(text_at(finding, "evidence"), "in libjpeg.so (unresolved)");
    driver_open(&driver, WORDS("run.sqlite"));
    assert_contains(driver_press(&driver, "W"), "of 6 samples, 100% in augment (train.py:10)");
    driver_close(&driver);

    write_run("brief.sqlite", 2);
    driver_open(&driver, WORDS("brief.sqlite"));
    assert_contains(driver_press(&driver, "W"), "2 samples, too few to tell");
    driver_close(&driver);
}

TEST(the_flame_graph_shows_samples_from_either_end_and_other_tools_get_them_folded)
{
    struct driver driver;
    write_run("run.sqlite", 6);
    driver_open(&driver, WORDS("run.sqlite"));
    const char *screen = driver_press(&driver, "b");
    for (int i = 0; i < 3 && !strstr(screen, "CPU samples of step"); i++)
        screen = driver_press(&driver, "s");
    assert_contains(screen, "13 samples");
    require(strstr(screen, "main (app)") < strstr(screen, "tokenize (app)"));
    screen = driver_press(&driver, "S");
    require(strstr(screen, "main (app)") > strstr(screen, "tokenize (app)"));
    assert_contains(strstr(screen, "most samples"), "tokenize (app)");
    assert_contains(driver_press(&driver, "s v v"), "Python samples of the run · 70 samples");
    driver_close(&driver);
    assert_contains(output_of("export", "folded", "run.sqlite", "--samples"),
                    ";main (app);walk (app);walk (app);tokenize (app) 60\n");
}

TEST(diff_compares_samples_for_each_step)
{
    write_run("before.sqlite", 6);
    write_run("after.sqlite", 2);
    json_t *diff = json_of("diff", "before.sqlite", "after.sqlite", "--by", "function");
    ck_assert_str_eq(text_at(row_at(diff, 0), "name"), "augment");
    ck_assert_double_eq(real_at(row_at(diff, 0), "before_self"), 6);
    ck_assert_double_eq(real_at(row_at(diff, 0), "delta"), -4);
    diff = json_of("diff", "before.sqlite", "after.sqlite", "--by", "function", "--native");
    ck_assert_double_eq(real_at(row_where(diff, "name", "main"), "after_total"), 5);
    assert_contains(output_of("diff", "before.sqlite", "after.sqlite"), "went from 6.0 to 2.0");
}

TEST(a_cut_keeps_its_samples_without_the_folders)
{
    write_run("run.sqlite", 6);
    run_well("export", "sqlite", "run.sqlite", "--iteration", "3", "-o", "cut.sqlite");
    json_t *report = json_of("report", "samples", "cut.sqlite");
    require_equal(integer_at(report, "samples"), 13);
    ck_assert_str_eq(text_at(row_where(report, "name", "tokenize"), "module"), "app");
    report = json_of("report", "samples", "cut.sqlite", "--python");
    require_equal(integer_at(report, "samples"), 7);
    ck_assert_str_eq(text_at(row_at(report, 0), "module"), "train.py");
    require(has_bytes("run.sqlite", "someone") && !has_bytes("cut.sqlite", "someone"));
}

/* Three calls with rows around them, whose ids of chains count from `first`. The chains count
 * from 1. */
static void write_calls(const char *path, int first)
{
    static const char *const calls[][2] = {
        {"cudaMalloc", "0x1@/lib/libcuda.so cudaMalloc" APP " grow" APP " main" APP},
        {"cudaDeviceSynchronize", "cudaDeviceSynchronize" APP " flush" APP " main" APP},
        {"cudaDeviceSynchronize", "cudaDeviceSynchronize" APP " at::item@/x/libtorch.so main" APP}};
    struct fixture fixture;
    fixture_open(&fixture, path);
    sampling_open(&fixture);
    for (int i = 0; i < (int)LENGTH(calls); i++) {
        struct span span = {MS(10) * i + 10, MS(10) * i + MS(9 - i)};
        add_call(&fixture, .name = calls[i][0], span.start_ns, span.end_ns, 1 + i);
        add_call(&fixture, .name = calls[i][0], span.start_ns - 5, span.end_ns + 5, 1 + i);
        sampling_add_chain(&fixture, "CUDA_CALLCHAINS", 1 + i, calls[i][1]);
    }
    add_launch(&fixture, MS(30), .name = "work", MS(31), MS(32), 9);
    fixture_sql(&fixture,
                "ALTER TABLE CUPTI_ACTIVITY_KIND_RUNTIME ADD callchainId;"
                "UPDATE CUPTI_ACTIVITY_KIND_RUNTIME SET callchainId = correlationId - 1 + %d, "
                "eventClass = 67 WHERE start %% 10 = 5",
                first);
    fixture_close(&fixture);
}

TEST(calls_are_grouped_by_the_programs_own_caller_however_their_chains_are_counted)
{
    for (int first = 0; first < 2; first++) {
        const char *path = first ? "one.sqlite" : "zero.sqlite";
        const char *cut = first ? "cut1.sqlite" : "cut0.sqlite";
        write_calls(path, first);
        json_t *report = json_of("report", "calls", path, "--by", "caller");
        assert_contains(column_of(report, "caller"), "grow (app), flush (app), main (app)");
        assert_contains(text_of_notes(report), "the caller of 1 of 4 calls is unknown");
        run_well("export", "sqlite", path, "--trim", "10ms", "32ms", "-o", cut);
        ck_assert_str_eq(column_of(json_of("report", "syncs", cut, "--by", "caller"), "caller"),
                         "flush (app), main (app)");
    }
    struct driver driver;
    driver_open(&driver, WORDS("zero.sqlite"));
    const char *screen = driver_press(&driver, "/ cudaMalloc Enter Enter");
    assert_contains(line_with(screen, "called by"), "grow (app)");
    assert_contains(line_with(screen, "stack"), "cudaMalloc (app)");
    driver_close(&driver);
}

TEST(a_python_sample_inside_a_call_gives_the_line_that_made_it)
{
    write_run("run.sqlite", 6);
    ck_assert_str_eq(
        column_of(json_of("report", "syncs", "run.sqlite", "--by", "caller"), "caller"),
        "log_loss (train.py:10)");
}

/* The main thread sleeps for 100 ms, and then computes for 40 ms. A forked worker may compute too.
 */
static void write_host_run(const char *path, bool forks)
{
    struct fixture fixture;
    fixture_open(&fixture, path);
    sampling_open(&fixture);
    add_os(&fixture, .name = "nanosleep", 0, MS(100));
    add_os(&fixture, .name = "write", MS(140), MS(141));
    for (int ms = 1; ms < 140; ms++) {
        sampling_add_python(&fixture, MS(ms), ms < 100 ? "nap" SCRIPT : "crunch" SCRIPT);
        if (ms >= 100 || forks)
            sampling_add_native(&fixture, MS(ms), ms < 100 ? WORKER_PID : FIXTURE_PID,
                                "eval@/usr/bin/python3 main@/usr/bin/python3");
    }
    fixture_close(&fixture);
}

TEST(a_python_thread_waits_by_its_calls_and_workers_without_samples_are_pointed_out)
{
    write_host_run("run.sqlite", false);
    json_t *report = json_of("report", "samples", "run.sqlite", "--python");
    ck_assert_str_eq(column_of(report, "name"), "nap, crunch");
    ck_assert_str_eq(column_of(report, "waiting"), "99, 0");
    assert_lacks(text_of_notes(report), "forked");
    write_host_run("forks.sqlite", true);
    assert_contains(output_of("render", "forks.sqlite"), "71% of Python's time is in forked");
}

TEST(python_samples_of_2023_and_2024_are_read_and_their_waits_are_unknown)
{
    /* After the header: a state and the count; or a state, a source, the count and padding. */
    static const char *const heads[] = {"0100000001000000", "03000000010000000100000000000000"};
    for (size_t i = 0; i < LENGTH(heads); i++) {
        const char *path = i ? "2024.sqlite" : "2023.sqlite";
        write_host_run(path, false);
        change_export(path,
                      "UPDATE NVTX_EVENTS SET text = 'Python Backtrace' WHERE eventType = 75;"
                      "UPDATE NVTX_EVENTS SET binaryData = CAST(substr(binaryData, 1, 32) || x'%s' "
                      "|| substr(binaryData, 49, 24) AS BLOB) WHERE eventType = 34",
                      heads[i]);
        json_t *report = json_of("report", "samples", path, "--python");
        ck_assert_str_eq(column_of(report, "name"), "nap, crunch");
        ck_assert_str_eq(column_of(report, "self"), "99, 40");
        ck_assert(is_unknown(row_at(report, 0), "waiting"));
        assert_contains(text_of_notes(report), "does not say whose");
    }
}

TEST(a_slow_step_is_put_down_to_the_function_in_its_slow_range)
{
    struct sim sim;
    sim_open(&sim, "run.sqlite");
    sampling_open(&sim.fixture);
    for (int step = 0; step < STEPS; step++) {
        sim_push(&sim, "step %d", step);
        sim_push(&sim, "load");
        for (int ms = 0; ms < (step == 5 ? 30 : 1); ms++, sim.now_ns += MS(1))
            sampling_add_python(&sim.fixture, sim.now_ns + 1, "reindex" SCRIPT);
        sim_pop(&sim);
        sim_kernel(&sim, "solve", MS(4));
        sim_sync(&sim);
        sim_pop(&sim);
    }
    sim_close(&sim);
    assert_contains(output_of("render", "run.sqlite"), "'load', mostly in reindex (train.py:10).");
    assert_contains(text_at(json_of("report", "step", "run.sqlite"), "summary"), "in reindex");
}

TEST(threads_that_spin_are_a_finding_of_unknown_cost)
{
    write_run("run.sqlite", 20);
    assert_lacks(column_of(json_of("diagnose", "run.sqlite"), "rule"), "spinning");
    change_export("run.sqlite",
                  "UPDATE StringIds SET value = 'libgomp.so.1' WHERE value LIKE '%%libjpeg.so'");
    json_t *finding = row_where(json_of("diagnose", "run.sqlite"), "rule", "spinning-threads");
    assert_contains(text_at(finding, "title"), "1 thread spins while it waits, mostly in libgomp");
    require(is_unknown(finding, "cost_ns"));
}

TEST(symbols_lose_their_types_and_arguments)
{
    static const char *const cases[][2] = {
        {"main", "main"},
        {"_ZN2at6native3addERKNS_6TensorE", "at::native::add"},
        {"void std::vector<int, std::allocator<int> >::push_back(int const&)",
         "std::vector::push_back"},
        {"c10::Dispatcher::call<at::Tensor>(int) const", "c10::Dispatcher::call"},
        {"std::ostream& std::operator<< <char>(std::ostream&, char)", "std::operator<<"},
        {"Less::operator()(int, int) const", "Less::operator()"},
        {"operator new(unsigned long)", "operator new"},
        {"(anonymous namespace)::run(void*)", "run"},
        {"pthread_cond_wait@@GLIBC_2.3.2", "pthread_cond_wait"},
        {"foo(int) [clone .isra.0]", "foo"},
        {"<(", "<("}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct buffer name = {0};
        symbol_add_short(&name, cases[i][0]);
        ck_assert_str_eq(name.at, cases[i][1]);
        buffer_free(&name);
    }
}

CORPUS_TEST(real_samples_are_as_many_as_sql_counts)
{
    for (const char *const *name = corpus_names; *name; name++) {
        const char *path = corpus_path(*name);
        if (!query_integer(path, "SELECT count(*) FROM sqlite_master WHERE name = "
                                 "'SAMPLING_CALLCHAINS'") ||
            !query_integer(path, "SELECT count(*) FROM COMPOSITE_EVENTS WHERE cpuCycles"))
            continue;
        json_t *report = json_of("report", "samples", path, "--by", "module", "--limit", "0",
                                 "--session", *name);
        require_equal(sum_of(report, "self") + integer_at(report, "skipped"),
                      query_integer(path, "SELECT count(*) FROM COMPOSITE_EVENTS WHERE cpuCycles"));
    }
    json_t *report = json_of("report", "samples", corpus_path("lm-cpu-samples"), "--by", "module",
                             "--session", "a");
    require_equal(integer_at(row_at(report, 0), "self"), 2688);
    report =
        json_of("report", "samples", corpus_path("python-sampling"), "--python", "--session", "b");
    require_equal(integer_at(report, "samples"), 881);
    report = json_of("report", "syncs", corpus_path("cuda-backtraces"), "--by", "caller",
                     "--session", "c");
    ck_assert_str_eq(column_of(report, "caller"), "main (ex-gpu)");
}
