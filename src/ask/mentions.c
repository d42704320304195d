/* What a question names: "step 12" or "iterations 3 to 5", "GPU 1", a range or a kernel. */
#include <strings.h>

#include "inquiry.h"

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

char *mentioned_step(const char *question)
{
    bool goes_on = !strncasecmp(question, "and ", 4) && isdigit((unsigned char)question[4]);
    const char *digits = goes_on ? question + 4 : NULL;
    for (const char *at = question; *at && !digits; at++)
        digits = number_after_noun(at);
    if (!digits)
        return NULL;
    char *rest = NULL;
    long long first = strtoll(digits, &rest, 10);
    size_t joint = *rest == '-' ? 1 : !strncasecmp(rest, " to ", 4) ? 4 : 0;
    if (!joint || !isdigit((unsigned char)rest[joint]))
        return memory_format("%lld", first);
    return memory_format("%lld-%lld", first, strtoll(rest + joint, NULL, 10));
}

int64_t mentioned_gpu(const char *question)
{
    for (const char *at = question; (at = strcasestr(at, "gpu"));) {
        at += strlen("gpu");
        at += *at == ' ';
        size_t digits = strspn(at, "0123456789");
        if (digits && digits < 4 && !isalnum((unsigned char)at[digits]) && at[digits] != '%')
            return strtol(at, NULL, 10);
    }
    return -1;
}

static bool has_phrase(const char *question, const char *phrase)
{
    for (const char *at = question; (at = strcasestr(at, phrase)); at++)
        if ((at == question || !is_in_word(at[-1])) && !is_in_word(at[strlen(phrase)]))
            return true;
    return false;
}

/* A word with an underscore is no English, so it may be a part of a kernel's name. */
static char *identifier_in(const char *question)
{
    const char *start = strchr(question, '_');
    const char *end = start;
    if (!start)
        return NULL;
    while (start > question && is_in_word(start[-1]))
        start--;
    while (is_in_word(*end))
        end++;
    return memory_text_part(start, (size_t)(end - start));
}

char *mentioned_name(const char *question, const struct trace *trace, bool *is_kernel)
{
    enum { SHORTEST = 4 };
    char *identifier = identifier_in(question);
    const char *best = "";
    vec_each (profile, &trace->profiles) {
        vec_each (event_class, &(*profile)->classes) {
            if (event_class->kind != EVENT_RANGE && event_class->kind != EVENT_KERNEL)
                continue;
            const char *name = profile_string(*profile, event_class->group);
            if (event_class->kind == EVENT_KERNEL && identifier && strcasestr(name, identifier))
                name = identifier;
            if (strlen(name) >= SHORTEST && strlen(name) > strlen(best) &&
                has_phrase(question, name)) {
                best = name;
                *is_kernel = event_class->kind == EVENT_KERNEL;
            }
        }
    }
    char *name = *best ? memory_text(best) : NULL;
    free(identifier);
    return name;
}
