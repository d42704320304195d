/*
 * Ranks are numbered with the tensor groups innermost, then the replicas, then the stages. All
 * microbatches go forward through the stages, and then all go back. Each rank communicates on its
 * compute stream, so the order of that stream is all that its kernels wait for.
 */
#include "model_parallel.h"

#include "trace/event_class.h"

enum { MICROBATCHES = 4, STAGE_LAYERS = 2, SLOW_PERCENT = 130 };
enum { ACTIVATION_BYTES = 33554432, GRADIENT_BYTES = 201326592 };

enum axis { AXIS_TENSOR = 1, AXIS_PIPELINE, AXIS_DATA };

static const struct kernel send_recv = {
    "ncclDevKernel_SendRecv",
    "ncclDevKernel_SendRecv(ncclDevKernelArgsStorage<(unsigned long)4096>)",
    900,
    {2, 1},
    544,
    96,
    82240};

/* Ranks that are `stride` apart. */
struct team {
    struct rank *first;
    int64_t count;
    int64_t stride;
};

static int64_t stage_size(const struct run_state *run)
{
    return run->demo.ranks / run->demo.pipeline;
}

/* A communicator is known by its axis, and by the lowest rank in it. */
static void launch(struct rank *rank, const char *call, enum axis axis, int64_t lowest,
                   int64_t bytes, int64_t peer)
{
    struct short_text to = short_text_of(",\"" PEER_ENTRY "\":%lld", (long long)peer);
    char *payload = memory_format(
        "{\"" COMMUNICATOR_ENTRY "\":%lld,\"" MESSAGE_SIZE_ENTRY "\":%lld%s}",
        (long long)axis * DEMO_MOST_RANKS + lowest, (long long)bytes, peer < 0 ? "" : to.text);
    rank_push(rank);
    rank_think(rank, 30 * US);
    rank_call(rank, "cuLaunchKernelEx", 0);
    rank_pop_in(rank, NCCL_DOMAIN, call, payload);
    free(payload);
}

static int64_t arrival_ns(const struct rank *rank)
{
    return MAX(rank->host_ns + 4 * US, rank->compute_ns + 2 * US);
}

/* Runs the kernel that each of the team has just launched. */
static void meet(struct team team, const struct kernel *kernel, int64_t transfer_ns)
{
    int64_t last_ns = 0;
    for (int64_t i = 0; i < team.count; i++)
        last_ns = MAX(last_ns, arrival_ns(&team.first[i * team.stride]));
    int64_t end_ns = last_ns + rank_about(team.first, transfer_ns);
    for (int64_t i = 0; i < team.count; i++) {
        struct rank *rank = &team.first[i * team.stride];
        struct span span = {arrival_ns(rank), end_ns + nrand48(rank->run->random) % (3 * US)};
        rank_add_kernel(rank, kernel, COMPUTE_STREAM, span);
        rank->compute_ns = span.end_ns;
    }
}

static void all_reduce(struct team team, enum axis axis)
{
    bool is_tensor = axis == AXIS_TENSOR;
    if (team.count < 2)
        return;
    for (int64_t i = 0; i < team.count; i++)
        launch(&team.first[i * team.stride], "ncclAllReduce", axis, team.first->number,
               is_tensor ? ACTIVATION_BYTES : GRADIENT_BYTES, -1);
    meet(team, &model_all_reduce, is_tensor ? 350 * US : model_all_reduce.us * US);
}

/* Each rank of a stage sends to its like in the stage `onward` from it, which is 1 or -1. */
static void send_on(struct run_state *run, int64_t stage, int64_t onward)
{
    int64_t size = stage_size(run);
    for (int64_t i = 0; i < size; i++) {
        struct rank *sender = &run->ranks.at[stage * size + i];
        launch(sender, "ncclSend", AXIS_PIPELINE, i, ACTIVATION_BYTES, stage + onward);
        launch(sender + onward * size, "ncclRecv", AXIS_PIPELINE, i, ACTIVATION_BYTES, stage);
        meet((struct team){sender, 2, onward * size}, &send_recv, send_recv.us * US);
    }
}

/* One microbatch through the layers of the ranks of a tensor group. */
static void run_layers(struct team team, const char *name, const struct block *blocks, size_t count)
{
    for (int64_t i = 0; i < team.count; i++)
        rank_push(&team.first[i]);
    for (size_t block = 0; block < STAGE_LAYERS * count; block++) {
        for (int64_t i = 0; i < team.count; i++)
            rank_run_block(&team.first[i], &blocks[block % count]);
        all_reduce(team, AXIS_TENSOR);
    }
    for (int64_t i = 0; i < team.count; i++)
        rank_pop(&team.first[i], name);
}

static void run_pass(struct run_state *run, bool is_forward)
{
    int64_t stages = run->demo.pipeline;
    int64_t size = stage_size(run);
    for (int64_t turn = 0; turn < MICROBATCHES * stages; turn++) {
        int64_t stage = is_forward ? turn % stages : stages - 1 - turn % stages;
        for (int64_t first = 0; first < size; first += run->demo.tensor) {
            struct team team = {&run->ranks.at[stage * size + first], run->demo.tensor, 1};
            if (is_forward)
                run_layers(team, "forward", model_forward, LAYER_BLOCKS);
            else
                run_layers(team, "backward", &model_backward, 1);
        }
        if (turn % stages < stages - 1)
            send_on(run, stage, is_forward ? 1 : -1);
    }
}

static void begin_step(struct rank *rank)
{
    rank->kernel_percent = rank->number == rank->run->demo.straggler ? SLOW_PERCENT : 100;
    rank_push(rank);
    if (rank->number >= stage_size(rank->run))
        return;
    rank_push(rank);
    rank_think(rank, rank->run->demo.is_tuned ? 120 * US : 1000 * US);
    rank_pop(rank, "next batch");
    rank_push(rank);
    rank_copy(rank, 65536, COPY_HOST_TO_DEVICE);
    rank_pop(rank, "copy to device");
}

static void end_step(struct rank *rank, int64_t step)
{
    rank_run_block(rank, &model_optimizer);
    rank_read_loss(rank);
    rank_pop(rank, short_text_of("step %lld", (long long)step).text);
    rank_think(rank, 150 * US);
}

void model_parallel_step(struct run_state *run, int64_t step)
{
    int64_t tensor = run->demo.tensor;
    int64_t size = stage_size(run);
    vec_each (rank, &run->ranks)
        begin_step(rank);
    run_pass(run, true);
    run_pass(run, false);
    vec_each (rank, &run->ranks)
        if (rank->number % size < tensor)
            all_reduce((struct team){rank, size / tensor, tensor}, AXIS_DATA);
    vec_each (rank, &run->ranks)
        end_step(rank, step);
}
