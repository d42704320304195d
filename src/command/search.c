#include "command/registry.h"
#include "export/events.h"

#define KIND_BIT(event, ...) | KIND(EVENT_##event)
#define COMMA_AND_KEY(event, role, key, ...) "," key

enum { BACKGROUND = 0 BACKGROUND_KINDS(KIND_BIT) };
static const char background_keys[] = BACKGROUND_KINDS(COMMA_AND_KEY);

static void mention_background(struct result *result, const struct request *request,
                               const char *pattern)
{
    struct search search;
    if (!search_init(&search, &request->selection, pattern, request->scope.regex, BACKGROUND,
                     ERROR_IGNORED))
        return;
    if (search.count)
        result_note(result, "--kind %s finds %s", background_keys + 1,
                    number_of(search.count, "event").text);
    search_free(&search);
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    const char *pattern = request_text(request, "pattern", "");
    unsigned kinds = request_choices(request, "kind");
    struct search search;
    if (!search_init(&search, &request->selection, pattern, request->scope.regex,
                     kinds ? kinds : ~(unsigned)BACKGROUND, error))
        return false;
    result_add_figure(result, "matches", NULL, VALUE_COUNT, value_of(search.count));
    export_rows(result, &search, false);
    if (!search.count)
        result_note(result, "nothing in scope matches '%s'", pattern);
    if (!search.count && !kinds)
        mention_background(result, request, pattern);
    search_free(&search);
    return true;
}

static const struct parameter parameters[] = {
    {"pattern", PARAMETER_WORD, "PATTERN", .help = "part of a name, in any case; '' matches all"},
    {"kind", PARAMETER_CHOICES, .choices = kind_keys,
     .help = "keep only these kinds of event; separate with commas"},
    {0},
};

const struct command search_command = {
    .name = "search",
    .shown_to = FRONT_MCP,
    .summary = "find events by name, with their ranges and launches",
    .group = GROUP_LOOK,
    .advice = "Use it to find single events and their times.",
    .effect = EFFECT_READS,
    .input = INPUT_PROFILES,
    .parameters = parameters,
    .part = PART_SUFFICES,
    .run = run,
};
