#include "trace/names.h"

#include <ctype.h>
#include <strings.h>

size_t name_call_length(const char *name)
{
    size_t length = strlen(name);
    for (const char *suffix = NULL; (suffix = memrchr(name, '_', length)) && suffix > name;) {
        size_t size = (size_t)(name + length - suffix);
        bool is_version =
            size > 2 && suffix[1] == 'v' && strspn(suffix + 2, "0123456789") == size - 2;
        bool is_per_thread =
            size == 5 && (!strncmp(suffix, "_ptsz", 5) || !strncmp(suffix, "_ptds", 5));
        if (!is_version && !is_per_thread)
            break;
        length -= size;
    }
    return length;
}

/* Whether these bytes end in a word for one step of a loop, as "ProfilerStep" does. */
static bool name_is_step_word(const char *word, size_t length)
{
    static const char *const words[] = {"step",       "iter",      "iteration", "batch",
                                        "epoch",      "sample",    "frame",     "request",
                                        "microbatch", "minibatch", "timestep"};
    for (size_t i = 0; i < LENGTH(words); i++) {
        size_t size = strlen(words[i]);
        const char *own = word + length - MIN(size, length);
        if (length >= size && !strncasecmp(own, words[i], size) &&
            (own == word || !isalpha((unsigned char)own[-1]) || isupper((unsigned char)*own)))
            return true;
    }
    return false;
}

/* "Batch 6" and "step_6" count; "conv2", "/Slice_2" and "layers.3" name different things. */
static bool counts_something(const char *name, const char *digits, const char *after)
{
    if (isalpha((unsigned char)*after))
        return false;
    if (digits == name || strchr(" #:=[(,", digits[-1]))
        return *after != '_';
    if (digits[-1] == '/' && digits - name > 1 && isdigit((unsigned char)digits[-2]))
        return true;
    size_t length = (size_t)(digits - name) - (strchr("_-./", digits[-1]) != NULL);
    return name_is_step_word(name, length);
}

bool name_is_engine_step(const char *name)
{
    return !strncmp(name, "execute_", strlen("execute_")) &&
           (strstr(name, "_generation_") || strstr(name, "_cached_"));
}

void name_group(struct buffer *out, const char *name)
{
    if (name_is_engine_step(name)) {
        name_add_family(out, name);
        return;
    }
    for (const char *at = name; *at;) {
        size_t digits = strspn(at, "0123456789");
        size_t length = digits ? digits : strcspn(at, "0123456789");
        if (!digits || !counts_something(name, at, at + digits))
            buffer_add_bytes(out, at, length);
        else if (at == name || at[-1] != '#')
            buffer_add(out, "#");
        at += length;
    }
}

void name_add_family(struct buffer *out, const char *name)
{
    for (const char *at = name; *at;) {
        size_t digits = strspn(at, "0123456789");
        size_t length = digits ? digits : strcspn(at, "0123456789");
        if (!digits)
            buffer_add_bytes(out, at, length);
        else if (at == name || at[-1] != '#')
            buffer_add(out, "#");
        at += length;
    }
}

/* Takes only numbers that print back as they were written, so the name can be rebuilt. */
static inline __attribute__((always_inline)) bool take_counter(const char **at, const char *end,
                                                               const char *prefix, uint32_t *value)
{
    size_t size = strlen(prefix);
    if ((size_t)(end - *at) <= size || memcmp(*at, prefix, size) != 0)
        return false;
    const char *digits = *at + size;
    const char *after = digits;
    uint64_t number = 0;
    while (after < end && *after >= '0' && *after <= '9' && number <= UINT32_MAX)
        number = number * 10 + (uint64_t)(*after++ - '0');
    if (after == digits || number > UINT32_MAX || (*digits == '0' && after > digits + 1) ||
        (after < end && *after != ','))
        return false;
    *value = (uint32_t)number;
    *at = after;
    return true;
}

void name_add_counters(struct buffer *out, uint32_t flags, union side side)
{
    if (flags & CLASS_HAS_SEQ) {
        buffer_add(out, ", seq = ");
        buffer_add_decimal(out, side.counters.seq, 0);
    }
    if (flags & CLASS_HAS_OP_ID) {
        buffer_add(out, ", op_id = ");
        buffer_add_decimal(out, side.counters.op_id, 0);
    }
}

struct counters name_find_counters(const char *name, size_t length)
{
    const char *end = name + length;
    for (const char *comma = name; (comma = memchr(comma, ',', (size_t)(end - comma))); comma++) {
        const char *at = comma;
        uint32_t seq = 0;
        uint32_t op_id = 0;
        bool has_seq = take_counter(&at, end, ", seq = ", &seq);
        bool has_op_id = take_counter(&at, end, ", op_id = ", &op_id);
        if (has_seq || has_op_id)
            return (struct counters){
                (uint32_t)(comma - name), (uint32_t)(at - name),
                (has_seq ? CLASS_HAS_SEQ : 0U) | (has_op_id ? CLASS_HAS_OP_ID : 0U), seq, op_id};
    }
    return (struct counters){0};
}
