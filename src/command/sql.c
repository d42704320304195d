#include "command/registry.h"
#include "sql_file.h"

struct answer {
    struct result *result;
    VEC(struct value) row;
    bool has_more;
};

static void take_column(void *context, const char *name)
{
    struct answer *answer = context;
    result_add_column(answer->result, name, VALUE_ANY);
    vec_push(&answer->row, UNKNOWN);
}

static bool take_row(void *context, const struct query_cell *cells)
{
    static const enum value_type types[] = {
        [CELL_INTEGER] = VALUE_ID, [CELL_REAL] = VALUE_REAL, [CELL_TEXT] = VALUE_TEXT};
    struct answer *answer = context;
    answer->has_more = answer->result->row_count == answer->result->limit;
    if (answer->has_more)
        return false;
    for (size_t i = 0; i < answer->row.count; i++) {
        const struct query_cell *cell = &cells[i];
        answer->row.at[i] = cell->type == CELL_INTEGER ? value_of(cell->integer)
                            : cell->type == CELL_REAL  ? value_of_real(cell->real)
                                                       : value_of_text(cell->text);
        answer->row.at[i].type = (uint8_t)types[cell->type];
    }
    result_add_row(answer->result, answer->row.at, NULL);
    return !answer->result->stopped;
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    struct export_file *file = sql_file_open(request, result, error);
    struct answer answer = {.result = result};
    bool ran = file && query_run(file, request_text(request, "query", ""),
                                 (struct query_reader){take_column, take_row, &answer}, error);
    if (answer.has_more)
        result_note(result, "more rows were left out; --limit 0 gives all");
    else if (ran && !result->row_count)
        result_note(result, "the query gave no rows");
    vec_free(&answer.row);
    export_close(file);
    return ran;
}

static const struct parameter parameters[] = {
    {"query", PARAMETER_LAST_WORD, "QUERY",
     .help = "one SELECT, in quotes; see schema --show examples"},
    FILE_RANK_PARAMETER,
    {0},
};

const struct command sql_command = {
    .name = "sql",
    .shown_to = FRONT_MCP,
    .summary = "run one read-only SQL query on the export",
    .group = GROUP_LOOK,
    .advice = "Read-only SQLite. Call schema first, and prefer a report where one fits.",
    .effect = EFFECT_READS,
    .input = INPUT_SESSION,
    .parameters = parameters,
    .run = run,
};
