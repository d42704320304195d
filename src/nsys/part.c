#include "part.h"

#include "base/sort.h"
#include "base/text.h"
#include "loader.h"
#include "trace/names.h"

/*
 * A process numbers its calls in order, so a launch's block and those before it hold its prelude.
 */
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

static struct pair pair_at(const struct interner *set, uint32_t index)
{
    struct pair pair;
    memcpy(&pair, intern_key(set, index), sizeof pair);
    return pair;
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
    struct neighbour before;
    struct neighbour after;
    struct span any; /* of one piece of its work */
    int64_t busy_ns;
};

struct survey {
    struct part *part;
    VEC(struct device_survey) devices;
    struct interner kernels;  /* (index of a device, string id of a name) */
    VEC(struct pair) samples; /* the launch of every `stride`th row */
    int64_t stride;
    int64_t rows;
    bool is_of_kernels; /* the table that is being read */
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

static void survey_row(void *context, sqlite3_stmt *row)
{
    struct survey *survey = context;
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
    uint32_t index = add(&survey->part->devices, process, device);
    if (index == survey->devices.count)
        vec_push(&survey->devices,
                 (struct device_survey){
                     {window.start_ns, 0, false}, {window.end_ns, 0, false}, span, 0});
    struct device_survey *own = &survey->devices.at[index];
    own->busy_ns = number_add(own->busy_ns, span_length(span));
    if (survey->is_of_kernels)
        add(&survey->kernels, index, database_integer(row, 5, ABSENT));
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
static void list_uses(struct part *part, const struct survey *survey, const struct loader *loader)
{
    vec_sightings sightings = {0};
    for (uint32_t i = 0; i < intern_count(&part->devices); i++) {
        struct pair device = pair_at(&part->devices, i);
        vec_push(&sightings, sight_gpu(loader, device.process, device.id));
    }
    vec_u32 numbers = sightings_number(&sightings);
    for (uint32_t i = 0; i < sightings.count; i++)
        vec_push(part->uses, (struct gpu_use){low_id(pair_at(&part->devices, i).process),
                                              numbers.at[i], survey->devices.at[i].busy_ns, false});
    vec_free(&numbers);
    vec_free(&sightings);
}

static void find_communication(struct part *part, const struct survey *survey,
                               const struct loader *loader)
{
    struct classifier *classifier = loader->builder->classifier;
    for (uint32_t i = 0; i < intern_count(&survey->kernels); i++) {
        struct pair kernel = pair_at(&survey->kernels, i);
        uint32_t name = lookup_get(&loader->text_of_id, (struct lookup_key){{kernel.id}});
        struct gpu_use *use = &part->uses->at[kernel.process];
        if (name != NONE && !use->communicates)
            use->communicates =
                classifier_class_of(classifier, intern_key(&loader->texts, name)).family ==
                FAMILY_COMMUNICATION;
    }
}

/* A process stays if it uses a wanted GPU. */
static void leave_out_processes(struct part *part, const vec_u32 *wanted)
{
    struct interner kept = {0};
    for (uint32_t i = 0; i < part->uses->count; i++)
        vec_each (gpu, wanted)
            if (*gpu == part->uses->at[i].gpu_number)
                add(&kept, pair_at(&part->devices, i).process, 0);
    for (uint32_t i = 0; wanted->count && i < part->uses->count; i++)
        if (!has(&kept, pair_at(&part->devices, i).process, 0))
            add(&part->processes, pair_at(&part->devices, i).process, 0);
    intern_free(&kept);
}

/*
 * A device of a process that is left out keeps a moment's work, so that the part lists every GPU.
 */
static void choose_windows(struct part *part, const struct survey *survey)
{
    for (uint32_t i = 0; i < survey->devices.count; i++) {
        const struct device_survey *own = &survey->devices.at[i];
        int64_t process = pair_at(&part->devices, i).process;
        if (has(&part->processes, process, 0)) {
            vec_push(&part->device_windows,
                     (struct span){own->any.start_ns, own->any.start_ns + 1});
            continue;
        }
        vec_push(&part->device_windows, (struct span){own->before.time_ns - own->before.exists,
                                                      own->after.time_ns + own->after.exists});
        want_launch(part, process, own->before.correlation);
        want_launch(part, process, own->after.correlation);
    }
}

static void find_capture_names(struct part *part, const struct loader *loader)
{
    const struct lookup *strings = &loader->text_of_id;
    for (uint32_t i = 0; i < strings->values.count; i++) {
        const char *text = intern_key(&loader->texts, strings->values.at[i]);
        enum purpose purpose =
            text_starts_with(text, "cu") ? name_call_purpose(text) : PURPOSE_OTHER;
        struct lookup_key id;
        memcpy(&id, intern_key(&strings->keys, i), sizeof id);
        if (purpose == PURPOSE_BEGIN_CAPTURE || purpose == PURPOSE_END_CAPTURE)
            vec_push(&part->capture_names, id.parts[0]);
    }
}

bool part_init(struct part *part, struct loader *loader, const struct load_options *options,
               struct error *error)
{
    *part = (struct part){
        .window = options->window, .uses = &loader->builder->whole_uses, .raw_times = SPAN_NONE};
    struct survey survey = {.part = part, .stride = 1};
    bool is_read = true;
    progress_begin(options->progress, "finding the part", 0);
    database_watch(&loader->database, options->progress);
    for (size_t i = 0; is_read && i < event_table_count; i++) {
        survey.is_of_kernels = event_tables[i].kind == EVENT_KERNEL;
        if (kind_is_gpu_work(event_tables[i].kind))
            is_read = database_each_row(&loader->database, event_tables[i].name, SURVEY_COLUMNS,
                                        survey_row, &survey, error);
    }
    list_uses(part, &survey, loader);
    find_communication(part, &survey, loader);
    leave_out_processes(part, &options->gpus);
    choose_windows(part, &survey);
    for (size_t i = 0; options->samples_whole && i < survey.samples.count; i++)
        add(&part->launches, survey.samples.at[i].process,
            survey.samples.at[i].id / CALLS_PER_BLOCK);
    find_capture_names(part, loader);
    vec_each (node, &loader->references.nodes.all)
        if (!node->original_id)
            vec_push(&part->moments_ns, node->time_ns);
    if (loader->capture.start_ns > 0)
        part->raw_times = (struct span){loader->capture.duration_ns + 1, loader->capture.stop_ns};
    vec_free(&survey.devices);
    vec_free(&survey.samples);
    intern_free(&survey.kernels);
    return is_read;
}

void part_free(struct part *part)
{
    intern_free(&part->devices);
    intern_free(&part->processes);
    intern_free(&part->launches);
    intern_free(&part->calls);
    vec_free(&part->device_windows);
    vec_free(&part->moments_ns);
    vec_free(&part->capture_names);
}

static bool keeps_work(const struct part *part, const struct source_key *key, struct span span,
                       uint32_t correlation)
{
    uint32_t device = find(&part->devices, key->owner, key->device);
    struct span window = device == NONE ? part->window : part->device_windows.at[device];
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
