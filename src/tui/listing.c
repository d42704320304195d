/* Commands that are run from the viewer, on what it has open. */
#include "command/registry.h"
#include "signals.h"
#include "viewer.h"

enum { MOST_ROWS = 10000 };

void listing_catch_up(struct viewer *viewer, const struct request *request)
{
    viewer_poll(viewer);
    if (request_find(request, "keep-marker") &&
        (!*request_text(request, "marker", "") || request->iterations->all.count))
        iterations_find_anew(viewer, iterations_rule(request->iterations));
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

void listing_free(struct listing *listing)
{
    vec_text_free(&listing->words);
    scope_free(&listing->scope);
    free(listing->title);
    *listing = (struct listing){0};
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

static char *choice_at(const char *choices, int index)
{
    for (; index > 0; index--)
        choices = strchr(choices, '|') ? strchr(choices, '|') + 1 : "";
    return memory_text_part(choices, strcspn(choices, "|"));
}

static void show(struct viewer *viewer, const struct listing *listing,
                 const struct request *request, struct result *result)
{
    const struct parameter *variants = variants_of(listing->command);
    const char *choice = listing->variant < 0 ? NULL : request_text(request, variants->name, NULL);
    char *title = choice ? memory_format("%s · %s %s", listing->title, variants->name, choice)
                         : memory_text(listing->title);
    results_show(viewer, listing->command == &schema_command ? &schema_pane : &results_pane, result,
                 title);
    free(title);
}

static bool run(struct viewer *viewer, struct listing *listing, struct error *error)
{
    const struct parameter *variants = variants_of(listing->command);
    struct progress progress = {.cancelled = false};
    struct request request;
    struct result result;
    vec_text words = {0};
    vec_each (word, &listing->words)
        vec_push(&words, memory_text(*word));
    if (listing->variant >= 0) {
        vec_push(&words, memory_format("--%s", variants->name));
        vec_push(&words, choice_at(variants->placeholder, listing->variant));
    }
    request_borrow(&request, listing->command, viewer->request);
    request.load.progress = &progress;
    result_init(&result);
    scope_copy(&request.scope, &listing->scope);
    bool ran = request_parse(&request, words.count, words.at, error) &&
               listing_check_local(&request, error);
    int64_t limit = request_integer(&request, "limit", 0);
    result.limit = limit ? (size_t)limit : MOST_ROWS;
    signals_cancel_with(&progress);
    ran = ran && request_run(&request, &result, error);
    signals_cancel_with(NULL);
    if (ran)
        listing_catch_up(viewer, &request);
    if (ran && listing->command->effect == EFFECT_WRITES_SESSION)
        viewer_say(viewer, "%s", result.notes.count ? result.notes.at[0] : "done");
    else if (ran)
        show(viewer, listing, &request, &result);
    result_free(&result);
    request_free(&request);
    vec_text_free(&words);
    return ran;
}

bool listing_run(struct viewer *viewer, const struct command *command, size_t count,
                 char *const words[], const struct scope *scope, const char *title,
                 struct error *error)
{
    struct listing listing = {.command = command, .title = memory_text(title), .variant = -1};
    for (size_t i = 0; i < count; i++)
        vec_push(&listing.words, memory_text(words[i]));
    scope_copy(&listing.scope, scope);
    if (scope->picked.count)
        listing.iterations = bookmark_of_iterations(scope->iterations, scope->picked);
    bool ran = run(viewer, &listing, error);
    if (ran && command->effect == EFFECT_READS) {
        listing_free(&viewer->listing);
        viewer->listing = listing;
    } else {
        listing_free(&listing);
    }
    return ran;
}

void listing_next_variant(struct viewer *viewer)
{
    struct listing *listing = &viewer->listing;
    const struct parameter *variants = variants_of(listing->command);
    struct error error;
    if (!variants) {
        viewer_warn(viewer, "this list has only one kind of row");
        return;
    }
    listing->scope.picked = bookmark_find_iterations(&listing->iterations, viewer->iterations);
    if (listing->iterations.kind == BOOKMARK_ITERATION && !listing->scope.picked.count) {
        viewer_warn(viewer, "the marker has changed the iterations; run the report again");
        return;
    }
    int count = 1;
    for (const char *c = variants->placeholder; *c; c++)
        count += *c == '|';
    listing->variant = (MAX(listing->variant, 0) + 1) % count;
    if (!run(viewer, listing, &error))
        viewer_fail(viewer, &error);
}
