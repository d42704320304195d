#include "kineto/format.h"

#include "base/text.h"
#include "base/unpack.h"
#include "mend.h"
#include "reader.h"
#include "trace/frame_stacks.h"

enum { SAMPLE_BYTES = 64 * 1024 };

static const char *key_in(const struct buffer *text, const char *key)
{
    return text->count ? json_next_key(text->at, text->at + text->count, &key, 1) : NULL;
}

/* Tools save a trace again with its keys in any order, and its events may come much later. */
static bool starts_trace(const struct buffer *start)
{
    char first = *text_skip_spaces(buffer_text(start));
    if (first == '[')
        return key_in(start, "ph") != NULL;
    /* What `export perfetto` writes is no profile, and may be written over. */
    bool is_trace = first == '{' && !key_in(start, "origin_ns");
    for (enum header header = 0; is_trace && header <= HEADER_BASE_TIME; header++)
        if (key_in(start, header_keys[header]))
            return true;
    return false;
}

static bool is_trace(const struct file_sample *sample)
{
    char head[sizeof sample->head + 1] = {0};
    memcpy(head, sample->head, sizeof sample->head);
    if (!unpack_is_needed(sample->head) && !strchr("{[", *text_skip_spaces(head)))
        return false;
    struct buffer start = unpack_start(sample->path, SAMPLE_BYTES);
    bool is_one = starts_trace(&start);
    buffer_free(&start);
    return is_one;
}

/* One value of the header, if it lies near the start. The caller releases it. */
static json_t *early_header(const char *path, enum header header)
{
    struct buffer start = unpack_start(path, SAMPLE_BYTES);
    struct buffer value = {0};
    const char *key = key_in(&start, header_keys[header]);
    if (key)
        json_add_mended(&value, strchr(key, ':') + 1, start.at + start.count);
    json_t *found = json_loads(buffer_text(&value), 0, NULL);
    buffer_free(&start);
    buffer_free(&value);
    return found;
}

/* A large job's list of groups is longer than the sample, so the rank is looked for by itself. */
static uint32_t rank_of(const char *path)
{
    struct buffer start = unpack_start(path, SAMPLE_BYTES);
    const char *job = key_in(&start, header_keys[HEADER_JOB]);
    const char *key =
        job ? json_next_key(job, start.at + start.count, (const char *const[]){"rank"}, 1) : NULL;
    long rank = key ? strtol(strchr(key, ':') + 1, NULL, 10) : -1;
    buffer_free(&start);
    return rank >= 0 && rank < MOST_RANKS ? (uint32_t)rank : NONE;
}

static bool is_demo(const char *path)
{
    json_t *own = early_header(path, HEADER_OURS);
    bool is_one = json_is_true(json_object_get(own, "demo")) && !json_object_get(own, "gpus");
    json_decref(own);
    return is_one;
}

#define ONLY_NSYS "PyTorch's profiler records none; "

static const struct recording_advice advice = {
    .events =
        {
            [EVENT_KERNEL] = "add ProfilerActivity.CUDA to the profiler's activities",
            [EVENT_RANGE] = "add ProfilerActivity.CPU to the profiler's activities",
            [EVENT_CALL] = "add ProfilerActivity.CUDA to the profiler's activities",
            [EVENT_OS] = (ONLY_NSYS "nsyscope profile does"),
            [EVENT_MPI] = (ONLY_NSYS "nsys profile -t mpi does"),
            [EVENT_OVERHEAD] = "only newer versions of PyTorch record them",
            [EVENT_CPU] = (ONLY_NSYS "nsyscope profile does"),
            [EVENT_GIL] = (ONLY_NSYS "nsyscope profile --gil does"),
            [EVENT_PYTHON] = "the profiler's with_stack=True records them",
        },
    .graph_kernels = "PyTorch's profiler records their kernels",
    .os_waits = ONLY_NSYS "nsyscope profile does",
    .native_samples =
        ONLY_NSYS "its with_stack=True records Python's frames, which serve as samples",
    .python_samples =
        "the profiler's with_stack=True records Python's frames, which serve as samples",
    .backtraces = "the profiler's with_stack=True records those of Python's threads",
    .metrics = ONLY_NSYS "nsyscope profile --metrics does",
    .memory = "the profiler's profile_memory=True records them",
    .message_sizes =
        "newer versions of PyTorch record sizes, and older ones with record_shapes=True",
    .page_faults = "PyTorch's profiler does not record the faults, and nsys can",
    .shapes = "the profiler's record_shapes=True records them",
    .memory_caveat = "these are the tensors of PyTorch's allocator, which reserves more than that",
    .cuda_command = "the profiler",
    .light_command = "the profiler without with_stack, record_shapes and profile_memory",
    .payloads_option = "",
    .calls_option = "ProfilerActivity.CUDA",
    .graph_nodes_option = "PyTorch's profiler",
    .whole_graphs_option = "no profiler",
    .whole_stacks_option = "with_stack=True",
};

static const struct recording_advice *advice_for(const struct profile *profile)
{
    (void)profile;
    return &advice;
}

const struct input_format kineto_format = {
    .key = "trace",
    .title = "a PyTorch trace",
    .plural = "PyTorch's traces",
    .suffixes = (const char *const[]){".pt.trace.json", ".pt.trace.json.gz", NULL},
    .advice_for = advice_for,
    .recognises = is_trace,
    .read = kineto_read,
    .rank_of = rank_of,
    .cut_command = "export trace",
    .write_cut = kineto_write_cut,
    .read_stacks = frame_stacks_read,
    .copy_without_secrets = kineto_copy_without_secrets,
    .is_demo = is_demo,
};
