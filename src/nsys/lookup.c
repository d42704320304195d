#include "loader.h"

void lookup_put(struct lookup *lookup, struct lookup_key key, uint32_t value)
{
    uint32_t id = intern(&lookup->keys, &key, sizeof key);
    vec_resize(&lookup->values, intern_count(&lookup->keys));
    lookup->values.at[id] = value;
}

uint32_t lookup_get(const struct lookup *lookup, struct lookup_key key)
{
    uint32_t id = intern_find(&lookup->keys, &key, sizeof key);
    return id == NONE ? NONE : lookup->values.at[id];
}

void lookup_free(struct lookup *lookup)
{
    intern_free(&lookup->keys);
    vec_free(&lookup->values);
}
