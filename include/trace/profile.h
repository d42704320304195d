/*
 * One file's events, indexed and immutable. An event is a slice of `events`; GPU work comes first,
 * then ranges and marks, then calls. Nothing in the columns is a pointer. Times in them are on
 * the file's own clock, and the functions here add `offset_ns`.
 */
#pragma once

#include "base/buffer.h"
#include "base/identity.h"
#include "base/intern.h"
#include "base/mapping.h"
#include "trace/allocations.h"
#include "trace/counter.h"
#include "trace/event_class.h"
#include "trace/extras.h"
#include "trace/forest.h"
#include "trace/origin.h"
#include "trace/track.h"

/*
 * The limit on depth, which nsyscope-figures(7) states. Where a thread has more ranges or calls
 * open at once, what would list or weigh them all for each event takes only the INNERMOST_TAKEN
 * that began last. It would else grow with the square of the depth.
 */
enum { DEPTH_LIMIT = 512, INNERMOST_TAKEN = 64 };

/* How many are taken, of that many that are open. */
static inline size_t depth_taken(size_t depth)
{
    return depth > DEPTH_LIMIT ? INNERMOST_TAKEN : depth;
}

struct track_owner {
    uint32_t role;
    uint32_t owner; /* a stream for ROLE_WORK, else a thread */
};

enum { MOST_CORES = 1024 };

struct process {
    uint32_t pid; /* NONE where the rows name no process */
    uint32_t name;
    uint32_t rank_gpu; /* the GPU whose rank it belongs to, or NONE; see trace/ranks.h */
    uint32_t feeder;   /* the thread that launches most, or that one's main thread; or NONE */
    struct index_range threads;
    struct index_range launched;     /* in the profile's `launched`, if it has no launch calls */
    struct index_range lost;         /* in the profile's `lost_ns` */
    uint64_t cores[MOST_CORES / 64]; /* a bit for each that one of its threads ran on */
};

struct thread {
    uint32_t process;
    uint32_t tid;
    uint32_t name;
    uint32_t main_thread;    /* the thread in whose ranges this one works by inference, or NONE */
    uint32_t first_helper;   /* of the threads whose main thread this is, or NONE */
    uint32_t next_helper;    /* of the same main thread, or NONE */
    uint32_t is_autograd;    /* its own ranges lie under its main thread's too */
    uint32_t operations;     /* how much GPU work it launched, */
    uint32_t first_launched; /* and where that begins in the profile's `launched` */
    struct index_range tracks[ROLES]; /* none for ROLE_WORK */
};

/* Whether it has no CUDA call and no NVTX event. */
static inline bool thread_is_background(const struct thread *thread)
{
    return !thread->tracks[ROLE_RANGES].count && !thread->tracks[ROLE_MARKS].count &&
           !thread->tracks[ROLE_CALLS].count;
}

static inline struct index_range thread_launched(const struct thread *thread)
{
    return (struct index_range){thread->first_launched, thread->operations};
}

enum stream_style {
    STREAM_STYLE_UNKNOWN,
    STREAM_NON_BLOCKING,
    STREAM_BLOCKING,
    STREAM_LEGACY, /* the null stream, which joins the blocking streams of its context */
};

struct stream {
    uint32_t process;
    uint32_t gpu;
    uint32_t ordinal; /* of the GPU, as its process counts them */
    uint32_t context;
    uint32_t id;
    uint32_t style; /* enum stream_style */
    struct index_range tracks;
    int64_t busy_ns; /* the sum of its work */
};

/* A stream that a call names, and that ran no work. */
struct idle_stream {
    uint32_t process;
    uint32_t context;
    uint32_t id;
    uint32_t style; /* enum stream_style */
};

enum stream_call_kind {
    STREAM_CALL_RECORD,      /* cudaEventRecord: `stream` */
    STREAM_CALL_WAIT,        /* cudaStreamWaitEvent: `stream` waits for `record` */
    STREAM_CALL_SYNC_STREAM, /* the host waits for `stream` */
    STREAM_CALL_SYNC_EVENT,  /* the host waits for `record` */
};

/* See trace/stream_calls.h. What is unknown, or what a kind does not have, is NONE. */
struct stream_call {
    uint32_t call;   /* the event id of the CUDA call */
    uint32_t kind;   /* enum stream_call_kind */
    uint32_t stream; /* in the profile's `streams`; from their count upwards, in `idle_streams` */
    uint32_t record; /* the event id of the call that recorded the CUDA event */
};

/* Hardware, whether or not it was used. Unknown figures are 0. */
struct device {
    uint32_t name;
    uint32_t multiprocessors;
    int64_t memory_bytes;
    uint32_t major; /* of its compute capability */
    struct {
        uint32_t warps;
        uint32_t blocks;
        uint32_t registers;
        uint32_t shared_bytes;
    } most; /* on one multiprocessor */
};

/* The streams of a GPU that has many are shown as its busiest few and one row for the rest. */
enum { MAJOR_STREAMS = 3 };

/* Tracks of the parts of a GPU's work that no earlier work hides. Each item is an event. */
enum union_track { UNION_ALL, UNION_COPIES, UNION_MINOR_STREAMS, UNION_TRACKS };

/* A GPU that did work. */
struct gpu {
    uint32_t number;
    uint32_t device;            /* or NONE */
    uint32_t rank_order;        /* among the GPUs of its file that are ranks, or NONE */
    struct index_range streams; /* busiest first */
    struct span span;           /* from its first work to its last */
    struct span known;          /* the same; but a cut also knows the idle time at its edges */
    int64_t counts[EVENT_KINDS];
};

struct gpu_overlay {
    struct slices unions;
    struct slices ranges; /* each range over the work that it launched, outermost tracks first */
};

enum heading_kind {
    HEADING_THREAD,
    HEADING_OUTSIDE,   /* a thread's work outside any range */
    HEADING_NO_LAUNCH, /* work whose launch is not in the file */
};

struct heading {
    uint32_t node;
    uint32_t kind;
    uint32_t thread; /* NONE for HEADING_NO_LAUNCH */
};

/* A range that another one crosses also owns the nodes past its subtree, up to `end`. */
struct reach {
    uint32_t node;
    uint32_t end;
};

struct work {
    uint64_t gpu_ns; /* a sum, not a union */
    uint32_t kernels;
    uint32_t operations;
};

typedef VEC(struct work) vec_work;

/* Threads, their ranges and marks, and the GPU work that they launched, as one forest. */
struct range_tree {
    struct forest forest;
    vec_u32 event; /* of each node; NONE for a heading */
    vec_u32 node;  /* of each event but the calls */
    VEC(struct heading) headings;
    VEC(struct reach) reaches;
    vec_work work_before; /* each block of 64 nodes */
};

struct pileup {
    uint32_t first_track;
    struct index_range places; /* in `events` */
};

/* See trace/pileup.h. All is empty in most profiles. */
struct pileups {
    VEC(struct pileup) all; /* in the order of their tracks */
    vec_u32 events;
    vec_i64 latest_end_ns;
};

/* Where the program made a node of a CUDA graph. */
struct node_site {
    int64_t time_ns;
    uint32_t thread; /* or NONE */
};

/* One link of a chain of ranges that were open as a node was made, from the innermost outwards. */
struct capture_link {
    uint32_t range;
    uint32_t outer;       /* an earlier link, or NONE */
    struct work replayed; /* all the work whose chain has this link */
};

/* See trace/replay.h. All is empty where the file does not say where nodes were made. */
struct replays {
    VEC(struct node_site) sites; /* only until the profile is built */
    vec_u32 innermost;           /* of GPU work: its site until then, and then its link; or NONE */
    VEC(struct capture_link) links;
};

/* Rows that make no sense. */
enum oddity {
    ODD_NO_TIME,
    ODD_BACKWARDS,
    ODD_MISSING_STRING,
    ODD_NO_THREAD,
    ODD_NO_STREAM,
    ODD_CORRELATION,
    ODDITIES,
};

/* How a file's events were read, where its format has several ways. Else both are empty. */
struct reader_facts {
    char name[16];
    char reason[112]; /* for not taking the usual way; or empty */
};

/* See trace/call_stacks.h. */
enum stack_source { STACKS_NATIVE, STACKS_PYTHON, STACKS_OF_CALLS, STACK_SOURCES };

struct profile_facts {
    int64_t rows[EVENT_KINDS]; /* in the file, odd ones included */
    int64_t odd[ODDITIES];
    int64_t
        stack_rows[STACK_SOURCES]; /* about how many reading each takes; 0 without that source */
    int64_t unclosed_ranges;
    int64_t without_launch;
    int64_t migrations;     /* those of them that move managed memory, and so never have one */
    int64_t launches;       /* calls that launch a kernel or a graph */
    int64_t clock_error_ns; /* by how much the GPU's clock is late, where the calls contradict it */
    int64_t start_utc_ns;   /* the wall clock at time 0, or 0 */
    int64_t capture_ns;     /* how long recording lasted, or 0 */
    struct span extent;     /* from the first event to the last; SPAN_NONE without events */
    struct span captured;   /* the same, less the far ends of ranges that dwarf the rest */
    struct span left_out;   /* the extent of the events that a part did not load; else SPAN_NONE */
    struct span previewed;  /* what a preview covers densely; SPAN_ALL if it has all rows */
    struct launched launched;
    struct reader_facts reader;
    uint64_t family_rules; /* the id of those that its kernels were sorted by */
    uint32_t role_end[ROLES];
    uint32_t rank_gpus;   /* how many of its GPUs are ranks */
    uint32_t cores;       /* of the machine, or 0 */
    uint32_t extras;      /* the set of those that the file has */
    uint32_t main_tracks; /* how many precede the background; all, if there is only that */
    uint32_t exporter;    /* these two are strings, or NONE */
    uint32_t schema;
    uint32_t cut_steps;      /* a string: the steps that a cut was made of, as JSON; or NONE */
    uint32_t is_work_only;   /* its calls and ranges were not read */
    uint32_t is_excerpt;     /* a cut, in which a launch may lack its work by choice */
    uint32_t has_nvtx_table; /* also an empty one */
    bool is_demo;
    bool is_truncated; /* a warning says so */
    bool is_preview;   /* a rough part, whose counts and figures say nothing of the whole */
};

struct profile {
    struct profile_facts facts;
    struct interner strings;
    VEC(struct event_class) classes;
    struct slices events; /* each item is an event class */
    VEC(union side) sides;
    VEC(struct track_owner) owners;
    VEC(struct process) processes;
    VEC(struct thread) threads;
    VEC(struct stream) streams;
    VEC(struct idle_stream) idle_streams;
    VEC(struct stream_call) stream_calls; /* sorted by `call` */
    vec_u32 stream_waits; /* the waits of known streams among those, by stream and then by start */
    VEC(struct message) messages;
    VEC(struct device) devices;
    VEC(struct gpu) gpus;
    struct gpu_overlay *overlays; /* one for each GPU */
    struct range_tree range_tree;
    struct pileups pileups;
    struct replays replays;
    vec_u32 launched; /* GPU work by thread, and then in the order of its launch calls */
    vec_i64 lost_ns;  /* the starts of launches whose work is not recorded, by process */
    VEC(struct counter_series) series;
    vec_counter_points counter_points;
    vec_i64 counter_peaks;
    VEC(struct heap) heaps; /* by kind, and then by GPU */
    VEC(struct allocation) allocations;
    vec_u32 warnings; /* strings */

    const struct input_format *format; /* see trace/format.h */
    char *path;                        /* as the user gave it */
    char *failure; /* why the file could not be read, where this stands in for it; else NULL */
    uint32_t file_index; /* in the trace, which has the natural order of the paths */
    uint32_t first_rank; /* see trace/ranks.h */
    int64_t offset_ns;
    int64_t refinement_ns;      /* the part of that which comes from collectives */
    struct mapping *mapping;    /* that the columns lie in, or NULL */
    struct lazy_stacks *stacks; /* the one part that is filled in later */
    bool wants_caching;
    struct identity identity; /* of the file as it was read */
};

struct profile *profile_new(const struct input_format *format, const char *path);
void profile_free(struct profile *profile);

struct file_origin profile_origin(const struct profile *profile);

/* "" for NONE. */
static inline const char *profile_string(const struct profile *profile, uint32_t id)
{
    return id == NONE ? "" : intern_key(&profile->strings, id);
}

static inline struct span profile_shift(const struct profile *profile, struct span span)
{
    return span_shifted(span, profile->offset_ns);
}

static inline struct track profile_track(const struct profile *profile, uint32_t number)
{
    return track_of(&profile->events, &profile->events.index, number, profile->offset_ns);
}

static inline struct track profile_union(const struct profile *profile, uint32_t gpu,
                                         enum union_track which)
{
    const struct slices *unions = &profile->overlays[gpu].unions;
    return track_of(unions, &unions->index, which, profile->offset_ns);
}

static inline struct track profile_projection(const struct profile *profile, uint32_t gpu,
                                              uint32_t number)
{
    const struct slices *ranges = &profile->overlays[gpu].ranges;
    return track_of(ranges, &ranges->index, number, profile->offset_ns);
}

/* The events of a run of one or more tracks. */
static inline struct index_range profile_events_of(const struct profile *profile,
                                                   struct index_range tracks)
{
    const struct index_range *first = &profile->events.tracks.at[tracks.first];
    const struct index_range *last = first + tracks.count - 1;
    return (struct index_range){first->first, last->first + last->count - first->first};
}

/* The tracks of all of a GPU's streams. */
static inline struct index_range profile_gpu_tracks(const struct profile *profile, uint32_t gpu)
{
    struct index_range streams = profile->gpus.at[gpu].streams;
    struct index_range first = profile->streams.at[streams.first].tracks;
    struct index_range last = profile->streams.at[streams.first + streams.count - 1].tracks;
    return (struct index_range){first.first, last.first + last.count - first.first};
}

/* All events of one role. */
static inline struct index_range profile_role_events(const struct profile *profile, enum role role)
{
    uint32_t first = role ? profile->facts.role_end[role - 1] : 0;
    return (struct index_range){first, profile->facts.role_end[role] - first};
}

/* "python3 4127": the thread's name, or else its process's, and its id. */
void profile_add_thread_name(struct buffer *out, const struct profile *profile, uint32_t thread);

/* NULL where the export does not say. */
const char *profile_gpu_model(const struct profile *profile, uint32_t gpu);

/* The newest version of the export's schema that real files are known to have. */
enum { KNOWN_SCHEMA_MAJOR = 3, KNOWN_SCHEMA_MINOR = 29 };

enum schema_age { SCHEMA_KNOWN, SCHEMA_NEWER_MINOR, SCHEMA_NEWER_MAJOR };

/* A file that gives no version counts as known, since only old ones give none. */
enum schema_age profile_schema_age(const struct profile *profile);

/* Sentences on what the capture lacks and which rows made no sense; or only those on GPU work. */
void profile_add_notes(vec_text *notes, const struct profile *profile, bool of_work_only);
