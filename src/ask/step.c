/* Finds "step 12" or "iterations 3 to 5" in a question. */
#include <ctype.h>
#include <strings.h>

#include "inquiry.h"

/* People say the number in a step's name, which is its index only where the names start at 0. */
static long long index_of(long long number, const struct iterations *iterations)
{
    long long index = -1;
    struct buffer name = {0};
    for (uint32_t i = 0; index < 0 && iterations && i < iterations->all.count; i++) {
        buffer_cut(&name, 0);
        iteration_add_name(&name, iterations, i);
        size_t start = name.count;
        while (start && isdigit((unsigned char)name.at[start - 1]))
            start--;
        if (start < name.count && strtoll(name.at + start, NULL, 10) == number)
            index = i;
    }
    buffer_free(&name);
    return index < 0 ? number : index;
}

/* Where the number after one of the nouns starts; or NULL. */
static const char *number_after_noun(const char *text)
{
    static const char *const nouns[] = {"step", "iteration", "iter", "batch"};
    for (size_t i = 0; i < LENGTH(nouns); i++) {
        if (strncasecmp(text, nouns[i], strlen(nouns[i])) != 0)
            continue;
        const char *rest = text + strlen(nouns[i]);
        rest += strspn(rest, "s #_");
        if (isdigit((unsigned char)*rest))
            return rest;
    }
    return NULL;
}

char *step_named(const char *question, const struct iterations *iterations)
{
    const char *digits = NULL;
    for (const char *at = question; *at && !digits; at++)
        digits = number_after_noun(at);
    if (!digits)
        return NULL;
    char *rest = NULL;
    long long first = index_of(strtoll(digits, &rest, 10), iterations);
    size_t joint = *rest == '-' ? 1 : !strncasecmp(rest, " to ", 4) ? 4 : 0;
    if (!joint || !isdigit((unsigned char)rest[joint]))
        return memory_format("%lld", first);
    return memory_format("%lld-%lld", first, index_of(strtoll(rest + joint, NULL, 10), iterations));
}
