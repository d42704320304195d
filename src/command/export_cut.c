/* Which events go into a cut, and the session that goes with it. */
#include <sys/stat.h>

#include "analysis/stretch.h"
#include "base/file.h"
#include "command/registry.h"
#include "request/bookmark.h"
#include "request/output.h"
#include "trace/cut.h"
#include "trace/replay.h"
#include "trace/stored.h"

/* The events that a cut keeps, and those of them that it does not clip to the window. */
struct choice {
    vec_bits kept;
    vec_bits whole;
};

static void add_bits(vec_bits *to, const vec_bits *from)
{
    for (size_t word = 0; word < from->count; word++)
        to->at[word] |= from->at[word];
}

/* A range that holds a launch or a graph's capture from before the window is kept uncut. */
static struct choice choose(const struct subset *subset)
{
    const struct profile *profile = subset->profile;
    struct index_range all = {0, (uint32_t)profile->events.item.count};
    vec_bits around = bits_new(all.count);
    vec_bits captures = bits_new(all.count);
    struct choice choice = {bits_new(all.count), bits_new(all.count)};
    subset_each (event, subset, all) {
        struct event launch = event_is_gpu_work(event) ? event_link(event) : NO_EVENT;
        bits_set(choice.kept.at, event.id);
        if (!launch.profile)
            continue;
        bits_set(choice.kept.at, launch.id);
        range_tree_set_around(&around, event);
        if (event_span(launch).end_ns <= subset->window.start_ns)
            range_tree_set_around(&choice.whole, event);
        uint32_t links[MOST_CAPTURE_RANGES];
        for (size_t i = replay_chain(event, links); i-- > 0;)
            bits_set(captures.at, replay_range(profile, links[i]).id);
    }
    add_bits(&choice.kept, &around);
    add_bits(&choice.kept, &captures);
    add_bits(&choice.whole, &captures);
    vec_free(&captures);
    vec_free(&around);
    return choice;
}

/* In a job, a view holds places of files and times on their clocks, which a cut changes. */
static json_t *bookmark_for_cut(const struct stored_item *item, bool is_job, int64_t zero_ns)
{
    json_t *copy = json_deep_copy(item->document);
    json_t *filter = json_object_get(json_object_get(copy, "view"), "filter");
    json_object_del(copy, "profile_id");
    json_object_del(copy, "author");
    json_object_del(filter, "gpus");
    json_object_del(filter, "ranks");
    store_span(copy, span_shifted(bookmark_of(item).span, -zero_ns));
    if (is_job)
        json_object_set_new(copy, "view", json_pack("{sO?}", "filter", filter));
    return copy;
}

static bool copy_session(const struct request *request, struct result *result, vec_text *paths,
                         int64_t zero_ns, struct error *error)
{
    const struct session *source = request->session;
    struct span window =
        request->scope.trimmed ? request->scope.window : selection_extent(&request->selection);
    struct session session = {0};
    struct named_store store = {0};
    int64_t count = 0;
    request_open_store(request, &store, STORE_BOOKMARKS, result, ERROR_IGNORED);
    bool copied = session_open(&session, paths, NULL, source->identify_capture, error);
    session.is_anonymous = true;
    copied = copied && (!source->marker || session_set_marker(&session, source->marker,
                                                              source->marker_is_regex, error));
    vec_each (item, &store.items) {
        if (!copied || !span_touches(bookmark_of(item).span, window))
            continue;
        json_t *copy = bookmark_for_cut(item, source->profiles.count > 1, zero_ns);
        char *name = memory_format("bookmarks/%s", file_name(item->file));
        copied = session_write(&session, name, copy, true, error);
        count++;
        json_decref(copy);
        free(name);
    }
    if (copied && count)
        result_note(result, "%s has %s, with notes but without authors", session.folder,
                    number_of(count, "bookmark").text);
    named_store_close(&store);
    session_close(&session);
    return copied;
}

static bool cuts_traces(const struct request *request)
{
    return request->command == &export_trace_command;
}

static char *path_for(const struct request *request, const struct profile *profile)
{
    const char *path = request_text(request, "output", "");
    const char *suffix = !cuts_traces(request)          ? ".sqlite"
                         : file_has_suffix(path, ".gz") ? ".json.gz"
                                                        : ".json";
    size_t stem = strlen(path) - (file_has_suffix(path, suffix) ? strlen(suffix) : 0);
    return request->trace->profiles.count == 1 || request->scope.ranks.count == 1
               ? memory_text(path)
               : memory_format("%.*s.rank%u%s", (int)stem, path, profile->first_rank, suffix);
}

static bool check_format(const struct request *request, const struct profile *profile,
                         struct error *error)
{
    if (!strcmp(profile->format->cut_command, request->command->name))
        return true;
    format_refuse(profile->format, profile->path, request->command->name, error);
    return error_hint(error, "nsyscope %s cuts it", profile->format->cut_command);
}

static bool is_cut(const struct request *request, const struct subset *subset)
{
    struct index_range all = {0, (uint32_t)subset->profile->events.item.count};
    return scope_has_file(&request->scope, subset->profile) && subset_next(subset, all, 0) != NONE;
}

static void explain(struct result *result, const struct request *request, const vec_text *left_out)
{
    struct buffer names = {0};
    vec_each (name, left_out)
        buffer_add_item(&names, ", ", *name);
    result_note(result,
                cuts_traces(request)
                    ? "left out: the names of the host, user and job, logs, addresses, and the "
                      "folders of Python files and of absolute paths in names"
                    : "left out: the environment, command lines, program output, and the names "
                      "of the host, user and processes");
    if (names.count)
        result_note(result, "tables left out: %s", names.at);
    result_note(result, "kept: the names of kernels, threads, ranges and functions, and the %s",
                cuts_traces(request) ? "shapes of operators" : "payloads of ranges");
    if (request->scope.trimmed)
        result_note(result, "events that cross the window's edges are clipped to it; launches from "
                            "before it are kept");
    buffer_free(&names);
}

/* For each GPU, the time in which the cut has all work: none, where events are picked by name. */
static struct span *known_spans(const struct subset *subset, const struct scope *scope)
{
    const struct profile *profile = subset->profile;
    struct span *known = memory_zeroed(profile->gpus.count, sizeof *known);
    for (uint32_t gpu = 0; gpu < profile->gpus.count; gpu++)
        known[gpu] = scope_picks_events(scope)
                         ? SPAN_NONE
                         : span_shifted(stretch_in_time((struct gpu_scope){subset, gpu}, scope),
                                        -profile->offset_ns);
    return known;
}

/* The window, or where steps or events are picked, the part of it that the kept events span. */
static struct span sampled_span(const struct subset *subset, const struct scope *scope,
                                const uint64_t *kept)
{
    const struct profile *profile = subset->profile;
    struct span window = span_shifted(subset->window, -profile->offset_ns);
    struct span extent = SPAN_NONE;
    uint32_t count = (uint32_t)profile->events.item.count;
    if (!scope->picked.count && !scope_picks_events(scope))
        return window;
    for (uint32_t id = 0; (id = bits_first(kept, id, count)) != NONE; id++)
        if (!event_kinds[event_kind((struct event){profile, id})].is_background)
            extent = span_union(extent, slice_span(&profile->events, id));
    return span_common(extent, window);
}

static bool write_cut(const struct request *request, struct result *result,
                      const struct subset *subset, const char *path, vec_text *left_out,
                      struct error *error)
{
    struct choice choice = choose(subset);
    struct stat status;
    const struct scope *scope = &request->scope;
    struct span *known = known_spans(subset, scope);
    char *steps = scope->picked.count && !scope->trimmed && !scope_picks_events(scope)
                      ? iterations_record(scope->iterations, scope->picked, subset->profile)
                      : NULL;
    struct cut cut = {.profile = subset->profile,
                      .kept = choice.kept.at,
                      .whole = choice.whole.at,
                      .window = span_shifted(subset->window, -subset->profile->offset_ns),
                      .sampled = sampled_span(subset, scope, choice.kept.at),
                      .known = known,
                      .steps = steps};
    bool written = subset->profile->format->write_cut(&cut, path, &request->load, error);
    if (written) {
        const struct value row[] = {value_of_text(path), value_of(cut.rows),
                                    stat(path, &status) == 0 ? value_of(status.st_size) : UNKNOWN};
        result_add_row(result, row, NULL);
    }
    vec_text_free(left_out);
    *left_out = cut.left_out;
    free(known);
    free(steps);
    vec_free(&choice.kept);
    vec_free(&choice.whole);
    return written;
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    static const struct column columns[] = {{"path", "wrote", VALUE_TEXT, false},
                                            {"events", "events", VALUE_COUNT, false},
                                            {"bytes", "size", VALUE_BYTES, false}};
    const char *output = request_text(request, "output", "");
    if (!*output || !strcmp(output, "-"))
        return error_usage(error, "%s needs -o FILE", request->command->name);
    vec_text paths = {0};
    vec_text left_out = {0};
    int64_t zero_ns = INT64_MAX;
    bool done = true;
    vec_each (subset, &request->selection.subsets) {
        const struct profile *profile = subset->profile;
        if (!done || !is_cut(request, subset))
            continue;
        vec_push(&paths, path_for(request, profile));
        zero_ns = MIN(zero_ns, profile->offset_ns);
        done = check_format(request, profile, error) && output_check(*vec_last(&paths), error);
    }
    if (!paths.count)
        return error_usage(error, "no event is in scope, so there is nothing to cut");
    result_set_columns(result, columns, LENGTH(columns));
    size_t next = 0;
    vec_each (subset, &request->selection.subsets)
        if (done && next < paths.count && is_cut(request, subset))
            done = write_cut(request, result, subset, paths.at[next++], &left_out, error);
    done = done && copy_session(request, result, &paths, zero_ns, error);
    explain(result, request, &left_out);
    vec_text_free(&left_out);
    vec_text_free(&paths);
    return done;
}

static const struct parameter parameters[] = {
    {"output", PARAMETER_TEXT, "FILE", .help = "the file to write; a job gets one for each rank",
     .letter = 'o'},
    {0},
};

const struct command export_sqlite_command = {
    .name = "export sqlite",
    .summary = "cut out a small export that is safe to share",
    .effect = EFFECT_WRITES_FILES,
    .input = INPUT_PROFILES,
    .parameters = parameters,
    .part = PART_SUFFICES,
    .run = run,
};

const struct command export_trace_command = {
    .name = "export trace",
    .summary = "cut out a small PyTorch trace that is safe to share",
    .effect = EFFECT_WRITES_FILES,
    .input = INPUT_PROFILES,
    .parameters = parameters,
    .run = run,
};
