/* Welch's interval for the difference of two means, which assumes nothing of their variances. */
#include <math.h>

#include "analysis/comparison.h"

/* The 97.5th percentile of Student's t. Between the table's rows it is the more cautious. */
static double student_t(double freedom)
{
    static const double few[] = {12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262};
    const double z = 1.959964;
    if (freedom < 10)
        return few[(size_t)fmax(freedom + 1e-9, 1) - 1];
    return z + (pow(z, 3) + z) / (4 * freedom) +
           (5 * pow(z, 5) + 16 * pow(z, 3) + 3 * z) / (96 * freedom * freedom);
}

struct change change_between(const struct statistics *before, const struct statistics *after)
{
    struct change change = {NAN, NAN, NAN};
    if (!before->count || !after->count || before->mean <= 0)
        return change;
    change.share = (after->mean - before->mean) / before->mean;
    if (before->count < 2 || after->count < 2)
        return change;
    double first = before->deviation * before->deviation / (double)before->count;
    double second = after->deviation * after->deviation / (double)after->count;
    double margin = 0;
    if (first + second > 0) {
        double freedom = pow(first + second, 2) / (first * first / (double)(before->count - 1) +
                                                   second * second / (double)(after->count - 1));
        margin = student_t(freedom > 9.999 ? fmax(freedom, 10) : freedom) * sqrt(first + second) /
                 before->mean;
    }
    change.low = fmax(change.share - margin, -1);
    change.high = change.share + margin;
    return change;
}
