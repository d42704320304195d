#include "reports.h"
#include "sample_flags.h"

static const struct column columns[] = {
    {"name", "name", VALUE_TEXT, false},
    {"self", "self", VALUE_COUNT, false},
    {"share", "share", VALUE_SHARE, false},
    {"total", "total", VALUE_COUNT, false},
    {"total_share", "share", VALUE_SHARE, false},
    {"waiting", "waiting", VALUE_COUNT, false},
    {"module", "module", VALUE_TEXT, false},
    {"line", "line", VALUE_ID, false},
    RANK_COLUMN,
    {.key = "pid", .type = VALUE_ID},
    {.key = "tid", .type = VALUE_ID},
};

static void add_sum(struct result *result, const struct sample_sum *sum, int64_t samples,
                    enum sample_grouping grouping)
{
    const struct profile *profile = sum->file->profile;
    const struct sampled_thread *thread = &sum->file->stacks->threads.at[sum->example->thread];
    bool is_of_threads = grouping >= SAMPLES_BY_THREAD;
    uint32_t rank = thread->process == NONE ? profile->first_rank
                                            : profile_process_rank(profile, thread->process);
    const struct value row[LENGTH(columns)] = {
        value_of_text(sum->name),
        value_of(sum->self),
        value_of_share(sum->self, samples),
        value_of(sum->total),
        value_of_share(sum->total, samples),
        value_if(sum->file->stacks->knows_waits, sum->waiting),
        value_of_text(sum->module),
        value_if(sum->line, sum->line),
        value_if(is_of_threads, rank),
        value_of_id(is_of_threads ? thread->pid : NONE),
        value_of_id(grouping == SAMPLES_BY_THREAD ? thread->tid : NONE),
    };
    int64_t time_ns = sum->example->time_ns;
    result_add_row(result, row,
                   &(struct place){profile->file_index, NONE, {time_ns, time_ns}, NONE});
}

static void begin(struct result *result, const struct request *request,
                  enum sample_grouping grouping, bool is_python)
{
    report_begin(result, request, columns);
    result->show_ranks &= grouping >= SAMPLES_BY_THREAD;
    if (!is_python)
        result_hide_column(result, "waiting");
    if (!is_python || grouping != SAMPLES_BY_FUNCTION)
        result_hide_column(result, "line");
    if (grouping != SAMPLES_BY_FUNCTION)
        result_hide_column(result, "module");
    if (grouping >= SAMPLES_BY_THREAD) {
        result_hide_column(result, "total");
        result_hide_column(result, "total_share");
    }
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    enum sample_grouping grouping = (enum sample_grouping)request_integer(request, "by", 0);
    bool is_python = request_sample_source(request) == STACKS_PYTHON;
    struct sample_set set;
    bool is_made = request_samples(&set, request, result, error);
    vec_sample_sums sums = samples_sum(&set, grouping);
    bool is_known = set.recorded && !set.is_idleness_unknown;
    result_add_figure(result, "samples",
                      !is_known   ? NULL
                      : is_python ? "Python samples"
                                  : "CPU samples",
                      VALUE_COUNT, value_if(is_known, set.samples));
    result_add_figure(result, "skipped", NULL, VALUE_COUNT,
                      value_if(set.recorded || set.skipped, set.skipped));
    result_add_figure(result, "source", NULL, VALUE_TEXT,
                      value_of_text(is_python ? "python" : "native"));
    begin(result, request, grouping, is_python);
    vec_each (sum, &sums)
        if (result_wants_row(result))
            add_sum(result, sum, set.samples, grouping);
    sample_sums_free(&sums);
    sample_set_free(&set);
    return is_made;
}

static const struct parameter parameters[] = {
    {"by", PARAMETER_CHOICE, .choices = CHOICES("function", "module", "thread", "process"),
     .help = "what each row stands for"},
    IDLE_PARAMETER,
    PYTHON_PARAMETER,
    {0},
};

const struct command report_samples_command = REPORT(
    "samples", "what the CPU ran, by its native or Python samples", .parameters = parameters,
    .advice = "Use it with idle for 'what does the host do while the GPU waits'.", .run = run);
