/* What a bookmark says, beyond its name and note, and how one is made. */
#pragma once

#include "result/result.h"
#include "session/named_store.h"
#include "steps/iterations.h"
#include "view/view_state.h"

/* Unknown for a step that goes by its name alone. */
static inline struct value value_of_step(const vec_step_names *names, uint32_t index)
{
    return value_if(names->at[index].number >= 0, names->at[index].number);
}

enum bookmark_kind { BOOKMARK_POINT, BOOKMARK_RANGE, BOOKMARK_ITERATION };

struct bookmark {
    enum bookmark_kind kind;
    struct span span;
    struct value first; /* the numbers of its steps, where it has any that have numbers */
    struct value last;
};

struct bookmark bookmark_of(const struct stored_item *item);
const char *bookmark_kind_name(enum bookmark_kind kind);

/* A bookmark for a run of iterations. It spans their whole periods. */
struct bookmark bookmark_of_iterations(const struct iterations *iterations, struct index_range run);

/* Its iterations, found by their times; none where another marker has changed those. */
struct index_range bookmark_find_iterations(const struct bookmark *bookmark,
                                            const struct iterations *iterations);

/* A row for each item of the store, in its order. */
void bookmarks_tabulate(struct result *result, const struct named_store *store);

/* Takes `view` over. */
bool bookmark_save(struct named_store *store, const char *name, const char *note,
                   const struct bookmark *bookmark, json_t *view, struct error *error);

/* Restores the view that a bookmark has saved; without one, shows the time that it marks. */
void bookmark_show(struct view *view, const struct stored_item *item,
                   const struct iterations *iterations);

/* Shows a run of iterations, with the first one's range selected, or else its first work. */
void iterations_show(struct view *view, const struct iterations *iterations,
                     struct index_range run);
