#include "driver.h"

TEST(a_report_has_pages_a_filter_and_a_baseline)
{
    struct driver driver;
    run_well("demo", "--ncu", "-o", "d.ncu-rep");
    driver_open(&driver, WORDS("d.ncu-rep"));
    assert_contains(driver_screen(&driver), "DEMO");
    assert_contains(line_with(driver_screen(&driver), "layer_norm"), "memory-bound");
    assert_contains(driver_press(&driver, "Enter"), "compute-bound: ");
    assert_contains(line_with(driver_press(&driver, "c } }"), "duration"), "-89.0%");
    assert_contains(driver_press(&driver, "Right"), "FLOP/byte");
    assert_contains(driver_press(&driver, "Right"), "long_scoreboard");
    const char *screen = driver_press(&driver, "Right /dram__bytes_read Enter");
    assert_contains(screen, "dram__bytes_read.sum");
    assert_lacks(screen, "dram__bytes_write");
    assert_contains(driver_press(&driver, "?"), "lines or SASS");
    driver_press(&driver, "q B C-u reads Enter q q");
    driver_close(&driver);

    driver_open(&driver, WORDS("d.ncu-rep", "--bookmark", "reads"));
    assert_contains(driver_screen(&driver), "dram__bytes_read.sum");
    assert_contains(driver_screen(&driver), "layer_norm_kernel");
    driver_close(&driver);
}

TEST(a_kernel_leads_to_its_report_or_to_the_command_for_one)
{
    struct driver driver;
    run_well("demo", "--steps", "3", "-o", "d.sqlite");
    run_well("demo", "--ncu", "-o", "d.ncu-rep");
    driver_open(&driver, WORDS("d.sqlite", "d.ncu-rep"));
    assert_contains(driver_press(&driver, "/layer_norm_kernel Enter"), "memory-bound (o)");
    assert_contains(driver_press(&driver, "o"), "Speed of light");
    assert_lacks(driver_press(&driver, "K"), "Speed of light");
    driver_press(&driver, "Escape /flash_bwd Enter K");
    assert_contains(driver.viewer.clipboard, "--kernel-name flash_bwd_kernel --launch-skip ");
    driver_close(&driver);
}

TEST(a_communication_kernel_gets_a_reason_and_no_command)
{
    struct driver driver;
    run_well("demo", "--steps", "3", "-o", "d.sqlite");
    driver_open(&driver, WORDS("d.sqlite"));
    assert_contains(driver_press(&driver, "/ncclDevKernel Enter K"), "can hang");
    ck_assert(!driver.viewer.clipboard);
    driver_close(&driver);
    const json_t *links = json_of("ncu", "link", "d.sqlite");
    assert_contains(column_of(links, "name"), "nccl");
    assert_lacks(column_of(links, "command"), "nccl");
    assert_contains(text_of_notes(links), "Mandatory Concurrent Kernels");
}

TEST(a_copied_command_shows_whole_on_a_narrow_screen)
{
    run_well("demo", "--steps", "3", "-o", "d.sqlite");
    struct driver driver;
    driver_open(&driver, WORDS("d.sqlite"));
    driver_press(&driver, "/flash_bwd Enter K");
    for (int width = 40; width <= 100; width++) {
        viewer_resize(&driver.viewer, width, 20);
        const char *message = strstr(driver_screen(&driver), "no report has it");
        assert_contains(message, "COMMAND");
        assert_lacks(
            kept(memory_text_part(message, (size_t)(strstr(message, "COMMAND") - message))), "…");
    }
    driver_close(&driver);
}

TEST(any_key_is_safe_in_a_report)
{
    struct random random = random_seeded(3);
    struct buffer keys = {0};
    static const char *const names[] = {
        "Left", "Right", "Up", "Down", "Enter", "Escape", "Tab", "End", "{", "}", "c", "v",
        "s",    "S",     "o",  "K",    "t",     "i",      "r",   "!",   "w", "W", "M", "R",
        "O",    "f",     "[",  "]",    "b",     "y",      "n",   "+",   "0", "?", "p"};
    run_well("demo", "--ncu", "-o", "d.ncu-rep");
    for (int i = 0; i < 600; i++)
        buffer_format(&keys, "%s ", names[random_between(&random, 0, LENGTH(names) - 1)]);
    for (const char *const *size = WORDS("120x36", "40x10", "3x2"); *size; size++)
        ck_assert_str_ne(output_of("render", "d.ncu-rep", "--size", *size, "--keys", keys.at), "");
    buffer_free(&keys);
}

TEST(a_filter_on_the_details_keeps_the_headings_of_what_matches)
{
    struct driver driver;
    run_well("demo", "--ncu", "-o", "d.ncu-rep");
    driver_open(&driver, WORDS("d.ncu-rep"));
    const char *screen = driver_press(&driver, "Enter /registers Enter");
    assert_contains(screen, "─ Launch ");
    assert_lacks(screen, "Speed of light");
    driver_close(&driver);
}
