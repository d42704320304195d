/* Estimates of a mean, and the interval of a change between two. */
#pragma once

#include "diagnose/comparison.h"

struct mean {
    double value;
    double variance; /* of the estimate; NAN where one value cannot tell it */
    double doubt;    /* the sum of its parts' squared variances, each over its degrees of freedom */
};

/* The mean of times in order. With a `cycle` above 1, differences within a cycle are no noise. */
struct mean mean_of(const int64_t *times_ns, size_t count, size_t cycle);

/* Adds an independent part. */
void mean_add(struct mean *sum, struct mean part, double weight);

/* The change from one mean to another, with Welch's interval. */
struct change change_of_means(struct mean before, struct mean after);

/* How many times as many values would bring the interval within `room` of the change. */
double mean_growth_needed(struct mean before, struct mean after, double room);
