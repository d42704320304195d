/* Sorting millions of things by a number or by a text, in time that grows with their count. */
#pragma once

#include "base/intern.h"

struct keyed {
    int64_t key;
    uint32_t item;
};

typedef VEC(struct keyed) vec_keyed;

/* Ascending, and equal keys stay in their order. */
void sort_keyed(struct keyed *items, size_t count);

/* Puts items in the order of `keys`, which number them from 0. Frees the keys. */
void sort_by_keys(void *items, size_t size, vec_keyed *keys);

/* Sorts a vector by `key`, an expression in the pointer `each`. Equal keys stay in their order. */
#define vec_sort_by(each, v, key)                                           \
    do {                                                                    \
        vec_keyed keys_ = {0};                                              \
        vec_each (each, v)                                                  \
            vec_push(&keys_, (struct keyed){(key), (uint32_t)keys_.count}); \
        sort_by_keys((v)->at, sizeof *(v)->at, &keys_);                     \
    } while (0)

void sort_numbers(int64_t *numbers, size_t count);

/* For each text, how many of the others come before it by their bytes. Equal ones share a place. */
vec_u32 sort_places_of_texts(const struct interner *texts);

/*
 * Binary search. Moves the variable `index` forward to the first place before `end` where
 * `is_before`, an expression in `index`, is false; or to `end`. It must not turn true again.
 */
#define bisect(index, end, is_before)                          \
    do {                                                       \
        __typeof__(index) low_ = (index);                      \
        for (__typeof__(index) high_ = (end); low_ < high_;) { \
            (index) = low_ + (high_ - low_) / 2;               \
            if (is_before)                                     \
                low_ = (index) + 1;                            \
            else                                               \
                high_ = (index);                               \
        }                                                      \
        (index) = low_;                                        \
    } while (0)

/* How many of the sorted numbers are less than `limit`. */
size_t numbers_before(const int64_t *sorted, size_t count, int64_t limit);

static inline bool numbers_have(const vec_u32 *sorted, uint32_t number)
{
    return sorted->count &&
           bsearch(&number, sorted->at, sorted->count, sizeof number, number_order);
}
