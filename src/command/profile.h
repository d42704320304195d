/* What planning a run and making it share. */
#pragma once

#include "command/loop.h"
#include "nsys/capture.h"

struct profiling {
    struct request *request;
    struct result *result;
    struct rounds rounds; /* of the session that this is a run after in, if there is one */
    struct capture capture;
    char *path; /* of the export, as the user would type it */
    char *nsys;
    char *version;
    bool is_recalled;
};

/* Fills in the rounds, the capture and the path, from the flags and the recorded run. */
bool profiling_plan(struct profiling *profiling, struct error *error);
