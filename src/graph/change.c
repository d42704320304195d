/* Reads what a what-if changes. change_apply.c carries it out. */
#include "graph/change.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

#include "base/sort.h"
#include "base/text.h"
#include "trace/matcher.h"
#include "trace/ranks.h"

#define FAMILY_PREFIX "family:"
#define LAUNCHED_PREFIX "gpu:"
#define NAME_PREFIX "name:"
#define RANK_PREFIX "rank:"

enum { NEAREST_NAMES = 5 };

/* A plain decimal number, so no "inf", "0x1" or "1k". Moves past it, and the spaces after it. */
static bool read_number(const char **text, double *value)
{
    const char *start = text_skip_spaces(*text);
    char *digits = memory_text_part(start, strspn(start, "+-0123456789.eE"));
    size_t length = strlen(digits);
    bool is_number = length && tolower((unsigned char)digits[length - 1]) != 'e' &&
                     number_parse_real(digits, value);
    *text = text_skip_spaces(start + length);
    free(digits);
    return is_number;
}

bool factor_parse(const char *text, double *factor, struct error *error)
{
    const char *rest = text;
    double divisor = 1;
    bool is_number = read_number(&rest, factor);
    if (is_number && *rest == '%') {
        divisor = 100;
        rest = text_skip_spaces(rest + 1);
    } else if (is_number && *rest == '/') {
        rest++;
        is_number = read_number(&rest, &divisor) && divisor > 0;
    }
    if (is_number && (!strcasecmp(rest, "x") || !strcmp(rest, "×")))
        return error_usage(error,
                           "'%s' could mean faster or slower; give the share of the time "
                           "that is left, such as 0.5 for twice as fast",
                           text);
    if (!is_number || *rest)
        return error_usage(error, "'%s' is no factor; give a number such as 0.5, 50%% or 1/8",
                           text);
    *factor /= divisor;
    if (signbit(*factor) && *factor != 0)
        return error_usage(error,
                           "a factor cannot be negative; 0 removes the time, and 0.5 halves it");
    if (*factor > LARGEST_FACTOR)
        return error_usage(error, "a factor is at most %d", LARGEST_FACTOR);
    *factor = fabs(*factor);
    return true;
}

static bool is_scalable(const struct scaling *scaling, const struct event_class *event_class)
{
    return scaling->is_of_launched
               ? event_class->kind == EVENT_RANGE
               : event_class->kind != EVENT_MARK && event_class->kind != EVENT_CPU;
}

static const char *family_word(unsigned family)
{
    return family < FAMILY_COUNT ? family_key((enum kernel_family)family)
                                 : work_family_name(family);
}

/* By its key or by its name in tables; or WORK_FAMILIES. */
static unsigned family_named(const char *name)
{
    unsigned family = 0;
    while (family < WORK_FAMILIES && !text_same(name, family_word(family)) &&
           !text_same(name, work_family_name(family)))
        family++;
    return family;
}

/* What a pattern asks of a class, other than a part of its name. */
struct wanted {
    enum { WANTS_FAMILY, WANTS_NAME, WANTS_COMPUTE } what;
    unsigned family;
    const char *name;
};

static bool is_wanted(const struct wanted *wanted, const struct profile *profile,
                      const struct event_class *each)
{
    if (wanted->what == WANTS_FAMILY)
        return kind_is_gpu_work(each->kind) && class_work_family(each) == wanted->family;
    if (wanted->what == WANTS_COMPUTE)
        return kind_is_gpu_work(each->kind) && each->activity == ACTIVITY_COMPUTE;
    char *name = text_trimmed(profile_string(profile, each->group));
    bool is_same = !strcmp(name, wanted->name);
    free(name);
    return is_same;
}

static void add_classes(struct scaling *scaling, const struct trace *trace, struct wanted wanted)
{
    vec_each (profile, &trace->profiles) {
        if (scaling->classes.count == (*profile)->file_index)
            vec_push(&scaling->classes, bits_new((*profile)->classes.count));
        vec_each (each, &(*profile)->classes)
            if (is_wanted(&wanted, *profile, each))
                bits_set(scaling->classes.at[(*profile)->file_index].at,
                         (size_t)(each - (*profile)->classes.at));
    }
}

static bool add_family(struct scaling *scaling, const struct trace *trace, const char *name,
                       struct error *error)
{
    struct buffer known = {0};
    if (family_named(name) < WORK_FAMILIES) {
        add_classes(scaling, trace, (struct wanted){WANTS_FAMILY, .family = family_named(name)});
        return true;
    }
    for (unsigned family = 0; family < WORK_FAMILIES; family++)
        buffer_add_item(&known, ", ", family_word(family));
    error_set(error, ERROR_USAGE, "there is no family '%s'; the families are %s", name, known.at);
    buffer_free(&known);
    return false;
}

static bool add_rank(struct scaling *scaling, const struct trace *trace, const char *text,
                     struct error *error)
{
    int64_t rank = -1;
    bool is_number = number_parse(text, &rank);
    add_classes(scaling, trace, (struct wanted){.what = WANTS_COMPUTE});
    vec_each (profile, &trace->profiles)
        for (uint32_t gpu = 0; is_number && gpu < (*profile)->gpus.count; gpu++)
            if (profile_gpu_rank(*profile, gpu) == rank)
                scaling->rank = (uint32_t)rank;
    return scaling->rank != NONE ||
           error_usage(error, "there is no rank '%.40s'; report ranks lists them", text);
}

static bool add_names(struct scaling *scaling, const struct trace *trace, const char *pattern,
                      bool regex, struct error *error)
{
    vec_each (profile, &trace->profiles) {
        vec_push(&scaling->classes, (vec_bits){0});
        vec_push(&scaling->events, bits_new((*profile)->facts.role_end[ROLE_MARKS]));
        if (!match_classes(vec_last(&scaling->classes), *profile, pattern, regex, error) ||
            !match_counters(vec_last(&scaling->events), *profile, pattern, regex, error))
            return false;
    }
    return true;
}

static bool matches_any(const struct scaling *scaling, const struct trace *trace)
{
    vec_each (profile, &trace->profiles) {
        uint32_t file = (*profile)->file_index;
        for (size_t i = 0; i < (*profile)->classes.count; i++)
            if (bits_has(scaling->classes.at[file].at, i) &&
                is_scalable(scaling, &(*profile)->classes.at[i]))
                return true;
        if (scaling->events.count && bits_first(scaling->events.at[file].at, 0,
                                                (*profile)->facts.role_end[ROLE_MARKS]) != NONE)
            return true;
    }
    return false;
}

/* The fewest edits that make `pattern` a part of `name`, in any case. */
static int64_t distance_to_part(const char *pattern, const char *name)
{
    enum { LONGEST = 48, LONGEST_NAME = 160 };
    size_t length = strnlen(pattern, LONGEST);
    int64_t edits[LONGEST + 1];
    for (size_t i = 0; i <= length; i++)
        edits[i] = (int64_t)i;
    int64_t least = edits[length];
    for (size_t at = 0; at < LONGEST_NAME && name[at]; at++) {
        int64_t diagonal = 0;
        for (size_t i = 1; i <= length; i++) {
            bool differs =
                tolower((unsigned char)pattern[i - 1]) != tolower((unsigned char)name[at]);
            int64_t best = MIN(diagonal + differs, MIN(edits[i], edits[i - 1]) + 1);
            diagonal = edits[i];
            edits[i] = best;
        }
        least = MIN(least, edits[length]);
    }
    return least;
}

static void add_nearest(struct buffer *out, const struct scaling *scaling,
                        const struct trace *trace, const char *pattern, bool is_family)
{
    struct interner names = {0};
    vec_keyed order = {0};
    vec_each (profile, &trace->profiles) {
        vec_each (each, &(*profile)->classes) {
            if (!is_scalable(scaling, each) || (is_family && each->kind != EVENT_KERNEL) ||
                each->kind == EVENT_OVERHEAD)
                continue;
            struct short_text family = {""};
            if (is_family)
                family = short_text_of(FAMILY_PREFIX "%s", family_key(each->kernel.class.family));
            uint32_t shown = each->kind == EVENT_KERNEL ? each->name : each->group;
            const char *name = is_family ? family.text : profile_string(*profile, shown);
            size_t length = strlen(name);
            if (length && intern(&names, name, length) == order.count)
                vec_push(&order, (struct keyed){distance_to_part(pattern, name) * 4096 +
                                                    (int64_t)MIN(length, 4095),
                                                (uint32_t)order.count});
        }
    }
    sort_keyed(order.at, order.count);
    for (size_t i = 0; i < MIN(order.count, (size_t)NEAREST_NAMES); i++)
        buffer_format(out, "%s'%.80s'", i ? ", " : "", intern_key(&names, order.at[i].item));
    vec_free(&order);
    intern_free(&names);
}

static bool has_prefix(const char *text, const char *prefix)
{
    return !strncasecmp(text, prefix, strlen(prefix)) && text[strlen(prefix)] != ':';
}

/* Where no name has the text, it may be one that tables show: "step #", or "custom kernels". */
static bool add_text(struct scaling *scaling, const struct trace *trace, const char *text,
                     bool regex, struct error *error)
{
    if (!add_names(scaling, trace, text, regex, error))
        return false;
    if (!matches_any(scaling, trace))
        add_classes(scaling, trace, (struct wanted){WANTS_NAME, .name = text});
    if (!matches_any(scaling, trace))
        add_classes(scaling, trace, (struct wanted){WANTS_FAMILY, .family = family_named(text)});
    return true;
}

/* Moves past the prefix, where the text has it. */
static bool take_prefix(const char **text, const char *prefix)
{
    bool is_there = has_prefix(*text, prefix);
    if (is_there)
        *text = text_skip_spaces(*text + strlen(prefix));
    return is_there;
}

static bool pick(struct scaling *scaling, const struct trace *trace, bool regex,
                 struct error *error)
{
    const char *pattern = scaling->pattern;
    if (take_prefix(&pattern, RANK_PREFIX))
        return add_rank(scaling, trace, pattern, error);
    bool is_family = take_prefix(&pattern, FAMILY_PREFIX);
    scaling->is_of_launched = !is_family && take_prefix(&pattern, LAUNCHED_PREFIX);
    bool is_whole_name = !is_family && take_prefix(&pattern, NAME_PREFIX);
    if (!*pattern && !is_whole_name)
        return error_usage(error, "there is no pattern before the '='");
    if (is_whole_name)
        add_classes(scaling, trace, (struct wanted){WANTS_NAME, .name = pattern});
    else if (!(is_family ? add_family(scaling, trace, pattern, error)
                         : add_text(scaling, trace, pattern, regex, error)))
        return false;
    if (matches_any(scaling, trace))
        return true;
    struct buffer nearest = {0};
    add_nearest(&nearest, scaling, trace, pattern, is_family);
    const char *what = scaling->is_of_launched ? "range" : "kernel, copy, range or call";
    error_set(error, ERROR_USAGE, "no %s matches '%.200s'%s%s", is_family ? "work" : what,
              is_family ? scaling->pattern : pattern, nearest.count ? "; the nearest are " : "",
              buffer_text(&nearest));
    buffer_free(&nearest);
    vec_each (profile, &trace->profiles)
        if ((*profile)->facts.rows[EVENT_GRAPH])
            error_set_hint(error, "the kernels of CUDA graphs that were traced whole have no "
                                  "names; family:graphs scales those graphs");
    return false;
}

bool scalings_add(vec_scalings *scalings, const struct trace *trace, const char *text, bool regex,
                  struct error *error)
{
    const char *equals = strrchr(text, '=');
    if (scalings->count == MOST_SCALINGS)
        return error_usage(error, "at most %d patterns can be scaled at once", MOST_SCALINGS);
    if (!equals)
        return error_usage(error, "'%.200s' has no factor; write PATTERN=FACTOR, as in gemm=0.5",
                           text);
    char *pattern = memory_text_part(text, (size_t)(equals - text));
    vec_push(scalings, (struct scaling){.pattern = text_trimmed(pattern), .rank = NONE});
    free(pattern);
    return factor_parse(equals + 1, &vec_last(scalings)->factor, error) &&
           pick(vec_last(scalings), trace, regex, error);
}

void scalings_free(vec_scalings *scalings)
{
    vec_each (scaling, scalings) {
        vec_each (bits, &scaling->classes)
            vec_free(bits);
        vec_each (bits, &scaling->events)
            vec_free(bits);
        vec_free(&scaling->classes);
        vec_free(&scaling->events);
        free(scaling->pattern);
    }
    vec_free(scalings);
}
