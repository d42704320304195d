/* The two stages of cells_measure() that are about a column's texts. */
#pragma once

#include "result/cells.h"

void column_texts_gather(struct column_texts *texts, const struct result *result, size_t column);
void column_texts_cut(struct column_texts *texts, const struct result *result, size_t column,
                      int width, bool ascii);
