#include <sys/stat.h>
#include <xxhash.h>

#include "base/duration.h"
#include "base/file.h"
#include "base/text.h"
#include "documents.h"
#include "store_files.h"

const char *named_store_noun(const struct named_store *store)
{
    return store->kind == STORE_BOOKMARKS ? "bookmark" : "filter";
}

char *named_store_path(const struct named_store *store, const char *file)
{
    return memory_format("%s/%ss%s%s", store->session->folder, named_store_noun(store),
                         file ? "/" : "", file ? file : "");
}

void named_store_close(struct named_store *store)
{
    vec_each (item, &store->items) {
        free(item->file);
        free(item->name);
        json_decref(item->document);
    }
    vec_free(&store->items);
    vec_text_free(&store->problems);
}

void named_store_open(struct named_store *store, const struct session *session,
                      enum named_store_kind kind)
{
    *store = (struct named_store){.session = session, .kind = kind};
    named_store_refresh(store);
}

/* Why a document cannot be used as an item; or NULL. */
static const char *flaw_in(const struct named_store *store, const json_t *document)
{
    int64_t start_ns = 0;
    int64_t end_ns = 0;
    if (!*text_skip_spaces(document_get_text(document, "name", "")))
        return "it has no \"name\"";
    if (store->kind == STORE_FILTERS)
        return NULL;
    if (!session_owns(store->session, document))
        return "it was made for a different profile";
    if (!document_get_integer(document, "start_ns", &start_ns) ||
        !document_get_integer(document, "end_ns", &end_ns))
        return "its \"start_ns\" or \"end_ns\" is not a whole number";
    if (start_ns < -TIME_LIMIT_NS || end_ns > TIME_LIMIT_NS)
        return "its times are beyond those of any profile";
    return start_ns <= end_ns ? NULL : "it ends before it starts";
}

/* False where the file has gone since it was listed. */
static bool read_item(struct named_store *store, const char *file)
{
    char *path = named_store_path(store, file);
    json_t *document = NULL;
    struct error problem;
    enum document_status status = document_read(path, SESSION_VERSION, &document, &problem);
    const char *flaw = document ? flaw_in(store, document) : NULL;
    if (!session_warn_of(&store->problems, status, &problem) && flaw)
        vec_push(&store->problems,
                 memory_format("%s is not used, as %s; it is left as it is", path, flaw));
    if (document && !flaw)
        vec_push(&store->items,
                 (struct stored_item){memory_text(file),
                                      text_trimmed(document_get_text(document, "name", "")),
                                      json_incref(document), status == DOCUMENT_NEWER});
    json_decref(document);
    free(path);
    return status != DOCUMENT_MISSING;
}

static int item_order(const void *a, const void *b)
{
    const struct stored_item *items[] = {a, b};
    int64_t starts_ns[2] = {0};
    for (size_t i = 0; i < 2; i++)
        document_get_integer(items[i]->document, "start_ns", &starts_ns[i]);
    int order = COMPARE(starts_ns[0], starts_ns[1]);
    order = order ? order : strverscmp(items[0]->name, items[1]->name);
    return order ? order : strcmp(items[0]->file, items[1]->file);
}

/* Polled, since NFS and Lustre send no notice of another machine's writes. */
static uint64_t signature_of(const struct named_store *store, const vec_text *files)
{
    uint64_t signature = 1;
    vec_each (file, files) {
        char *path = named_store_path(store, *file);
        struct stat status = {0};
        stat(path, &status);
        const int64_t facts[] = {(int64_t)status.st_ino, status.st_size, status.st_ctim.tv_sec,
                                 status.st_ctim.tv_nsec};
        signature = XXH3_64bits_withSeed(facts, sizeof facts,
                                         XXH3_64bits_withSeed(path, strlen(path), signature));
        free(path);
    }
    return signature;
}

/* Clears `*is_whole` where a file has gone meanwhile, as one does that is being renamed. */
static bool read_if_changed(struct named_store *store, bool *is_whole)
{
    char *folder = named_store_path(store, NULL);
    vec_text files = {0};
    struct error problem;
    bool listed = !file_is_folder(folder) || file_list(folder, &files, &problem);
    uint64_t signature = signature_of(store, &files) + listed;
    bool changed = signature != store->signature;
    if (changed) {
        named_store_close(store);
        store->signature = signature;
        if (!listed)
            vec_push(&store->problems, memory_text(problem.message));
        vec_each (file, &files)
            if (file_has_suffix(*file, ".json") && !read_item(store, *file))
                *is_whole = false;
        vec_sort(&store->items, item_order);
    }
    vec_text_free(&files);
    free(folder);
    return changed;
}

bool named_store_refresh(struct named_store *store)
{
    enum { MOST_READINGS = 5 };
    bool changed = false;
    bool is_whole = !store->session->folder;
    for (int reading = 0; !is_whole && reading < MOST_READINGS; reading++) {
        is_whole = true;
        changed |= read_if_changed(store, &is_whole);
    }
    return changed;
}

const struct stored_item *named_store_find(const struct named_store *store, const char *name,
                                           struct error *error)
{
    enum { MOST_LISTED = 12 };
    char *wanted = text_trimmed(name);
    const struct stored_item *found = NULL;
    vec_each (item, &store->items)
        if (!strcmp(item->name, wanted) || (!found && text_same(item->name, wanted)))
            found = item;
    if (!found) {
        struct buffer names = {0};
        for (size_t i = 0; i < MIN(store->items.count, (size_t)MOST_LISTED); i++)
            buffer_format(&names, "%s'%s'", i ? ", " : "", store->items.at[i].name);
        error_set(error, ERROR_USAGE, "there is no %s '%s'; %s%s%s", named_store_noun(store),
                  wanted, names.count ? "the session has " : "the session has none",
                  buffer_text(&names), store->items.count > MOST_LISTED ? " and more" : "");
        if (store->problems.count)
            error_set_hint(error, "%s", store->problems.at[0]);
        buffer_free(&names);
    }
    free(wanted);
    return found;
}
