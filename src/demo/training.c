/*
 * Each rank has a host clock and a clock for each stream. The host runs steps ahead of the GPU, as
 * it does in PyTorch, until it reads the loss; and the backward pass comes from a thread without a
 * name. Ranks go through a step together, since an all-reduce ends for all of them only after the
 * last has begun.
 */
#include "demo/demo.h"

#include "model_parallel.h"
#include "nsys/nvtx_types.h"
#include "trace/event_class.h"

enum { PAIR = 2, RANKS_ON_A_HOST = 4, AUTOGRAD_TID = 40, NCCL_STREAM = 21 };
enum { STEPS_A_LOG = 4 }; /* a job reads its loss in every step */

static int64_t batch_ns(const struct rank *rank, int64_t step)
{
    const struct demo *demo = &rank->run->demo;
    if (demo->is_tuned)
        return 120 * US;
    if (demo->ranks)
        return rank->number == demo->straggler ? 15000 * US : 3000 * US;
    return step == DEMO_STALLED_STEP && rank->number == 0 ? 88000 * US : 20000 * US;
}

static void begin_step(struct rank *rank, int64_t step)
{
    rank_push(rank);
    rank_push(rank);
    rank_think(rank, batch_ns(rank, step));
    rank_pop(rank, "next batch");
    rank_push(rank);
    rank_copy(rank, 50331648, COPY_HOST_TO_DEVICE);
    rank_copy(rank, 65536, COPY_HOST_TO_DEVICE);
    rank_pop(rank, "copy to device");

    rank_push(rank);
    for (int64_t layer = 0; layer < MODEL_LAYERS; layer++) {
        rank_push(rank);
        for (size_t i = 0; i < LAYER_BLOCKS; i++)
            rank_run_block(rank, &model_forward[i]);
        rank_pop(rank, short_text_of("layer %lld", (long long)layer).text);
    }
    rank_run_block(rank, &model_head);
    rank_pop(rank, "forward");
    rank_push(rank);
    rank->tid += AUTOGRAD_TID;
}

static void reduce_gradients(struct run_state *run)
{
    int64_t starts_ns[DEMO_MOST_RANKS] = {0};
    int64_t last_ns = 0;
    for (size_t i = 0; i < run->ranks.count; i++) {
        struct rank *rank = &run->ranks.at[i];
        rank_run_block(rank, &model_backward);
        rank_push(rank);
        rank_push(rank);
        rank_think(rank, 60 * US);
        rank_call(rank, "cuLaunchKernelEx", 0);
        rank_pop_in(rank, NCCL_DOMAIN, "ncclAllReduce", "{\"" MESSAGE_SIZE_ENTRY "\":201326592}");
        rank_pop(rank, "nccl:all_reduce");
        starts_ns[i] = MAX(MAX(rank->host_ns, rank->compute_ns), rank->nccl_ns) + 5 * US;
        last_ns = MAX(last_ns, starts_ns[i]);
    }
    int64_t end_ns = last_ns + rank_about(run->ranks.at, model_all_reduce.us * US);
    for (size_t i = 0; i < run->ranks.count; i++) {
        struct rank *rank = &run->ranks.at[i];
        rank->nccl_ns = end_ns + (run->demo.ranks ? nrand48(run->random) % (12 * US) : 0);
        rank_add_kernel(rank, &model_all_reduce, NCCL_STREAM,
                        (struct span){starts_ns[i], rank->nccl_ns});
    }
}

static void end_step(struct rank *rank, int64_t step)
{
    rank->tid = rank_main_tid(rank);
    rank_call(rank, "cudaStreamWaitEvent_v3020", 0);
    rank->compute_ns = MAX(rank->compute_ns, rank->nccl_ns);
    rank_pop(rank, "backward");
    rank_run_block(rank, &model_optimizer);

    rank_push(rank);
    rank_call(rank, "cudaMemsetAsync_v3020", 0);
    struct span span = rank_enqueue(rank, 420 * US);
    writer_row(rank->writer, WRITE_MEMSET, NULL, span.start_ns - rank->zero_ns,
               span.end_ns - rank->zero_ns, rank->gpu, COMPUTE_STREAM, rank->correlation,
               rank_global_pid(rank), 1208000000);
    rank_pop(rank, "zero_grad");

    const struct demo *demo = &rank->run->demo;
    if (demo->ranks || (step + 1) % STEPS_A_LOG == 0 || step + 1 == demo->steps)
        rank_read_loss(rank);
    rank_pop(rank, short_text_of("step %lld", (long long)step).text);
    rank_think(rank, 150 * US);
}

static void data_parallel_step(struct run_state *run, int64_t step)
{
    vec_each (rank, &run->ranks)
        begin_step(rank, step);
    for (int layer = 0; layer < MODEL_LAYERS; layer++)
        reduce_gradients(run);
    vec_each (rank, &run->ranks)
        end_step(rank, step);
}

/* Its capture begins at its own moment, which its host's clock gets wrong by a few milliseconds. */
static void place_in_job(struct rank *rank)
{
    int64_t host = rank->number / RANKS_ON_A_HOST;
    struct short_text name = short_text_of("simulated-host-%lld", (long long)host);
    struct short_text variables = short_text_of(
        "RANK=%lld;WORLD_SIZE=%lld", (long long)rank->number, (long long)rank->run->demo.ranks);
    rank->gpu = rank->number % RANKS_ON_A_HOST;
    rank->zero_ns = (rank->number * 53 % 152) * 1000 * US;
    rank->host_ns = (160000 + 30 * rank->gpu) * US;
    writer_row(rank->writer, WRITE_START_TIME, NULL,
               INT64_C(1790000000) * SECOND_NS + rank->zero_ns + (host * 7300 % 19000) * US);
    writer_add(rank->writer, WRITE_SYSTEM, NULL, 0, "Hostname", name.text);
    writer_add(rank->writer, WRITE_SYSTEM, NULL, 0, "DeviceEnvironment", variables.text);
}

static void begin_rank(struct run_state *run, int64_t number)
{
    struct writer *writer = run->writers.at[run->demo.ranks ? number : 0];
    struct rank *rank = &run->ranks.at[number];
    *rank = (struct rank){.run = run,
                          .writer = writer,
                          .number = number,
                          .gpu = number,
                          .kernel_percent = 100,
                          .host_ns = (2000 + 300 * number) * US};
    if (run->demo.ranks)
        place_in_job(rank);
    rank->tid = rank_main_tid(rank);
    writer_row(writer, WRITE_GPU, "Simulated GPU", rank->gpu);
    writer_row(writer, WRITE_PROCESS, "python", rank_global_pid(rank), FIRST_PID + number);
    writer_row(writer, WRITE_CUDA_DEVICE, NULL, FIRST_PID + number, rank->gpu, rank->gpu);
    writer_row(writer, WRITE_THREAD, NULL, rank->tid, writer_string(writer, "python"));
    writer_row(writer, WRITE_NVTX, "NCCL", rank->host_ns - rank->zero_ns, WRITE_NULL, TYPE_DOMAIN,
               rank->tid, NCCL_DOMAIN);
}

char *demo_rank_path(const char *folder, int64_t rank)
{
    return memory_format("%s/rank%lld.sqlite", folder, (long long)rank);
}

static void simulate(struct run_state *run, struct progress *progress)
{
    vec_zeroed(&run->ranks, run->demo.ranks ? (size_t)run->demo.ranks : PAIR);
    vec_each (writer, &run->writers) {
        writer_add(*writer, WRITE_METADATA, NULL, 0, "EXPORT_PRODUCT_NAME", DEMO_PRODUCT_NAME);
        writer_add(*writer, WRITE_METADATA, NULL, 0, "EXPORT_SCHEMA_VERSION", "3.20.2");
    }
    for (size_t number = 0; number < run->ranks.count; number++)
        begin_rank(run, (int64_t)number);

    progress_begin(progress, "simulating", run->demo.steps);
    for (int64_t step = 0; step < run->demo.steps && !progress_cancelled(progress); step++) {
        run->slowdown = step == 0 ? 3 : 1;
        if (demo_splits_model(&run->demo))
            model_parallel_step(run, step);
        else
            data_parallel_step(run, step);
        progress_advance(progress, 1);
    }
    for (size_t i = 0; i < run->writers.count; i++)
        writer_row(run->writers.at[i], WRITE_CAPTURE, NULL,
                   run->ranks.at[i].host_ns - run->ranks.at[i].zero_ns + 2000 * US);
    vec_free(&run->ranks);
}

bool demo_write(const char *path, struct demo demo, struct progress *progress, struct error *error)
{
    struct run_state run = {.random = {2, demo.is_tuned, 26}, .demo = demo};
    bool written = true;
    for (int64_t i = 0; written && i < MAX(demo.ranks, 1); i++) {
        char *own = demo.ranks ? demo_rank_path(path, i) : memory_text(path);
        struct writer *writer = writer_open(own, error);
        written = writer != NULL;
        if (written)
            vec_push(&run.writers, writer);
        free(own);
    }
    if (written)
        simulate(&run, progress);
    if (progress_cancelled(progress))
        written = error_cancelled(error);
    vec_each (writer, &run.writers)
        written = writer_close(*writer, written, error);
    vec_free(&run.writers);
    return written;
}
