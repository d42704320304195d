/* Times and durations in nanoseconds, as people read and type them. */
#pragma once

#include "base/error.h"
#include "base/number.h"

/* Times lie within this of zero (73 years), so that sums and differences of two cannot overflow. */
#define TIME_LIMIT_NS (INT64_MAX / 4)

#define MICROSECOND_NS INT64_C(1000)
#define MILLISECOND_NS INT64_C(1000000)
#define SECOND_NS INT64_C(1000000000)

/* From `start_ns` up to, and without, `end_ns`. */
struct span {
    int64_t start_ns;
    int64_t end_ns;
};

#define SPAN_ALL ((struct span){-2 * TIME_LIMIT_NS, 2 * TIME_LIMIT_NS})
#define SPAN_NONE ((struct span){2 * TIME_LIMIT_NS, -2 * TIME_LIMIT_NS})

static inline int64_t span_length(struct span span)
{
    return MAX(span.end_ns - span.start_ns, 0);
}

static inline bool span_exists(struct span span)
{
    return span.start_ns <= span.end_ns;
}

static inline struct span span_union(struct span a, struct span b)
{
    return (struct span){MIN(a.start_ns, b.start_ns), MAX(a.end_ns, b.end_ns)};
}

static inline struct span span_shifted(struct span span, int64_t ns)
{
    return span_exists(span) ? (struct span){span.start_ns + ns, span.end_ns + ns} : span;
}

/* Where they do not meet, it does not exist. */
static inline struct span span_common(struct span a, struct span b)
{
    return (struct span){MAX(a.start_ns, b.start_ns), MIN(a.end_ns, b.end_ns)};
}

static inline int64_t span_overlap(struct span a, struct span b)
{
    return span_length(span_common(a, b));
}

/* The length of a union of spans that come in order of start. A zeroed one is empty. */
struct running_union {
    bool has_begun;
    int64_t until_ns;
    int64_t total_ns;
};

/* Returns the part that was not covered yet. */
static inline struct span running_union_add(struct running_union *running, struct span span)
{
    if (running->has_begun)
        span = (struct span){MAX(span.start_ns, running->until_ns),
                             MAX(span.end_ns, running->until_ns)};
    *running = (struct running_union){true, span.end_ns, running->total_ns + span_length(span)};
    return span;
}

/* Whether `event` shows in `window`. An event of no length shows at its start. */
static inline bool span_touches(struct span event, struct span window)
{
    return event.start_ns < window.end_ns &&
           (event.end_ns > window.start_ns || event.start_ns >= window.start_ns);
}

static inline bool span_contains(struct span outer, struct span inner)
{
    return outer.start_ns <= inner.start_ns && inner.end_ns <= outer.end_ns;
}

/* Three significant digits and a unit: "71.2 ms". */
struct short_text duration_text(int64_t ns);

/* A time in `unit_ns` (1, 1000, ...), with the decimals needed to tell `step_ns` apart. */
struct short_text duration_text_in(int64_t ns, int64_t unit_ns, int64_t step_ns);

/* A time in seconds that loses nothing, for messages and command lines: "1.482003s". */
struct short_text duration_text_exact(int64_t ns);

/* The largest power of ten, up to a second, that divides `ns`. */
int64_t duration_resolution(int64_t ns);

/* The largest of 1 ns, 1 us, 1 ms and 1 s that is no longer than `ns`. */
int64_t duration_unit(int64_t ns);

/*
 * Reads "50us", "1.5 ms", "2e-3 S". A bare number is in `bare_unit_ns`; where that is 0, only a
 * bare 0 is accepted.
 */
bool duration_parse(const char *text, int64_t bare_unit_ns, int64_t *ns, struct error *error);
