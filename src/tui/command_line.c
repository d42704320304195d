/* The : prompt. A line is a time, a scope flag without its dashes, a command, or an action. */
#include <ctype.h>
#include <strings.h>

#include "command/registry.h"
#include "command_line.h"
#include "iterations.h"
#include "rows.h"
#include "state.h"

static bool run_report(struct viewer *viewer, struct invocation invocation, struct error *error)
{
    if (invocation.count)
        return listing_run(viewer, invocation, error);
    viewer_act(viewer, ACTION_REPORTS);
    return true;
}

/* What the viewer does with a command. */
struct command_use {
    const char *name;
    command_runner *run;
    const char *needed_flag; /* without which it cannot run; or NULL */
};

static const struct command_use uses[] = {
    {"decide", round_run, NULL},
    {"diagnose", findings_diagnose, NULL},
    {"diff", compare_open, NULL},
    {"doctor", listing_run, NULL},
    {"ncu stats", listing_run, NULL},
    {"propose", round_run_propose, NULL},
    {"report", run_report, NULL},
    {"report mfu", listing_run, "--flops"}, /* which the profile cannot tell */
    {"report ranks", listing_run, NULL},
    {"review", round_run, NULL},
    {"schema", schema_run, NULL},
};

/* A command that is not in the table is listed if it keeps to the profile and its session. */
static struct command_use use_of(const struct command *command)
{
    for (size_t i = 0; i < LENGTH(uses); i++)
        if (!strcmp(uses[i].name, command->name))
            return uses[i];
    bool is_listed = !(command->hidden_from & FRONT_PROMPT) &&
                     (command->input == INPUT_PROFILES || command->input == INPUT_SESSION) &&
                     (command->effect == EFFECT_READS || command->effect == EFFECT_WRITES_SESSION);
    return (struct command_use){.run = is_listed ? listing_run : NULL};
}

static bool is_offered(const struct command *command)
{
    return use_of(command).run != NULL;
}

/* The prompt always keeps a marker, and so has no word for that. */
static bool is_prompt_word(const struct parameter *parameter)
{
    return strcmp(parameter->name, "keep-marker") != 0;
}

static const struct parameter *scope_parameter(const char *name)
{
    for (const struct parameter *each = scope_flags.parameters; each->name; each++)
        if (text_same(each->name, name) && is_prompt_word(each))
            return each;
    return NULL;
}

static bool go_to_time(struct viewer *viewer, const char *text, struct error *error)
{
    int64_t time_ns = 0;
    if (!duration_parse(text, SECOND_NS, &time_ns, error))
        return false;
    if (*text == '+')
        time_ns += viewer->view.cursor.time_ns;
    if (!span_exists(viewer->trace->extent))
        return error_usage(error, "the profile has no events");
    if (!request_check_time(viewer->request, time_ns, error))
        return false;
    jumps_note(viewer);
    view_go_to_time(&viewer->view, time_ns);
    view_pick(&viewer->view);
    return true;
}

/* Clears the part of the filter that the flag sets. False for a flag that sets no such part. */
static bool clear_part(struct scope *scope, const char *name)
{
    if (!strcmp(name, "gpu"))
        vec_free(&scope->gpus);
    else if (!strcmp(name, "rank"))
        vec_free(&scope->ranks);
    else if (!strcmp(name, "nvtx"))
        vec_text_free(&scope->nvtx);
    else if (!strcmp(name, "filter"))
        scope_set_filter(scope, NULL);
    else if (!strcmp(name, "min-duration"))
        scope->min_duration_ns = 0;
    else if (!strcmp(name, "named-filter"))
        scope_free(scope);
    else
        return false;
    return true;
}

static bool open_scope(void *context, struct error *error)
{
    struct request *request = &((struct task *)context)->request;
    return request_open(request, error) &&
           (request_find(request, "bookmark") || rows_make(context, error));
}

/* A time scope is a place to go to, and the rest is a filter. */
static void apply_scope(struct viewer *viewer, void *context)
{
    struct task *task = context;
    struct request *request = &task->request;
    const struct scope *scope = &request->scope;
    const char *bookmark = request_text(request, "bookmark", NULL);
    invocation_catch_up(viewer, request);
    jumps_note(viewer);
    if (bookmark) {
        const struct stored_item *item =
            named_store_find(&viewer->stores[STORE_BOOKMARKS], bookmark, &task->error);
        task->has_failed = !item;
        if (item)
            jumps_to_bookmark(viewer, item);
        return;
    }
    struct buffer method = {0};
    rows_take(viewer, context);
    if (scope->trimmed)
        view_show(&viewer->view, scope->window);
    else if (scope->picked.count && request->iterations == viewer->iterations)
        iteration_go_to(viewer, scope->picked);
    else if (request_find(request, "marker") && !viewer->message.text.count)
        iterations_describe(&method, request->iterations);
    if (method.count || viewer->selection.notes.count)
        viewer_say(viewer, "%s", method.count ? method.at : viewer->selection.notes.at[0]);
    buffer_free(&method);
}

static const struct task_kind scope_kind = {TASK_CHANGE, sizeof(struct rows_task), open_scope,
                                            apply_scope, .release = rows_release};

static bool set_scope(struct viewer *viewer, const struct parameter *parameter, const char *line,
                      vec_text *words, struct error *error)
{
    struct task *task = rows_task_new(viewer, &scope_kind, line, &viewer->scope, viewer->tree.form);
    struct scope *scope = &task->request.scope;
    bool is_cleared = clear_part(scope, parameter->name);
    free(words->at[0]);
    words->at[0] = memory_format("--%s", parameter->name);
    /* The words of a name are joined, so that it needs no quotes. */
    while (parameter->type == PARAMETER_TEXT && words->count > 2 && *words->at[2] != '-') {
        char *joined = memory_format("%s %s", words->at[1], words->at[2]);
        free(words->at[1]);
        free(words->at[2]);
        words->at[1] = joined;
        vec_remove(words, 2);
    }
    if (words->count == 1 && !strcmp(parameter->name, "marker"))
        vec_push(words, memory_text(""));
    if (!strcmp(parameter->name, "marker"))
        vec_push(words, memory_text("--keep-marker"));

    struct invocation invocation = {.count = words->count, .words = WORDS_OF(words)};
    bool is_toggled = parameter->type == PARAMETER_FLAG && words->count == 1;
    if (is_toggled)
        scope->regex = !scope->regex;
    if (is_toggled || (is_cleared && words->count == 1))
        invocation.count = 0;
    return invocation_start(viewer, task, invocation, error);
}

static bool run_words(struct viewer *viewer, const char *line, vec_text *words, struct error *error)
{
    size_t used = 0;
    const struct command *command = registry_find(words->count, words->at, &used);
    const struct parameter *parameter = scope_parameter(words->at[0] + strspn(words->at[0], "-"));
    enum action action =
        !strcmp(line, "q") || !strcmp(line, "q!") ? ACTION_EXIT : action_named(line);
    bool is_action = action_has(action, HIDES_COMMAND);
    command_runner *run = command ? use_of(command).run : NULL;
    struct invocation invocation = {command, words->count - used, WORDS_OF(words) + used,
                                    &viewer->scope, .title = line};
    if (run && !is_action)
        return run(viewer, invocation, error);
    if (parameter && !is_action)
        return set_scope(viewer, parameter, line, words, error);
    if (action == ACTION_COUNT)
        return error_usage(error, "there is no command '%s'; Tab lists them", words->at[0]);
    viewer_act(viewer, action);
    return true;
}

/* A query and a question are not split into words, so they need no quotes. */
static bool accept_line(struct viewer *viewer, const char *text, struct error *error)
{
    char *line = text_trimmed(text);
    const char *query = line + strcspn(line, " ") + 1;
    vec_text words = {0};
    bool done = true;
    if (isdigit((unsigned char)line[strspn(line, "+-.")]))
        done = go_to_time(viewer, line, error);
    else if (!strncasecmp(line, "sql ", 4) && isalpha((unsigned char)*text_skip_spaces(line + 4)))
        done = listing_run(
            viewer, (struct invocation){&sql_command, 1, &query, &viewer->scope, .title = line},
            error);
    else if (!strcmp(line, "ask") || text_starts_with(line, "ask "))
        done = ask_here(viewer, line + strlen("ask"), error);
    else if (!text_split(line, &words))
        done = error_usage(error, "a quote is not closed");
    else if (words.count)
        done = run_words(viewer, line, &words, error);
    vec_text_free(&words);
    free(line);
    return done;
}

static void suggest_flags(const struct command *command, vec_text *words)
{
    const struct parameter *lists[] = {command->parameters, scope_flags.parameters};
    for (size_t i = 0; i < LENGTH(lists); i++)
        for (const struct parameter *each = lists[i]; each && each->name; each++)
            if (parameter_is_flag(each))
                vec_push(words, memory_format("--%s", each->name));
}

static void suggest(const struct viewer *viewer, const char *before, vec_text *words)
{
    before = text_skip_spaces(before);
    if (text_starts_with(before, "bookmark "))
        vec_each (item, &viewer->stores[STORE_BOOKMARKS].items)
            if (!strpbrk(item->name, " '\"\\"))
                vec_text_add_once(words, item->name, strlen(item->name));
    for (const struct command *const *each = registry; *each; each++) {
        const char *name = (*each)->name;
        if (is_offered(*each) && text_starts_with(name, before))
            vec_text_add_once(words, name + strlen(before), strcspn(name + strlen(before), " "));
        else if (is_offered(*each) && text_starts_with(before, name) && before[strlen(name)] == ' ')
            suggest_flags(*each, words);
    }
    if (*before)
        return;
    vec_text_add_once(words, "ask", strlen("ask"));
    for (const struct parameter *each = scope_flags.parameters; each->name; each++)
        if (is_prompt_word(each))
            vec_text_add_once(words, each->name, strlen(each->name));
    for (const struct action_entry *entry = action_entries; entry->help; entry++)
        if (entry->name && !(entry->flags & AT_PROMPT))
            vec_text_add_once(words, entry->name, strlen(entry->name));
}

static const struct question command_question = {
    .label = ":",
    .hint = "a time such as 1.5s, or a command; Tab lists them",
    .accept = accept_line,
    .suggest = suggest,
};

void command_line_open(struct viewer *viewer, enum action action)
{
    (void)action;
    prompt_open(viewer, &command_question, "");
}

bool command_line_ask_for_flag(struct viewer *viewer, const struct command *command)
{
    const char *flag = use_of(command).needed_flag;
    if (!flag)
        return false;
    char *line = memory_format("%s %s ", command->name, flag);
    prompt_open(viewer, &command_question, line);
    viewer->prompt.is_offer = false;
    free(line);
    return true;
}
