/* The tables that a cut has beside nsys's: what its events alone would not tell. */
#pragma once

#include "nsys/cut.h"
#include "nsys/export_draft.h"

bool cut_record_has_table(const char *name);
void cut_record_write(struct export_draft *draft, const struct cut *cut);
