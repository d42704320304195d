/* The browser's page: the files of src/page, compiled in. None of them holds any data. */
#pragma once

#include "base/buffer.h"
#include "base/embedded.h"

extern const struct embedded_file page_files[];

/* Adds the page as one file that needs no other. `data` is the ASCII JSON that stored.js reads. */
void page_add_standalone(struct buffer *out, const char *data);
