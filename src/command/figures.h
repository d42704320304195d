/* Handing a result text that was built in a buffer. */
#pragma once

#include "result/result.h"

/* Frees `text`. Where it is empty, the figure is unknown to programs and hidden from people. */
static inline void result_take_figure(struct result *result, const char *key, const char *title,
                                      enum value_type type, struct buffer *text)
{
    result_add_figure(result, key, text->count ? title : NULL, type,
                      value_of_text(text->count ? text->at : NULL));
    buffer_free(text);
}
