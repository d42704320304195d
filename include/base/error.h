/*
 * What failed and what to do about it. A function that can fail returns false and fills one of
 * these; only front ends print it. The text is raw, so it is cleaned when it is shown.
 */
#pragma once

#include <stdbool.h>

#include "base/memory.h"

/* The values are the program's exit codes. */
enum error_kind {
    ERROR_USAGE = 2,
    ERROR_FAILED = 3,
    ERROR_CANCELLED = 130,
};

/* What went wrong, where a caller acts on that. Nobody reads the message to find out. */
enum error_cause {
    CAUSE_NONE,
    CAUSE_OUT_OF_MEMORY, /* the input is sound, but would not fit */
    CAUSE_CORRUPT,
    CAUSE_NOT_FOUND,    /* a file */
    CAUSE_LOST_PROFILE, /* a session names one that cannot be found */
    CAUSE_BARE_NUMBER,  /* a time is too large, as nanoseconds without a unit would be */
};

struct error {
    enum error_kind kind;
    enum error_cause cause; /* error_set() clears it */
    char message[1024];
    char hint[1024];
};

/* An argument for a call whose failure needs no message. */
#define ERROR_IGNORED (&(struct error){0})

void error_set(struct error *error, enum error_kind kind, const char *format, ...) PRINTF(3);
void error_set_hint(struct error *error, const char *format, ...) PRINTF(2);

/* Puts "CONTEXT: " before the message. */
void error_set_context(struct error *error, const char *format, ...) PRINTF(2);

static inline bool error_false(void)
{
    return false;
}

/* These are all false, so that a caller can `return error_failed(...)`. */
#define error_failed(error, ...) (error_set(error, ERROR_FAILED, __VA_ARGS__), error_false())
#define error_usage(error, ...) (error_set(error, ERROR_USAGE, __VA_ARGS__), error_false())
#define error_cancelled(error) (error_set(error, ERROR_CANCELLED, "cancelled"), error_false())
#define error_hint(error, ...) (error_set_hint(error, __VA_ARGS__), error_false())
#define error_context(error, ...) (error_set_context(error, __VA_ARGS__), error_false())
