#include "base/text.h"
#include "command/registry.h"
#include "sql_file.h"

enum { SHOW_TABLES, SHOW_COLUMNS, SHOW_LINKS, SHOW_EXAMPLES };

static const struct column table_columns[] = {
    {"table", "name", VALUE_TEXT, false},        {"rows", "rows", VALUE_COUNT, false},
    {"description", "holds", VALUE_TEXT, false}, {.key = "columns", .type = VALUE_TEXT},
    {.key = "references", .type = VALUE_TEXT},
};

static const struct column column_columns[] = {
    {"table", "table", VALUE_TEXT, false},
    {"column", "name", VALUE_TEXT, false},
    {"type", "type", VALUE_TEXT, false},
    {"description", "holds", VALUE_TEXT, false},
    {NULL, "refers to", VALUE_TEXT, false},
    {.key = "references", .type = VALUE_TEXT},
    {.key = "referenced_column", .type = VALUE_TEXT},
};

static const struct column link_columns[] = {
    {"table", "name", VALUE_TEXT, false},
    {"column", "column", VALUE_TEXT, false},
    {"references", "refers to", VALUE_TEXT, false},
    {"referenced_column", "column", VALUE_TEXT, false},
};

static const struct column example_columns[] = {
    {"title", "name", VALUE_TEXT, false},
    {.key = "table", .type = VALUE_TEXT},
    {"query", "query", VALUE_TEXT, false},
};

static void add_table(struct result *result, const struct schema_table *table)
{
    struct buffer names = {0};
    struct buffer links = {0};
    vec_each (column, &table->columns) {
        buffer_add_item(&names, ", ", column->name);
        if (column->table)
            buffer_format(&links, "%s%s -> %s(%s)", links.count ? ", " : "", column->name,
                          column->table, column->column);
    }
    const struct value row[LENGTH(table_columns)] = {
        value_of_text(table->name),
        value_of(table->rows),
        value_of_text(table->description ? table->description : ""),
        value_of_text(buffer_text(&names)),
        value_of_text(buffer_text(&links)),
    };
    result_add_row(result, row, NULL);
    buffer_free(&names);
    buffer_free(&links);
}

static void add_columns(struct result *result, const struct schema_table *table, bool links_only)
{
    vec_each (column, &table->columns) {
        char *link = column->table ? memory_format("%s(%s)", column->table, column->column)
                                   : memory_text("");
        const struct value row[LENGTH(column_columns)] = {
            value_of_text(table->name),
            value_of_text(column->name),
            value_of_text(column->type),
            value_of_text(column->description ? column->description : ""),
            value_of_text(link),
            value_of_text(column->table),
            value_of_text(column->column),
        };
        if (!links_only)
            result_add_row(result, row, NULL);
        else if (column->table)
            result_add_row(result, (const struct value[]){row[0], row[1], row[5], row[6]}, NULL);
        free(link);
    }
}

/* Finds the table with that name; else the only one whose name ends in it, or contains it. */
static const struct schema_table *find_table(const struct schema *schema, const char *name,
                                             struct error *error)
{
    const struct schema_table *found = NULL;
    const struct schema_table *ending = NULL;
    struct buffer candidates = {0};
    size_t parts = 0;
    size_t endings = 0;
    vec_each (table, &schema->tables) {
        const char *part = strcasestr(table->name, name);
        if (!part)
            continue;
        parts++;
        found = table;
        buffer_add_item(&candidates, ", ", table->name);
        if (strlen(part) == strlen(name) && endings != SIZE_MAX) {
            ending = table;
            endings = part == table->name ? SIZE_MAX : endings + 1;
        }
    }
    found = endings == 1 || endings == SIZE_MAX ? ending : parts == 1 ? found : NULL;
    if (!found && parts)
        error_set(error, ERROR_USAGE, "'%s' could be any of: %s", name, candidates.at);
    else if (!found)
        error_set(error, ERROR_USAGE,
                  "the export has no table '%s', and no file has that name; schema alone lists its "
                  "tables",
                  name);
    buffer_free(&candidates);
    return found;
}

static void add_examples(struct result *result, const struct schema *schema,
                         const struct schema_table *only, bool as_notes)
{
    vec_each (example, &schema->examples) {
        if (only && !text_same(example->table, only->name))
            continue;
        if (as_notes)
            result_note(result, "%s: %s", example->title, example->sql);
        else
            result_add_row(result,
                           (const struct value[]){value_of_text(example->title),
                                                  value_of_text(example->table),
                                                  value_of_text(example->sql)},
                           NULL);
    }
}

static void add_rows(struct result *result, const struct schema *schema,
                     const struct schema_table *only, int64_t show)
{
    if (show == SHOW_EXAMPLES) {
        result_set_columns(result, example_columns, LENGTH(example_columns));
        add_examples(result, schema, only, false);
        return;
    }
    if (show == SHOW_TABLES)
        result_set_columns(result, table_columns, LENGTH(table_columns));
    else if (show == SHOW_LINKS)
        result_set_columns(result, link_columns, LENGTH(link_columns));
    else
        result_set_columns(result, column_columns, LENGTH(column_columns));
    if (only && show == SHOW_COLUMNS)
        result_hide_column(result, "table");
    vec_each (table, &schema->tables) {
        if (only && table != only)
            continue;
        if (show == SHOW_TABLES)
            add_table(result, table);
        else
            add_columns(result, table, show == SHOW_LINKS);
    }
    if (only && show == SHOW_COLUMNS) {
        result_note(result, "%s has %s. %s", only->name, number_of(only->rows, "row").text,
                    only->description ? only->description : "");
        add_examples(result, schema, only, true);
    } else if (show == SHOW_TABLES) {
        result_note(result, "name a TABLE for its columns, or --show columns, links or examples");
    }
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    const char *name = request_text(request, "table", NULL);
    int64_t show = request_integer(request, "show", name ? SHOW_COLUMNS : SHOW_TABLES);
    struct export_file *file = sql_file_open(request, result, error);
    struct schema schema = {0};
    const struct schema_table *only = NULL;
    bool read = file && schema_read(&schema, file, show == SHOW_TABLES || name, error) &&
                (!name || (only = find_table(&schema, request_trimmed(request, "table"), error)));
    if (read)
        add_rows(result, &schema, only, show);
    schema_free(&schema);
    export_close(file);
    return read;
}

static const struct parameter parameters[] = {
    {"table", PARAMETER_LAST_WORD, "TABLE", .is_optional = true,
     .help = "show only this table; part of its name is enough"},
    {"show", PARAMETER_CHOICE, .choices = CHOICES("tables", "columns", "links", "examples"),
     .help = "what to list"},
    FILE_RANK_PARAMETER,
    {0},
};

const struct command schema_command = {
    .name = "schema",
    .summary = "list the export's tables, columns and example queries",
    .group = GROUP_LOOK,
    .effect = EFFECT_READS,
    .input = INPUT_SESSION,
    .parameters = parameters,
    .run = run,
};
