/* What the widths of a flame graph stand for. */
#pragma once

#include "analysis/flame.h"
#include "request/request.h"

enum flame_subject { SUBJECT_GPU, SUBJECT_CPU, SUBJECT_NATIVE, SUBJECT_PYTHON, FLAME_SUBJECTS };

struct subject_words {
    const char *key; /* in a session */
    const char *title;
    const char *ranking;
    const char *lack;
};

extern const struct subject_words subject_words[FLAME_SUBJECTS];

static inline bool subject_is_sampled(enum flame_subject subject)
{
    return subject == SUBJECT_NATIVE || subject == SUBJECT_PYTHON;
}

bool subject_is_offered(const struct trace *trace, enum flame_subject subject);

/* The next one in the round of those that are. */
enum flame_subject subject_after(const struct trace *trace, enum flame_subject subject);

/* The one that says most about a step, or about the run for NONE. */
enum flame_subject subject_telling(const struct trace *trace, const struct iterations *iterations,
                                   uint32_t index);

/* Of the request's scope. Only samples go from the bottom up. */
bool subject_make_flame(struct flame *flame, const struct request *request,
                        enum flame_subject subject, bool is_bottom_up, struct error *error);
