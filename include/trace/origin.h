/* Where a file stands in a job: which rank it is, and when its clock began. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/number.h"
#include "trace/launchers.h"

enum { MOST_RANKS = 1 << 20 };

/* What a capture recorded of the launchers' variables. All zero where it recorded nothing. */
struct launched {
    uint32_t ranks[LAUNCHERS]; /* each plus 1 */
    uint32_t sizes[LAUNCHERS];
    uint64_t host; /* a hash of its name */
};

struct file_origin {
    const char *path;
    struct launched launched;
    int64_t start_utc_ns; /* 0 where it is of no use */
    uint32_t place;       /* in the natural order of the job's paths */
    uint32_t rank_gpus;   /* how many of its GPUs are ranks */
    bool is_unread;

    /* These are settled. */
    uint32_t number; /* among the files */
    uint32_t first_rank;
    int64_t offset_ns;
};

struct settlement {
    const char *variable;    /* that numbered the ranks; NULL for the order of the paths */
    uint32_t size;           /* of the job in files, as far as it is known */
    uint32_t ranks_per_file; /* the most that any file has */
    bool by_start;           /* else no clock is shifted */
};

/* Numbers the files, and shifts them to the clock of the one that began first. */
struct settlement origins_settle(struct file_origin *origins, size_t count);

/* Fails unless each of `wanted` is a rank of one of the settled files, and says which are. */
bool origins_check_ranks(const struct file_origin *origins, size_t count, const vec_u32 *wanted,
                         struct error *error);

/* A sentence on the ranks that have no file; or nothing. */
void origins_add_missing(struct buffer *out, const struct file_origin *origins, size_t count,
                         struct settlement settlement);

/* The 3 of "rank3.sqlite" or "run_rank_3.nsys-rep"; or NONE. */
uint32_t origin_rank_in_name(const char *path);

/* Ascending numbers as "0-2, 5", cut short where that is long. */
void numbers_add_runs(struct buffer *out, const vec_u32 *numbers);
