/* Independent pieces of work on several threads. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

/* Calls `work` once for each index below `count`, on up to `threads` threads, and waits. */
void parallel_for(int threads, size_t count, void (*work)(void *context, size_t index),
                  void *context);

/* Starts a thread that leaves signals from outside to the main thread. */
bool parallel_start(pthread_t *thread, void *(*run)(void *), void *context);
