/* The one file of a job that `sql` and `schema` read. */
#pragma once

#include "nsys/query.h"
#include "request/request.h"

#define FILE_RANK_PARAMETER                                                         \
    {                                                                               \
        "rank", PARAMETER_INTEGER, "N", .help = "read the file that has this rank", \
                                        .most = INT32_MAX                           \
    }

/* The file that --rank picks, or the first. The caller closes it. NULL on failure. */
struct export_file *sql_file_open(const struct request *request, struct result *result,
                                  struct error *error);
