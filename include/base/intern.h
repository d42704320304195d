/* Gives each distinct run of bytes a number, counting from 0. A zeroed interner is empty. */
#pragma once

#include "base/number.h"
#include "base/vec.h"

/* 2^64 over the golden ratio. The top bits of a product with it are a cheap hash. */
#define HASH_MIXER UINT64_C(0x9E3779B97F4A7C15)

struct interner {
    VEC(char) bytes; /* the keys, each followed by a NUL */
    VEC(uint64_t) ends;
    VEC(uint64_t) slots; /* the key's hash above its id + 1; 0 where free */
};

uint32_t intern(struct interner *interner, const void *key, size_t size);
uint32_t intern_text(struct interner *interner, const char *text);

/* A new number, whether or not the key has one. It spares a hash, and is never found. */
uint32_t intern_append(struct interner *interner, const void *key, size_t size);

/* The key's id, or NONE. */
uint32_t intern_find(const struct interner *interner, const void *key, size_t size);

/* The key's bytes, unaligned and valid until the next intern(). */
static inline const char *intern_key(const struct interner *interner, uint32_t id)
{
    return interner->bytes.at + (id ? interner->ends.at[id - 1] : 0);
}

static inline size_t intern_size(const struct interner *interner, uint32_t id)
{
    return interner->ends.at[id] - (id ? interner->ends.at[id - 1] : 0) - 1;
}

static inline uint32_t intern_count(const struct interner *interner)
{
    return (uint32_t)interner->ends.count;
}

/* Keeps the keys, and frees what is only needed to add or find one. */
void intern_freeze(struct interner *interner);
void intern_free(struct interner *interner);

/*
 * Values by key: a vector, in the order in which the keys first came. A zeroed map is empty. `id`
 * is the index of the value that map_at() gave last.
 */
#define MAP(type)             \
    struct {                  \
        type *at;             \
        size_t count;         \
        size_t capacity;      \
        struct interner keys; \
        uint32_t id;          \
    }

/* Points at a key's value until another key is added. A new key gets the last argument. */
#define map_at(map, key, size, ...)               \
    ((map)->id = intern(&(map)->keys, key, size), \
     (map)->id >= (map)->count ? vec_push(map, __VA_ARGS__) : (void)0, &(map)->at[(map)->id])

#define map_free(map) (intern_free(&(map)->keys), vec_free(map))
