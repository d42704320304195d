#include "command/registry.h"
#include "request/bookmark.h"
#include "trace/stored.h"

static bool choose(struct bookmark *bookmark, const struct request *request, struct error *error)
{
    const struct scope *scope = &request->scope;
    const struct argument *at = request_find(request, "at");
    *bookmark = (struct bookmark){.kind = BOOKMARK_RANGE, .span = request->trace->captured};
    if (!span_exists(request->trace->extent))
        return error_usage(error, "the profile has no events to mark");
    if (at && !request_check_time(request, at->integer, error))
        return error_context(error, "--at");
    if (at)
        *bookmark = (struct bookmark){.kind = BOOKMARK_POINT, .span = {at->integer, at->integer}};
    else if (scope->trimmed)
        bookmark->span = scope->window;
    else if (scope->picked.count)
        *bookmark = bookmark_of_iterations(scope->iterations, scope->picked);
    else if (scope->nvtx.count && span_exists(selection_extent(&request->selection)))
        bookmark->span = selection_extent(&request->selection);
    return true;
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    const char *name = request_text(request, "name", "");
    struct bookmark bookmark;
    struct named_store store;
    if (!choose(&bookmark, request, error) ||
        !request_open_store(request, &store, STORE_BOOKMARKS, result, error))
        return false;
    json_t *view = json_object();
    store_filter(document_member(view, "filter"), &request->scope);
    if (bookmark.kind == BOOKMARK_POINT && request->scope.trimmed) {
        store_span(document_member(view, "window"), request->scope.window);
        json_object_set_new(view, "cursor_ns", json_integer(bookmark.span.start_ns));
    }
    bool saved =
        bookmark_save(&store, name, request_text(request, "note", ""), &bookmark, view, error);
    if (saved) {
        struct buffer command = {0};
        session_add_command(&command, request->session, name);
        result_note(result, "saved; open it with: %s", command.at);
        buffer_cut(&command, 0);
        session_add_directions(&command, request->session);
        result_note(result, "%s", command.at);
        buffer_free(&command);
    }
    named_store_close(&store);
    return saved;
}

static const struct parameter parameters[] = {
    {"name", PARAMETER_WORD, "NAME", .help = "the name to save it under"},
    {"note", PARAMETER_TEXT, "TEXT", .help = "a note on what to look at"},
    {"at", PARAMETER_TIME, "TIME", .help = "bookmark this point in time instead of a range"},
    {0},
};

const struct command bookmark_add_command = {
    .name = "bookmark add",
    .shown_to = FRONT_MCP,
    .summary = "bookmark what the scope flags select",
    .ignores = COMMON_LIMIT,
    .advice = "The user sees it at once in the terminal and the browser.",
    .effect = EFFECT_WRITES_SESSION,
    .input = INPUT_PROFILES,
    .parameters = parameters,
    .run = run,
};
