/* What the readers of samples and backtraces share. They run long after the profile was loaded. */
#pragma once

#include "base/sort.h"
#include "batch.h"
#include "export_file.h"
#include "trace/call_stacks.h"

#define SAMPLE_TABLE "COMPOSITE_EVENTS"
#define SAMPLE_CHAIN_TABLE "SAMPLING_CALLCHAINS"
#define CUDA_CHAIN_TABLE "CUDA_CALLCHAINS"
#define OS_CHAIN_TABLE "OSRT_CALLCHAINS"

/* A stack that is deeper than this is broken. */
enum { DEEPEST_STACK = 4096 };

struct stack_reader {
    struct call_stacks *stacks;
    const struct load_options *options;
    struct export_file *export;
    struct page_file file;
    MAP(char *)
    strings; /* those that were wanted, by id; NULL until they are fetched, or missing */
    MAP(uint32_t) threads; /* in the stacks, by globalTid */
    int64_t last_tid;      /* the last one that was asked for, which is at the map's `id` */
};

/* One table, read by `count` threads at most. Share i has the context at `contexts + i * size`. */
struct table_scan {
    const char *name;
    const char *columns;
    take_record *take;
    void *contexts;
    size_t size;
    size_t count;
};

/* The shares follow one another in the table. One that is not there has no rows. */
bool stack_reader_scan(struct stack_reader *reader, struct table_scan scan, struct error *error);

/* The place in `strings` of a string id. Fetching reads all that are wanted, and names the threads.
 */
uint32_t stack_reader_want(struct stack_reader *reader, int64_t id);
bool stack_reader_fetch(struct stack_reader *reader, struct error *error);

uint32_t stack_reader_thread(struct stack_reader *reader, int64_t global_tid);

/* The stacks of one table of call chains. */
struct chains {
    struct interner raw;     /* each is a run of struct raw_frame */
    VEC(struct keyed) by_id; /* the item is in `raw`, and once they are resolved a stack; or NONE */
    MAP(uint32_t) functions; /* by struct raw_frame */
    vec_u32 frames;          /* of all of `raw` in turn, as places in `functions` */
    size_t hint;
};

/* Read, then fetch the strings, then resolve. */
bool chains_read(struct chains *chains, struct stack_reader *reader, const char *table,
                 struct error *error);
void chains_resolve(struct chains *chains, struct stack_reader *reader);

/* NONE for a chain that is missing or broken. It is quickest for ids in order. */
uint32_t chains_stack(struct chains *chains, int64_t id);
void chains_free(struct chains *chains);

/* What to add to a CUDA call's callchainId: some exports count those from 0, and chains from 1. */
int64_t cuda_chain_shift(struct database *database);

bool read_native_samples(struct stack_reader *reader, struct error *error);
bool read_python_samples(struct stack_reader *reader, struct error *error);
bool read_backtraces(struct stack_reader *reader, struct error *error);

/* Whether a number can be a time. */
static inline bool is_time(int64_t ns)
{
    return ns >= -TIME_LIMIT_NS && ns <= TIME_LIMIT_NS;
}
