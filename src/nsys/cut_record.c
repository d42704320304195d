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
void cut_record_write(struct database *target, const struct cut *cut)
{
    const struct profile *profile = cut->profile;
    database_run(target, "CREATE TABLE " SPANS_TABLE " (pid INTEGER, deviceId INTEGER, start "
                         "INTEGER, end INTEGER, PRIMARY KEY (pid, deviceId));"
                         "CREATE TABLE " STEPS_TABLE " (json TEXT);");
    vec_each (stream, &profile->streams)
        if (span_exists(cut->known[stream->gpu]))
            database_run(target,
                         "INSERT OR IGNORE INTO " SPANS_TABLE " VALUES (%u, %u, %lld, %lld);",
                         profile->processes.at[stream->process].pid, stream->ordinal,
                         (long long)cut->known[stream->gpu].start_ns,
                         (long long)cut->known[stream->gpu].end_ns);
    if (cut->steps)
        database_run(target, "INSERT INTO " STEPS_TABLE " VALUES (%Q)", cut->steps);
}

void read_cut_record(struct profile *profile, struct database *database)
{
    profile->facts.is_excerpt = database_has_table(database, SPANS_TABLE);
    sqlite3_stmt *row = database_select(database, SPANS_TABLE, "pid deviceId start end");
    while (database_step(database, row)) {
        struct span span = {database_integer(row, 2, ABSENT), database_integer(row, 3, ABSENT)};
        if (span.start_ns < -TIME_LIMIT_NS || span.end_ns > TIME_LIMIT_NS || !span_exists(span))
            continue;
        vec_each (stream, &profile->streams)
            if (profile->processes.at[stream->process].pid == database_integer(row, 0, -1) &&
                stream->ordinal == database_integer(row, 1, -1))
                profile->gpus.at[stream->gpu].known = span;
    }
    row = database_select(database, STEPS_TABLE, "json");
    while (database_step(database, row))
        profile->facts.cut_steps = intern_text(&profile->strings, database_text(row, 0));
}
