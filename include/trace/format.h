/*
 * A format of profile files. Its reader's folder defines the descriptor, and the table in
 * src/input/formats.c lists it. A profile's file is only ever read.
 */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/progress.h"
#include "trace/profile.h"

struct load_options {
    int threads;
    bool use_cache;
    bool may_run_nsys;
    struct progress *progress;
    int64_t memory_bytes; /* that may be used; 0 for what the machine allows */
    bool forces_library;  /* reads all through libsqlite3, the oracle of the page reader's tests */

    int query_seconds;      /* after which the user's SQL is stopped; 0 for never */
    bool withholds_secrets; /* hides the recorded environment, command line and output from SQL */

    /* Without a cached index, only the GPU work need be read. It is then not cached. */
    bool work_suffices;

    /*
     * Loads only some tens of thousands of events from the middle of the run, in a time that does
     * not grow with the file, or fails at once. It is for a first look, and is not cached.
     */
    bool preview;

    /* Loads only what figures about `window` on `gpus` need. A part is not cached. */
    bool partial;
    bool samples_whole; /* adds a few launches from all over, which show what each thread is for */
    struct span window;
    vec_u32 gpus; /* none for all; borrowed */
    /* For each file of a job, from its own clock to the window's; or NULL. */
    const int64_t *offsets_ns;
};

/* The first and last bytes of a file, padded with zeros. */
struct file_sample {
    const char *path;
    unsigned char head[100];
    char tail[16];
    int64_t size;
};

/* Fails for anything but a regular file, and never waits for a pipe. */
bool file_sample_take(struct file_sample *sample, const char *path, struct error *error);

/* How a user records what a profile lacks. */
struct recording_advice {
    /* Each of these ends a note that has said what is missing. */
    const char *events[EVENT_KINDS];
    const char *graph_kernels; /* where graphs were traced whole */
    const char *os_waits;
    const char *native_samples;
    const char *python_samples;
    const char *backtraces;
    const char *metrics;
    const char *memory;
    const char *message_sizes;
    const char *page_faults;
    const char *shapes;

    /* A note on what the format's allocations stand for. */
    const char *memory_caveat;

    /* Each of these is a whole command. */
    const char *cuda_command;
    const char *light_command;   /* with the least overhead */
    const char *payloads_option; /* of the export, which keeps the stacks of Python samples */

    /* Each of these can follow "profile again with". */
    const char *calls_option; /* CUDA and OS calls */
    const char *graph_nodes_option;
    const char *whole_graphs_option;
    const char *whole_stacks_option; /* which unwinds the stack of each sample */
};

struct builder;
struct call_stacks;
struct cut;
struct export_file;

struct input_format {
    const char *key;             /* as `nsyscope list` shows it */
    const char *title;           /* "an Nsight Systems export" */
    const char *plural;          /* in the list of what nsyscope opens */
    const char *const *suffixes; /* that such files usually have, and a NULL */
    const struct recording_advice *(*advice_for)(const struct profile *profile);

    /* Whether a file is of this format, even if it is damaged. */
    bool (*recognises)(const struct file_sample *sample);
    /* Adds all of a file to the builder, up to and with builder_join(). */
    bool (*read)(struct builder *builder, const char *path, const struct load_options *options,
                 struct error *error);

    /* All that follows is optional. */

    /* Fails where a recognised file is not whole. */
    bool (*check)(const struct file_sample *sample, struct error *error);
    /* Tells a profile from the other files that `recognises` takes, at the cost of opening it. */
    bool (*holds_profile)(const char *path);
    /* A capture that has not become such a file yet, and the command that finishes it. */
    const char *unfinished_suffix;
    const char *finishing_advice;
    /* The files that belong to a profile end in these. Its content includes the first one's. */
    const char *const *side_suffixes;

    bool has_nvtx;           /* else its ranges are called just that */
    bool can_read_part;      /* `read` honours the options' `partial` */
    bool can_read_work_only; /* `read` honours the options' `work_suffices` */

    /* A file's rank, from its first bytes; or NONE. */
    uint32_t (*rank_of)(const char *path);
    /* The command that cuts it, and how. The file appears whole or not at all. */
    const char *cut_command;
    bool (*write_cut)(struct cut *cut, const char *path, const struct load_options *options,
                      struct error *error);
    /* Reads one source of a loaded profile's stacks. A format that sets `stack_rows` has it. */
    bool (*read_stacks)(struct call_stacks *stacks, const struct profile *profile,
                        enum stack_source source, const struct load_options *options,
                        struct error *error);
    /* Opens the file for SQL; see nsys/query.h. NULL on failure. */
    struct export_file *(*open_database)(const char *path, const struct load_options *options,
                                         struct error *error);
    /* Writes a copy with all events, but no environment, command line or output of the program. */
    bool (*copy_without_secrets)(const char *from, const char *to, mode_t mode,
                                 const struct load_options *options, struct error *error);
    /* Sets an id that all files of one capture share. Sessions store it, so it never changes. */
    bool (*identify_capture)(const char *path, char id[ID_TEXT_SIZE]);
    bool (*is_demo)(const char *path);
};

static inline const struct recording_advice *profile_advice(const struct profile *profile)
{
    return profile->format->advice_for(profile);
}

/* A text such as "NVTX ranges", without its first word for a profile whose ranges are not those. */
static inline const char *profile_words(const struct profile *profile, const char *text)
{
    bool drops = !profile->format->has_nvtx && !strncmp(text, "NVTX", strlen("NVTX"));
    return !drops ? text : text[strlen("NVTX")] ? text + strlen("NVTX ") : "ranges";
}

/* Whether the path is a whole file of this format. */
bool format_accepts(const struct input_format *format, const char *path);

/* Reports that `feature`, such as "--partial", does not work on this format. Returns false. */
bool format_refuse(const struct input_format *format, const char *path, const char *feature,
                   struct error *error);
