#include "export_file.h"

#include "nsys/formats.h"

enum { LARGEST_VALUE = 100 * 1000 * 1000 };

struct export_file *export_open(const char *path, const struct load_options *options,
                                struct error *error)
{
    struct export_file *file = memory_zeroed(1, sizeof *file);
    file->query_seconds = options->query_seconds;
    file->withholds_secrets = options->withholds_secrets;
    if (((format_accepts(&nsys_report_format, path) || format_accepts(&nsys_packed_format, path)) &&
         !conversion_get(&file->conversion, path, &(struct identity){0}, options, error)) ||
        !database_open(&file->database, file->conversion.export ? file->conversion.export : path,
                       path, error) ||
        !database_check_export(&file->database, error)) {
        export_close(file);
        return NULL;
    }
    database_run(&file->database, "PRAGMA cache_size = -65536; PRAGMA query_only = ON");
    sqlite3_limit(file->database.connection, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_limit(file->database.connection, SQLITE_LIMIT_LENGTH, LARGEST_VALUE);
    sqlite3_stmt *view =
        database_query(&file->database, "SELECT name FROM sqlite_master WHERE type = 'view'");
    while (database_step(&file->database, view))
        vec_push(&file->views, memory_text(database_text(view, 0)));
    database_watch(&file->database, options->progress);
    progress_begin(options->progress, NULL, 0);
    return file;
}

void export_close(struct export_file *file)
{
    if (!file)
        return;
    database_close(&file->database);
    conversion_release(&file->conversion, false);
    vec_text_free(&file->views);
    free(file);
}

bool export_diagnostics(struct export_file *file, vec_diagnostics *diagnostics, struct error *error)
{
    enum { SEVERITY_WARNING = 2, SEVERITY_ERROR = 3, MOST_DIAGNOSTICS = 50 };
    sqlite3_stmt *row = database_select(&file->database, "DIAGNOSTIC_EVENT", "severity text");
    while (database_step(&file->database, row)) {
        int64_t severity = database_integer(row, 0, 0);
        const char *text = database_text(row, 1);
        bool is_new = (severity == SEVERITY_WARNING || severity == SEVERITY_ERROR) &&
                      diagnostics->count < MOST_DIAGNOSTICS;
        vec_each (known, diagnostics)
            is_new = is_new && strcmp(known->text, text) != 0;
        if (is_new)
            vec_push(diagnostics,
                     (struct diagnostic){severity == SEVERITY_ERROR, memory_text(text)});
    }
    return database_check(&file->database, error);
}
