/*
 * What shows while a large profile loads: a rough stretch from its middle, in which the keys that
 * move work. It has no steps, tree or sentence, and stores nothing.
 */
#pragma once

#include "viewer.h"

struct preview {
    struct trace trace;
    struct selection selection;
    struct view view;
    struct settings settings;
    const char *problem; /* why the last key did nothing, or NULL */
    bool is_moved;
};

/*
 * False where there is none: for files that are small or cached, and where a flag says what to
 * show. The preview must not move.
 */
bool preview_open(struct preview *preview, struct request *request, int64_t least_bytes);
void preview_free(struct preview *preview);

/* `held` are the keys that wait for the whole profile. */
void preview_draw(struct preview *preview, const struct canvas *canvas, const struct keymap *keymap,
                  const vec_u32 *held);

/* False for a key that has to wait, as all do after one that waits. Escape drops those. */
bool preview_take_key(struct preview *preview, const struct keymap *keymap, vec_u32 *held,
                      uint32_t key);

/* Takes the viewer to the preview's window and cursor, if the user has moved them. */
void preview_hand_over(struct preview *preview, struct viewer *viewer);
