/* The browser's page: the files of src/page, compiled in. None of them holds any data. */
#pragma once

#include "base/buffer.h"

/* The text of one of its files, for the caller to free. NULL where there is no such file. */
char *page_file(const char *name);

/* Adds the page as one file that needs no other. `data` is the ASCII JSON that stored.js reads. */
void page_add_standalone(struct buffer *out, const char *data);
