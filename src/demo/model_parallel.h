/* A step of a job whose model is split over tensor-parallel groups and the stages of a pipeline. */
#pragma once

#include "rank.h"

void model_parallel_step(struct run_state *run, int64_t step);
