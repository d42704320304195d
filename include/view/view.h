/* Where the viewer is: its window, its lanes and the one cursor that all panes share. */
#pragma once

#include "analysis/gaps.h"
#include "view/lanes.h"
#include "view/screen.h"
#include "view/viewport.h"

struct cursor {
    int64_t time_ns; /* always in the window */
    struct spot spot;
    struct event event; /* the selection, or no event */
    struct span span;   /* of the selection as its lane draws it */
};

static inline bool cursor_equals(const struct cursor *a, const struct cursor *b)
{
    return event_equals(a->event, b->event) && a->time_ns == b->time_ns &&
           a->spot.lane == b->spot.lane;
}

struct view {
    const struct selection *selection;
    struct viewport viewport;
    struct lanes lanes;
    struct cursor cursor;
    struct event link_origin; /* the GPU work whose link was last followed */
    bool full_names;
    bool relative_time;
    bool lights_path;              /* the critical one, */
    const struct path_cover *path; /* which the owner of the view then lends it; else NULL */
    int gutter;                    /* the width of the lanes' names */
    int height;                    /* how many rows of lanes there is room for */
    int top; /* how many rows are scrolled out of sight, below the pinned ones */
};

/* The time that the cursor's column shows. */
static inline struct span view_cursor_column(const struct view *view)
{
    const struct viewport *viewport = &view->viewport;
    return viewport_column(viewport, viewport_column_of(viewport, view->cursor.time_ns));
}

/* `iterations` only orders the lanes, and may be NULL. */
void view_init(struct view *view, const struct selection *selection,
               const struct iterations *iterations);
void view_free(struct view *view);

/* Call before drawing, and after the size, the scope or the lanes shown have changed. */
void view_resize(struct view *view, int width, int height);

/* Makes the cursor's GPU and thread the ones that are opened first. */
void view_lead_with_cursor(struct view *view);

/* Moves the cursor to its group's head, if it alone is what holds that group open. */
void view_keep_planned_folds(struct view *view);

/* The row that the cursor is on, with the rows brought up to date. */
int view_arrange(struct view *view);

/* How many rows stay at the top as the rest scroll; and the row that shows at `y`. */
int view_fixed_rows(const struct view *view);

static inline int view_row_at(const struct view *view, int y)
{
    return y < view_fixed_rows(view) ? y : view->top + y;
}

/* These move the window only as far as the cursor needs. */
void view_go_to_time(struct view *view, int64_t time_ns);
/* Also goes to the thread's lanes, where it has any in scope. */
void view_go_to_thread(struct view *view, uint32_t file, uint32_t thread, int64_t time_ns);
void view_select(struct view *view, struct event event);
bool view_select_in_scope(struct view *view, struct event event); /* false if its lane is not */
void view_step_columns(struct view *view, int columns);

/* These keep the cursor in the window. */
void view_pan(struct view *view, int columns);
void view_zoom(struct view *view, double factor);
void view_show(struct view *view, struct span window);
void view_fit(struct view *view, struct span span);
void view_fit_all(struct view *view);

/* Selects what the lane draws in the cursor's column, or nothing. */
void view_pick(struct view *view);

/* Without a selection, selects what the lane has at the cursor's very time, if it has anything. */
void view_settle(struct view *view);

void view_step_rows(struct view *view, int rows);
void view_go_to_row(struct view *view, int row);

/* These act on the lane that the cursor's row is named after, which may be a whole group. */
void view_toggle_fold(struct view *view);
bool view_move_lane(struct view *view, bool down); /* false where it can go no further */

/* Sets that wish, or takes it back. Returns the lane; or NONE, as the last one cannot be hidden. */
uint32_t view_toggle_wish(struct view *view, enum lane_wish wish);

/* To the lane's next or previous event. False where there is none. */
bool view_step_event(struct view *view, bool forward);

/* Kernel to launch call and back, range to its GPU work and back. Else says why not. */
const char *view_follow_link(struct view *view);

/* The selection; or else the range that the lane's thread, or its GPU's, is in at the cursor. */
struct event view_context(const struct view *view);

/* The head of the cursor's GPU, or of one that its thread feeds; or NULL. */
const struct lane *view_gpu(const struct view *view);

/* The cursor's thread; on a GPU, the one that launched its next work. NONE where unknown. */
uint32_t view_thread(const struct view *view);

/* The gap at the cursor, on its lane's GPU or on one that its thread feeds. */
bool view_gap(const struct view *view, struct gap *gap);

/* The same, but only on a GPU's lane with nothing selected. */
bool view_is_in_gap(const struct view *view, struct gap *gap);

/* That GPU's gap that has most of `span`. */
bool view_largest_gap(const struct view *view, struct span span, struct gap *largest);

/* To the middle of a stretch of a GPU's time, with nothing selected. `fit` shows all of it. */
void view_go_to_stretch(struct view *view, uint32_t file, uint32_t gpu, struct span stretch,
                        bool fit);

enum marker_kind { MARKER_FINDING, MARKER_BOOKMARK, MARKER_RANGE_END, MARKER_RANGE_START };

/* A moment that the ruler and the overview point out. */
struct marker {
    enum marker_kind kind;
    int64_t time_ns;
    uint32_t step; /* that it lies in, or NONE */
    int number;    /* of a finding */
};

/* Draws the marker's sign, which is one cell wide. */
void marker_draw(const struct marker *marker, const struct canvas *canvas, int x);

/* Where several fall on one cell, the last has it. */
struct markers {
    const struct marker *at;
    size_t count;
};

/* The whole profile, with the window. Each of these two is one row. */
void view_draw_overview(const struct view *view, const struct canvas *canvas,
                        struct markers markers);
void view_draw_ruler(const struct view *view, const struct canvas *canvas, struct markers markers);

/* One row of a lane. `canvas` is the row without its name. */
void view_draw_strip(const struct view *view, struct spot spot, const struct canvas *canvas,
                     bool has_cursor);

/* Returns how many rows it drew. */
int view_draw_lanes(struct view *view, const struct canvas *canvas, bool focused);

/*
 * Each family's share of the window on the cursor's GPU, in one row. Only large shares may take
 * the last `spared` columns. Returns the column after it.
 */
int view_draw_legend(const struct view *view, const struct canvas *canvas, int spared);

/* The time that a column of the overview's row stands for. */
int64_t view_overview_time(const struct view *view, int x);

/* What is under the cursor, in words. */
struct caption {
    struct buffer name;
    struct buffer facts;
    struct buffer path;
};

void caption_init(struct caption *caption, const struct view *view);
void caption_free(struct caption *caption);
