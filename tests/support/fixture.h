/*
 * Small exports for tests. Rows are written with designated initialisers; what is left out is the
 * first process's main thread, device 0 and stream 7. Anything unusual is done with fixture_sql().
 */
#pragma once

#include <sqlite3.h>

#include "trace/trace.h"

enum { FIXTURE_PID = 100 };

struct fixture {
    sqlite3 *database;
    char path[256];
};

struct fixture_row {
    const char *name;
    int64_t start;
    int64_t end;
    int64_t correlation; /* 0 for NULL */
    int64_t pid;
    int64_t tid;
    int64_t device;
    int64_t stream;
    int64_t type; /* an NVTX event type, or a copy's direction */
    int64_t domain;
    int64_t bytes;
    int64_t event;   /* the id of a CUDA event */
    int64_t sync_id; /* the eventSyncId that a record shares with its waits; 0 for NULL */
};

/*
 * Has the event tables, StringIds, ThreadNames, PROCESSES and the GPU and capture tables, all
 * empty.
 */
void fixture_open(struct fixture *fixture, const char *path);
void fixture_close(struct fixture *fixture);

/* Closes it, and loads it as a trace of one file. */
void fixture_load(struct fixture *fixture, struct trace *trace);
void load_or_fail(struct trace *trace, const char *path, int threads);

void fixture_sql(struct fixture *fixture, const char *format, ...) PRINTF(2);
int64_t fixture_string(struct fixture *fixture, const char *text);
int64_t fixture_global_tid(int64_t pid, int64_t tid);

/* The first column of a query's first row, on any export. */
int64_t query_integer(const char *path, const char *sql);

/* EVENT_RANGE is a push/pop range unless it is given another `type`. */
void fixture_add(struct fixture *fixture, enum event_kind kind, struct fixture_row row);

#define add_kernel(fixture, ...) \
    fixture_add(fixture, EVENT_KERNEL, (struct fixture_row){__VA_ARGS__})
#define add_copy(fixture, ...) fixture_add(fixture, EVENT_COPY, (struct fixture_row){__VA_ARGS__})
#define add_memset(fixture, ...) \
    fixture_add(fixture, EVENT_MEMSET, (struct fixture_row){__VA_ARGS__})
#define add_graph(fixture, ...) fixture_add(fixture, EVENT_GRAPH, (struct fixture_row){__VA_ARGS__})
#define add_range(fixture, ...) fixture_add(fixture, EVENT_RANGE, (struct fixture_row){__VA_ARGS__})
#define add_mark(fixture, ...) fixture_add(fixture, EVENT_MARK, (struct fixture_row){__VA_ARGS__})
#define add_call(fixture, ...) fixture_add(fixture, EVENT_CALL, (struct fixture_row){__VA_ARGS__})

#define add_os(fixture, ...) fixture_add(fixture, EVENT_OS, (struct fixture_row){__VA_ARGS__})
#define add_mpi(fixture, ...) fixture_add(fixture, EVENT_MPI, (struct fixture_row){__VA_ARGS__})
#define add_overhead(fixture, ...) \
    fixture_add(fixture, EVENT_OVERHEAD, (struct fixture_row){__VA_ARGS__})

/* The kernel in `row`, and a cudaLaunchKernel of 1 ns at `launch_ns` on the row's thread. */
void fixture_launch(struct fixture *fixture, int64_t launch_ns, struct fixture_row row);

#define add_launch(fixture, launch_ns, ...) \
    fixture_launch(fixture, launch_ns, (struct fixture_row){__VA_ARGS__})

/*
 * A call, and its row in the table of records or of waits, which the first such row creates. The
 * call has the runtime's name and a correlation id of its own, unless `row` gives others.
 */
void fixture_stream_call(struct fixture *fixture, enum stream_call_kind kind,
                         struct fixture_row row);

#define add_record(fixture, ...) \
    fixture_stream_call(fixture, STREAM_CALL_RECORD, (struct fixture_row){__VA_ARGS__})
#define add_stream_wait(fixture, ...) \
    fixture_stream_call(fixture, STREAM_CALL_WAIT, (struct fixture_row){__VA_ARGS__})
#define add_stream_sync(fixture, ...) \
    fixture_stream_call(fixture, STREAM_CALL_SYNC_STREAM, (struct fixture_row){__VA_ARGS__})
#define add_event_sync(fixture, ...) \
    fixture_stream_call(fixture, STREAM_CALL_SYNC_EVENT, (struct fixture_row){__VA_ARGS__})

/* The flag of the row's stream. */
void fixture_stream_style(struct fixture *fixture, enum stream_style style, struct fixture_row row);

#define add_stream_style(fixture, style, ...) \
    fixture_stream_style(fixture, style, (struct fixture_row){__VA_ARGS__})

/* Runs statements on an export that is closed. */
void change_export(const char *path, const char *format, ...) PRINTF(2);
