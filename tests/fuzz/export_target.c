/* The loader and the analyses. An input is a list of edits to the small export in export.sql. */
#include <inttypes.h>
#include <sqlite3.h>
#include <stdio.h>

#include "base/file.h"
#include "fuzz.h"

struct edit {
    uint8_t action;
    uint8_t column; /* among those of all tables */
    uint8_t rows;
    uint8_t kind;
    uint8_t value[4];
};

static const char *const uses[] = {
    "info",
    "doctor",
    "diagnose",
    "tree",
    "tree --merge",
    "search e",
    "report summary",
    "report iterations",
    "report gaps",
    "report gaps --by range",
    "report critical --by range",
    "report critical --iteration last",
    "whatif --regex --scale .=0.5",
    "whatif --regex --scale gpu:.=1000 --span",
    "report overlap --by iteration",
    "report kernels",
    "report nvtx",
    "report nccl",
    "report ranks small.sqlite",
    "report copies",
    "report syncs",
    "report launches",
    "report calls",
    "report calls --kind os --by caller",
    "report samples --idle",
    "report samples --python --by process",
    "report memory",
    "export folded --samples -o out.txt",
    "diff small.sqlite --by function",
    "render --keys 'b s s S s Down Enter'",
    "report metrics",
    "report mfu --flops 1e12 --peak-tflops 989",
    "report cuda_gpu_kern_sum",
    "report cuda_api_sum",
    "report cuda_gpu_mem_size_sum",
    "report nvtx_sum",
    "report nvtx_gpu_proj_sum",
    "report nvtx_kern_sum",
    "report cuda_kern_exec_sum",
    "report kernels --iteration 1 --filter e",
    "report overlap --partial --trim 0.01 0.03",
    "diff small.sqlite",
    "lanes --window 0 1",
    "export perfetto -o out.json",
    "export csv -o out.csv",
    "export html -o out.html",
    "export sqlite -o out.sqlite",
    "render --keys 'Down Down Tab Enter q f o + + - 0 G'",
    "render --keys 'O i Down q W q t Right Down v'",
    "render small.sqlite --keys 'M Right Enter'",
};

static void add_value(struct buffer *sql, const struct edit *edit, const char *column)
{
    static const char *const odd[] = {"NULL",
                                      "''",
                                      "'text'",
                                      "1e308",
                                      "-1e308",
                                      "9e999",
                                      "0.5",
                                      "x''",
                                      "x'ff001b5b324a'",
                                      "'-0'",
                                      "zeroblob(99)",
                                      "'a, seq = 99999999999999999999'",
                                      "'RANK=99999999999'"};
    int32_t number = 0;
    memcpy(&number, edit->value, sizeof number);
    switch (edit->kind % 6) {
    case 0:
        buffer_add(sql, odd[edit->value[0] % LENGTH(odd)]);
        break;
    case 1:
        buffer_format(sql, "%d", edit->value[0]);
        break;
    case 2:
        buffer_format(sql, "%s + %" PRId32, column, number);
        break;
    case 3:
        buffer_format(sql, "%s + %" PRId64, column, fuzz_edge(edit->value[0]));
        break;
    case 4:
        buffer_format(sql, "%s * %d", column, number >> edit->value[0] % 32);
        break;
    default:
        buffer_format(sql, "%" PRId64, fuzz_edge(edit->value[0]));
    }
}

/*
 * Stretches or moves all events alike, so that they stay a profile and only its sums are extreme.
 */
static void add_move(struct buffer *sql, const struct edit *edit)
{
    static const char *const tables[] = {"NVTX_EVENTS", "OSRT_API", "CUPTI_ACTIVITY_KIND_KERNEL",
                                         "CUPTI_ACTIVITY_KIND_MEMCPY",
                                         "CUPTI_ACTIVITY_KIND_RUNTIME"};
    int64_t factor = edit->kind % 2 ? 1 : ((int64_t)edit->value[1] + 1) << edit->value[2] % 29;
    int64_t shift = edit->kind % 4 ? fuzz_edge(edit->value[0]) : 0;
    for (size_t i = 0; i < LENGTH(tables); i++)
        buffer_format(sql,
                      "UPDATE %s SET start = start * %" PRId64 " + %" PRId64
                      ", end = end * %" PRId64 " + %" PRId64 ";\n",
                      tables[i], factor, shift, factor, shift);
}

static void add_edit(struct buffer *sql, const struct edit *edit, const char *table,
                     const char *column)
{
    enum { DROP_COLUMN, DROP_TABLE, DELETE, REPEAT, MOVE, MOVE_TOO, ACTIONS = 32 };
    switch (edit->action % ACTIONS) {
    case DROP_COLUMN:
        buffer_format(sql, "ALTER TABLE %s DROP COLUMN %s", table, column);
        return;
    case DROP_TABLE:
        buffer_format(sql, "DROP TABLE %s", table);
        return;
    case MOVE:
    case MOVE_TOO:
        add_move(sql, edit);
        return;
    case DELETE:
        buffer_format(sql, "DELETE FROM %s", table);
        break;
    case REPEAT:
        buffer_format(sql, "INSERT INTO %s SELECT * FROM %s", table, table);
        break;
    default:
        buffer_format(sql, "UPDATE %s SET %s = ", table, column);
        add_value(sql, edit, column);
    }
    if (edit->rows % 2)
        buffer_format(sql, " WHERE rowid = 1 + %d %% (SELECT count(*) FROM %s)", edit->rows / 2,
                      table);
    else
        buffer_format(sql, " WHERE rowid < 300 AND rowid %% %d = 0", edit->rows / 2 % 3 + 1);
}

static sqlite3 *open_copy(void)
{
    struct buffer small = fuzz_read("small.sqlite");
    sqlite3 *database = NULL;
    fuzz_write("input.sqlite", small.at, small.count);
    buffer_free(&small);
    sqlite3_open("input.sqlite", &database);
    sqlite3_exec(database, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF", NULL, NULL, NULL);
    return database;
}

/* The first byte picks the command. */
void fuzz_export(const uint8_t *bytes, size_t size)
{
    static char **names;
    static int count;
    if (!size)
        return;
    sqlite3 *database = open_copy();
    /* Times are listed four times, to be picked more often. */
    if (!names)
        sqlite3_get_table(
            database,
            "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c,"
            " (VALUES (0), (1), (2), (3)) WHERE NOT column1 OR c.name IN ('start', 'end')",
            &names, &count, NULL, NULL);
    fuzz_require(count > 0 && count <= UINT8_MAX + 1, "a byte can pick any column");
    struct edit edit;
    for (size_t at = 1; at + sizeof edit <= size; at += sizeof edit) {
        memcpy(&edit, bytes + at, sizeof edit);
        char **pair = names + 2 * (size_t)(edit.column % count + 1);
        struct buffer sql = {0};
        add_edit(&sql, &edit, pair[0], pair[1]);
        fprintf(stderr, "%s;\n", sql.at);
        sqlite3_exec(database, sql.at, NULL, NULL, NULL);
        buffer_free(&sql);
    }
    sqlite3_close(database);
    fuzz_command("%s input.sqlite --no-cache --threads 1", uses[*bytes % LENGTH(uses)]);
    file_remove_tree("input.sqlite.nsyscope");
    file_remove_tree("small.sqlite.nsyscope");
}
