/* A stored digest: a line of JSON, the records as they lie in memory, and a checksum of both. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

#include "base/file.h"
#include "job/digest.h"

#define FORMAT_NAME "nsyscope digest"

enum { LONGEST_HEADER = 1 << 20, ALIGNMENT = 8 };

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && sizeof(struct digest_call) == 32 &&
                   sizeof(struct digest_step) == 168,
               "the records are the file format");

static size_t call_size(const struct digest *digest)
{
    return digest->version == 1 ? offsetof(struct digest_call, communicator)
                                : sizeof(struct digest_call);
}

static json_t *store_header(const struct digest *digest)
{
    const struct file_origin *origin = &digest->origin;
    json_t *variables = json_object();
    json_t *gpus = json_array();
    for (size_t i = 0; i < LAUNCHERS; i++) {
        if (origin->launched.ranks[i])
            json_object_set_new(variables, launchers[i].rank,
                                json_integer(origin->launched.ranks[i] - 1));
        if (origin->launched.sizes[i])
            json_object_set_new(variables, launchers[i].size,
                                json_integer(origin->launched.sizes[i]));
    }
    vec_each (gpu, &digest->gpus)
        json_array_append_new(
            gpus, json_pack("{sIsIsIsIsIsOsO}", "gpu", (json_int_t)gpu->number, "calls_at",
                            (json_int_t)gpu->calls_at, "calls", (json_int_t)gpu->calls, "steps_at",
                            (json_int_t)gpu->steps_at, "steps", (json_int_t)gpu->steps, "idle_ns",
                            gpu->idle_ns, "kernel_ns", gpu->kernel_ns));
    return json_pack("{ss si so sO? sI sI sI sI so so}", "format", FORMAT_NAME, "version",
                     DIGEST_VERSION, "path", document_text(digest->path), "source", digest->source,
                     "place", (json_int_t)origin->place, "files", (json_int_t)digest->job_size,
                     "start_utc_ns", (json_int_t)origin->start_utc_ns, "host",
                     (json_int_t)origin->launched.host, "launcher", variables, "gpus", gpus);
}

bool digest_write(const struct digest *digest, const char *file, struct error *error)
{
    struct buffer bytes = {0};
    document_add(&bytes, store_header(digest), JSON_COMPACT);
    while ((bytes.count + 1) % ALIGNMENT)
        buffer_add(&bytes, " ");
    buffer_add(&bytes, "\n");
    buffer_add_bytes(&bytes, digest->body.at, digest->body.count);
    uint64_t checksum = XXH3_64bits(bytes.at, bytes.count);
    buffer_add_bytes(&bytes, (const char *)&checksum, sizeof checksum);
    struct draft draft;
    bool written = draft_open(&draft, file, 0666, error) &&
                   (!draft.temporary || file_limit_readers(draft.temporary, digest->path, error));
    if (written) {
        fwrite(bytes.at, 1, bytes.count, draft.stream);
        written = draft_commit(&draft, error);
    }
    draft_discard(&draft);
    buffer_free(&bytes);
    return written;
}

/* 0 where it is not there, or out of range. */
static int64_t number_in(const json_t *object, const char *key, int64_t most)
{
    json_int_t value = json_integer_value(json_object_get(object, key));
    return value >= 0 && value <= most ? value : 0;
}

static bool fits(size_t at, size_t count, size_t size, size_t body_bytes)
{
    return at % ALIGNMENT == 0 && at <= body_bytes && count <= (body_bytes - at) / size;
}

static bool take_header(struct digest *digest, const json_t *header)
{
    const json_t *variables = json_object_get(header, "launcher");
    const json_t *gpus = json_object_get(header, "gpus");
    size_t body_bytes = digest->file_bytes - digest->body_at - sizeof(uint64_t);
    struct file_origin *origin = &digest->origin;
    origin->path = digest->path = memory_text(document_get_text(header, "path", ""));
    origin->place = (uint32_t)number_in(header, "place", MOST_RANKS);
    origin->start_utc_ns = number_in(header, "start_utc_ns", TIME_LIMIT_NS);
    origin->launched.host = (uint64_t)json_integer_value(json_object_get(header, "host"));
    digest->job_size = (uint32_t)number_in(header, "files", MOST_RANKS);
    digest->source = json_incref(json_object_get(header, "source"));
    for (size_t i = 0; i < LAUNCHERS; i++) {
        origin->launched.ranks[i] = (uint32_t)number_in(variables, launchers[i].rank, MOST_RANKS) +
                                    !!json_object_get(variables, launchers[i].rank);
        origin->launched.sizes[i] = (uint32_t)number_in(variables, launchers[i].size, MOST_RANKS);
    }
    bool valid = json_is_array(gpus);
    for (size_t i = 0; valid && i < json_array_size(gpus); i++) {
        const json_t *entry = json_array_get(gpus, i);
        struct digest_gpu gpu = {.number = (uint32_t)number_in(entry, "gpu", UINT32_MAX),
                                 .index = NONE,
                                 .calls_at = (size_t)number_in(entry, "calls_at", INT64_MAX),
                                 .calls = (size_t)number_in(entry, "calls", INT64_MAX),
                                 .steps_at = (size_t)number_in(entry, "steps_at", INT64_MAX),
                                 .steps = (size_t)number_in(entry, "steps", INT64_MAX),
                                 .idle_ns = json_incref(json_object_get(entry, "idle_ns")),
                                 .kernel_ns = json_incref(json_object_get(entry, "kernel_ns"))};
        vec_push(&digest->gpus, gpu);
        valid = gpu.steps && fits(gpu.calls_at, gpu.calls, call_size(digest), body_bytes) &&
                fits(gpu.steps_at, gpu.steps, sizeof(struct digest_step), body_bytes);
    }
    return valid;
}

/* In blocks, as a file that is not yet checked may be of any size. */
static bool has_its_checksum(FILE *stream, size_t size)
{
    char block[1 << 16];
    XXH3_state_t state;
    uint64_t checksum = 0;
    XXH3_64bits_reset(&state);
    bool is_read = fseek(stream, 0, SEEK_SET) == 0;
    for (size_t left = size - sizeof checksum, count = 0; is_read && left; left -= count) {
        count = MIN(left, sizeof block);
        is_read = fread(block, 1, count, stream) == count;
        XXH3_64bits_update(&state, block, count);
    }
    return is_read && fread(&checksum, sizeof checksum, 1, stream) == 1 &&
           checksum == XXH3_64bits_digest(&state);
}

static bool is_time(int64_t ns)
{
    return ns >= -TIME_LIMIT_NS && ns <= TIME_LIMIT_NS;
}

/* What reads the records later trusts them, so no time may overflow, and each name must end. */
static bool has_sound_records(struct digest *digest, const struct digest_gpu *gpu)
{
    struct digest_records all =
        digest_take(digest, gpu, (struct digest_part){0, gpu->calls, 0, gpu->steps});
    bool sound = !digest->has_changed;
    for (size_t i = 0; sound && i < all.call_count; i++)
        sound = is_time(all.calls[i].span.start_ns) && is_time(all.calls[i].span.end_ns) &&
                all.calls[i].kind < CALL_KINDS;
    for (size_t i = 0; sound && i < all.step_count; i++) {
        const struct digest_step *step = &all.steps[i];
        sound = is_time(step->span.start_ns) && is_time(step->span.end_ns) &&
                !step->name[DIGEST_NAME_BYTES - 1] && !step->idle_in[DIGEST_NAME_BYTES - 1] &&
                step->status >= 0 && step->status <= ITERATION_CUT_OFF;
        for (size_t use = 0; sound && use < USES; use++)
            sound = step->ns[use] >= 0 && step->ns[use] <= span_length(step->span);
    }
    digest_put_back(&all);
    return sound;
}

static bool read_stream(struct digest *digest, FILE *stream, struct error *error)
{
    struct buffer line = {0};
    for (int byte = 0;
         byte != '\n' && line.count < LONGEST_HEADER && (byte = getc_unlocked(stream)) != EOF;)
        buffer_add_bytes(&line, (const char[]){(char)byte}, 1);
    json_t *header = json_loadb(buffer_text(&line), line.count, 0, NULL);
    digest->body_at = line.count;
    digest->version = number_in(header, "version", INT32_MAX);
    bool is_read = false;
    if (strcmp(document_get_text(header, "format", ""), FORMAT_NAME) != 0)
        error_set(error, ERROR_FAILED, "%s is not a digest, or is damaged", digest->file);
    else if (digest->version < 1 || digest->version > DIGEST_VERSION)
        error_set(error, ERROR_FAILED,
                  "%s is of version %" PRId64 ", and this nsyscope reads versions 1 to %d",
                  digest->file, digest->version, DIGEST_VERSION);
    else {
        is_read = line.count % ALIGNMENT == 0 &&
                  digest->file_bytes >= line.count + sizeof(uint64_t) &&
                  has_its_checksum(stream, digest->file_bytes) && take_header(digest, header);
        vec_each (gpu, &digest->gpus)
            is_read = is_read && has_sound_records(digest, gpu);
        if (!is_read)
            error_set(error, ERROR_FAILED, "%s is damaged; nsyscope digest makes it again",
                      digest->file);
    }
    json_decref(header);
    buffer_free(&line);
    return is_read;
}

bool digest_read(struct digest *digest, const char *file, struct error *error)
{
    struct stat status;
    *digest = (struct digest){.file = memory_text(file)};
    errno = EINVAL;
    FILE *stream = stat(file, &status) == 0 && S_ISREG(status.st_mode) ? fopen(file, "re") : NULL;
    if (!stream)
        return error_failed(error, "cannot read %s: %s", file, strerror(errno));
    bool is_read = fstat(fileno(stream), &status) == 0 || file_failed(error, "read", file);
    digest->file_bytes = (size_t)status.st_size;
    digest->inode = status.st_ino;
    is_read = is_read && read_stream(digest, stream, error);
    fclose(stream);
    return is_read;
}

bool digest_folder_has_any(const char *folder)
{
    vec_text names = {0};
    bool any = false;
    file_list(folder, &names, ERROR_IGNORED);
    vec_each (name, &names)
        any = any || file_has_suffix(*name, DIGEST_SUFFIX);
    vec_text_free(&names);
    return any;
}

static bool read_at(int descriptor, char *bytes, size_t count, size_t at)
{
    for (ssize_t got = 0; count; bytes += got, at += (size_t)got, count -= (size_t)got) {
        got = pread(descriptor, bytes, count, (off_t)at);
        if (got <= 0)
            return false;
    }
    return true;
}

/* A job can have more files than a process may keep open, so each part opens its file anew. */
static int open_unchanged(const struct digest *digest)
{
    struct stat status;
    int descriptor = open(digest->file, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0 || (fstat(descriptor, &status) == 0 && status.st_ino == digest->inode &&
                           (size_t)status.st_size == digest->file_bytes))
        return descriptor;
    close(descriptor);
    return -1;
}

/* Spreads records of an earlier, shorter version to their places, with zeros for what they lack. */
static void widen_calls(char *bytes, size_t count, size_t size)
{
    for (size_t i = count; size < sizeof(struct digest_call) && i-- > 0;) {
        struct digest_call call = {0};
        memcpy(&call, bytes + i * size, offsetof(struct digest_call, communicator));
        memcpy(bytes + i * sizeof call, &call, sizeof call);
    }
}

struct digest_records digest_take(struct digest *digest, const struct digest_gpu *gpu,
                                  struct digest_part part)
{
    size_t first_call = MIN(part.first_call, gpu->calls);
    size_t first_step = MIN(part.first_step, gpu->steps);
    size_t calls = MIN(part.calls, gpu->calls - first_call);
    size_t steps = MIN(part.steps, gpu->steps - first_step);
    size_t calls_at = gpu->calls_at + first_call * call_size(digest);
    size_t steps_at = gpu->steps_at + first_step * sizeof(struct digest_step);
    if (!calls && !steps)
        return (struct digest_records){0};
    if (!digest->file)
        return (struct digest_records){(const void *)(digest->body.at + calls_at), calls,
                                       (const void *)(digest->body.at + steps_at), steps, NULL};

    size_t call_bytes = calls * sizeof(struct digest_call);
    size_t step_bytes = steps * sizeof(struct digest_step);
    char *copy = memory_resize(NULL, call_bytes + step_bytes, 1);
    struct digest_records records = {(const void *)copy, calls, (const void *)(copy + call_bytes),
                                     steps, copy};
    int descriptor = open_unchanged(digest);
    if (descriptor < 0 ||
        !read_at(descriptor, copy, calls * call_size(digest), digest->body_at + calls_at) ||
        !read_at(descriptor, copy + call_bytes, step_bytes, digest->body_at + steps_at)) {
        digest->has_changed = true;
        digest_put_back(&records);
    }
    if (descriptor >= 0)
        close(descriptor);
    widen_calls(records.copy, records.call_count, call_size(digest));
    return records;
}

void digest_put_back(struct digest_records *records)
{
    free(records->copy);
    *records = (struct digest_records){0};
}
