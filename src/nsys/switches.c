/*
 * SCHED_EVENTS has a row each time that a thread goes on or off a CPU, in runs of one CPU at a
 * time. Each pair of a thread's rows becomes one slice. The other events stand without this table,
 * so damage to it gives a warning, and the load goes on.
 */
#include "base/machine.h"
#include "base/sort.h"
#include "loader.h"

/* A part also gets the slices this near its window, which bound the waits at its edges. */
#define PART_MARGIN_NS SECOND_NS

/* What a row costs at the peak: itself, its sorting, and its half of an event. */
enum { BYTES_PER_SWITCH = 48 };

struct cpu_switch {
    int64_t time_ns;
    uint16_t core;
    uint8_t leaving; /* enum leaving */
    bool is_on;
};

struct thread_switches {
    int64_t global_tid;
    VEC(struct cpu_switch) all;
};

struct switch_reader {
    struct loader *loader;
    struct progress *progress;
    MAP(struct thread_switches) threads;
    int64_t room;         /* for more rows; negative once one has been left out */
    struct span recorded; /* from the first row to the last */
    struct span wanted;
    uint32_t classes[MOST_CORES][LEAVINGS]; /* each is an event class + 1, or 0 */
};

#define SWITCH_COLUMNS "start cpu isSchedIn globalTid threadState"
enum { TIME, CORE, IS_ON, THREAD, STATE };

/* By ENUM_SAMPLING_THREAD_STATE. Captures on Linux mostly have 0, which is "Unknown". */
static enum leaving leaving_of(int64_t state)
{
    enum { RUNNING = 1, INTERRUPTIBLE, UNINTERRUPTIBLE, STOPPED, TERMINATED, WAITING = 7 };
    if (state == RUNNING)
        return LEAVING_RUNNABLE;
    if ((state >= INTERRUPTIBLE && state <= TERMINATED) || state == WAITING)
        return LEAVING_BLOCKED;
    return LEAVING_UNKNOWN;
}

static void take_switch(void *context, const struct record *record)
{
    struct switch_reader *reader = context;
    int64_t thread = record_integer(record, THREAD, 0);
    int64_t core = record_integer(record, CORE, -1);
    int64_t is_on = record_integer(record, IS_ON, ABSENT);
    int64_t time_ns = 0;
    /* Thread 0 stands for an idle CPU. */
    if (!(thread & ID_MASK) || core < 0 || core >= MOST_CORES || is_on == ABSENT ||
        !record_number(record, TIME, &time_ns) || time_ns < -TIME_LIMIT_NS ||
        time_ns > TIME_LIMIT_NS || reader->room-- <= 0)
        return;
    struct thread_switches *own = map_at(&reader->threads, &thread, sizeof thread,
                                         (struct thread_switches){.global_tid = thread});
    vec_push(&own->all, (struct cpu_switch){time_ns, (uint16_t)core,
                                            (uint8_t)leaving_of(record_integer(record, STATE, 0)),
                                            is_on != 0});
    reader->recorded = span_union(reader->recorded, (struct span){time_ns, time_ns});
}

static bool report_switches(void *context, int64_t rows)
{
    const struct switch_reader *reader = context;
    progress_advance(reader->progress, rows);
    return !progress_cancelled(reader->progress) && reader->room >= 0;
}

static bool read_rows(struct switch_reader *reader, const struct load_options *options)
{
    struct table table;
    struct table_cursor cursor = {
        .table = &table, .take = take_switch, .goes_on = report_switches, .context = reader};
    struct loader *loader = reader->loader;
    table_open(&table, &loader->database, &loader->file, SWITCH_TABLE, SWITCH_COLUMNS,
               options->forces_library);
    bool is_read = table_cover(&table, INT64_MIN, INT64_MAX, ERROR_IGNORED);
    if (table.most_rows)
        progress_begin(options->progress, "reading context switches", table.most_rows);
    for (size_t chunk = 0; is_read && chunk < table.chunks; chunk++)
        is_read = table_read_chunk(&cursor, chunk, ERROR_IGNORED);
    table_cursor_close(&cursor);
    table_free(&table);
    return is_read && reader->room >= 0;
}

/* `off` is the switch that ends the slice. */
static void add_slice(struct switch_reader *reader, vec_rows *rows, int64_t start_ns,
                      struct cpu_switch off)
{
    struct builder *builder = reader->loader->builder;
    uint32_t *known = &reader->classes[off.core][off.leaving];
    if (off.time_ns <= start_ns)
        return;
    builder->profile->facts.rows[EVENT_CPU]++;
    if (!span_touches((struct span){start_ns, off.time_ns}, reader->wanted))
        return;
    if (!*known) {
        struct event_class *draft = builder_begin_class(builder, EVENT_CPU);
        draft->call.core = off.core;
        draft->call.leaving = off.leaving;
        *known = builder_end_class(builder, short_text_of("core %d", off.core).text) + 1;
    }
    vec_push(rows,
             (struct row){start_ns,
                          length_pack(&builder->profile->events.long_ns, off.time_ns - start_ns),
                          *known - 1,
                          {.cuda = {NONE, NONE}}});
}

static bool is_pair(const struct cpu_switch *on, const struct cpu_switch *off)
{
    return on->is_on && !off->is_on && on->core == off->core;
}

/* A thread may run as recording starts or ends. Any other switch without its partner is dropped. */
static void add_thread(struct switch_reader *reader, struct thread_switches *thread)
{
    vec_rows rows = {0};
    vec_sort_by(each, &thread->all, each->time_ns);
    const struct cpu_switch *last = vec_last(&thread->all);
    vec_each (each, &thread->all) {
        if (each->is_on)
            continue;
        if (each < last && (each + 1 < last ? !is_pair(each + 1, each + 2) : !last->is_on))
            each->leaving = LEAVING_LOST;
        if (each == thread->all.at)
            add_slice(reader, &rows, reader->recorded.start_ns, *each);
        else if (is_pair(each - 1, each))
            add_slice(reader, &rows, each[-1].time_ns, *each);
    }
    if (last->is_on)
        add_slice(reader, &rows, last->time_ns,
                  (struct cpu_switch){reader->recorded.end_ns, last->core, LEAVING_UNKNOWN, false});
    if (rows.count)
        hand_over_thread_rows(reader->loader, ROLE_CPU, thread->global_tid, &rows);
}

bool read_switches(struct loader *loader, const struct load_options *options, struct error *error)
{
    if (options->work_suffices || options->preview ||
        !database_has_table(&loader->database, SWITCH_TABLE))
        return true;
    int64_t memory_bytes = options->memory_bytes ? options->memory_bytes : machine_memory();
    struct switch_reader reader = {.loader = loader,
                                   .progress = options->progress,
                                   .room = memory_bytes / 4 / BYTES_PER_SWITCH,
                                   .recorded = SPAN_NONE,
                                   .wanted = SPAN_ALL};
    if (options->partial)
        reader.wanted = (struct span){number_add(options->window.start_ns, -PART_MARGIN_NS),
                                      number_add(options->window.end_ns, PART_MARGIN_NS)};
    bool is_whole = read_rows(&reader, options);
    vec_each (thread, &reader.threads) {
        if (is_whole)
            add_thread(&reader, thread);
        vec_free(&thread->all);
    }
    map_free(&reader.threads);
    if (progress_cancelled(options->progress))
        return error_cancelled(error);
    if (!is_whole)
        vec_push(&loader->profile->warnings,
                 builder_string(loader->builder,
                                reader.room < 0
                                    ? "the context switches do not fit in memory, and are left out"
                                    : SWITCH_TABLE " is damaged, and is left out"));
    return true;
}
