/* The profiles of one job, on one clock: that of the one that began recording first. */
#pragma once

#include "trace/profile.h"

struct trace {
    VEC(struct profile *) profiles;  /* in the natural order of their paths */
    VEC(struct file_origin) origins; /* of each */
    struct span extent;
    struct span captured;
    struct span whole_extent; /* of the files: wider than `extent` where only a part is loaded */
    vec_u32 part_gpus;        /* the numbers of those that a part was loaded for; none for all */
    struct settlement settlement;
    vec_text warnings; /* of ranks that are missing or cannot be read */
};

/* Takes the profile over, and settles every file's rank and clock anew. */
void trace_add(struct trace *trace, struct profile *profile);

/* Shifts each file further, by its entry. */
void trace_refine(struct trace *trace, const int64_t *refinements_ns);

/* The first that could be read. */
const struct profile *trace_first(const struct trace *trace);
void trace_free(struct trace *trace);

bool trace_has_ranges(const struct trace *trace);
bool trace_is_truncated(const struct trace *trace); /* any of its files */

/* "GPU 1", or "rank 3 GPU 1" where there are several files. */
struct short_text trace_gpu_name(const struct trace *trace, const struct profile *profile,
                                 uint32_t gpu);

/* "2 × H100", "2 GPUs" or "no GPU work". */
void trace_add_hardware(struct buffer *out, const struct trace *trace);

/* Each profile's notes, with the file's name where there are several. */
void trace_add_notes(vec_text *notes, const struct trace *trace, bool of_work_only);
