/*
 * The rows of a SQLite table b-tree, straight from its pages. The interior pages give a list of
 * leaves, and threads then read runs of those, with one large read for leaves that lie together.
 *
 * No page is trusted. Each must have the right type, keys in order and within its parent's bounds,
 * and cells that account for all of its bytes. No leaf or overflow page may be used twice.
 */
#pragma once

#include "page_file.h"
#include "record_decoder.h"

/* The most that is read at once. It fits the processor's cache. */
enum { BTREE_READ_BYTES = 256 * 1024 };

struct leaf {
    int64_t last_rowid; /* that it may hold */
    uint32_t page;
    bool is_root;
    bool is_claimed; /* with its overflow pages, so that reading it again is no second use */
};

typedef VEC(struct leaf) vec_leaves;

/* Adds the leaves for the rowids from `first` to `last`, as far as they follow those listed. */
bool btree_list_leaves(const struct page_file *file, uint32_t root, int64_t first, int64_t last,
                       vec_leaves *leaves, struct error *error);

/* What one thread needs to read leaves. */
struct btree_reader;

struct btree_reader *btree_reader_new(const struct page_file *file, const struct record_plan *plan);
void btree_reader_free(struct btree_reader *reader);

/* Hands over the rows of `count` leaves from `first`. Returns how many, or -1 on failure. */
int64_t btree_read_leaves(struct btree_reader *reader, const vec_leaves *leaves, size_t first,
                          size_t count, take_record *take, void *context, struct error *error);
