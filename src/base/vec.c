#include "base/vec.h"

void *vec_grown(void *items, size_t *capacity, size_t wanted, size_t size)
{
    size_t grown = *capacity + *capacity / 2 + 4;
    *capacity = grown > wanted ? grown : wanted;
    return memory_resize(items, *capacity, size);
}

void vec_text_free(vec_text *texts)
{
    vec_each (text, texts)
        free(*text);
    vec_free(texts);
}

void vec_text_copy(vec_text *to, const vec_text *from)
{
    vec_each (text, from)
        vec_push(to, memory_text(*text));
}

void vec_text_add_once(vec_text *texts, const char *text, size_t length)
{
    vec_each (each, texts)
        if (!strncmp(*each, text, length) && !(*each)[length])
            return;
    vec_push(texts, memory_text_part(text, length));
}
