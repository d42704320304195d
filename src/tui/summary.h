/* What the timeline says of the whole run: a sentence, and the strip of steps. */
#pragma once

#include "command/run_summary.h"
#include "viewer.h"

/* Starts the task that makes the summary, unless it has been started for the present steps. */
void summary_ask(struct viewer *viewer);

/* The steps are about to be replaced. */
void summary_forget(struct viewer *viewer, const struct pane *pane);

void summary_draw_sentence(const struct viewer *viewer, const struct canvas *canvas);

/* The steps; or without any, how busy the GPUs are. Pressing at `x` goes to what is drawn there. */
void summary_draw_strip(struct viewer *viewer, const struct canvas *canvas, struct markers markers);
void summary_press_strip(struct viewer *viewer, struct markers markers, int x);
