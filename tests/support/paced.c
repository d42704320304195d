#include "support/paced.h"

static void add_step(struct fixture *fixture, int step, int slow)
{
    static const struct fixture_row ranges[] = {{"forward", .start = MS(20), .end = MS(50)},
                                                {"backward", .start = MS(50), .end = MS(80)},
                                                {"optimizer", .start = MS(80), .end = MS(91)}};
    static const struct fixture_row kernels[] = {
        {"sgemm", .start = MS(20), .end = MS(50)},
        {"flash_bwd_kernel", .start = MS(50), .end = MS(70)},
        {"ncclDevKernel_AllReduce", MS(60), MS(80), .stream = 21},
        {"adam", .start = MS(80), .end = MS(89)},
        {"tiny_a", .start = US(89000), .end = US(89100)},
        {"tiny_b", .start = US(89100), .end = US(89200)},
        {"tiny_c", .start = US(89200), .end = US(89300)},
    };
    int64_t start_ns = paced_start_ns(step, slow);
    int64_t origin_ns = paced_start_ns(step + 1, slow) - MS(100);
    add_range(fixture, .name = short_text_of("step %d", step).text, .start = start_ns,
              .end = origin_ns + MS(98));
    add_range(fixture, .name = "load", .start = start_ns, .end = origin_ns + MS(20));
    for (size_t i = 0; i < LENGTH(ranges); i++)
        add_range(fixture, .name = ranges[i].name, .start = origin_ns + ranges[i].start,
                  .end = origin_ns + ranges[i].end);
    for (size_t i = 0; i < LENGTH(kernels); i++) {
        struct fixture_row row = kernels[i];
        row.start += origin_ns;
        row.end += origin_ns;
        row.correlation = INT64_C(10) * step + (int64_t)i + 1;
        fixture_launch(fixture, row.start, row);
    }
}

void paced_open(struct fixture *fixture, int steps, int slow)
{
    fixture_open(fixture, PACED);
    for (int step = 0; step < steps; step++)
        add_step(fixture, step, slow);
}

void paced_write(int steps, int slow)
{
    struct fixture fixture;
    paced_open(&fixture, steps, slow);
    fixture_close(&fixture);
}
