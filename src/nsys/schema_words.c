#include "schema_words.h"

#include <strings.h>

#include "base/text.h"

#define KERNELS "CUPTI_ACTIVITY_KIND_KERNEL"
#define CALLS "CUPTI_ACTIVITY_KIND_RUNTIME"
#define COPIES "CUPTI_ACTIVITY_KIND_MEMCPY"

const char *schema_table_description(const char *table)
{
    /* Each is the start of a name. */
    static const char *const descriptions[][2] = {
        {KERNELS, "Each kernel that ran, with its stream and launch configuration."},
        {CALLS, "Each CUDA runtime or driver call, on its thread."},
        {COPIES, "Each copy that a GPU made."},
        {"CUPTI_ACTIVITY_KIND_MEMSET", "Each memset that a GPU made."},
        {"CUPTI_ACTIVITY_KIND_SYNCHRONIZATION",
         "Waits for a stream, an event or a context. These are not GPU work."},
        {"CUPTI_ACTIVITY_KIND_GRAPH_TRACE", "CUDA graphs that were traced whole."},
        {"CUPTI_ACTIVITY_KIND_OVERHEAD", "Time in the driver or in CUPTI, such as lazy loading."},
        {"CUPTI_ACTIVITY_KIND_CUDA_EVENT", "CUDA events that were recorded."},
        {"NVTX_EVENTS", "NVTX ranges and marks, and the rows that name domains."},
        {"StringIds", "The text of every name that other tables give by number."},
        {"OSRT_API", "Calls into the C library and pthreads."},
        {"PROFILER_OVERHEAD", "What the profiler itself did, by thread."},
        {"ThreadNames", "The names of threads."},
        {"PROCESSES", "The machine's processes."},
        {"TARGET_INFO_GPU_METRICS", "The names of the sampled GPU counters."},
        {"TARGET_INFO_GPU", "The machine's GPUs, used or not."},
        {"TARGET_INFO_CUDA_DEVICE", "Which GPU each process means by each device number."},
        {"TARGET_INFO_SESSION_START_TIME", "The wall clock at time 0."},
        {"TARGET_INFO_SYSTEM_ENV", "The machine. May hold its name and environment variables."},
        {"TARGET_INFO_", "Facts about the machine or its CUDA contexts."},
        {"GPU_METRICS", "Samples of the GPUs' hardware counters."},
        {"MPI_", "MPI calls, ranks or communicators."},
        {"ANALYSIS_DETAILS", "How long the capture lasted."},
        {"DIAGNOSTIC_EVENT", "The profiler's own messages and warnings."},
        {"META_DATA_CAPTURE", "The capture's options. May hold the command line and environment."},
        {"META_DATA_EXPORT", "The exporter and its options."},
        {"EXPORT_META_DATA", "The exporter and its options."},
        {"ENUM_", "Names for the numbers in another table's column."},
    };
    for (size_t i = 0; i < LENGTH(descriptions); i++)
        if (text_starts_with(table, descriptions[i][0]))
            return descriptions[i][1];
    return NULL;
}

const struct known_column *schema_known_column(const char *name)
{
    static const struct known_column columns[] = {
        {"start", "When it began, in nanoseconds from the start of the capture.", NULL, NULL},
        {"end", "When it ended, on the same clock.", NULL, NULL},
        {"globalTid", "The thread in the low 24 bits, and its process in the next 24.",
         "ThreadNames", "globalTid"},
        {"globalPid", "The process, shifted left by 24 bits.", "PROCESSES", "globalPid"},
        {"correlationId", "Joins GPU work to its launch call, within one process only.", CALLS,
         "correlationId"},
        {"deviceId", "The GPU, as its process numbers it.", "TARGET_INFO_CUDA_DEVICE", "cudaId"},
        {"gpuId", "The GPU, as the machine numbers it.", "TARGET_INFO_GPU", "id"},
        {"contextId", "The CUDA context, within its process.", NULL, NULL},
        {"streamId", "The CUDA stream, within its process.", NULL, NULL},
        {"nameId", "Its name.", "StringIds", "id"},
        {"textId", "Its name, where that is a registered string.", "StringIds", "id"},
        {"text", "Its text.", NULL, NULL},
        {"demangledName", "The kernel's name with its templates and parameters.", "StringIds",
         "id"},
        {"shortName", "The kernel's name alone.", "StringIds", "id"},
        {"mangledName", "The kernel's symbol.", "StringIds", "id"},
        {"eventType", "For NVTX: 59 push/pop range, 60 start/end range, 34 mark, 75 domain.", NULL,
         NULL},
        {"domainId", "The NVTX domain, within its process; 0 is the default.", NULL, NULL},
        {"bytes", "The size.", NULL, NULL},
        {"copyKind", "1 host to device, 2 device to host, 8 device to device, 10 peer to peer.",
         NULL, NULL},
        {"srcKind", "The source: 0 pageable, 1 pinned, 2 device, 4 managed.", NULL, NULL},
        {"dstKind", "The target: 0 pageable, 1 pinned, 2 device, 4 managed.", NULL, NULL},
        {"returnValue", "What the call returned.", NULL, NULL},
        {"registersPerThread", "The registers that each thread uses.", NULL, NULL},
        {"staticSharedMemory", "Bytes of shared memory that the kernel declares.", NULL, NULL},
        {"dynamicSharedMemory", "Bytes of shared memory that the launch asks for.", NULL, NULL},
        {"gridX", "Blocks along x.", NULL, NULL},
        {"gridY", "Blocks along y.", NULL, NULL},
        {"gridZ", "Blocks along z.", NULL, NULL},
        {"blockX", "A block's threads along x.", NULL, NULL},
        {"blockY", "A block's threads along y.", NULL, NULL},
        {"blockZ", "A block's threads along z.", NULL, NULL},
    };
    for (size_t i = 0; i < LENGTH(columns); i++)
        if (!strcasecmp(columns[i].name, name))
            return &columns[i];
    return NULL;
}

#define TIME_BY_NAME(table, name)                                                             \
    "SELECT s.value AS name, count(*) AS count, sum(e.end - e.start) AS total_ns FROM " table \
    " e JOIN StringIds s ON s.id = e." name " GROUP BY 1 ORDER BY total_ns DESC LIMIT 20"

const struct schema_example schema_examples[] = {
    {"the kernels that take most time", KERNELS, TIME_BY_NAME(KERNELS, "shortName")},
    {"each stream's kernels", KERNELS,
     "SELECT (globalPid >> 24) & 0xFFFFFF AS pid, deviceId, streamId, count(*) AS kernels, sum(end "
     "- start) AS total_ns FROM " KERNELS " GROUP BY 1, 2, 3 ORDER BY total_ns DESC"},
    {"the longest kernels, with their launch calls", KERNELS,
     "SELECT s.value AS name, k.start, k.end - k.start AS duration_ns, r.start AS launched FROM "
     "(SELECT * FROM " KERNELS " ORDER BY end - start DESC LIMIT 20) k JOIN StringIds s ON s.id = "
     "k.shortName LEFT JOIN " CALLS
     " r ON r.correlationId = k.correlationId AND r.globalTid >> 24 = k.globalPid >> 24"},
    {"the CUDA calls that take most time", CALLS, TIME_BY_NAME(CALLS, "nameId")},
    {"copies by direction and kind of memory", COPIES,
     "SELECT copyKind, srcKind, dstKind, count(*) AS copies, sum(bytes) AS bytes, sum(end - start) "
     "AS total_ns FROM " COPIES " GROUP BY 1, 2, 3"},
    {"the longest NVTX ranges", "NVTX_EVENTS",
     "SELECT coalesce(s.value, e.text) AS name, e.start, e.end - e.start AS duration_ns FROM "
     "NVTX_EVENTS e LEFT JOIN StringIds s "
     "ON s.id = e.textId WHERE e.eventType IN (59, 60) ORDER BY duration_ns DESC LIMIT 20"},
    {"the OS calls that take most time", "OSRT_API", TIME_BY_NAME("OSRT_API", "nameId")},
    {"what the profiler cost", "PROFILER_OVERHEAD", TIME_BY_NAME("PROFILER_OVERHEAD", "nameId")},
    {"the profiler's warnings", "DIAGNOSTIC_EVENT",
     "SELECT severity, text FROM DIAGNOSTIC_EVENT WHERE severity IN (2, 3)"},
    {"the machine's GPUs", "TARGET_INFO_GPU",
     "SELECT name, count(*) AS count FROM TARGET_INFO_GPU GROUP BY name"},
    {0},
};
