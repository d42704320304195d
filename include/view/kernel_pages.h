/* A launch's sheet and its roofline, drawn. */
#pragma once

#include "analysis/kernel_sheet.h"
#include "view/grid.h"

/* From its line `top` on. Returns how many lines all of it takes; a canvas of no height only
 * measures. */
int sheet_draw(const vec_sheet *sheet, const struct canvas *canvas, int top);

/* `baseline` may be NULL. */
void roofline_draw(const struct roofline *roofline, const struct roofline *baseline,
                   const struct canvas *canvas);
