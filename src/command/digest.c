/* Each task of a launcher digests its share of the files. They never talk to each other. */
#include <inttypes.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "base/file.h"
#include "command/registry.h"
#include "input/formats.h"
#include "job/digest.h"

static const struct column columns[] = {
    {"profile", "profile", VALUE_TEXT, false},
    {"status", "status", VALUE_TEXT, false},
    {"bytes", "size", VALUE_BYTES, false},
    {"digest", "digest", VALUE_TEXT, false},
};

struct batch {
    struct request *request;
    const char *folder;
    struct digest_options digest_options;
    uint64_t family_rules;
};

static bool make(const struct batch *batch, size_t place, const char *path, json_t *source,
                 const char *file, const struct identity *known, struct error *error)
{
    struct profile *profile =
        input_load(batch->request->paths.at[place], known, &batch->request->load, error);
    struct digest digest = {0};
    bool made = profile && digest_make(&digest, profile, &batch->digest_options, error);
    if (made) {
        memory_replace_text(&digest.path, path);
        digest.source = json_incref(source);
        digest.origin.place = (uint32_t)place;
        digest.job_size = (uint32_t)batch->request->paths.count;
        made = digest_write(&digest, file, error);
    }
    digest_free(&digest);
    profile_free(profile);
    return made;
}

/* A file that fails is a row and a warning. False only where the other files would fail too. */
static bool digest_one(const struct batch *batch, size_t place, struct result *result,
                       struct error *error)
{
    const char *given = batch->request->paths.at[place];
    char *path = file_full_path(given);
    char *file = memory_format("%s/%.200s.%08" PRIx32 DIGEST_SUFFIX, batch->folder,
                               file_name(path) + strspn(file_name(path), "."),
                               (uint32_t)XXH3_64bits(path, strlen(path)));
    struct identity own = {0};
    struct digest kept = {0};
    bool done = identity_read(&own, given, error);
    struct identity identity = input_whole_identity(given, &own);
    json_t *source =
        json_pack("{sssIsIsosbsi}", "content_id", identity.content, "bytes",
                  (json_int_t)identity.size, "modified_ns", (json_int_t)identity.modified_ns,
                  "marker", document_text(batch->digest_options.rule.marker), "marker_is_regex",
                  batch->digest_options.rule.is_regex, "step_rules", STEP_RULES);
    if (batch->family_rules)
        json_object_set_new(source, "family_rules",
                            json_sprintf("%016" PRIx64, batch->family_rules));
    bool is_fresh = done && digest_read(&kept, file, error) && kept.version == DIGEST_VERSION &&
                    json_equal(kept.source, source);
    digest_free(&kept);
    done = done && (is_fresh || make(batch, place, path, source, file, &own, error));
    struct stat status;
    bool is_there = done && stat(file, &status) == 0;
    const char *outcome = is_fresh ? "kept" : "made";
    const struct value row[LENGTH(columns)] = {
        value_of_text(given), value_of_text(done ? outcome : "failed"),
        is_there ? value_of(status.st_size) : UNKNOWN, value_of_text(done ? file : NULL)};
    result_add_row(result, row, NULL);
    if (!done) {
        result_warn(result, error->message);
        /* The other digests stand, but a launcher must see that this task's share is not whole. */
        result->exit_code = ERROR_FAILED;
    }
    json_decref(source);
    free(file);
    free(path);
    return done || error->kind == ERROR_FAILED;
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    const char *marker = request_trimmed(request, "marker");
    struct step_rule rule = {*marker ? marker : NULL, *marker && request_find(request, "regex")};
    struct batch batch = {request,
                          request_text(request, "output", NULL),
                          {.rule = rule, .window = SPAN_ALL, .threads = request->load.threads},
                          family_rules_id()};
    struct launcher_task share = LAUNCHER_NO_TASK;
    if (!request->paths.count || !batch.folder)
        return error_usage(error, "digest needs profiles, and -o DIR");
    if (request_find(request, "partial"))
        return error_usage(error, "a digest is of a whole profile, so there is no --partial");
    if (!request_find(request, "all") && !launcher_find_task(&share, error))
        return error_hint(error, "--all ignores them");
    bool done = file_make_folder(batch.folder, 0777, error);
    size_t own = 0;
    request_expand_job(request);
    file_sort_naturally(&request->paths);
    result_set_columns(result, columns, LENGTH(columns));
    for (size_t place = (size_t)share.number; done && place < request->paths.count;
         place += (size_t)share.count, own++)
        done = digest_one(&batch, place, result, error);
    if (share.variable)
        result_note(result, "task %" PRId64 " of %" PRId64 ", by %s, has %zu of the %s%s",
                    share.number, share.count, share.variable, own,
                    number_of((int64_t)request->paths.count, "file").text,
                    own ? "" : "; --all takes every one");
    return done;
}

static const struct parameter parameters[] = {
    {"output", PARAMETER_TEXT, "DIR", .help = "the folder to write the digests to", .letter = 'o'},
    {"marker", PARAMETER_TEXT, "PATTERN",
     .help = "begin a step at each range, call or kernel so named"},
    {"regex", PARAMETER_FLAG, .help = "read --marker as a PCRE2 regular expression"},
    {"all", PARAMETER_FLAG, .help = "digest every file, not only this task's share"},
    {0},
};

const struct command digest_command = {
    .name = "digest",
    .summary = "summarise each rank in a small file, for report ranks",
    .usage = "PROFILE... -o DIR [flags]\n"
             "Under srun, mpirun or torchrun, each task digests its share of the files.",
    .group = GROUP_LOOK,
    .ignores = COMMON_SESSION,
    .effect = EFFECT_WRITES_FILES,
    .input = INPUT_ANY,
    .parameters = parameters,
    .run = run,
};
