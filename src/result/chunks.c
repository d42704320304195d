#include "base/parallel.h"
#include "formats.h"

struct part {
    struct result result;
    struct printer printer;
};

struct wave {
    void (*make)(void *context, size_t chunk, struct result *result);
    void *context;
    size_t first;
    struct part *parts;
};

static bool format_row(void *printer, const struct result *result, const struct value *row)
{
    return printer_add_row(printer, result, row);
}

static void make_part(void *context, size_t index)
{
    const struct wave *wave = context;
    wave->make(wave->context, wave->first + index, &wave->parts[index].result);
}

void result_add_chunks(struct result *result, int threads, size_t count,
                       void (*make)(void *context, size_t chunk, struct result *result),
                       void *context)
{
    enum { CHUNKS_PER_THREAD = 4, MOST_THREADS = 8 };
    struct printer *printer = result->printer;
    size_t chunk = 0;
    /* The first row comes with the header. */
    for (; chunk < count && (!printer || !printer->begun || result->limit != SIZE_MAX); chunk++)
        make(context, chunk, result);
    size_t room = CHUNKS_PER_THREAD * (size_t)CLAMP(threads, 1, MOST_THREADS);
    struct wave wave = {make, context, chunk, memory_zeroed(room, sizeof *wave.parts)};
    for (; printer && wave.first < count && !result->stopped; wave.first += room) {
        size_t parts = MIN(room, count - wave.first);
        for (struct part *part = wave.parts; part < wave.parts + parts; part++) {
            part->printer = (struct printer){.format = printer->format,
                                             .batch_bytes = SIZE_MAX,
                                             .begun = true,
                                             .line = part->printer.line};
            part->result = (struct result){.columns = result->columns,
                                           .column_count = result->column_count,
                                           .show_ranks = result->show_ranks,
                                           .limit = SIZE_MAX,
                                           .sink = format_row,
                                           .sink_context = &part->printer};
        }
        parallel_for(MIN(threads, MOST_THREADS), parts, make_part, &wave);
        printer_flush(printer);
        for (struct part *part = wave.parts; part < wave.parts + parts; part++) {
            part->printer.stream = printer->stream;
            printer_flush(&part->printer);
            result->row_count += part->result.row_count;
        }
        result->stopped = ferror(printer->stream) || progress_cancelled(printer->progress);
    }
    for (size_t i = 0; i < room; i++)
        buffer_free(&wave.parts[i].printer.line);
    free(wave.parts);
}
