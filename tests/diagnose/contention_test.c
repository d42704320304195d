/* Threads on and off their cores, and Python's GIL: their lanes, causes and findings. */
#include "support/training.h"

enum { STEPS = 11, WORKER_PID = 200, OTHER_TID = 101, GIL = 2, SAMPLES = 1 };
enum { STATE_UNKNOWN, STATE_RUNNING, STATE_ASLEEP };

static void open_run(struct sim *sim, const char *path)
{
    sim_open(sim, path);
    fixture_sql(&sim->fixture,
                "CREATE TABLE SCHED_EVENTS (start, cpu, isSchedIn, globalTid, threadState)");
    add_range(&sim->fixture, .name = "GIL Trace", .type = 75, .domain = GIL);
    add_range(&sim->fixture, .name = "Python Periodic Sampling", .type = 75, .domain = SAMPLES);
}

/* The later row comes first, as an export's rows are in no order of time. */
static void run_on(struct sim *sim, int64_t pid, int core, struct span span, int state)
{
    long long thread = fixture_global_tid(pid, pid);
    fixture_sql(&sim->fixture,
                "INSERT INTO SCHED_EVENTS VALUES (%lld, %d, 0, %lld, %d), (%lld, %d, 1, %lld, 0)",
                (long long)span.end_ns, core, thread, state, (long long)span.start_ns, core,
                thread);
}

struct crowding {
    unsigned full_cores; /* a bit for each of the two that a worker has meanwhile */
    int state;
    bool is_shared; /* the workers get only half of that time */
    bool sleeps;
    bool lacks_os_calls;
    int steps_with_it;
};

/* Each step is 1 ms of host code, 4 ms off the CPU, and a kernel of 10 ms. */
static void write_crowded(const char *path, struct crowding crowding)
{
    struct sim sim;
    open_run(&sim, path);
    int64_t on_since_ns = sim.now_ns;
    for (int step = 0; step < STEPS; step++) {
        struct span off = {sim.now_ns + MS(1), sim.now_ns + MS(5)};
        sim_push(&sim, "step %d", step);
        if (!crowding.lacks_os_calls)
            add_os(&sim.fixture, .name = "open", .start = sim.now_ns, .end = sim.now_ns + 1);
        if (!crowding.steps_with_it || step < crowding.steps_with_it) {
            run_on(&sim, FIXTURE_PID, 0, (struct span){on_since_ns, off.start_ns}, crowding.state);
            on_since_ns = off.end_ns;
        }
        for (int core = 0; core < 2; core++)
            if (on_since_ns == off.end_ns && (crowding.full_cores >> core & 1))
                run_on(&sim, WORKER_PID + core, core,
                       (struct span){off.start_ns, off.end_ns - MS(2) * crowding.is_shared},
                       STATE_UNKNOWN);
        if (crowding.sleeps)
            add_os(&sim.fixture, .name = "poll", .start = off.start_ns - 1, .end = off.end_ns + 1);
        sim.now_ns = off.end_ns;
        sim_kernel(&sim, "solve", MS(10));
        sim_sync(&sim);
        sim_pop(&sim);
    }
    run_on(&sim, FIXTURE_PID, 1, (struct span){on_since_ns, sim.now_ns}, STATE_UNKNOWN);
    sim_close(&sim);
}

static int64_t idle_in(const char *path, const char *blocked_in)
{
    const json_t *causes = json_of("report", "gaps", "--by", "cause", path);
    if (!strstr(column_of(causes, "blocked_in"), blocked_in))
        return 0;
    return integer_at(row_where(causes, "blocked_in", blocked_in), "duration_ns");
}

TEST(a_thread_that_workers_push_off_its_cores_has_too_few)
{
    write_crowded("run.sqlite", (struct crowding){.full_cores = 3});
    ck_assert_int_eq(idle_in("run.sqlite", "run_queue"), (STEPS - 1) * MS(4));
    const json_t *result = json_of("diagnose", "run.sqlite");
    const json_t *finding = row_where(result, "rule", "too-few-cores");
    ck_assert_double_eq_tol(real_at(finding, "share"), 4.0 / 15, 0.03);
    assert_contains(text_at(finding, "evidence"), "ran on 2 cores");
    assert_contains(text_at(finding, "evidence"), "2 other processes");
    ck_assert_int_le(sum_of(result, "cost_ns"), STEPS * MS(15));
    assert_contains(output_of("report", "critical", "run.sqlite"), "waiting for a core");

    const char *screen = output_of("render", "run.sqlite");
    assert_contains(screen, "on CPU");
    assert_lacks(screen, "thread 200");
    run_well("export", "sqlite", "run.sqlite", "--trim", "0.02", "0.1", "-o", "cut.sqlite");
    ck_assert_int_ge(idle_in("cut.sqlite", "run_queue"), 4 * MS(4));
}

TEST(a_thread_waits_for_a_core_only_where_the_profile_shows_that_it_could_run)
{
    static const struct crowding doubtful[] = {{.full_cores = 1},
                                               {.full_cores = 2},
                                               {.full_cores = 3, .sleeps = true},
                                               {.full_cores = 3, .lacks_os_calls = true},
                                               {.full_cores = 3, .state = STATE_ASLEEP}};
    for (size_t i = 0; i < LENGTH(doubtful); i++) {
        const char *path = kept(memory_format("%zu.sqlite", i));
        write_crowded(path, doubtful[i]);
        ck_assert_int_eq(idle_in(path, "run_queue"), 0);
        bool is_unexplained = !doubtful[i].sleeps && !doubtful[i].lacks_os_calls;
        ck_assert_int_eq(idle_in(path, "off_cpu"), is_unexplained ? (STEPS - 1) * MS(4) : 0);
    }
    write_crowded("shared.sqlite", (struct crowding){.full_cores = 3, .is_shared = true});
    ck_assert_int_eq(idle_in("shared.sqlite", "run_queue"), (STEPS - 1) * MS(4));
    write_crowded("known.sqlite", (struct crowding){.state = STATE_RUNNING});
    ck_assert_int_eq(idle_in("known.sqlite", "run_queue"), (STEPS - 1) * MS(4));
}

TEST(time_off_the_cpu_is_not_called_the_hosts_own_code_unless_switches_are_lost)
{
    write_crowded("run.sqlite", (struct crowding){0});
    const char *said = output_of("diagnose", "run.sqlite");
    assert_contains(said, "off its CPU");
    assert_lacks(said, "its own code");
    change_export("run.sqlite", "DELETE FROM SCHED_EVENTS WHERE rowid = 7");
    ck_assert_int_eq(idle_in("run.sqlite", "off_cpu"), (STEPS - 3) * MS(4));
}

TEST(a_few_waits_for_a_core_make_no_finding)
{
    write_crowded("run.sqlite", (struct crowding){.full_cores = 3, .steps_with_it = 4});
    ck_assert_int_eq(idle_in("run.sqlite", "run_queue"), 3 * MS(4));
    assert_lacks(faults_in(json_of("diagnose", "run.sqlite")), "too-few-cores");
}

/* In each step the main thread waits 5 ms for the GIL, and holds it while it launches. */
static void write_fight(const char *path)
{
    struct sim sim;
    open_run(&sim, path);
    for (int step = 0; step < STEPS; step++) {
        struct fixture_row wait = {"Waiting for GIL", sim.now_ns, sim.now_ns + MS(5),
                                   .domain = GIL};
        sim_push(&sim, "step %d", step);
        fixture_add(&sim.fixture, EVENT_RANGE, wait);
        add_os(&sim.fixture, .name = "pthread_cond_timedwait", .start = wait.start + 1,
               .end = wait.end - 1);
        add_range(&sim.fixture, .name = "Holding GIL", .start = wait.start, .end = wait.end,
                  .domain = GIL, .tid = OTHER_TID);
        add_mark(&sim.fixture, .start = wait.start, .domain = SAMPLES);
        sim.now_ns = wait.end;
        sim_kernel(&sim, "solve", MS(10));
        add_range(&sim.fixture, .name = "Holding GIL", .start = wait.end, .end = sim.now_ns,
                  .domain = GIL);
        sim_sync(&sim);
        sim_pop(&sim);
    }
    sim_close(&sim);
}

TEST(a_wait_for_the_gil_names_the_thread_that_held_it)
{
    write_fight("run.sqlite");
    ck_assert_int_eq(idle_in("run.sqlite", "gil"), (STEPS - 1) * MS(5));
    const json_t *result = json_of("diagnose", "run.sqlite");
    ck_assert_str_eq(faults_in(result), "gil-contention");
    assert_contains(text_at(row_at(result, 0), "evidence"), "held by thread 101 (100%)");
    assert_contains(output_of("render", "run.sqlite", "--keys", "w"), "(held by thread 101)");
    run_well("export", "sqlite", "run.sqlite", "-o", "cut.sqlite", "--trim", "0", "9");
    ck_assert_int_eq(idle_in("cut.sqlite", "gil"), (STEPS - 1) * MS(5));
}

TEST(the_gil_is_a_range_only_to_the_reports_of_nsys_and_a_sample_is_no_mark)
{
    write_fight("run.sqlite");
    const json_t *counts = json_object_get(json_of("info", "run.sqlite"), "counts");
    ck_assert_int_eq(integer_at(counts, "nvtx_range"), STEPS);
    ck_assert_int_eq(integer_at(counts, "gil"), 3 * (int64_t)STEPS);
    ck_assert_int_eq(integer_at(counts, "nvtx_mark"), 0);
    assert_lacks(output_of("tree", "run.sqlite"), "GIL");
    const char *holding = "GIL Trace:Holding GIL";
    const json_t *row = row_where(json_of("report", "nvtx_sum", "run.sqlite"), "Range", holding);
    ck_assert_int_eq(integer_at(row, "Instances"), 2 * (int64_t)STEPS);
    row = row_where(json_of("report", "nvtx_kern_sum", "run.sqlite"), "NVTX Range", holding);
    ck_assert_int_eq(integer_at(row, "Kern Inst"), STEPS);
    row = row_where(json_of("report", "nvtx_gpu_proj_sum", "run.sqlite"), "Range", holding);
    ck_assert_int_eq(integer_at(row, "Total Proj Time (ns)"), STEPS * MS(10));
}

TEST(without_a_gpu_threads_that_hold_each_other_up_are_still_found)
{
    struct sim sim;
    write_crowded("crowded.sqlite", (struct crowding){.full_cores = 3});
    write_crowded("asleep.sqlite", (struct crowding){.full_cores = 3, .sleeps = true});
    change_export("crowded.sqlite", "DELETE FROM CUPTI_ACTIVITY_KIND_KERNEL");
    change_export("asleep.sqlite", "DELETE FROM CUPTI_ACTIVITY_KIND_KERNEL");
    ck_assert_str_eq(faults_in(json_of("diagnose", "crowded.sqlite")), "too-few-cores");
    ck_assert_str_eq(faults_in(json_of("diagnose", "asleep.sqlite")), "");

    open_run(&sim, "gil.sqlite");
    for (int turn = 0; turn < 20; turn++) {
        for (int tid = FIXTURE_PID; tid <= OTHER_TID; tid++)
            add_range(&sim.fixture, .name = (turn + tid) % 2 ? "Holding GIL" : "Waiting for GIL",
                      MS(5) * turn, MS(5) * (turn + 1), .tid = tid, .domain = GIL);
    }
    sim_close(&sim);
    const json_t *finding = row_where(json_of("diagnose", "gil.sqlite"), "rule", "gil-contention");
    assert_contains(text_at(finding, "evidence"), "waits for 50.0 ms of 100 ms");
}
