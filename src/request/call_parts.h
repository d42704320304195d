/* What the files behind request/call.h share. */
#pragma once

#include "request/call.h"

/* The parameter that a program may give under that key, or NULL. */
const struct parameter *call_parameter(const struct command *command, bool has_paths,
                                       const char *key);

struct page_of_rows {
    size_t offset;
    size_t limit;
    size_t most_bytes;
    bool is_for_people;
};

json_t *call_answer(const struct result *result, struct page_of_rows page, struct error *error);
