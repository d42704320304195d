/*
 * What a capture recorded of its environment, command line and output may hold tokens. The tables
 * that have it are hidden behind temporary copies without it, as a name is first looked for there.
 */
#include "withheld.h"

#include <strings.h>

#define WITHHELD "'(withheld)'"
#define IS_PRIVATE "(name LIKE '%ENVIRONMENT%' OR name LIKE '%ARGUMENT%' OR name LIKE '%COMMAND%')"

static const char *const settings[] = {"META_DATA_CAPTURE", "TARGET_INFO_SYSTEM_ENV"};

bool withheld_is_original(const char *database, const char *table)
{
    if (!database || !table || strcasecmp(database, "main") != 0)
        return false;
    for (size_t i = 0; i < LENGTH(settings); i++)
        if (!strcasecmp(table, settings[i]))
            return true;
    return !strcasecmp(table, "StringIds") || !strcasecmp(table, "sqlite_dbpage");
}

static void add_strings(sqlite3_str *sql, const struct database *database)
{
    sqlite3_str_appendall(
        sql, "CREATE TEMP TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);"
             "INSERT OR IGNORE INTO temp.StringIds SELECT id, value FROM main.StringIds;"
             "UPDATE temp.StringIds SET value = " WITHHELD
             " WHERE instr(value, '=') AND EXISTS (SELECT 1 FROM temp.private"
             " WHERE instr(text, '=') AND (instr(value, text) OR instr(text, value)));");
    if (database_has_column(database, "ProcessStreams", "contentId"))
        sqlite3_str_appendall(sql, "UPDATE temp.StringIds SET value = " WITHHELD
                                   " WHERE id IN (SELECT contentId FROM main.ProcessStreams);");
}

bool withheld_hide(const struct database *database, const char *query, struct error *error)
{
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendall(
        sql,
        "PRAGMA query_only = OFF; PRAGMA temp_store = MEMORY; CREATE TEMP TABLE private (text);");
    for (size_t i = 0; i < LENGTH(settings); i++) {
        const char *table = settings[i];
        if (!database_has_column(database, table, "name") ||
            !database_has_column(database, table, "value"))
            continue;
        sqlite3_str_appendf(sql, "CREATE TEMP TABLE %s AS SELECT * FROM main.%s;", table, table);
        sqlite3_str_appendf(sql, "INSERT INTO temp.private SELECT value FROM temp.%s WHERE %s;",
                            table, IS_PRIVATE);
        sqlite3_str_appendf(sql, "UPDATE temp.%s SET value = " WITHHELD " WHERE %s;", table,
                            IS_PRIVATE);
    }
    /* There can be millions, so only a query that names them pays for the copy. */
    if (strcasestr(query, "StringIds") && database_has_table(database, "StringIds"))
        add_strings(sql, database);
    sqlite3_str_appendall(sql, "DROP TABLE temp.private; PRAGMA query_only = ON");
    bool is_hidden =
        sqlite3_exec(database->connection, sqlite3_str_value(sql), NULL, NULL, NULL) == SQLITE_OK ||
        database_failed(database, error);
    sqlite3_free(sqlite3_str_finish(sql));
    return is_hidden;
}
