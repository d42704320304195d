#include "request/loan.h"

void loan_open(struct loan *loan, const struct request *lender)
{
    loan->session = *lender->session;
    loan->session.marker = NULL;
    loan->session.warnings = (vec_text){0};
    memory_replace_text(&loan->session.marker, lender->session->marker);
    vec_each (warning, &lender->session->warnings)
        vec_push(&loan->session.warnings, memory_text(*warning));
    loan->iterations = counted_hold(lender->shared_iterations);

    struct request *own = &loan->lender;
    request_borrow(own, lender->command, lender);
    own->session = &loan->session;
    own->launches = NULL;
    own->lent_launches = lender->launches;
    vec_each (path, &lender->paths)
        vec_push(&own->paths, memory_text(*path));
    vec_each (path, &lender->reports)
        vec_push(&own->reports, memory_text(*path));
    if (request_find(lender, "session"))
        request_set_session(own, request_text(lender, "session", ""));
}

void loan_close(struct loan *loan)
{
    request_free(&loan->lender);
    counted_drop(loan->iterations);
    free(loan->session.marker);
    vec_text_free(&loan->session.warnings);
}

static void free_iterations(void *iterations)
{
    iterations_free(iterations);
}

void request_share_iterations(struct request *request, struct iterations *found)
{
    struct counted *counted = counted_new(sizeof *found, free_iterations);
    memcpy(counted->value, found, sizeof *found);
    *found = (struct iterations){0};
    counted_drop(request->shared_iterations);
    request->shared_iterations = counted;
    request->iterations = counted->value;
}
