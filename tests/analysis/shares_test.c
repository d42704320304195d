/* A GPU's time by family, against a twin that looks at every nanosecond. */
#include "analysis/shares.h"

#include "support/inspect.h"

enum { LENGTH_NS = 3000, OPERATIONS = 90 };

/* Each is hidden by those of a lower `layer`. */
static const struct sort_of_work {
    const char *name; /* NULL for a copy */
    unsigned family;
    int layer;
} sorts[] = {
    {"sgemm_kept", FAMILY_GEMM, 0},
    {"sgemm", FAMILY_GEMM, 0},
    {"flash_fwd_kernel_kept", FAMILY_ATTENTION, 0},
    {"mine", FAMILY_OTHER, 0},
    {"ncclDevKernel_kept", FAMILY_COMMUNICATION, 1},
    {"ncclDevKernel", FAMILY_COMMUNICATION, 1},
    {NULL, WORK_COPY, 2},
};

struct operation {
    const struct sort_of_work *sort;
    struct span span;
};

/* No two start together, so "the earlier" is never in doubt. */
static void load_random(struct trace *trace, struct operation *all, struct random *random)
{
    struct fixture fixture;
    int64_t start_ns = 100;
    fixture_open(&fixture, "run.sqlite");
    for (struct operation *own = all; own < all + OPERATIONS; own++) {
        start_ns += random_between(random, 1, 55);
        own->sort = &sorts[random_between(random, 0, LENGTH(sorts) - 1)];
        own->span = (struct span){start_ns, start_ns + random_between(random, 0, 110)};
        fixture_add(&fixture, own->sort->name ? EVENT_KERNEL : EVENT_COPY,
                    (struct fixture_row){own->sort->name, start_ns, own->span.end_ns,
                                         .stream = random_between(random, 1, 4)});
    }
    fixture_load(&fixture, trace);
}

static struct shares naive_shares(const struct operation *all, struct span stretch,
                                  const char *filter)
{
    struct shares shares = {.span_ns = span_length(stretch)};
    for (int64_t ns = stretch.start_ns; ns < stretch.end_ns; ns++) {
        const struct sort_of_work *best = NULL;
        bool is_busy = false;
        for (const struct operation *own = all; own < all + OPERATIONS; own++) {
            if (ns < own->span.start_ns || ns >= own->span.end_ns)
                continue;
            is_busy = true;
            bool is_kept = !filter || (own->sort->name && strstr(own->sort->name, filter));
            if (is_kept && (!best || own->sort->layer < best->layer))
                best = own->sort;
        }
        if (best)
            shares.family_ns[best->family]++;
        shares.left_out_ns += is_busy && !best;
        shares.idle_ns += !is_busy;
    }
    return shares;
}

static int64_t sum_of_parts(const struct shares *shares)
{
    int64_t sum_ns = shares->idle_ns + shares->left_out_ns;
    for (size_t family = 0; family < WORK_FAMILIES; family++)
        sum_ns += shares->family_ns[family];
    return sum_ns;
}

static void compare_stretches(const struct trace *trace, const struct operation *all, char *filter,
                              struct random *random)
{
    struct selection selection;
    select_or_fail(&selection, trace, (struct scope){.filter = filter});
    for (int round = 0; round < 12; round++) {
        int64_t start_ns = random_between(random, 0, LENGTH_NS);
        struct span stretch = {start_ns, start_ns + random_between(random, 0, 1000)};
        struct shares naive = naive_shares(all, stretch, filter);
        struct shares shares = {0};
        shares_add(&shares, selection.gpus.at[0], stretch, OPERATIONS);
        for (size_t family = 0; family < WORK_FAMILIES; family++)
            require_equal(shares.family_ns[family], naive.family_ns[family]);
        require_equal(shares.idle_ns, naive.idle_ns);
        require_equal(shares.left_out_ns, naive.left_out_ns);
        require_equal(shares.span_ns, span_length(stretch));
        require_equal(sum_of_parts(&shares), shares.span_ns);
        require(!shares.is_estimate);
    }
    selection_free(&selection);
}

TEST(shares_are_what_a_look_at_every_nanosecond_gives)
{
    for (unsigned seed = 1; seed <= 4; seed++) {
        struct random random = random_seeded(seed);
        struct operation all[OPERATIONS];
        struct trace trace;
        load_random(&trace, all, &random);
        compare_stretches(&trace, all, NULL, &random);
        compare_stretches(&trace, all, (char[]){"kept"}, &random);
        trace_free(&trace);
    }
}

TEST(shares_of_more_work_than_is_read_are_near_and_say_that_they_are_estimates)
{
    enum { LOOPS = 2400 };
    struct fixture fixture;
    struct trace trace;
    struct selection selection;
    fixture_open(&fixture, "run.sqlite");
    add_kernel(&fixture, .name = "sgemm", .start = 0, .end = 600);
    add_kernel(&fixture, .name = "flash_fwd_kernel", .start = 600, .end = 900);
    fixture_sql(&fixture,
                "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < %d)"
                " INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, contextId,"
                " streamId, globalPid, demangledName, shortName) SELECT start + 1000 * i,"
                " end + 1000 * i, 0, 1, 7, globalPid, demangledName, shortName"
                " FROM n, CUPTI_ACTIVITY_KIND_KERNEL",
                LOOPS);
    fixture_load(&fixture, &trace);
    select_or_fail(&selection, &trace, (struct scope){0});

    struct shares shares = {0};
    unsigned families[WORK_FAMILIES];
    shares_add(&shares, selection.gpus.at[0], (struct span){0, INT64_C(1000) * LOOPS}, 700);
    ck_assert(shares.is_estimate);
    ck_assert_int_eq(shares.idle_ns, INT64_C(100) * LOOPS);
    ck_assert_double_eq_tol((double)shares.family_ns[FAMILY_GEMM] / LOOPS, 600, 15);
    ck_assert_int_le(llabs(sum_of_parts(&shares) - shares.span_ns), WORK_FAMILIES);
    ck_assert_uint_eq(shares_rank(&shares, families), 2);
    ck_assert_uint_eq(families[0], FAMILY_GEMM);
    ck_assert_uint_eq(families[1], FAMILY_ATTENTION);
    selection_free(&selection);
    trace_free(&trace);
}

TEST(shares_of_very_many_streams_are_estimates_that_add_up_too)
{
    enum { STREAMS = 1200 };
    struct fixture fixture;
    struct trace trace;
    struct selection selection;
    struct shares shares = {0};
    fixture_open(&fixture, "run.sqlite");
    for (int64_t i = 0; i < STREAMS; i++)
        add_kernel(&fixture, .name = i < STREAMS / 4 ? "sgemm" : "flash_fwd_kernel",
                   .start = 100 * i, .end = 100 * i + 80, .stream = 1 + i);
    fixture_load(&fixture, &trace);
    select_or_fail(&selection, &trace, (struct scope){0});
    shares_add(&shares, selection.gpus.at[0], (struct span){0, INT64_C(100) * STREAMS}, STREAMS);
    ck_assert(shares.is_estimate);
    ck_assert_int_eq(shares.idle_ns, INT64_C(20) * STREAMS);
    ck_assert_double_eq_tol((double)shares.family_ns[FAMILY_GEMM] / STREAMS, 20, 2);
    ck_assert_int_eq(sum_of_parts(&shares), shares.span_ns);
    selection_free(&selection);
    trace_free(&trace);
}
