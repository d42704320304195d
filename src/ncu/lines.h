#pragma once

#include "ncu/source.h"

/* Gives the instructions their files and lines, as far as the cubin's DWARF has them. */
void lines_fill(struct ncu_source *source);
