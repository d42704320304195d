#include "base/file.h"
#include "trace/call_stacks.h"
#include "trace/columns.h"
#include "trace/format.h"
#include "trace/soundness.h"

struct profile *profile_new(const struct input_format *format, const char *path)
{
    struct profile *profile = memory_zeroed(1, sizeof *profile);
    profile->format = format;
    profile->stacks = lazy_stacks_new();
    profile->path = memory_text(path);
    profile->facts = (struct profile_facts){
        .extent = SPAN_NONE,
        .captured = SPAN_NONE,
        .left_out = SPAN_NONE,
        .exporter = NONE,
        .cut_steps = NONE,
        .schema = NONE,
    };
    return profile;
}

void profile_free(struct profile *profile)
{
    if (!profile)
        return;
    vec_columns columns = profile_columns(profile);
    vec_each (column, &columns) {
        struct any_vec vec = column_get(*column);
        vec_free(&vec);
    }
    vec_free(&columns);
    intern_freeze(&profile->strings);
    mapping_close(profile->mapping);
    lazy_stacks_free(profile->stacks);
    free(profile->overlays);
    free(profile->path);
    free(profile->failure);
    free(profile);
}

struct file_origin profile_origin(const struct profile *profile)
{
    const struct profile_facts *facts = &profile->facts;
    /* An export with --ts-normalize is on the wall clock already. */
    return (struct file_origin){
        .path = profile->path,
        .launched = facts->launched,
        .start_utc_ns = facts->extent.end_ns < facts->start_utc_ns ? facts->start_utc_ns : 0,
        .place = profile->file_index,
        .rank_gpus = facts->rank_gpus,
        .is_unread = profile->failure != NULL};
}

void profile_add_thread_name(struct buffer *out, const struct profile *profile, uint32_t thread)
{
    const struct thread *own = &profile->threads.at[thread];
    const struct process *process = &profile->processes.at[own->process];
    const char *name = profile_string(profile, own->name);
    if (own->tid == NONE) {
        buffer_add(out, "unknown thread");
        return;
    }
    if (!*name && own->tid == process->pid)
        name = file_name(profile_string(profile, process->name));
    if (!*name)
        name = own->is_autograd ? "autograd" : "thread";
    buffer_format(out, "%s %u", name, own->tid);
}

const char *profile_gpu_model(const struct profile *profile, uint32_t gpu)
{
    uint32_t device = profile->gpus.at[gpu].device;
    const char *name =
        device == NONE ? "" : profile_string(profile, profile->devices.at[device].name);
    return *name ? name : NULL;
}

enum schema_age profile_schema_age(const struct profile *profile)
{
    char *rest = NULL;
    long major = strtol(profile_string(profile, profile->facts.schema), &rest, 10);
    long minor = *rest == '.' ? strtol(rest + 1, NULL, 10) : 0;
    if (major > KNOWN_SCHEMA_MAJOR)
        return SCHEMA_NEWER_MAJOR;
    if (major == KNOWN_SCHEMA_MAJOR && minor > KNOWN_SCHEMA_MINOR)
        return SCHEMA_NEWER_MINOR;
    return SCHEMA_KNOWN;
}

static void add_absences(vec_text *notes, const struct profile *profile, bool of_work_only)
{
    const int64_t *rows = profile->facts.rows;
    const struct recording_advice *advice = profile_advice(profile);
    if (profile->events.item.count == profile_role_events(profile, ROLE_OVERHEAD).count &&
        !span_exists(profile->facts.left_out)) {
        vec_push(notes, memory_format("no events: %s", advice->events[EVENT_KERNEL]));
        return;
    }
    if (rows[EVENT_GRAPH])
        vec_push(notes, memory_format("CUDA graphs were traced whole: %s", advice->graph_kernels));
    else if (!rows[EVENT_KERNEL] && rows[EVENT_CALL])
        vec_push(notes,
                 memory_format("no kernels ran while %s was recording", advice->cuda_command));
    else if (!rows[EVENT_KERNEL])
        vec_push(notes, memory_format("no kernels: %s", advice->events[EVENT_KERNEL]));
    if (!rows[EVENT_RANGE] && !of_work_only)
        vec_push(notes, memory_format("no %s: %s", profile_words(profile, "NVTX ranges"),
                                      advice->events[EVENT_RANGE]));
}

static void add_flaws(vec_text *notes, const struct profile *profile)
{
    struct buffer text = {0};
    profile_describe_clock(&text, profile);
    if (profile_lost_much(profile)) {
        buffer_separate(&text, "; and ");
        profile_describe_loss(&text, profile);
    }
    if (text.count)
        vec_push(notes, memory_format("broken capture: %s", text.at));
    buffer_free(&text);
}

void profile_add_notes(vec_text *notes, const struct profile *profile, bool of_work_only)
{
    static const char *const oddities[] = {
        [ODD_NO_TIME] = "left out for a start or end that is missing or not a time",
        [ODD_BACKWARDS] = "left out for an end before the start",
        [ODD_MISSING_STRING] = "with a name that is missing from the string table",
        [ODD_NO_THREAD] = "with no thread, shown under \"unknown thread\"",
        [ODD_NO_STREAM] = "left out for a missing device or stream",
        [ODD_CORRELATION] = "not linked, for a correlation id outside CUPTI's 32 bits",
    };
    if (profile->failure)
        return;
    const struct profile_facts *facts = &profile->facts;
    add_flaws(notes, profile);
    if (profile_schema_age(profile) == SCHEMA_NEWER_MAJOR)
        vec_push(notes, memory_format("the export's schema, %.40s, is newer than nsyscope knows, "
                                      "so figures may be misread",
                                      profile_string(profile, facts->schema)));
    for (size_t i = 0; i < ODDITIES; i++)
        if (facts->odd[i])
            vec_push(notes,
                     memory_format("%s %s", number_of(facts->odd[i], "row").text, oddities[i]));
    vec_each (warning, &profile->warnings)
        vec_push(notes, memory_text(profile_string(profile, *warning)));
    if (!facts->is_truncated)
        add_absences(notes, profile, of_work_only);
    if (span_exists(facts->left_out)) {
        vec_push(notes, memory_text("only a part is loaded (--partial), so the roles of threads "
                                    "and the capture's flaws are judged from a sample"));
        return;
    }
    if (of_work_only)
        return;
    if (facts->unclosed_ranges)
        vec_push(notes, memory_format("%s never closed, and cut where recording ended",
                                      number_of(facts->unclosed_ranges, "NVTX range").text));
    if (facts->without_launch > facts->migrations)
        vec_push(notes,
                 memory_format(
                     "%s with no launch call in the file, and so in no range",
                     number_of(facts->without_launch - facts->migrations, "GPU operation").text));
}
