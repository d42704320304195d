/* Welch's interval for the difference of two means, which assumes nothing of their variances. */
#include <math.h>

#include "mean.h"

/* The 99.5th percentile of the normal distribution. */
static const double z = 2.575829;

/* The same of Student's t. Between the table's rows it is the more cautious. */
static double student_t(double freedom)
{
    static const double few[] = {63.657, 9.925, 5.841, 4.604, 4.032, 3.707, 3.499, 3.355, 3.250};
    if (freedom < 9.999)
        return few[(size_t)fmax(freedom + 1e-9, 1) - 1];
    return z + (pow(z, 3) + z) / (4 * freedom) +
           (5 * pow(z, 5) + 16 * pow(z, 3) + 3 * z) / (96 * freedom * freedom);
}

static struct mean mean_from(double value, double sample_variance, double count)
{
    double variance = count > 1 ? sample_variance / count : NAN;
    return (struct mean){value, variance, variance * variance / (count - 1)};
}

/* The mean of the `width` times that begin at every `stride`th. */
struct units {
    const int64_t *times_ns;
    size_t count;
    size_t stride;
    size_t width;
};

static double unit_at(struct units units, size_t index)
{
    double sum = 0;
    for (size_t i = 0; i < units.width; i++)
        sum += (double)units.times_ns[index * units.stride + i];
    return sum / (double)units.width;
}

/* Times that drift tell less than as many independent ones. */
static struct mean mean_of_units(struct units units)
{
    double count = (double)units.count;
    double first = unit_at(units, 0);
    double value = 0;
    double squares = 0;
    double products = 0;
    for (size_t i = 0; i < units.count; i++)
        value += unit_at(units, i) - first;
    value = first + value / count;
    for (size_t i = 0; i < units.count; i++) {
        squares += pow(unit_at(units, i) - value, 2);
        products += i ? (unit_at(units, i) - value) * (unit_at(units, i - 1) - value) : 0;
    }
    double correlation = squares > 0 ? products / squares : 0;
    if (correlation > 2 / sqrt(count))
        count = fmin(count, fmax(count * (1 - correlation) / (1 + correlation), 4));
    return mean_from(value, squares / ((double)units.count - 1), count);
}

struct mean mean_of(const int64_t *times_ns, size_t count, size_t cycle)
{
    enum { ENOUGH_CYCLES = 8 };
    if (count / cycle >= ENOUGH_CYCLES || cycle == 1)
        return mean_of_units((struct units){times_ns, count / cycle, cycle, cycle});
    /* A few cycles say little of the noise, but each place in them says as much. */
    struct mean sum = {0};
    for (size_t place = 0; place < MIN(cycle, count); place++)
        mean_add(&sum,
                 mean_of_units(
                     (struct units){times_ns + place, (count - place - 1) / cycle + 1, cycle, 1}),
                 1 / (double)MIN(cycle, count));
    return sum;
}

void mean_add(struct mean *sum, struct mean part, double weight)
{
    sum->value += weight * part.value;
    sum->variance += pow(weight, 2) * part.variance;
    sum->doubt += pow(weight, 4) * part.doubt;
}

struct change change_of_means(struct mean before, struct mean after)
{
    struct change change = {NAN, NAN, NAN};
    double variance = before.variance + after.variance;
    if (!(before.value > 0) || isnan(after.value))
        return change;
    change.share = (after.value - before.value) / before.value;
    if (isnan(variance))
        return change;
    double margin = variance > 0 ? student_t(variance * variance / (before.doubt + after.doubt)) *
                                       sqrt(variance) / before.value
                                 : 0;
    change.low = fmax(change.share - margin, -1);
    change.high = change.share + margin;
    return change;
}

double mean_growth_needed(struct mean before, struct mean after, double room)
{
    double variance = before.variance + after.variance;
    double freedom = variance * variance / (before.doubt + after.doubt);
    double growth = 1;
    while (growth < 1e9 &&
           student_t(freedom * growth) * sqrt(variance / growth) > room * before.value)
        growth *= 1.1;
    return growth;
}

struct change change_between(const struct statistics *before, const struct statistics *after)
{
    if (!before->count || !after->count)
        return (struct change){NAN, NAN, NAN};
    return change_of_means(
        mean_from(before->mean, pow(before->deviation, 2), (double)before->count),
        mean_from(after->mean, pow(after->deviation, 2), (double)after->count));
}
