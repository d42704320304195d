#include <ctype.h>

#include "kernel_table.h"
#include "trace/kernel_names.h"
#include "trace/track.h"

#define FAMILY_WORDS(name, key, phrase) {key, phrase},
static const char *const family_words[FAMILY_COUNT][2] = {FAMILIES(FAMILY_WORDS)};

const char *family_key(enum kernel_family family)
{
    return family_words[family][0];
}

const char *family_phrase(enum kernel_family family)
{
    return family_words[family][1];
}

/* Text with a bit for each pair of neighbours in it, which rules most words out unsearched. */
struct hashed {
    const char *at;
    size_t length;
    uint64_t pairs;
    bool stands_free[2]; /* of a word: no letter may precede it, or follow it */
};

struct compiled_row {
    const struct kernel_row *row;
    struct index_range any; /* in the classifier's words */
    struct index_range also;
};

typedef VEC(struct compiled_row) vec_rows;

struct classifier {
    const struct family_rules *rules;
    VEC(struct hashed) words;
    vec_rows families;
    vec_rows arithmetics;
    struct index_range wrappers;
    struct buffer name;
};

static struct hashed hashed_of(const char *text, size_t length)
{
    struct hashed hashed = {.at = text, .length = length};
    for (size_t i = 1; i < length; i++)
        hashed.pairs |= UINT64_C(1)
                        << (((unsigned char)text[i - 1] * 7U + (unsigned char)text[i]) % 64);
    return hashed;
}

static struct index_range add_words(struct classifier *classifier, const char *words)
{
    struct index_range added = {(uint32_t)classifier->words.count, 0};
    for (const char *at = words; at && *at; added.count++) {
        size_t length = strcspn(at, " ");
        const bool marks[] = {at[0] == '~', at[length - 1] == '~'};
        struct hashed word = hashed_of(at + marks[0], length - marks[0] - marks[1]);
        memcpy(word.stands_free, marks, sizeof marks);
        vec_push(&classifier->words, word);
        at += length + (at[length] == ' ');
    }
    return added;
}

static vec_rows add_rows(struct classifier *classifier, const struct kernel_row *row)
{
    vec_rows rows = {0};
    for (; row->any; row++) {
        struct index_range any = add_words(classifier, row->any);
        vec_push(&rows, (struct compiled_row){row, any, add_words(classifier, row->also)});
    }
    return rows;
}

struct classifier *classifier_new(const struct family_rules *rules)
{
    struct classifier *classifier = memory_zeroed(1, sizeof *classifier);
    classifier->rules = rules;
    classifier->families = add_rows(classifier, family_rows);
    classifier->arithmetics = add_rows(classifier, arithmetic_rows);
    classifier->wrappers = add_words(classifier, wrapper_words);
    return classifier;
}

void classifier_free(struct classifier *classifier)
{
    vec_free(&classifier->words);
    vec_free(&classifier->families);
    vec_free(&classifier->arithmetics);
    buffer_free(&classifier->name);
    free(classifier);
}

/* The text begins with no letter, and ends in a NUL. */
static bool has_word(struct hashed text, const struct hashed *word)
{
    const char *end = text.at + text.length;
    for (const char *at = text.at; (at = memmem(at, (size_t)(end - at), word->at, word->length));
         at++)
        if (!(word->stands_free[0] && isalpha((unsigned char)at[-1])) &&
            !(word->stands_free[1] && isalpha((unsigned char)at[word->length])))
            return true;
    return false;
}

static bool has_any(const struct classifier *classifier, struct hashed text,
                    struct index_range words)
{
    for (uint32_t i = words.first; i < words.first + words.count; i++) {
        const struct hashed *word = &classifier->words.at[i];
        if (!(word->pairs & ~text.pairs) && has_word(text, word))
            return true;
    }
    return false;
}

static struct kernel_row first_match(const struct classifier *classifier, const vec_rows *rows,
                                     struct hashed function, struct hashed whole)
{
    vec_each (each, rows)
        if (has_any(classifier, function, each->any) &&
            (!each->also.count || has_any(classifier, whole, each->also)))
            return *each->row;
    return (struct kernel_row){0};
}

/* Writes a name as the table has them, and gives its length without the template arguments. */
static size_t spell(struct buffer *out, const char *demangled)
{
    struct buffer plain = {0};
    kernel_name_add_unmangled(&plain, demangled);
    struct kernel_name name = kernel_name_split(plain.count ? plain.at : demangled);
    buffer_cut(out, 0);
    buffer_add(out, "::");
    buffer_add_bytes(out, name.scope.at, name.scope.length);
    buffer_add(out, "^");
    buffer_add_bytes(out, name.function.at, name.function.length);
    buffer_add(out, "$");
    buffer_add_bytes(out, name.arguments.at, name.arguments.length);
    for (size_t i = 0; i < out->count; i++)
        out->at[i] = (char)tolower((unsigned char)out->at[i]);
    buffer_free(&plain);
    return out->count - name.arguments.length;
}

struct kernel_class classifier_class_of(struct classifier *classifier, const char *demangled)
{
    size_t length = spell(&classifier->name, demangled);
    struct hashed function = hashed_of(classifier->name.at, length);
    struct hashed whole = hashed_of(classifier->name.at, classifier->name.count);
    struct kernel_row row =
        first_match(classifier, &classifier->families,
                    has_any(classifier, function, classifier->wrappers) ? whole : function, whole);
    vec_each (rule, &classifier->rules->all) {
        if (pattern_matches(rule->pattern, demangled) ||
            pattern_matches(rule->pattern, kernel_name_split(demangled).function.at)) {
            row.trait = row.value == (int)rule->family ? row.trait : TRAIT_NONE;
            row.value = (int)rule->family;
            break;
        }
    }
    struct kernel_class class = {.family = (uint8_t)row.value, .trait = (uint8_t)row.trait};
    if (family_multiplies(class.family) && class.trait != TRAIT_VECTOR)
        class.arithmetic =
            (uint8_t)first_match(classifier, &classifier->arithmetics, whole, whole).value;
    return class;
}
