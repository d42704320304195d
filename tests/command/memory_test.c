#include <inttypes.h>

#include "support/program.h"
#include "support/sim.h"
#include "tui/driver.h"

#define RUN "run.sqlite"

enum { PINNED = 1, DEVICE = 2, MANAGED = 4, STEPS = 24 };

struct usage {
    int64_t at;
    int64_t address;
    int64_t bytes; /* negative for a free */
    int64_t kind;  /* 0 for DEVICE */
    int64_t device;
    int64_t correlation;
};

static void open_usage(struct fixture *fixture)
{
    fixture_open(fixture, RUN);
    fixture_sql(fixture, "CREATE TABLE CUDA_GPU_MEMORY_USAGE_EVENTS (start, globalPid, deviceId, "
                         "address, bytes, memKind, memoryOperationType, name, correlationId)");
}

static void add_usage(struct fixture *fixture, struct usage usage)
{
    fixture_sql(fixture,
                "INSERT INTO CUDA_GPU_MEMORY_USAGE_EVENTS VALUES (%" PRId64 ", %" PRId64
                ", %" PRId64 ", %" PRId64 ", abs(%" PRId64 "), %" PRId64 ", %d, 'secret', %" PRId64
                ")",
                usage.at, fixture_global_tid(FIXTURE_PID, FIXTURE_PID) >> 24 << 24, usage.device,
                usage.address, usage.bytes, usage.kind ? usage.kind : DEVICE, usage.bytes < 0,
                usage.correlation);
}

#define add_memory(fixture, ...) add_usage(fixture, (struct usage){__VA_ARGS__})

static void add_malloc(struct fixture *fixture, int64_t at, int64_t address, int64_t bytes)
{
    add_call(fixture, .name = "cudaMalloc", .start = at - 10, .end = at + 10);
    add_memory(fixture, .at = at, .address = address, .bytes = bytes);
}

/*
 * Weights take 5,000 bytes. Step i begins at i + 1 ms, has 1,000 bytes in "forward" for a while,
 * and keeps 100 in "log". Every `period` steps, all that was kept is freed.
 */
static void write_steps(int period)
{
    struct fixture fixture;
    open_usage(&fixture);
    add_malloc(&fixture, US(100), 1, 5000);
    for (int i = 0; i < STEPS; i++) {
        int64_t at = MS(i + 1);
        add_range(&fixture, .name = short_text_of("step %d", i).text, .start = at,
                  .end = at + US(900));
        add_range(&fixture, .name = "forward", .start = at + US(10), .end = at + US(300));
        add_range(&fixture, .name = "log", .start = at + US(400), .end = at + US(500));
        add_launch(&fixture, at + US(20), .name = "gemm", .start = at + US(30),
                   .end = at + US(800));
        add_malloc(&fixture, at + US(100), 2, 1000);
        add_malloc(&fixture, at + US(450), 100 + i, 100);
        add_memory(&fixture, .at = at + US(600), .address = 2, .bytes = -1000);
        for (int old = i + 1 - period; (i + 1) % period == 0 && old <= i; old++)
            add_memory(&fixture, .at = at + US(700), .address = 100 + old, .bytes = -100);
    }
    fixture_close(&fixture);
}

enum { NEVER = 1000 };

TEST(a_leak_shows_as_growth_and_in_the_range_that_allocates_it)
{
    write_steps(NEVER);
    const json_t *result = json_of("report", "memory", RUN);
    ck_assert_int_eq(integer_at(row_at(result, 0), "peak_bytes"), 6000 + 100 * STEPS);
    ck_assert_int_eq(integer_at(row_at(result, 0), "peak_ns"), MS(STEPS) + US(450));
    ck_assert_int_eq(integer_at(row_at(result, 0), "growth_bytes"), 100);
    assert_contains(text_of_notes(result), "grows by 100 B a step");
    assert_contains(text_of_notes(result), "caching allocator");

    result = json_of("report", "memory", RUN, "--by", "range");
    ck_assert_str_eq(column_of(result, "nvtx"), ", step # > log, step # > forward");
    ck_assert_str_eq(column_of(result, "live_bytes"), "5000, 2400, 1000");
    ck_assert_str_eq(column_of(result, "end_bytes"), "5000, 2400, 0");
    ck_assert_str_eq(column_of(result, "allocated_bytes"), "5000, 2400, 24000");
}

TEST(a_sawtooth_is_no_growth)
{
    write_steps(5);
    const json_t *result = json_of("report", "memory", RUN);
    ck_assert_int_eq(integer_at(row_at(result, 0), "growth_bytes"), 0);
    assert_lacks(text_of_notes(result), "grows");
    result = json_of("report", "memory", RUN, "--by", "step", "--iteration", "3-5");
    ck_assert_str_eq(column_of(result, "growth_bytes"), "100, -400, 100");
    ck_assert_str_eq(column_of(result, "peak_bytes"), "6400, 6500, 6100");
}

TEST(memory_follows_the_scope_and_a_part_or_a_cut_keeps_the_level)
{
    write_steps(NEVER);
    const json_t *row = row_at(json_of("report", "memory", RUN, "--trim", "3.7ms", "3.9ms"), 0);
    ck_assert_int_eq(integer_at(row, "peak_bytes"), 5300);
    ck_assert_int_eq(integer_at(row, "peak_ns"), US(3700));
    ck_assert(is_unknown(row, "growth_bytes"));
    row = row_at(json_of("report", "memory", RUN, "--nvtx", "forward"), 0);
    ck_assert_int_eq(integer_at(row, "peak_bytes"), 1000);

    const json_t *lanes = json_of("lanes", RUN, "--no-cache", "--partial", "--trim", "3.7ms",
                                  "3.9ms", "--window", "3.7ms", "3.9ms", "--page");
    ck_assert_str_eq(text_at(row_where(lanes, "name", "memory"), "gauge"), "5.30 kB");

    run_well("export", "sqlite", RUN, "--iteration", "9", "-o", "cut.sqlite");
    row = row_at(json_of("report", "memory", "cut.sqlite"), 0);
    ck_assert_int_eq(integer_at(row, "peak_bytes"), 7000);
    ck_assert_int_eq(integer_at(row, "end_bytes"), 6000);
    ck_assert(!has_bytes("cut.sqlite", "secret"));
}

TEST(a_free_of_what_was_allocated_before_the_capture_counts_from_its_start)
{
    struct fixture fixture;
    struct driver driver;
    open_usage(&fixture);
    add_launch(&fixture, 10, .start = 20, .end = 500);
    add_launch(&fixture, 1500, .start = 1600, .end = 2000);
    add_malloc(&fixture, 100, 1, 300);
    add_memory(&fixture, .at = 1000, .address = 2, .bytes = -4000);
    add_memory(&fixture, .at = 1100, .address = 2, .bytes = -4000);
    add_memory(&fixture, .at = 1200, .address = 3, .bytes = 1, .kind = 99);
    fixture_close(&fixture);
    struct program_outcome run = run_well("report", "memory", RUN, "--format", "json");
    const json_t *result = program_json(run);
    ck_assert_int_eq(integer_at(row_at(result, 0), "peak_bytes"), 4300);
    ck_assert_int_eq(integer_at(row_at(result, 0), "end_bytes"), 300);
    assert_contains(text_of_notes(result), "4.00 kB of GPU 0's memory was allocated before");
    assert_contains(text_of_notes(result), "leaves out 1 free");

    run_well("export", "sqlite", RUN, "--trim", "200ns", "400ns", "-o", "cut.sqlite");
    ck_assert_str_eq(column_of(json_of("report", "memory", "cut.sqlite"), "peak_bytes"), "4300");

    driver_open(&driver, WORDS(RUN));
    assert_contains(line_with(driver_press(&driver, "0 T"), "memory"), "≥4.30 kB");
    driver_close(&driver);
}

TEST(gpus_without_work_managed_and_pinned_memory_are_kept_apart)
{
    struct fixture fixture;
    struct driver driver;
    open_usage(&fixture);
    add_range(&fixture, .name = "load", .start = 0, .end = 50);
    add_call(&fixture, .name = "cudaMalloc", .start = 10, .end = 20, .correlation = 7);
    add_call(&fixture, .name = "cudaFree", .start = 900, .end = 1000);
    add_memory(&fixture, .at = 100, .address = 1, .bytes = 900, .kind = PINNED);
    add_memory(&fixture, .at = 200, .address = 2, .bytes = 800, .kind = MANAGED);
    add_memory(&fixture, .at = 300, .address = 3, .bytes = 20, .device = 1);
    add_memory(&fixture, .at = 400, .address = 4, .bytes = 10, .correlation = 7);
    fixture_close(&fixture);
    const json_t *result = json_of("report", "memory", RUN);
    ck_assert_str_eq(column_of(result, "memory"), "gpu, gpu, managed, pinned");
    ck_assert_str_eq(column_of(result, "peak_bytes"), "10, 20, 800, 900");
    ck_assert_int_eq(integer_at(row_at(result, 1), "gpu"), 1);
    ck_assert(is_unknown(row_at(result, 3), "gpu"));
    result = json_of("report", "memory", RUN, "--by", "range");
    ck_assert_str_eq(text_at(row_at(result, 0), "name"), "load");
    ck_assert(is_unknown(row_at(result, 1), "nvtx"));

    driver_open(&driver, WORDS(RUN));
    const char *screen = driver_press(&driver, "0 T");
    assert_contains(line_with(screen, "GPU1 mem"), "20 B");
    assert_contains(line_with(screen, "pinned"), "900 B");
    driver_close(&driver);
}

TEST(a_capture_without_allocations_says_how_to_record_them)
{
    struct fixture fixture;
    open_usage(&fixture);
    add_launch(&fixture, 10, .start = 20, .end = 500);
    fixture_close(&fixture);
    const json_t *result = json_of("report", "memory", RUN);
    ck_assert_uint_eq(rows_in(result), 0);
    assert_contains(text_of_notes(result), "--cuda-memory-usage");
}

CORPUS_TEST(a_real_captures_peaks_are_those_of_sql)
{
    const char *path = corpus_path("memory-usage");
    const json_t *result = json_of("report", "memory", path, "--session", "own");
    const int kinds[] = {DEVICE, PINNED};
    for (size_t i = 0; i < LENGTH(kinds); i++) {
        const char *const columns[][2] = {{"level", "peak_bytes"}, {"start", "peak_ns"}};
        for (size_t n = 0; n < LENGTH(columns); n++) {
            const char *sql = kept(memory_format(
                "SELECT %s FROM (SELECT start, sum(bytes * (1 - 2 * memoryOperationType)) OVER "
                "(ORDER BY start) level FROM CUDA_GPU_MEMORY_USAGE_EVENTS WHERE memKind = %d) "
                "ORDER BY level DESC, start",
                columns[n][0], kinds[i]));
            ck_assert_int_eq(integer_at(row_at(result, i), columns[n][1]),
                             query_integer(path, sql));
        }
    }
}
