#include "calls.h"

#include <event2/event.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/parallel.h"

static void *run(void *context)
{
    struct calls *calls = context;
    struct queued_call *call = &calls->running;
    workspace_refresh(calls->host.fixed);
    call->answer = host_call(&calls->host, call->command, call->arguments, &call->error);
    eventfd_write(calls->ended, 1);
    return NULL;
}

static void start_next(struct calls *calls)
{
    if (calls->is_running || !calls->waiting.count)
        return;
    calls->running = calls->waiting.at[0];
    vec_remove(&calls->waiting, 0);
    calls->is_running = true;
    calls->has_thread = parallel_start(&calls->thread, run, calls);
    if (!calls->has_thread)
        run(calls);
}

static void reply_to_running(struct calls *calls)
{
    if (calls->has_thread)
        pthread_join(calls->thread, NULL);
    calls->is_running = false;
    calls->reply(&calls->running);
    json_decref(calls->running.arguments);
}

static void take_end(int descriptor, short what, void *context)
{
    struct calls *calls = context;
    eventfd_t count = 0;
    (void)what;
    if (eventfd_read(descriptor, &count) != 0)
        return;
    reply_to_running(calls);
    start_next(calls);
}

bool calls_open(struct calls *calls, struct event_base *base, const struct host *model,
                void (*reply)(struct queued_call *call))
{
    *calls = (struct calls){
        .host = *model, .reply = reply, .ended = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    calls->host.fixed = workspace_lend(model->fixed);
    if (calls->ended >= 0)
        calls->on_end = event_new(base, calls->ended, EV_READ | EV_PERSIST, take_end, calls);
    return calls->on_end && event_add(calls->on_end, NULL) == 0;
}

void calls_close(struct calls *calls)
{
    if (calls->is_running)
        reply_to_running(calls);
    vec_each (call, &calls->waiting) {
        error_set(&call->error, ERROR_CANCELLED, "the server has stopped");
        calls->reply(call);
        json_decref(call->arguments);
    }
    vec_free(&calls->waiting);
    if (calls->on_end)
        event_free(calls->on_end);
    if (calls->ended >= 0)
        close(calls->ended);
    host_free(&calls->host);
}

void calls_add(struct calls *calls, struct queued_call call)
{
    vec_push(&calls->waiting, call);
    start_next(calls);
}
