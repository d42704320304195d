/*
 * The two usual kinds of panel. A list shows the viewer's `panes->table` and has a `visit` for its
 * rows. A panel of details shows what its `describe` fills in.
 */
#pragma once

#include "viewer.h"

#define LIST_PANEL \
    .place = PLACE_PANEL, .draw = list_draw, .point = list_point, .height = list_height

#define DETAILS_PANEL                                                                           \
    .place = PLACE_PANEL, .context = CONTEXT_LIST, .shortens_foot = true, .draw = details_draw, \
    .act = details_act, .height = details_height

void list_draw(struct viewer *viewer, const struct canvas *canvas, bool focused);
void list_point(struct viewer *viewer, struct pointer pointer);
int list_height(struct viewer *viewer, int width);
bool list_act(struct viewer *viewer, enum action action);

/* Opens the pane on the result, which it takes over. */
void list_show(struct viewer *viewer, const struct pane *pane, struct result *result,
               const char *title);

/* Calls the open list's `visit` for its current row. */
void list_visit(struct viewer *viewer, bool is_chosen);

/* For any table: does SORT or REVERSE, and returns false for other actions. */
bool list_sort(struct table_view *table, enum action action);

void details_draw(struct viewer *viewer, const struct canvas *canvas, bool focused);
int details_height(struct viewer *viewer, int width);
bool details_act(struct viewer *viewer, enum action action);

/* Draws from line `top` on, short details side by side. Returns how many lines they all take. */
int details_draw_lines(const struct canvas *canvas, const vec_details *details, int top);

/* Adds a detail that has lines of its own. Takes `text` over. */
void details_add_long(struct description *out, const char *title, char *text);

/* What the open panel of details says. */
struct description details_describe(struct viewer *viewer);
void description_free(struct description *description);
