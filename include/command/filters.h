/* Named filters, for the commands and for the viewer's list. */
#pragma once

#include "analysis/scope.h"
#include "result/result.h"
#include "session/named_store.h"

bool filters_save(struct named_store *store, const char *name, const struct scope *scope,
                  struct error *error);

/* A row for each item of the store, in its order. */
void filters_tabulate(struct result *result, const struct named_store *store);
