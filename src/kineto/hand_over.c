/* What can be done only at the end of a trace, as its header may follow its events. */
#include <xxhash.h>

#include "base/sort.h"
#include "reader.h"

/* A file is one process. */
enum { PROCESS = 0 };

#define HOUR_NS (3600 * SECOND_NS)

static int64_t integer_in(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static uint32_t small_in(const json_t *object, const char *key)
{
    return (uint32_t)CLAMP(integer_in(object, key), 0, INT32_MAX);
}

/* Of one multiprocessor. Only a cut records it, and else it goes by the compute capability. */
static uint32_t most_blocks(const json_t *device)
{
    static const uint32_t known[][2] = {{70, 32}, {75, 16}, {80, 32}, {86, 16},
                                        {87, 16}, {89, 24}, {90, 32}, {100, 32}};
    int64_t capability =
        small_in(device, "computeMajor") * INT64_C(10) + small_in(device, "computeMinor");
    uint32_t blocks = small_in(device, "maxBlocksPerMultiprocessor");
    for (size_t i = 0; !blocks && i < LENGTH(known); i++)
        blocks = known[i][0] == capability ? known[i][1] : 0;
    return blocks;
}

static void add_devices(struct reader *reader, const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        const char *name = json_string_value(json_object_get(entry, "name"));
        uint32_t warp = small_in(entry, "warpSize");
        vec_push(
            &reader->profile->devices,
            (struct device){
                .name = builder_string(reader->builder, name ? name : ""),
                .multiprocessors = small_in(entry, "numSms"),
                .memory_bytes = MAX(integer_in(entry, "totalGlobalMem"), 0),
                /* AMD's GPUs have such a number too, with another meaning. */
                .major = warp == 64 ? 0 : small_in(entry, "computeMajor"),
                .most = {.warps =
                             warp == 32 ? small_in(entry, "maxThreadsPerMultiprocessor") / warp : 0,
                         .blocks = warp == 32 ? most_blocks(entry) : 0,
                         .registers = small_in(entry, "regsPerMultiprocessor"),
                         .shared_bytes = small_in(entry, "sharedMemPerMultiprocessor")}});
    }
}

/* ROCm numbers its GPUs in another way than this list does, but they are mostly all alike. */
static uint32_t device_of(const struct profile *profile, const json_t *list, uint32_t ordinal)
{
    bool are_alike = profile->devices.count > 0;
    for (uint32_t i = 0; i < profile->devices.count; i++) {
        if (integer_in(json_array_get(list, i), "id") == ordinal)
            return i;
        are_alike = are_alike && profile->devices.at[i].name == profile->devices.at->name;
    }
    return are_alike ? 0 : NONE;
}

static void note_launcher(struct launched *launched, const struct parser *parser)
{
    const json_t *job = parser_header(parser, HEADER_JOB);
    const char *host = json_string_value(parser_header(parser, HEADER_HOST));
    int64_t rank = integer_in(job, "rank");
    if (json_is_integer(json_object_get(job, "rank")) && rank >= 0 && rank < MOST_RANKS)
        launched->ranks[0] = (uint32_t)rank + 1;
    launched->sizes[0] = small_in(job, "world_size");
    launched->host = host ? XXH3_64bits(host, strlen(host)) : 0;
}

/* The first start. PyTorch writes 0 for a time that it lacks, which would stretch a run over years.
 */
static int64_t first_start_ns(const struct reader *reader)
{
    int64_t first_ns = INT64_MAX;
    int64_t first_positive_ns = INT64_MAX;
    vec_each (lane, &reader->lanes) {
        vec_each (row, &lane->rows) {
            first_ns = MIN(first_ns, row->start_ns);
            if (row->start_ns > 0)
                first_positive_ns = MIN(first_positive_ns, row->start_ns);
        }
    }
    if (first_positive_ns > HOUR_NS && first_positive_ns != INT64_MAX)
        return first_positive_ns;
    return first_ns == INT64_MAX ? 0 : first_ns;
}

static void shift_rows(struct reader *reader, vec_rows *rows, int64_t zero_ns, int64_t first_ns)
{
    size_t kept = 0;
    vec_each (row, rows) {
        bool has_time = row->start_ns >= first_ns &&
                        row_end(row, &reader->profile->events.long_ns) - zero_ns <= TIME_LIMIT_NS;
        row->start_ns -= zero_ns;
        if (has_time)
            rows->at[kept++] = *row;
    }
    reader->profile->facts.odd[ODD_NO_TIME] += (int64_t)(rows->count - kept);
    rows->count = kept;
}

/* The profiler's overhead names no thread. It belongs to the one whose call it lies in. */
static void place_overhead(struct reader *reader)
{
    const uint32_t nobody[] = {ROLE_OVERHEAD, 0, 0, 0, 0};
    const vec_i64 *long_ns = &reader->profile->events.long_ns;
    uint32_t found = intern_find(&reader->lanes.keys, nobody, sizeof nobody);
    if (found == NONE)
        return;
    vec_rows all = reader->lanes.at[found].rows;
    vec_u32 tids = {0};
    reader->lanes.at[found].rows = (vec_rows){0};
    vec_sort_by(row, &all, row->start_ns);
    vec_zeroed(&tids, all.count);
    vec_each (lane, &reader->lanes) {
        for (size_t i = 0; lane->owner.role == ROLE_CALLS && i < lane->rows.count; i++) {
            enum { MOST_IN_A_CALL = 64 };
            const struct row *call = &lane->rows.at[i];
            size_t first = 0;
            bisect(first, all.count, all.at[first].start_ns < call->start_ns);
            for (size_t at = first; at < MIN(all.count, first + MOST_IN_A_CALL) &&
                                    row_end(&all.at[at], long_ns) <= row_end(call, long_ns);
                 at++)
                tids.at[at] = lane->owner.tid;
        }
    }
    for (size_t i = 0; i < all.count; i++) {
        const uint32_t key[] = {ROLE_OVERHEAD, tids.at[i], 0, 0, 0};
        struct lane_rows empty = {.owner = {.role = ROLE_OVERHEAD, .tid = tids.at[i]}};
        vec_rows *rows = &map_at(&reader->lanes, key, sizeof key, empty)->rows;
        vec_push(rows, all.at[i]);
    }
    vec_free(&all);
    vec_free(&tids);
}

static uint32_t busiest_pid(const struct reader *reader)
{
    uint32_t pid = NONE;
    int64_t most = 0;
    for (uint32_t i = 0; i < reader->pids.count; i++) {
        if (reader->pids.at[i] > most)
            memcpy(&pid, intern_key(&reader->pids.keys, i), sizeof pid);
        most = MAX(most, reader->pids.at[i]);
    }
    return pid;
}

static uint32_t name_of(struct reader *reader, uint32_t pid, uint32_t tid)
{
    const uint32_t key[] = {pid, tid};
    return *map_at(&reader->thread_names, key, sizeof key, NONE);
}

static void hand_over_rows(struct reader *reader, const json_t *devices, int64_t zero_ns)
{
    uint32_t pid = busiest_pid(reader);
    vec_each (lane, &reader->lanes) {
        struct row_owner *owner = &lane->owner;
        owner->process = PROCESS;
        owner->pid = pid;
        owner->process_name = name_of(reader, pid, PROCESS_TID);
        owner->thread_name = owner->tid == NONE ? NONE : name_of(reader, pid, owner->tid);
        owner->gpu.machine_id = owner->gpu.ordinal;
        owner->gpu.device = device_of(reader->profile, devices, owner->gpu.ordinal);
        if (lane->rows.count)
            builder_add_rows(reader->builder, owner, &lane->rows);
    }
    vec_each (event, &reader->builder->memory_events) {
        event->time_ns = CLAMP(event->time_ns - zero_ns, 1 - TIME_LIMIT_NS, TIME_LIMIT_NS);
        event->pid = pid;
        reader->profile->facts.extras |= EXTRA(EXTRA_MEMORY);
    }
    reader->stream_rows.process = PROCESS;
    builder_add_stream_rows(reader->builder, &reader->stream_rows);
}

/* What writer.c adds to a cut. */
static void read_own_header(struct profile *profile, const json_t *own)
{
    const json_t *gpus = json_object_get(own, "gpus");
    const char *steps = json_string_value(json_object_get(own, "steps"));
    profile->facts.is_demo = json_is_true(json_object_get(own, "demo"));
    profile->facts.is_truncated = json_is_true(json_object_get(own, "truncated"));
    profile->facts.is_excerpt = gpus != NULL;
    if (steps)
        profile->facts.cut_steps = intern_text(&profile->strings, steps);
    for (size_t i = 0; i < json_array_size(gpus); i++) {
        const json_t *entry = json_array_get(gpus, i);
        struct span span = {integer_in(entry, "start_ns"), integer_in(entry, "end_ns")};
        vec_each (gpu, &profile->gpus)
            if (gpu->number == integer_in(entry, "device") && span_exists(span) &&
                span.start_ns >= -TIME_LIMIT_NS && span.end_ns <= TIME_LIMIT_NS)
                gpu->known = span;
    }
}

/* Times may count from 1970, from a base, or from nothing that is known. */
static int64_t wall_clock_ns(const json_t *base, int64_t zero_ns)
{
    const int64_t year_2001_ns = 1000000000 * SECOND_NS;
    int64_t base_ns = json_integer_value(base);
    if (json_is_string(base))
        decimal_parse(json_string_value(base), 0, &base_ns);
    int64_t ns = zero_ns >= year_2001_ns ? zero_ns : number_add(base_ns, zero_ns);
    return ns >= year_2001_ns && ns <= TIME_LIMIT_NS ? ns : 0;
}

bool reader_hand_over(struct reader *reader, const struct parser *parser, int threads,
                      struct error *error)
{
    struct profile *profile = reader->profile;
    const json_t *own = parser_header(parser, HEADER_OURS);
    int64_t first_ns = first_start_ns(reader);
    int64_t zero_ns = own ? 0 : first_ns; /* a cut keeps the clock of its original */
    vec_each (lane, &reader->lanes)
        shift_rows(reader, &lane->rows, zero_ns, first_ns);
    place_overhead(reader);
    reader_resolve_classes(reader);
    add_devices(reader, parser_header(parser, HEADER_DEVICES));
    note_launcher(&profile->facts.launched, parser);
    profile->facts.start_utc_ns = wall_clock_ns(parser_header(parser, HEADER_BASE_TIME), zero_ns);
    profile->facts.has_nvtx_table = true;
    hand_over_rows(reader, parser_header(parser, HEADER_DEVICES), zero_ns);
    if (!builder_join(reader->builder, threads, error))
        return false;
    read_own_header(profile, own);
    return true;
}
