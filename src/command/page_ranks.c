#include "command/registry.h"
#include "page_rows.h"
#include "request/job.h"
#include "view/heat_map.h"

/* Neighbouring steps share a column, which shows each rank's worst of them. */
enum { MOST_CELLS = 8000, MOST_COLUMNS = 200 };

static const struct column columns[] = {
    {"rank", "rank", VALUE_ID, false},    {.key = "column", .type = VALUE_ID},
    {"name", "step", VALUE_TEXT, false},  {"ns", "time", VALUE_DURATION, false},
    {.key = "heat", .type = VALUE_SHARE}, {"cause", "cause", VALUE_TEXT, false},
};

static void add_cell(struct result *result, const struct heat_map *map, int row, int column,
                     int steps)
{
    const struct member *member = &map->job->members.at[row];
    const struct heat_cell *cell = heat_map_cell(map, column * steps, row);
    for (int step = column * steps; step < MIN((column + 1) * steps, (int)map->steps.count); step++)
        if (heat_map_cell(map, step, row)->ns[map->heat] > cell->ns[map->heat])
            cell = heat_map_cell(map, step, row);
    int64_t ns = cell->ns[map->heat];
    bool has_event = map->heat == HEAT_LATE && cell->event != NONE;
    if (cell->name == NONE || !result_wants_row(result))
        return;
    const struct value values[LENGTH(columns)] = {
        value_of(member->rank),
        value_of(column),
        value_of_text(intern_key(&map->texts, cell->name)),
        value_if(ns >= 0, ns),
        value_of_real(heat_map_share(map, ns)),
        value_of_text(intern_key(&map->texts, cell->cause))};
    result_add_row(result, values,
                   &(struct place){member->file, has_event ? cell->event : NONE, cell->span,
                                   member->gpu->index});
}

static void add_map(struct result *result, const struct request *request, const struct job *job,
                    struct index_range steps)
{
    struct verdict verdict;
    struct heat_map map;
    struct buffer text = {0};
    int most = CLAMP(MOST_CELLS / (int)job->members.count, 1, MOST_COLUMNS);
    int each = ((int)steps.count + most - 1) / most;
    job_judge(&verdict, job, steps);
    job_add_verdict(&text, job, &verdict);
    heat_map_init(&map, job, steps, text.at);
    map.heat = (enum heat)request_integer(request, "of", map.heat);
    result_take_figure(result, "summary", "straggler", VALUE_PROSE, &text);
    result_add_figure(result, "figure", "figure", VALUE_TEXT, value_of_text(heat_name(map.heat)));
    for (int row = 0; row < (int)job->members.count; row++)
        for (int column = 0; column * each < (int)steps.count; column++)
            add_cell(result, &map, row, column, each);
    if (each > 1)
        result_note(result, "a cell is the worst of %d steps", each);
    heat_map_free(&map);
    verdict_free(&verdict);
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    struct job job = {0};
    struct index_range steps;
    bool is_open = request_open_job(request, &job, &steps, error);
    result_set_columns(result, columns, LENGTH(columns));
    if (is_open && job.members.count && steps.count)
        add_map(result, request, &job, steps);
    else
        result_note(result, "there is no GPU work, and so no rank to show");
    job_free(&job);
    return is_open;
}

static const struct parameter parameters[] = {
    /* In the order of enum heat. */
    {"of", PARAMETER_CHOICE, .choices = CHOICES("late", "compute", "communication", "idle"),
     .help = "the figure in the cells (default: late, or without collectives, idle)"},
    {0},
};

const struct command page_ranks_command = {
    .name = "page ranks",
    .summary = "list the cells of the ranks' heat map",
    .hidden_from = ONLY_FOR_PAGE,
    .ignores = COMMON_EVENTS | COMMON_LANES,
    .effect = EFFECT_READS,
    .input = INPUT_PATHS,
    .parameters = parameters,
    .run = run,
};
