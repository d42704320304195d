/* A view as a session keeps it. Whatever is missing or no longer there is left as it was. */
#pragma once

#include "base/document.h"
#include "view/tree_view.h"
#include "view/view.h"

/* The window, the cursor, the lanes' folds and order, and how names and times are shown. */
void view_store(const struct view *view, json_t *state);
void view_restore(struct view *view, const json_t *state);
void view_restore_lanes(struct view *view, const json_t *state); /* only pins, hiding and order */

/* A new object with the form, the current and the top row, and the open rows around those. */
json_t *tree_view_store(const struct tree_view *tree);

struct tree_form tree_form_stored(const json_t *state);

/* The tree has been built in that form. False where the state names no row of it. */
bool tree_view_restore(struct tree_view *tree, const json_t *state);
