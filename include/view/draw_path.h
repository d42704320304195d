/* The critical path on the timeline. */
#pragma once

#include "graph/path_cover.h"
#include "view/sampler.h"
#include "view/view.h"

/* Dims what is off the view's path in a row that has just been painted from those segments. */
void view_light_path(const struct view *view, struct spot spot, const vec_segments *segments,
                     const struct canvas *canvas);

/* What the path in the window is made of, in one row. Returns the column after it. */
int view_draw_path_legend(const struct view *view, const struct canvas *canvas);

/* NULL where the path is never in that lane. */
const struct cover *path_cover_of_lane(const struct path_cover *path, const struct lanes *lanes,
                                       const struct lane *lane);

/* "gemm 52%" and so on, the largest first. The caller frees them. */
vec_text path_legend(const struct path_cover *path, struct span window);
