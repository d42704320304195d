/* Samples and backtraces for a fixture. A stack is written innermost first: "inner@lib.so
 * main@app". */
#pragma once

#include "support/fixture.h"

enum { PYTHON_DOMAIN = 9 };

/* Creates the tables, and names the domain of Python samples. */
void sampling_open(struct fixture *fixture);

/* The rows of a chain in one of the three tables of chains. */
void sampling_add_chain(struct fixture *fixture, const char *table, int64_t id, const char *stack);

/* On the main thread of a process. Returns the sample's id. */
int64_t sampling_add_native(struct fixture *fixture, int64_t time_ns, int64_t pid,
                            const char *stack);

/* On the first process's main thread. Its frames are at the lines 10, 20 and so on. */
void sampling_add_python(struct fixture *fixture, int64_t time_ns, const char *stack);
