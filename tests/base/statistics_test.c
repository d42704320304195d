#include "base/statistics.h"

#include "analysis/hardware.h"
#include "support/inspect.h"

TEST(statistics_are_those_of_a_sample)
{
    int64_t values[] = {9, 2, 4, 4, 4, 5, 5, 7};
    struct statistics statistics = statistics_of(values, LENGTH(values));
    require_equal(statistics.total, 40);
    require_equal(statistics.least, 2);
    require_equal(statistics.p95, 9);
    ck_assert_double_eq_tol(statistics.mean, 5, 1e-12);
    ck_assert_double_eq_tol(statistics.median, 4.5, 1e-12);
    ck_assert_double_eq_tol(statistics.deviation * statistics.deviation, 32.0 / 7, 1e-12);
    ck_assert_double_eq(statistics_of(values, 1).deviation, 0);
}

TEST(a_series_keeps_its_groups_apart_and_an_empty_one_has_no_values)
{
    struct series series = {0};
    for (int64_t value = 100; value > 0; value--) {
        series_add(&series, 2, value);
        series_add(&series, 0, -value);
    }
    require_equal(series_statistics(&series, 2).p95, 95);
    require_equal(series_statistics(&series, 0).total, -5050);
    require_equal(series_statistics(&series, 1).count, 0);
    require_equal(series_statistics(&series, 3).count, 0);
    series_free(&series);
}

TEST(a_histogram_has_equal_ratios_and_hides_no_value)
{
    int64_t values[103] = {[100] = 48, [101] = 48, [102] = 4096};
    for (size_t i = 0; i < 100; i++)
        values[i] = 1;
    struct statistics statistics = statistics_of(values, LENGTH(values));
    assert_adds("▇····▁·····▁", statistics_add_histogram, &statistics);
}

static struct occupancy occupancy_of(const struct device *device, uint32_t threads,
                                     uint32_t registers, uint32_t shared)
{
    return hardware_occupancy(device,
                              &(struct event_class){.kernel = {.block = {threads, 1, 1},
                                                               .registers = registers,
                                                               .dynamic_shared_bytes = shared}});
}

TEST(occupancy_is_bound_by_the_scarcest_resource)
{
    static const struct device a100 = {.major = 8, .most = {64, 32, 65536, 167936}};
    static const struct {
        uint32_t threads, registers, shared;
        int warps;
        const char *limiter;
    } cases[] = {
        {256, 32, 0, 64, "warps"},
        {128, 33, 0, 48,
         "registers"}, /* 1,056 registers a warp round up to 1,280: 12 warps in each quarter */
        {128, 255, 0, 8, "registers"},
        {128, 32, 41984, 12, "shared memory"}, /* a quarter of it, but for the driver's 1 KiB */
        {32, 16, 0, 32, "blocks"},
        {1000, 16, 0, 64, "warps"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct occupancy occupancy =
            occupancy_of(&a100, cases[i].threads, cases[i].registers, cases[i].shared);
        ck_assert_double_eq_tol(occupancy.share * 64, cases[i].warps, 1e-9);
        ck_assert_str_eq(occupancy.limiter, cases[i].limiter);
    }
    ck_assert_ptr_null(occupancy_of(&(struct device){.major = 8}, 128, 32, 0).limiter);
    ck_assert_ptr_null(occupancy_of(&a100, 0, 32, 0).limiter);
}

TEST(a_peak_is_known_only_for_the_very_model)
{
    ck_assert_double_eq(hardware_peak_flops("NVIDIA H100 80GB HBM3"), 989e12);
    ck_assert_double_eq(hardware_peak_flops("NVIDIA H100 PCIe"), 756e12);
    ck_assert_double_eq(hardware_peak_flops("NVIDIA H100 NVL"), 0);
    ck_assert_double_eq(hardware_peak_flops("NVIDIA RTX A1000"), 0);
    ck_assert_double_eq(hardware_peak_flops(NULL), 0);
}

TEST(statistics_of_repeats_are_those_of_the_values_written_out)
{
    for (unsigned seed = 0; seed < 50; seed++) {
        struct random random = random_seeded(seed);
        vec_keyed repeats = {0};
        vec_i64 values = {0};
        for (unsigned i = 0; i <= seed; i++) {
            struct keyed own = {random_between(&random, 0, 1000),
                                (uint32_t)random_between(&random, 1, 4)};
            vec_push(&repeats, own);
            for (uint32_t n = 0; n < own.item; n++)
                vec_push(&values, own.key);
        }
        struct statistics found = statistics_of_repeats(repeats.at, repeats.count);
        struct statistics naive = statistics_of(values.at, values.count);
        require_equal(found.count, naive.count);
        require_equal(found.total, naive.total);
        require_equal(found.least, naive.least);
        require_equal(found.most, naive.most);
        require_equal(found.p95, naive.p95);
        ck_assert_double_eq_tol(found.mean, naive.mean, 1e-9);
        ck_assert_double_eq_tol(found.median, naive.median, 1e-9);
        ck_assert_double_eq_tol(found.deviation, naive.deviation, 1e-9);
        vec_free(&repeats);
        vec_free(&values);
    }
}
