/* What the host was running, in words: by its samples, and by the backtraces of its calls. */
#pragma once

#include "analysis/details.h"
#include "analysis/samples.h"

/* With fewer samples than this, nothing is said of what a thread mostly ran. */
enum { FEWEST_SAMPLES = 5 };

/* The share of a thread's samples from which it is said to be mostly in a function. */
#define MOSTLY 0.4

/* Has all stacks of a profile read. Those that cannot be read stay unknown. */
void host_code_read(const struct profile *profile, const struct load_options *options);

/* The same for its samples alone. */
void host_code_read_samples(const struct profile *profile, const struct load_options *options);

/* Whether the profile has a source of stacks that nobody has had read yet. */
bool host_code_is_unread(const struct profile *profile);

/*
 * What a thread and its helpers ran in the spans, which do not overlap, and what other threads did
 * meanwhile. For the thread NONE, that is the thread with most samples. These two functions use the
 * stacks that are ready.
 */
void host_code_add_details(vec_details *details, const struct profile *profile, uint32_t thread,
                           const vec_spans *spans);

/* Where Python runs mostly in processes that have no Python samples, a sentence that says so. */
void host_code_add_forks(struct buffer *out, const struct profile *profile);

/* ", mostly in augment (loader.py:7)", where the samples of a range's thread bear that out. */
void host_code_add_mostly(struct buffer *out, struct event range);

/* For a call, or the launch of GPU work: its stack. For a range or a call: its thread's samples. */
void host_code_add_event(vec_details *details, struct event event);

/* Adds where the program made a call: "step (train.py:41)". False where that is not known. */
bool host_code_add_caller(struct buffer *out, struct event call);

/* "augment (loader.py:7)" if that has a fifth of what the thread ran in the spans, and its share.
 */
double host_code_add_hottest(struct buffer *out, const struct profile *profile, uint32_t thread,
                             const vec_spans *spans);
