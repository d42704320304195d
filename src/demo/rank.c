#include "rank.h"

#include "nsys/nvtx_types.h"
#include "trace/event_class.h"

int64_t rank_about(struct rank *rank, int64_t ns)
{
    return ns + (int64_t)((erand48(rank->run->random) - 0.5) * 0.08 * (double)ns);
}

void rank_think(struct rank *rank, int64_t ns)
{
    rank->host_ns += rank_about(rank, ns * rank->run->slowdown);
}

int64_t rank_global_pid(const struct rank *rank)
{
    return INT64_C(1) << 48 | (FIRST_PID + rank->number) << 24;
}

int64_t rank_main_tid(const struct rank *rank)
{
    return rank_global_pid(rank) | (FIRST_PID + rank->number);
}

void rank_push(struct rank *rank)
{
    rank_think(rank, 2 * US);
    rank->open_ns[rank->depth++] = rank->host_ns;
    rank_think(rank, 3 * US);
}

void rank_pop_in(struct rank *rank, int64_t domain, const char *name, const char *payload)
{
    rank_think(rank, 2 * US);
    rank->depth--;
    const int64_t row[] = {rank->open_ns[rank->depth] - rank->zero_ns,
                           rank->host_ns - rank->zero_ns, TYPE_PUSH_POP, rank->tid, domain};
    writer_add(rank->writer, WRITE_NVTX, row, LENGTH(row), name, payload);
}

void rank_pop(struct rank *rank, const char *name)
{
    rank_pop_in(rank, 0, name, NULL);
}

void rank_call(struct rank *rank, const char *name, int64_t until_ns)
{
    struct writer *writer = rank->writer;
    int64_t start_ns = rank->host_ns;
    rank->host_ns = MAX(rank->host_ns, until_ns) + rank_about(rank, 9 * US);
    rank->correlation++;
    writer_row(writer, WRITE_CALL, NULL, start_ns - rank->zero_ns, rank->host_ns - rank->zero_ns,
               rank->tid, rank->correlation, writer_string(writer, name));
}

struct span rank_enqueue(struct rank *rank, int64_t ns)
{
    int64_t start_ns = MAX(rank->host_ns + 4 * US, rank->compute_ns + 2 * US);
    rank->compute_ns = start_ns + rank_about(rank, ns);
    return (struct span){start_ns, rank->compute_ns};
}

void rank_add_kernel(struct rank *rank, const struct kernel *kernel, int64_t stream,
                     struct span span)
{
    struct writer *writer = rank->writer;
    int64_t full = writer_string(writer, kernel->full ? kernel->full : kernel->base);
    int64_t base = writer_string(writer, kernel->base);
    writer_row(writer, WRITE_KERNEL, NULL, span.start_ns - rank->zero_ns,
               span.end_ns - rank->zero_ns, rank->gpu, stream, rank->correlation,
               rank_global_pid(rank), full, base, kernel->grid[0], kernel->grid[1], kernel->block,
               kernel->registers, kernel->shared);
}

void rank_run_block(struct rank *rank, const struct block *block)
{
    if (block->name)
        rank_push(rank);
    for (size_t i = 0; i < LENGTH(block->operations) && block->operations[i].name; i++) {
        const struct operation *operation = &block->operations[i];
        rank_push(rank);
        for (size_t k = 0; k < LENGTH(operation->kernels) && operation->kernels[k].base; k++) {
            rank_think(rank, 330 * US);
            rank_call(rank, "cudaLaunchKernel_v7000", 0);
            rank_add_kernel(
                rank, &operation->kernels[k], COMPUTE_STREAM,
                rank_enqueue(rank, operation->kernels[k].us * rank->kernel_percent * US / 100));
        }
        rank_pop(rank, operation->name);
        rank_think(rank, 40 * US);
    }
    if (block->name)
        rank_pop(rank, block->name);
}

void rank_copy(struct rank *rank, int64_t bytes, int64_t direction)
{
    bool up = direction == COPY_HOST_TO_DEVICE;
    rank_call(rank, "cudaMemcpyAsync_v3020", 0);
    struct span span = rank_enqueue(rank, 2 * US + bytes / 24); /* 24 GB/s */
    writer_row(rank->writer, WRITE_COPY, NULL, span.start_ns - rank->zero_ns,
               span.end_ns - rank->zero_ns, rank->gpu, COMPUTE_STREAM, rank->correlation,
               rank_global_pid(rank), bytes, direction, up ? MEMORY_PINNED : MEMORY_DEVICE,
               up ? MEMORY_DEVICE : MEMORY_PINNED);
}

void rank_read_loss(struct rank *rank)
{
    rank_push(rank);
    rank_copy(rank, 4, COPY_DEVICE_TO_HOST);
    rank_call(rank, "cudaStreamSynchronize_v3020", rank->compute_ns);
    rank_pop(rank, "loss.item");
}
