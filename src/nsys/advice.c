#include "advice.h"

/* The first nsys that is known to have all the options of `current`. */
enum { CURRENT_YEAR = 2025, CURRENT_RELEASE = 3 };

/* Every nsys since 2020.4 has these options, and `nsyscope profile` fits its own to the nsys. */
#define EVENTS_OF_ANY_NSYS                                                          \
    [EVENT_KERNEL] = "record them with nsys profile -t cuda,nvtx",                  \
    [EVENT_CALL] = "add cuda to the list of nsys profile -t",                       \
    [EVENT_OS] = "add osrt to the list of nsys profile -t",                         \
    [EVENT_MPI] = "add mpi to the list of nsys profile -t",                         \
    [EVENT_OVERHEAD] = "add cuda to the list of nsys profile -t",                   \
    [EVENT_CPU] = ("nsyscope profile --samples records them, as does nsys profile " \
                   "--cpuctxsw=process-tree"),                                      \
    [EVENT_PYTHON] = "nsys records none; PyTorch's profiler does, with with_stack=True"

/* An nsys that traces a graph whole has the option for its nodes. */
#define OF_ANY_NSYS                                                                               \
    .shapes = "they are read from a trace of PyTorch's profiler with record_shapes=True",         \
    .graph_kernels = "nsys profile --cuda-graph-trace node records their kernels",                \
    .graph_nodes_option = "--cuda-graph-trace=node",                                              \
    .os_waits = "nsys profile -t cuda,nvtx,osrt records them",                                    \
    .memory_caveat = "these are CUDA's allocations during the capture; under a caching "          \
                     "allocator, as in PyTorch, they are the memory that it reserves, and not "   \
                     "what tensors use",                                                          \
    .memory = "nsyscope profile --memory records them, as does nsys profile "                     \
              "--cuda-memory-usage=true",                                                         \
    .cuda_command = "nsys profile -t cuda", .light_command = "nsys profile -t cuda,nvtx -s none", \
    .calls_option = "-t cuda,nvtx,osrt"

#define PAGE_FAULTS "--cuda-um-gpu-page-faults=true --cuda-um-cpu-page-faults=true"

static const struct recording_advice current = {
    OF_ANY_NSYS,
    .events = {EVENTS_OF_ANY_NSYS,
               [EVENT_RANGE] = ("record them with nsys profile -t cuda,nvtx (PyTorch: --pytorch "
                                "autograd-nvtx)"),
               [EVENT_GIL] = ("nsyscope profile --gil records them, as does python-gil in the "
                              "list of nsys profile -t")},
    .native_samples =
        "nsyscope profile --samples records them, as does nsys profile --sample=process-tree",
    .python_samples = "nsyscope profile --python records them, as does nsys profile "
                      "--python-sampling=true with nsys export --include-blobs=true",
    .backtraces = "nsyscope profile --backtraces records them, as does nsys profile "
                  "--sample=process-tree --cudabacktrace=all",
    .metrics = "nsyscope profile --metrics records them, as does nsys profile "
               "--gpu-metrics-devices cuda-visible",
    .message_sizes = "sizes need NCCL's own NVTX ranges, and nsys export --include-blobs=true",
    .page_faults = "nsys profile " PAGE_FAULTS " records the faults",
    .payloads_option = "nsys export --include-blobs=true",
    .whole_graphs_option = "--cuda-graph-trace=graph",
    .whole_stacks_option = "--nsys --samples-per-backtrace=1",
};

static const struct recording_advice older = {
    OF_ANY_NSYS,
    .events = {EVENTS_OF_ANY_NSYS,
               [EVENT_RANGE] = ("record them with nsys profile -t cuda,nvtx (PyTorch: run the "
                                "steps under torch.autograd.profiler.emit_nvtx())"),
               [EVENT_GIL] = "nsyscope profile --gil records them, with nsys 2024.1 or later"},
    .native_samples = "nsyscope profile --samples records them",
    .python_samples = "nsyscope profile --python records them, with nsys 2025.1 or later",
    .backtraces = "nsyscope profile --backtraces records them",
    .metrics = "nsyscope profile --metrics records them, with nsys 2022.4 or later",
    .message_sizes = "sizes need NCCL's own NVTX ranges; open the report with nsys 2025.1 or later "
                     "on PATH to have them exported",
    .page_faults = "nsys 2022.4 and later record the faults with " PAGE_FAULTS,
    .payloads_option = "nsys 2025.1 or later, and --include-blobs=true",
    .whole_graphs_option = "nsys 2022.4 or later and --cuda-graph-trace=graph",
    .whole_stacks_option = "nsys 2022.4 or later and --nsys --samples-per-backtrace=1",
};

const struct recording_advice *nsys_advice_for(const struct profile *profile)
{
    uint32_t exporter = profile->facts.exporter;
    char *rest = NULL;
    long year = strtol(exporter == NONE ? "" : profile_string(profile, exporter), &rest, 10);
    long release = *rest == '.' ? strtol(rest + 1, NULL, 10) : 0;
    bool is_current = year > CURRENT_YEAR || (year == CURRENT_YEAR && release >= CURRENT_RELEASE);
    return is_current || profile->facts.is_demo ? &current : &older;
}
