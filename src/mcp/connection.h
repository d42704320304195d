/* One client, on standard input and output. */
#pragma once

#include "request/pool.h"
#include "request/toolbox.h"

struct connection {
    struct toolbox tools;
    struct call_pool pool; /* each call's client is its `struct asker` */
};

/* A request that is not answered yet. */
struct asker {
    json_t *message;
    json_t *batch; /* the replies so far, where it came in a batch; else NULL */
    int64_t told;  /* how many times it has been told of its progress */
};

/* messages.c: answers a line at once, or else starts its calls. */
void connection_take_line(struct connection *connection, const struct buffer *line);
void connection_refuse(const char *message);

/* Answers the calls that have ended, unless they were cancelled. */
void connection_answer(struct connection *connection);

/* Tells those who asked for it how their calls are doing, about once a second. */
void connection_report_progress(struct connection *connection);
