/* What a GPU's sampled metrics say about a finding. Without those metrics, nothing is added. */
#pragma once

#include "time_budget.h"

/* Each adds a sentence about the samples taken while the work of an account ran. */
void evidence_add_tensor(struct buffer *out, const struct time_budget *budget,
                         enum account account);
void evidence_add_dram(struct buffer *out, const struct time_budget *budget, enum account account);
void evidence_add_links(struct buffer *out, const struct time_budget *budget, enum account account);

/* The same for the copies of one direction. */
void evidence_add_copies(struct buffer *out, const struct time_budget *budget, enum account account,
                         uint32_t direction);

/* Compares the clock during the account's work with that during all other work. */
enum clock_verdict { CLOCK_UNKNOWN, CLOCK_HOLDS, CLOCK_FALLS };
enum clock_verdict evidence_add_clock(struct buffer *out, const struct time_budget *budget,
                                      enum account account);
