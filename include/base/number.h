/* Small arithmetic, and numbers as people read and type them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

/* No index, id or position. */
#define NONE UINT32_MAX

/* These evaluate their arguments twice. */
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MAX(low, MIN(value, high))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* A short string that is returned by value: `printf("%s", number_count(n).text)`. */
struct short_text {
    char text[48];
};

struct short_text short_text_of(const char *format, ...) PRINTF(1);

struct short_text number_count(int64_t count);  /* 1,204 */
struct short_text number_bytes(int64_t bytes);  /* 4.19 MB, in powers of 1000 */
struct short_text number_percent(double share); /* 58%; 0% and 100% only where that is exact */
struct short_text number_change(double share);  /* +5.2%, -0.04%, 0% */

/* "1 kernel", "1,204 kernels". The noun is short; its plural ends in s, ches or, for y, ies. */
struct short_text number_of(int64_t count, const char *noun);

/* Reads a whole decimal number, with any spaces around it. */
bool number_parse(const char *text, int64_t *value);

/* Reads "500MB", "1.5 GiB", "20g" or a number of bytes. */
bool number_parse_bytes(const char *text, int64_t *bytes);

/* Reads "0.5", "1.2e15" or "312T", with k, M, G or B, T, P or E for powers of 1000. */
bool number_parse_real(const char *text, double *value);

/* For sorting or searching uint32_t, or structs that start with one. */
static inline int number_order(const void *a, const void *b)
{
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

/* The nearest whole number that an int64_t can hold. */
static inline int64_t number_rounded(double real)
{
    return real >= 0x1p63   ? INT64_MAX
           : real > -0x1p63 ? (int64_t)(real + (real < 0 ? -0.5 : 0.5))
                            : INT64_MIN;
}

/* Adds without wrapping around. */
static inline int64_t number_add(int64_t a, int64_t b)
{
    int64_t sum = 0;
    if (__builtin_add_overflow(a, b, &sum))
        return a < 0 ? INT64_MIN : INT64_MAX;
    return sum;
}
