/* A view as a session keeps it. Whatever is missing or no longer there is left as it was. */
#pragma once

#include "base/document.h"
#include "view/tree_view.h"
#include "view/view.h"

/* The window, the cursor, the lanes' folds, and how names and times are shown. */
void view_store(const struct view *view, json_t *state);
void view_restore(struct view *view, const json_t *state);

/* A new object with the order, the current and the top row, and the open rows around those. */
json_t *tree_view_store(const struct tree_view *tree);

enum tree_order tree_order_stored(const json_t *state);

/* The tree has been built in that order. False where the state names no row of it. */
bool tree_view_restore(struct tree_view *tree, const json_t *state);
