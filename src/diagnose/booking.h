/* What the stages that fill one GPU's time budgets share. */
#pragma once

#include "time_budget.h"

struct booking {
    struct time_budget *const *budgets;
    struct gpu_scope on;
    const struct budget_source *source;
    struct phases phases;
    struct interner keys[PHASES];
};

/* Adds to the time budget of the span's phase. NULL where `ns` is nothing. */
struct cost *book(struct booking *booking, enum account account, uint32_t subject, struct span span,
                  int64_t ns, struct event event);

void book_gaps(struct booking *booking, enum phase phase, const vec_spans *spans);
void book_kernels(struct booking *booking, enum phase phase);
