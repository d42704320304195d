/* What the timeline says of the whole run: a sentence, and the strip of steps. */
#pragma once

#include "analysis/step_bars.h"
#include "diagnose/headline.h"
#include "viewer.h"

/* A task makes the headline and the bars' bounds. A zeroed one has not been asked for. */
struct run_summary {
    bool is_asked;
    bool is_ready;
    struct headline headline;
    vec_step_bars bars;
};

void summary_free(struct run_summary *summary);

/* Starts that task, unless it has been started for the present steps. */
void summary_ask(struct viewer *viewer);

/* The steps are about to be replaced. */
void summary_forget(struct viewer *viewer, const struct pane *pane);

void summary_draw_sentence(const struct viewer *viewer, const struct canvas *canvas);

/* The steps; or without any, how busy the GPUs are. Pressing at `x` goes to what is drawn there. */
void summary_draw_strip(struct viewer *viewer, const struct canvas *canvas, struct markers markers);
void summary_press_strip(struct viewer *viewer, struct markers markers, int x);
