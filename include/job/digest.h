/*
 * All that is needed of one file to compare it with the other ranks of its job. The full files and
 * the stored digests both go through this, and so give the same figures. Times are on the file's
 * own clock. nsyscope-ranks(7) has the format.
 */
#pragma once

#include "analysis/selection.h"
#include "base/document.h"

enum { DIGEST_VERSION = 2, DIGEST_NAME_BYTES = 56 };

#define DIGEST_SUFFIX ".digest"

/* A call of version 1, which does not say, is a collective. */
enum call_kind { CALL_COLLECTIVE, CALL_SEND, CALL_RECEIVE, CALL_EXCHANGE, CALL_KINDS };

/*
 * A communication kernel, or an MPI call that can wait for its peers. Calls are in order of their
 * ends, which is what the ranks have in common. A record of version 1 stops before `communicator`.
 */
struct digest_call {
    struct span span;
    uint32_t signature;    /* a hash of its short name */
    uint32_t event;        /* only in a digest that was just made */
    uint32_t communicator; /* as in struct message_route */
    uint8_t peer;          /* the low bits of the same */
    uint8_t queue;         /* a number for each stream and grid size of its GPU */
    uint8_t kind;          /* enum call_kind */
    uint8_t is_on_host;
};

typedef VEC(struct digest_call) vec_calls;

enum time_use { USE_COMPUTE, USE_NCCL, USE_COPY, USE_IDLE, USES };

/* One iteration on one GPU. The first record of a GPU is its whole capture. */
struct digest_step {
    struct span span;
    int64_t ns[USES]; /* NCCL and copies as far as they are exposed */
    int64_t status;   /* enum iteration_status */
    char name[DIGEST_NAME_BYTES];
    char idle_in[DIGEST_NAME_BYTES]; /* the range that has most of the idle time; or empty */
};

/* A GPU that takes part in the job. */
struct digest_gpu {
    uint32_t number;
    uint32_t index;  /* in its profile; only in a digest that was just made */
    uint32_t member; /* in the job that has the digest */
    size_t calls_at; /* in the body */
    size_t calls;
    size_t steps_at;
    size_t steps;
    json_t *idle_ns; /* these two are objects: its largest times by name, as means of a step */
    json_t *kernel_ns;
};

struct digest {
    struct file_origin origin;
    char *path;        /* of the profile */
    json_t *source;    /* what tells whether the profile has changed; or NULL */
    uint32_t job_size; /* how many files it was digested among */
    VEC(struct digest_gpu) gpus;

    struct buffer body; /* in memory; or else: */
    char *file;
    int64_t version;
    size_t body_at;
    size_t file_bytes;
    uint64_t inode;
    bool has_changed; /* since it was read */
};

struct digest_options {
    bool calls_only;
    bool for_clocks; /* of those, only what the kernels themselves say; and nothing is matched */
    struct step_rule rule;

    /*
     * On the trace's clock. The steps' figures are of the part in it. With `calls_only`, a window
     * that is not empty keeps only the calls that touch it, and costs only the work in it.
     */
    struct span window;
    int threads;

    /* What the rule finds in this file by itself, if the caller has that; or NULL. */
    const struct iterations *iterations;
    bool near_steps_only; /* leaves out those far from the window, so positions change */
};

static inline bool digest_options_cut_calls(const struct digest_options *digest_options)
{
    return digest_options->calls_only && span_length(digest_options->window) > 0;
}

/* Fails only for a bad marker. */
bool digest_make(struct digest *digest, struct profile *profile,
                 const struct digest_options *digest_options, struct error *error);
void digest_free(struct digest *digest);

bool digest_write(const struct digest *digest, const char *file, struct error *error);

/* Checks all of the file, and keeps only its header. Free it either way. */
bool digest_read(struct digest *digest, const char *file, struct error *error);

/* Whether a folder has any, by their names. */
bool digest_folder_has_any(const char *folder);

/* A run of a GPU's calls and a run of its steps. Either may reach past the last record. */
struct digest_part {
    size_t first_call;
    size_t calls;
    size_t first_step;
    size_t steps;
};

#define DIGEST_CALLS ((struct digest_part){.calls = SIZE_MAX})
#define DIGEST_STEPS ((struct digest_part){.steps = SIZE_MAX})

/* The records of a part, valid until they are put back. There are none if the file has changed. */
struct digest_records {
    const struct digest_call *calls;
    size_t call_count;
    const struct digest_step *steps;
    size_t step_count;
    char *copy; /* of what was read from a file */
};

struct digest_records digest_take(struct digest *digest, const struct digest_gpu *gpu,
                                  struct digest_part part);
void digest_put_back(struct digest_records *records);
