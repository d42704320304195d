/* The page reader, with libsqlite3 as its oracle, and on damaged files. */
#include <fcntl.h>
#include <unistd.h>

#include "input/load.h"
#include "nsys/table.h"
#include "support/inspect.h"
#include "support/program.h"
#include "support/sample.h"
#include "trace/columns.h"

#define PATH "run.sqlite"
#define KERNELS "CUPTI_ACTIVITY_KIND_KERNEL"
#define CALLS "CUPTI_ACTIVITY_KIND_RUNTIME"

static struct profile *load(const char *path, struct load_options options)
{
    struct error error;
    struct profile *profile = input_load(path, NULL, &options, &error);
    ck_assert_msg(profile != NULL, "%s", error.message);
    return profile;
}

/* Frees both. */
static void assert_equal_profiles(struct profile *one, struct profile *other)
{
    vec_columns first = profile_columns(one);
    vec_columns second = profile_columns(other);
    require_equal(first.count, second.count);
    for (size_t i = 0; i < first.count; i++) {
        struct any_vec a = column_get(first.at[i]);
        struct any_vec b = column_get(second.at[i]);
        if (a.count != b.count ||
            (a.count && memcmp(a.at, b.at, a.count * first.at[i].item_size) != 0))
            ck_abort_msg("%s: column %zu", one->path, i);
    }
    require(!memcmp(one->facts.rows, other->facts.rows, sizeof one->facts.rows));
    require(!memcmp(one->facts.odd, other->facts.odd, sizeof one->facts.odd));
    assert_span(one->facts.left_out, other->facts.left_out.start_ns, other->facts.left_out.end_ns);
    vec_free(&first);
    vec_free(&second);
    profile_free(one);
    profile_free(other);
}

static void assert_both_ways_agree(const char *path, struct load_options options)
{
    struct profile *paged = load(path, options);
    options.forces_library = true;
    struct profile *oracle = load(path, options);
    ck_assert_msg(!strcmp(paged->facts.reader.name, "pages"), "%s", paged->facts.reader.reason);
    ck_assert_str_eq(oracle->facts.reader.name, "libsqlite3");
    assert_equal_profiles(paged, oracle);
}

CORPUS_TEST(every_real_export_is_read_from_its_pages_as_libsqlite3_reads_it)
{
    for (const char *const *name = corpus_names; *name; name++)
        assert_both_ways_agree(corpus_path(*name), (struct load_options){.threads = 2});
}

static void run_sql(sqlite3 *database, const char *sql)
{
    if (sqlite3_exec(database, sql, NULL, NULL, NULL) != SQLITE_OK)
        ck_abort_msg("%s: %.200s", sqlite3_errmsg(database), sql);
}

struct generator {
    struct random random;
    int page_size;
};

/* any() in SQL: a value of any serial type. A few are long enough for overflow pages. */
static void any_value(sqlite3_context *call, int count, sqlite3_value **values)
{
    static const char *const texts[] = {"",
                                        "12",
                                        " 7 ",
                                        "1e3",
                                        "-2.5",
                                        "3 apples",
                                        "0x10",
                                        "pear",
                                        "99999999999999999999",
                                        "mm, seq = 1, op_id = 2"};
    static const double reals[] = {3, -0.5, 1e300, 4e15, 1.0 / 3};
    struct generator *generator = sqlite3_user_data(call);
    struct random *random = &generator->random;
    int64_t choice = random_between(random, 0, 39);
    (void)count, (void)values;
    if (choice < 18) {
        int64_t bits =
            random_between(random, 0, INT32_MAX) << 32 | random_between(random, 0, INT32_MAX);
        sqlite3_result_int64(call, (choice % 2 ? bits : ~bits) >> random_between(random, 0, 63));
    } else if (choice < 22) {
        sqlite3_result_double(call, reals[random_between(random, 0, LENGTH(reals) - 1)]);
    } else if (choice < 28) {
        sqlite3_result_text(call, texts[random_between(random, 0, LENGTH(texts) - 1)], -1, NULL);
    } else if (choice < 31) {
        int longest = random_between(random, 0, 9) ? 90 : 3 * generator->page_size;
        int size = (int)random_between(random, 0, longest);
        char *bytes = memory_zeroed((size_t)size, 1);
        for (int i = 0; i < size; i++)
            bytes[i] = (char)('0' + (i * 7 + size) % 71);
        if (choice % 2)
            sqlite3_result_text(call, bytes, size, free);
        else
            sqlite3_result_blob(call, bytes, size, free);
    }
}

enum { SEEDS = 8 };

/* The seed picks the page size, the reserved bytes and the kind of auto-vacuum. */
static sqlite3 *begin_database(struct generator *generator, unsigned seed)
{
    sqlite3 *database = NULL;
    int reserved = seed % 3 == 1 ? 0 : 32 - (int)seed;
    *generator = (struct generator){random_seeded(seed), 512 << seed % SEEDS};
    unlink(PATH);
    require_equal(sqlite3_open(PATH, &database), SQLITE_OK);
    sqlite3_create_function(database, "any", 0, SQLITE_UTF8, generator, any_value, NULL, NULL);
    run_sql(database, kept(memory_format("PRAGMA page_size = %d", generator->page_size)));
    sqlite3_file_control(database, "main", SQLITE_FCNTL_RESERVE_BYTES, &reserved);
    run_sql(database, kept(memory_format("PRAGMA auto_vacuum = %u; PRAGMA journal_mode = OFF;"
                                         "PRAGMA synchronous = OFF; BEGIN",
                                         seed % 3)));
    return database;
}

static void end_database(sqlite3 *database, unsigned seed)
{
    run_sql(database, seed % 4 == 3 ? "COMMIT; VACUUM" : "COMMIT");
    require_equal(sqlite3_close(database), SQLITE_OK);
}

#define UP_TO(last) \
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < " #last ") "

/* A conversion may change a value's type. From sqlite3_value_dup(), a copy could not be converted.
 */
static sqlite3_value *copy_of(sqlite3_value *value)
{
    static sqlite3 *database;
    static sqlite3_stmt *echo;
    if (!echo && sqlite3_open(":memory:", &database) == SQLITE_OK)
        sqlite3_prepare_v2(database, "SELECT ?1", -1, &echo, NULL);
    sqlite3_reset(echo);
    sqlite3_bind_value(echo, 1, value);
    require_equal(sqlite3_step(echo), SQLITE_ROW);
    return sqlite3_column_value(echo, 0);
}

static void assert_same_value(const struct record *record, size_t column, sqlite3_value *value)
{
    sqlite3_value *copy = copy_of(value);
    int type = sqlite3_value_numeric_type(copy);
    int64_t number = 0;
    require_equal(record_number(record, column, &number),
                  type == SQLITE_INTEGER || type == SQLITE_FLOAT);
    require_equal(number, sqlite3_value_int64(copy));
    require_equal(record_is_null(record, column), type == SQLITE_NULL);
    require_equal(record->filled >> column & 1, type != SQLITE_NULL);
    require_equal(record_integer(record, column, 0), sqlite3_value_int64(value));
    require(record_real(record, column) == sqlite3_value_double(value));
    size_t size = 0;
    const char *bytes = record_bytes(record, column, &size);
    const void *expected = sqlite3_value_blob(value);
    require_equal(size, sqlite3_value_bytes(value));
    require(!size || !memcmp(bytes, expected, size));
}

static void compare_with_query(void *query, const struct record *record)
{
    require_equal(sqlite3_step(query), SQLITE_ROW);
    for (int i = 0; i < sqlite3_column_count(query); i++)
        assert_same_value(record, (size_t)i, sqlite3_column_value(query, i));
}

static void assert_table_is_as_selected(const char *name, const char *columns, bool forces_library)
{
    struct error error;
    struct page_file file;
    struct database database;
    struct table table;
    require(page_file_open(&file, PATH, PATH, &error) &&
            database_open(&database, PATH, PATH, &error));
    table_open(&table, &database, &file, name, columns, forces_library);
    require_equal(table.declined != NULL, forces_library);
    sqlite3_stmt *query = database_select(&database, name, columns);
    struct table_cursor cursor = {.table = &table, .take = compare_with_query, .context = query};
    bool is_read = table_cover(&table, INT64_MIN, INT64_MAX, &error);
    for (size_t chunk = 0; is_read && chunk < table.chunks; chunk++)
        is_read = table_read_chunk(&cursor, chunk, &error);
    ck_assert_msg(is_read, "%s", error.message);
    require(!database_step(&database, query));
    table_cursor_close(&cursor);
    table_free(&table);
    database_close(&database);
    page_file_close(&file);
}

TEST(each_value_is_what_sqlite_selects_whatever_the_page_size_types_and_history)
{
    static const char *const keys[] = {"INTEGER PRIMARY KEY", "INTEGER PRIMARY KEY DESC", "INT"};
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        struct generator generator;
        sqlite3 *database = begin_database(&generator, seed);
        struct buffer sql = buffer_of("CREATE TABLE t (a, b INTEGER, c REAL, unwanted");
        /* The header of such a wide row is longer than the decoder remembers. */
        for (int i = 0; seed % 4 == 2 && i < 130; i++)
            buffer_format(&sql, ", filler%d", i);
        buffer_format(&sql, ", id %s, d TEXT, e FLOATING POINT);", keys[seed % 3]);
        run_sql(database, kept(buffer_take(&sql)));
        run_sql(database,
                UP_TO(90) "INSERT INTO t (a, b, c, unwanted, id, d, e) SELECT any(), any(),"
                          " any(), any(), (i * 37 % 91 - 45) << i % 2 * 56, any(), any() FROM n "
                          "WHERE i != 80;"
                          "ALTER TABLE t ADD COLUMN f DOUBLE DEFAULT -3; ALTER TABLE t ADD COLUMN "
                          "g DEFAULT 8;"
                          "ALTER TABLE t ADD COLUMN h;" UP_TO(
                              30) "INSERT INTO t (a, id, f, g, h) SELECT any(), 99 + i, any(), "
                                  "any(), any() FROM n;"
                                  "DELETE FROM t WHERE id % 5 = 0; UPDATE t SET a = any() WHERE id "
                                  "% 7 = 0");
        end_database(database, seed);
        assert_table_is_as_selected("t", "h e id - d c b a g f", false);
        if (seed < 2)
            assert_table_is_as_selected("t", "h e id - d c b a g f", true);
    }
}

TEST(a_row_of_any_length_around_the_limits_of_a_page_is_read_whole)
{
    struct generator generator;
    sqlite3 *database = begin_database(&generator, 0);
    run_sql(
        database,
        "CREATE TABLE t (a, b);" UP_TO(
            560) "INSERT INTO t SELECT substr(printf('%.*c', 1000, 'x') || i, -400 - i), i FROM n");
    end_database(database, 0);
    assert_table_is_as_selected("t", "a b", false);
}

#define RARELY(usual) "iif(i % 9, " #usual ", any())"

static void write_export(unsigned seed)
{
    struct generator generator;
    sqlite3 *database = begin_database(&generator, seed);
    /* clang-format off */
    run_sql(database,
        "CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value);"
        "INSERT INTO StringIds VALUES (1, 'gemm'), (2, 'cudaLaunchKernel'), (3, 'step');"
        "CREATE TABLE " KERNELS " (start, end REAL, deviceId, streamId, globalPid, demangledName,"
        " correlationId INTEGER PRIMARY KEY);"
        "CREATE TABLE " CALLS " (start TEXT, end, globalTid, correlationId, nameId);"
        "CREATE TABLE NVTX_EVENTS (start, end, eventType, text, globalTid, color,"
        " doubleValue REAL);"
        UP_TO(150) "INSERT INTO " KERNELS " SELECT " RARELY(i * 100 + 50) ", i * 100 + 90, i % 2, "
        RARELY(7) ", 1 << 24, " RARELY(1) ", i FROM n;"
        UP_TO(150) "INSERT INTO " CALLS " SELECT i * 100 + 5, " RARELY(i * 100 + 9) ", 1 << 24, "
        RARELY(i) ", 2 FROM n;"
        UP_TO(150) "INSERT INTO NVTX_EVENTS SELECT i * 100, " RARELY(i * 100 + 20) ", "
        RARELY(59) ", any(), 1 << 24, " RARELY(NULL) ", " RARELY(NULL) " FROM n;"
        "ALTER TABLE " KERNELS " ADD COLUMN gridX DEFAULT 4;"
        "ALTER TABLE NVTX_EVENTS ADD COLUMN textId;"
        "UPDATE NVTX_EVENTS SET textId = 3 WHERE rowid % 11 = 0;"
        "DELETE FROM " CALLS " WHERE rowid BETWEEN 40 AND 90");
    /* clang-format on */
    end_database(database, seed);
}

TEST(a_generated_export_gives_one_profile_either_way_whole_or_in_part)
{
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        write_export(seed);
        assert_both_ways_agree(
            PATH, (struct load_options){.threads = 2, .partial = seed % 2, .window = {3000, 9000}});
    }
}

TEST(a_part_that_skips_chunks_has_the_work_of_its_calls_and_the_counts_of_the_whole)
{
    struct fixture fixture;
    fixture_open(&fixture, PATH);
    /* Each kernel runs 500 µs after its call, and the rows of the two lie in different chunks. */
    fixture_sql(&fixture, "%s",
                "ALTER TABLE " KERNELS " ADD COLUMN padding;" UP_TO(
                    900) "INSERT INTO " KERNELS " (start, end, deviceId, streamId, correlationId,"
                         " globalPid, padding) SELECT (i + 500) * 1000, (i + 500) * 1000 + 9, 0,"
                         " nullif(7, i), i, 1 << 24, zeroblob(1800) FROM n;" UP_TO(
                             900) "INSERT INTO " CALLS " (start, end, globalTid, correlationId)"
                                  " SELECT i * 1000, i * 1000 + 9, 1 << 24, i FROM n");
    fixture_close(&fixture);
    struct load_options options = {.threads = 3, .partial = true, .window = {750000, 760000}};
    struct profile *part = load(PATH, options);
    uint32_t late = 0;
    for (uint32_t id = 0; id < part->facts.role_end[ROLE_WORK]; id++)
        late += event_span((struct event){part, id}).start_ns >= 1250000;
    require_equal(late, 10);
    require_equal(part->facts.rows[EVENT_KERNEL], 900);
    require_equal(part->facts.odd[ODD_NO_STREAM], 1);
    require_equal(part->facts.left_out.end_ns, 1400009);
    profile_free(part);
    options.samples_whole = true;
    assert_both_ways_agree(PATH, options);
}

TEST(a_table_that_the_page_reader_declines_is_read_by_libsqlite3_with_the_reason)
{
    static const char *const cases[][3] = {
        {"PRAGMA encoding = 'UTF-16be';", ")", "UTF-16"},
        {"", ", PRIMARY KEY (end)) WITHOUT ROWID", "NVTX_EVENTS is a WITHOUT ROWID table"},
        {"", ", twice AS (2 * start), color)", "NVTX_EVENTS has a generated column"},
        {"", ", color DEFAULT '12')", "NVTX_EVENTS has a default that is not an integer"},
        {"PRAGMA journal_mode = WAL;", ")", "-wal"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        sqlite3 *writer = NULL;
        unlink(PATH);
        sqlite3_open(PATH, &writer);
        run_sql(
            writer,
            kept(memory_format(
                "PRAGMA synchronous = OFF; %s CREATE TABLE NVTX_EVENTS (start, end, eventType, "
                "text%s;"
                "INSERT INTO NVTX_EVENTS (start, end, eventType, text) VALUES (3, 8, 59, 'étape')",
                cases[i][0], cases[i][1])));
        struct profile *profile = load(PATH, (struct load_options){0});
        ck_assert_str_eq(profile->facts.reader.name, "libsqlite3");
        assert_contains(profile->facts.reader.reason, cases[i][2]);
        assert_span(event_span(event_named(profile, "étape")), 3, 8);
        profile_free(profile);
        sqlite3_close(writer);
    }
}

TEST(info_says_how_the_events_were_read_also_from_the_cache)
{
    sample_write(SAMPLE);
    ck_assert_str_eq(text_at(json_of("info", SAMPLE), "reader"), "pages");
    change_export(SAMPLE, "ALTER TABLE NVTX_EVENTS ADD COLUMN twice AS (2 * start)");
    for (int open = 0; open < 2; open++) {
        const json_t *info = json_of("info", SAMPLE);
        ck_assert_str_eq(text_at(info, "reader"), "libsqlite3");
        assert_contains(text_at(info, "reader_reason"), "generated column");
    }
}

/* An export of small pages, whose ranges have a tree of three levels and one long name. */
struct victim {
    int descriptor;
    uint32_t root;
    uint32_t twig; /* the root's first child */
    uint32_t leaf; /* the twig's first child */
    uint32_t overflow;
};

enum {
    PAGE = 512,
    CELL_COUNT_AT = 3,
    LAST_CHILD_AT = 8,
    LEAF_CELLS_AT = 8,
    INTERIOR_CELLS_AT = 12
};

static uint32_t peek(const struct victim *victim, uint32_t page, uint32_t at, size_t size)
{
    uint8_t bytes[4] = {0};
    require_equal(pread(victim->descriptor, bytes + 4 - size, size, (off_t)(page - 1) * PAGE + at),
                  size);
    return big_endian_32(bytes);
}

static void poke(const struct victim *victim, uint32_t page, uint32_t at, size_t size,
                 uint32_t value)
{
    uint32_t bytes = htobe32(value);
    require_equal(
        pwrite(victim->descriptor, (char *)&bytes + 4 - size, size, (off_t)(page - 1) * PAGE + at),
        size);
}

static uint32_t cell_of(const struct victim *victim, uint32_t page, uint32_t cells_at,
                        uint32_t index)
{
    return peek(victim, page, cells_at + 2 * index, 2);
}

static struct victim write_victim(void)
{
    struct generator generator;
    sqlite3 *database = begin_database(&generator, 0);
    run_sql(database,
            "CREATE TABLE NVTX_EVENTS (start, end, eventType, text);"
            "CREATE TABLE OSRT_API (start, end, globalTid, nameId);" UP_TO(
                400) "INSERT INTO NVTX_EVENTS SELECT i, i + 1, 59, printf('%.*c', 100, 'x') FROM n;"
                     "INSERT INTO NVTX_EVENTS VALUES (1, 2, 59, printf('%.*c', 1400, 'y'))");
    end_database(database, 0);
    struct victim victim = {open(PATH, O_RDWR | O_CLOEXEC), .root = 2};
    victim.twig =
        peek(&victim, victim.root, cell_of(&victim, victim.root, INTERIOR_CELLS_AT, 0), 4);
    victim.leaf =
        peek(&victim, victim.twig, cell_of(&victim, victim.twig, INTERIOR_CELLS_AT, 0), 4);
    for (victim.overflow = 4; peek(&victim, victim.overflow, 4, 4) != 0x79797979;)
        victim.overflow++;
    return victim;
}

static void assert_refused_as(const char *fault)
{
    struct error error;
    require(!input_load(PATH, NULL, &(struct load_options){.threads = 2}, &error));
    require_equal(error.kind, ERROR_FAILED);
    assert_contains(error.message, "is corrupt: page");
    assert_contains(error.message, fault);
}

TEST(each_kind_of_damage_is_refused_with_its_page_and_its_cause)
{
    struct victim victim = write_victim();
    uint32_t first_child = cell_of(&victim, victim.twig, INTERIOR_CELLS_AT, 0);
    uint32_t second_child = cell_of(&victim, victim.twig, INTERIOR_CELLS_AT, 1);
    uint32_t row = cell_of(&victim, victim.leaf, LEAF_CELLS_AT, 1);
    uint32_t rows = peek(&victim, victim.leaf, CELL_COUNT_AT, 2);
    const struct {
        uint32_t page;
        uint32_t at;
        uint32_t size;
        uint32_t value;
        const char *fault;
    } cases[] = {
        {victim.twig, LAST_CHILD_AT, 4, victim.root, "wrong type"},
        {victim.root, LAST_CHILD_AT, 4, victim.root, "out of order"},
        {victim.twig, second_child, 4, victim.leaf, "used twice"},
        {victim.twig, second_child, 4, 1 << 20, "no table can have it"},
        {victim.twig, second_child, 4, 1, "no table can have it"},
        {victim.twig, first_child + 4, 1, 1, "out of order"},
        {victim.twig, CELL_COUNT_AT, 2, 3, "do not add up"},
        {victim.leaf, 0, 1, 10, "wrong type"},
        {victim.leaf, 1, 2, PAGE - 1, "free space"},
        {victim.leaf, CELL_COUNT_AT, 2, rows - 1, "do not add up"},
        {victim.leaf, CELL_COUNT_AT, 2, 300, "more cells than room"},
        {victim.leaf, CELL_COUNT_AT, 2, 0, "is empty"},
        {victim.leaf, LEAF_CELLS_AT, 2, PAGE, "outside its bounds"},
        {victim.leaf, cell_of(&victim, victim.leaf, LEAF_CELLS_AT, 0), 1, 127,
         "outside its bounds"},
        {victim.leaf, row + 1, 1, 1, "out of order"},
        {victim.leaf, row + 3, 1, 6, "malformed row"},
        {victim.leaf, row + 2, 1, 126, "malformed row"},
        {victim.overflow, 0, 4, victim.overflow, "used twice"},
        {victim.overflow, 0, 4, 0, "too early"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        uint32_t sound = peek(&victim, cases[i].page, cases[i].at, cases[i].size);
        poke(&victim, cases[i].page, cases[i].at, cases[i].size, cases[i].value);
        assert_refused_as(cases[i].fault);
        poke(&victim, cases[i].page, cases[i].at, cases[i].size, sound);
    }
    profile_free(load(PATH, (struct load_options){0}));
    close(victim.descriptor);
    change_export(PATH,
                  "PRAGMA writable_schema = ON; UPDATE sqlite_master SET rootpage = %u"
                  " WHERE name = 'OSRT_API'",
                  victim.leaf);
    assert_contains(complaint_of(3, "info", PATH), "is used twice");
}

TEST(a_schema_row_that_claims_gigabytes_is_damage_and_no_lack_of_memory)
{
    enum { FILE_HEADER = 100 };
    struct victim victim = write_victim();
    uint32_t row = cell_of(&victim, 1, FILE_HEADER + LEAF_CELLS_AT, 0);
    for (uint32_t at = 0; at < 14; at++)
        poke(&victim, 1, row + at, 1, 0xFF);
    close(victim.descriptor);
    assert_contains(complaint_of(3, "info", PATH), "is corrupt");
}

static void skip_record(void *context, const struct record *record)
{
    (void)context, (void)record;
}

TEST(a_file_that_is_written_to_shrinks_or_is_replaced_under_the_reader_is_noticed)
{
    struct victim victim = write_victim();
    struct error error;
    struct page_file file;
    struct record_plan plan = {.rowid_field = NO_FIELD};
    vec_leaves leaves = {0};
    require(page_file_open(&file, PATH, PATH, &error));
    require(btree_list_leaves(&file, victim.root, INT64_MIN, INT64_MAX, &leaves, &error));
    require(page_file_check_unchanged(&file, &error));

    require_equal(futimens(victim.descriptor, (struct timespec[]){{1, 0}, {1, 0}}), 0);
    require(!page_file_check_unchanged(&file, &error));
    assert_contains(error.message, "was written to");

    struct btree_reader *reader = btree_reader_new(&file, &plan);
    require_equal(ftruncate(victim.descriptor, (off_t)20 * PAGE), 0);
    require_equal(btree_read_leaves(reader, &leaves, 0, leaves.count, skip_record, NULL, &error),
                  -1);
    assert_contains(error.message, "it shrank");

    sample_write(SAMPLE ".new");
    require_equal(rename(SAMPLE ".new", PATH), 0);
    require(!page_file_check_unchanged(&file, &error));
    assert_contains(error.message, "was replaced");
    btree_reader_free(reader);
    vec_free(&leaves);
    page_file_close(&file);
    close(victim.descriptor);
}
