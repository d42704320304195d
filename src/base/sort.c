#include "base/sort.h"

#include <endian.h>

enum { FEW = 48, MANY = 1 << 14, DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, WIDE_DIGIT_BITS = 11 };

static void insert_each(struct keyed *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct keyed moved = items[i];
        size_t to = i;
        for (; to && items[to - 1].key > moved.key; to--)
            items[to] = items[to - 1];
        items[to] = moved;
    }
}

/* A radix sort of the keys less the least, lowest digit first. Digits that all share are free. */
void sort_keyed(struct keyed *items, size_t count)
{
    if (count <= FEW) {
        insert_each(items, count);
        return;
    }
    int64_t least = items[0].key;
    bool is_sorted = true;
    for (size_t i = 1; i < count; i++) {
        least = MIN(least, items[i].key);
        is_sorted = is_sorted && items[i - 1].key <= items[i].key;
    }
    if (is_sorted)
        return;
    uint64_t used = 0;
    for (size_t i = 0; i < count; i++)
        used |= (uint64_t)items[i].key - (uint64_t)least;

    struct keyed *spare = memory_resize(NULL, count, sizeof *spare);
    struct keyed *from = items;
    int bits = count < MANY ? DIGIT_BITS : WIDE_DIGIT_BITS;
    size_t mask = ((size_t)1 << bits) - 1;
    for (int shift = 0; shift < 64 && used >> shift; shift += bits) {
        shift += __builtin_ctzll(used >> shift);
        struct keyed *to = from == items ? spare : items;
        size_t next[(1 << WIDE_DIGIT_BITS) + 1];
        memset(next, 0, (mask + 2) * sizeof *next);
        for (size_t i = 0; i < count; i++)
            next[((((uint64_t)from[i].key - (uint64_t)least) >> shift) & mask) + 1]++;
        for (size_t digit = 1; digit <= mask; digit++)
            next[digit] += next[digit - 1];
        for (size_t i = 0; i < count; i++)
            to[next[(((uint64_t)from[i].key - (uint64_t)least) >> shift) & mask]++] = from[i];
        from = to;
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
    free(spare);
}

void sort_by_keys(void *items, size_t size, vec_keyed *keys)
{
    size_t first = 0; /* the items before it are in their places */
    sort_keyed(keys->at, keys->count);
    while (first < keys->count && keys->at[first].item == first)
        first++;
    char *moved = memory_resize(NULL, keys->count - first, size);
    for (size_t i = first; i < keys->count; i++)
        memcpy(moved + (i - first) * size, (char *)items + keys->at[i].item * size, size);
    if (first < keys->count)
        memcpy((char *)items + first * size, moved, (keys->count - first) * size);
    free(moved);
    vec_free(keys);
}

void sort_numbers(int64_t *numbers, size_t count)
{
    struct keyed few[FEW];
    struct keyed *items = count <= FEW ? few : memory_resize(NULL, count, sizeof *items);
    for (size_t i = 0; i < count; i++)
        items[i] = (struct keyed){numbers[i], 0};
    sort_keyed(items, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = items[i].key;
    if (items != few)
        free(items);
}

enum { BYTES_PER_KEY = 7, TWIN = -1 };

/* Seven bytes from `at` on, the first the highest, with zeroes past the end. */
static int64_t key_at(const struct interner *texts, uint32_t id, size_t at)
{
    size_t size = intern_size(texts, id);
    uint64_t key = 0;
    if (at + sizeof key <= size)
        memcpy(&key, intern_key(texts, id) + at, sizeof key);
    else if (at < size)
        memcpy(&key, intern_key(texts, id) + at, size - at);
    return (int64_t)(be64toh(key) >> DIGIT_BITS);
}

/* Marks all but the first of a run of equal texts. Their keys are no longer needed. */
static void mark_twins(struct keyed *equal, size_t count)
{
    for (size_t i = 1; i < count; i++)
        equal[i].key = TWIN;
}

vec_u32 sort_places_of_texts(const struct interner *texts)
{
    /* Runs of texts that are equal up to `at`, and still to be sorted from there. */
    struct tie {
        size_t first;
        size_t count;
        size_t at;
    };
    VEC(struct tie) ties = {0};
    uint32_t count = intern_count(texts);
    struct keyed *items = memory_zeroed(count, sizeof *items);
    for (uint32_t id = 0; id < count; id++)
        items[id].item = id;
    vec_push(&ties, (struct tie){0, count, 0});
    while (ties.count) {
        struct tie tie = ties.at[--ties.count];
        struct keyed *run = items + tie.first;
        for (size_t i = 0; i < tie.count; i++)
            run[i].key = key_at(texts, run[i].item, tie.at);
        sort_keyed(run, tie.count);
        for (size_t first = 0, end = 0; first < tie.count; first = end) {
            while (end < tie.count && run[end].key == run[first].key)
                end++;
            if (end - first > 1 && run[first].key % DIGITS)
                vec_push(&ties,
                         (struct tie){tie.first + first, end - first, tie.at + BYTES_PER_KEY});
            else
                mark_twins(run + first, end - first);
        }
    }
    vec_u32 places = {0};
    vec_zeroed(&places, count);
    for (uint32_t place = 0; place < count; place++)
        places.at[items[place].item] =
            items[place].key == TWIN ? places.at[items[place - 1].item] : place;
    vec_free(&ties);
    free(items);
    return places;
}

size_t numbers_before(const int64_t *sorted, size_t count, int64_t limit)
{
    size_t before = 0;
    bisect(before, count, sorted[before] < limit);
    return before;
}
