/* The user's own rules for kernel families. */
#include <strings.h>
#include <xxhash.h>

#include "base/config.h"
#include "base/text.h"
#include "trace/kernel_class.h"

#define RULES_KEY "kernel_families"

static bool read_family(const char *pattern, const json_t *value, enum kernel_family *family,
                        struct error *error)
{
    char *word = text_trimmed(json_is_string(value) ? json_string_value(value) : "");
    struct buffer keys = {0};
    for (*family = 0; *family < FAMILY_COUNT && strcasecmp(word, family_key(*family)) != 0;
         ++*family)
        buffer_add_item(&keys, ", ", family_key(*family));
    bool is_known =
        *family < FAMILY_COUNT ||
        error_failed(error, "the family of \"%s\" must be one of: %s", pattern, keys.at);
    buffer_free(&keys);
    free(word);
    return is_known;
}

static bool add_rule(struct family_rules *rules, const char *pattern, const json_t *value,
                     struct error *error)
{
    struct family_rule rule = {0};
    char *text = text_trimmed(pattern);
    bool is_read = (*text || error_failed(error, "a pattern is empty")) &&
                   read_family(text, value, &rule.family, error) &&
                   (rule.pattern = pattern_new(text, PATTERN_REGEX, error));
    if (is_read) {
        vec_push(&rules->all, rule);
        rules->id = XXH3_64bits_withSeed(text, strlen(text), rules->id + rule.family);
    }
    free(text);
    return is_read;
}

static bool add_rules(struct family_rules *rules, json_t *object, struct error *error)
{
    bool are_read =
        json_is_object(object) ||
        error_failed(error, "it must be an object, as in {\"my_allreduce\": \"communication\"}");
    document_each_member (pattern, value, object)
        are_read = add_rule(rules, pattern, value, error) && are_read;
    return are_read;
}

void family_rules_load(struct family_rules *rules)
{
    struct error error;
    json_t *config = NULL;
    *rules = (struct family_rules){0};
    bool are_read = config_read(&config, &error) != DOCUMENT_DAMAGED;
    document_each_member (key, value, config)
        if (!strcasecmp(key, RULES_KEY))
            are_read = add_rules(rules, value, &error) && are_read;
    if (!are_read) {
        rules->problem =
            memory_format("not all of " RULES_KEY " in config.json is used: %s", error.message);
        rules->id = XXH3_64bits_withSeed(rules->problem, strlen(rules->problem), rules->id);
    }
    json_decref(config);
}

void family_rules_free(struct family_rules *rules)
{
    vec_each (rule, &rules->all)
        pattern_free(rule->pattern);
    vec_free(&rules->all);
    free(rules->problem);
}

uint64_t family_rules_id(void)
{
    struct family_rules rules;
    family_rules_load(&rules);
    family_rules_free(&rules);
    return rules.id;
}
