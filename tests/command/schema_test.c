#include <unistd.h>

#include "support/program.h"
#include "support/sample.h"

TEST(a_table_is_described_by_its_own_comments_or_else_by_ours)
{
    struct fixture fixture;
    sample_open(&fixture, SAMPLE);
    fixture_sql(
        &fixture,
        "CREATE TABLE \"odd \"\"one\" (\n    -- Something new.\n\n    id2 INTEGER, -- Another.\n"
        "    id INTEGER, -- REFERENCES StringIds(id) -- What it is called\n    gone INTEGER -- "
        "REFERENCES NOWHERE(id)\n)");
    fixture_close(&fixture);
    const json_t *tables = json_of("schema", SAMPLE);
    ck_assert_int_eq(integer_at(row_where(tables, "table", "CUPTI_ACTIVITY_KIND_KERNEL"), "rows"),
                     12);
    ck_assert_str_eq(text_at(row_where(tables, "table", "odd \"one"), "description"),
                     "Something new.");
    const json_t *own = json_of("schema", SAMPLE, "ODD");
    ck_assert_str_eq(column_of(own, "description"), "Another., What it is called, ");
    ck_assert_str_eq(text_at(row_at(own, 1), "references"), "StringIds");
    ck_assert(is_unknown(row_at(own, 2), "references"));
    const json_t *link =
        row_where(json_of("schema", SAMPLE, " kernel "), "column", "correlationId");
    ck_assert_str_eq(text_at(link, "references"), "CUPTI_ACTIVITY_KIND_RUNTIME");
    assert_contains(text_at(link, "description"), "within one process");
    assert_contains(complaint_of(2, "schema", SAMPLE, "mem"),
                    "could be any of: CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET");
    assert_contains(complaint_of(2, "schema", SAMPLE, "nothing"), "no table 'nothing'");
}

static void check_examples(const char *path)
{
    const json_t *examples = json_of("schema", path, "--show", "examples");
    ck_assert_uint_gt(rows_in(examples), 0);
    for (size_t i = 0; i < rows_in(examples); i++)
        run_well("sql", path, text_at(row_at(examples, i), "query"));
}

TEST(every_example_runs)
{
    sample_write(SAMPLE);
    check_examples(SAMPLE);
}

CORPUS_TEST(the_examples_run_on_the_oldest_schema_and_without_cuda)
{
    check_examples(corpus_path("a100-schema-2020"));
    check_examples(corpus_path("nvtx-only-2022"));
}

TEST(a_query_keeps_each_values_type_and_every_column)
{
    sample_write(SAMPLE);
    const char *query = "\xef\xbb\xbf-- any\r\nSELECT 1 AS a, 2.5 AS a, 'x' AS \"=b\", NULL AS c, "
                        "x'00ff' AS d UNION ALL SELECT 'one', -2, 3, 4, 1e999;\r\n";
    ck_assert_str_eq(output_of("sql", SAMPLE, query, "--format", "csv"),
                     "a,a_2,'=b,c,d\n1,2.5,x,,00FF\none,-2,3,4,\n");
    ck_assert_double_eq(real_at(row_at(json_of("sql", SAMPLE, query + 3), 0), "a_2"), 2.5);
    ck_assert_uint_eq(
        rows_in(json_of("sql", SAMPLE,
                        "SELECT * FROM json_each('[1, 2]'), pragma_table_info('StringIds')")),
        4);
    const char *endless =
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n";
    assert_contains(output_of("sql", SAMPLE, endless), "more rows were left out");
    assert_contains(complaint_of(2, "sql", SAMPLE, "SELECT nope FROM StringIds"),
                    "no such column: nope");
    assert_contains(complaint_of(2, "sql", SAMPLE), "needs a profile, and then QUERY");
    assert_contains(complaint_of(2, "sql", SAMPLE, " ;"), "empty");
}

TEST(a_query_can_neither_change_the_export_nor_reach_another_file)
{
    static const char *const queries[] = {
        "DELETE FROM StringIds",
        "DROP TABLE StringIds",
        "CREATE TEMP TABLE t (a)",
        "ATTACH 'other.db' AS other",
        "VACUUM INTO 'other.db'",
        "VACUUM",
        "PRAGMA writable_schema = ON",
        "PRAGMA journal_mode = WAL",
        "UPDATE sqlite_master SET name = 'x'",
        "SELECT load_extension('./other.db')",
        "SELECT 1; ATTACH 'other.db' AS other",
        "UPDATE StringIds SET value = 'x' RETURNING id",
        "BEGIN",
    };
    sample_write(SAMPLE);
    struct identity before;
    struct identity after;
    ck_assert(identity_read(&before, SAMPLE, &(struct error){0}));
    for (size_t i = 0; i < LENGTH(queries); i++)
        program_expect(2, WORDS("sql", SAMPLE, queries[i]));
    ck_assert(identity_read(&after, SAMPLE, &(struct error){0}) &&
              identity_equals(&before, &after));
    ck_assert_int_ne(access("other.db", F_OK), 0);
}

TEST(the_rank_of_a_query_is_the_rank_and_not_a_files_place)
{
    run_well("demo", "--ranks", "3", "--steps", "3", "-o", "job");
    change_export("job/rank2.sqlite", "INSERT INTO StringIds VALUES (987654, 'two')");
    const char *query = "SELECT value FROM StringIds WHERE id = 987654";
    ck_assert_str_eq(
        column_of(json_of("sql", "job/rank1.sqlite", "job/rank2.sqlite", query, "--rank", "2"),
                  "value"),
        "two");
    ck_assert_uint_eq(
        rows_in(json_of("sql", "job/rank1.sqlite", "job/rank2.sqlite", query, "--rank", "1")), 0);
    assert_contains(
        complaint_of(2, "schema", "job/rank1.sqlite", "job/rank2.sqlite", "--rank", "0"),
        "the ranks are 1-2");
}
