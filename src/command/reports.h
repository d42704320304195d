/* What the reports share. */
#pragma once

#include "analysis/grouping.h"
#include "analysis/stretch.h"
#include "command/registry.h"
#include "request/bookmark.h"

#define RANK_COLUMN                     \
    {                                   \
        .key = "rank", .type = VALUE_ID \
    }
#define GPU_COLUMNS                   \
    RANK_COLUMN,                      \
    {                                 \
        "gpu", "GPU", VALUE_ID, false \
    }

/* The values of those two, for a GPU in scope and for the GPU that did some work. */
#define GPU_VALUES(on) value_of_rank(on), value_of_gpu(on)
#define GPU_VALUES_OF(work) \
    value_of(event_rank(work)), value_of((work).profile->gpus.at[event_stream(work)->gpu].number)

/* A report that reads the profiles in scope. The rest of the descriptor may follow its summary. */
#define REPORT(word, ...)                                                        \
    {                                                                            \
        .name = "report " word, .effect = EFFECT_READS, .input = INPUT_PROFILES, \
        .summary = __VA_ARGS__                                                   \
    }

/* The one parameter of most: what a row stands for. The first choice is the default. */
#define REPORT_BY(rows, what)                                                        \
    (const struct parameter[])                                                       \
    {                                                                                \
        {.name = "by", .type = PARAMETER_CHOICE, .choices = (rows), .help = (what)}, \
        {                                                                            \
            0                                                                        \
        }                                                                            \
    }

#define report_begin(result, request, columns)             \
    (result_set_columns(result, columns, LENGTH(columns)), \
     (void)((result)->show_ranks = (request)->trace->profiles.count > 1))

static inline void report_add_gpu_row(struct result *result, const struct value *row,
                                      struct gpu_scope on, struct span span)
{
    result_add_row(result, row,
                   &(struct place){on.subset->profile->file_index, NONE, span, on.gpu});
}

/* Rows that are streamed have no use for a place. */
static inline void report_add_event_row(struct result *result, const struct value *row,
                                        struct event event)
{
    result_add_row(result, row,
                   result->sink ? NULL
                                : &(struct place){event.profile->file_index, event.id,
                                                  event_span(event), NONE});
}

static inline struct value value_of_gpu(struct gpu_scope on)
{
    return value_of(on.subset->profile->gpus.at[on.gpu].number);
}

static inline struct value value_of_rank(struct gpu_scope on)
{
    return value_of(profile_gpu_rank(on.subset->profile, on.gpu));
}

static inline struct value value_of_median(const struct statistics *statistics)
{
    return value_if(statistics->count, number_rounded(statistics->median));
}

/* Held in `text`. */
static inline struct value value_of_histogram(struct buffer *text, const struct statistics *times)
{
    buffer_cut(text, 0);
    statistics_add_histogram(text, times);
    return value_of_text(text->at);
}

/* The path of the ranges around an event, held in `text`. Unknown for work without a launch. */
struct value value_of_path(struct buffer *text, struct event event);

/* The length of the iterations in scope, or else of one file or all (NULL); within the window. */
int64_t report_span_ns(const struct request *request, const struct profile *profile);

/* Without rows: says whether the capture lacks events of those kinds, or only the scope does. */
void report_explain_no_rows(struct result *result, const struct request *request, unsigned kinds);

/* The iterations in scope. NULL on failure. Where there are none, a note says why. */
const struct iterations *report_iterations_in_scope(struct request *request, struct result *result,
                                                    struct index_range *run, struct error *error);

#define GPU_WORK (KIND(EVENT_KERNEL) | KIND(EVENT_COPY) | KIND(EVENT_MEMSET) | KIND(EVENT_GRAPH))
