/* The merged trees of a selection as one flame. nsyscope-figures(7) has the rules. */
#pragma once

#include "analysis/flame.h"
#include "analysis/selection.h"

enum flame_measure { MEASURE_GPU, MEASURE_CPU, MEASURES };

struct flame_recipe {
    enum flame_measure measure;
    /* For a narrow screen: threads of one name are one frame, and many kernels go by family. */
    bool is_grouped;
    bool full_names;
};

/* The flame is finished, and does not refer to the selection. One pass over the kept nodes. */
void flame_of_ranges(struct flame *flame, const struct selection *selection,
                     struct flame_recipe recipe);
