/* Whether a capture can bear the conclusions that are drawn from it. */
#include "command/tuning.h"
#include "doctor.h"
#include "nsys/query.h"

#include "base/file.h"
#include "base/text.h"
#include "trace/soundness.h"

#define TRACE_FIX "nsys profile -t cuda,nvtx,osrt"

/* Many a fix names an option of nsys. */
static const char *fix_in(const struct profile *profile, const char *for_nsys,
                          const char *otherwise)
{
    return profile->format->has_nvtx ? for_nsys : otherwise;
}

static void check_warnings(struct doctor *doctor, const struct profile *profile)
{
    if (profile->facts.is_truncated)
        doctor_say(doctor, "truncated", STATUS_ERROR,
                   "Copy the file again, or let the job live until it has written its trace.",
                   "the file stops short, so any kind of event may be missing");
    vec_each (warning, &profile->warnings)
        doctor_say(doctor, "schema", STATUS_WARNING,
                   fix_in(profile, EXPORT_FIX,
                          "Figures lack what was not read. If that matters, record it again."),
                   "%s", profile_string(profile, *warning));
}

static void check_schema(struct doctor *doctor, const struct profile *profile)
{
    const struct profile_facts *facts = &profile->facts;
    const char *version =
        facts->schema == NONE ? "unknown" : profile_string(profile, facts->schema);
    const char *exporter =
        facts->exporter == NONE ? "an unknown exporter" : profile_string(profile, facts->exporter);
    if (profile_schema_age(profile) == SCHEMA_KNOWN)
        doctor_say(doctor, "schema", STATUS_OK, NULL, "version %s, from %s", version, exporter);
    else
        doctor_say(doctor, "schema", STATUS_WARNING,
                   "Use a newer nsyscope, or check the totals against nsys stats.",
                   "version %s, from %s, is newer than %d.%d, the last that nsyscope knows, so "
                   "figures may be misread",
                   version, exporter, KNOWN_SCHEMA_MAJOR, KNOWN_SCHEMA_MINOR);
}

static void check_rows(struct doctor *doctor, const struct profile *profile)
{
    const int64_t *odd = profile->facts.odd;
    int64_t untimed = odd[ODD_NO_TIME] + odd[ODD_BACKWARDS];
    int64_t others = -untimed;
    for (size_t i = 0; i < ODDITIES; i++)
        others += odd[i];
    if (untimed)
        doctor_say(doctor, "rows", STATUS_WARNING,
                   "Capture again, and synchronise before the capture or the program ends.",
                   "%s with no usable time, and so in no figure", number_of(untimed, "row").text);
    if (others)
        doctor_say(doctor, "rows", STATUS_WARNING, fix_in(profile, EXPORT_FIX, "Record it again."),
                   "%s with values that make no sense; info lists them",
                   number_of(others, "row").text);
}

static void check_traced(struct doctor *doctor, const struct profile *profile)
{
    const int64_t *rows = profile->facts.rows;
    struct buffer text = {0};
    for (size_t kind = 0; kind < EVENT_KINDS; kind++)
        if (rows[kind] && event_kinds[kind].noun)
            buffer_add_item(
                &text, ", ",
                number_of(rows[kind], profile_words(profile, event_kinds[kind].noun)).text);
    if (text.count)
        doctor_say(doctor, "traced", STATUS_OK, NULL, "%s, over %s", text.at,
                   duration_text(span_length(profile->facts.captured)).text);
    else
        doctor_say(doctor, "traced", STATUS_ERROR,
                   fix_in(profile, TRACE_FIX, profile_advice(profile)->events[EVENT_KERNEL]),
                   "nothing");
    if (text.count && !rows[EVENT_KERNEL] && !rows[EVENT_GRAPH])
        doctor_say(doctor, "kernels", STATUS_WARNING,
                   fix_in(profile,
                          TRACE_FIX
                          ", over a time when the GPU works. For workers that are forked, add "
                          "--trace-fork-before-exec=true.",
                          profile_advice(profile)->events[EVENT_KERNEL]),
                   "there are none, so nothing can be said of the GPU's computing");
    if (rows[EVENT_GRAPH])
        doctor_say(doctor, "graphs", STATUS_WARNING, "nsys profile --cuda-graph-trace=node",
                   "%s traced as a whole, without the kernels inside",
                   number_of(rows[EVENT_GRAPH], "CUDA graph").text);
    buffer_free(&text);
}

static void check_extras(struct doctor *doctor, const struct profile *profile)
{
    struct buffer present = {0};
    struct buffer absent = {0};
    for (enum extra extra = 0; extra < EXTRAS; extra++) {
        const struct extra_words *words = &extra_words[extra];
        if (profile->facts.extras & EXTRA(extra))
            buffer_add_item(&present, ", ", words->plural);
        else if (!(doctor->beyond_nsys & EXTRA(extra)))
            buffer_add_item(&absent, ", ",
                            short_text_of("%s (--%s)", words->plural, words->key).text);
    }
    doctor_say(doctor, "extras", STATUS_OK, NULL, "it has %s%s%s",
               present.count ? present.at : "none",
               absent.count ? "; nsyscope profile can add " : "", buffer_text(&absent));
    buffer_free(&present);
    buffer_free(&absent);
}

static void check_launches(struct doctor *doctor, const struct profile *profile)
{
    int64_t migrations = profile->facts.migrations;
    int64_t all = profile->facts.role_end[ROLE_WORK] - migrations;
    int64_t without = profile->facts.without_launch - migrations;
    if (without)
        doctor_say(doctor, "launches", without > all / 100 ? STATUS_WARNING : STATUS_OK,
                   fix_in(profile,
                          "Start the capture before that work is launched: synchronise before "
                          "cudaProfilerStart or the capture range.",
                          "Call torch.cuda.synchronize() before the first step that is recorded."),
                   "%s of %s have no launch call, and so no range and no cause",
                   number_count(without).text, number_of(all, "GPU operation").text);
    else if (migrations)
        doctor_say(
            doctor, "launches", STATUS_OK, NULL,
            "all GPU work has its launch call, but for %s of managed memory, which need none",
            number_of(migrations, "migration").text);
    else if (all)
        doctor_say(doctor, "launches", STATUS_OK, NULL, "all GPU work has its launch call");
}

static void check_records(struct doctor *doctor, const struct profile *profile)
{
    struct buffer text = {0};
    profile_describe_clock(&text, profile);
    if (text.count)
        doctor_say(
            doctor, "clock", STATUS_ERROR,
            "Capture again, with the newest profiler and driver. Until then, trust no figure that "
            "sets GPU work against calls, such as launch delays and the causes of gaps.",
            "%s", text.at);
    buffer_cut(&text, 0);
    profile_describe_loss(&text, profile);
    if (text.count)
        doctor_say(
            doctor, "lost", profile_lost_much(profile) ? STATUS_ERROR : STATUS_OK,
            fix_in(
                profile,
                "Capture fewer steps, or set --cuda-flush-interval=100; and let the program exit "
                "normally, or call cudaProfilerStop.",
                "Record fewer steps, as the profiler stops when its buffers are full."),
            "%s", text.at);
    buffer_free(&text);
}

static void check_nvtx(struct doctor *doctor, const struct profile *profile)
{
    const struct profile_facts *facts = &profile->facts;
    if (!facts->rows[EVENT_RANGE])
        doctor_say(doctor, "nvtx", STATUS_WARNING,
                   "Put ranges around each step and its stages, as nsyscope-capture(7) shows, and "
                   "trace with -t cuda,nvtx.",
                   "there are no ranges, so time cannot be put down to code");
    else if (facts->unclosed_ranges)
        doctor_say(doctor, "nvtx", STATUS_WARNING,
                   "Pop each range that is pushed, and end the capture between steps.",
                   "%s never closed", number_of(facts->unclosed_ranges, "range").text);
    else
        doctor_say(doctor, "nvtx", STATUS_OK, NULL, "all ranges are closed");
}

/* Only what falls between the first GPU work and the last can have slowed that work. */
static void check_overhead(struct doctor *doctor, const struct profile *profile)
{
    struct span work = SPAN_NONE;
    vec_each (gpu, &profile->gpus)
        work = span_union(work, profile_shift(profile, gpu->span));
    work = span_exists(work) ? work : profile_shift(profile, profile->facts.captured);
    struct index_range events = profile_role_events(profile, ROLE_OVERHEAD);
    int64_t *threads_ns = memory_zeroed(profile->threads.count, sizeof *threads_ns);
    int64_t most_ns = 0;
    for (uint32_t id = events.first; id < events.first + events.count; id++) {
        struct event event = {profile, id};
        uint32_t thread = event_thread(event);
        if (event_class_of(event)->call.purpose == PURPOSE_PROFILER &&
            !thread_is_background(&profile->threads.at[thread])) {
            threads_ns[thread] =
                number_add(threads_ns[thread], span_overlap(event_span(event), work));
            most_ns = MAX(most_ns, threads_ns[thread]);
        }
    }
    free(threads_ns);
    double share = MIN((double)most_ns / (double)MAX(span_length(work), 1), 1);
    if (!events.count)
        doctor_say(doctor, "overhead", STATUS_OK, NULL,
                   "unknown: the profiler recorded none of its own time");
    else
        doctor_say(
            doctor, "overhead",
            share > 0.2 && profile->gpus.count ? STATUS_ERROR
            : share > 0.1                      ? STATUS_WARNING
                                               : STATUS_OK,
            fix_in(profile,
                   "Trace less (profile --no-samples --nsys '-t cuda,nvtx'), and capture a few "
                   "steps after the warm-up.",
                   "Record without with_stack and record_shapes, after a warm-up."),
            "the profiler's own records take %s of a working thread's time",
            number_percent(share).text);
}

static bool tells_of_loss(const char *text)
{
    static const char *const signs[] = {"dropped", "were lost", "was lost", "overflow",
                                        "buffer is full"};
    for (size_t i = 0; i < LENGTH(signs); i++)
        if (strcasestr(text, signs[i]))
            return true;
    return false;
}

/* nsys says these of every process that made no use of something that it was told to trace. */
static bool is_routine(const char *text)
{
    return (text_starts_with(text, "No ") && strstr(text, " collected")) ||
           strstr(text, "might have been collected") ||
           strstr(text, "might have not been started") ||
           text_starts_with(text, "Scheduling information is absent");
}

static const char *fix_for(const char *text)
{
    if (strstr(text, "driver version"))
        return "Use an nsys that is at least as new as the driver.";
    if (strstr(text, "NVTX"))
        return "Mend the program's NVTX calls; the ranges that it names may be missing.";
    return "nsys status --environment says what this machine allows; drop the option that it "
           "names.";
}

static void check_diagnostics(struct doctor *doctor, const struct profile *profile)
{
    enum { MOST_SHOWN = 10 };
    vec_diagnostics diagnostics = {0};
    struct error problem;
    struct export_file *file = export_open(profile->path, &doctor->request->load, &problem);
    bool is_read = file && export_diagnostics(file, &diagnostics, &problem);
    int64_t count = 0;
    vec_each (each, &diagnostics) {
        for (char *c = each->text; (c = strpbrk(c, "\t\r\n"));)
            *c = ' ';
        if (tells_of_loss(each->text) && strcasestr(each->text, "sampling"))
            doctor_say(doctor, "dropped", STATUS_WARNING,
                       "Counts of samples are too low. Sample less often, with --nsys "
                       "--sampling-period=4000000.",
                       "%s", each->text);
        else if (tells_of_loss(each->text))
            doctor_say(doctor, "dropped", STATUS_ERROR,
                       "Capture fewer steps, trace less, or set --cuda-flush-interval=100.", "%s",
                       each->text);
        else if (!is_routine(each->text) && count < MOST_SHOWN)
            doctor_say(doctor, "diagnostics", STATUS_WARNING, fix_for(each->text), "nsys %s: %s",
                       each->is_error ? "reports an error" : "warns", each->text);
        count += tells_of_loss(each->text) || !is_routine(each->text);
        free(each->text);
    }
    if (!is_read)
        doctor_say(doctor, "diagnostics", STATUS_WARNING, EXPORT_FIX, "%s", problem.message);
    else if (!count)
        doctor_say(doctor, "diagnostics", STATUS_OK, NULL,
                   "the file reports no dropped events or other trouble");
    vec_free(&diagnostics);
    if (file)
        export_close(file);
}

static const struct {
    void (*run)(struct doctor *, const struct profile *);
    bool is_of_nsys;
} checks[] = {{check_schema, true},      {check_warnings, false}, {check_rows, false},
              {check_traced, false},     {check_extras, true},    {check_records, false},
              {check_diagnostics, true}, {check_overhead, false}, {check_launches, false},
              {check_nvtx, true}};

void doctor_check_trace(struct doctor *doctor)
{
    const struct trace *trace = doctor->request->trace;
    vec_each (profile, &trace->profiles) {
        doctor->file = trace->profiles.count > 1 ? file_name((*profile)->path) : NULL;
        for (size_t i = 0; !(*profile)->failure && i < LENGTH(checks); i++)
            if (!checks[i].is_of_nsys || (*profile)->format->has_nvtx)
                checks[i].run(doctor, *profile);
    }
    doctor->file = NULL;
}

char *doctor_find_flaw(struct request *request)
{
    struct doctor doctor = {.request = request};
    doctor_check_trace(&doctor);
    return doctor.flaw;
}

void doctor_check_iterations(struct doctor *doctor)
{
    struct error problem;
    struct buffer text = {0};
    const struct iterations *iterations = request_iterations(doctor->request, &problem);
    if (iterations)
        iterations_describe(&text, iterations);
    doctor_say(doctor, "iterations",
               iterations && iterations->by_slowness.count >= 3 ? STATUS_OK : STATUS_WARNING,
               "Capture five steps or more, each in a range such as 'step 7'; or name the range "
               "with --marker.",
               "%s", iterations ? text.at : problem.message);
    buffer_free(&text);
}
