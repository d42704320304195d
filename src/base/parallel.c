#include "base/parallel.h"

#include <signal.h>
#include <stdatomic.h>

#include "base/memory.h"
#include "base/number.h"

/* Past this, threads only queue for memory and the disk. */
enum { MOST_THREADS = 64 };

bool parallel_start(pthread_t *thread, void *(*run)(void *), void *context)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    for (size_t i = 0; i < LENGTH(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    bool started = pthread_create(thread, NULL, run, context) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

struct queue {
    atomic_size_t next;
    size_t count;
    void (*work)(void *context, size_t index);
    void *context;
};

static void *drain(void *shared)
{
    struct queue *queue = shared;
    for (size_t index = 0; (index = queue->next++) < queue->count;)
        queue->work(queue->context, index);
    return NULL;
}

void parallel_for(int threads, size_t count, void (*work)(void *context, size_t index),
                  void *context)
{
    struct queue queue = {.count = count, .work = work, .context = context};
    pthread_t helpers[MOST_THREADS];
    size_t wanted = MIN((size_t)CLAMP(threads, 1, MOST_THREADS), count);
    size_t started = 0;
    /* Where the system refuses a thread, those that did start do its share. */
    while (started + 1 < wanted && parallel_start(&helpers[started], drain, &queue))
        started++;
    drain(&queue);
    while (started)
        pthread_join(helpers[--started], NULL);
}
