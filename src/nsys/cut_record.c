#include "cut_record.h"

#include <strings.h>

#include "loader.h"

#define SPANS_TABLE "NSYSCOPE_GPU_SPANS"
#define STEPS_TABLE "NSYSCOPE_STEPS"

bool cut_record_has_table(const char *name)
{
    return !strcasecmp(name, SPANS_TABLE) || !strcasecmp(name, STEPS_TABLE);
}

/* A GPU goes by its streams, as its number can change where other processes are left out. */
void cut_record_write(struct export_draft *draft, const struct cut *cut)
{
    const struct profile *profile = cut->profile;
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendall(sql, "CREATE TABLE " SPANS_TABLE " (pid INTEGER, deviceId INTEGER, start "
                               "INTEGER, end INTEGER, PRIMARY KEY (pid, deviceId));"
                               "CREATE TABLE " STEPS_TABLE " (json TEXT);");
    vec_each (stream, &profile->streams)
        if (span_exists(cut->known[stream->gpu]))
            sqlite3_str_appendf(
                sql, "INSERT OR IGNORE INTO " SPANS_TABLE " VALUES (%u, %u, %lld, %lld);",
                profile->processes.at[stream->process].pid, stream->ordinal,
                (long long)cut->known[stream->gpu].start_ns,
                (long long)cut->known[stream->gpu].end_ns);
    if (cut->steps)
        sqlite3_str_appendf(sql, "INSERT INTO " STEPS_TABLE " VALUES (%Q)", cut->steps);
    export_draft_run(draft, sqlite3_str_value(sql));
    sqlite3_free(sqlite3_str_finish(sql));
}

static void take_span(void *context, sqlite3_stmt *row)
{
    struct profile *profile = context;
    struct span span = {database_integer(row, 2, ABSENT), database_integer(row, 3, ABSENT)};
    if (span.start_ns < -TIME_LIMIT_NS || span.end_ns > TIME_LIMIT_NS || !span_exists(span))
        return;
    vec_each (stream, &profile->streams)
        if (profile->processes.at[stream->process].pid == database_integer(row, 0, -1) &&
            stream->ordinal == database_integer(row, 1, -1))
            profile->gpus.at[stream->gpu].known = span;
}

static void take_steps(void *context, sqlite3_stmt *row)
{
    struct profile *profile = context;
    profile->facts.cut_steps = intern_text(&profile->strings, database_text(row, 0));
}

bool read_cut_record(struct loader *loader, struct error *error)
{
    loader->profile->facts.is_excerpt = database_has_table(&loader->database, SPANS_TABLE);
    return database_each_row(&loader->database, SPANS_TABLE, "pid deviceId start end", take_span,
                             loader->profile, error) &&
           database_each_row(&loader->database, STEPS_TABLE, "json", take_steps, loader->profile,
                             error);
}
