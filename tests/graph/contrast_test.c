#include "support/program.h"
#include "support/sim.h"

TEST(a_first_step_keeps_the_time_before_its_gpus_first_work_as_unknown)
{
    struct sim sim;
    sim_open(&sim, "run.sqlite");
    for (int step = 0; step < 6; step++) {
        sim_push(&sim, "step %d", step);
        sim_push(&sim, "load");
        sim.now_ns += step ? MS(60) : MS(70);
        sim_pop(&sim);
        sim_kernel(&sim, "solve", MS(100));
        sim_sync(&sim);
        sim_pop(&sim);
    }
    sim_close(&sim);
    const json_t *report = json_of("report", "step", "run.sqlite", "--iteration", "0");
    assert_contains(text_at(report, "summary"), "takes 170 ms, 10.0 ms more than");
    assert_contains(text_at(report, "summary"), "The cause is unknown, as the first 70.0 ms");
    assert_lacks(column_of(json_of("report", "step", "run.sqlite", "--iteration", "4"), "name"),
                 "unknown");
}
