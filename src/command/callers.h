/* --by caller, for the reports on calls. Without that choice, all calls have one caller. */
#pragma once

#include "request/request.h"

#define BY_CALLER_PARAMETER                                                                    \
    {                                                                                          \
        "by", PARAMETER_CHOICE, .choices = CHOICES("name", "caller"),                          \
                                .help = "a row for each call, or for each place that makes it" \
    }

struct callers {
    bool is_wanted;
    unsigned kinds; /* of the calls that were looked up; these two are sets */
    unsigned kinds_with_stacks;
    int64_t skipped; /* backtraces */
    struct interner names;
    struct buffer name;
    int64_t calls; /* that were looked up, */
    int64_t known; /* and have a caller */
};

/* Has the stacks read, where they are wanted. */
struct callers callers_open(struct request *request, struct result *result);
void callers_free(struct callers *callers);

/* A number for the place that made a call; NONE where that is unknown or not wanted. */
uint32_t callers_find(struct callers *callers, struct event call);

/* For the column "caller". It is valid until the next call. */
struct value callers_value(struct callers *callers, struct event call);

/* Once all calls are looked up: hides that column, or notes how many calls it knows. */
void callers_show(const struct callers *callers, const struct request *request,
                  struct result *result);
