/* A session belongs to a capture, and not to the bytes of one export of it. */
#include <sys/stat.h>

#include "base/file.h"
#include "input/formats.h"
#include "session/folder.h"

#define ADD_INDEX "CREATE INDEX by_start ON CUPTI_ACTIVITY_KIND_KERNEL (start)"
#define EXPORT_AGAIN "CREATE TABLE META_DATA_EXPORT AS SELECT 'EXPORT_TIME', 'later'; VACUUM"

TEST(bookmarks_outlast_an_index_and_a_new_export)
{
    session_write_sample();
    change_export(SAMPLE, ADD_INDEX);
    ck_assert_str_eq(bookmark_names(SAMPLE), "slow");
    run_well("bookmark", "add", "second", SAMPLE, "--iteration", "2");
    change_export(SAMPLE, EXPORT_AGAIN);
    ck_assert_str_eq(bookmark_names(SESSION), "slow, second");
    run_well("bookmark", "undo", SAMPLE);
    struct program_outcome run = run_well("bookmark", "list", SAMPLE);
    ck_assert_str_eq(run.err, "");
    assert_lacks(run.out, "second");
}

TEST(a_new_export_under_another_name_is_found_and_finds_its_session)
{
    session_write_sample();
    move_path(SAMPLE, "monday.sqlite");
    change_export("monday.sqlite", EXPORT_AGAIN);
    ck_assert_str_eq(bookmark_names("monday.sqlite"), "slow");
    ck_assert_str_eq(bookmark_names(SESSION), "slow");
}

TEST(a_second_export_beside_the_first_does_not_take_its_session)
{
    session_write_sample();
    copy_file(SAMPLE, "a.sqlite");
    change_export("a.sqlite", ADD_INDEX);
    ck_assert_str_eq(bookmark_names("a.sqlite"), "");
    move_path(SAMPLE, "z.sqlite");
    assert_contains(output_of("handoff", SESSION), "# z.sqlite");
}

TEST(a_private_session_follows_its_capture)
{
    make_folder("theirs");
    sample_write("theirs/" SAMPLE);
    ck_assert_int_eq(chmod("theirs", 0555), 0);
    const char *path = "theirs/" SAMPLE;
    run_well("bookmark", "add", "mine", path);
    ck_assert_int_eq(chmod("theirs", 0755), 0);
    change_export("theirs/" SAMPLE, ADD_INDEX);
    ck_assert(!path_exists("theirs/" SESSION));
    ck_assert_str_eq(bookmark_names("theirs/" SAMPLE), "mine");
}

TEST(a_job_keeps_its_session_when_one_rank_is_exported_again)
{
    sample_write("a.sqlite");
    sample_write_other("b.sqlite");
    run_well("bookmark", "add", "both", "a.sqlite", "b.sqlite");
    change_export("b.sqlite", EXPORT_AGAIN);
    ck_assert_str_eq(column_of(json_of("bookmark", "list", "a.sqlite", "b.sqlite"), "name"),
                     "both");
}

TEST(a_session_without_a_capture_id_gets_one_at_its_next_save)
{
    session_write_sample();
    json_t *manifest = json_load_file(MANIFEST, 0, NULL);
    json_t *entry = json_array_get(json_object_get(manifest, "profiles"), 0);
    ck_assert(json_object_del(entry, "capture_id") == 0 &&
              json_dump_file(manifest, MANIFEST, 0) == 0);
    json_decref(manifest);
    run_well("bookmark", "note", "slow", "again", SAMPLE);
    change_export(SAMPLE, ADD_INDEX);
    ck_assert_str_eq(bookmark_names(SAMPLE), "slow");
}

TEST(another_run_a_shifted_clock_and_a_cut_are_other_captures)
{
    static const char *const changes[] = {
        "UPDATE TARGET_INFO_SESSION_START_TIME SET utcEpochNs = utcEpochNs + 1",
        "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET start = start + 5, end = end + 5",
        "DELETE FROM CUPTI_ACTIVITY_KIND_KERNEL WHERE rowid > 100"};
    run_well("demo", "--steps", "5", "-o", "demo.sqlite");
    change_export("demo.sqlite",
                  "INSERT INTO TARGET_INFO_SESSION_START_TIME (utcEpochNs) VALUES (7)");
    copy_file("demo.sqlite", SAMPLE);
    run_well("bookmark", "add", "here", SAMPLE);
    for (size_t i = 0; i < LENGTH(changes); i++) {
        copy_file("demo.sqlite", SAMPLE);
        change_export(SAMPLE, "%s", changes[i]);
        assert_contains(complaint_of(3, "bookmark", "list", SAMPLE), "different profile");
    }
}

/* Sessions store the id, so a change in how it is computed would part them from their files. */
TEST(the_capture_id_is_a_hash_of_the_documented_facts)
{
    char expected[ID_TEXT_SIZE];
    char id[ID_TEXT_SIZE];
    static const char facts[] =
        "7,90,CUPTI_ACTIVITY_KIND_KERNEL1,10,20,CUPTI_ACTIVITY_KIND_KERNEL2,30,45,";
    change_export("tiny.sqlite",
                  "CREATE TABLE TARGET_INFO_SESSION_START_TIME AS SELECT 7 AS utcEpochNs;"
                  "CREATE TABLE ANALYSIS_DETAILS AS SELECT 90 AS duration;"
                  "CREATE TABLE NVTX_EVENTS AS SELECT 1 AS start, 2 AS end;"
                  "CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL AS SELECT 10 AS start, 20 AS end"
                  " UNION ALL SELECT 30, 45");
    identity_of_bytes(expected, facts, strlen(facts));
    ck_assert(input_identify_capture("tiny.sqlite", id));
    ck_assert_str_eq(id, expected);
}
