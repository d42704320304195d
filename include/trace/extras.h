/* What a capture can record besides its events, each at some cost to the program. */
#pragma once

enum extra {
    EXTRA_SAMPLES, /* with the threads' switches on and off a CPU */
    EXTRA_PYTHON,
    EXTRA_GIL,
    EXTRA_BACKTRACES,
    EXTRA_MEMORY,
    EXTRA_METRICS,
    EXTRAS,
};

/* A set of extras has a bit for each. */
#define EXTRA(extra) (1U << (extra))

struct extra_words {
    const char *key; /* the flag of `profile`, and the word in a recorded run */
    const char *plural;
};

extern const struct extra_words extra_words[EXTRAS];
