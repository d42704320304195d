#include "listing.h"

#include "iterations.h"

enum { MOST_ROWS = 10000 };

struct listing_task {
    struct command_task run;
    struct listing listing;
    const struct pane *pane;
    void (*when_done)(struct viewer *viewer);
};

bool listing_parse(struct request *request, size_t count, char *const words[], struct error *error)
{
    request->keeps_nothing = true;
    return request_parse(request, count, words, error) && listing_check_local(request, error);
}

/* One that the session cannot keep still holds in this viewer. */
static void keep_marker(struct viewer *viewer, struct request *request)
{
    struct session *session = viewer->request->session;
    struct step_rule rule = iterations_rule(request->iterations);
    struct error problem;
    bool changes =
        strcmp(rule.marker ? rule.marker : "", session->marker ? session->marker : "") != 0 ||
        (rule.marker && rule.is_regex != session->marker_is_regex);
    if (changes && !session_set_marker(session, rule.marker, rule.is_regex, &problem))
        viewer_warn(viewer, "the marker is not kept: %s", problem.message);
    iterations_take(viewer, request->steps);
}

void listing_catch_up(struct viewer *viewer, struct request *request)
{
    viewer_poll(viewer);
    if (request_find(request, "keep-marker") && request->iterations != viewer->iterations &&
        (!*text_skip_spaces(request_text(request, "marker", "")) || request->iterations->all.count))
        keep_marker(viewer, request);
}

bool listing_check_local(const struct request *request, struct error *error)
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

static void listing_free(struct listing *listing)
{
    vec_text_free(&listing->words);
    scope_free(&listing->scope);
    free(listing->title);
    *listing = (struct listing){0};
}

void listed_release(void *state)
{
    struct listed *listed = state;
    table_view_free(&listed->table);
    listing_free(&listed->listing);
}

/* The parameter that says what a command's rows are; or NULL. */
static const struct parameter *variants_of(const struct command *command)
{
    for (const struct parameter *each = command ? command->parameters : NULL; each && each->name;
         each++)
        if (each->type == PARAMETER_CHOICE)
            return each;
    return NULL;
}

static void show(struct viewer *viewer, struct listing_task *own)
{
    const struct listing *listing = &own->listing;
    const struct parameter *variants = variants_of(listing->command);
    const char *choice =
        listing->variant < 0 ? NULL : request_text(&own->run.request, variants->name, NULL);
    char *title = choice ? memory_format("%s · %s %s", listing->title, variants->name, choice)
                         : memory_text(listing->title);
    struct listed *listed = pane_state(viewer, own->pane);
    list_show(viewer, own->pane, &own->run.result, title);
    listing_free(&listed->listing);
    listed->listing = own->listing;
    own->listing = (struct listing){0};
    free(title);
}

static bool finish(struct viewer *viewer, void *context, struct error *error)
{
    struct listing_task *own = context;
    (void)error;
    listing_catch_up(viewer, &own->run.request);
    if (own->listing.command->effect == EFFECT_READS)
        show(viewer, own);
    else if (!own->when_done)
        viewer_say(viewer, "%s",
                   own->run.result.notes.count ? own->run.result.notes.at[0] : "done");
    if (own->when_done)
        own->when_done(viewer);
    return true;
}

static void release(void *context)
{
    struct listing_task *own = context;
    listing_free(&own->listing);
    command_task_release(own);
}

static const struct task_kind reading_kind = {TASK_ANSWER, command_task_run, finish, release, NULL};
static const struct task_kind writing_kind = {TASK_CHANGE, command_task_run, finish, release, NULL};

static struct listing_task *task_for(struct viewer *viewer, struct invocation invocation)
{
    const struct scope *scope = invocation.scope;
    bool reads = invocation.command->effect == EFFECT_READS;
    struct listing_task *own = command_task_new(viewer, reads ? &reading_kind : &writing_kind,
                                                sizeof *own, invocation.command, invocation.title);
    /* Stopping a command would not take back what it has written. */
    own->run.task.can_stop = reads || invocation.can_stop;
    own->pane = invocation.pane ? invocation.pane : &results_pane;
    own->when_done = invocation.when_done;
    own->listing = (struct listing){
        .command = invocation.command, .title = memory_text(invocation.title), .variant = -1};
    for (size_t i = 0; i < invocation.count; i++)
        vec_push(&own->listing.words, memory_text(invocation.words[i]));
    scope_copy(&own->listing.scope, scope);
    if (scope->picked.count)
        own->listing.iterations = bookmark_of_iterations(scope->iterations, scope->picked);
    return own;
}

static bool start(struct viewer *viewer, struct listing_task *own, struct error *error)
{
    const struct listing *listing = &own->listing;
    const struct parameter *variants = variants_of(listing->command);
    vec_text words = {0};
    vec_text_copy(&words, &listing->words);
    if (listing->variant >= 0) {
        vec_push(&words, memory_format("--%s", variants->name));
        vec_push(&words, memory_text(variants->choices[listing->variant]));
    }
    scope_copy(&own->run.request.scope, &listing->scope);
    bool parsed = listing_parse(&own->run.request, words.count, words.at, error);
    vec_text_free(&words);
    if (!parsed) {
        task_free(&own->run.task);
        return false;
    }
    int64_t limit = request_integer(&own->run.request, "limit", 0);
    own->run.result.limit = limit ? (size_t)limit : MOST_ROWS;
    return task_start(viewer, &own->run.task, error);
}

bool listing_run(struct viewer *viewer, struct invocation invocation, struct error *error)
{
    return start(viewer, task_for(viewer, invocation), error);
}

static void next_variant(struct viewer *viewer)
{
    const struct pane *pane = pane_at(viewer, PLACE_PANEL);
    struct listing *listing = &((struct listed *)pane_state(viewer, pane))->listing;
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
    /* The list counts on also past rows that fail, or that the user does not wait for. */
    listing->variant = MAX(listing->variant, 0) + 1;
    if (!variants->choices[listing->variant])
        listing->variant = 0;
    struct listing_task *own = task_for(viewer, (struct invocation){.command = listing->command,
                                                                    .count = listing->words.count,
                                                                    .words = listing->words.at,
                                                                    .scope = &listing->scope,
                                                                    .title = listing->title,
                                                                    .pane = pane});
    own->listing.variant = listing->variant;
    if (!start(viewer, own, &error))
        viewer_fail(viewer, &error);
}

bool listed_act(struct viewer *viewer, enum action action)
{
    if (action == ACTION_TREE_MODE) {
        next_variant(viewer);
    } else if (action == ACTION_SORT) {
        table_view_sort_by_next(list_table(viewer));
    } else if (action == ACTION_REVERSE) {
        table_view_reverse(list_table(viewer));
    } else {
        return list_act(viewer, action);
    }
    return true;
}
