/* Changes JSON and leaves it JSON: a value gets another type, an extreme, or is removed. */
#include "base/document.h"
#include "fuzz.h"

static size_t below(unsigned *state, size_t count)
{
    return count ? (size_t)rand_r(state) % count : 0;
}

static json_t *other_value(unsigned *state, const json_t *old)
{
    static const char *const texts[] = {"",     "..",   "\033[2J",      "%s%n", "行\n",        "(",
                                        "1e99", "-1ns", "0-9999999999", "gemm", "small.sqlite"};
    switch (below(state, 10)) {
    case 0:
        return json_string(texts[below(state, LENGTH(texts))]);
    case 1:
        return json_real(below(state, 2) ? 1e308 : -(double)fuzz_edge(below(state, 1000)));
    case 2:
        return below(state, 2) ? json_null() : json_boolean(below(state, 2));
    case 3:
        return below(state, 2) ? json_array() : json_object();
    case 4:
        return json_pack("[o?o?]", json_deep_copy(old), json_deep_copy(old));
    case 5:
        return json_integer((json_int_t)below(state, 40));
    case 6:
        return json_integer(json_integer_value(old) / 2);
    default:
        return json_integer(fuzz_edge(below(state, 1000)));
    }
}

static void mutate(json_t *parent, unsigned *state)
{
    for (;;) {
        size_t index = below(state, json_array_size(parent) + json_object_size(parent));
        void *member = json_object_iter(parent);
        for (size_t i = 0; member && i < index; i++)
            member = json_object_iter_next(parent, member);
        json_t *child = member ? json_object_iter_value(member) : json_array_get(parent, index);
        if (json_array_size(child) + json_object_size(child) && below(state, 8)) {
            parent = child;
            continue;
        }
        bool removes = !below(state, 8);
        if (member && removes)
            json_object_del(parent, json_object_iter_key(member));
        else if (member)
            json_object_iter_set_new(parent, member, other_value(state, child));
        else if (removes)
            json_array_remove(parent, index);
        else
            json_array_insert_new(parent, index, other_value(state, child));
        return;
    }
}

size_t fuzz_mutate_json(uint8_t *bytes, size_t size, size_t most, unsigned seed)
{
    size_t start = size;
    for (size_t at = 0, found = 0; at < size; at++)
        if (bytes[at] == '{' && (!at || bytes[at - 1] == '\n') && !below(&seed, ++found))
            start = at;
    json_error_t end;
    json_t *value =
        json_loadb((const char *)bytes + start, size - start, JSON_DISABLE_EOF_CHECK, &end);
    if (!value)
        return 0;
    mutate(value, &seed);
    size_t rest = start + (size_t)end.position;
    struct buffer tail = {0};
    document_add(&tail, value, JSON_COMPACT);
    buffer_add_bytes(&tail, (const char *)bytes + rest, size - rest);
    size_t changed = start + tail.count <= most ? start + tail.count : 0;
    if (changed)
        memcpy(bytes + start, tail.at, tail.count);
    buffer_free(&tail);
    return changed;
}
