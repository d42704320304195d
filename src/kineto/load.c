/* Reads a trace once from start to end. One thread unpacks a block while another parses the last.
 */
#include "base/machine.h"
#include "base/parallel.h"
#include "base/unpack.h"
#include "reader.h"
#include "trace/frame_stacks.h"

enum { BLOCK_BYTES = 1 << 20, BYTES_PER_EVENT = 100 };

struct pipeline {
    struct unpacker *unpacker;
    struct parser *parser;
    struct buffer blocks[2]; /* the one to parse, and the one to fill */
    bool is_well[2];
    struct error errors[2];
};

static void take_turn(void *context, size_t index)
{
    struct pipeline *line = context;
    line->is_well[index] =
        index ? unpacker_read(line->unpacker, &line->blocks[1], BLOCK_BYTES, &line->errors[1])
              : parser_feed(line->parser, &line->blocks[0], &line->errors[0]);
}

static bool refuse_size(const char *path, int64_t bytes, struct error *error)
{
    error_set(error, ERROR_FAILED, "%s has more events than fit the %s of memory that can be used",
              path, number_bytes(bytes).text);
    error->cause = CAUSE_OUT_OF_MEMORY;
    return error_hint(error, "record fewer steps, or without with_stack=True");
}

static bool read_all(struct pipeline *line, const struct reader *reader, const char *path,
                     const struct load_options *options, struct error *error)
{
    int64_t memory_bytes = options->memory_bytes ? options->memory_bytes : machine_memory();
    int64_t offset = 0;
    progress_begin(options->progress, "reading events", reader->profile->identity.size);
    if (!unpacker_read(line->unpacker, &line->blocks[0], BLOCK_BYTES, error))
        return false;
    for (bool is_last = false; !is_last;) {
        is_last = !line->blocks[0].count;
        parallel_for(options->threads, 2, take_turn, line);
        if (!line->is_well[0] || !line->is_well[1]) {
            *error = line->errors[line->is_well[0]];
            return !line->is_well[0] && error_context(error, "%s", path);
        }
        if (progress_cancelled(options->progress))
            return error_cancelled(error);
        if (reader->events > memory_bytes / BYTES_PER_EVENT)
            return refuse_size(path, memory_bytes, error);
        progress_advance(options->progress, unpacker_offset(line->unpacker) - offset);
        offset = unpacker_offset(line->unpacker);
        struct buffer parsed = line->blocks[0];
        line->blocks[0] = line->blocks[1];
        line->blocks[1] = parsed;
    }
    return true;
}

static void warn(struct reader *reader, struct buffer *text)
{
    if (text->count)
        vec_push(&reader->profile->warnings, builder_string(reader->builder, text->at));
    buffer_free(text);
}

static void warn_of_flaws(struct reader *reader, const struct flaws *flaws, bool is_packed_short)
{
    struct buffer text = {0};
    if (reader->profile->facts.is_truncated)
        buffer_add(&text, "the trace that this was made from is truncated");
    else if (flaws->ends_at)
        buffer_format(
            &text,
            "the trace is truncated at byte %s of its JSON, and PyTorch writes GPU work last",
            number_count(flaws->ends_at).text);
    else if (is_packed_short)
        buffer_add(&text, "the file is truncated after its last event");
    reader->profile->facts.is_truncated |= flaws->ends_at > 0;
    warn(reader, &text);
    for (int64_t i = 0; i < MIN(flaws->skipped, (int64_t)LENGTH(flaws->skipped_at)); i++) {
        if (!i)
            buffer_format(&text, "%s skipped for invalid JSON, %s in all, at %s ",
                          number_of(flaws->skipped, "event").text,
                          number_bytes(flaws->skipped_bytes).text,
                          flaws->skipped > 1 ? "bytes" : "byte");
        buffer_format(&text, "%s%s", i ? "; " : "", number_count(flaws->skipped_at[i]).text);
    }
    buffer_add(&text, flaws->skipped > (int64_t)LENGTH(flaws->skipped_at) ? " and later" : "");
    warn(reader, &text);
    if (flaws->mended)
        buffer_format(&text, "%s had invalid JSON, which was mended",
                      number_of(flaws->mended, "event").text);
    warn(reader, &text);
}

static void add_unread(struct buffer *out, const struct reader *reader)
{
    for (uint32_t i = 0; i < reader->unread.count; i++) {
        const char *name = intern_key(&reader->unread.keys, i);
        buffer_format(out, "%s%s of %s", i ? ", " : "", number_count(reader->unread.at[i]).text,
                      *name ? name : "no known category");
    }
}

/* A trace that is cut short, or that recorded nothing, is one all the same. */
static bool check_is_trace(const struct reader *reader, const struct flaws *flaws, const char *path,
                           struct error *error)
{
    struct buffer unread = {0};
    if (!flaws->has_list)
        return error_failed(error,
                            "%s has no list of traceEvents, and so is truncated or is no "
                            "PyTorch trace",
                            path);
    if (reader->events || !reader->unread.count)
        return true;
    add_unread(&unread, reader);
    error_set(error, ERROR_FAILED, "%s is a trace of another program, and no PyTorch trace", path);
    error_set_hint(error, "it has only events that nsyscope does not read: %s", unread.at);
    buffer_free(&unread);
    return false;
}

static void reader_free(struct reader *reader)
{
    vec_each (lane, &reader->lanes)
        vec_free(&lane->rows);
    map_free(&reader->lanes);
    intern_free(&reader->texts);
    intern_free(&reader->classes);
    intern_free(&reader->sizes);
    intern_free(&reader->messages);
    map_free(&reader->call_sizes);
    map_free(&reader->thread_names);
    map_free(&reader->pids);
    map_free(&reader->unread);
    stream_rows_free(&reader->stream_rows);
    buffer_free(&reader->text);
}

bool kineto_read(struct builder *builder, const char *path, const struct load_options *options,
                 struct error *error)
{
    struct reader reader = {.builder = builder, .profile = builder->profile};
    struct pipeline line = {.unpacker = unpacker_open(path, error),
                            .parser = parser_new(reader_take, &reader)};
    bool is_read = line.unpacker && read_all(&line, &reader, path, options, error) &&
                   check_is_trace(&reader, parser_flaws(line.parser), path, error) &&
                   reader_hand_over(&reader, line.parser, options->threads, error);
    if (is_read) {
        struct buffer text = buffer_of(reader.unread.count ? "events that are not read: " : "");
        warn_of_flaws(&reader, parser_flaws(line.parser), unpacker_is_truncated(line.unpacker));
        add_unread(&text, &reader);
        warn(&reader, &text);
        frame_stacks_announce(reader.profile);
    }
    unpacker_close(line.unpacker);
    parser_free(line.parser);
    buffer_free(&line.blocks[0]);
    buffer_free(&line.blocks[1]);
    reader_free(&reader);
    return is_read;
}
