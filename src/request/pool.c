#include "request/pool.h"

#include <sys/eventfd.h>
#include <unistd.h>

#include "base/date.h"
#include "base/parallel.h"

bool pool_open(struct call_pool *pool, const struct host *model, size_t hosts, size_t frame_hosts)
{
    *pool = (struct call_pool){*model, .frame_hosts = frame_hosts,
                               .ended = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    for (size_t i = 0; i < hosts; i++) {
        vec_push(&pool->hosts, *model);
        vec_last(&pool->hosts)->fixed = NULL;
    }
    return pool->ended >= 0;
}

static void *run(void *context)
{
    struct pooled_call *call = context;
    if (call->host->fixed)
        workspace_refresh(call->host->fixed);
    call->answer = host_call(call->host, call->command, call->arguments, &call->error);
    call->has_ended = true;
    eventfd_write(call->ended, 1);
    return NULL;
}

/* Always the first that is free, since that is likely to have the selection of the call before. */
static struct host *free_host(const struct call_pool *pool, const struct command *command)
{
    for (size_t i = command->is_of_frame ? 0 : pool->frame_hosts; i < pool->hosts.count; i++) {
        bool is_free = true;
        vec_each (call, &pool->calls)
            is_free = is_free && (*call)->host != &pool->hosts.at[i];
        if (is_free)
            return &pool->hosts.at[i];
    }
    return NULL;
}

static void start_waiting(struct call_pool *pool)
{
    vec_each (each, &pool->calls) {
        struct pooled_call *call = *each;
        if (call->host || call->progress.cancelled ||
            !(call->host = free_host(pool, call->command)))
            continue;
        if (pool->model.fixed && !call->host->fixed)
            call->host->fixed = workspace_lend(pool->model.fixed);
        call->host->progress = &call->progress;
        call->has_thread = parallel_start(&call->thread, run, call);
        if (!call->has_thread)
            run(call);
    }
}

void pool_add(struct call_pool *pool, const struct command *command, json_t *arguments,
              void *client)
{
    struct pooled_call *call = memory_zeroed(1, sizeof *call);
    call->client = client;
    call->command = command;
    call->arguments = arguments;
    call->added_ms = date_steady_ms();
    call->ended = pool->ended;
    error_cancelled(&call->error);
    vec_push(&pool->calls, call);
    start_waiting(pool);
}

static void join(struct pooled_call *call)
{
    if (call->has_thread)
        pthread_join(call->thread, NULL);
    call->has_thread = false;
}

struct pooled_call *pool_take_ended(struct call_pool *pool)
{
    eventfd_t count = 0;
    eventfd_read(pool->ended, &count);
    for (size_t i = 0; i < pool->calls.count; i++) {
        struct pooled_call *call = pool->calls.at[i];
        if (call->host ? !call->has_ended : !call->progress.cancelled)
            continue;
        join(call);
        vec_remove(&pool->calls, i);
        start_waiting(pool);
        return call;
    }
    return NULL;
}

void pooled_call_free(struct pooled_call *call)
{
    json_decref(call->arguments);
    json_decref(call->answer);
    free(call);
}

void pool_stop(struct call_pool *pool)
{
    vec_each (call, &pool->calls)
        (*call)->progress.cancelled = true;
    vec_each (call, &pool->calls)
        join(*call);
}

void pool_close(struct call_pool *pool)
{
    vec_each (host, &pool->hosts)
        host_free(host);
    vec_free(&pool->hosts);
    vec_free(&pool->calls);
    if (pool->ended >= 0)
        close(pool->ended);
}

struct short_text pooled_call_stage(const struct pooled_call *call)
{
    const char *stage = call->progress.stage;
    double share = progress_share(&call->progress);
    if (!call->host || !stage)
        return short_text_of("%s", call->host ? "working" : "waiting for earlier calls");
    return short_text_of("%s%s%s", stage, share < 0 ? "" : ", ",
                         share < 0 ? "" : number_percent(share).text);
}
