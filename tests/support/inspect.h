/* Looking into a loaded profile, and random runs to hold it against a naive twin. */
#pragma once

#include "analysis/tree.h"
#include "support/fixture.h"
#include "support/test.h"

/* For inner loops: Check's own assertions write to a file each time that they pass. */
#define require(condition) require_equal(!!(condition), true)
#define require_equal(actual, expected) \
    inspect_equal(__FILE__, __LINE__, #actual, (int64_t)(actual), (int64_t)(expected))

void inspect_equal(const char *file, int line, const char *what, int64_t actual, int64_t expected);

#define assert_span(span, start, end) \
    (require_equal((span).start_ns, start), require_equal((span).end_ns, end))

/* Compares a buffer's text, and frees it. */
#define assert_buffer(buffer, expected) inspect_buffer(__FILE__, __LINE__, buffer, expected)

void inspect_buffer(const char *file, int line, struct buffer *buffer, const char *expected);

/* Compares what `add(&buffer, ...)` adds. */
#define assert_adds(expected, add, ...)   \
    do {                                  \
        struct buffer added_ = {0};       \
        add(&added_, __VA_ARGS__);        \
        assert_buffer(&added_, expected); \
    } while (0)

#define assert_path(event, expected) assert_adds(expected, range_tree_add_path, event, SIZE_MAX)

/* Closes and loads a fixture. The trace owns the profile. */
const struct profile *inspect_load(struct fixture *fixture, struct trace *trace);

static inline uint32_t inspect_count(const struct profile *profile)
{
    return (uint32_t)profile->events.item.count;
}

/* The earliest event with this short name. Fails the test if there is none. */
struct event event_named(const struct profile *profile, const char *name);

/* The work that the earliest range of this name owns. */
struct work work_of_range(const struct profile *profile, const char *name);

/*
 * A line for each row, indented by its depth; "×3" follows a merged name, and "?" an inferred one.
 */
void inspect_add_tree(struct buffer *out, const struct subset *subset, enum tree_order order);
void inspect_add_range_tree(struct buffer *out, const struct trace *trace);

/* A line for each of the trace's notes. */
void inspect_add_notes(struct buffer *out, const struct trace *trace);

void select_or_fail(struct selection *selection, const struct trace *trace, struct scope scope);

/*
 * Two processes of two threads, with ranges, marks, and launches onto five streams of two GPUs.
 * Many times are equal, and correlation ids repeat between the processes. Each range has a name of
 * its own: "load", "train" or "save", and a number. One more is around all of each second
 * thread, so that no owner is inferred. Ranges nest unless they may `cross`.
 */
void fixture_add_random_run(struct fixture *fixture, unsigned seed, bool cross);
