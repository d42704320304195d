#include "analysis/host_code.h"

enum { MOST_NAMED = 3, MOST_FRAMES_SHOWN = 24 };

void host_code_read_samples(const struct profile *profile, const struct load_options *options)
{
    profile_stacks(profile, STACKS_NATIVE, options, ERROR_IGNORED);
    profile_stacks(profile, STACKS_PYTHON, options, ERROR_IGNORED);
}

void host_code_read(const struct profile *profile, const struct load_options *options)
{
    host_code_read_samples(profile, options);
    profile_stacks(profile, STACKS_OF_CALLS, options, ERROR_IGNORED);
}

bool host_code_is_unread(const struct profile *profile)
{
    for (enum stack_source source = 0; source < STACK_SOURCES; source++)
        if (profile_has_stacks(profile, source) && !profile_stacks_ready(profile, source))
            return true;
    return false;
}

/* One source's samples in some spans: those of the thread that is asked about, and the rest. */
struct thread_samples {
    struct sample_set own;
    struct sample_set others;
};

static bool works_for(const struct file_samples *file, uint32_t sampled, uint32_t thread)
{
    uint32_t own = file->stacks->threads.at[sampled].thread;
    return own != NONE && (own == thread || file->profile->threads.at[own].main_thread == thread);
}

/* The sampled thread that runs most. */
static uint32_t busiest_thread(const struct file_samples *file)
{
    int64_t *samples = memory_zeroed(file->stacks->threads.count, sizeof *samples);
    uint32_t busiest = 0;
    vec_each (count, &file->counts) {
        samples[count->thread] += count->samples - count->waiting;
        busiest = samples[count->thread] > samples[busiest] ? count->thread : busiest;
    }
    free(samples);
    return busiest;
}

static struct thread_samples samples_of_thread(const struct profile *profile,
                                               enum stack_source source, uint32_t thread,
                                               const vec_spans *spans)
{
    struct thread_samples seen = {0};
    struct file_samples all = {.profile = profile, .stacks = profile_stacks_ready(profile, source)};
    if (!all.stacks || !all.stacks->samples.count)
        return seen;
    vec_push(&seen.own.files, all);
    vec_push(&seen.others.files, all);
    vec_each (span, spans)
        file_samples_add(&all, *span);
    uint32_t busiest = thread == NONE ? busiest_thread(&all) : NONE;
    vec_each (count, &all.counts) {
        bool is_own =
            thread == NONE ? count->thread == busiest : works_for(&all, count->thread, thread);
        struct sample_set *set = is_own ? &seen.own : &seen.others;
        struct sample_count part = *count;
        /* Another thread that only waits, as most do, has no part in the story. */
        part.samples -= is_own ? 0 : part.waiting;
        part.waiting = is_own ? part.waiting : 0;
        if (part.samples)
            vec_push(&set->files.at->counts, part);
        set->samples += part.samples;
    }
    map_free(&all.counts);
    return seen;
}

static void thread_samples_free(struct thread_samples *seen)
{
    sample_set_free(&seen->own);
    sample_set_free(&seen->others);
}

/* The innermost frame of the program's own; or else of a framework's; or else NULL. */
static const struct stack_frame *users_frame(const struct call_stacks *stacks, uint32_t stack)
{
    uint32_t depth = 0;
    const struct stack_frame *frames = stack_frames(stacks, stack, &depth);
    const struct stack_frame *found = NULL;
    for (const struct stack_frame *frame = frames; frame < frames + depth; frame++) {
        uint32_t flags = stacks->functions.at[frame->function].flags;
        if (!(flags & (FUNCTION_OF_SYSTEM | FUNCTION_OF_FRAMEWORK | FUNCTION_UNRESOLVED)))
            return frame;
        if (!found && !(flags & FUNCTION_OF_SYSTEM))
            found = frame;
    }
    return found;
}

/* A library's function comes with the program's own that called it. */
static void add_function(struct buffer *out, const struct sample_sum *sum)
{
    const struct call_stacks *stacks = sum->file->stacks;
    uint32_t depth = 0;
    const struct stack_frame *innermost = stack_frames(stacks, sum->example->stack, &depth);
    const struct stack_frame *caller = users_frame(stacks, sum->example->stack);
    stacks_add_frame(out, stacks, *innermost);
    if (caller && caller != innermost && caller->line) {
        buffer_add(out, " under ");
        stacks_add_frame(out, stacks, *caller);
    }
}

static void add_functions(struct buffer *out, const struct sample_set *set)
{
    vec_sample_sums sums = samples_sum(set, SAMPLES_BY_FUNCTION);
    for (size_t i = 0; i < MIN(sums.count, (size_t)MOST_NAMED); i++) {
        const struct sample_sum *sum = &sums.at[i];
        if (i && (sum->self < set->samples / 10 || sum->self < FEWEST_SAMPLES))
            break;
        buffer_format(out, "%s%s %s ", i ? ", " : "",
                      number_percent((double)sum->self / (double)set->samples).text,
                      sum->waiting > sum->self / 2 ? "waiting in" : "in");
        add_function(out, sum);
    }
    sample_sums_free(&sums);
}

static void describe_own(struct buffer *out, const struct sample_set *own, enum stack_source source)
{
    if (!own->samples && source == STACKS_NATIVE)
        buffer_add(out, "none of this thread: it did not run, or for less than a sampling period");
    else if (own->samples < FEWEST_SAMPLES)
        buffer_format(out, "%s, too few to tell what ran", number_of(own->samples, "sample").text);
    else
        buffer_format(out, "of %s, ", number_of(own->samples, "sample").text);
    if (own->samples >= FEWEST_SAMPLES)
        add_functions(out, own);
}

static void describe_others(struct buffer *out, const struct sample_set *others)
{
    if (others->samples < FEWEST_SAMPLES)
        return;
    vec_sample_sums threads = samples_sum(others, SAMPLES_BY_THREAD);
    buffer_add(out, threads.at->name);
    if (threads.count > 1)
        buffer_format(out, " and %s", number_of((int64_t)threads.count - 1, "other thread").text);
    buffer_format(out, " ran: of %s, ", number_of(others->samples, "sample").text);
    add_functions(out, others);
    sample_sums_free(&threads);
}

/* `is_asked` where the user has asked what the host ran, and so hears of too few samples too. */
static void add_samples(vec_details *details, const struct profile *profile, uint32_t thread,
                        const vec_spans *spans, bool is_asked)
{
    static const char *const titles[] = {
        [STACKS_NATIVE] = "CPU samples", [STACKS_PYTHON] = "Python"};
    static const enum stack_source sources[] = {STACKS_PYTHON, STACKS_NATIVE};
    struct buffer others = {0};
    struct buffer text = {0};
    for (size_t i = 0; i < LENGTH(sources); i++) {
        struct thread_samples seen = samples_of_thread(profile, sources[i], thread, spans);
        if (seen.own.files.count && (is_asked || seen.own.samples >= FEWEST_SAMPLES))
            describe_own(&text, &seen.own, sources[i]);
        details_take(details, titles[sources[i]], &text, true);
        if (is_asked && !others.count)
            describe_others(&others, &seen.others);
        thread_samples_free(&seen);
    }
    details_take(details, "meanwhile", &others, true);
}

void host_code_add_details(vec_details *details, const struct profile *profile, uint32_t thread,
                           const vec_spans *spans)
{
    add_samples(details, profile, thread, spans, true);
}

double host_code_add_hottest(struct buffer *out, const struct profile *profile, uint32_t thread,
                             const vec_spans *spans)
{
    static const enum stack_source sources[] = {STACKS_PYTHON, STACKS_NATIVE};
    double share = 0;
    bool has_looked = false;
    for (size_t i = 0; !has_looked && i < LENGTH(sources); i++) {
        struct thread_samples seen = samples_of_thread(profile, sources[i], thread, spans);
        vec_sample_sums sums = samples_sum(&seen.own, SAMPLES_BY_FUNCTION);
        has_looked = seen.own.samples / 2 >= FEWEST_SAMPLES;
        if (has_looked && sums.count && sums.at->self >= seen.own.samples / 5) {
            share = (double)sums.at->self / (double)seen.own.samples;
            add_function(out, sums.at);
        }
        sample_sums_free(&sums);
        thread_samples_free(&seen);
    }
    return share;
}

void host_code_add_mostly(struct buffer *out, struct event range)
{
    struct buffer hottest = {0};
    if (!range.profile || event_kind(range) != EVENT_RANGE)
        return;
    struct span span = event_span(range);
    if (host_code_add_hottest(&hottest, range.profile, event_thread(range),
                              &(vec_spans){&span, 1, 0}) >= MOSTLY)
        buffer_format(out, ", mostly in %.120s", hottest.at);
    buffer_free(&hottest);
}

static bool runs_python(const struct call_stacks *stacks, uint32_t stack)
{
    uint32_t depth = 0;
    uint32_t module = stacks->functions.at[stack_frames(stacks, stack, &depth)->function].module;
    return strstr(stacks_name(stacks, module), "python") != NULL;
}

void host_code_add_forks(struct buffer *out, const struct profile *profile)
{
    const struct call_stacks *python = profile_stacks_ready(profile, STACKS_PYTHON);
    struct file_samples native = {profile, .stacks = profile_stacks_ready(profile, STACKS_NATIVE)};
    struct interner pids = {0};
    int64_t samples[2] = {0}; /* in the interpreter, of processes with Python samples and without */
    if (!python || !python->samples.count || !native.stacks)
        return;
    vec_each (thread, &python->threads)
        intern(&pids, &thread->pid, sizeof thread->pid);
    uint32_t sampled = intern_count(&pids);
    file_samples_add(&native, SPAN_ALL);
    vec_each (count, &native.counts)
        if (runs_python(native.stacks, count->stack))
            samples[intern(&pids, &native.stacks->threads.at[count->thread].pid,
                           sizeof(uint32_t)) >= sampled] += count->samples;
    if (samples[1] / 2 >= FEWEST_SAMPLES && samples[1] > samples[0] / 4)
        buffer_format(out,
                      "%s of Python's time is in forked processes, which have no Python samples; "
                      "start workers with spawn",
                      number_percent((double)samples[1] / (double)(samples[0] + samples[1])).text);
    intern_free(&pids);
    map_free(&native.counts);
}

/* A stack, and which source has it. */
struct found_stack {
    const struct call_stacks *stacks;
    uint32_t stack; /* or NONE */
};

static struct found_stack backtrace_of(struct event call)
{
    const struct call_stacks *stacks = profile_stacks_ready(call.profile, STACKS_OF_CALLS);
    return (struct found_stack){stacks, stacks ? stacks_of_call(stacks, call) : NONE};
}

/* While a thread is in a call, its Python stack cannot change. So any sample then is the call's. */
static struct found_stack python_stack_of(struct event call)
{
    const struct call_stacks *stacks = profile_stacks_ready(call.profile, STACKS_PYTHON);
    struct index_range run = {0};
    if (stacks && !stacks->period_ns) /* where frames are recorded, the backtrace is Python's */
        run = stacks_samples_in(stacks, call.profile, event_span(call));
    for (uint32_t i = run.first; i < run.first + run.count; i++)
        if (stacks->threads.at[stacks->samples.at[i].thread].thread == event_thread(call))
            return (struct found_stack){stacks, stacks->samples.at[i].stack};
    return (struct found_stack){stacks, NONE};
}

bool host_code_add_caller(struct buffer *out, struct event call)
{
    struct found_stack found = python_stack_of(call);
    if (found.stack == NONE)
        found = backtrace_of(call);
    const struct stack_frame *frame =
        found.stack == NONE ? NULL : users_frame(found.stacks, found.stack);
    if (frame)
        stacks_add_frame(out, found.stacks, *frame);
    return frame != NULL;
}

/* Leaves out the frames of the profiler and the driver that lie inside the call. */
static void add_stack(vec_details *details, const char *title, struct found_stack found)
{
    uint32_t depth = 0;
    struct buffer text = {0};
    if (found.stack == NONE)
        return;
    const struct stack_frame *frames = stack_frames(found.stacks, found.stack, &depth);
    const uint32_t inside = FUNCTION_OF_SYSTEM | FUNCTION_UNRESOLVED;
    uint32_t first = 0;
    while (first + 1 < depth &&
           (found.stacks->functions.at[frames[first].function].flags & inside) == inside)
        first++;
    for (uint32_t i = first; i < MIN(depth, first + MOST_FRAMES_SHOWN); i++) {
        stacks_add_frame(&text, found.stacks, frames[i]);
        details_take(details, i == first ? title : "", &text, true);
    }
    if (depth > first + MOST_FRAMES_SHOWN)
        buffer_format(&text, "and %s",
                      number_of(depth - first - MOST_FRAMES_SHOWN, "outer frame").text);
    details_take(details, "", &text, true);
}

void host_code_add_event(vec_details *details, struct event event)
{
    struct event call = event_is_gpu_work(event) ? event_link(event) : event;
    struct buffer text = {0};
    if (!call.profile || event_kind(call) == EVENT_MARK)
        return;
    if (event_kind(call) == EVENT_RANGE) {
        struct span span = event_span(call);
        add_samples(details, call.profile, event_thread(call), &(vec_spans){&span, 1, 0}, false);
        add_stack(details, "stack", backtrace_of(call));
        return;
    }
    host_code_add_caller(&text, call);
    details_take(details, "called by", &text, true);
    add_stack(details, "Python", python_stack_of(call));
    add_stack(details, "stack", backtrace_of(call));
}
