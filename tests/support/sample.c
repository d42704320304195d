#include "support/sample.h"

#include <inttypes.h>

#include "support/program.h"

static void add_step(struct fixture *fixture, int step)
{
    int at = step * 100;
    add_range(fixture, .name = kept(memory_format("step %d", step)), .start = SAMPLE_NS(at),
              .end = SAMPLE_NS(at + 90));
    add_range(fixture, .name = "forward", .start = SAMPLE_NS(at + 10), .end = SAMPLE_NS(at + 30));
    add_range(fixture, .name = "backward", .start = SAMPLE_NS(at + 40), .end = SAMPLE_NS(at + 80));
    add_launch(fixture, SAMPLE_NS(at + 12), .name = SAMPLE_GEMM, .start = SAMPLE_NS(at + 20),
               .end = SAMPLE_NS(at + 30));
    add_launch(fixture, SAMPLE_NS(at + 14), .name = "relu", .start = SAMPLE_NS(at + 32),
               .end = SAMPLE_NS(at + 34));
    add_launch(fixture, SAMPLE_NS(at + 42), .name = "wgrad", .start = SAMPLE_NS(at + 50),
               .end = SAMPLE_NS(at + 70));
    add_launch(fixture, SAMPLE_NS(at + 44), .name = "scatter", .start = SAMPLE_NS(at + 72),
               .end = SAMPLE_NS(at + 77), .device = 1, .stream = 9);
}

void sample_open(struct fixture *fixture, const char *path)
{
    fixture_open(fixture, path);
    fixture_sql(fixture, "INSERT INTO TARGET_INFO_GPU (id, name, cuDevice) "
                         "VALUES (0, 'Model T', 0), (1, 'Model T', 1)");
    fixture_sql(fixture, "INSERT INTO ThreadNames VALUES (%" PRId64 ", 0, %" PRId64 ")",
                fixture_string(fixture, "trainer"), fixture_global_tid(FIXTURE_PID, FIXTURE_PID));
    for (int step = 0; step < SAMPLE_STEPS; step++)
        add_step(fixture, step);
    add_call(fixture, .name = "cudaMemcpyAsync", .start = SAMPLE_NS(1), .end = SAMPLE_NS(1) + 1,
             .correlation = 1);
    add_copy(fixture, .start = SAMPLE_NS(2), .end = SAMPLE_NS(6), .bytes = 4096, .correlation = 1);
    add_memset(fixture, .start = SAMPLE_NS(7), .end = SAMPLE_NS(8), .bytes = 64);
    add_mark(fixture, .name = "checkpoint", .start = SAMPLE_NS(95));
}

void sample_write(const char *path)
{
    struct fixture fixture;
    sample_open(&fixture, path);
    fixture_close(&fixture);
}

void sample_write_report(const char *path)
{
    write_text_file(path, "NVIDIA Tegra Profiler Report 2025\nevents\n[END]\n");
}
