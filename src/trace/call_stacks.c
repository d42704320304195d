#include "trace/call_stacks.h"

#include <pthread.h>

#include "base/sort.h"
#include "trace/symbols.h"

struct lazy_stacks {
    pthread_mutex_t reading;
    _Atomic(struct call_stacks *) sources[STACK_SOURCES];
};

struct lazy_stacks *lazy_stacks_new(void)
{
    struct lazy_stacks *lazy = memory_zeroed(1, sizeof *lazy);
    pthread_mutex_init(&lazy->reading, NULL);
    return lazy;
}

static void stacks_free(struct call_stacks *stacks)
{
    if (!stacks)
        return;
    intern_free(&stacks->names);
    map_free(&stacks->functions);
    vec_free(&stacks->frames);
    map_free(&stacks->stacks);
    map_free(&stacks->threads);
    vec_free(&stacks->samples);
    vec_free(&stacks->backtraces);
    free(stacks);
}

void lazy_stacks_free(struct lazy_stacks *lazy)
{
    for (size_t i = 0; i < STACK_SOURCES; i++)
        stacks_free(lazy->sources[i]);
    pthread_mutex_destroy(&lazy->reading);
    free(lazy);
}

static void find_threads(struct call_stacks *stacks, const struct profile *profile)
{
    MAP(uint32_t) processes = {0};
    for (uint32_t i = 0; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.at[i];
        const uint32_t key[] = {profile->processes.at[thread->process].pid, thread->tid};
        uint32_t found = intern_find(&stacks->threads.keys, key, sizeof key);
        (void)map_at(&processes, key, sizeof *key, thread->process);
        if (found != NONE)
            stacks->threads.at[found].thread = i;
    }
    vec_each (thread, &stacks->threads)
        thread->process = *map_at(&processes, &thread->pid, sizeof thread->pid, NONE);
    map_free(&processes);
}

static bool has_event_at(const struct profile *profile, struct index_range tracks, int64_t time_ns)
{
    struct track track = profile_track(profile, tracks.first);
    time_ns += profile->offset_ns;
    track = track_within(&track, (struct span){time_ns, time_ns + 1});
    return track.first < track.end;
}

/*
 * The sampler stops a running thread for a moment to take the GIL. So a thread waits only if it
 * hardly runs around its sample; or without context switches, if it is in OS calls before it too.
 */
static bool is_waiting(const struct profile *profile, const struct thread *thread, int64_t time_ns)
{
    const int64_t reach_ns = MILLISECOND_NS / 2;
    struct index_range calls = thread->tracks[ROLE_OS];
    if (!thread->tracks[ROLE_CPU].count)
        return calls.count && has_event_at(profile, calls, time_ns) &&
               has_event_at(profile, calls, time_ns - reach_ns);
    struct track track = profile_track(profile, thread->tracks[ROLE_CPU].first);
    struct span around = {time_ns - reach_ns, time_ns + reach_ns};
    return track_coverage(&track, profile_shift(profile, around)).covered_ns < reach_ns / 4;
}

static void find_waits(struct call_stacks *stacks, const struct profile *profile)
{
    stacks->knows_waits =
        !stacks->lacks_threads && (profile->facts.rows[EVENT_CPU] || profile->facts.rows[EVENT_OS]);
    vec_each (sample, &stacks->samples) {
        uint32_t thread = stacks->threads.at[sample->thread].thread;
        sample->is_waiting = stacks->knows_waits && thread != NONE &&
                             is_waiting(profile, &profile->threads.at[thread], sample->time_ns);
    }
}

static int64_t backtrace_owner(uint32_t thread, enum event_kind kind)
{
    return (int64_t)thread * EVENT_KINDS + kind;
}

static struct call_stacks *read_source(const struct profile *profile, enum stack_source source,
                                       const struct load_options *options, struct error *error)
{
    struct call_stacks *stacks = memory_zeroed(1, sizeof *stacks);
    intern_text(&stacks->names, "");
    if (profile_has_stacks(profile, source) &&
        !profile->format->read_stacks(stacks, profile, source, options, error)) {
        stacks_free(stacks);
        return NULL;
    }
    intern_free(&stacks->stacks.keys);
    find_threads(stacks, profile);
    vec_sort_by(sample, &stacks->samples, sample->time_ns);
    if (source == STACKS_PYTHON)
        find_waits(stacks, profile);
    vec_sort_by(each, &stacks->backtraces, each->span.start_ns);
    vec_sort_by(each, &stacks->backtraces, backtrace_owner(each->thread, each->kind));
    return stacks;
}

const struct call_stacks *profile_stacks(const struct profile *profile, enum stack_source source,
                                         const struct load_options *options, struct error *error)
{
    struct lazy_stacks *lazy = profile->stacks;
    if (lazy->sources[source])
        return lazy->sources[source];
    pthread_mutex_lock(&lazy->reading);
    if (!lazy->sources[source])
        lazy->sources[source] = read_source(profile, source, options, error);
    struct call_stacks *stacks = lazy->sources[source];
    pthread_mutex_unlock(&lazy->reading);
    return stacks;
}

const struct call_stacks *profile_stacks_ready(const struct profile *profile,
                                               enum stack_source source)
{
    return profile->stacks->sources[source];
}

void stacks_add_frame(struct buffer *out, const struct call_stacks *stacks,
                      struct stack_frame frame)
{
    const struct function *function = &stacks->functions.at[frame.function];
    const char *module = stacks_name(stacks, function->module);
    buffer_add(out, stacks_name(stacks, function->name));
    if (!*module || (function->flags & FUNCTION_UNRESOLVED))
        return;
    buffer_format(out, " (%s", module);
    if (frame.line)
        buffer_format(out, ":%u", frame.line);
    buffer_add(out, ")");
}

void stacks_add_thread_name(struct buffer *out, const struct call_stacks *stacks, uint32_t thread)
{
    const struct sampled_thread *own = &stacks->threads.at[thread];
    uint32_t name = own->name || own->tid != own->pid ? own->name : own->process_name;
    buffer_format(out, "%s %u", name ? stacks_name(stacks, name) : "thread", own->tid);
}

struct index_range stacks_samples_in(const struct call_stacks *stacks,
                                     const struct profile *profile, struct span span)
{
    const struct sample *samples = stacks->samples.at;
    size_t first = 0;
    bisect(first, stacks->samples.count,
           samples[first].time_ns + profile->offset_ns < span.start_ns);
    size_t end = first;
    bisect(end, stacks->samples.count, samples[end].time_ns + profile->offset_ns < span.end_ns);
    return (struct index_range){(uint32_t)first, (uint32_t)(end - first)};
}

/* A CUDA call's backtrace is in a row of its own around it. */
uint32_t stacks_of_call(const struct call_stacks *stacks, struct event call)
{
    const struct thread *thread = &call.profile->threads.at[event_thread(call)];
    const uint32_t key[] = {call.profile->processes.at[thread->process].pid, thread->tid};
    uint32_t sampled = intern_find(&stacks->threads.keys, key, sizeof key);
    struct span span = slice_span(&call.profile->events, call.id);
    const struct backtrace *all = stacks->backtraces.at;
    int64_t owner = backtrace_owner(sampled, event_kind(call));
    size_t next = 0;
    bisect(next, stacks->backtraces.count,
           backtrace_owner(all[next].thread, all[next].kind) < owner ||
               (backtrace_owner(all[next].thread, all[next].kind) == owner &&
                all[next].span.start_ns <= span.start_ns));
    if (!next || backtrace_owner(all[next - 1].thread, all[next - 1].kind) != owner)
        return NONE;
    const struct backtrace *found = &all[next - 1];
    bool is_its_own = found->kind == EVENT_CALL ? span_contains(found->span, span)
                                                : found->span.start_ns == span.start_ns;
    return is_its_own ? found->stack : NONE;
}

static uint32_t add_function(struct call_stacks *stacks, const char *name, const char *module,
                             uint32_t flags, uint32_t first_line)
{
    const uint32_t key[] = {intern_text(&stacks->names, name), intern_text(&stacks->names, module),
                            first_line};
    (void)map_at(&stacks->functions, key, sizeof key,
                 (struct function){key[0], key[1], flags, first_line});
    return stacks->functions.id;
}

uint32_t stacks_add_native(struct call_stacks *stacks, const char *symbol, const char *module)
{
    struct buffer name = {0};
    module = symbol_module_name(module);
    bool is_unresolved = symbol_is_address(symbol);
    if (is_unresolved)
        buffer_format(&name, "%s (unresolved)", *module ? module : "no module");
    else
        symbol_add_short(&name, symbol);
    uint32_t function = add_function(stacks, buffer_text(&name), module,
                                     symbol_native_flags(is_unresolved ? "" : symbol, module) |
                                         (is_unresolved ? FUNCTION_UNRESOLVED : 0U),
                                     0);
    buffer_free(&name);
    return function;
}

uint32_t stacks_add_python(struct call_stacks *stacks, const char *function, const char *file,
                           uint32_t first_line)
{
    return add_function(stacks, *function ? function : "(unnamed)", symbol_module_name(file),
                        symbol_python_flags(file), first_line);
}

uint32_t stacks_add_stack(struct call_stacks *stacks, const struct stack_frame *frames,
                          size_t count)
{
    size_t known = stacks->stacks.count;
    (void)map_at(&stacks->stacks, frames, count * sizeof *frames,
                 (struct index_range){(uint32_t)stacks->frames.count, (uint32_t)count});
    if (stacks->stacks.count > known)
        vec_append(&stacks->frames, frames, count);
    return stacks->stacks.id;
}

uint32_t stacks_add_thread(struct call_stacks *stacks, uint32_t pid, uint32_t tid)
{
    const uint32_t key[] = {pid, tid};
    (void)map_at(&stacks->threads, key, sizeof key,
                 (struct sampled_thread){pid, tid, .thread = NONE, .process = NONE});
    return stacks->threads.id;
}
