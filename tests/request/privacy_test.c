#include <sys/stat.h>

#include "base/document.h"
#include "base/file.h"
#include "command/registry.h"
#include "request/call.h"
#include "session/folder.h"
#include "support/training.h"

static unsigned mode_of(const char *path)
{
    struct stat status;
    ck_assert_int_eq(stat(path, &status), 0);
    return status.st_mode & 0777;
}

TEST(a_session_and_a_baseline_are_closed_to_those_who_cannot_read_the_profile)
{
    static const unsigned modes[][2] = {{0600, 0700}, {0640, 0750}, {0644, 0755}};
    umask(022);
    setenv("NSYSCOPE_BASELINES", "baselines", 1);
    for (size_t i = 0; i < LENGTH(modes); i++) {
        const char *name = kept(memory_format("run%zu", i));
        const char *path = kept(memory_format("%s.sqlite", name));
        write_training(path, .steps = 3);
        ck_assert_int_eq(chmod(path, modes[i][0]), 0);
        run_well("bookmark", "add", "here", path);
        run_well("baseline", "save", name, path);
        ck_assert_uint_eq(mode_of(kept(memory_format("%s.nsyscope", path))), modes[i][1]);
        ck_assert_uint_eq(mode_of(kept(memory_format("baselines/%s", name))), modes[i][1]);
        ck_assert_uint_eq(mode_of(kept(memory_format("baselines/%s/%s.0.sqlite", name, name))),
                          modes[i][0]);
    }
}

TEST(a_session_is_closed_once_its_profile_is)
{
    write_training("run.sqlite", .steps = 3);
    run_well("bookmark", "add", "open", "run.sqlite");
    ck_assert_int_eq(chmod("run.sqlite", 0600), 0);
    run_well("bookmark", "add", "closed", "run.sqlite");
    ck_assert_uint_eq(mode_of("run.sqlite.nsyscope"), 0700);
}

TEST(what_leaves_the_private_folder_of_a_profile_stays_private)
{
    setenv("NSYSCOPE_BASELINES", "baselines", 1);
    ck_assert_int_eq(mkdir("private", 0700), 0);
    write_training("private/run.sqlite", .steps = 3);
    run_well("bookmark", "add", "here", "private/run.sqlite");
    ck_assert_uint_eq(mode_of("private/run.sqlite.nsyscope"), 0755);
    run_well("baseline", "save", "main", "private/run.sqlite");
    ck_assert_uint_eq(mode_of("baselines/main"), 0700);
    const json_t *made = json_of("digest", "private/run.sqlite", "-o", "digests");
    ck_assert_uint_eq(mode_of(column_of(made, "digest")), 0600);
}

static void write_with_secrets(void)
{
    write_training("run.sqlite", .steps = 3);
    change_export(
        "run.sqlite",
        "CREATE TABLE META_DATA_CAPTURE (name, value);"
        "CREATE TABLE TARGET_INFO_SYSTEM_ENV (name, nameEnum NOT NULL, value);"
        "CREATE TABLE ProcessStreams (contentId); INSERT INTO ProcessStreams VALUES (902);"
        "INSERT INTO META_DATA_CAPTURE VALUES ('PROCESS_0:ENVIRONMENT_VARIABLE', 'A=secret1'), "
        "('PROCESS_0:ENVIRONMENT_VARIABLE', 'C=\"secret6\"'), "
        "('PROCESS_0:ARGUMENT_2', 'secret2'), ('RATE_HZ', '1000');"
        "INSERT INTO TARGET_INFO_SYSTEM_ENV VALUES ('DeviceEnvironment', 1, 'B=secret3;RANK=4');"
        "INSERT INTO StringIds VALUES (900, 'env A=secret1 run'), (901, 'B=secret3'), (902, "
        "'token: secret4'), (903, 'size=8'), (904, 'C=secret6'), "
        "(905, 'D=1' || char(0) || 'E=secret7')");
}

TEST(a_baseline_has_the_events_and_the_rank_but_no_byte_of_the_environment)
{
    static const char copy[] = "baselines/main/main.0.sqlite";
    setenv("NSYSCOPE_BASELINES", "baselines", 1);
    write_with_secrets();
    change_export("run.sqlite", "PRAGMA secure_delete = OFF; CREATE TABLE scrap AS SELECT "
                                "hex(zeroblob(9000)) || 'secret5'; DROP TABLE scrap");
    ck_assert(has_bytes("run.sqlite", "secret5"));
    run_well("baseline", "save", "main", "run.sqlite");
    ck_assert(!has_bytes(copy, "secret"));
    ck_assert(has_bytes(copy, "RANK=4"));
    ck_assert_str_eq(output_of("export", "csv", copy), output_of("export", "csv", "run.sqlite"));
    ck_assert_str_eq(text_at(json_of("diff", "baseline:main", "run.sqlite"), "verdict"), "same");
}

TEST(the_session_of_a_cut_names_no_author_and_no_folder_even_after_it_was_viewed)
{
    setenv("NSYSCOPE_AUTHOR", "somebody", 1);
    session_write_sample();
    run_well("export", "sqlite", SAMPLE, "-o", "cut.sqlite");
    run_well("bookmark", "note", "slow", "checked", "cut.sqlite");
    ck_assert_str_eq(column_of(json_of("bookmark", "list", "cut.sqlite.nsyscope"), "note"),
                     "checked");
    assert_lacks(text_of_file("cut.sqlite.nsyscope/session.json"), getenv("HOME"));
    const char *bookmark =
        kept(memory_format("cut.sqlite.nsyscope/bookmarks/%s", file_name(bookmark_file("slow"))));
    assert_lacks(text_of_file(bookmark), "somebody");
}

static const char *answer_to(const char *query)
{
    struct host host = {.most_bytes = 1 << 20};
    struct error error;
    struct buffer text = {0};
    json_t *arguments = json_pack("{s[s]ss}", "paths", "run.sqlite", "query", query);
    json_t *answer = host_call(&host, &sql_command, arguments, &error);
    ck_assert_msg(answer, "%s: %s", query, error.message);
    document_add(&text, json_incref(json_object_get(answer, "rows")), 0);
    json_decref(answer);
    json_decref(arguments);
    host_free(&host);
    return kept(buffer_take(&text));
}

TEST(a_model_gets_no_environment_command_line_or_output_and_the_shell_does)
{
    static const char *const queries[] = {
        "SELECT * FROM META_DATA_CAPTURE",
        "SELECT * FROM main.meta_data_capture",
        "SELECT * FROM TARGET_INFO_SYSTEM_ENV",
        "SELECT * FROM stringids",
        "SELECT CAST(substr(CAST(value AS BLOB), 5) AS TEXT) FROM StringIds",
        "SELECT * FROM \"main\".[StringIds]",
        "WITH StringIds AS (SELECT * FROM main.StringIds) SELECT * FROM StringIds"};
    write_with_secrets();
    for (size_t i = 0; i < LENGTH(queries); i++) {
        assert_lacks(answer_to(queries[i]), "secret");
        assert_contains(output_of("sql", "run.sqlite", queries[i]), "secret");
    }
    assert_contains(answer_to(queries[0]), "1000");
    assert_contains(answer_to(queries[3]), "size=8");
    assert_contains(
        answer_to(
            "SELECT value FROM CUPTI_ACTIVITY_KIND_KERNEL JOIN StringIds ON id = demangledName"),
        "backward");
}
