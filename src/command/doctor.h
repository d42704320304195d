/* What the checks of the machine and of a profile share. */
#pragma once

#include "request/request.h"

#define EXPORT_FIX "Export it again: nsys export --type sqlite REPORT"

enum status { STATUS_OK, STATUS_WARNING, STATUS_ERROR };

struct doctor {
    struct request *request;
    struct result *result; /* NULL where only `flaw` is wanted */
    char *flaw;            /* the first error, without a result */
    const char *file;      /* that is being checked, where there are several */
    unsigned beyond_nsys;  /* the extras that the user's nsys cannot record */
    enum status worst;
};

/* `fix` is for a problem, and is dropped where the status is ok. */
void doctor_say(struct doctor *doctor, const char *check, enum status status, const char *fix,
                const char *format, ...) PRINTF(5);

void doctor_check_trace(struct doctor *doctor);
void doctor_check_iterations(struct doctor *doctor);
