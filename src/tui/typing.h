/* Keys that are typed while a task runs. */
#pragma once

#include "viewer.h"

/* Gives the key to viewer_take_key(), now or once a task has ended. */
void typing_add(struct viewer *viewer, uint32_t key);
bool typing_release(struct viewer *viewer);   /* whether any key has acted */
void typing_forget(struct viewer *viewer);    /* the user has turned to something else */
bool typing_stop_task(struct viewer *viewer); /* false if the user can stop none */

/* Whether the key after those that are held may be typed into a prompt. */
bool typing_may_be_text(const struct keymap *keymap, const vec_u32 *held);
