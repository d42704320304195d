#include "base/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <ctype.h>
#include <pcre2.h>

#include "base/text.h"

enum {
    LONGEST_PATTERN = 8192,
    /* Steps that any name may take. Those that need more draw on the reserve, in doubling bites. */
    FREE_STEPS = 1000,
    RESERVE_STEPS = 100 * 1000 * 1000,
    HEAP_LIMIT_KIB = 16 * 1024,
};

struct pattern {
    char *text;
    bool plain; /* an ASCII substring, which libc finds faster */
    bool is_numbered;
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
    int64_t reserve;
    bool gave_up;
};

static bool is_ascii(const char *text)
{
    while (*text && (uint8_t)*text < 0x80)
        text++;
    return !*text;
}

static pcre2_code *compile(const char *text, enum pattern_kind kind, struct error *error)
{
    static const uint32_t options[] = {
        [PATTERN_SUBSTRING] = PCRE2_LITERAL,
        [PATTERN_WHOLE] = PCRE2_LITERAL | PCRE2_ANCHORED | PCRE2_ENDANCHORED,
        [PATTERN_NUMBERED] = PCRE2_LITERAL | PCRE2_ANCHORED,
        [PATTERN_REGEX] = PCRE2_NEVER_BACKSLASH_C,
    };
    int cause = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED,
                      PCRE2_CASELESS | PCRE2_UTF | options[kind], &cause, &offset, NULL);
    if (!code) {
        PCRE2_UCHAR reason[256];
        pcre2_get_error_message(cause, reason, sizeof reason);
        error_set(error, ERROR_USAGE, "bad pattern '%.200s': %s, at character %zu", text,
                  (const char *)reason, offset);
    }
    return code;
}

struct pattern *pattern_new(const char *text, enum pattern_kind kind, struct error *error)
{
    if (strlen(text) > LONGEST_PATTERN) {
        error_set(error, ERROR_USAGE, "a pattern can be at most %d bytes long", LONGEST_PATTERN);
        return NULL;
    }
    pcre2_code *code = compile(text, kind, error);
    if (!code)
        return NULL;
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE); /* without it, matching is only slower */

    struct pattern *pattern = memory_zeroed(1, sizeof *pattern);
    *pattern = (struct pattern){
        .text = memory_text(text),
        .plain = kind == PATTERN_SUBSTRING && is_ascii(text),
        .is_numbered = kind == PATTERN_NUMBERED,
        .code = code,
        .match = pcre2_match_data_create(1, NULL),
        .limits = pcre2_match_context_create(NULL),
        .reserve = RESERVE_STEPS,
    };
    if (!pattern->match || !pattern->limits)
        memory_exhausted();
    pcre2_set_heap_limit(pattern->limits, HEAP_LIMIT_KIB);
    return pattern;
}

void pattern_free(struct pattern *pattern)
{
    if (!pattern)
        return;
    pcre2_match_context_free(pattern->limits);
    pcre2_match_data_free(pattern->match);
    pcre2_code_free(pattern->code);
    free(pattern->text);
    free(pattern);
}

static bool goes_on_with_number(const char *name, size_t matched)
{
    const char *number = name + matched + strspn(name + matched, " #:=_-[(");
    bool splits_number = matched && number == name + matched && isdigit((unsigned char)number[-1]);
    return isdigit((unsigned char)*number) && !splits_number;
}

static bool matches_valid(struct pattern *pattern, const char *name)
{
    size_t length = strlen(name);
    uint32_t options = 0;
    for (uint32_t steps = FREE_STEPS; !pattern->gave_up;) {
        pcre2_set_match_limit(pattern->limits, steps);
        int outcome = pcre2_match(pattern->code, (PCRE2_SPTR)name, length, 0, options,
                                  pattern->match, pattern->limits);
        if (outcome >= 0 && pattern->is_numbered)
            return goes_on_with_number(name, pcre2_get_ovector_pointer(pattern->match)[1]);
        if (outcome >= PCRE2_ERROR_NOMATCH)
            return outcome >= 0;
        if (outcome == PCRE2_ERROR_JIT_STACKLIMIT) {
            options = PCRE2_NO_JIT;
            continue;
        }
        steps *= 2;
        pattern->reserve -= options ? 8 * (int64_t)steps : steps;
        pattern->gave_up = outcome != PCRE2_ERROR_MATCHLIMIT || pattern->reserve < 0;
    }
    return false;
}

bool pattern_matches(struct pattern *pattern, const char *name)
{
    if (pattern->plain)
        return strcasestr(name, pattern->text) != NULL;
    if (is_ascii(name))
        return matches_valid(pattern, name);
    /* Before 10.34, PCRE2 refuses a name that is not UTF-8. */
    struct buffer valid = {0};
    text_add_valid(&valid, name);
    bool matches = matches_valid(pattern, buffer_text(&valid));
    buffer_free(&valid);
    return matches;
}

bool pattern_finished(const struct pattern *pattern, struct error *error)
{
    if (!pattern || !pattern->gave_up)
        return true;
    error_set(error, ERROR_USAGE, "the pattern '%.200s' takes too long to match", pattern->text);
    return error_hint(error, "avoid a repeat inside a repeat, such as (a+)+");
}
