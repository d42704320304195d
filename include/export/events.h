/* The events in scope as flat rows, which `search` lists and `export` writes. */
#pragma once

#include "analysis/search.h"
#include "result/result.h"

/*
 * Adds a row for each event that the search finds, up to the result's limit, and holds none itself.
 * `with_details` adds the columns for a kernel's configuration and a copy's size.
 */
void export_rows(struct result *result, struct search *search, bool with_details);
