/* An export describes its tables in comments in their CREATE statements, which SQLite keeps. */
#include <ctype.h>
#include <strings.h>

#include "base/text.h"
#include "export_file.h"
#include "schema_words.h"

/* The comment on the line that starts with `word`; or for "", the first on a line of its own. */
static char *comment_for(const char *create, const char *word)
{
    size_t length = strlen(word);
    for (const char *line = strchr(create, '\n'); line; line = strchr(line + 1, '\n')) {
        const char *start = line + 1 + strspn(line + 1, " \t");
        size_t room = strcspn(start, "\n");
        const char *comment = memmem(start, room, "--", 2);
        bool is_its = length
                          ? !strncmp(start, word, length) && isspace((unsigned char)start[length])
                          : comment == start;
        if (is_its && comment)
            return memory_text_part(comment + 2, (size_t)(start + room - comment) - 2);
        if (!length && room)
            break;
    }
    return NULL;
}

static char *description_or(const char *own, const char *otherwise)
{
    char *trimmed = text_trimmed(own ? own : "");
    if (!*trimmed)
        memory_replace_text(&trimmed, otherwise);
    return trimmed;
}

/* "REFERENCES StringIds(id) -- Kernel function name". Returns what follows the reference. */
static const char *read_reference(struct schema_column *column, const char *comment)
{
    const char *word = comment ? strstr(comment, "REFERENCES ") : NULL;
    const char *table = word ? word + strlen("REFERENCES ") : NULL;
    const char *open = table ? strchr(table, '(') : NULL;
    const char *close = open ? strchr(open, ')') : NULL;
    if (!close)
        return comment;
    column->table = memory_text_part(table, (size_t)(open - table));
    column->column = memory_text_part(open + 1, (size_t)(close - open) - 1);
    const char *rest = strstr(close, "--");
    return rest ? rest + 2 : word == text_skip_spaces(comment) ? NULL : comment;
}

static void add_column(struct schema_table *table, const struct database *database,
                       const char *create, const char *name, const char *type)
{
    const struct known_column *known = schema_known_column(name);
    struct schema_column column = {.name = memory_text(name), .type = memory_text(type)};
    char *comment = comment_for(create, name);
    column.description =
        description_or(read_reference(&column, comment), known ? known->description : NULL);
    free(comment);
    if (!column.table && known && known->table && strcasecmp(known->table, table->name) != 0) {
        column.table = memory_text(known->table);
        column.column = memory_text(known->column);
    }
    if (column.table && !database_has_column(database, column.table, column.column)) {
        memory_replace_text(&column.table, NULL);
        memory_replace_text(&column.column, NULL);
    }
    vec_push(&table->columns, column);
}

static void add_table(struct schema *schema, struct database *database, const char *name,
                      const char *create)
{
    char *comment = comment_for(create, "");
    struct schema_table table = {.name = memory_text(name),
                                 .description =
                                     description_or(comment, schema_table_description(name)),
                                 .rows = -1};
    sqlite3_stmt *columns =
        database_query(database, "SELECT name, type FROM pragma_table_info(%Q)", name);
    while (database_step(database, columns))
        add_column(&table, database, create, database_text(columns, 0), database_text(columns, 1));
    vec_push(&schema->tables, table);
    free(comment);
}

bool schema_read(struct schema *schema, struct export_file *file, bool count_rows,
                 struct error *error)
{
    struct database *database = &file->database;
    *schema = (struct schema){0};
    sqlite3_stmt *query = database_query(
        database, "SELECT name, sql FROM sqlite_master WHERE type = 'table' AND rootpage > 0 "
                  "ORDER BY name COLLATE NOCASE");
    while (database_step(database, query))
        add_table(schema, database, database_text(query, 0), database_text(query, 1));
    for (size_t i = 0; count_rows && i < schema->tables.count; i++)
        schema->tables.at[i].rows = database_count_rows(database, schema->tables.at[i].name);
    bool read = database_check(database, error);
    for (const struct schema_example *example = schema_examples; read && example->sql; example++) {
        if (sqlite3_prepare_v2(database->connection, example->sql, -1, &query, NULL) == SQLITE_OK)
            vec_push(&schema->examples, *example);
        sqlite3_finalize(query);
    }
    read = read && (!progress_cancelled(file->options.progress) || error_cancelled(error));
    if (!read)
        schema_free(schema);
    return read;
}

void schema_free(struct schema *schema)
{
    vec_each (table, &schema->tables) {
        vec_each (column, &table->columns) {
            free(column->name);
            free(column->type);
            free(column->description);
            free(column->table);
            free(column->column);
        }
        vec_free(&table->columns);
        free(table->name);
        free(table->description);
    }
    vec_free(&schema->tables);
    vec_free(&schema->examples);
}
