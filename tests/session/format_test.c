/* Files that are damaged, edited by hand, or written by another version. */
#include "base/file.h"
#include "base/identity.h"
#include "session/folder.h"
#include "tui/driver.h"

/* Returns whether the view could be saved. */
static bool leave_view(const char *keys)
{
    struct driver driver;
    struct error error;
    driver_open(&driver, WORDS(SAMPLE));
    driver_press(&driver, keys);
    bool saved = state_save(&driver.viewer, &error);
    driver_close(&driver);
    return saved;
}

TEST(a_damaged_bookmark_is_reported_and_left_and_the_rest_loads)
{
    static const char *const damages[] = {
        "",
        "{\"version\": 1, \"name\": \"bro",
        "<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> theirs\n",
        "[]",
        "{\"version\": \"one\"}",
        "{\"start_ns\": 1, \"end_ns\": 2}",
        "{\"name\": \"broken\", \"start_ns\": 1.5, \"end_ns\": 2}",
        "{\"name\": \"broken\", \"start_ns\": 3, \"end_ns\": 2}",
        "{\"name\": \"broken\", \"start_ns\": 1, \"end_ns\": 9223372036854775807}",
    };
    session_write_sample();
    run_well("bookmark", "add", "broken", SAMPLE);
    const char *path = bookmark_file("broken");
    for (size_t i = 0; i < LENGTH(damages); i++) {
        write_text_file(path, damages[i]);
        struct program_outcome run = run_well("bookmark", "list", SAMPLE, "--format", "json");
        assert_contains(run.err, path);
        ck_assert_str_eq(column_of(program_json(run), "name"), "slow");
    }
    assert_contains(output_of("render", SAMPLE), path);
    run_well("bookmark", "add", "broken", SAMPLE);
    ck_assert_str_eq(bookmark_names(SAMPLE), "broken, slow");
    ck_assert_str_eq(text_of_file(path), damages[LENGTH(damages) - 1]);
}

TEST(a_damaged_manifest_and_view_are_reported_and_left)
{
    session_write_sample();
    write_text_file(MANIFEST, "{\"vers");
    assert_contains(run_well("bookmark", "add", "new", SESSION).err, "session.json:1");
    assert_contains(run_well("tree", SAMPLE, "--marker", "forward", "--keep-marker").err,
                    "the marker is not kept");
    ck_assert_str_eq(bookmark_names(SESSION), "new, slow");
    ck_assert_str_eq(text_of_file(MANIFEST), "{\"vers");

    ck_assert_int_eq(remove(MANIFEST), 0);
    write_text_file(VIEW_FILE, "{\"wind");
    assert_contains(output_of("render", SAMPLE), "view.json:1");
    ck_assert(!leave_view("+"));
    ck_assert_str_eq(text_of_file(VIEW_FILE), "{\"wind");
}

TEST(a_view_with_wrong_values_under_any_key_still_opens)
{
    static const char *const keys[] = {"window",  "cursor_ns", "lane",   "selection",
                                       "top_row", "folds",     "filter", "iterations",
                                       "range",   "tree",      "details"};
    static const char *const values[] = {
        "null",
        "-9223372036854775808",
        "9223372036854775807",
        "\"x\"",
        "[{}, 1]",
        "{\"kind\":\"stream\",\"rank\":7,\"count\":9,\"gpus\":[9],\"start_ns\":5,\"end_ns\":5}",
        "{\"pattern\": \"(\", \"regex\": true, \"start_ns\": -1e18, \"end_ns\": 1e18}"};
    sample_write(SAMPLE);
    ck_assert(leave_view("} Tab"));
    const char *sound = text_of_file(VIEW_FILE);
    for (size_t i = 0; i < LENGTH(keys) * LENGTH(values); i++) {
        write_text_file(VIEW_FILE, sound);
        set_in_file(VIEW_FILE, keys[i / LENGTH(values)], values[i % LENGTH(values)]);
        ck_assert(leave_view("Down Tab + ] t Down"));
    }
}

static void save_as_on_windows(const char *path)
{
    struct buffer text = {0};
    buffer_add(&text, "\xEF\xBB\xBF");
    for (const char *c = text_of_file(path); *c; c++)
        buffer_format(&text, "%s%c", *c == '\n' ? "\r" : "", *c);
    write_text_file(path, kept(buffer_take(&text)));
}

TEST(files_with_a_byte_order_mark_and_crlf_load)
{
    session_write_sample();
    ck_assert(leave_view("/relu Enter"));
    const char *screen = output_of("render", SESSION);
    save_as_on_windows(MANIFEST);
    save_as_on_windows(VIEW_FILE);
    save_as_on_windows(bookmark_file("slow"));
    ck_assert_str_eq(bookmark_names(SESSION), "slow");
    ck_assert_str_eq(output_of("render", SESSION), screen);
}

TEST(unknown_keys_survive_every_rewrite)
{
    session_write_sample();
    ck_assert(leave_view("+"));
    set_in_file(MANIFEST, "ticket", "\"PERF-12\"");
    set_in_file(VIEW_FILE, "filter", "{\"ticket\": \"PERF-12\"}");
    set_in_file(bookmark_file("slow"), "ticket", "[\"PERF-12\"]");
    run_well("tree", SAMPLE, "--marker", "forward", "--keep-marker");
    run_well("bookmark", "note", "slow", "changed", SAMPLE);
    run_well("bookmark", "rename", "slow", "quick", SAMPLE);
    run_well("bookmark", "remove", "quick", SAMPLE);
    run_well("bookmark", "undo", SAMPLE);
    ck_assert(leave_view("/relu Enter"));
    assert_contains(text_of_file(MANIFEST), "PERF-12");
    assert_contains(text_of_file(VIEW_FILE), "PERF-12");
    assert_contains(text_of_file(bookmark_file("quick")), "PERF-12");
}

TEST(a_newer_session_is_read_and_never_written)
{
    session_write_sample();
    set_in_file(MANIFEST, "version", "2");
    const char *manifest = text_of_file(MANIFEST);
    assert_contains(complaint_of(3, "bookmark", "add", "new", SAMPLE), "newer");
    assert_contains(complaint_of(3, "bookmark", "remove", "slow", SAMPLE), "newer");
    assert_contains(run_well("tree", SAMPLE, "--marker", "forward", "--keep-marker").err,
                    "not kept");
    ck_assert(!leave_view("+"));
    ck_assert_str_eq(bookmark_names(SESSION), "slow");
    ck_assert_str_eq(text_of_file(MANIFEST), manifest);
}

TEST(a_newer_bookmark_or_view_is_never_overwritten)
{
    session_write_sample();
    ck_assert(leave_view("+"));
    set_in_file(VIEW_FILE, "version", "2");
    set_in_file(bookmark_file("slow"), "version", "2");
    const char *view = text_of_file(VIEW_FILE);
    const char *bookmark = text_of_file(bookmark_file("slow"));
    assert_contains(complaint_of(3, "bookmark", "note", "slow", "x", SAMPLE), "newer");
    assert_contains(complaint_of(3, "bookmark", "rename", "slow", "x", SAMPLE), "newer");
    assert_contains(complaint_of(3, "bookmark", "remove", "slow", SAMPLE), "newer");
    ck_assert(!leave_view("+"));
    ck_assert_str_eq(text_of_file(VIEW_FILE), view);
    ck_assert_str_eq(text_of_file(bookmark_file("slow")), bookmark);
}

/*
 * The sample's bytes depend on SQLite's version, so the fixture has a stand-in for its id and size.
 */
static void give_id(const char *path, const struct identity *identity)
{
    json_t *document = json_load_file(path, 0, NULL);
    json_t *profile = json_array_get(json_object_get(document, "profiles"), 0);
    json_object_set_new(profile ? profile : document, profile ? "content_id" : "profile_id",
                        json_string(identity->content));
    json_object_set_new(profile, "bytes", json_integer(identity->size));
    ck_assert_int_eq(json_dump_file(document, path, JSON_INDENT(2)), 0);
    json_decref(document);
}

static void unpack_version_1(void)
{
    struct identity identity;
    struct error error;
    sample_write(SAMPLE);
    ck_assert(identity_read(&identity, SAMPLE, &error));
    copy_tree(kept(memory_format("%s/tests/session/fixtures/version-1", getenv("NSYSCOPE_SOURCE"))),
              SESSION);
    const char *const paths[] = {MANIFEST, VIEW_FILE, bookmark_file("first"),
                                 bookmark_file("second"), bookmark_file("third")};
    for (size_t i = 0; i < LENGTH(paths); i++)
        give_id(paths[i], &identity);
}

TEST(a_session_of_version_1_opens_whole)
{
    unpack_version_1();
    struct program_outcome run = run_well("bookmark", "list", SESSION, "--format", "json");
    const json_t *list = program_json(run);
    ck_assert_str_eq(run.err, "");
    ck_assert_str_eq(column_of(list, "name"), "first, second, third");
    ck_assert_str_eq(column_of(list, "kind"), "range, iteration, point");
    ck_assert_str_eq(column_of(list, "start_ns"), "1020000000, 1100000000, 1250000000");
    ck_assert_str_eq(column_of(list, "end_ns"), "1034000000, 1190000000, 1250000000");
    ck_assert_str_eq(column_of(list, "author"), "ada, ada, ada");
    ck_assert_str_eq(text_at(row_at(list, 1), "note"), "waits for the loader");
    ck_assert_str_eq(text_at(json_of("report", "iterations", SESSION), "method"), "marker");
    ck_assert_uint_eq(rows_in(json_of("search", "", SESSION, "--named-filter", "gemms")),
                      SAMPLE_STEPS);

    struct driver driver;
    driver_open(&driver, WORDS(SESSION));
    assert_selected(&driver, "wgrad 250");
    ck_assert_str_eq(driver_lane(&driver), "GPU 0 compute 7");
    ck_assert_str_eq(driver.viewer.scope.filter, "wgrad");
    ck_assert(pane_is_open(&driver.viewer, &details_pane) &&
              driver.viewer.tree.form.order == TREE_BY_FIRST);
    driver_press(&driver, ", ,");
    assert_selected(&driver, "relu 32");
    assert_tree_row(&driver, "relu 32");
    ck_assert_int_eq(span_length(viewer_range(&driver.viewer)), 14 * MILLISECOND_NS);
    ck_assert(!driver.viewer.scope.filter && !pane_at(&driver.viewer, PLACE_PANEL));
    driver_close(&driver);
}
