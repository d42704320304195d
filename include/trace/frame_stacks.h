/*
 * Call stacks for a format that records every Python frame, or a stack with each operator. Frames
 * are sampled at an even pace, so that all that reads samples reads these too.
 */
#pragma once

#include "trace/call_stacks.h"

/* Sets the profile's `stack_rows`, once its classes are made. */
void frame_stacks_announce(struct profile *profile);

/* A format's `read_stacks`. */
bool frame_stacks_read(struct call_stacks *stacks, const struct profile *profile,
                       enum stack_source source, const struct load_options *options,
                       struct error *error);

/* Adds a frame's name, "/home/me/train.py(12): step", without the folders of the user. */
void frame_name_add_shared(struct buffer *out, const char *name, size_t length);
