#include "part.h"

#include "base/sort.h"
#include "base/text.h"

/* Whether each device of the survey runs a kernel that communicates. */
static vec_bits find_communicators(struct loader *loader, const struct survey *survey)
{
    vec_bits devices = bits_new(survey->devices.count);
    for (uint32_t i = 0; i < intern_count(&survey->kernels); i++) {
        struct pair kernel = pairs_at(&survey->kernels, i);
        if (bits_has(devices.at, (size_t)kernel.owner))
            continue;
        const char *name = loader_string(loader, kernel.id);
        if (name &&
            classifier_class_of(loader->builder->classifier, name).family == FAMILY_COMMUNICATION)
            bits_set(devices.at, (size_t)kernel.owner);
    }
    return devices;
}

/* A GPU has the number that it has in the whole profile. */
static void list_uses(vec_gpu_uses *uses, struct loader *loader, const struct survey *survey)
{
    vec_sightings sightings = {0};
    vec_each (device, &survey->devices)
        vec_push(&sightings, sight_gpu(loader, device->id.owner, device->id.id));
    vec_u32 numbers = sightings_number(&sightings);
    vec_bits communicators = find_communicators(loader, survey);
    for (size_t i = 0; i < survey->devices.count; i++)
        vec_push(uses,
                 (struct gpu_use){low_id(survey->devices.at[i].id.owner), numbers.at[i],
                                  survey->devices.at[i].busy_ns, bits_has(communicators.at, i)});
    vec_free(&communicators);
    vec_free(&numbers);
    vec_free(&sightings);
}

/* A process stays if it uses a wanted GPU. */
static void leave_out_processes(struct part *part, const struct survey *survey,
                                const vec_gpu_uses *uses, const vec_u32 *wanted)
{
    struct interner kept = {0};
    for (size_t i = 0; i < survey->devices.count; i++)
        vec_each (gpu, wanted)
            if (*gpu == uses->at[i].gpu_number)
                pairs_add(&kept, survey->devices.at[i].id.owner, 0);
    vec_each (device, &survey->devices)
        if (wanted->count && !pairs_have(&kept, device->id.owner, 0))
            pairs_add(&part->processes, device->id.owner, 0);
    intern_free(&kept);
}

/* A device of a process that is left out keeps a moment's work, so that every GPU is listed. */
static struct span choose_window(struct part *part, const struct device_survey *device)
{
    if (pairs_have(&part->processes, device->id.owner, 0))
        return (struct span){device->any.start_ns, device->any.start_ns + 1};
    launches_add(&part->launches, device->id.owner, device->before.correlation);
    launches_add(&part->launches, device->id.owner, device->after.correlation);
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

void part_init(struct part *part, struct loader *loader, const struct survey *survey,
               const struct load_options *options)
{
    *part = (struct part){.window = survey->window, .raw_times = SPAN_NONE};
    pairs_add_all(&part->launches, &survey->launches);
    list_uses(&loader->builder->whole_uses, loader, survey);
    leave_out_processes(part, survey, &loader->builder->whole_uses, &options->gpus);
    vec_each (device, &survey->devices)
        (void)map_at(&part->devices, &device->id, sizeof device->id, choose_window(part, device));
    for (size_t i = 0; options->samples_whole && i < survey->samples.count; i++)
        pairs_add(&part->launches, survey->samples.at[i].launch.owner,
                  survey->samples.at[i].launch.id / CALLS_PER_BLOCK);
    find_capture_names(part, loader);
    vec_each (node, &loader->references.nodes.all)
        if (!node->original_id)
            vec_push(&part->moments_ns, node->time_ns);
    part->raw_times = find_raw_times(loader);
}

void part_free(struct part *part)
{
    map_free(&part->devices);
    intern_free(&part->processes);
    intern_free(&part->launches);
    vec_free(&part->calls);
    vec_free(&part->moments_ns);
    vec_free(&part->capture_names);
}

/* The time in which a device's work is kept. */
static struct span window_of(const struct part *part, int64_t process, int64_t device)
{
    uint32_t id =
        intern_find(&part->devices.keys, &(struct pair){process, device}, sizeof(struct pair));
    return id == NONE ? part->window : part->devices.at[id];
}

/* Whether a call with a correlation id from `least` to `most` was kept. */
static bool has_call(const struct part *part, int64_t process, uint32_t least, uint32_t most)
{
    const struct pair *calls = part->calls.at;
    size_t i = 0;
    bisect(i, part->calls.count,
           calls[i].owner < process || (calls[i].owner == process && calls[i].id < least));
    return i < part->calls.count && calls[i].owner == process && calls[i].id <= most;
}

bool part_may_keep_zone(const struct part *part, const struct zone *zone)
{
    return span_exists(span_common(zone->span, window_of(part, zone->process, zone->device))) ||
           has_call(part, zone->process, zone->least_correlation, zone->most_correlation);
}

bool part_keeps_work(const struct part *part, const struct source_key *key, struct span span,
                     uint32_t correlation)
{
    return span_touches(span, window_of(part, key->owner, key->device)) ||
           has_call(part, key->owner, correlation, correlation);
}

/* Work that names no process may belong to any. */
bool part_has_launch(const struct part *part, int64_t process, uint32_t block)
{
    return pairs_have(&part->launches, process, block) ||
           pairs_have(&part->launches, ABSENT, block);
}

bool part_has_moment(const struct part *part, struct part_memo *memo, struct span span)
{
    const vec_i64 *moments = &part->moments_ns;
    size_t next = numbers_before(moments->at, moments->count, span.start_ns);
    memo->quiet = (struct span){next ? moments->at[next - 1] + 1 : INT64_MIN,
                                next < moments->count ? moments->at[next] : INT64_MAX};
    return memo->quiet.end_ns <= span.end_ns;
}

static void learn_source(struct part *part, const struct source_key *key, const vec_rows *rows)
{
    vec_each (row, rows) {
        if (row->side.cuda.correlation != NONE)
            vec_push(&part->calls,
                     (struct pair){process_key(key->owner), row->side.cuda.correlation});
        if (row->start_ns <= part->window.start_ns || row->start_ns >= part->window.end_ns)
            vec_push(&part->moments_ns, row->start_ns);
    }
}

/* Without a window, all of a process that stays is kept, and `calls` is not filled. */
static bool has_window(const struct part *part)
{
    return part->window.start_ns != SPAN_ALL.start_ns;
}

void part_learn_calls(struct part *part, const vec_batches *batches)
{
    vec_each (batch, batches) {
        for (uint32_t id = 0; has_window(part) && id < batch->rows.count; id++) {
            struct source_key key = batch_source_key(batch, id);
            if (key.role == ROLE_CALLS)
                learn_source(part, &key, &batch->rows.at[id]);
        }
    }
    vec_sort_by(call, &part->calls, call->id);
    vec_sort_by(call, &part->calls, call->owner);
    sort_numbers(part->moments_ns.at, part->moments_ns.count);
}

bool part_has_call(const struct part *part, int64_t process, uint32_t correlation)
{
    if (has_window(part))
        return has_call(part, process, correlation, correlation);
    return !pairs_have(&part->processes, process, 0);
}
