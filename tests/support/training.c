#include "support/training.h"

#include <unistd.h>

static void add_wait(struct fixture *fixture, enum event_kind kind, const char *name,
                     struct span span)
{
    fixture_add(fixture, kind,
                (struct fixture_row){.name = name, .start = span.start_ns, .end = span.end_ns});
}

static void add_upload(struct fixture *fixture, struct span span, int memory)
{
    int64_t id = 1000000 + span.start_ns / US(1);
    add_call(fixture, .name = "cudaMemcpyAsync", .start = span.start_ns - US(2),
             .end = span.start_ns - US(1), .correlation = id);
    add_copy(fixture, .start = span.start_ns, .end = span.end_ns, .correlation = id,
             .type = COPY_HOST_TO_DEVICE, .bytes = 1 << 20);
    fixture_sql(fixture, "UPDATE CUPTI_ACTIVITY_KIND_MEMCPY SET srcKind = %d, dstKind = %d", memory,
                MEMORY_DEVICE);
}

/* It fills the end of a step, after the kernels, which began at `begin_ns`. */
static void add_fault(struct fixture *fixture, enum fault fault, int64_t begin_ns, struct span span)
{
    switch (fault) {
    case FAULT_LOADER:
        add_wait(fixture, EVENT_RANGE, "data loader", span);
        break;
    case FAULT_TINY_KERNELS:
        for (int64_t ns = span.start_ns + US(10); ns + US(10) < span.end_ns; ns += US(10))
            add_launch(fixture, ns - US(1), .name = "tiny", .start = ns, .end = ns + US(2));
        break;
    case FAULT_SYNC:
        add_wait(fixture, EVENT_CALL, "cudaStreamSynchronize",
                 (struct span){begin_ns + US(20), span.start_ns + US(1)});
        break;
    case FAULT_BLOCKING_COPY:
        add_call(fixture, .name = "cudaMemcpy", .start = span.start_ns, .end = span.end_ns,
                 .correlation = 1000000 + begin_ns / US(1));
        add_copy(fixture, .start = span.start_ns, .end = span.start_ns + US(2),
                 .correlation = 1000000 + begin_ns / US(1), .type = COPY_HOST_TO_DEVICE);
        fixture_sql(fixture, "UPDATE CUPTI_ACTIVITY_KIND_MEMCPY SET srcKind = %d, dstKind = %d",
                    MEMORY_PINNED, MEMORY_DEVICE);
        break;
    case FAULT_PAGEABLE:
    case FAULT_COPIES:
        add_upload(fixture, span, fault == FAULT_COPIES ? MEMORY_PINNED : MEMORY_PAGEABLE);
        break;
    case FAULT_ALLOCATION:
    case FAULT_LOADING:
        add_wait(fixture, EVENT_CALL, fault == FAULT_LOADING ? "cuModuleLoadData" : "cudaMalloc",
                 span);
        break;
    case FAULT_PROFILER:
        add_wait(fixture, EVENT_OVERHEAD, "CUDA profiling data flush", span);
        break;
    case FAULT_NCCL:
        add_launch(fixture, begin_ns + US(9), .name = "ncclDevKernel_AllReduce_Sum_f32_RING_LL",
                   .start = span.start_ns, .end = span.end_ns, .stream = 21);
        break;
    case FAULT_UNEXPLAINED:
        add_kernel(fixture, .name = "orphan", .start = span.end_ns - US(11), .end = span.end_ns);
        break;
    case FAULT_KERNEL:
    case FAULT_IMBALANCE:
    case FAULT_OUTLIER:
        add_launch(fixture, begin_ns + US(9), .name = fault == FAULT_KERNEL ? "forward" : "extra",
                   .start = span.start_ns, .end = span.end_ns);
        break;
    default:
        break;
    }
}

void training_write(const char *path, struct training training)
{
    static const char *const names[] = {"forward", "backward", "update"};
    struct random random = random_seeded(training.seed);
    struct fixture fixture;
    int64_t now_ns = US(100);
    unlink(path);
    fixture_open(&fixture, path);
    for (int step = 0; step < (training.steps ? training.steps : 20); step++) {
        int64_t begin_ns = now_ns;
        now_ns += US(5);
        for (int64_t i = 0; i < (int64_t)LENGTH(names); i++) {
            double noise = training.noise * (double)random_between(&random, -1000, 1000) / 1000;
            int64_t end_ns = now_ns + number_rounded(3e6 * (1 + training.slowdown) * (1 + noise));
            for (int64_t gpu = 0; gpu <= (training.fault == FAULT_IMBALANCE); gpu++)
                add_launch(&fixture, begin_ns + US(1 + i) + 10 * gpu, .name = names[i],
                           .start = now_ns, .end = end_ns, .device = gpu);
            now_ns = end_ns;
        }
        if (training.fault && (training.fault != FAULT_OUTLIER || step == 12)) {
            add_fault(&fixture, training.fault, begin_ns,
                      (struct span){now_ns, now_ns + US(training.fault_us)});
            now_ns += US(training.fault_us);
        }
        add_range(&fixture, .name = kept(memory_format("step %d", step)), .start = begin_ns,
                  .end = now_ns);
        now_ns += US(1);
    }
    fixture_close(&fixture);
}

void stand_in_for_profiler(void)
{
    /* Unlike dash, bash leaves blocked signals blocked, as nsys does. */
    stand_in_for_nsys("[ \"$BASH\" ] || exec bash \"$0\" \"$@\"\n"
                      "verb=$1\n"
                      "[ \"$verb\" = --version ] && { echo version 2031.1; exit 0; }\n"
                      "[ \"$2\" = --help ] && { cat \"$HOME/$verb.help\"; exit; }\n"
                      "for last; do :; done\n"
                      "while [ \"$1\" != --output ] && [ \"$1\" != -o ]; do shift; done\n"
                      "out=$2; shift 2\n"
                      "[ \"$verb\" = export ] && { [ ! -e \"$HOME/no-export\" ] && cat \"$last\" "
                      ">\"$out\"; exit; }\n"
                      "echo $$ >\"$HOME/nsys.pid\"\n"
                      "trap 'kill -INT -$program' INT; trap 'kill -TERM -$program' TERM\n"
                      "setsid env --default-signal \"$@\" & program=$!\n"
                      "wait $program; status=$?\n"
                      "while kill -0 $program 2>/dev/null; do wait $program; status=$?; done\n"
                      "trap 'exit 0' INT TERM\n"
                      ": >\"$HOME/writing\"\n"
                      "while [ -e \"$HOME/slow\" ]; do sleep 0.05; done\n"
                      "for file in captured captured.*; do\n"
                      "  suffix=${file#captured}\n"
                      "  case $suffix in *.qdstrm) ;; *) suffix=$suffix.nsys-rep ;; esac\n"
                      "  [ -e \"$file\" ] && chmod 664 \"$file\" && mv \"$file\" \"$out$suffix\"\n"
                      "done\n"
                      "exit $status");
}

const char *faults_in(const json_t *diagnosis)
{
    struct buffer rules = {0};
    for (size_t i = 0; i < rows_in(diagnosis); i++) {
        const char *rule = text_at(row_at(diagnosis, i), "rule");
        if (strcmp(rule, "compute-bound") != 0) {
            buffer_separate(&rules, ", ");
            buffer_add(&rules, rule);
        }
    }
    return kept(buffer_take(&rules));
}
