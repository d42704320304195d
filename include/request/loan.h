/*
 * What an open request lends to work on another thread, so that neither thread changes what the
 * other reads. The lender's thread opens and closes the loan, and the lender outlives it.
 *
 * The trace is used as it is. The session's marker and warnings can change, so the loan has its
 * own. A report of Nsight Compute decodes itself lazily, so a command that wants one opens it anew.
 * The steps are shared: the lender replaces them only through request_share_iterations().
 */
#pragma once

#include "request/command.h"

/* It must not move. */
struct loan {
    struct request lender; /* for the other thread to borrow from */
    struct session session;
    struct counted *iterations;
};

void loan_open(struct loan *loan, const struct request *lender);
void loan_close(struct loan *loan);

/*
 * Takes over `found` as the request's steps, at a new address. The steps that it had last for as
 * long as a loan has them.
 */
void request_share_iterations(struct request *request, struct iterations *found);
