/* Named filters, for the commands and for the viewer's list. */
#pragma once

#include "analysis/scope.h"
#include "result/result.h"
#include "session/shelf.h"

bool filters_save(struct shelf *shelf, const char *name, const struct scope *scope,
                  struct error *error);

/* A row for each item of the shelf, in its order. */
void filters_tabulate(struct result *result, const struct shelf *shelf);
