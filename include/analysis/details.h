/* All that is known of one event, in words. */
#pragma once

#include "trace/range_tree.h"
#include "trace/trace.h"

struct detail {
    const char *title;
    char *text;
    bool is_long; /* wants a line, or several, of its own */
};

typedef VEC(struct detail) vec_details;

/* Moves `text` into a detail, unless it is empty. */
void details_take(vec_details *details, const char *title, struct buffer *text, bool is_long);

void details_of(vec_details *details, const struct trace *trace, struct event event);
void details_free(vec_details *details);

/* The few that matter most, on one line, without the name. */
void details_add_summary(struct buffer *out, const struct trace *trace, struct event event);

/* Where a range's work ran: a slice of one GPU's projected ranges. */
struct projected {
    uint32_t gpu;
    uint32_t track; /* NONE for a range that lies too deep to be projected */
    struct span span;
    struct event first; /* the first work that it launched; no event if there is none */
};

struct projected details_projection(struct event range);
