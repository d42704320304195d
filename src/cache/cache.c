#include <errno.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "cache/files.h"

#define DEFAULT_LIMIT INT64_C(20000000000)
/* A file that is still being written is touched all the time. One left this long was abandoned. */
#define ABANDONED_NS (SECOND_NS * 6 * 3600)

bool cache_limit(int64_t *bytes, struct error *error)
{
    const char *text = getenv("NSYSCOPE_CACHE_LIMIT");
    bool is_set = text && *text;
    if (is_set && number_parse_bytes(text, bytes))
        return true;
    *bytes = DEFAULT_LIMIT;
    return !is_set ||
           error_usage(error, "NSYSCOPE_CACHE_LIMIT: '%s' is not a size like 500MB or 20GB", text);
}

static void add_entry(vec_cache *entries, const char *folder, const char *name, const char *kind)
{
    struct cache_entry entry = {.path = memory_format("%s/%s", folder, name),
                                .kind = *name == '.' ? "unfinished" : kind};
    char *seal = memory_format("%s" SEAL_SUFFIX, entry.path);
    struct stat status;
    if (!file_has_suffix(name, SEAL_SUFFIX) && lstat(entry.path, &status) == 0) {
        entry.bytes = status.st_size;
        /* Touching an index would break its seal, so the seal is what is touched. */
        lstat(seal, &status);
        entry.used_ns = CLAMP(status.st_mtim.tv_sec, 0, TIME_LIMIT_NS / SECOND_NS) * SECOND_NS +
                        status.st_mtim.tv_nsec;
        entry.source = !strcmp(entry.kind, "index") ? index_source(entry.path) : NULL;
        vec_push(entries, entry);
    } else {
        free(entry.path);
    }
    free(seal);
}

vec_cache cache_list(void)
{
    static const char *const kinds[][2] = {
        {"indexes", "index"}, {"exports", "export"}, {MEMO_FOLDER, "result"}};
    vec_cache entries = {0};
    for (size_t i = 0; i < LENGTH(kinds); i++) {
        char *folder = file_user_path(FOLDER_CACHE, kinds[i][0]);
        vec_text names = {0};
        if (folder)
            file_list_all(folder, &names, ERROR_IGNORED);
        vec_each (name, &names)
            add_entry(&entries, folder, *name, kinds[i][1]);
        vec_text_free(&names);
        free(folder);
    }
    vec_sort_by(entry, &entries, entry->used_ns);
    return entries;
}

void cache_list_free(vec_cache *entries)
{
    vec_each (entry, entries) {
        free(entry->path);
        free(entry->source);
    }
    vec_free(entries);
}

bool cache_remove(const struct cache_entry *entry, struct error *error)
{
    char *seal = memory_format("%s" SEAL_SUFFIX, entry->path);
    unlink(seal);
    free(seal);
    file_remove_tree(entry->path);
    int cause = errno;
    return access(entry->path, F_OK) != 0 ||
           error_failed(error, "cannot remove %s: %s", entry->path, strerror(cause));
}

bool cache_make_room(const char *folder, int64_t bytes)
{
    struct statvfs disk;
    int64_t limit = 0;
    cache_limit(&limit, ERROR_IGNORED);
    if (bytes > limit || !file_make_folder(folder, 0700, ERROR_IGNORED))
        return false;
    vec_cache entries = cache_list();
    int64_t total = bytes;
    vec_each (entry, &entries)
        total = number_add(total, entry->bytes);
    vec_each (entry, &entries) {
        bool is_due = strcmp(entry->kind, "unfinished") != 0
                          ? total > limit
                          : time(NULL) * SECOND_NS - entry->used_ns > ABANDONED_NS;
        if (is_due && cache_remove(entry, ERROR_IGNORED))
            total -= entry->bytes;
    }
    cache_list_free(&entries);
    /* It never takes more than half of what is left on the disk. */
    return statvfs(folder, &disk) != 0 ||
           (double)disk.f_bavail * (double)disk.f_frsize >= 2 * (double)bytes;
}

static void *write_indexes(void *context)
{
    struct cache_writer *writer = context;
    vec_each (profile, &writer->trace->profiles)
        if ((*profile)->wants_caching && !progress_cancelled(&writer->progress))
            index_write(*profile, &writer->progress);
    return NULL;
}

void cache_writer_start(struct cache_writer *writer, const struct trace *trace)
{
    memset(writer, 0, sizeof *writer);
    writer->trace = trace;
    vec_each (profile, &trace->profiles)
        if ((*profile)->wants_caching && !writer->is_running)
            writer->is_running = parallel_start(&writer->thread, write_indexes, writer);
}

void cache_writer_finish(struct cache_writer *writer, bool abandon)
{
    if (!writer->is_running)
        return;
    writer->progress.cancelled = abandon;
    pthread_join(writer->thread, NULL);
    writer->is_running = false;
}
