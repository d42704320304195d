/* From words, typed in a shell or at the viewer's prompt, to a request's typed arguments. */
#include <ctype.h>
#include <inttypes.h>
#include <strings.h>
#include <unistd.h>

#include "base/text.h"
#include "request/request.h"

enum { MOST_NUMBERS = 65536 };

static bool is_flag(const char *word)
{
    /* A query may start with a comment, which has a space or a line's end before any "=". */
    return word[0] == '-' && word[1] && !isspace((unsigned char)word[strcspn(word, "= \t\r\n")]);
}

static size_t values_of(const struct parameter *parameter)
{
    return parameter->type == PARAMETER_FLAG ? 0 : parameter->type == PARAMETER_SPAN ? 2 : 1;
}

size_t command_skip_flags(const struct command *command, size_t count, char *const words[])
{
    size_t at = 0;
    for (const struct parameter *flag = NULL;
         at < count && (flag = command_flag(command, words[at]));)
        at += 1 + values_of(flag) - (values_of(flag) && strchr(words[at], '='));
    return MIN(at, count);
}

static int choice_index(const char *const *choices, const char *text)
{
    char *word = text_trimmed(text);
    int index = 0;
    while (choices[index] && strcasecmp(choices[index], word) != 0)
        index++;
    free(word);
    return choices[index] ? index : -1;
}

static bool parse_choices(struct argument *argument, struct error *error)
{
    const struct parameter *parameter = argument->parameter;
    bool several = parameter->type == PARAMETER_CHOICES;
    char *choices = parameter_placeholder(parameter);
    char *list = memory_text(argument->text);
    char *rest = list;
    bool valid = true;
    for (const char *word = NULL; valid && (word = strsep(&rest, several ? "," : ""));) {
        int index = choice_index(parameter->choices, word);
        if (index < 0)
            valid = error_usage(error, "'%s' is not one of %s", word, choices);
        else
            argument->integer |= several ? INT64_C(1) << index : index;
    }
    free(list);
    free(choices);
    return valid;
}

static bool parse_numbers(struct argument *argument, struct error *error)
{
    char *list = memory_text(argument->text);
    char *rest = list;
    bool valid = true;
    for (char *part = NULL; valid && (part = strsep(&rest, ","));) {
        int64_t first = 0;
        int64_t last = 0;
        const char *from = strsep(&part, "-");
        valid = number_parse(from, &first) && number_parse(part ? part : from, &last) &&
                first >= 0 && last >= first && last < NONE &&
                last - first + (int64_t)argument->numbers.count < MOST_NUMBERS;
        for (int64_t number = first; valid && number <= last; number++)
            vec_push(&argument->numbers, (uint32_t)number);
    }
    free(list);
    return valid || error_usage(error, "'%s' is not a list of numbers like 0,2-3", argument->text);
}

static bool parse_integer(struct argument *argument, struct error *error)
{
    const struct parameter *parameter = argument->parameter;
    if (!number_parse(argument->text, &argument->integer))
        return error_usage(error, "'%s' is not a whole number", argument->text);
    if (argument->integer < parameter->least)
        return error_usage(error, "%s is too small; it must be at least %" PRId64, argument->text,
                           parameter->least);
    return argument->integer <= parameter->most ||
           error_usage(error, "%s is above the limit of %" PRId64, argument->text, parameter->most);
}

static bool parse_percent(struct argument *argument, struct error *error)
{
    char *text = text_trimmed(argument->text);
    size_t length = strlen(text);
    if (length && text[length - 1] == '%')
        text[--length] = '\0';
    bool valid = length && !isalpha((unsigned char)text[length - 1]) &&
                 number_parse_real(text, &argument->real) && argument->real >= 0;
    argument->real /= 100;
    free(text);
    return valid ||
           error_usage(error, "'%s' is not a percentage, such as 3 or 2.5%%", argument->text);
}

static bool parse_span(struct argument *argument, const char *end, struct error *error)
{
    struct span *span = &argument->span;
    return duration_parse(argument->text, SECOND_NS, &span->start_ns, error) &&
           duration_parse(end, SECOND_NS, &span->end_ns, error) &&
           (span->start_ns < span->end_ns ||
            error_usage(error, "the end, %s, is not after the start, %s",
                        duration_text_exact(span->end_ns).text,
                        duration_text_exact(span->start_ns).text));
}

static bool parse_value(struct argument *argument, const char *second, struct error *error)
{
    switch (argument->parameter->type) {
    case PARAMETER_INTEGER:
        return parse_integer(argument, error);
    case PARAMETER_AMOUNT:
        return (number_parse_real(argument->text, &argument->real) && argument->real > 0) ||
               error_usage(error, "'%s' is not a number above 0, such as %s", argument->text,
                           argument->parameter->placeholder);
    case PARAMETER_PERCENT:
        return parse_percent(argument, error);
    case PARAMETER_CHOICE:
    case PARAMETER_CHOICES:
        return parse_choices(argument, error);
    case PARAMETER_DURATION:
        return duration_parse(argument->text, 0, &argument->integer, error) &&
               (argument->integer >= 0 || error_usage(error, "a duration cannot be negative"));
    case PARAMETER_TIME:
        return duration_parse(argument->text, SECOND_NS, &argument->integer, error);
    case PARAMETER_SPAN:
        return parse_span(argument, second, error);
    case PARAMETER_NUMBERS:
        return parse_numbers(argument, error);
    default:
        return true;
    }
}

struct words {
    char *const *at;
    size_t left;
};

static bool is_unit(const char *word)
{
    int64_t ns = 0;
    char *one = memory_format("1%s", word);
    bool is = !isdigit((unsigned char)*word) && *word != '.' &&
              duration_parse(one, 0, &ns, ERROR_IGNORED);
    free(one);
    return is;
}

static const char *next_word(struct words *words)
{
    words->left--;
    return *words->at++;
}

/* An unquoted "1.5 ms" arrives as two words. NULL where the value is missing. */
static char *take_value(const struct parameter *parameter, const char *attached,
                        struct words *words)
{
    enum parameter_type type = parameter->type;
    if (!attached && !words->left)
        return NULL;
    const char *value = attached ? attached : next_word(words);
    bool is_time = type == PARAMETER_DURATION || type == PARAMETER_TIME || type == PARAMETER_SPAN;
    if (words->left &&
        (type == PARAMETER_PERCENT ? !strcmp(*words->at, "%") : is_time && is_unit(*words->at)))
        return memory_format("%s %s", value, next_word(words));
    return memory_text(value);
}

static bool refuse_missing(const char *prefix, const char *name, const struct parameter *parameter,
                           struct error *error)
{
    char *placeholder = parameter_placeholder(parameter);
    error_set(error, ERROR_USAGE, "%s%s needs %s", prefix, name, placeholder);
    free(placeholder);
    return false;
}

static bool parse_flag(struct request *request, const char *word, struct words *words,
                       struct error *error)
{
    const struct parameter *parameter = command_flag(request->command, word);
    const char *equals = strchr(word, '=');
    if (!parameter)
        return error_usage(error, "%s has no flag %s", request->command->name, word);
    if (equals && !values_of(parameter))
        return error_usage(error, "--%s takes no value", parameter->name);

    vec_push(&request->arguments, (struct argument){.parameter = parameter});
    struct argument *argument = vec_last(&request->arguments);
    if (!values_of(parameter))
        return true;
    argument->text = take_value(parameter, equals ? equals + 1 : NULL, words);
    char *second = values_of(parameter) == 2 ? take_value(parameter, NULL, words) : memory_text("");
    bool parsed = argument->text && second;
    if (parsed)
        parsed =
            parse_value(argument, second, error) || error_context(error, "--%s", parameter->name);
    else
        refuse_missing("--", parameter->name, parameter, error);
    free(second);
    return parsed;
}

static const struct parameter *missing_word(const struct request *request)
{
    for (const struct parameter *each = request->command->parameters; each && each->name; each++)
        if (each->type == PARAMETER_WORD && !request_find(request, each->name))
            return each;
    return NULL;
}

static bool refuse_word(const struct command *command, const char *word, struct error *error)
{
    struct buffer variants = {0};
    registry_add_variants(&variants, command->name);
    error_set(error, ERROR_USAGE, "%s does not take '%s'%s%s", command->name, word,
              variants.count ? "; it has: " : "", buffer_text(&variants));
    buffer_free(&variants);
    return false;
}

static bool take_word(struct request *request, const char *word, struct error *error)
{
    const struct parameter *parameter = missing_word(request);
    enum input input = request->command->input;
    if (parameter)
        vec_push(&request->arguments,
                 (struct argument){.parameter = parameter, .text = memory_text(word)});
    else if (input == INPUT_NONE || (input == INPUT_FOLDER && request->paths.count))
        return refuse_word(request->command, word, error);
    else
        vec_push(&request->paths, memory_text(word));
    return true;
}

/* Makes the last path the command's last word, unless a file has that name. */
static bool take_last_word(struct request *request, struct error *error)
{
    const struct parameter *parameter = request->command->parameters;
    while (parameter && parameter->name && parameter->type != PARAMETER_LAST_WORD)
        parameter++;
    if (!parameter || !parameter->name || request_find(request, parameter->name))
        return true;
    vec_text *paths = &request->paths;
    size_t least = request->session || request_find(request, "session") ? 1 : 2;
    bool is_there = paths->count >= least && access(*vec_last(paths), F_OK) != 0;
    if (is_there)
        vec_push(&request->arguments,
                 (struct argument){.parameter = parameter, .text = paths->at[--paths->count]});
    return is_there || parameter->is_optional || request_find(request, "help") ||
           error_usage(error, "%s needs a profile, and then %s", request->command->name,
                       parameter->placeholder);
}

bool request_parse(struct request *request, size_t count, char *const words[], struct error *error)
{
    struct words rest = {words, count};
    bool flags_ended = false;
    while (rest.left) {
        const char *word = next_word(&rest);
        if (!flags_ended && !strcmp(word, "--"))
            flags_ended = true;
        else if (flags_ended && request->command->effect == EFFECT_RUNS_PROGRAMS)
            vec_push(&request->program, memory_text(word));
        else if (!(flags_ended || !is_flag(word) ? take_word(request, word, error)
                                                 : parse_flag(request, word, &rest, error)))
            return false;
    }
    if (!take_last_word(request, error))
        return false;
    vec_each (argument, &request->arguments) {
        if (argument->text && !argument->trimmed)
            argument->trimmed = text_trimmed(argument->text);
        if (argument->parameter->apply)
            argument->parameter->apply(request, argument);
    }
    const struct parameter *missing = missing_word(request);
    return !missing || request_find(request, "help") ||
           refuse_missing("", request->command->name, missing, error);
}
