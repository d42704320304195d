#include "driver.h"
#include "support/training.h"

TEST(findings_have_whole_titles_and_where_there_is_room_the_evidence_of_the_current_one)
{
    struct driver driver;
    write_training("run.sqlite", .fault = FAULT_LOADER, .fault_us = 3000);
    const json_t *findings = json_of("diagnose", "run.sqlite");
    driver_open(&driver, WORDS("run.sqlite"));
    viewer_resize(&driver.viewer, 400, 45);
    const char *screen = driver_press(&driver, "!");
    assert_contains(screen, text_at(row_at(findings, 0), "evidence"));
    assert_contains(screen, text_at(row_at(findings, 0), "advice"));
    screen = driver_press(&driver, "Down");
    assert_contains(screen, text_at(row_at(findings, 1), "evidence"));
    assert_lacks(screen, text_at(row_at(findings, 0), "evidence"));

    viewer_resize(&driver.viewer, 60, 24);
    screen = strstr(driver_press(&driver, "Up"), "findings · 1 of");
    assert_contains(screen, strrchr(text_at(row_at(findings, 0), "title"), ' '));
    assert_lacks(line_with(screen, "› 1"), "…");
    driver_close(&driver);
}
