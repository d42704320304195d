/*
 * What a capture recorded of its environment, command line and output may hold tokens. The tables
 * that have it are hidden behind temporary copies without it, as a name is first looked for there.
 */
#include "withheld.h"

#include <strings.h>

#define WITHHELD "'(withheld)'"
#define IS_PRIVATE "(name LIKE '%ENVIRONMENT%' OR name LIKE '%ARGUMENT%' OR name LIKE '%COMMAND%')"

#define SETTINGS "META_DATA_CAPTURE", "TARGET_INFO_SYSTEM_ENV"

static const char *const settings[] = {SETTINGS};

bool withheld_is_original(const char *database, const char *table)
{
    static const char *const originals[] = {SETTINGS, "StringIds", "sqlite_dbpage", NULL};
    return database && !strcasecmp(database, "main") && name_is_among(table, originals);
}

/*
 * nsys stores a whole environment as one string, with a NUL between the variables, also that of a
 * process that the settings do not list. The settings have each value in quotes.
 */
static void copy_strings(struct database *database)
{
    database_run(database,
                 "CREATE TEMP TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);"
                 "INSERT OR IGNORE INTO temp.StringIds SELECT id, value FROM main.StringIds;"
                 "UPDATE temp.StringIds SET value = " WITHHELD
                 " WHERE instr(value, '=') AND (instr(CAST(value AS BLOB), x'00') OR EXISTS ("
                 "SELECT 1 FROM temp.private WHERE instr(text, '=') AND (instr(value, text) OR"
                 " instr(value, replace(text, '\"', '')) OR instr(text, value))));");
    if (database_has_column(database, "ProcessStreams", "contentId"))
        database_run(database, "UPDATE temp.StringIds SET value = " WITHHELD
                               " WHERE id IN (SELECT contentId FROM main.ProcessStreams);");
}

static bool has_settings(const struct database *database, const char *table)
{
    return database_has_column(database, table, "name") &&
           database_has_column(database, table, "value");
}

static void make_copies(struct database *database, bool with_strings)
{
    database_run(
        database,
        "PRAGMA query_only = OFF; PRAGMA temp_store = MEMORY; CREATE TEMP TABLE private (text)");
    for (size_t i = 0; i < LENGTH(settings); i++) {
        const char *table = settings[i];
        if (!has_settings(database, table))
            continue;
        database_run(database, "CREATE TEMP TABLE %s AS SELECT * FROM main.%s", table, table);
        database_run(database, "INSERT INTO temp.private SELECT value FROM temp.%s WHERE %s", table,
                     IS_PRIVATE);
        database_run(database, "UPDATE temp.%s SET value = " WITHHELD " WHERE %s", table,
                     IS_PRIVATE);
    }
    if (with_strings)
        copy_strings(database);
    database_run(database, "DROP TABLE temp.private");
}

bool withheld_hide(struct database *database, const char *query, struct error *error)
{
    /* There can be millions of strings, so only a query that names them pays for the copy. */
    make_copies(database,
                strcasestr(query, "StringIds") && database_has_table(database, "StringIds"));
    database_run(database, "PRAGMA query_only = ON");
    return database_check(database, error);
}

/* Dropping or emptying a table wipes its pages. An update would leave text in unused bytes. */
bool withheld_erase(struct database *copy, struct error *error)
{
    bool has_strings = database_has_table(copy, "StringIds");
    bool had_free_pages = database_has_free_pages(copy);
    database_run(copy, "PRAGMA secure_delete = ON");
    make_copies(copy, has_strings);
    for (size_t i = 0; i < LENGTH(settings); i++)
        if (has_settings(copy, settings[i]))
            database_run(copy,
                         "DROP TABLE main.%s; CREATE TABLE main.%s AS SELECT * FROM temp.%s;"
                         "DROP TABLE temp.%s",
                         settings[i], settings[i], settings[i], settings[i]);
    if (has_strings)
        database_run(
            copy, "DELETE FROM main.StringIds;"
                  "INSERT OR IGNORE INTO main.StringIds (id, value) SELECT * FROM temp.StringIds");
    /* Pages that another program freed may hold anything. */
    if (had_free_pages)
        database_run(copy, "PRAGMA temp_store = FILE; VACUUM");
    return database_check(copy, error);
}
