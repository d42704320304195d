/* The config panel, and the file that keeps it. */
#include "tui/driver.h"
#include "tui/layout.h"

#define CONFIG ".config/nsyscope/config.json"

/* To the setting's next choice. Returns the screen with the panel still open. */
static const char *change(struct driver *driver, enum setting setting)
{
    driver_press(driver, "C");
    for (enum setting above = 0; above < setting; above++)
        driver_press(driver, "Down");
    return driver_press(driver, "Right");
}

TEST(a_setting_shows_at_once_and_holds_in_the_next_viewer)
{
    struct driver driver;
    driver_open_sample(&driver, "");
    assert_contains(driver_screen(&driver), "CUDA API");
    assert_contains(output_of("render", SAMPLE), "CUDA API");
    assert_contains(line_with(change(&driver, SETTING_CALLS), "CUDA API lanes"), "[off]");
    assert_lacks(driver_press(&driver, "q"), "CUDA API");
    driver_close(&driver);
    assert_contains(line_with(text_of_file(CONFIG), "cuda_api"), "off");
    assert_lacks(output_of("render", SAMPLE), "CUDA API");
}

TEST(every_choice_of_every_setting_is_saved_and_loaded)
{
    struct error error;
    for (enum setting setting = 0; setting < SETTINGS; setting++) {
        for (int choice = 0; setting_entry(setting).choices[choice]; choice++) {
            struct settings saved = {0};
            struct settings loaded = {0};
            saved.choice[setting] = choice;
            ck_assert(settings_save(&saved, setting, &error) && settings_load(&loaded, &error));
            ck_assert_int_eq(loaded.choice[setting], choice);
        }
    }
}

TEST(the_layout_setting_puts_the_tree_beside_the_timeline)
{
    struct driver driver;
    driver_open_sample(&driver, "");
    const struct viewer *viewer = &driver.viewer;
    ck_assert_int_gt(viewer->layout.areas[SLOT_TREE].y, viewer->layout.areas[SLOT_TIMELINE].y);
    change(&driver, SETTING_LAYOUT);
    ck_assert_int_eq(viewer->layout.areas[SLOT_TREE].y, viewer->layout.areas[SLOT_TIMELINE].y);
    ck_assert_int_gt(viewer->layout.areas[SLOT_TREE].x, viewer->layout.areas[SLOT_TIMELINE].x);
    driver_close(&driver);
}

TEST(a_config_from_a_windows_editor_is_read)
{
    struct settings settings = {0};
    struct error error;
    setenv("XDG_CONFIG_HOME", kept(memory_format("%s/elsewhere", getenv("HOME"))), 1);
    write_text_file("elsewhere/nsyscope/config.json",
                    "\xef\xbb\xbf{\r\n\"version\": 1,\r\n\"Mouse\": false,\r\n"
                    "\"colours\": 8,\r\n\"layout\": \"One Pane\"\r\n}\r\n");
    ck_assert_msg(settings_load(&settings, &error), "%s", error.message);
    ck_assert_int_eq(settings.choice[SETTING_MOUSE], CHOICE_OFF);
    ck_assert_int_eq(settings.choice[SETTING_COLOURS], COLOURS_8);
    ck_assert_int_eq(settings.choice[SETTING_LAYOUT], LAYOUT_ONE_PANE);
}

TEST(a_bad_choice_is_reported_and_the_other_settings_hold)
{
    struct driver driver;
    write_text_file(CONFIG, "{\"version\": 1, \"layout\": \"round\", \"marks\": \"off\"}");
    driver_open_sample(&driver, "");
    assert_contains(buffer_text(&driver.viewer.message.text), "stacked");
    ck_assert_int_eq(driver.viewer.settings.choice[SETTING_MARKS], CHOICE_OFF);
    driver_close(&driver);
}

TEST(a_damaged_config_is_reported_and_never_written_over)
{
    static const char damaged[] = "{\"version\": 1, \"mouse\": ";
    struct driver driver;
    write_text_file(CONFIG, damaged);
    driver_open_sample(&driver, "");
    assert_contains(buffer_text(&driver.viewer.message.text), "config.json");
    assert_contains(change(&driver, SETTING_MARKS), "not saved");
    ck_assert_int_eq(driver.viewer.settings.choice[SETTING_MARKS], CHOICE_OFF);
    ck_assert_str_eq(text_of_file(CONFIG), damaged);
    driver_close(&driver);
}

TEST(a_newer_config_is_read_and_never_written_over)
{
    static const char newer[] = "{\"version\": 99, \"mouse\": \"off\"}";
    struct driver driver;
    write_text_file(CONFIG, newer);
    driver_open_sample(&driver, "");
    ck_assert_int_eq(driver.viewer.settings.choice[SETTING_MOUSE], CHOICE_OFF);
    assert_contains(change(&driver, SETTING_MARKS), "not saved");
    ck_assert_str_eq(text_of_file(CONFIG), newer);
    driver_close(&driver);
}

TEST(saving_keeps_unknown_keys_and_what_another_viewer_saved)
{
    struct driver driver;
    driver_open_sample(&driver, "");
    write_text_file(CONFIG, "{\"version\": 1, \"mouse\": \"off\", \"sparkle\": 3}");
    change(&driver, SETTING_MARKS);
    json_t *config = json_load_file(CONFIG, 0, NULL);
    ck_assert_str_eq(text_at(config, "marks"), "off");
    ck_assert_str_eq(text_at(config, "mouse"), "off");
    ck_assert_int_eq(integer_at(config, "sparkle"), 3);
    json_decref(config);
    driver_close(&driver);
}
