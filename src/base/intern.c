#include "base/intern.h"

#ifndef __clang_analyzer__
#define XXH_INLINE_ALL /* this runs for every row of an export */
#endif
#include <xxhash.h>

static uint32_t slot_hash(uint64_t slot)
{
    return (uint32_t)(slot >> 32);
}

static uint32_t slot_id(uint64_t slot)
{
    return (uint32_t)slot - 1;
}

/* The slot that holds the key, or the free one where it belongs. */
static uint64_t *find_slot(const struct interner *interner, const void *key, size_t size,
                           uint32_t hash)
{
    size_t mask = interner->slots.count - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        uint64_t *slot = &interner->slots.at[at];
        if (!*slot || (slot_hash(*slot) == hash && intern_size(interner, slot_id(*slot)) == size &&
                       !memcmp(intern_key(interner, slot_id(*slot)), key, size)))
            return slot;
    }
}

static void grow_slots(struct interner *interner)
{
    uint64_t *old = interner->slots.at;
    size_t old_count = interner->slots.count;
    vec_zeroed(&interner->slots, MAX(2 * old_count, 16));
    size_t mask = interner->slots.count - 1;
    for (size_t i = 0; i < old_count; i++) {
        size_t at = slot_hash(old[i]) & mask;
        while (old[i] && interner->slots.at[at])
            at = (at + 1) & mask;
        interner->slots.at[at] |= old[i];
    }
    free(old);
}

uint32_t intern_append(struct interner *interner, const void *key, size_t size)
{
    vec_append(&interner->bytes, key, size);
    vec_push(&interner->bytes, '\0');
    vec_push(&interner->ends, interner->bytes.count);
    return intern_count(interner) - 1;
}

uint32_t intern(struct interner *interner, const void *key, size_t size)
{
    if (2 * interner->ends.count >= interner->slots.count)
        grow_slots(interner);
    uint32_t hash = (uint32_t)XXH3_64bits(key, size);
    uint64_t *slot = find_slot(interner, key, size, hash);
    if (!*slot)
        *slot = (uint64_t)hash << 32 | (intern_append(interner, key, size) + 1);
    return slot_id(*slot);
}

uint32_t intern_text(struct interner *interner, const char *text)
{
    return intern(interner, text, strlen(text));
}

uint32_t intern_find(const struct interner *interner, const void *key, size_t size)
{
    if (!interner->slots.count)
        return NONE;
    return slot_id(*find_slot(interner, key, size, (uint32_t)XXH3_64bits(key, size)));
}

void intern_freeze(struct interner *interner)
{
    vec_free(&interner->slots);
}

void intern_free(struct interner *interner)
{
    vec_free(&interner->bytes);
    vec_free(&interner->ends);
    vec_free(&interner->slots);
}
