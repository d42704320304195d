/* The browser's page: the files of src/page, compiled in. None of them holds any data. */
#pragma once

#include "trace/trace.h"

/* The text of one of its files, for the caller to free. NULL where there is no such file. */
char *page_file(const char *name);

/* Adds the page as one file that needs no other. `data` is the ASCII JSON that stored.js reads. */
void page_add_standalone(struct buffer *out, const char *data);

/* "run.sqlite · 2 GPUs", or "rank0.sqlite and 7 more · 8 ranks". */
void page_add_title(struct buffer *out, const vec_text *paths, const struct trace *trace);
