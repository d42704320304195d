/* A place within a step, and finding it again in another step at the same zoom. */
#pragma once

#include "analysis/namesakes.h"
#include "viewer.h"

enum anchor {
    ANCHOR_TIME,  /* the time from the step's start */
    ANCHOR_EVENT, /* an occurrence */
    ANCHOR_GAP,   /* the gap before an occurrence */
};

struct step_place {
    enum anchor anchor;
    struct occurrence occurrence;
    uint32_t steps_ahead; /* 1 for a gap that the next step's work ends */
    int64_t into_event_ns;
    double into_gap; /* a share of its length */
    bool is_step_range;

    struct spot spot;
    bool on_gpu;       /* the step starts as its period does, which may be long after its range */
    int64_t cursor_ns; /* these two are from the step's start */
    int64_t window_ns;
    bool has_whole_step; /* the window goes with the step's start, and not with the cursor */
    bool is_fitted;      /* the window stood for the step, as iterations_shown() says */
};

/* Where the cursor and the window are in `step`. */
struct step_place step_place_of(const struct viewer *viewer, uint32_t step, bool is_fitted);

/*
 * Goes to the place in `step`, and says what that step lacks, or that it outgrows the window.
 * Returns whether the window holds about all of the step.
 */
bool step_place_go_to(struct viewer *viewer, const struct step_place *place, uint32_t step);
