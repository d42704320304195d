/* The chart at the top of the details: the selection's time in each step. A task measures it. */
#pragma once

#include "analysis/namesakes.h"
#include "viewer.h"

/* The state of the details pane. */
struct trend_chart {
    struct event event; /* that `trend` is of, or will be */
    bool is_measured;
    struct trend trend;
};

void trend_chart_release(void *state);
void trend_chart_forget(struct viewer *viewer, const struct pane *pane);

/* It is the same before the event has been measured. 0 for an event that has no chart. */
int trend_chart_height(const struct viewer *viewer, struct event event);

/* Draws from row `y` on, which may lie above the canvas. The bars start in column `indent`. */
void trend_chart_draw(struct viewer *viewer, struct event event, const struct canvas *canvas,
                      int indent, int y);
