/*
 * Growable arrays. A zeroed one is empty. The macros take a pointer to the vector and evaluate it
 * more than once. A vector with items but no capacity borrows them, and must not grow.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#define VEC(type)        \
    struct {             \
        type *at;        \
        size_t count;    \
        size_t capacity; \
    }

typedef VEC(uint32_t) vec_u32;
typedef VEC(int64_t) vec_i64;
typedef VEC(char *) vec_text;

__attribute__((returns_nonnull)) void *vec_grown(void *items, size_t *capacity, size_t wanted,
                                                 size_t size);

#ifdef __clang_analyzer__ /* which cannot tell that a vector with room has items to point to */
#define vec_lacks_room(v, wanted) (!(v)->at || (wanted) > (v)->capacity)
#else
#define vec_lacks_room(v, wanted) ((wanted) > (v)->capacity)
#endif

#define vec_reserve(v, wanted)                                                             \
    (vec_lacks_room(v, wanted)                                                             \
         ? (void)((v)->at = vec_grown((v)->at, &(v)->capacity, (wanted), sizeof *(v)->at)) \
         : (void)0)

/* New items are not initialised. */
#define vec_resize(v, wanted) (vec_reserve(v, wanted), (void)((v)->count = (wanted)))

/* Makes an empty vector hold `wanted` zeroed items. */
#define vec_zeroed(v, wanted)                                            \
    ((v)->count = (wanted), (v)->capacity = (v)->count ? (v)->count : 1, \
     (void)((v)->at = memory_zeroed((v)->capacity, sizeof *(v)->at)))

#define vec_push(v, ...) \
    (vec_reserve(v, (v)->count + 1), (v)->at[(v)->count] = (__VA_ARGS__), (void)(v)->count++)

#define vec_append(v, items, added)                                                     \
    ((void)((added) && (vec_reserve(v, (v)->count + (added)),                           \
                        memcpy((v)->at + (v)->count, items, (added) * sizeof *(v)->at), \
                        (v)->count += (added))))

#define vec_remove(v, index)                                               \
    ((v)->count--, (void)memmove((v)->at + (index), (v)->at + (index) + 1, \
                                 ((v)->count - (index)) * sizeof *(v)->at))

#define vec_last(v) (&(v)->at[(v)->count - 1])

/* Gives back the memory past the last item. */
#define vec_trim(v)                               \
    ((v)->capacity = (v)->count ? (v)->count : 1, \
     (void)((v)->at = memory_resize((v)->at, (v)->capacity, sizeof *(v)->at)))

#define vec_sort(v, compare) \
    ((v)->count > 1 ? qsort((v)->at, (v)->count, sizeof *(v)->at, compare) : (void)0)

#define vec_free(v) \
    (free((v)->capacity ? (v)->at : NULL), (v)->at = NULL, (void)((v)->count = (v)->capacity = 0))

/* Points `item` at each item in turn. The vector must not grow meanwhile. */
#define vec_each(item, v)                                                                     \
    for (__typeof__(*(v)->at) *(item) = (v)->at; (v)->count && (item) < (v)->at + (v)->count; \
         (item)++)

/* Frees the strings too. */
void vec_text_free(vec_text *texts);

/* Adds copies of the texts. */
void vec_text_copy(vec_text *to, const vec_text *from);

/* Adds a copy of the first `length` bytes of `text`, unless the vector has that text. */
void vec_text_add_once(vec_text *texts, const char *text, size_t length);
