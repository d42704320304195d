#include "part.h"

#include "base/sort.h"
#include "base/text.h"

/* A process numbers its calls in order, so the calls just before a launch are in nearby blocks. */
enum { CALLS_PER_BLOCK = 64, BLOCKS_BEFORE = 2, MOST_SAMPLES = 256 };

struct pair {
    int64_t process;
    int64_t id;
};

static uint32_t find(const struct interner *set, int64_t process, int64_t id)
{
    return intern_find(set, &(struct pair){process, id}, sizeof(struct pair));
}

static bool has(const struct interner *set, int64_t process, int64_t id)
{
    return find(set, process, id) != NONE;
}

static uint32_t add(struct interner *set, int64_t process, int64_t id)
{
    return intern(set, &(struct pair){process, id}, sizeof(struct pair));
}

static void want_launch(struct part *part, int64_t process, int64_t correlation)
{
    int64_t block = correlation / CALLS_PER_BLOCK;
    for (int64_t before = 0; correlation > 0 && before <= BLOCKS_BEFORE; before++)
        add(&part->launches, process, block - before);
}

/* The work of one device that lies nearest to one side of the window. */
struct neighbour {
    int64_t time_ns; /* its end or its start, whichever is nearer; else the window's edge */
    int64_t correlation;
    bool exists;
};

struct device_survey {
    struct pair id; /* its process and its ordinal there */
    struct neighbour before;
    struct neighbour after;
    struct span any; /* of one piece of its work */
    int64_t busy_ns;
    bool communicates;
};

struct survey {
    struct part *part;
    const struct loader *loader;
    MAP(struct device_survey) devices;
    struct interner kernels;  /* (index of a device, string id of a name) */
    VEC(struct pair) samples; /* the launch of every `stride`th row */
    int64_t stride;
    int64_t rows;
};

/* The number of rows is not known, so the stride doubles whenever there are too many samples. */
static void sample_launch(struct survey *survey, struct pair launch)
{
    if (survey->rows++ % survey->stride)
        return;
    vec_push(&survey->samples, launch);
    if (survey->samples.count < MOST_SAMPLES)
        return;
    for (size_t i = 0; i < MOST_SAMPLES / 2; i++)
        survey->samples.at[i] = survey->samples.at[2 * i];
    survey->samples.count = MOST_SAMPLES / 2;
    survey->stride *= 2;
}

#define SURVEY_COLUMNS "globalPid deviceId! start! end! correlationId demangledName|name|shortName"

/* Each name is classified once for each device. */
static void survey_kernel(struct survey *survey, struct device_survey *device, int64_t name_id)
{
    uint32_t known = intern_count(&survey->kernels);
    if (device->communicates || add(&survey->kernels, survey->devices.id, name_id) < known)
        return;
    const char *name = loader_string(survey->loader, name_id);
    struct classifier *classifier = survey->loader->builder->classifier;
    device->communicates =
        name && classifier_class_of(classifier, name).family == FAMILY_COMMUNICATION;
}

static void survey_row(struct survey *survey, enum event_kind kind, sqlite3_stmt *row)
{
    struct span window = survey->part->window;
    int64_t process = process_key(database_integer(row, 0, ABSENT));
    int64_t device = database_integer(row, 1, ABSENT);
    struct span span = {sqlite3_column_int64(row, 2), sqlite3_column_int64(row, 3)};
    int64_t correlation = sqlite3_column_int64(row, 4);
    bool has_times = span.start_ns != 0 && span.start_ns <= span.end_ns &&
                     span.start_ns >= -TIME_LIMIT_NS && span.end_ns <= TIME_LIMIT_NS;
    if (device == ABSENT || !has_times)
        return;
    if (correlation > 0)
        sample_launch(survey, (struct pair){process, correlation});
    struct pair id = {process, device};
    struct device_survey *own =
        map_at(&survey->devices, &id, sizeof id,
               (struct device_survey){
                   id, {.time_ns = window.start_ns}, {.time_ns = window.end_ns}, .any = span});
    own->busy_ns = number_add(own->busy_ns, span_length(span));
    if (kind == EVENT_KERNEL)
        survey_kernel(survey, own, database_integer(row, 5, ABSENT));
    if (span_touches(span, window))
        want_launch(survey->part, process, correlation);
    else if (span.start_ns < window.start_ns &&
             (!own->before.exists || span.end_ns > own->before.time_ns))
        own->before = (struct neighbour){span.end_ns, correlation, true};
    else if (span.start_ns >= window.end_ns &&
             (!own->after.exists || span.start_ns < own->after.time_ns))
        own->after = (struct neighbour){span.start_ns, correlation, true};
}

/* A GPU has the number that it has in the whole profile. */
static void list_uses(vec_gpu_uses *uses, const struct survey *survey)
{
    vec_sightings sightings = {0};
    vec_each (device, &survey->devices)
        vec_push(&sightings, sight_gpu(survey->loader, device->id.process, device->id.id));
    vec_u32 numbers = sightings_number(&sightings);
    vec_each (device, &survey->devices)
        vec_push(uses, (struct gpu_use){low_id(device->id.process),
                                        numbers.at[device - survey->devices.at], device->busy_ns,
                                        device->communicates});
    vec_free(&numbers);
    vec_free(&sightings);
}

/* A process stays if it uses a wanted GPU. */
static void leave_out_processes(const struct survey *survey, const vec_gpu_uses *uses,
                                const vec_u32 *wanted)
{
    struct interner kept = {0};
    for (size_t i = 0; i < survey->devices.count; i++)
        vec_each (gpu, wanted)
            if (*gpu == uses->at[i].gpu_number)
                add(&kept, survey->devices.at[i].id.process, 0);
    vec_each (device, &survey->devices)
        if (wanted->count && !has(&kept, device->id.process, 0))
            add(&survey->part->processes, device->id.process, 0);
    intern_free(&kept);
}

/* A device of a process that is left out keeps a moment's work, so that every GPU is listed. */
static struct span choose_window(struct part *part, const struct device_survey *device)
{
    if (has(&part->processes, device->id.process, 0))
        return (struct span){device->any.start_ns, device->any.start_ns + 1};
    want_launch(part, device->id.process, device->before.correlation);
    want_launch(part, device->id.process, device->after.correlation);
    return (struct span){device->before.time_ns - device->before.exists,
                         device->after.time_ns + device->after.exists};
}

static void find_capture_names(struct part *part, const struct loader *loader)
{
    const map_u32 *strings = &loader->text_of_id;
    for (uint32_t i = 0; i < strings->count; i++) {
        const char *text = intern_key(&loader->texts, strings->at[i]);
        enum purpose purpose =
            text_starts_with(text, "cu") ? name_call_purpose(text) : PURPOSE_OTHER;
        struct lookup_key id;
        memcpy(&id, intern_key(&strings->keys, i), sizeof id);
        if (purpose == PURPOSE_BEGIN_CAPTURE || purpose == PURPOSE_END_CAPTURE)
            vec_push(&part->capture_names, id.parts[0]);
    }
}

void part_init(struct part *part, struct loader *loader, const struct load_options *options)
{
    *part = (struct part){.window = options->window, .raw_times = SPAN_NONE};
    struct survey survey = {.part = part, .loader = loader, .stride = 1};
    progress_begin(options->progress, "finding the part", 0);
    database_watch(&loader->database, options->progress);
    for (size_t i = 0; i < event_table_count; i++) {
        if (!kind_is_gpu_work(event_tables[i].kind))
            continue;
        sqlite3_stmt *row =
            database_select(&loader->database, event_tables[i].name, SURVEY_COLUMNS);
        while (database_step(&loader->database, row))
            survey_row(&survey, event_tables[i].kind, row);
    }
    list_uses(&loader->builder->whole_uses, &survey);
    leave_out_processes(&survey, &loader->builder->whole_uses, &options->gpus);
    vec_each (device, &survey.devices)
        (void)map_at(&part->devices, &device->id, sizeof device->id, choose_window(part, device));
    for (size_t i = 0; options->samples_whole && i < survey.samples.count; i++)
        add(&part->launches, survey.samples.at[i].process,
            survey.samples.at[i].id / CALLS_PER_BLOCK);
    find_capture_names(part, loader);
    vec_each (node, &loader->references.nodes.all)
        if (!node->original_id)
            vec_push(&part->moments_ns, node->time_ns);
    if (loader->raw_start_ns > 0)
        part->raw_times = (struct span){loader->profile->facts.capture_ns + 1, loader->raw_stop_ns};
    map_free(&survey.devices);
    vec_free(&survey.samples);
    intern_free(&survey.kernels);
}

void part_free(struct part *part)
{
    map_free(&part->devices);
    intern_free(&part->processes);
    intern_free(&part->launches);
    intern_free(&part->calls);
    vec_free(&part->moments_ns);
    vec_free(&part->capture_names);
}

static bool keeps_work(const struct part *part, const struct source_key *key, struct span span,
                       uint32_t correlation)
{
    uint32_t device = find(&part->devices.keys, key->owner, key->device);
    struct span window = device == NONE ? part->window : part->devices.at[device];
    return span_touches(span, window) || has(&part->calls, key->owner, correlation);
}

/* Work that names no process may belong to any. */
static bool is_launch(const struct part *part, int64_t process, uint32_t correlation)
{
    int64_t block = correlation / CALLS_PER_BLOCK;
    return correlation != NONE &&
           (has(&part->launches, process, block) || has(&part->launches, ABSENT, block));
}

static bool holds_moment(const struct part *part, struct span span)
{
    size_t next = numbers_before(part->moments_ns.at, part->moments_ns.count, span.start_ns);
    return next < part->moments_ns.count && part->moments_ns.at[next] <= span.end_ns;
}

bool part_keeps(const struct part *part, const struct source_key *key, struct span span,
                uint32_t correlation)
{
    if (key->role == ROLE_WORK)
        return keeps_work(part, key, span, correlation);
    int64_t process = process_key(key->owner);
    if (key->role == ROLE_RANGES && span.end_ns >= part->raw_times.start_ns &&
        span.end_ns <= part->raw_times.end_ns)
        return true;
    bool is_wanted = span_touches(span, part->window);
    if (!is_wanted && key->role == ROLE_CALLS)
        is_wanted = is_launch(part, process, correlation);
    else if (!is_wanted && key->role == ROLE_RANGES)
        is_wanted = holds_moment(part, span);
    return is_wanted && !has(&part->processes, process, 0);
}

static void learn_source(struct part *part, const struct source_key *key, const vec_rows *rows)
{
    vec_each (row, rows) {
        if (row->side.cuda.correlation != NONE)
            add(&part->calls, process_key(key->owner), row->side.cuda.correlation);
        if (row->start_ns <= part->window.start_ns || row->start_ns >= part->window.end_ns)
            vec_push(&part->moments_ns, row->start_ns);
    }
}

void part_learn_calls(struct part *part, const vec_batches *batches)
{
    /* Without a window, all of a process that stays is kept anyway. */
    bool has_window = part->window.start_ns != SPAN_ALL.start_ns;
    vec_each (batch, batches) {
        for (uint32_t id = 0; has_window && id < batch->rows.count; id++) {
            struct source_key key = batch_source_key(batch, id);
            if (key.role == ROLE_CALLS)
                learn_source(part, &key, &batch->rows.at[id]);
        }
    }
    sort_numbers(part->moments_ns.at, part->moments_ns.count);
}
