/* The run in one row: a bar for each step, as high as its period and coloured by what bounds it. */
#pragma once

#include "analysis/step_bars.h"
#include "view/view.h"

struct step_strip {
    const struct iterations *iterations;
    const vec_step_bars *bars; /* there are some */
    struct index_range shown;  /* the steps between the brackets; with none, where they would be */
    struct markers markers;
};

/* `canvas` is the row, with its gutter. */
void step_strip_draw(const struct step_strip *strip, const struct view *view,
                     const struct canvas *canvas);

/* The step that is drawn in column `x` of the row, or the nearest. */
uint32_t step_strip_step_at(const struct step_strip *strip, const struct view *view, int x);

/* The time of a bar that fills the row, and a bar's colour. */
double step_strip_full_height_ns(const struct step_strip *strip);
struct style step_strip_ink(const struct step_strip *strip, const struct step_bar *bar,
                            const struct theme *theme);
