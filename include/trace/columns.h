/* Every array of a profile, in a fixed order: to free them, and for a cache to store and map. */
#pragma once

#include "trace/profile.h"

/* Any VEC has this layout. */
struct any_vec {
    void *at;
    size_t count;
    size_t capacity;
};

struct column_ref {
    void *vec;
    size_t item_size;
};

typedef VEC(struct column_ref) vec_columns;

/* Those of the overlays come last, if the profile has its overlays. */
vec_columns profile_columns(struct profile *profile);

static inline struct any_vec column_get(struct column_ref column)
{
    struct any_vec vec;
    memcpy(&vec, column.vec, sizeof vec);
    return vec;
}

static inline void column_set(struct column_ref column, struct any_vec vec)
{
    memcpy(column.vec, &vec, sizeof vec);
}

/* A checksum of the code that builds a profile, which the Makefile derives from the sources. */
extern const char profile_layout_id[];
