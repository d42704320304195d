/* A value that lasts until its last holder drops it. Any thread may hold it. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>

struct counted {
    void *value;
    atomic_size_t holders;
    void (*free_parts)(void *value);
};

/* Its value is `size` zeroed bytes, and the caller is its first holder. */
struct counted *counted_new(size_t size, void (*free_parts)(void *value));

/* These two take NULL as well. */
struct counted *counted_hold(struct counted *counted);
void counted_drop(struct counted *counted);
