#include "support/sim.h"

#include <stdio.h>
#include <unistd.h>

void sim_open(struct sim *sim, const char *path)
{
    unlink(path);
    *sim = (struct sim){.now_ns = MS(1)};
    fixture_open(&sim->fixture, path);
}

void sim_close(struct sim *sim)
{
    fixture_close(&sim->fixture);
}

void sim_push(struct sim *sim, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *name = memory_vformat(format, arguments);
    va_end(arguments);
    snprintf(sim->open[sim->depth].name, sizeof sim->open->name, "%s", name);
    sim->open[sim->depth++].start_ns = sim->now_ns;
    sim->now_ns += US(1);
    free(name);
}

void sim_pop(struct sim *sim)
{
    sim->depth--;
    add_range(&sim->fixture, .name = sim->open[sim->depth].name,
              .start = sim->open[sim->depth].start_ns, .end = sim->now_ns + US(1), .tid = sim->tid);
    sim->now_ns += US(2);
}

void sim_call(struct sim *sim, const char *name, int64_t ns)
{
    add_call(&sim->fixture, .name = name, .start = sim->now_ns, .end = sim->now_ns + ns,
             .tid = sim->tid, .correlation = ++sim->correlation);
    sim->now_ns += ns + US(1);
}

static void launch(struct sim *sim, const char *call, enum event_kind kind, struct fixture_row row,
                   int64_t ns)
{
    sim_call(sim, call, US(4));
    row.start = MAX(sim->now_ns + US(2), sim->free_ns);
    row.end = sim->free_ns = row.start + ns;
    row.correlation = sim->correlation;
    fixture_add(&sim->fixture, kind, row);
}

void sim_kernel(struct sim *sim, const char *name, int64_t ns)
{
    launch(sim, "cudaLaunchKernel", EVENT_KERNEL, (struct fixture_row){.name = name}, ns);
}

void sim_copy(struct sim *sim, int direction, int64_t ns)
{
    launch(sim, "cudaMemcpyAsync", EVENT_COPY,
           (struct fixture_row){.type = direction, .bytes = 1 << 20}, ns);
}

void sim_graph(struct sim *sim, int64_t ns)
{
    launch(sim, "cudaGraphLaunch", EVENT_GRAPH, (struct fixture_row){0}, ns);
}

void sim_stage(struct sim *sim, const char *range, const char *kernel, int64_t ns)
{
    sim_push(sim, "%s", range);
    sim_kernel(sim, kernel, ns);
    sim_pop(sim);
}

void sim_sync(struct sim *sim)
{
    sim_call(sim, "cudaDeviceSynchronize", MAX(sim->free_ns - sim->now_ns, 0) + US(2));
}
