#include "listing.h"

#include "iterations.h"
#include "signals.h"

enum { MOST_ROWS = 10000 };

struct listing_task {
    struct task task;
    struct listing listing;
    const struct pane *pane;
    void (*when_done)(struct viewer *viewer);
};

static void copy_words(vec_text *words, struct invocation invocation)
{
    for (size_t i = 0; i < invocation.count; i++)
        vec_push(words, memory_text(invocation.words[i]));
}

bool invocation_parse(struct request *request, struct invocation invocation, struct error *error)
{
    vec_text words = {0};
    copy_words(&words, invocation);
    if (invocation.scope)
        scope_copy(&request->scope, invocation.scope);
    bool parsed = request_parse(request, words.count, words.at, error);
    vec_text_free(&words);
    return parsed;
}

/* Fails for paths, and for flags that send the result anywhere but to the screen. */
static bool check_local(const struct request *request, struct error *error)
{
    const char *name = request->command->name;
    if (request->paths.count || request_find(request, "session"))
        return error_usage(error, "here %s runs on the open profile; quote a value with spaces",
                           name);
    return (!request_find(request, "output") && !request_find(request, "format")) ||
           error_usage(error,
                       "here the result goes to the screen; run nsyscope %s in a shell for a file",
                       name);
}

bool invocation_run(struct viewer *viewer, struct invocation invocation, struct result *result,
                    struct error *error)
{
    struct progress progress = {.cancelled = false};
    struct request request;
    request_init(&request, invocation.command, viewer->request->workspace);
    request.load.progress = &progress;
    signals_cancel_with(invocation.can_stop ? &progress : NULL);
    bool ran = invocation_parse(&request, invocation, error) && check_local(&request, error) &&
               request_run(&request, result, error);
    signals_cancel_with(NULL);
    request_free(&request);
    return ran;
}

/* Frees the task on failure. */
static bool prepare(struct task *task, struct invocation invocation, struct error *error)
{
    struct request *request = &task->request;
    request->keeps_nothing = true;
    if (!invocation_parse(request, invocation, error) || !check_local(request, error)) {
        task_free(task);
        return false;
    }
    int64_t limit = request_integer(request, "limit", 0);
    task->result.limit = limit ? (size_t)limit : MOST_ROWS;
    return true;
}

bool invocation_start(struct viewer *viewer, struct task *task, struct invocation invocation,
                      struct error *error)
{
    return prepare(task, invocation, error) && task_start(viewer, task, error);
}

/* A marker that the session cannot keep still holds in this viewer. */
static void keep_marker(struct viewer *viewer, struct request *request)
{
    struct session *session = viewer->request->session;
    struct step_rule rule = iterations_rule(request->iterations);
    struct error problem;
    if (!session_set_marker(session, rule.marker, rule.is_regex, &problem))
        viewer_warn(viewer, "the marker is not kept: %s", problem.message);
    iterations_take(viewer, request->steps);
}

void invocation_catch_up(struct viewer *viewer, struct request *request)
{
    viewer_poll(viewer);
    if (request_find(request, "keep-marker") && request->iterations != viewer->iterations &&
        (!*text_skip_spaces(request_text(request, "marker", "")) || request->iterations->all.count))
        keep_marker(viewer, request);
}

void listing_free(void *state)
{
    struct listing *listing = state;
    vec_text_free(&listing->words);
    scope_free(&listing->scope);
    free(listing->title);
    *listing = (struct listing){0};
}

/* The parameter that says what a command's rows are; or NULL. */
static const struct parameter *variants_of(const struct command *command)
{
    for (const struct parameter *each = command->parameters; each && each->name; each++)
        if (each->type == PARAMETER_CHOICE)
            return each;
    return NULL;
}

static void show(struct viewer *viewer, struct listing_task *own)
{
    const struct listing *listing = &own->listing;
    const struct parameter *variants = variants_of(listing->command);
    const char *choice =
        listing->variant < 0 ? NULL : request_text(&own->task.request, variants->name, NULL);
    char *title = choice ? memory_format("%s · %s %s", listing->title, variants->name, choice)
                         : memory_text(listing->title);
    struct listing *shown = pane_state(viewer, own->pane);
    list_show(viewer, own->pane, &own->task.result, title);
    listing_free(shown);
    *shown = own->listing;
    own->listing = (struct listing){0};
    free(title);
}

static void finish(struct viewer *viewer, void *context)
{
    struct listing_task *own = context;
    const vec_text *notes = &own->task.result.notes;
    invocation_catch_up(viewer, &own->task.request);
    if (own->listing.command->effect == EFFECT_READS)
        show(viewer, own);
    else if (!own->when_done)
        viewer_say(viewer, "%s", notes->count ? notes->at[0] : "done");
    if (own->when_done)
        own->when_done(viewer);
}

static void release(void *context)
{
    listing_free(&((struct listing_task *)context)->listing);
}

static const struct task_kind reading_kind = {TASK_ANSWER, sizeof(struct listing_task),
                                              .finish = finish, .release = release};
static const struct task_kind writing_kind = {TASK_CHANGE, sizeof(struct listing_task),
                                              .finish = finish, .release = release};

static bool start(struct viewer *viewer, struct invocation invocation, int variant,
                  struct error *error)
{
    const struct command *command = invocation.command;
    const struct scope *scope = invocation.scope;
    bool reads = command->effect == EFFECT_READS;
    struct listing_task *own =
        task_new(viewer, reads ? &reading_kind : &writing_kind, command, invocation.title);
    /* Stopping a command would not take back what it has written. */
    own->task.can_stop = reads || invocation.can_stop;
    own->pane = invocation.pane ? invocation.pane : &results_pane;
    own->when_done = invocation.when_done;
    own->listing = (struct listing){
        .command = command, .title = memory_text(invocation.title), .variant = variant};
    copy_words(&own->listing.words, invocation);
    scope_copy(&own->listing.scope, scope);
    if (scope->picked.count)
        own->listing.iterations = bookmark_of_iterations(scope->iterations, scope->picked);
    if (!prepare(&own->task, invocation, error))
        return false;
    const struct parameter *variants = variants_of(command);
    if (variant >= 0)
        vec_push(&own->task.request.arguments,
                 (struct argument){variants, memory_text(variants->choices[variant]),
                                   .integer = variant});
    return task_start(viewer, &own->task, error);
}

bool listing_run(struct viewer *viewer, struct invocation invocation, struct error *error)
{
    return start(viewer, invocation, -1, error);
}

static void next_variant(struct viewer *viewer)
{
    const struct pane *pane = pane_at(viewer, PLACE_PANEL);
    struct listing *listing = pane_state(viewer, pane);
    const struct parameter *variants = variants_of(listing->command);
    struct error error;
    if (!variants) {
        viewer_warn(viewer, "this list has only one kind of row");
        return;
    }
    listing->scope.iterations = listing->scope.iterations ? viewer->iterations : NULL;
    listing->scope.picked = bookmark_find_iterations(&listing->iterations, viewer->iterations);
    if (listing->iterations.kind == BOOKMARK_ITERATION && !listing->scope.picked.count) {
        viewer_warn(viewer, "the marker has changed the iterations; run the report again");
        return;
    }
    /* The choice moves on now, so that the next key gets past one that fails or is slow. */
    listing->variant = MAX(listing->variant, 0) + 1;
    if (!variants->choices[listing->variant])
        listing->variant = 0;
    struct invocation again = {listing->command, listing->words.count, WORDS_OF(&listing->words),
                               &listing->scope,  listing->title,       .pane = pane};
    if (!start(viewer, again, listing->variant, &error))
        viewer_fail(viewer, &error);
}

bool listing_act(struct viewer *viewer, enum action action)
{
    if (action != ACTION_TREE_MODE)
        return list_sort(&viewer->panes->table, action) || list_act(viewer, action);
    next_variant(viewer);
    return true;
}
