/* The two kinds of file that Nsight Systems writes. */
#pragma once

#include "trace/format.h"

extern const struct input_format nsys_export_format; /* SQLite */
extern const struct input_format nsys_report_format;
extern const struct input_format nsys_packed_format; /* which the user's nsys converts to that */
