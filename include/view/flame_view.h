/*
 * A flame graph with its root on top, a current frame and a zoom. Siblings that are too narrow to
 * draw share one box. Rows that the graph leaves free rank the names below the current frame.
 */
#pragma once

#include "analysis/flame.h"
#include "view/view.h"

struct flame_box {
    uint32_t frame;
    bool is_gathered; /* it stands for that frame's later siblings too */
    int row;
    int x;
    int width; /* may be 0 if it is gathered */
};

/* A zeroed one has no flame yet, and can only be given one or freed. */
struct flame_view {
    struct flame flame;
    uint32_t current; /* always the zoom, or below it */
    uint32_t zoom;    /* the frame that has the whole width */
    uint32_t trail;   /* where going up began, so that going down leads back */
    int top;          /* the first row that shows */

    /* flame_view_arrange() sets the rest. */
    VEC(struct flame_box) boxes; /* row by row, from the zoom to past the last row that shows */
    int rows;                    /* down to the last box that can be seen */
    int rows_shown;
    uint32_t ranked; /* the frame that `sums` are of, or NONE */
    vec_flame_sums sums;

    /* Set by drawing: the sums that show, from the row under the graph's and their title. */
    struct index_range listed;
};

/* Takes the flame over. It stays on the same stack, or on as much of that as there is. */
void flame_view_set(struct flame_view *view, struct flame *flame);
void flame_view_free(struct flame_view *view);

/* The frame on the first row. A root with only one child is left out. */
uint32_t flame_view_base(const struct flame_view *view);
int flame_view_row_of(const struct flame_view *view, uint32_t frame);

/* `height` is without the title. It zooms in where the current frame's parent has no box. */
void flame_view_arrange(struct flame_view *view, int width, int height);

/* The box that stands for the current frame; NULL if the view has moved since it was arranged. */
const struct flame_box *flame_view_current_box(const struct flame_view *view);

/* These zoom out as far as the current frame needs. NONE is the base. */
void flame_view_go_to(struct flame_view *view, uint32_t frame);
void flame_view_step_rows(struct flame_view *view, int rows);

/* Along the row, to the next frame or to the next box. The view must be arranged. */
void flame_view_step_frame(struct flame_view *view, bool forward);
void flame_view_step_box(struct flame_view *view, bool forward);

/* `frame` is the current one or above it. NONE is the base. */
void flame_view_zoom_to(struct flame_view *view, uint32_t frame);

/* By a level, or all the way. A current frame that is lost from sight yields to an ancestor. */
void flame_view_zoom_out(struct flame_view *view, bool is_all, int width);

/* Goes to what was drawn at a cell of the canvas. A second click zooms. */
void flame_view_point(struct flame_view *view, int x, int y);

struct flame_titles {
    const char *graph;
    const char *ranking; /* what has self time, such as "GPU work" */
};

void flame_view_draw(struct flame_view *view, const struct canvas *canvas,
                     struct flame_titles titles, bool focused);

/* With `full`, GPU work has the demangled name of its longest instance. */
void flame_view_add_name(struct buffer *out, const struct flame_view *view, bool full);
void flame_view_init_caption(const struct flame_view *view, struct caption *caption,
                             bool full_names);

struct style flame_bar_style(const struct theme *theme, const struct flame *flame, uint32_t index);
