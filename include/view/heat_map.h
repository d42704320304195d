/* A job's ranks down and its iterations across, with a cursor that starts on the worst cell. */
#pragma once

#include "job/job.h"
#include "view/screen.h"

enum heat { HEAT_LATE, HEAT_COMPUTE, HEAT_NCCL, HEAT_IDLE, HEATS };

struct heat_cell {
    int64_t ns[HEATS]; /* negative where unknown */
    struct span span;  /* on the job's clock */
    uint32_t event;    /* the collective that it was latest for, or NONE */
    uint32_t name;     /* these two are in `texts`; NONE where the rank did not capture the step */
    uint32_t cause;
};

struct heat_map {
    const struct job *job;
    struct index_range steps;
    struct heat_cell *cells; /* a run of members for each step */
    struct interner texts;
    char *verdict;
    enum heat heat;
    int64_t most_ns[HEATS]; /* of the steady steps */
    int64_t least_ns[HEATS];
    int64_t shortest_ns; /* of those; a full cell is at least a tenth of it, to hide noise */
    int column;
    int row;
    int left;
    int top;
    int cell_width;
};

/* The job has members, and outlives the map. */
void heat_map_init(struct heat_map *map, const struct job *job, struct index_range steps,
                   const char *verdict);
void heat_map_free(struct heat_map *map);

static inline const struct heat_cell *heat_map_cell(const struct heat_map *map, int column, int row)
{
    return &map->cells[(size_t)column * map->job->members.count + (size_t)row];
}

void heat_map_move(struct heat_map *map, int columns, int rows);
void heat_map_go_to_worst(struct heat_map *map);
void heat_map_point(struct heat_map *map, int x, int y);

int heat_map_height(const struct heat_map *map);
void heat_map_draw(struct heat_map *map, const struct canvas *canvas, bool focused);

/* How full a cell with that time is, from 0 to 1. */
double heat_map_share(const struct heat_map *map, int64_t ns);
const char *heat_name(enum heat heat);
