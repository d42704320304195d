#include "analysis/breakdown.h"
#include "reports.h"

enum { BY_GPU, BY_ITERATION };

/* The first two are for iterations. */
static const struct column columns[] = {
    {"iteration", "index", VALUE_ID, false},
    {"name", "name", VALUE_TEXT, false},
    GPU_COLUMNS,
    {.key = "start_ns", .type = VALUE_TIME},
    {"span_ns", "span", VALUE_DURATION, false},
    {.key = "busy_ns", .type = VALUE_DURATION},
    {"compute_ns", "compute", VALUE_DURATION, false},
    {"exposed_nccl_ns", "+ exposed comm.", VALUE_DURATION, false},
    {"exposed_copy_ns", "+ copies", VALUE_DURATION, false},
    {"idle_ns", "+ idle", VALUE_DURATION, false},
    {"bound", "mostly", VALUE_TEXT, false},
    {"nccl_ns", "all comm.", VALUE_DURATION, false},
    {"overlap_ns", "hidden", VALUE_DURATION, false},
    {"overlap_share", "share", VALUE_SHARE, false},
    {"copy_ns", "all copies", VALUE_DURATION, false},
    {.key = "left_out_ns", .type = VALUE_DURATION},
};

enum { ITERATION_COLUMNS = 2 };

/* Returns how much of the time went to work that is out of scope. */
static int64_t add_row(struct result *result, struct gpu_scope on, struct span stretch,
                       struct breakdown parts, struct value number, const char *name)
{
    int64_t overlap_ns = parts.nccl_ns - parts.exposed_nccl_ns;
    const struct value row[LENGTH(columns)] = {
        number,
        value_of_text(name),
        GPU_VALUES(on),
        value_of(stretch.start_ns),
        value_of(parts.span_ns),
        value_of(parts.busy_ns),
        value_of(parts.compute_ns),
        value_of(parts.exposed_nccl_ns),
        value_of(parts.exposed_copy_ns),
        value_of(parts.idle_ns),
        value_of_text(breakdown_bound(&parts)),
        value_of(parts.nccl_ns),
        value_of(overlap_ns),
        value_of_share(overlap_ns, parts.nccl_ns),
        value_of(parts.copy_ns),
        value_of(parts.left_out_ns),
    };
    report_add_gpu_row(result, row + (name ? 0 : ITERATION_COLUMNS), on, stretch);
    return parts.left_out_ns;
}

static int64_t add_iterations(struct result *result, const vec_gpus *gpus,
                              const struct iterations *iterations, struct index_range run)
{
    int64_t left_out_ns = 0;
    struct buffer name = {0};
    vec_spans *stretches = memory_zeroed(gpus->count, sizeof *stretches);
    struct breakdown_sweep *sweeps = memory_zeroed(gpus->count, sizeof *sweeps);
    for (size_t i = 0; i < gpus->count; i++) {
        stretches[i] =
            stretches_of_steps(iterations, run, gpus->at[i].subset->profile, gpus->at[i].gpu);
        sweeps[i].on = gpus->at[i];
    }
    for (uint32_t n = 0; n < run.count; n++) {
        buffer_cut(&name, 0);
        iteration_add_name(&name, iterations, run.first + n);
        for (size_t i = 0; i < gpus->count; i++) {
            struct span stretch = span_common(stretches[i].at[n], gpus->at[i].subset->window);
            if (span_length(stretch) && result_wants_row(result))
                left_out_ns +=
                    add_row(result, gpus->at[i], stretch, breakdown_next(&sweeps[i], stretch),
                            value_of_step(&iterations->names, run.first + n), name.at);
        }
    }
    if (iterations->is_threaded)
        result_note(result, "threads loop side by side, so a row is the GPU's time until the next "
                            "iteration of any");
    for (size_t i = 0; i < gpus->count; i++) {
        vec_free(&stretches[i]);
        breakdown_sweep_free(&sweeps[i]);
    }
    free(sweeps);
    free(stretches);
    buffer_free(&name);
    return left_out_ns;
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    bool by_iteration = request_integer(request, "by", BY_GPU) == BY_ITERATION;
    struct index_range picked = {0};
    const struct iterations *iterations =
        by_iteration ? report_iterations_in_scope(request, result, &picked, error) : NULL;
    if (by_iteration && !iterations)
        return false;
    int64_t left_out_ns = 0;
    report_begin(result, request, columns);
    if (iterations) {
        left_out_ns = add_iterations(result, &request->selection.gpus, iterations, picked);
    } else {
        result_set_columns(result, columns + ITERATION_COLUMNS,
                           LENGTH(columns) - ITERATION_COLUMNS);
        vec_each (on, &request->selection.gpus) {
            struct span stretch = stretch_in_scope(*on, &request->scope);
            if (span_exists(stretch))
                left_out_ns +=
                    add_row(result, *on, stretch, breakdown_of(*on, stretch), UNKNOWN, NULL);
        }
    }
    if (result->row_count)
        result_note(result, "compute, the communication and copies that nothing hides, and idle "
                            "time add up to the span");
    if (left_out_ns)
        result_note(result,
                    "with them goes the work that the scope leaves out, which is not idle time: %s "
                    "over all rows",
                    duration_text(left_out_ns).text);
    if (!iterations || picked.count)
        report_explain_no_rows(result, request, GPU_WORK);
    return true;
}

const struct command report_overlap_command =
    REPORT("overlap", "compute, exposed communication and copies, and idle time",
           .parameters =
               REPORT_BY(CHOICES("gpu", "iteration"), "a row for each GPU, or for each step on it"),
           .part = PART_SUFFICES, .run = run);
