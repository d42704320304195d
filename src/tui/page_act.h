/*
 * `page act`: the page's actions are the viewer's own. A viewer without a screen is put where the
 * page is, takes some actions, and says where it has come to.
 */
#pragma once

#include "viewer.h"

/* page_place.c: between the flags or the figures of a place, and a viewer. */
bool page_take_place(struct viewer *viewer, struct error *error);
void page_add_place(struct result *result, const struct viewer *viewer);

void page_show_selection(
    struct viewer *viewer); /* so that it can be seen, and a range with its work */

/* page_details.c */
void page_add_details(struct result *result, struct viewer *viewer);

/* page_tree.c: gives the tree the form, the folds and the current row of the flags. */
bool page_take_tree(struct viewer *viewer, struct error *error);
void page_add_tree(struct result *result, struct viewer *viewer);

static inline void page_add_text(struct result *result, const char *key, const char *text)
{
    result_add_figure(result, key, NULL, VALUE_TEXT, value_of_text(text && *text ? text : NULL));
}
