#include "view/heat_map.h"

#include "base/sort.h"
#include "base/statistics.h"

enum { GUTTER = 11, HEAD_ROWS = 2, FOOT_ROWS = 2, WIDEST_CELL = 4 };

static const char *const heat_names[HEATS] = {"late in all", "compute", "exposed comm.", "idle"};

static bool take_step(void *context, uint32_t step, const struct rank_cell *cells)
{
    struct heat_map *map = context;
    const struct job *job = map->job;
    struct buffer cause = {0};
    for (size_t i = 0; i < job->members.count; i++) {
        const struct rank_cell *own = &cells[i];
        struct heat_cell *cell = &map->cells[(step - map->steps.first) * job->members.count + i];
        *cell = (struct heat_cell){{-1, -1, -1, -1}, job->steps.at[step].span, NONE, NONE, NONE};
        if (!own->steps)
            continue;
        uint32_t worst = own->worst != NONE ? own->worst : own->worst_passed_on;
        buffer_cut(&cause, 0);
        cell_add_cause(&cause, job, cells, i);
        *cell = (struct heat_cell){
            {own->has_matches ? own->late_ns : -1, own->own.ns[USE_COMPUTE], own->own.ns[USE_NCCL],
             own->own.ns[USE_IDLE]},
            own->own.span,
            worst == NONE ? NONE : job->matches.at[worst].last_event,
            intern_text(&map->texts, job->has_iterations ? own->own.name : "the whole capture"),
            intern_text(&map->texts, buffer_text(&cause))};

        if (own->own.status != ITERATION_STEADY)
            continue;
        for (size_t heat = 0; heat < HEATS; heat++) {
            map->least_ns[heat] = MIN(map->least_ns[heat], MAX(cell->ns[heat], 0));
            map->most_ns[heat] = MAX(map->most_ns[heat], cell->ns[heat]);
        }
        map->shortest_ns = MIN(map->shortest_ns, own->span_ns);
    }
    buffer_free(&cause);
    return true;
}

void heat_map_init(struct heat_map *map, const struct job *job, struct index_range steps,
                   const char *verdict)
{
    *map = (struct heat_map){
        .job = job,
        .steps = steps,
        .cells = memory_zeroed(steps.count * job->members.count, sizeof *map->cells),
        .verdict = memory_text(verdict),
        .heat = job->matches.count ? HEAT_LATE : HEAT_IDLE,
        .least_ns = {INT64_MAX, INT64_MAX, INT64_MAX, INT64_MAX},
        .shortest_ns = INT64_MAX,
        .cell_width = 1};
    job_each_step(job, steps, take_step, map);
    heat_map_go_to_worst(map);
}

void heat_map_free(struct heat_map *map)
{
    free(map->cells);
    free(map->verdict);
    intern_free(&map->texts);
    *map = (struct heat_map){0};
}

void heat_map_move(struct heat_map *map, int columns, int rows)
{
    map->column = (int)CLAMP((int64_t)map->column + columns, 0, (int64_t)map->steps.count - 1);
    map->row = (int)CLAMP((int64_t)map->row + rows, 0, (int64_t)map->job->members.count - 1);
}

void heat_map_go_to_worst(struct heat_map *map)
{
    int64_t worst_ns = -1;
    for (int column = 0; column < (int)map->steps.count; column++) {
        bool is_steady =
            map->job->steps.at[map->steps.first + (uint32_t)column].status == ITERATION_STEADY;
        for (int row = 0; is_steady && row < (int)map->job->members.count; row++) {
            if (heat_map_cell(map, column, row)->ns[map->heat] > worst_ns) {
                worst_ns = heat_map_cell(map, column, row)->ns[map->heat];
                map->column = column;
                map->row = row;
            }
        }
    }
}

void heat_map_point(struct heat_map *map, int x, int y)
{
    if (y >= HEAD_ROWS && x >= GUTTER)
        heat_map_move(map, map->left + (x - GUTTER) / map->cell_width - map->column,
                      map->top + y - HEAD_ROWS - map->row);
}

static bool shows_groups(const struct heat_map *map)
{
    return map->job->groups.count > 1;
}

static int foot_rows(const struct heat_map *map)
{
    return FOOT_ROWS + shows_groups(map);
}

int heat_map_height(const struct heat_map *map)
{
    return HEAD_ROWS + (int)map->job->members.count + foot_rows(map);
}

/* A letter for each of the groups of the cursor's rank. */
static struct short_text group_mark(size_t place)
{
    return short_text_of("%c", place < 26 ? 'a' + (int)place : '+');
}

/* Marks a rank with the smallest group that it shares with the cursor's. */
static void draw_mark(const struct heat_map *map, int row, const struct canvas *canvas)
{
    const struct job *job = map->job;
    const vec_u32 *groups = &job->members.at[map->row].groups;
    size_t fewest = SIZE_MAX;
    for (size_t i = 0; row != map->row && i < groups->count; i++) {
        const vec_u32 *members = &job->groups.at[groups->at[i]].members;
        if (members->count < fewest && numbers_have(members, (uint32_t)row)) {
            fewest = members->count;
            canvas_print(canvas, 0, 0, LOOK_ACCENT, group_mark(i).text);
        }
    }
}

static void draw_groups(const struct heat_map *map, const struct canvas *canvas, int y)
{
    const vec_u32 *groups = &map->job->members.at[map->row].groups;
    struct buffer text = {0};
    int x = canvas_print(canvas, 1, y, LOOK_FAINT, groups->count ? "its groups:" : "in no group");
    for (size_t i = 0; i < groups->count; i++) {
        buffer_cut(&text, 0);
        buffer_add(&text, map->job->groups.at[groups->at[i]].is_pair ? "sends " : "ranks ");
        job_add_group_ranks(&text, map->job, groups->at[i]);
        x = canvas_print(canvas, x + 2, y, LOOK_ACCENT, group_mark(i).text);
        x = canvas_print(canvas, x + 1, y, LOOK_PLAIN, text.at);
    }
    buffer_free(&text);
}

/* From the time of an empty cell to that of a full one. */
static struct span scale_of(const struct heat_map *map)
{
    bool has_steady = map->shortest_ns != INT64_MAX;
    int64_t least_ns = has_steady ? map->least_ns[map->heat] : 0;
    return (struct span){
        least_ns,
        MAX(map->most_ns[map->heat], least_ns + (has_steady ? map->shortest_ns / 10 : SECOND_NS))};
}

double heat_map_share(const struct heat_map *map, int64_t ns)
{
    struct span scale = scale_of(map);
    return CLAMP((double)(ns - scale.start_ns) / (double)MAX(span_length(scale), 1), 0, 1);
}

const char *heat_name(enum heat heat)
{
    return heat_names[heat];
}

static void draw_row(const struct heat_map *map, int row, int columns, const struct canvas *canvas)
{
    int64_t least_ns = scale_of(map).start_ns;
    int64_t range_ns = span_length(scale_of(map));
    struct short_text name = short_text_of("rank %u", map->job->members.at[row].rank);
    canvas_print(canvas, 0, 0, LOOK_ACCENT, row == map->row ? "▸" : "");
    if (shows_groups(map))
        draw_mark(map, row, canvas);
    int indent = 1 + shows_groups(map);
    canvas_text(canvas, indent, 0, GUTTER - indent,
                canvas_look(canvas, row == map->row ? LOOK_STRONG : LOOK_PLAIN), name.text);
    for (int i = 0; i < columns; i++) {
        int64_t ns = heat_map_cell(map, map->left + i, row)->ns[map->heat];
        int64_t above_ns = MAX(ns - least_ns, 0);
        struct style style = canvas_look(canvas, above_ns > range_ns / 3 * 2 ? LOOK_ERROR
                                                 : above_ns > range_ns / 3   ? LOOK_WARNING
                                                                             : LOOK_FAINT);
        const char *character = ns < 0 ? " " : heat_character(above_ns, range_ns);
        int width = !strcmp(character, "·") ? 1 : MAX(map->cell_width - 1, 1);
        canvas_fill(canvas, GUTTER + i * map->cell_width, 0, width, style, character);
        if (row == map->row && map->left + i == map->column)
            canvas_fill(canvas, GUTTER + i * map->cell_width, 0, 1,
                        canvas_look(canvas, LOOK_ACCENT), "◆");
    }
}

static void draw_foot(const struct heat_map *map, const struct canvas *canvas, int y)
{
    const struct heat_cell *cell = heat_map_cell(map, map->column, map->row);
    struct buffer text = {0};
    buffer_format(&text, "rank %u · %s", map->job->members.at[map->row].rank,
                  cell->name == NONE ? "did not capture this step"
                                     : intern_key(&map->texts, cell->name));
    for (size_t i = 0; cell->name != NONE && i < HEATS; i++) {
        size_t heat = (map->heat + i) % HEATS;
        buffer_format(&text, " · %s %s", heat_names[heat],
                      cell->ns[heat] < 0 ? "unknown" : duration_text(cell->ns[heat]).text);
        if (!i && *intern_key(&map->texts, cell->cause))
            buffer_format(&text, " · %s", intern_key(&map->texts, cell->cause));
    }
    canvas_print(canvas, 1, y, LOOK_STRONG, text.at);
    if (shows_groups(map))
        draw_groups(map, canvas, ++y);
    canvas_print(canvas, canvas_print(canvas, 1, y + 1, LOOK_FAINT, "straggler: "), y + 1,
                 LOOK_FAINT, map->verdict);
    buffer_free(&text);
}

void heat_map_draw(struct heat_map *map, const struct canvas *canvas, bool focused)
{
    int count = (int)map->job->members.count;
    int room = MAX(canvas->area.width - GUTTER - 1, 1);
    int rows = CLAMP(canvas->area.height - HEAD_ROWS - foot_rows(map), 1, count);
    map->cell_width = CLAMP(room / (int)map->steps.count, 1, WIDEST_CELL);
    int columns = MIN(room / map->cell_width, (int)map->steps.count);
    map->left = CLAMP(map->left, map->column - columns + 1, map->column);
    map->left = MIN(map->left, (int)map->steps.count - columns);
    map->top = CLAMP(map->top, map->row - rows + 1, map->row);
    map->top = MIN(map->top, count - rows);

    char *title =
        memory_format("%s · %s × %s", heat_names[map->heat], number_of(count, "rank").text,
                      number_of(map->steps.count, "step").text);
    canvas_title(canvas, title, focused);
    free(title);
    for (int i = 0, free_from = 0; map->job->has_iterations && i < columns; i++) {
        const struct step_name *name =
            &map->job->names.at[map->steps.first + (uint32_t)(map->left + i)];
        int distance = map->cell_width > 1 ? 5 : 10;
        int x = GUTTER + i * map->cell_width;
        if (name->is_bare && name->number % distance == 0 && x >= free_from)
            free_from = canvas_print(canvas, x, 1, LOOK_FAINT, number_count(name->number).text) + 1;
    }
    for (int i = 0; i < rows; i++) {
        struct canvas line = canvas_row(canvas, HEAD_ROWS + i);
        draw_row(map, map->top + i, columns, &line);
    }
    draw_foot(map, canvas, HEAD_ROWS + rows);
}
