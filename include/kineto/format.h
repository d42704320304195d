/* The traces of PyTorch's profiler, whose library is called Kineto. nsyscope-traces(7) has the
 * rules. */
#pragma once

#include "trace/format.h"

extern const struct input_format kineto_format;
