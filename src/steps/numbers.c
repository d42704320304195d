#include "steps/numbers.h"

#include <inttypes.h>

#include "base/intern.h"
#include "base/text.h"
#include "trace/names.h"

enum { MOST_NUMBERS = 8, MOST_DIGITS = 18 };

struct name_numbers {
    int64_t at[MOST_NUMBERS];
    size_t count;
};

static struct name_numbers numbers_in(const char *name)
{
    struct name_numbers numbers = {0};
    while (name && (name = strpbrk(name, "0123456789"))) {
        size_t digits = strspn(name, "0123456789");
        if (digits > MOST_DIGITS || numbers.count == MOST_NUMBERS)
            return (struct name_numbers){0};
        numbers.at[numbers.count++] = strtoll(name, NULL, 10);
        name += digits;
    }
    return numbers;
}

/* The names of one family. They count steps if one of their numbers rises and the others stay. */
struct family_counter {
    struct name_numbers last;
    size_t members;
    size_t place; /* of the number that rises */
    bool has_place;
    bool fails;
    int64_t weight_ns;
};

static void count_in(struct family_counter *family, const struct step_name *name)
{
    struct name_numbers own = numbers_in(name->text);
    size_t changes = 0;
    for (size_t i = 0; family->members && i < own.count; i++) {
        if (own.at[i] == family->last.at[i])
            continue;
        changes++;
        family->fails |=
            own.at[i] < family->last.at[i] || (family->has_place && family->place != i);
        family->place = i;
        family->has_place = true;
    }
    family->fails |= !own.count || (family->members++ && changes != 1);
    family->last = own;
    family->weight_ns = number_add(family->weight_ns, name->weight_ns);
}

static int64_t number_of_name(const struct family_counter *family, const char *name)
{
    if (family->fails || (family->members == 1 && family->last.count > 1))
        return -1;
    return numbers_in(name).at[family->members == 1 ? 0 : family->place];
}

bool step_names_number(vec_step_names *names)
{
    MAP(struct family_counter) families = {0};
    vec_u32 family_of = {0};
    struct buffer key = {0};
    vec_each (name, names) {
        buffer_cut(&key, 0);
        name_add_family(&key, name->text ? name->text : "");
        count_in(map_at(&families, buffer_text(&key), key.count, (struct family_counter){0}), name);
        vec_push(&family_of, families.id);
    }
    buffer_free(&key);
    uint32_t heaviest = 0;
    for (uint32_t i = 1; i < families.count; i++)
        if (families.at[i].weight_ns > families.at[heaviest].weight_ns)
            heaviest = i;

    bool all_rise = true;
    bool are_own = false;
    for (size_t i = 0; i < family_of.count; i++) {
        struct step_name *name = &names->at[i];
        name->number = number_of_name(&families.at[family_of.at[i]], name->text);
        all_rise = all_rise && name->number > (i ? name[-1].number : -1);
        are_own = are_own || (family_of.at[i] == heaviest && name->number >= 0);
    }
    for (size_t i = 0; i < family_of.count; i++) {
        names->at[i].is_bare = !are_own || all_rise || family_of.at[i] == heaviest;
        if (!are_own)
            names->at[i].number = (int64_t)i;
    }
    map_free(&families);
    vec_free(&family_of);
    return are_own;
}

void step_names_add(struct buffer *out, const vec_step_names *names, uint32_t index)
{
    const struct step_name *name = &names->at[index];
    if (name->text)
        buffer_add(out, *name->text ? name->text : "(unnamed)");
    else
        buffer_format(out, "iteration %" PRId64, name->number);
}

struct short_text step_names_key(const vec_step_names *names, struct index_range run)
{
    uint32_t last = run.first + run.count - 1;
    bool is_bare = names->at[run.first].is_bare && names->at[last].is_bare;
    const char *sign = is_bare ? "" : "@";
    int64_t from = is_bare ? names->at[run.first].number : run.first;
    int64_t to = is_bare ? names->at[last].number : last;
    return run.count > 1 ? short_text_of("%s%" PRId64 "-%" PRId64, sign, from, to)
                         : short_text_of("%s%" PRId64, sign, from);
}

/* The lowest and the highest number that picks a step. */
static struct span bare_numbers(const vec_step_names *names)
{
    struct span numbers = SPAN_NONE;
    vec_each (name, names)
        if (name->is_bare)
            numbers = span_union(numbers, (struct span){name->number, name->number});
    return numbers;
}

static bool pick_by_name(const vec_step_names *names, const char *text, struct index_range *picked,
                         struct error *error)
{
    struct buffer name = {0};
    *picked = (struct index_range){0};
    for (uint32_t i = 0; i < names->count; i++) {
        buffer_cut(&name, 0);
        step_names_add(&name, names, i);
        if (text_same(name.at, text) && !picked->count++)
            picked->first = i;
    }
    buffer_cut(&name, 0);
    step_names_add(&name, names, 0);
    struct span numbers = bare_numbers(names);
    if (picked->count > 1)
        error_set(error, ERROR_USAGE, "%u iterations are named '%s'; give one of them, such as %s",
                  picked->count, text,
                  step_names_key(names, (struct index_range){picked->first, 1}).text);
    else if (!picked->count)
        error_set(error, ERROR_USAGE,
                  "no iteration is named '%s'; there are %" PRId64 " to %" PRId64
                  ", and the first is '%s'",
                  text, numbers.start_ns, numbers.end_ns, name.at);
    buffer_free(&name);
    return picked->count == 1;
}

static bool pick_by_number(const vec_step_names *names, int64_t first, int64_t last,
                           struct index_range *picked)
{
    struct span numbers = bare_numbers(names);
    *picked = (struct index_range){0};
    for (uint32_t i = 0; i < names->count; i++) {
        const struct step_name *name = &names->at[i];
        if (!name->is_bare || name->number < first || name->number > last)
            continue;
        picked->first = picked->count ? picked->first : i;
        picked->count = i - picked->first + 1;
    }
    return picked->count && first >= numbers.start_ns && last <= numbers.end_ns;
}

/* Reads "6" or "6-9". */
static bool parse_numbers(const char *text, int64_t *first, int64_t *last)
{
    char *numbers = memory_text(text);
    char *dash = *numbers ? strchr(numbers + 1, '-') : NULL;
    if (dash)
        *dash = '\0';
    bool valid = number_parse(numbers, first) &&
                 number_parse(dash ? dash + 1 + strspn(dash + 1, " @") : numbers, last);
    free(numbers);
    return valid;
}

static bool pick(const vec_step_names *names, const char *text, struct index_range *picked,
                 struct error *error)
{
    int64_t first = 0;
    int64_t last = 0;
    if (text_same(text, "first") || text_same(text, "last")) {
        *picked = (struct index_range){text_same(text, "last") ? (uint32_t)names->count - 1 : 0, 1};
        return true;
    }
    if (!parse_numbers(text + (*text == '@'), &first, &last))
        return pick_by_name(names, text, picked, error);
    if (*text == '@') {
        if (first < 0 || first > last || last >= (int64_t)names->count)
            return error_usage(error, "there is no iteration %s; the positions are @0 to @%zu",
                               text, names->count - 1);
        *picked = (struct index_range){(uint32_t)first, (uint32_t)(last - first + 1)};
        return true;
    }
    return pick_by_number(names, first, last, picked) ||
           error_usage(error, "there is no iteration %s; the profile has %" PRId64 " to %" PRId64,
                       text, bare_numbers(names).start_ns, bare_numbers(names).end_ns);
}

bool step_names_pick(const vec_step_names *names, const char *text, struct index_range *picked,
                     struct error *error)
{
    char *trimmed = text_trimmed(text);
    bool found = pick(names, trimmed, picked, error);
    free(trimmed);
    return found;
}
