/*
 * Each rank has a host clock and a clock for each stream. The host runs steps ahead of the GPU, as
 * it does in PyTorch, until it reads the loss; and the backward pass comes from a thread without a
 * name. Ranks go through a step together, since an all-reduce ends for all of them only after the
 * last has begun.
 */
#include "demo/demo.h"

#include "base/duration.h"
#include "base/vec.h"
#include "nsys/nvtx_types.h"
#include "nsys/writer.h"
#include "trace/event_class.h"

enum { PAIR = 2, RANKS_ON_A_HOST = 4 };
enum { LAYERS = 6, FIRST_PID = 4127, AUTOGRAD_TID = 40, NCCL_DOMAIN = 1, DEEPEST = 8 };
enum { STEPS_A_LOG = 4 }; /* a job reads its loss in every step */
enum { COMPUTE_STREAM = 7, NCCL_STREAM = 21 };

#define US MICROSECOND_NS

struct kernel {
    const char *base;
    const char *full; /* NULL where it is the same */
    int64_t us;
    int64_t grid[2];
    int64_t block;
    int64_t registers;
    int64_t shared;
};

#define GEMM(name, us, x, y)                                       \
    {                                                              \
        "sm90_gemm_bf16_" name, NULL, us, {x, y}, 384, 168, 196608 \
    }
#define POINTWISE(functor, us)                                                            \
    {                                                                                     \
        "vectorized_elementwise_kernel",                                                  \
            "void at::native::vectorized_elementwise_kernel<(int)4, at::native::" functor \
            "<c10::BFloat16>, std::array<char *, (unsigned long)3>>(int, T2, T3)",        \
            us, {16384, 1}, 128, 26, 0                                                    \
    }
#define NAMED(space, base, us, x, block, shared)                                                \
    {                                                                                           \
        base, "void " space "::" base "<c10::BFloat16, float>(const T1 *, T1 *, int, int)", us, \
            {x, 1}, block, 64, shared                                                           \
    }

struct operation {
    const char *name;
    struct kernel kernels[3];
};

struct block {
    const char *name;
    struct operation operations[5];
};

static const struct block forward[] = {
    {"attention",
     {{"aten::layer_norm", {NAMED("at::native", "layer_norm_kernel", 90, 8192, 128, 24)}},
      {"aten::linear", {GEMM("128x256x64_tn", 820, 64, 48)}},
      {"aten::scaled_dot_product_attention",
       {NAMED("flash", "flash_fwd_kernel", 1350, 2048, 256, 98304)}},
      {"aten::linear", {GEMM("128x128x64_tn", 310, 64, 32)}},
      {"aten::add", {POINTWISE("CUDAFunctor_add", 55)}}}},
    {"mlp",
     {{"aten::layer_norm", {NAMED("at::native", "layer_norm_kernel", 90, 8192, 128, 24)}},
      {"aten::linear", {GEMM("128x256x64_tn", 1080, 64, 64)}},
      {"aten::gelu", {POINTWISE("GeluFunctor", 190)}},
      {"aten::linear", {GEMM("256x128x64_tn", 1040, 32, 32)}},
      {"aten::add", {POINTWISE("CUDAFunctor_add", 55)}}}},
};

static const struct block backward = {
    NULL,
    {{"MlpBackward",
      {GEMM("256x128x64_nn", 2100, 32, 32), POINTWISE("GeluBackwardFunctor", 260),
       GEMM("128x256x64_nt", 2150, 64, 64)}},
     {"LayerNormBackward", {NAMED("at::native", "layer_norm_grad_kernel", 170, 8192, 128, 24)}},
     {"AttentionBackward",
      {GEMM("128x128x64_nn", 620, 64, 32),
       NAMED("flash", "flash_bwd_kernel", 3100, 2048, 256, 163840),
       GEMM("128x256x64_nt", 1600, 64, 48)}},
     {"LayerNormBackward", {NAMED("at::native", "layer_norm_grad_kernel", 170, 8192, 128, 24)}}},
};

static const struct block head = {
    "loss",
    {{"aten::linear", {GEMM("128x256x64_tn", 2300, 64, 196)}},
     {"aten::cross_entropy_loss",
      {NAMED("at::native", "softmax_forward_kernel", 640, 8192, 1024, 128),
       NAMED("at::native", "nll_loss_kernel", 20, 1, 32, 256)}}},
};

static const struct block optimizer = {
    "optimizer",
    {{"clip_grad_norm",
      {NAMED("at::native", "l2_norm_kernel", 480, 320, 512, 2048), POINTWISE("MulFunctor", 390)}},
     {"AdamW.step",
      {NAMED("at::native", "fused_adam_kernel", 1450, 320, 512, 0),
       NAMED("at::native", "fused_adam_kernel", 1450, 320, 512, 0),
       NAMED("at::native", "fused_adam_kernel", 900, 200, 512, 0)}}},
};

static const struct kernel all_reduce = {
    "ncclDevKernel_AllReduce_Sum_bf16_RING_LL",
    "ncclDevKernel_AllReduce_Sum_bf16_RING_LL(ncclDevKernelArgsStorage<(unsigned long)4096>)",
    4300,
    {24, 1},
    544,
    96,
    82240};

struct rank {
    struct run_state *run;
    struct writer *writer;
    int64_t number;
    int64_t gpu;
    int64_t zero_ns; /* when its file's clock begins */
    int64_t tid;     /* of the thread that is running */
    int64_t host_ns;
    int64_t compute_ns; /* when each stream is free */
    int64_t nccl_ns;
    int64_t correlation;
    int64_t open_ns[DEEPEST];
    size_t depth;
};

struct run_state {
    VEC(struct writer *) writers;
    VEC(struct rank) ranks;
    unsigned short random[3];
    struct demo demo;
    int64_t slowdown; /* of the host, while it warms up */
};

/* Within 4% of `ns`. */
static int64_t about(struct rank *rank, int64_t ns)
{
    return ns + (int64_t)((erand48(rank->run->random) - 0.5) * 0.08 * (double)ns);
}

static void think(struct rank *rank, int64_t ns)
{
    rank->host_ns += about(rank, ns * rank->run->slowdown);
}

static int64_t global_pid(const struct rank *rank)
{
    return INT64_C(1) << 48 | (FIRST_PID + rank->number) << 24;
}

static int64_t main_tid(const struct rank *rank)
{
    return global_pid(rank) | (FIRST_PID + rank->number);
}

static void push(struct rank *rank)
{
    think(rank, 2 * US);
    rank->open_ns[rank->depth++] = rank->host_ns;
    think(rank, 3 * US);
}

static void pop_in(struct rank *rank, int64_t domain, const char *name, const char *payload)
{
    think(rank, 2 * US);
    rank->depth--;
    const int64_t row[] = {rank->open_ns[rank->depth] - rank->zero_ns,
                           rank->host_ns - rank->zero_ns, TYPE_PUSH_POP, rank->tid, domain};
    writer_add(rank->writer, WRITE_NVTX, row, LENGTH(row), name, payload);
}

static void pop(struct rank *rank, const char *name)
{
    pop_in(rank, 0, name, NULL);
}

/* A call that returns no sooner than `until_ns`. */
static void call(struct rank *rank, const char *name, int64_t until_ns)
{
    struct writer *writer = rank->writer;
    int64_t start_ns = rank->host_ns;
    rank->host_ns = MAX(rank->host_ns, until_ns) + about(rank, 9 * US);
    rank->correlation++;
    writer_row(writer, WRITE_CALL, NULL, start_ns - rank->zero_ns, rank->host_ns - rank->zero_ns,
               rank->tid, rank->correlation, writer_string(writer, name));
}

/* When the work that was just launched runs on the compute stream. */
static struct span enqueue(struct rank *rank, int64_t ns)
{
    int64_t start_ns = MAX(rank->host_ns + 4 * US, rank->compute_ns + 2 * US);
    rank->compute_ns = start_ns + about(rank, ns);
    return (struct span){start_ns, rank->compute_ns};
}

static void add_kernel(struct rank *rank, const struct kernel *kernel, int64_t stream,
                       struct span span)
{
    struct writer *writer = rank->writer;
    int64_t full = writer_string(writer, kernel->full ? kernel->full : kernel->base);
    int64_t base = writer_string(writer, kernel->base);
    writer_row(writer, WRITE_KERNEL, NULL, span.start_ns - rank->zero_ns,
               span.end_ns - rank->zero_ns, rank->gpu, stream, rank->correlation, global_pid(rank),
               full, base, kernel->grid[0], kernel->grid[1], kernel->block, kernel->registers,
               kernel->shared);
}

static void run_block(struct rank *rank, const struct block *block)
{
    if (block->name)
        push(rank);
    for (size_t i = 0; i < LENGTH(block->operations) && block->operations[i].name; i++) {
        const struct operation *operation = &block->operations[i];
        push(rank);
        for (size_t k = 0; k < LENGTH(operation->kernels) && operation->kernels[k].base; k++) {
            think(rank, 330 * US);
            call(rank, "cudaLaunchKernel_v7000", 0);
            add_kernel(rank, &operation->kernels[k], COMPUTE_STREAM,
                       enqueue(rank, operation->kernels[k].us * US));
        }
        pop(rank, operation->name);
        think(rank, 40 * US);
    }
    if (block->name)
        pop(rank, block->name);
}

static void copy(struct rank *rank, int64_t bytes, int64_t direction)
{
    bool up = direction == COPY_HOST_TO_DEVICE;
    call(rank, "cudaMemcpyAsync_v3020", 0);
    struct span span = enqueue(rank, 2 * US + bytes / 24); /* 24 GB/s */
    writer_row(rank->writer, WRITE_COPY, NULL, span.start_ns - rank->zero_ns,
               span.end_ns - rank->zero_ns, rank->gpu, COMPUTE_STREAM, rank->correlation,
               global_pid(rank), bytes, direction, up ? MEMORY_PINNED : MEMORY_DEVICE,
               up ? MEMORY_DEVICE : MEMORY_PINNED);
}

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
    push(rank);
    push(rank);
    think(rank, batch_ns(rank, step));
    pop(rank, "next batch");
    push(rank);
    copy(rank, 50331648, COPY_HOST_TO_DEVICE);
    copy(rank, 65536, COPY_HOST_TO_DEVICE);
    pop(rank, "copy to device");

    push(rank);
    for (int64_t layer = 0; layer < LAYERS; layer++) {
        push(rank);
        for (size_t i = 0; i < LENGTH(forward); i++)
            run_block(rank, &forward[i]);
        pop(rank, short_text_of("layer %lld", (long long)layer).text);
    }
    run_block(rank, &head);
    pop(rank, "forward");
    push(rank);
    rank->tid += AUTOGRAD_TID;
}

static void reduce_gradients(struct run_state *run)
{
    int64_t starts_ns[DEMO_MOST_RANKS] = {0};
    int64_t last_ns = 0;
    for (size_t i = 0; i < run->ranks.count; i++) {
        struct rank *rank = &run->ranks.at[i];
        run_block(rank, &backward);
        push(rank);
        push(rank);
        think(rank, 60 * US);
        call(rank, "cuLaunchKernelEx", 0);
        pop_in(rank, NCCL_DOMAIN, "ncclAllReduce", "{\"" MESSAGE_SIZE_ENTRY "\":201326592}");
        pop(rank, "nccl:all_reduce");
        starts_ns[i] = MAX(MAX(rank->host_ns, rank->compute_ns), rank->nccl_ns) + 5 * US;
        last_ns = MAX(last_ns, starts_ns[i]);
    }
    int64_t end_ns = last_ns + about(run->ranks.at, all_reduce.us * US);
    for (size_t i = 0; i < run->ranks.count; i++) {
        struct rank *rank = &run->ranks.at[i];
        rank->nccl_ns = end_ns + (run->demo.ranks ? nrand48(run->random) % (12 * US) : 0);
        add_kernel(rank, &all_reduce, NCCL_STREAM, (struct span){starts_ns[i], rank->nccl_ns});
    }
}

static void end_step(struct rank *rank, int64_t step)
{
    rank->tid = main_tid(rank);
    call(rank, "cudaStreamWaitEvent_v3020", 0);
    rank->compute_ns = MAX(rank->compute_ns, rank->nccl_ns);
    pop(rank, "backward");
    run_block(rank, &optimizer);

    push(rank);
    call(rank, "cudaMemsetAsync_v3020", 0);
    struct span span = enqueue(rank, 420 * US);
    writer_row(rank->writer, WRITE_MEMSET, NULL, span.start_ns - rank->zero_ns,
               span.end_ns - rank->zero_ns, rank->gpu, COMPUTE_STREAM, rank->correlation,
               global_pid(rank), 1208000000);
    pop(rank, "zero_grad");

    const struct demo *demo = &rank->run->demo;
    if (demo->ranks || (step + 1) % STEPS_A_LOG == 0 || step + 1 == demo->steps) {
        push(rank);
        copy(rank, 4, COPY_DEVICE_TO_HOST);
        call(rank, "cudaStreamSynchronize_v3020", rank->compute_ns);
        pop(rank, "loss.item");
    }
    pop(rank, short_text_of("step %lld", (long long)step).text);
    think(rank, 150 * US);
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
                          .host_ns = (2000 + 300 * number) * US};
    if (run->demo.ranks)
        place_in_job(rank);
    rank->tid = main_tid(rank);
    writer_row(writer, WRITE_GPU, "Simulated GPU", rank->gpu);
    writer_row(writer, WRITE_PROCESS, "python", global_pid(rank), FIRST_PID + number);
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
        vec_each (rank, &run->ranks)
            begin_step(rank, step);
        for (int layer = 0; layer < LAYERS; layer++)
            reduce_gradients(run);
        vec_each (rank, &run->ranks)
            end_step(rank, step);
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
