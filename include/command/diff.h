/* Two open requests, compared: for the diff command and the viewer's diff alike. */
#pragma once

#include "command/tuning.h"
#include "diagnose/comparison.h"

struct diff {
    struct request *sides[SIDES];
    struct comparison comparison;
    double gate;        /* a share, or NAN */
    json_t *prediction; /* from --scale, which goes before a proposal's; or NULL */
};

/* Selects each side's scope, and compares them by the flags of the first. */
bool diff_make(struct diff *diff, struct request *before, struct request *after,
               struct error *error);

/* "faster: a step takes 117 ms, from 154 ms (-24.0%; 99% interval -26.1% to -21.9%)". */
void diff_add_summary(struct buffer *out, const struct diff *diff);
const char *diff_verdict(const struct diff *diff);
bool diff_passes(const struct diff *diff);

/* Whether the figure has fallen that a proposal said must. Nothing where there is no proposal. */
void diff_add_metric(struct buffer *out, const struct diff *diff, const struct round *round);

/* The step's time that was predicted, or the best that a proposal's finding allowed. */
struct value diff_predicted_ns(const struct diff *diff, const struct round *round);

/* That time beside the result. Nothing where there is none. */
void diff_add_prediction(struct buffer *out, const struct diff *diff, const struct round *round);

/* Stores the diff in the current round or a new one, unless the last has decided on that run. */
bool diff_record(struct rounds *rounds, const struct diff *diff, struct error *error);

/*
 * The table of changes: with `most_names`, only so many kernels and ranges that show; else all. In
 * a row's place, the index of its difference stands for the event.
 */
void diff_add_rows(struct result *result, const struct diff *diff, size_t most_names);
bool diff_shows(const struct diff *diff, const struct difference *difference);
void diff_add_name(struct buffer *out, const struct diff *diff, const struct difference *difference,
                   bool in_full);

/* How many places later a step is in the run after: by its number where both have those, else 0. */
int64_t diff_step_shift(const struct diff *diff);

/* The iterations side by side. */
void diff_add_steps(struct result *result, const struct diff *diff);

/* The samples of each function side by side; and a note on the one that changed most, if any did.
 */
bool diff_add_samples(struct result *result, const struct diff *diff, struct error *error);
void diff_note_samples(struct result *result, const struct diff *diff);
