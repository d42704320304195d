/* A report is a header and blocks. Each, and each entry of a payload, is a length and a message. */
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>
#include <zstd.h>

#include "base/file.h"
#include "base/machine.h"
#include "decode.h"

#define LARGEST_REPORT ((size_t)16 << 30)

enum { MAGIC_BYTES = sizeof NCU_MAGIC, SAMPLE_BYTES = 1 << 18 };

static const char zstd_magic[] = "\x28\xb5\x2f\xfd";

static bool starts_with(const struct buffer *content, const char *start)
{
    return content->count >= MAGIC_BYTES && !memcmp(buffer_text(content), start, MAGIC_BYTES);
}

/* Stops at `limit`. Returns what zstd last said: 0 at the end of a frame. */
static size_t unpack(struct buffer *content, size_t limit)
{
    ZSTD_DStream *stream = ZSTD_createDStream();
    ZSTD_inBuffer input = {content->at, content->count, 0};
    struct buffer plain = {0};
    size_t said = 0;
    for (bool is_full = true; stream && !ZSTD_isError(said) &&
                              (input.pos < input.size || (is_full && said)) &&
                              plain.count <= limit;) {
        vec_reserve(&plain, plain.count + ZSTD_DStreamOutSize());
        ZSTD_outBuffer output = {plain.at, plain.capacity, plain.count};
        said = ZSTD_decompressStream(stream, &output, &input);
        plain.count = output.pos;
        is_full = output.pos == output.size;
    }
    ZSTD_freeDStream(stream);
    buffer_free(content);
    *content = plain;
    return said;
}

bool ncu_is_report(const char *path)
{
    struct buffer head = {0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    vec_reserve(&head, (size_t)SAMPLE_BYTES);
    ssize_t count = descriptor < 0 ? 0 : pread(descriptor, head.at, MAGIC_BYTES, 0);
    head.count = (size_t)MAX(count, 0);
    if (starts_with(&head, zstd_magic)) {
        count = pread(descriptor, head.at, SAMPLE_BYTES, 0);
        head.count = (size_t)MAX(count, 0);
        unpack(&head, MAGIC_BYTES);
    }
    bool is = starts_with(&head, NCU_MAGIC);
    if (descriptor >= 0)
        close(descriptor);
    buffer_free(&head);
    return is;
}

bool ncu_list_folder(const char *folder, vec_text *paths, struct error *error)
{
    vec_text names = {0};
    bool listed = file_list(folder, &names, error);
    vec_each (name, &names) {
        char *path =
            memory_format("%s%s%s", folder, file_has_suffix(folder, "/") ? "" : "/", *name);
        if (ncu_is_report(path))
            vec_push(paths, path);
        else
            free(path);
    }
    vec_text_free(&names);
    return listed;
}

static bool take_frame(struct bytes *rest, struct bytes *frame)
{
    uint32_t size = 0;
    if (rest->size < sizeof size)
        return false;
    memcpy(&size, rest->at, sizeof size);
    size = le32toh(size);
    if (size > rest->size - sizeof size)
        return false;
    *frame = (struct bytes){rest->at + sizeof size, size};
    *rest = (struct bytes){frame->at + size, rest->size - sizeof size - size};
    return true;
}

struct owner {
    char *host;
    uint64_t pid;
};

struct block_reader {
    struct ncu_report *report;
    VEC(struct owner) owners;
    bool is_truncated;
};

/* A block without a process joins the first that has results. */
static size_t owner_of(struct block_reader *reader, const Nvr__Process *process)
{
    struct owner own = {memory_text(process ? process->host : ""), process ? process->pid : 0};
    size_t index = 0;
    while (index < reader->owners.count && process &&
           (reader->owners.at[index].pid != own.pid ||
            strcmp(reader->owners.at[index].host, own.host) != 0))
        index++;
    if (index == reader->owners.count)
        vec_push(&reader->owners, own);
    else
        free(own.host);
    return index;
}

static void read_texts(struct ncu_report *report, const Nvr__BlockHeader *header)
{
    for (size_t i = 0; header->strings && i < header->strings->n_text; i++)
        vec_push(&report->strings, memory_text(header->strings->text[i]));
    for (size_t i = 0; header->session && i < header->session->n_versions; i++)
        report->is_demo |= !strcmp(header->session->versions[i]->what, NCU_DEMO_NAME);
}

/* In a payload that is cut short, the entries that are whole count. */
static bool read_payload(struct block_reader *reader, const Nvr__BlockHeader *header,
                         struct bytes payload)
{
    struct ncu_report *report = reader->report;
    const uint64_t counts[NCU_KINDS] = {header->kernels, header->ranges, header->lists,
                                        header->graphs};
    struct bytes frame;
    for (uint64_t i = 0; i < header->sources; i++) {
        if (!take_frame(&payload, &frame))
            return reader->is_truncated;
        vec_push(&report->sources, frame);
    }
    for (enum ncu_kind kind = 0; kind < NCU_KINDS; kind++) {
        size_t process = counts[kind] ? owner_of(reader, header->process) : 0;
        for (uint64_t i = 0; i < counts[kind]; i++) {
            if (!take_frame(&payload, &frame))
                return reader->is_truncated;
            struct ncu_launch launch = {.report = report,
                                        .kind = kind,
                                        .pid = reader->owners.at[process].pid,
                                        .encoded = frame,
                                        .process = process,
                                        .place = report->launches.count};
            vec_push(&report->launches, launch);
            if (!launch_read_head(vec_last(&report->launches)))
                return false;
        }
    }
    return true;
}

static bool read_block(struct block_reader *reader, struct bytes *rest)
{
    struct bytes frame;
    reader->is_truncated = !take_frame(rest, &frame);
    if (reader->is_truncated)
        return true;
    Nvr__BlockHeader *header = wire_decode(frame, &nvr__block_header__descriptor);
    if (!header)
        return false;
    size_t size = MIN(header->payload_bytes, rest->size);
    reader->is_truncated = size < header->payload_bytes;
    read_texts(reader->report, header);
    bool sound = read_payload(reader, header, (struct bytes){rest->at, size});
    *rest = (struct bytes){rest->at + size, rest->size - size};
    wire_free(header);
    return sound;
}

static int in_ncus_order(const void *a, const void *b, void *context)
{
    const struct ncu_launch *first = a;
    const struct ncu_launch *second = b;
    const struct owner *owners = context;
    int order = strcmp(owners[first->process].host, owners[second->process].host);
    order = order ? order : COMPARE(first->pid, second->pid);
    return order ? order : COMPARE(first->place, second->place);
}

static bool read_blocks(struct ncu_report *report, struct bytes rest, bool is_cut,
                        struct error *error)
{
    struct block_reader reader = {.report = report};
    bool sound = true;
    while (sound && rest.size && !reader.is_truncated) {
        size_t at = report->content.count - rest.size;
        sound = read_block(&reader, &rest) ||
                error_failed(error, "%s is corrupt: the block at byte %s cannot be decoded",
                             report->path, number_count((int64_t)at).text);
    }
    is_cut = is_cut || reader.is_truncated;
    if (sound && is_cut && !report->launches.count)
        sound = error_failed(error, "%s is truncated or corrupt before its first whole launch",
                             report->path);
    if (sound && is_cut)
        vec_push(
            &report->warnings,
            memory_format("%s is truncated; it has %s whole, and may lack some of their metrics",
                          report->path,
                          report->launches.count == 1 ? "1 launch" : "the launches that are"));
    if (sound && report->launches.count > 1)
        qsort_r(report->launches.at, report->launches.count, sizeof *report->launches.at,
                in_ncus_order, reader.owners.at);
    vec_each (owner, &reader.owners)
        free(owner->host);
    vec_free(&reader.owners);
    return sound;
}

static bool explain_limit(struct error *error)
{
    return error_hint(error,
                      "a report must fit in half of the free memory, and in 16 GiB; "
                      "ncu --import REPORT --launch-count N --export PART makes a smaller one");
}

static bool read_content(struct ncu_report *report, size_t limit, struct error *error)
{
    struct buffer *content = &report->content;
    size_t said = starts_with(content, zstd_magic) ? unpack(content, limit) : 0;
    if (ZSTD_isError(said))
        return error_failed(error, "%s is corrupt: %s", report->path, ZSTD_getErrorName(said));
    if (content->count > limit) {
        error_set(error, ERROR_FAILED, "%s unpacks to more than the limit of %s", report->path,
                  number_bytes((int64_t)limit).text);
        return explain_limit(error);
    }
    if (!starts_with(content, NCU_MAGIC))
        return error_failed(error, "%s is %s", report->path,
                            said ? "truncated before its first launch"
                                 : "not an Nsight Compute report");
    struct bytes rest = {(const uint8_t *)content->at + MAGIC_BYTES, content->count - MAGIC_BYTES};
    struct bytes frame;
    Nvr__FileHeader *header =
        take_frame(&rest, &frame) ? wire_decode(frame, &nvr__file_header__descriptor) : NULL;
    if (!header)
        return error_failed(error, "%s is truncated or corrupt in its header", report->path);
    if (header->version != NCU_FORMAT_VERSION)
        vec_push(&report->warnings,
                 memory_format("%s has format version %" PRIu64 ", and is read as if that were %d",
                               report->path, header->version, NCU_FORMAT_VERSION));
    wire_free(header);
    return read_blocks(report, rest, said != 0, error);
}

struct ncu_report *ncu_open(const char *path, struct error *error)
{
    struct ncu_report *report = memory_zeroed(1, sizeof *report);
    report->path = memory_text(path);
    size_t limit = MIN(LARGEST_REPORT, (size_t)machine_memory() / 2);
    bool is_read = file_read(path, limit, &report->content, error);
    if (!is_read && errno == EFBIG)
        explain_limit(error);
    if (is_read && read_content(report, limit, error))
        return report;
    ncu_close(report);
    return NULL;
}

void ncu_close(struct ncu_report *report)
{
    if (!report)
        return;
    vec_each (launch, &report->launches)
        launch_free(launch);
    vec_free(&report->launches);
    vec_free(&report->sources);
    vec_text_free(&report->strings);
    vec_text_free(&report->warnings);
    buffer_free(&report->content);
    free(report->path);
    free(report);
}
