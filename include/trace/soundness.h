/* Whether a capture's GPU records can be believed. */
#pragma once

#include "trace/profile.h"

/* Over 1% of the launches lack their work. */
static inline bool profile_lost_much(const struct profile *profile)
{
    return 100 * (int64_t)profile->lost_ns.count > profile->facts.launches;
}

static inline bool profile_is_broken(const struct profile *profile)
{
    return profile->facts.clock_error_ns || profile_lost_much(profile);
}

/* Whether a process made a launch in `span` whose work is not recorded. */
bool process_lost_work_in(const struct profile *profile, uint32_t process, struct span span);

/* Each is a sentence, where the capture has that flaw. */
void profile_describe_clock(struct buffer *out, const struct profile *profile);
void profile_describe_loss(struct buffer *out, const struct profile *profile);
