/* The tables that a cut has beside nsys's: what its events alone would not tell. */
#pragma once

#include "database.h"
#include "trace/cut.h"

bool cut_record_has_table(const char *name);
void cut_record_write(struct database *target, const struct cut *cut);
