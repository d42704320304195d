/* Numbers for texts that are made from event classes. They hold across the files of a trace. */
#pragma once

#include "trace/event.h"
#include "trace/trace.h"

struct class_names {
    struct interner *texts; /* borrowed */
    void (*add_text)(struct buffer *out, struct event event);
    VEC(vec_u32) ids;      /* by file, of each event class, plus one */
    bool ignores_counters; /* the text is the same whatever they are */
    bool allows_twins;     /* equal texts may get different numbers: quicker where few repeat */
    struct buffer text;
};

struct class_names class_names_new(struct interner *texts, const struct trace *trace,
                                   void (*add_text)(struct buffer *out, struct event event));
void class_names_free(struct class_names *names);

/* The text is made once for each event class, unless the event class's name has counters. */
uint32_t class_names_id(struct class_names *names, struct event event);
