/* A launch's sheet and its roofline, drawn. */
#pragma once

#include "ncu/details.h"
#include "view/grid.h"

/* From line `top` on. Returns the height of all of it; a canvas of no height only measures. */
int sheet_draw(const vec_sheet *sheet, const struct canvas *canvas, int top);

/* `baseline` may be NULL. */
void roofline_draw(const struct roofline *roofline, const struct roofline *baseline,
                   const struct canvas *canvas);
