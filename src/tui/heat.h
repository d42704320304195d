/* A job with its heat map, for the viewer's pane and for a folder of digests alike. */
#pragma once

#include "request/job.h"
#include "view/heat_map.h"
#include "viewer.h"

struct job_heat {
    struct job job;
    struct heat_map map;
};

/* NULL on failure, which heat_free() takes too. */
struct job_heat *heat_open(struct request *request, struct error *error);
void heat_free(struct job_heat *heat);

/* Moving, and choosing what the map shows. */
bool heat_act(struct heat_map *map, enum action action, int page);

/* The map as a screen of its own, below a header, with any `problem` and the keys at its foot. */
void heat_draw_alone(struct job_heat *heat, const struct canvas *canvas,
                     const struct keymap *keymap, const char *problem);
