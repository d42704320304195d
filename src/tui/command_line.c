/* The : prompt. A line is a time, a scope flag without its dashes, a command, or an action. */
#include <ctype.h>
#include <strings.h>

#include "command/registry.h"
#include "viewer.h"

/* The scope flags, read as a command reads them. */
static const struct command scope_reader = {
    .name = "the prompt", .input = INPUT_PATHS, .part = PART_IS_SHOWN};

static bool is_offered(const struct command *command)
{
    return (command->input == INPUT_PROFILES || command->input == INPUT_SESSION ||
            command == &report_command || command == &report_ranks_command ||
            command == &ncu_stats_command || tuning_has_pane(command) ||
            command == &doctor_command) &&
           (command->effect == EFFECT_READS || command->effect == EFFECT_WRITES_SESSION);
}

/* A marker that is set here is always kept. */
static bool is_prompt_word(const struct parameter *parameter)
{
    return strcmp(parameter->name, "keep-marker") != 0;
}

static const struct parameter *scope_parameter(const char *name)
{
    for (const struct parameter *each = scope_parameters; each->name; each++)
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
    state_note_jump(viewer);
    view_go_to_time(&viewer->view, time_ns);
    view_pick(&viewer->view);
    return true;
}

/* A flag replaces its part of the filter, and without a value clears it. False if it has none. */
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

struct scope_task {
    struct task task;
    struct request request;
    struct rows rows;
};

static bool open_scope(void *context, struct error *error)
{
    struct scope_task *own = context;
    struct request *request = &own->request;
    return request_open(request, error) && (request_find(request, "bookmark") ||
                                            rows_make(&own->rows, request, &request->scope, error));
}

/* A time scope is a place to go to, and the rest is a filter. */
static bool apply_scope(struct viewer *viewer, void *context, struct error *error)
{
    struct scope_task *own = context;
    struct request *request = &own->request;
    const struct scope *scope = &request->scope;
    const char *bookmark = request_text(request, "bookmark", NULL);
    listing_catch_up(viewer, request);
    state_note_jump(viewer);
    if (bookmark) {
        const struct stored_item *item =
            named_store_find(&viewer->stores[STORE_BOOKMARKS], bookmark, error);
        if (item)
            state_show_bookmark(viewer, item, true);
        return item != NULL;
    }
    struct buffer method = {0};
    rows_take(viewer, &own->rows);
    if (scope->trimmed)
        view_show(&viewer->view, scope->window);
    else if (scope->picked.count && request->iterations == viewer->iterations)
        iteration_go_to(viewer, scope->picked);
    else if (request_find(request, "marker") && !viewer->message.count)
        iterations_describe(&method, request->iterations);
    if (method.count || viewer->selection.notes.count)
        viewer_say(viewer, "%s", method.count ? method.at : viewer->selection.notes.at[0]);
    buffer_free(&method);
    return true;
}

static void release_scope(void *context)
{
    struct scope_task *own = context;
    rows_free(&own->rows);
    request_free(&own->request);
}

static const struct task_kind scope_kind = {TASK_CHANGE, open_scope, apply_scope, release_scope,
                                            NULL};

static bool set_scope(struct viewer *viewer, const struct parameter *parameter, const char *line,
                      vec_text *words, struct error *error)
{
    struct scope_task *own = task_new(viewer, &scope_kind, sizeof *own, line);
    struct request *request = &own->request;
    task_lend(&own->task, request, &scope_reader);
    rows_init(&own->rows, viewer, viewer->tree.order);
    scope_copy(&request->scope, &viewer->scope);
    bool is_cleared = clear_part(&request->scope, parameter->name);
    free(words->at[0]);
    words->at[0] = memory_format("--%s", parameter->name);
    /* One name needs no quotes. */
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

    bool parsed = true;
    if (parameter->type == PARAMETER_FLAG && words->count == 1)
        request->scope.regex = !request->scope.regex;
    else if (words->count > 1 || !is_cleared)
        parsed = listing_parse(request, words->count, words->at, error);
    if (parsed)
        return task_start(viewer, &own->task, error);
    task_free(&own->task);
    return false;
}

static void show_review(struct viewer *viewer)
{
    viewer->panel = NULL; /* or the action would close it */
    tuning_act(viewer, ACTION_REVIEW);
}

static bool run_words(struct viewer *viewer, const char *line, vec_text *words, struct error *error)
{
    size_t used = 0;
    const struct command *command = registry_find(registry, words->count, words->at, &used);
    const struct parameter *parameter = scope_parameter(words->at[0] + strspn(words->at[0], "-"));
    enum action action =
        !strcmp(line, "q") || !strcmp(line, "q!") ? ACTION_EXIT : action_named(line);
    /* Alone, these are the actions, which ask for the rest. */
    bool asks = action == ACTION_SEARCH || action == ACTION_BOOKMARK || action == ACTION_SCHEMA ||
                action == ACTION_PROPOSE;
    if (command == &report_command && words->count == 1) {
        viewer_act(viewer, ACTION_REPORTS);
        return true;
    }
    if (command == &propose_command && !asks) /* it diagnoses, unless the finding is stored */
        return listing_run_then(viewer, command, words->count - used, words->at + used,
                                &(struct scope){0}, line, show_review, error);
    if (command && tuning_has_pane(command) && !asks)
        return tuning_run_here(viewer, command, words->count - used, words->at + used, error);
    if (command && is_offered(command) && !asks)
        return listing_run(viewer, command, words->count - used, words->at + used, &viewer->scope,
                           line, error);
    if (parameter && !asks)
        return set_scope(viewer, parameter, line, words, error);
    if (action == ACTION_COUNT)
        return error_usage(error, "there is no command '%s'; Tab lists them", words->at[0]);
    viewer_act(viewer, action);
    return true;
}

static bool accept_line(struct viewer *viewer, const char *text, struct error *error)
{
    char *line = text_trimmed(text);
    vec_text words = {0};
    bool done = true;
    if (isdigit((unsigned char)line[strspn(line, "+-.")]))
        done = go_to_time(viewer, line, error);
    else if (!strncasecmp(line, "sql ", 4) && isalpha((unsigned char)*text_skip_spaces(line + 4)))
        done = listing_run(viewer, &sql_command, 1, (char *[]){line + 4}, &viewer->scope, line,
                           error); /* it needs no quotes */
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

static void add_once(vec_text *words, const char *word, size_t length)
{
    vec_each (each, words)
        if (strlen(*each) == length && !strncmp(*each, word, length))
            return;
    vec_push(words, memory_text_part(word, length));
}

static void suggest_flags(const struct command *command, vec_text *words)
{
    const struct parameter *lists[] = {command->parameters, scope_parameters};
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
                add_once(words, item->name, strlen(item->name));
    for (const struct command *const *each = registry; *each; each++) {
        const char *name = (*each)->name;
        if (is_offered(*each) && text_starts_with(name, before))
            add_once(words, name + strlen(before), strcspn(name + strlen(before), " "));
        else if (is_offered(*each) && text_starts_with(before, name) && before[strlen(name)] == ' ')
            suggest_flags(*each, words);
    }
    if (*before)
        return;
    add_once(words, "ask", strlen("ask"));
    for (const struct parameter *each = scope_parameters; each->name; each++)
        if (is_prompt_word(each))
            add_once(words, each->name, strlen(each->name));
    for (const struct action_entry *entry = action_entries; entry->action != ACTION_ACCEPT; entry++)
        if (entry->name)
            add_once(words, entry->name, strlen(entry->name));
}

const struct question command_question = {
    .label = ":",
    .hint = "a time such as 1.5s, or a command; Tab lists them",
    .accept = accept_line,
    .suggest = suggest,
};
