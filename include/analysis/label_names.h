/* Numbers for texts that are made from events' labels, which hold across the files of a trace. */
#pragma once

#include "trace/event.h"
#include "trace/trace.h"

struct label_names {
    struct interner *texts; /* borrowed */
    void (*add_text)(struct buffer *out, struct event event);
    VEC(vec_u32) ids;      /* by rank, of each label, plus one */
    bool ignores_counters; /* the text is the same whatever they are */
    bool
        allows_twins; /* equal texts may get different numbers, which is quicker where few repeat */
    struct buffer text;
};

struct label_names label_names_new(struct interner *texts, const struct trace *trace,
                                   void (*add_text)(struct buffer *out, struct event event));
void label_names_free(struct label_names *names);

/* The text is made once for each label, unless the label's name has counters. */
uint32_t label_names_id(struct label_names *names, struct event event);
