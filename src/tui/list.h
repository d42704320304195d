/* Panels that are a table, with a `visit` for its rows. Their state begins with the table_view. */
#pragma once

#include "view/table_view.h"
#include "viewer.h"

#define LIST_PANEL \
    .place = PLACE_PANEL, .draw = list_draw, .point = list_point, .height = list_height

void list_draw(struct viewer *viewer, const struct canvas *canvas, bool focused);
void list_point(struct viewer *viewer, struct pointer pointer);
int list_height(struct viewer *viewer, int width);
bool list_act(struct viewer *viewer, enum action action);
void list_release(void *state);

/* Opens the pane on the result, which it takes over. Returns the pane's table. */
struct table_view *list_show(struct viewer *viewer, const struct pane *pane, struct result *result,
                             const char *title);

/* These two are about the list that is open. */
struct table_view *list_table(const struct viewer *viewer);
void list_visit(struct viewer *viewer, bool is_chosen);
