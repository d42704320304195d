/* A launch's details page and its roofline, drawn. */
#pragma once

#include "ncu/details.h"
#include "view/screen.h"

/* From line `top` on. Returns the height of all of it; a canvas of no height only measures. */
int ncu_details_draw(const vec_ncu_details *details, const struct canvas *canvas, int top);

/* `baseline` may be NULL. */
void roofline_draw(const struct roofline *roofline, const struct roofline *baseline,
                   const struct canvas *canvas);
