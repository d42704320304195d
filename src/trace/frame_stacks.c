#include "trace/frame_stacks.h"

#include "base/text.h"
#include "trace/merge.h"
#include "trace/range_tree.h"
#include "trace/symbols.h"

#define SHORTEST_PERIOD_NS (20 * MICROSECOND_NS)

enum { MOST_SAMPLES = 1000000, MOST_FRAMES = 256 };

/* "file.py(12): function", or any other name, which is then all function. */
struct frame_name {
    char *file;
    uint32_t line;
    const char *function; /* in `file` */
};

static struct frame_name frame_name_of(const char *name, size_t length)
{
    char *text = memory_format(" %.*s", (int)length, name);
    char *close = strstr(text, "): ");
    char *open = close ? memrchr(text, '(', (size_t)(close - text)) : NULL;
    struct frame_name parts = {text, 0, open ? close + strlen("): ") : text + 1};
    if (open) {
        parts.line = (uint32_t)CLAMP(strtol(open + 1, NULL, 10), 0, INT32_MAX);
        memmove(text, text + 1, (size_t)(open - text));
    }
    *(open ? open - 1 : text) = '\0';
    return parts;
}

/* PyTorch cuts "site-packages/" off a path. These are the packages that models are mostly run by.
 */
static bool is_of_package(const char *file)
{
    static const char *const packages[] = {
        "torch/",      "torchvision/", "transformers/", "diffusers/",
        "accelerate/", "deepspeed/",   "megatron/",     "pytorch_lightning/",
        "lightning/",  "triton/",      "vllm/",         "sglang/",
        "numpy/"};
    for (size_t i = 0; i < LENGTH(packages); i++)
        if (text_starts_with(file, packages[i]))
            return !strstr(file, "..");
    return false;
}

void frame_name_add_shared(struct buffer *out, const char *name, size_t length)
{
    struct frame_name parts = frame_name_of(name, length);
    if (*parts.file)
        buffer_format(out, "%s(%u): ",
                      is_of_package(parts.file) ? parts.file : symbol_shared_path(parts.file),
                      parts.line);
    const char *address = strstr(parts.function, " at 0x");
    if (address)
        buffer_format(out, "%.*s>", (int)(address - parts.function), parts.function);
    else
        buffer_add(out, *parts.file || *name == '<' ? parts.function
                                                    : symbol_shared_path(parts.function));
    free(parts.file);
}

/* "<built-in method item of Tensor object>" is "item". */
static void shorten_built_in(struct frame_name *parts)
{
    static const char *const starts[] = {"<built-in method ", "<built-in function "};
    for (size_t i = 0; i < LENGTH(starts); i++) {
        if (!text_starts_with(parts->function, starts[i]))
            continue;
        char *name = parts->file + (parts->function - parts->file) + strlen(starts[i]);
        name[strcspn(name, " >")] = '\0';
        parts->function = *name ? name : "<built-in>"; /* pybind11's may have no name */
    }
}

/* A frame that is an event has the line at which its function begins. */
static struct stack_frame frame_named(struct call_stacks *stacks, const char *name, size_t length,
                                      bool is_event)
{
    struct frame_name parts = frame_name_of(name, length);
    shorten_built_in(&parts);
    char *file =
        memory_format("%s%s", is_of_package(parts.file) ? "site-packages/" : "", parts.file);
    struct stack_frame frame = {
        stacks_add_python(stacks, parts.function, file, is_event ? parts.line : 0), parts.line};
    if (!*file) /* a built-in, or a module's name */
        stacks->functions.at[frame.function].flags |= FUNCTION_OF_SYSTEM;
    free(file);
    free(parts.file);
    return frame;
}

/* Goes forward through one thread's frames. */
struct walker {
    struct call_stacks *stacks;
    const struct profile *profile;
    struct stack_frame *of_class; /* the function is plus 1 */
    uint32_t *stack_of_class;     /* that an operator has as text; plus 1 */
    VEC(struct track) tracks;     /* each from the first frame that has not ended */
    VEC(struct stack_frame) frames;
    uint32_t stack;   /* or NONE, */
    int64_t until_ns; /* which holds up to this time */
};

static void walker_begin(struct walker *walker, const struct thread *thread)
{
    struct index_range tracks = thread->tracks[ROLE_PYTHON];
    walker->tracks.count = 0;
    walker->until_ns = INT64_MIN;
    for (uint32_t i = MIN(tracks.count, (uint32_t)MOST_FRAMES); i-- > 0;)
        vec_push(&walker->tracks, profile_track(walker->profile, tracks.first + i));
}

static struct stack_frame frame_of(struct walker *walker, uint32_t event)
{
    const struct profile *profile = walker->profile;
    struct stack_frame *known = &walker->of_class[profile->events.item.at[event]];
    if (!known->function) {
        const char *name = event_name((struct event){profile, event});
        *known = frame_named(walker->stacks, name, strlen(name), true);
        known->function++;
    }
    return (struct stack_frame){known->function - 1, known->line};
}

static uint32_t take_frames(struct walker *walker)
{
    size_t count = walker->frames.count;
    walker->frames.count = 0;
    return count ? stacks_add_stack(walker->stacks, walker->frames.at, count) : NONE;
}

/* Times are on the file's own clock, and must not fall. */
static uint32_t stack_at(struct walker *walker, int64_t time_ns)
{
    const struct slices *events = &walker->profile->events;
    if (time_ns < walker->until_ns)
        return walker->stack;
    walker->until_ns = INT64_MAX;
    vec_each (track, &walker->tracks) {
        while (track->first < track->end && slice_span(events, track->first).end_ns <= time_ns)
            track->first++;
        if (track->first == track->end)
            continue;
        struct span span = slice_span(events, track->first);
        if (span.start_ns <= time_ns)
            vec_push(&walker->frames, frame_of(walker, track->first));
        walker->until_ns =
            MIN(walker->until_ns, span.start_ns <= time_ns ? span.end_ns : span.start_ns);
    }
    return walker->stack = take_frames(walker);
}

/* Its frames stand between semicolons, the innermost first. */
static uint32_t stack_of_range(struct walker *walker, struct event range)
{
    uint32_t *known = &walker->stack_of_class[range.profile->events.item.at[range.id]];
    const char *text = profile_string(range.profile, event_class_of(range)->range.stack);
    if (*known || !*text)
        return *known - 1;
    for (size_t length = 0; *text; text += length + (text[length] != '\0'))
        if ((length = strcspn(text, ";")))
            vec_push(&walker->frames, frame_named(walker->stacks, text, length, false));
    *known = take_frames(walker) + 1;
    return *known - 1;
}

static uint32_t stack_of_event(struct walker *walker, struct event event)
{
    const struct profile *profile = event.profile;
    if (walker->tracks.count)
        return stack_at(walker, profile->events.start_ns.at[event.id]);
    uint32_t node = range_tree_node_around(profile, event_thread(event), event_span(event));
    uint32_t stack = event_kind(event) == EVENT_RANGE ? stack_of_range(walker, event) : NONE;
    for (int steps = 0; stack == NONE && node != NONE && steps < INNERMOST_TAKEN; steps++) {
        stack = stack_of_range(walker, range_tree_member(profile, node));
        node = range_tree_parent(profile, node);
    }
    return stack;
}

static void add_backtraces(struct walker *walker, const struct thread *thread, uint32_t sampled,
                           enum event_kind kind)
{
    const struct profile *profile = walker->profile;
    struct merge merge = {0};
    walker_begin(walker, thread);
    merge_add_tracks(&merge, profile, thread->tracks[event_kinds[kind].role], SPAN_ALL, NULL);
    for (uint32_t id = 0, track = 0; merge_next(&merge, &id, &track);) {
        uint32_t stack = stack_of_event(walker, (struct event){profile, id});
        if (stack != NONE)
            vec_push(&walker->stacks->backtraces,
                     (struct backtrace){slice_span(&profile->events, id), stack, sampled, kind});
    }
    merge_free(&merge);
}

static struct span frames_span(const struct profile *profile, const struct thread *thread)
{
    if (!thread->tracks[ROLE_PYTHON].count)
        return SPAN_NONE;
    struct track outermost = profile_track(profile, thread->tracks[ROLE_PYTHON].first);
    return span_shifted(track_extent(&outermost), -profile->offset_ns);
}

static int64_t period_of(const struct profile *profile)
{
    int64_t all_ns = 0;
    int64_t period_ns = SHORTEST_PERIOD_NS;
    vec_each (thread, &profile->threads)
        all_ns = number_add(all_ns, span_length(frames_span(profile, thread)));
    while (all_ns / period_ns > MOST_SAMPLES)
        period_ns *= 10;
    return period_ns;
}

static void add_samples(struct walker *walker, const struct thread *thread, uint32_t sampled)
{
    struct call_stacks *stacks = walker->stacks;
    struct span span = frames_span(walker->profile, thread);
    walker_begin(walker, thread);
    for (int64_t time_ns = span.start_ns; time_ns < span.end_ns; time_ns += stacks->period_ns)
        if (stack_at(walker, time_ns) != NONE)
            vec_push(&stacks->samples,
                     (struct sample){time_ns, walker->stack, sampled & INT32_MAX, false});
}

bool frame_stacks_read(struct call_stacks *stacks, const struct profile *profile,
                       enum stack_source source, const struct load_options *options,
                       struct error *error)
{
    struct walker walker = {
        stacks, profile, memory_zeroed(profile->classes.count, sizeof *walker.of_class),
        .stack_of_class = memory_zeroed(profile->classes.count, sizeof(uint32_t))};
    stacks->period_ns = period_of(profile);
    vec_each (thread, &profile->threads) {
        if (progress_cancelled(options->progress))
            break;
        uint32_t sampled =
            stacks_add_thread(stacks, profile->processes.at[thread->process].pid, thread->tid);
        stacks->threads.at[sampled].name =
            intern_text(&stacks->names, profile_string(profile, thread->name));
        if (source == STACKS_PYTHON) {
            add_samples(&walker, thread, sampled);
        } else if (thread->tracks[ROLE_PYTHON].count || !profile->facts.rows[EVENT_PYTHON]) {
            add_backtraces(&walker, thread, sampled, EVENT_RANGE);
            add_backtraces(&walker, thread, sampled, EVENT_CALL);
        }
    }
    free(walker.of_class);
    free(walker.stack_of_class);
    vec_free(&walker.tracks);
    vec_free(&walker.frames);
    return !progress_cancelled(options->progress) || error_cancelled(error);
}

void frame_stacks_announce(struct profile *profile)
{
    const int64_t *rows = profile->facts.rows;
    bool has_stacks = rows[EVENT_PYTHON] > 0;
    vec_each (each, &profile->classes)
        has_stacks = has_stacks || (each->kind == EVENT_RANGE && each->range.stack != NONE);
    profile->facts.stack_rows[STACKS_PYTHON] = rows[EVENT_PYTHON];
    profile->facts.stack_rows[STACKS_OF_CALLS] =
        has_stacks ? rows[EVENT_RANGE] + rows[EVENT_CALL] : 0;
}
