/* What the parts that read and write a report share. */
#pragma once

#include "ncu/source.h"
#include "wire.h"

#define NCU_MAGIC "NVR" /* with its NUL */
#define NCU_DEMO_NAME "nsyscope demo"

enum { NCU_FORMAT_VERSION = 7 };

/* Reads the names, the shape and the ranges of a launch. False where it is corrupt. */
bool launch_read_head(struct ncu_launch *launch);
void launch_free(struct ncu_launch *launch);

void nvtx_read(struct ncu_launch *launch, const Nvr__Nvtx *state, uint64_t thread);

/* Gives the instructions their files and lines, as far as the cubin's DWARF has them. */
void lines_fill(struct ncu_source *source);
