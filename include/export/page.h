/* The browser's page: the files of src/export/page, compiled in. None of them holds any data. */
#pragma once

struct page_file {
    const char *name;
    const char *text;
};

/* Ends with a zeroed one. */
extern const struct page_file page_files[];
