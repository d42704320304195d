/* A Markdown note of the session, which stands on its own in an issue or a chat. */
#include <ctype.h>

#include "analysis/contents.h"
#include "base/file.h"
#include "command/registry.h"
#include "command/tuning.h"
#include "request/bookmark.h"
#include "result/print.h"

enum { PICTURE_WIDTH = 100, PICTURE_LANES = 16 };

struct handoff {
    struct buffer *page;
    struct request *request;
    const struct iterations *iterations;
    struct session session; /* borrows from the request's, and is handed on */
    struct theme theme;
    struct buffer text;
};

/* Makes a list item of the text so far. */
static void add_item(struct handoff *handoff, const char *title)
{
    if (handoff->text.count) {
        buffer_format(handoff->page, "- **%s**: ", title);
        markdown_add_text(handoff->page, handoff->text.at);
        buffer_add(handoff->page, "\n");
    }
    buffer_cut(&handoff->text, 0);
}

/* The fence is longer than any run of backticks inside it. */
static void add_block(struct handoff *handoff, const char *language)
{
    struct buffer fence = buffer_of("```");
    while (strstr(buffer_text(&handoff->text), fence.at))
        buffer_add(&fence, "`");
    buffer_format(handoff->page, "\n%s%s\n%s%s\n", fence.at, language, buffer_text(&handoff->text),
                  fence.at);
    buffer_cut(&handoff->text, 0);
    buffer_free(&fence);
}

/* Makes a block for a shell of the command that is the text so far. */
static void add_shell_block(struct handoff *handoff)
{
    char *command = buffer_take(&handoff->text);
    text_add_clean(&handoff->text, command, false);
    buffer_add(&handoff->text, "\n");
    add_block(handoff, "sh");
    free(command);
}

static void describe_iteration(struct handoff *handoff, uint32_t index)
{
    iteration_add_label(&handoff->text, handoff->iterations, index);
    buffer_add(&handoff->text, " · period ");
    contents_describe_period(&handoff->text, handoff->iterations, index);
}

/* Returns whether any profile lies far from the session. */
static bool add_files(struct handoff *handoff)
{
    bool is_far = false;
    vec_each (profile, &handoff->session.profiles) {
        char *path = session_shared_path(&handoff->session, profile->path, &is_far);
        buffer_format(&handoff->text, "%s (%s, content id %.12s)", path,
                      number_bytes(profile->identity.size).text, profile->identity.content);
        add_item(handoff, "Profile");
        free(path);
    }
    return is_far;
}

static void add_directions(struct handoff *handoff, bool is_far)
{
    char *name = session_shared_name(&handoff->session);
    buffer_add(handoff->page, "\nRun the commands of this note in the folder that holds ");
    markdown_add_text(handoff->page, name);
    buffer_add(handoff->page, ".");
    if (is_far)
        buffer_format(handoff->page, " On another machine, put the %s in that folder too.",
                      handoff->session.profiles.count > 1 ? "profiles" : "profile");
    buffer_add(handoff->page, "\n");
    free(name);
}

static void add_profile(struct handoff *handoff)
{
    const struct trace *trace = handoff->request->trace;
    const struct iterations *iterations = handoff->iterations;
    const struct profile *first = trace->profiles.at[0];
    struct buffer *text = &handoff->text;
    buffer_add(handoff->page, "# ");
    markdown_add_text(handoff->page, file_name(first->path));
    buffer_add(handoff->page, first->facts.is_demo ? " (a simulated demo)\n\n" : "\n\n");
    bool is_far = add_files(handoff);
    trace_add_hardware(text, trace);
    add_item(handoff, "Hardware");
    struct selection all;
    if (span_exists(trace->captured) &&
        selection_init(&all, trace, &(struct scope){0}, 1, ERROR_IGNORED)) {
        buffer_format(text, "%s · ", duration_text(span_length(trace->captured)).text);
        contents_describe_window(
            text, &all, (struct span){trace->captured.start_ns, trace->captured.end_ns + 1});
        selection_free(&all);
    }
    add_item(handoff, "Captured");
    if (iterations->by_slowness.count && iterations_median_ns(iterations) >= 0) {
        buffer_format(text, "%s, median period %s; the slowest is ",
                      number_count((int64_t)iterations->all.count).text,
                      duration_text(iterations_median_ns(iterations)).text);
        describe_iteration(handoff, iterations->by_slowness.at[0]);
    }
    add_item(handoff, "Iterations");
    struct rounds rounds;
    rounds_open(&rounds, handoff->request->session);
    tuning_add_run_command(text, rounds.run);
    add_item(handoff, "Run");
    tuning_add_run_fault(text, rounds.run);
    add_item(handoff, "The run");
    rounds_close(&rounds);
    add_directions(handoff, is_far);
    session_add_command(text, &handoff->session, NULL);
    add_shell_block(handoff);
}

static void add_note(struct handoff *handoff, const char *note)
{
    while (*note) {
        size_t length = strcspn(note, "\r\n");
        char *line = memory_text_part(note, length);
        buffer_add(handoff->page, "> ");
        markdown_add_text(handoff->page, line);
        note += length + strspn(note + length, "\r\n");
        buffer_add(handoff->page, *note ? "  \n" : "\n\n");
        free(line);
    }
}

static void add_figures(struct handoff *handoff, const struct stored_item *item,
                        const struct view *view, const struct scope *scope)
{
    struct buffer *text = &handoff->text;
    struct bookmark bookmark = bookmark_of(item);
    struct index_range run = bookmark_find_iterations(&bookmark, handoff->iterations);
    buffer_format(text, "%s, %s", document_get_text(item->document, "author", "unknown"),
                  document_get_text(item->document, "created", "at an unknown time"));
    add_item(handoff, "By");
    buffer_add(text, duration_text_in(bookmark.span.start_ns, SECOND_NS, MICROSECOND_NS).text);
    if (bookmark.kind != BOOKMARK_POINT)
        buffer_format(text, " to %s (%s)",
                      duration_text_in(bookmark.span.end_ns, SECOND_NS, MICROSECOND_NS).text,
                      duration_text(span_length(bookmark.span)).text);
    add_item(handoff, "At");
    if (run.count == 1) {
        struct contents contents =
            contents_of_iteration(handoff->iterations, run.first, view->selection);
        describe_iteration(handoff, run.first);
        if (contents.is_traced)
            buffer_format(text, " · launched %s, GPU busy %s",
                          number_of(contents.kernels, "kernel").text,
                          duration_text(contents.busy_ns).text);
    } else if (run.count) {
        iteration_add_label(text, handoff->iterations, run.first);
        buffer_add(text, " to ");
        iteration_add_label(text, handoff->iterations, run.first + run.count - 1);
    }
    add_item(handoff, "Iteration");
    scope_describe(text, scope);
    add_item(handoff, "Filter (the figures count only what it keeps)");
    struct span counted = bookmark.kind == BOOKMARK_RANGE ? bookmark.span : view->viewport.window;
    buffer_format(text, "%s · ", duration_text(span_length(counted)).text);
    contents_describe_window(text, view->selection, counted);
    add_item(handoff, bookmark.kind == BOOKMARK_RANGE ? "In the range" : "In the picture");

    static const char *const covers[][2] = {{"contrast", "two steps, one above the other"},
                                            {"diff", "the diff of two runs"},
                                            {"flame", "a flame graph"}};
    for (size_t i = 0; i < LENGTH(covers); i++)
        if (json_is_object(json_object_get(json_object_get(item->document, "view"), covers[i][0])))
            buffer_format(text, "%s; the picture is of the timeline under that", covers[i][1]);
    add_item(handoff, "Opens on");

    struct caption caption;
    caption_init(&caption, view);
    if (view->cursor.event.profile)
        buffer_format(text, "%s · %s%s%s", caption.name.at, caption.facts.at,
                      caption.path.count ? " · " : "", buffer_text(&caption.path));
    add_item(handoff, "Selected");
    caption_free(&caption);
}

static void add_picture(struct handoff *handoff, struct view *view, struct bookmark bookmark)
{
    struct screen screen = {0};
    view_resize(view, PICTURE_WIDTH, PICTURE_LANES);
    lanes_plan(&view->lanes, PICTURE_LANES);
    view_arrange(view);
    view->height = MIN((int)view->lanes.rows.count, PICTURE_LANES);
    screen_reset(&screen, PICTURE_WIDTH, 2 + view->height);
    struct canvas canvas = canvas_of(&screen, &handoff->theme);
    struct markers markers = {
        &(struct marker){MARKER_BOOKMARK, bookmark.span.start_ns, .step = NONE}, 1};
    struct canvas part = canvas_row(&canvas, 0);
    view_draw_overview(view, &part, markers);
    part = canvas_row(&canvas, 1);
    view_draw_ruler(view, &part, markers);
    part = canvas_part(&canvas, (struct area){0, 2, PICTURE_WIDTH, view->height});
    view_draw_lanes(view, &part, true);
    screen_add_text(&handoff->text, &screen, false);
    add_block(handoff, "text");
    screen_free(&screen);
}

static void add_bookmark(struct handoff *handoff, const struct stored_item *item)
{
    const struct request *request = handoff->request;
    struct scope scope = {0};
    struct selection selection;
    struct error problem;
    buffer_add(handoff->page, "\n## ");
    markdown_add_text(handoff->page, item->name);
    buffer_add(handoff->page, "\n\n");
    add_note(handoff, document_get_text(item->document, "note", ""));
    restore_filter(json_object_get(json_object_get(item->document, "view"), "filter"),
                   request->trace, &scope);
    if (selection_init(&selection, request->trace, &scope, request->load.threads, &problem)) {
        struct view view;
        view_init(&view, &selection, handoff->iterations);
        view_resize(&view, PICTURE_WIDTH, PICTURE_LANES);
        bookmark_show(&view, item, handoff->iterations);
        add_figures(handoff, item, &view, &scope);
        add_picture(handoff, &view, bookmark_of(item));
        view_free(&view);
        selection_free(&selection);
    } else {
        buffer_add(&handoff->text, problem.message);
        add_item(handoff, "Not shown");
    }
    session_add_command(&handoff->text, &handoff->session, item->name);
    add_shell_block(handoff);
    scope_free(&scope);
}

static void add_details(struct handoff *handoff, vec_details *details)
{
    vec_each (detail, details) {
        char *title =
            memory_format("%c%s", toupper((unsigned char)*detail->title), detail->title + 1);
        buffer_add(&handoff->text, detail->text);
        /* Markdown's escapes would spoil a command for whoever copies it from the plain text. */
        if (!strcmp(detail->title, "check")) {
            buffer_format(handoff->page, "- **%s**:\n", title);
            add_shell_block(handoff);
        } else {
            add_item(handoff, title);
        }
        free(title);
    }
    details_free(details);
}

static void add_loop(struct handoff *handoff, const struct rounds *rounds)
{
    const json_t *findings = tuning_findings(rounds);
    vec_details details = {0};
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        buffer_format(handoff->page, "\n## Finding %zu: ", i + 1);
        markdown_add_text(handoff->page, document_get_text(finding, "title", ""));
        buffer_add(handoff->page, "\n\n");
        tuning_describe_finding(&details, rounds->session, finding);
        add_details(handoff, &details);
    }
    vec_each (round, &rounds->all) {
        buffer_format(handoff->page, "\n## Round %lld: %s\n\n", (long long)round->number,
                      tuning_round_state(round));
        tuning_describe_round(&details, round);
        add_details(handoff, &details);
    }
    if (!findings && !rounds->all.count)
        return;
    buffer_add(handoff->page, "\n## Next\n");
    tuning_add_next(&handoff->text, rounds);
    add_shell_block(handoff);
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    struct handoff handoff = {&result->page, request, request_iterations(request, error),
                              *request->session,
                              .theme = {.ascii = request_find(request, "ascii") != NULL}};
    struct named_store store;
    if (!handoff.iterations || !request_open_store(request, &store, STORE_BOOKMARKS, result, error))
        return false;
    const char *only = request_text(request, "bookmark", NULL);
    const struct stored_item *chosen = only ? named_store_find(&store, only, error) : NULL;
    handoff.session.is_handed_on = true;
    add_profile(&handoff);
    vec_each (item, &store.items)
        if (!chosen || item == chosen)
            add_bookmark(&handoff, item);
    if (!store.items.count)
        buffer_add(handoff.page, "\nThere are no bookmarks yet.\n");
    struct rounds rounds = {0};
    if (!chosen && tuning_open(&rounds, request, result, error)) {
        rounds.session = &handoff.session;
        add_loop(&handoff, &rounds);
    }
    rounds_close(&rounds);
    buffer_free(&handoff.text);
    named_store_close(&store);
    return true;
}

const struct command handoff_command = {
    .name = "handoff",
    .summary = "write the session as Markdown, to paste into an issue",
    .group = GROUP_SHARE,
    .hidden_from = FRONT_ASK,
    .ignores = (COMMON_SCOPE & ~(unsigned)COMMON_BOOKMARK) | COMMON_LIMIT,
    .effect = EFFECT_READS,
    .input = INPUT_PROFILES,
    .run = run,
};
