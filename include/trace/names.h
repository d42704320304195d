/* How names are shortened and grouped. trace/meaning.h has what they say. */
#pragma once

#include "base/buffer.h"
#include "trace/event_class.h"

/* The length of an API call's name without suffixes such as _v7000 and _ptsz. */
size_t name_call_length(const char *name);

/* vLLM's range around a step, whose numbers are sizes: "execute_context_1(888)_generation_0(0)". */
bool name_is_engine_step(const char *name);

/* The name with "#" for each number that counts something: "step 12" gives "step #". */
void name_group(struct buffer *out, const char *name);

/* The name with "#" for every number. Ranges that agree in this are one family. */
void name_add_family(struct buffer *out, const char *name);

/* PyTorch's ", seq = N" and ", op_id = N": the bytes from `at` to `end` of a range's name. */
struct counters {
    uint32_t at;
    uint32_t end;
    uint32_t flags; /* CLASS_HAS_SEQ and CLASS_HAS_OP_ID; 0 where there are none */
    uint32_t seq;
    uint32_t op_id;
};

struct counters name_find_counters(const char *name, size_t length);

/* Adds those that `flags` says there are, as they were written. */
void name_add_counters(struct buffer *out, uint32_t flags, union side side);
