#include "steps/cycle.h"

#include <math.h>

#include "base/memory.h"
#include "base/number.h"

enum { FEWEST_CYCLES = 3, LONGEST_CYCLE = 128, MOST_READ = 4096 };

/*
 * The mean difference between times that lie `lag` apart. The two largest are left out where there
 * are enough cycles, as one stall makes those.
 */
static double difference_at(const int64_t *times_ns, size_t count, size_t lag, bool trims)
{
    double sum = 0;
    double largest[2] = {0};
    for (size_t i = lag; i < count; i++) {
        double own = fabs((double)times_ns[i] - (double)times_ns[i - lag]);
        sum += own;
        largest[1] = fmax(largest[1], fmin(own, largest[0]));
        largest[0] = fmax(own, largest[0]);
    }
    return trims ? (sum - largest[0] - largest[1]) / (double)(count - lag - 2)
                 : sum / (double)(count - lag);
}

/* In a cycle, times that lie its length apart differ far less than those that lie closer. */
size_t cycle_length(const int64_t *times_ns, size_t count)
{
    double closer[2] = {INFINITY, INFINITY}; /* the least at any shorter lag, whole and trimmed */
    count = MIN(count, (size_t)MOST_READ);
    for (size_t lag = 1; lag <= LONGEST_CYCLE && FEWEST_CYCLES * lag <= count + 1 && count >= 6;
         lag++) {
        double own[2] = {difference_at(times_ns, count, lag, false),
                         difference_at(times_ns, count, lag, true)};
        bool trims = count >= 5 * lag;
        if (lag > 1 && (own[0] < 0.35 * closer[0] || (trims && own[1] < 0.25 * closer[1])))
            return lag;
        for (size_t i = 0; i < LENGTH(own); i++)
            closer[i] = fmin(closer[i], own[i]);
    }
    return 1;
}
