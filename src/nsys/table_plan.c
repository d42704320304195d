/* What the schema says of how a table's rows are stored. libsqlite3 has parsed it. */
#include <strings.h>

#include "table.h"

enum affinity { AFFINITY_OTHER, AFFINITY_TEXT, AFFINITY_REAL };

/* The first of these words that a declared type contains decides, as in SQLite. */
static enum affinity affinity_of(const char *type)
{
    static const struct {
        const char *word;
        enum affinity affinity;
    } rules[] = {{"INT", AFFINITY_OTHER}, {"CHAR", AFFINITY_TEXT},  {"CLOB", AFFINITY_TEXT},
                 {"TEXT", AFFINITY_TEXT}, {"BLOB", AFFINITY_OTHER}, {"REAL", AFFINITY_REAL},
                 {"FLOA", AFFINITY_REAL}, {"DOUB", AFFINITY_REAL}};
    for (size_t i = 0; i < LENGTH(rules); i++)
        if (strcasestr(type, rules[i].word))
            return rules[i].affinity;
    return AFFINITY_OTHER;
}

/* False for any default but NULL or an integer that stays a number, since SQL must work it out. */
static bool take_default(struct field *field, const char *sql, enum affinity affinity)
{
    enum { MOST_DIGITS = 15 };
    if (!*sql || !strcasecmp(sql, "NULL"))
        return true;
    const char *digits = sql + (*sql == '-');
    size_t count = strspn(digits, "0123456789");
    if (!count || count > MOST_DIGITS || digits[count] || affinity == AFFINITY_TEXT)
        return false;
    *field = (struct field){.integer = strtoll(sql, NULL, 10),
                            .type = affinity == AFFINITY_REAL ? FIELD_WHOLE_REAL : FIELD_INTEGER};
    return true;
}

static uint8_t field_named(const vec_text *columns, const char *name)
{
    for (size_t i = 0; i < columns->count; i++)
        if (columns->at[i] && !strcasecmp(columns->at[i], name))
            return (uint8_t)i;
    return NO_FIELD;
}

/* Returns why the pages cannot be read, or NULL. */
static const char *plan_columns(struct table *table, struct database *database,
                                const vec_text *columns)
{
    enum { NAME, TYPE, DEFAULT, HIDDEN };
    struct record_plan *plan = &table->plan;
    const char *obstacle = NULL;
    sqlite3_stmt *row = database_query(
        database, "SELECT name, type, dflt_value, hidden FROM pragma_table_xinfo(%Q)", table->name);
    while (database_step(database, row)) {
        enum affinity affinity = affinity_of(database_text(row, TYPE));
        uint8_t field = field_named(columns, database_text(row, NAME));
        vec_push(&plan->columns, (struct stored_column){field, affinity == AFFINITY_REAL});
        if (database_integer(row, HIDDEN, 0))
            obstacle = "has a generated column";
        else if (field != NO_FIELD &&
                 !take_default(&plan->defaults[field], database_text(row, DEFAULT), affinity))
            obstacle = "has a default that is not an integer";
    }
    char *alias = database_rowid_column(database, table->name);
    plan->rowid_field = alias ? field_named(columns, alias) : NO_FIELD;
    free(alias);
    return obstacle;
}

char *table_plan(struct table *table, struct database *database, const vec_text *columns)
{
    const char *obstacle = plan_columns(table, database, columns);
    /* Only a table without rowids is an index too. */
    sqlite3_stmt *row =
        database_query(database,
                       "SELECT rootpage, (SELECT count(*) FROM pragma_index_info(%Q))"
                       " FROM sqlite_master WHERE type = 'table' AND name = %Q COLLATE NOCASE",
                       table->name, table->name);
    while (database_step(database, row)) {
        table->root = (uint32_t)database_integer(row, 0, 0);
        if (database_integer(row, 1, 0))
            obstacle = "is a WITHOUT ROWID table";
    }
    return obstacle ? memory_format("%s %s", table->name, obstacle) : NULL;
}
