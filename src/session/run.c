#include "session/run.h"

#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "session/session.h"

bool run_keeps_variable(const char *name)
{
    static const char *const names[] = {
        "CUDA_VISIBLE_DEVICES",
        "CUDA_DEVICE_ORDER",
        "CUDA_DEVICE_MAX_CONNECTIONS",
        "CUDA_LAUNCH_BLOCKING",
        "CUDA_MODULE_LOADING",
        "OMP_NUM_THREADS",
        "MKL_NUM_THREADS",
        "NCCL_ALGO",
        "NCCL_PROTO",
        "NCCL_P2P_DISABLE",
        "NCCL_IB_DISABLE",
        "NCCL_MIN_NCHANNELS",
        "NCCL_MAX_NCHANNELS",
        "NVIDIA_TF32_OVERRIDE",
        "PYTORCH_CUDA_ALLOC_CONF",
        "PYTORCH_ALLOC_CONF",
    };
    for (size_t i = 0; i < LENGTH(names); i++)
        if (!strcmp(name, names[i]))
            return true;
    return false;
}

json_t *run_store_environment(const vec_text *environment)
{
    json_t *object = json_object();
    vec_each (variable, environment) {
        char *name = memory_text_part(*variable, strcspn(*variable, "="));
        if (run_keeps_variable(name) && strchr(*variable, '='))
            json_object_set_new(object, name, document_text(strchr(*variable, '=') + 1));
        free(name);
    }
    return object;
}

void run_get_words(vec_text *words, const json_t *run, const char *key)
{
    const json_t *array = json_object_get(run, key);
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *word = json_string_value(json_array_get(array, i));
        vec_push(words, memory_text(word ? word : ""));
    }
}

void run_set_words(json_t *run, const char *key, const vec_text *words)
{
    json_t *array = json_array();
    vec_each (word, words) {
        /* JSON cannot hold bytes that are not UTF-8, and other bytes would be another command. */
        json_t *string = json_string(*word);
        json_array_append_new(array, string ? string : json_string(RUN_WITHHELD));
    }
    json_object_set_new(run, key, array);
}

static void share_member(json_t *run, const char *key, bool is_command)
{
    vec_text words = {0};
    vec_text shared = {0};
    run_get_words(&words, run, key);
    run_share_words(&shared, &words, is_command);
    run_set_words(run, key, &shared);
    vec_text_free(&shared);
    vec_text_free(&words);
}

json_t *run_share(const json_t *whole)
{
    json_t *shared = json_deep_copy(whole);
    share_member(shared, "command", true);
    share_member(shared, "nsys_options", false);
    /* The id tells apart runs that differ only in what is withheld, and says nothing of that. */
    struct {
        struct timespec now;
        char random[16];
    } unique = {0};
    char id[ID_TEXT_SIZE];
    if (getrandom(unique.random, sizeof unique.random, GRND_NONBLOCK) < 0)
        clock_gettime(CLOCK_REALTIME, &unique.now);
    identity_of_bytes(id, &unique, sizeof unique);
    json_object_set_new(shared, "run_id", json_string(id));
    return shared;
}

void run_fingerprint(char id[ID_TEXT_SIZE], const json_t *run)
{
    static const char *const keys[] = {"run_id", "command",       "nsys_options",
                                       "folder", "capture_range", "environment"};
    json_t *members = json_array();
    struct buffer text = {0};
    for (size_t i = 0; i < LENGTH(keys); i++) {
        json_t *member = json_object_get(run, keys[i]);
        json_array_append(members, member ? member : json_null());
    }
    /* A run that has no such key keeps the id under which its owner's record is stored. */
    if (json_object_get(run, "extras"))
        json_array_append(members, json_object_get(run, "extras"));
    document_add(&text, members, JSON_SORT_KEYS);
    identity_of_bytes(id, text.at, text.count);
    buffer_free(&text);
}

/* To be freed; NULL for a user without a home. */
static char *own_path(const json_t *shared)
{
    char id[ID_TEXT_SIZE];
    char *state = file_user_path(FOLDER_STATE, "");
    run_fingerprint(id, shared);
    char *path = state ? memory_format("%s/runs/%s.json", state, id) : NULL;
    free(state);
    return path;
}

bool run_keep_own(const json_t *shared, const json_t *whole, struct error *error)
{
    char *path = own_path(shared);
    if (!path)
        return error_failed(error, "neither HOME nor XDG_STATE_HOME is set");
    char *folder = file_folder(path);
    struct draft draft;
    bool kept = file_make_folder(folder, 0700, error) && draft_open(&draft, path, 0600, error);
    if (kept) {
        json_t *document = json_pack("{si}", "version", SESSION_VERSION);
        document_overlay(document, whole);
        json_dumpf(document, draft.stream, JSON_INDENT(2));
        fputc('\n', draft.stream);
        kept = draft_commit(&draft, error);
        json_decref(document);
    }
    free(folder);
    free(path);
    return kept;
}

static bool is_ours_alone(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid() &&
           !(status.st_mode & (S_IWGRP | S_IWOTH));
}

json_t *run_find_own(const json_t *shared)
{
    char *path = shared ? own_path(shared) : NULL;
    json_t *whole = NULL;
    if (path && is_ours_alone(path))
        document_read(path, SESSION_VERSION, &whole, ERROR_IGNORED);
    free(path);
    return whole;
}
