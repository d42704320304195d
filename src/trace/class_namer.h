/* The part of a builder that names event classes. */
#pragma once

#include "trace/builder.h"

struct class_namer {
    struct event_class draft;
    struct interner classes;  /* by their bytes */
    vec_u32 first_kernels;    /* for each string, the first kernel class of that name; or NONE */
    struct interner families; /* of all other classes; see look_up_meaning() */
    VEC(struct meaning) meanings; /* of each family */
    struct buffer text;
};

void class_namer_free(struct class_namer *namer);
