#include "btree.h"

#include "base/number.h"

enum { TYPE_INTERIOR = 5, TYPE_LEAF = 13 };

/* Offsets in a page's header. */
enum { FREE_BLOCK_AT = 1, CELLS_AT = 3, CONTENT_AT = 5, FRAGMENTS_AT = 7, LAST_CHILD_AT = 8 };

enum { LEAF_HEADER = 8, INTERIOR_HEADER = 12, PAGE_NUMBER = 4, SMALLEST_CELL = 4 };

/* These two are libsqlite3's limits. */
enum { DEEPEST = 20, LARGEST_ROW = 1000000000 };

/* A damaged cell at a page's end is found out only after two integers of 9 bytes are read. */
enum { PAGE_SLACK = 18 + RECORD_SLACK };

/* Up to this much of other tables is read along, since a read of its own would cost as much. */
enum { WIDEST_GAP_BYTES = 16 * 1024 };

static const char out_of_order[] = "has rows out of order";
static const char out_of_bounds[] = "has a cell outside its bounds";

struct page {
    const uint8_t *bytes;
    const uint8_t *pointers; /* to its cells */
    uint32_t number;
    uint32_t cells;
    uint32_t content; /* where the cells' area begins */
    uint32_t usable;  /* and ends */
};

/* The functions that return a text return a page's fault, or NULL. */
static const char *open_page(struct page *page, const struct page_file *file, uint32_t number,
                             const uint8_t *bytes, uint8_t type)
{
    uint32_t header = type == TYPE_LEAF ? LEAF_HEADER : INTERIOR_HEADER;
    uint32_t content = big_endian_16(bytes + CONTENT_AT);
    *page = (struct page){.bytes = bytes,
                          .pointers = bytes + header,
                          .number = number,
                          .cells = big_endian_16(bytes + CELLS_AT),
                          .content = content ? content : 65536,
                          .usable = file->usable_size};
    if (bytes[0] != type)
        return "is of the wrong type";
    if (header + 2 * page->cells > page->content || page->content > page->usable)
        return "has more cells than room";
    return NULL;
}

/* NULL where it is out of bounds. */
static inline const uint8_t *cell_at(const struct page *page, size_t index)
{
    uint32_t offset = big_endian_16(page->pointers + 2 * index);
    return offset >= page->content && offset + SMALLEST_CELL <= page->usable ? page->bytes + offset
                                                                             : NULL;
}

/* A count of cells that is too low would else lose rows unnoticed. */
static const char *check_space(const struct page *page, size_t cell_bytes)
{
    size_t total = cell_bytes + page->bytes[FRAGMENTS_AT];
    uint32_t earliest = page->content;
    for (uint32_t block = big_endian_16(page->bytes + FREE_BLOCK_AT); block;
         block = big_endian_16(page->bytes + block)) {
        if (block < earliest || block + SMALLEST_CELL > page->usable)
            return "has a broken list of free space";
        uint32_t size = big_endian_16(page->bytes + block + 2);
        earliest = block + MAX(size, SMALLEST_CELL);
        total += size;
    }
    return total == page->usable - page->content ? NULL
                                                 : "has cells that do not add up to its size";
}

/* The rowids that a subtree may hold, both included. */
struct subtree {
    uint32_t page;
    int64_t first;
    int64_t last;
};

typedef VEC(struct subtree) vec_subtrees;

/*
 * An interior page has a key, and its children's bounds are narrower than its own and apart. So no
 * such page can pass twice, and a cycle ends at its second turn.
 */
static const char *list_children(const struct page *page, struct subtree own,
                                 vec_subtrees *children)
{
    size_t cell_bytes = 0;
    for (uint32_t i = 0; i < page->cells; i++) {
        const uint8_t *cell = cell_at(page, i);
        uint64_t key = 0;
        if (!cell)
            return out_of_bounds;
        const uint8_t *end = varint_read(cell + PAGE_NUMBER, &key);
        if (end > page->bytes + page->usable)
            return out_of_bounds;
        if ((int64_t)key < own.first || (int64_t)key >= own.last)
            return out_of_order;
        vec_push(children, (struct subtree){big_endian_32(cell), own.first, (int64_t)key});
        own.first = (int64_t)key + 1;
        cell_bytes += (size_t)(end - cell);
    }
    own.page = big_endian_32(page->bytes + LAST_CHILD_AT);
    vec_push(children, own);
    return page->cells ? check_space(page, cell_bytes) : "is empty";
}

struct walk {
    const struct page_file *file;
    int64_t first; /* these two are the rowids that are wanted */
    int64_t last;
    uint8_t *bytes; /* of one page */
    vec_subtrees children;
    struct error *error;
};

/* Replaces the walk's children with those of `parent` that are wanted. */
static bool find_children(struct walk *walk, struct subtree parent)
{
    struct page page;
    if (!page_file_read(walk->file, parent.page, 1, walk->bytes, walk->error))
        return false;
    walk->children.count = 0;
    const char *fault = open_page(&page, walk->file, parent.page, walk->bytes, TYPE_INTERIOR);
    if (!fault)
        fault = list_children(&page, parent, &walk->children);
    if (fault)
        return page_file_damaged(walk->file, parent.page, fault, walk->error);
    size_t kept = 0;
    vec_each (child, &walk->children)
        if (child->last >= walk->first && child->first <= walk->last)
            walk->children.at[kept++] = *child;
    walk->children.count = kept;
    return true;
}

/* All leaves lie at one depth, so the first page of a level speaks for the rest. */
static bool peek_is_leaf(struct walk *walk, uint32_t page, bool *is_leaf)
{
    if (!page_file_read(walk->file, page, 1, walk->bytes, walk->error))
        return false;
    *is_leaf = walk->bytes[0] == TYPE_LEAF;
    return true;
}

static void add_leaf(vec_leaves *leaves, struct subtree subtree, bool is_root)
{
    if (!leaves->count || vec_last(leaves)->last_rowid < subtree.last)
        vec_push(leaves, (struct leaf){subtree.last, subtree.page, is_root, false});
}

/* Replaces a level of interior pages with the next, or with none once it has reached the leaves. */
static bool descend(struct walk *walk, vec_subtrees *level, vec_leaves *leaves)
{
    vec_subtrees next = {0};
    bool has_leaves = false;
    bool is_sound = true;
    for (size_t i = 0; is_sound && i < level->count; i++) {
        is_sound = find_children(walk, level->at[i]);
        for (size_t n = 0; is_sound && n < walk->children.count; n++) {
            if (!i && !n)
                is_sound = peek_is_leaf(walk, walk->children.at[n].page, &has_leaves);
            if (has_leaves)
                add_leaf(leaves, walk->children.at[n], false);
            else
                vec_push(&next, walk->children.at[n]);
        }
    }
    vec_free(level);
    *level = next;
    return is_sound;
}

bool btree_list_leaves(const struct page_file *file, uint32_t root, int64_t first, int64_t last,
                       vec_leaves *leaves, struct error *error)
{
    struct walk walk = {file, first, last, memory_zeroed(file->page_size + PAGE_SLACK, 1),
                        .error = error};
    struct subtree whole = {root, INT64_MIN, INT64_MAX};
    vec_subtrees level = {0};
    bool is_leaf = false;
    bool is_sound = peek_is_leaf(&walk, root, &is_leaf);
    if (is_leaf)
        add_leaf(leaves, whole, true);
    else
        vec_push(&level, whole);
    for (int depth = 1; is_sound && level.count; depth++) {
        if (depth == DEEPEST)
            is_sound =
                page_file_damaged(file, level.at[0].page, "lies too deep in its tree", error);
        else
            is_sound = descend(&walk, &level, leaves);
    }
    vec_free(&level);
    vec_free(&walk.children);
    free(walk.bytes);
    return is_sound;
}

struct btree_reader {
    const struct page_file *file;
    take_record *take;
    void *context;
    struct error *error;
    struct converter converter;
    VEC(uint8_t) long_row; /* put together from its overflow pages */
    struct record_decoder decoder;
    uint8_t pages[BTREE_READ_BYTES + PAGE_SLACK];
};

struct btree_reader *btree_reader_new(const struct page_file *file, const struct record_plan *plan)
{
    struct btree_reader *reader = memory_zeroed(1, sizeof *reader);
    reader->file = file;
    reader->decoder.plan = plan;
    return reader;
}

void btree_reader_free(struct btree_reader *reader)
{
    if (!reader)
        return;
    converter_free(&reader->converter);
    vec_free(&reader->long_row);
    free(reader);
}

/* A longer row spills into overflow pages. */
static inline uint32_t longest_whole_row(uint32_t usable)
{
    return usable - 35;
}

/* How much of a row that spills stays in its leaf: what fills the last overflow page, if it can. */
static uint32_t local_size(uint32_t usable, uint64_t size)
{
    uint32_t least = (usable - 12) * 32 / 255 - 23;
    uint32_t filling = least + (uint32_t)((size - least) % (usable - PAGE_NUMBER));
    return filling <= longest_whole_row(usable) ? filling : least;
}

/* `local` bytes of the row lie at `bytes`, and the number of its first overflow page follows. */
static bool gather_long_row(struct btree_reader *reader, const struct leaf *leaf,
                            const uint8_t *bytes, uint32_t local, uint64_t size)
{
    const struct page_file *file = reader->file;
    uint32_t room = file->usable_size - PAGE_NUMBER;
    if (size > LARGEST_ROW || (size - local) / room >= file->pages)
        return page_file_damaged(file, leaf->page, "has a row that is too long", reader->error);
    vec_resize(&reader->long_row, size + file->page_size + PAGE_SLACK);
    uint8_t *row = reader->long_row.at;
    memcpy(row, bytes, local);
    uint32_t page = leaf->page;
    uint32_t next = big_endian_32(bytes + local);
    for (size_t done = local; done < size; done += room) {
        if (!next)
            return page_file_damaged(file, page, "ends a row too early", reader->error);
        page = next;
        if (!page_file_read(file, page, 1, row + done, reader->error) ||
            (!leaf->is_claimed && !page_file_claim(file, page, reader->error)))
            return false;
        next = big_endian_32(row + done);
        memmove(row + done, row + done + PAGE_NUMBER, room);
    }
    return !next || page_file_damaged(file, page, "goes on past its row's end", reader->error);
}

static bool leaf_damaged(const struct btree_reader *reader, const struct leaf *leaf,
                         const char *fault)
{
    return page_file_damaged(reader->file, leaf->page, fault, reader->error);
}

/* `before` is the leaf that precedes this one, or NULL. */
static bool read_cells(struct btree_reader *reader, const struct leaf *leaf,
                       const struct leaf *before, struct page page)
{
    struct record record = {.converter = &reader->converter};
    int64_t previous = before ? before->last_rowid : INT64_MIN;
    size_t cell_bytes = 0;
    for (uint32_t i = 0; i < page.cells; i++) {
        const uint8_t *cell = cell_at(&page, i);
        uint64_t size = 0;
        uint64_t key = 0;
        if (!cell)
            return leaf_damaged(reader, leaf, out_of_bounds);
        const uint8_t *bytes = varint_read(varint_read(cell, &size), &key);
        if ((int64_t)key <= previous && (i || before))
            return leaf_damaged(reader, leaf, out_of_order);
        previous = (int64_t)key;

        bool spills = size > longest_whole_row(page.usable);
        uint32_t stored = spills ? local_size(page.usable, size) + PAGE_NUMBER : (uint32_t)size;
        if ((size_t)(bytes - page.bytes) + stored > page.usable)
            return leaf_damaged(reader, leaf, out_of_bounds);
        cell_bytes += MAX((size_t)(bytes - cell) + stored, SMALLEST_CELL);
        if (spills) {
            if (!gather_long_row(reader, leaf, bytes, stored - PAGE_NUMBER, size))
                return false;
            bytes = reader->long_row.at;
        }
        if (!record_decode(&record, &reader->decoder, previous, bytes, (uint32_t)size))
            return leaf_damaged(reader, leaf, "has a malformed row");
        reader->take(reader->context, &record);
    }
    const char *fault = previous > leaf->last_rowid ? out_of_order : check_space(&page, cell_bytes);
    return !fault || leaf_damaged(reader, leaf, fault);
}

/* Returns the number of its rows, or -1. */
static int64_t read_leaf(struct btree_reader *reader, const vec_leaves *leaves, size_t index,
                         const uint8_t *bytes)
{
    struct leaf *leaf = &leaves->at[index];
    struct page page;
    const char *fault = open_page(&page, reader->file, leaf->page, bytes, TYPE_LEAF);
    if (!fault && !page.cells && !leaf->is_root)
        fault = "is empty";
    if (fault) {
        leaf_damaged(reader, leaf, fault);
        return -1;
    }
    if ((!leaf->is_claimed && !page_file_claim(reader->file, leaf->page, reader->error)) ||
        !read_cells(reader, leaf, index ? leaf - 1 : NULL, page))
        return -1;
    leaf->is_claimed = true;
    return page.cells;
}

/* The end of the leaves from `first` that one read can fetch. */
static size_t run_end(const struct page_file *file, const struct leaf *leaves, size_t first,
                      size_t end)
{
    size_t next = first + 1;
    while (next < end && leaves[next].page > leaves[next - 1].page &&
           leaves[next].page - leaves[next - 1].page <= WIDEST_GAP_BYTES / file->page_size + 1 &&
           leaves[next].page - leaves[first].page < BTREE_READ_BYTES / file->page_size)
        next++;
    return next;
}

int64_t btree_read_leaves(struct btree_reader *reader, const vec_leaves *leaves, size_t first,
                          size_t count, take_record *take, void *context, struct error *error)
{
    const struct page_file *file = reader->file;
    int64_t total = 0;
    reader->take = take;
    reader->context = context;
    reader->error = error;
    for (size_t index = first; index < first + count;) {
        size_t end = run_end(file, leaves->at, index, first + count);
        uint32_t base = leaves->at[index].page;
        if (!page_file_read(file, base, leaves->at[end - 1].page - base + 1, reader->pages, error))
            return -1;
        for (; index < end; index++) {
            size_t offset = (size_t)(leaves->at[index].page - base) * file->page_size;
            int64_t rows = read_leaf(reader, leaves, index, reader->pages + offset);
            if (rows < 0)
                return -1;
            total += rows;
        }
    }
    return total;
}
