/* Small traces for tests. In their texts, ' stands for ". */
#pragma once

#include "support/program.h"

#define EVENT(category, name, tid, ts, dur, args)                                                  \
    "{'ph': 'X', 'cat': '" category "', 'name': '" name "', 'pid': 5, 'tid': " #tid ", 'ts': " #ts \
    ", 'dur': " #dur ", 'args': {" args "}},\n"

/* A call at `ts` on thread 5, and its kernel on stream 7 of GPU 0. */
#define LAUNCH(id, ts, name, start, dur, args)                                 \
    EVENT("cuda_runtime", "cudaLaunchKernel", 5, ts, 1, "'correlation': " #id) \
    EVENT("kernel", name, 7, start, dur, "'device': 0, 'stream': 7, 'correlation': " #id args)

/* The text with its quotes, which is kept until the test ends. */
char *quoted(const char *text);

/* `header` is members, each with a comma after it; so is each of the events. */
void write_trace(const char *path, const char *header, const char *events);

/* The path of a corpus trace, by its name under kineto/. It is kept until the test ends. */
const char *corpus_trace(const char *name);
