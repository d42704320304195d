#include "command/flame_subject.h"
#include "command/registry.h"
#include "page_rows.h"
#include "view/flame_view.h"

/* Narrower frames would be thinner than a pixel. Zooming in asks for them. */
enum { NARROWEST_PARTS = 1500 };

static const struct column columns[] = {
    {"frame", "frame", VALUE_ID, false},     {.key = "parent", .type = VALUE_ID},
    {"depth", "depth", VALUE_ID, false},     {"name", "name", VALUE_TEXT, false},
    {"amount", "amount", VALUE_TEXT, false}, {"count", "count", VALUE_COUNT, false},
    {.key = "left", .type = VALUE_SHARE},    {"width", "share", VALUE_SHARE, false},
    {.key = "colour", .type = VALUE_ID},     {.key = "thread", .type = VALUE_ID},
};

/* A frame that stands for no event leads where its heaviest descendant does. */
static struct place place_of(const struct flame *flame, uint32_t index)
{
    struct sampled_moment sampled = flame->frames.at[index].sampled;
    if (sampled.profile)
        return (struct place){
            sampled.profile->file_index, NONE, {sampled.time_ns, sampled.time_ns}, NONE};
    while (!flame->frames.at[index].event.profile && !flame_is_leaf(flame, index))
        index++;
    struct event event = flame->frames.at[index].event;
    return event.profile
               ? (struct place){event.profile->file_index, event.id, event_span(event), NONE}
               : (struct place){0, NONE, SPAN_NONE, NONE};
}

static void add_frames(struct result *result, const struct flame *flame, uint32_t zoom)
{
    const struct frame *whole = &flame->frames.at[zoom];
    for (uint32_t index = zoom; index < whole->end; index++) {
        const struct frame *frame = &flame->frames.at[index];
        if (frame->width_ns < whole->width_ns / NARROWEST_PARTS || !result_wants_row(result))
            continue;
        struct short_text amount = flame_amount(flame, frame->total_ns);
        struct place place = place_of(flame, index);
        const struct value row[LENGTH(columns)] = {
            value_of(index),
            value_of_id(frame->parent),
            value_of(frame->depth - whole->depth),
            value_of_text(index == FLAME_ROOT ? "all" : flame_name(flame, index)),
            value_of_text(amount.text),
            value_if(frame->count && !flame->counts_samples, frame->count),
            value_of_share(frame->offset_ns - whole->offset_ns, whole->width_ns),
            value_of_share(frame->width_ns, whole->width_ns),
            value_of(page_colour(flame_bar_style(&page_theme, flame, index))),
            value_of_id(frame->sampled.profile ? frame->sampled.thread : NONE)};
        result_add_row(result, row, &place);
    }
}

static void add_subjects(struct result *result, const struct trace *trace, enum flame_subject shown)
{
    static const struct column own[] = {{.key = "key", .type = VALUE_TEXT},
                                        {.key = "title", .type = VALUE_TEXT}};
    result_add_figure(result, "subject", "subject", VALUE_TEXT,
                      value_of_text(subject_words[shown].key));
    result_add_list(result, "subjects");
    for (enum flame_subject subject = 0; subject < FLAME_SUBJECTS; subject++)
        if (subject == shown || subject_is_offered(trace, subject))
            result_add_item(result, "subjects", own,
                            (struct value[]){value_of_text(subject_words[subject].key),
                                             value_of_text(subject_words[subject].title)},
                            LENGTH(own));
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    const struct iterations *iterations = request_iterations(request, error);
    struct index_range picked = request->scope.picked;
    struct flame flame = {0};
    if (!iterations)
        return false;
    enum flame_subject subject = (enum flame_subject)request_integer(
        request, "of",
        subject_telling(request->trace, iterations, picked.count ? picked.first : NONE));
    bool is_made = subject_make_flame(&flame, request, subject,
                                      request_find(request, "bottom-up") != NULL, error);
    size_t zoom = (size_t)request_integer(request, "zoom", FLAME_ROOT);
    result_set_columns(result, columns, LENGTH(columns));
    add_subjects(result, request->trace, subject);
    if (flame.frames.count > 1)
        add_frames(result, &flame, zoom < flame.frames.count ? (uint32_t)zoom : FLAME_ROOT);
    else
        result_note(result, "there is %s in scope", subject_words[subject].lack);
    if (subject == SUBJECT_GPU && request->selection.gpus.count > 1)
        result_note(result, "the times are sums over %zu GPUs", request->selection.gpus.count);
    flame_free(&flame);
    return is_made;
}

static const struct parameter parameters[] = {
    /* In the order of enum flame_subject. */
    {"of", PARAMETER_CHOICE, .choices = CHOICES("gpu", "cpu", "native", "python"),
     .help = "GPU or CPU time, or samples (default: what says most)"},
    {"bottom-up", PARAMETER_FLAG, .help = "put the samples' innermost functions first"},
    {"zoom", PARAMETER_INTEGER, "N", .help = "give this frame the whole width", .most = INT32_MAX},
    {0},
};

const struct command page_flame_command = {
    .name = "page flame",
    .summary = "list the boxes of a flame graph",
    .hidden_from = ONLY_FOR_PAGE,
    .effect = EFFECT_READS,
    .input = INPUT_PROFILES,
    .parameters = parameters,
    .run = run,
};
