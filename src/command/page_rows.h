/* The rows that the browser's page asks for, which `export html` also puts in its file. */
#pragma once

#include "command/tuning.h"
#include "view/sampler.h"

static const struct theme page_theme = {.colours = 256};

/* One of the terminal's 256: that of a bar, or else that of the ink. */
static inline int page_colour(struct style style)
{
    enum { GREY = 243 };
    int colour = (style.background ? style.background : style.foreground) - 1;
    return colour < 16 ? GREY : colour;
}

enum { MOST_LANE_COLUMNS = 8192 };

struct lanes_query {
    struct span window;          /* SPAN_NONE for the rows without what is in them */
    int64_t columns;             /* 0 for every event */
    const vec_u32 *rows;         /* NULL for all */
    bool is_for_page;            /* adds the gauges, the folds and the labels of runs */
    int64_t legend_row;          /* plus 1; or 0 */
    struct interner *full_names; /* gets the name of each piece's event, for a search; or NULL */
};

void lanes_tabulate(struct result *result, const struct request *request,
                    const struct selection *selection, struct lanes_query query);

/* lane_pieces.c: what one row paints, and the labels of its runs, as JSON. */
void lane_add_pieces(struct buffer *out, const struct band *band, struct lanes_query query);
void lane_add_runs(struct buffer *out, const struct band *band, struct lanes_query query);

bool overview_tabulate(struct result *result, struct request *request, struct error *error);

/* Every row of the tree, in order of time. */
void branches_tabulate(struct result *result, const struct selection *selection);

/* tuning_words.c: the report that checks a finding, without the program or the profile. */
void tuning_add_report(struct buffer *out, const json_t *finding);

/* `findings` is an array as findings.json has it, or NULL. */
void findings_tabulate(struct result *result, const json_t *findings);

/* Rows name a profile by its index in the job, and not by the rank that people see. */
#define FILE_PARAMETER                                                                       \
    {                                                                                        \
        "file", PARAMETER_INTEGER, "N",                                                      \
            .help = "a profile's index, from the key `file` (default: 0)", .most = INT32_MAX \
    }

/* NULL, with an error, where the job has no such file. */
static inline const struct subset *request_file(const struct request *request, struct error *error)
{
    size_t file = (size_t)request_integer(request, "file", 0);
    if (file < request->selection.subsets.count)
        return &request->selection.subsets.at[file];
    error_usage(error, "--file: there is no file %zu; the first is 0", file);
    return NULL;
}
