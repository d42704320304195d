#include "graph/player.h"

enum { FIRST_STREAM = 7 };

struct player player_new(struct fixture *fixture, int64_t rank)
{
    return (struct player){.fixture = fixture, .rank = rank, .now_ns = MS(1)};
}

static int64_t duration_of(const struct player *player, const char *name, int64_t ns)
{
    bool is_scaled = player->scaled && !strcmp(player->scaled, name);
    return is_scaled ? number_rounded((double)ns * player->factor) : ns;
}

static struct fixture_row row_of(const struct player *player, const char *name, int64_t start_ns,
                                 int64_t end_ns)
{
    int64_t pid = FIXTURE_PID + 10 * player->rank;
    return (struct fixture_row){
        name, start_ns, end_ns, player->calls, pid, pid + player->tid, .device = player->rank};
}

/* A call from now until `end_ns`, which is not written yet. */
static struct fixture_row next_call(struct player *player, const char *name, int64_t end_ns)
{
    player->calls++;
    struct fixture_row row = row_of(player, name, player->now_ns, end_ns);
    player->now_ns = end_ns;
    return row;
}

void play_host(struct player *player, const char *name, int64_t ns)
{
    int64_t end_ns = player->now_ns + duration_of(player, name, ns);
    fixture_add(player->fixture, EVENT_RANGE, row_of(player, name, player->now_ns, end_ns));
    player->now_ns = end_ns;
}

/* Makes the call, and returns when its work can start. */
static int64_t launch(struct player *player, int stream)
{
    int64_t free_ns = player->now_ns;
    if (player->depth && player->launches >= player->depth)
        free_ns = MAX(
            free_ns, player->ends_ns[(player->launches - player->depth) % LENGTH(player->ends_ns)]);
    fixture_add(player->fixture, EVENT_CALL,
                next_call(player, "cudaLaunchKernel", free_ns + CALL_NS));
    return MAX(player->now_ns + LAUNCH_LAG_NS, player->ready_ns[stream] + STREAM_LAG_NS);
}

static void add_work(struct player *player, enum event_kind kind, const char *name, int stream,
                     struct span span)
{
    struct fixture_row row = row_of(player, name, span.start_ns, span.end_ns);
    row.stream = FIRST_STREAM + stream;
    row.type = kind == EVENT_COPY ? COPY_DEVICE_TO_HOST : 0;
    row.bytes = 1 << 20;
    fixture_add(player->fixture, kind, row);
    player->ready_ns[stream] = span.end_ns;
    player->ends_ns[player->launches++ % LENGTH(player->ends_ns)] = span.end_ns;
}

void play_kernel(struct player *player, const char *name, int stream, int64_t ns)
{
    int64_t start_ns = launch(player, stream);
    add_work(player, EVENT_KERNEL, name, stream,
             (struct span){start_ns, start_ns + duration_of(player, name, ns)});
}

static void add_stream_call(struct player *player, enum stream_call_kind kind, int stream,
                            int event, int64_t end_ns)
{
    static const char *const names[] = {"cudaEventRecord", "cudaStreamWaitEvent",
                                        "cudaStreamSynchronize", "cudaEventSynchronize"};
    struct fixture_row row = next_call(player, names[kind], end_ns);
    row.stream = FIRST_STREAM + stream;
    row.event = 1 + event;
    if (player->hides_streams)
        fixture_add(player->fixture, EVENT_CALL, row);
    else
        fixture_stream_call(player->fixture, kind, row);
}

void play_record(struct player *player, int stream, int event)
{
    player->event_ns[event] = player->ready_ns[stream];
    add_stream_call(player, STREAM_CALL_RECORD, stream, event, player->now_ns + US(1));
}

void play_wait(struct player *player, int stream, int event)
{
    player->ready_ns[stream] = MAX(player->ready_ns[stream], player->event_ns[event]);
    add_stream_call(player, STREAM_CALL_WAIT, stream, event, player->now_ns + US(1));
}

void play_stream_sync(struct player *player, int stream)
{
    add_stream_call(player, STREAM_CALL_SYNC_STREAM, stream, 0,
                    MAX(player->now_ns, player->ready_ns[stream]) + RETURN_NS);
}

void play_event_sync(struct player *player, int event)
{
    add_stream_call(player, STREAM_CALL_SYNC_EVENT, 0, event,
                    MAX(player->now_ns, player->event_ns[event]) + RETURN_NS);
}

void play_device_wait(struct player *player, const char *call)
{
    int64_t done_ns = player->now_ns;
    for (size_t i = 0; i < PLAYED_STREAMS; i++)
        done_ns = MAX(done_ns, player->ready_ns[i]);
    fixture_add(player->fixture, EVENT_CALL, next_call(player, call, done_ns + RETURN_NS));
}

void play_download(struct player *player, int stream, int64_t ns)
{
    int64_t start_ns = MAX(player->now_ns, player->ready_ns[stream]) + LAUNCH_LAG_NS;
    fixture_add(player->fixture, EVENT_CALL,
                next_call(player, "cudaMemcpy", start_ns + ns + RETURN_NS));
    add_work(player, EVENT_COPY, NULL, stream, (struct span){start_ns, start_ns + ns});
}

void play_collective(struct player *players, size_t count, int stream, int64_t ns)
{
    static const char name[] = "ncclDevKernel_AllReduce_Sum_f32_RING_LL";
    int64_t starts_ns[8];
    int64_t last_ns = 0;
    for (size_t i = 0; i < count; i++) {
        starts_ns[i] = launch(&players[i], stream);
        last_ns = MAX(last_ns, starts_ns[i]);
    }
    for (size_t i = 0; i < count; i++)
        add_work(&players[i], EVENT_KERNEL, name, stream,
                 (struct span){starts_ns[i], last_ns + duration_of(players, "nccl", ns)});
}

void play_step_end(struct player *player, int number, int64_t start_ns)
{
    struct short_text name = short_text_of("step %d", number);
    fixture_add(player->fixture, EVENT_RANGE, row_of(player, name.text, start_ns, player->now_ns));
}

void played_load(struct played *played, struct fixture *fixture)
{
    *played = (struct played){0};
    fixture_load(fixture, &played->trace);
    require(iterations_find(&played->iterations, &played->trace, (struct step_rule){0}, 1,
                            ERROR_IGNORED));
}

void played_free(struct played *played)
{
    prediction_free(&played->prediction);
    scalings_free(&played->scalings);
    iterations_free(&played->iterations);
    trace_free(&played->trace);
}

int64_t played_predict(struct played *played, const char *scaling, bool is_of_span)
{
    struct scope scope = {0};
    struct prediction_request request = {
        {.trace = &played->trace, .iterations = &played->iterations, .threads = 1},
        &scope,
        is_of_span,
        PATH_BY_NAME};
    prediction_free(&played->prediction);
    scalings_free(&played->scalings);
    require(!scaling ||
            scalings_add(&played->scalings, &played->trace, scaling, false, ERROR_IGNORED));
    require(prediction_make(&played->prediction, &request, &played->scalings, ERROR_IGNORED));
    return played->prediction.after_ns;
}

int64_t played_row_ns(const struct played *played, const char *kind, const char *name)
{
    vec_each (row, &played->prediction.path.rows)
        if (!strcmp(row->kind, kind) && !strcmp(row->name, name))
            return row->ns;
    return 0;
}
