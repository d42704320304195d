#include "base/counted.h"

#include <stdlib.h>

#include "base/memory.h"

struct counted *counted_new(size_t size, void (*free_parts)(void *value))
{
    struct counted *counted = memory_zeroed(1, sizeof *counted);
    *counted = (struct counted){memory_zeroed(1, size), 1, free_parts};
    return counted;
}

struct counted *counted_hold(struct counted *counted)
{
    if (counted)
        counted->holders++;
    return counted;
}

void counted_drop(struct counted *counted)
{
    if (!counted || --counted->holders)
        return;
    counted->free_parts(counted->value);
    free(counted->value);
    free(counted);
}
