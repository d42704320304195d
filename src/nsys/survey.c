#include "survey.h"

enum { BLOCKS_BEFORE = 2, MOST_SAMPLES = 256 };

void pairs_add_all(struct interner *set, const struct interner *more)
{
    for (uint32_t i = 0; i < intern_count(more); i++)
        intern(set, intern_key(more, i), sizeof(struct pair));
}

void launches_add(struct interner *launches, int64_t process, uint32_t correlation)
{
    int64_t block = correlation / CALLS_PER_BLOCK;
    for (int64_t before = 0; correlation != NONE && before <= BLOCKS_BEFORE; before++)
        pairs_add(launches, process, block - before);
}

struct survey *survey_new(struct span window)
{
    struct survey *survey = memory_zeroed(1, sizeof *survey);
    survey->window = window;
    survey->sample_limit = UINT64_MAX;
    return survey;
}

void survey_free(struct survey *survey)
{
    if (!survey)
        return;
    map_free(&survey->devices);
    intern_free(&survey->kernels);
    intern_free(&survey->launches);
    vec_free(&survey->samples);
    free(survey);
}

static void limit_samples(struct survey *survey, uint64_t limit)
{
    size_t kept = 0;
    vec_each (sample, &survey->samples)
        if (sample->hash <= limit)
            survey->samples.at[kept++] = *sample;
    survey->samples.count = kept;
    survey->sample_limit = limit;
}

/* The number of rows is not known, so the limit halves whenever there are too many samples. */
static void add_sample(struct survey *survey, struct launch_sample sample)
{
    if (sample.hash > survey->sample_limit)
        return;
    vec_push(&survey->samples, sample);
    while (survey->samples.count > MOST_SAMPLES)
        limit_samples(survey, survey->sample_limit / 2);
}

static bool pair_is(struct pair pair, int64_t owner, int64_t id)
{
    return pair.owner == owner && pair.id == id;
}

static uint32_t add_device(struct survey *survey, int64_t process, int64_t ordinal)
{
    struct device_survey fresh = {.id = {process, ordinal},
                                  .before = {survey->window.start_ns, NONE, false},
                                  .after = {survey->window.end_ns, NONE, false},
                                  .any = SPAN_NONE,
                                  .last_block = NONE};
    (void)map_at(&survey->devices, &fresh.id, sizeof fresh.id, fresh);
    return survey->devices.id;
}

static inline struct device_survey *find_device(struct survey *survey, int64_t process,
                                                int64_t ordinal)
{
    uint64_t hash = (uint64_t)process + (uint64_t)ordinal * 3;
    uint32_t *recent = &survey->recent_devices[hash % LENGTH(survey->recent_devices)];
    if (!*recent || !pair_is(survey->devices.at[*recent - 1].id, process, ordinal))
        *recent = add_device(survey, process, ordinal) + 1;
    return &survey->devices.at[*recent - 1];
}

static void add_kernel(struct survey *survey, const struct device_survey *device, int64_t name_id)
{
    struct pair kernel = {device - survey->devices.at, name_id};
    uint64_t hash = ((uint64_t)name_id * 8 + (uint64_t)kernel.owner) * HASH_MIXER;
    uint32_t *recent = &survey->recent_kernels[(hash >> 56) % LENGTH(survey->recent_kernels)];
    if (!*recent || !pair_is(pairs_at(&survey->kernels, *recent - 1), kernel.owner, name_id))
        *recent = pairs_add(&survey->kernels, kernel.owner, kernel.id) + 1;
}

static void add_to_zone(vec_zones *zones, struct device_survey *device, struct span span,
                        uint32_t correlation)
{
    if (device->zones != zones) {
        device->zones = zones;
        device->zone = zones->count;
        vec_push(zones, (struct zone){device->id.owner, device->id.id, span, NONE, 0});
    }
    struct zone *zone = &zones->at[device->zone];
    zone->span = span_union(zone->span, span);
    if (correlation != NONE) {
        zone->least_correlation = MIN(zone->least_correlation, correlation);
        zone->most_correlation = MAX(zone->most_correlation, correlation);
    }
}

static void offer_before(struct device_survey *device, struct neighbour work)
{
    if (work.exists && (!device->before.exists || work.time_ns > device->before.time_ns))
        device->before = work;
}

static void offer_after(struct device_survey *device, struct neighbour work)
{
    if (work.exists && (!device->after.exists || work.time_ns < device->after.time_ns))
        device->after = work;
}

void survey_add(struct survey *survey, const struct source_key *source, struct span span,
                uint32_t correlation, int64_t name_id)
{
    struct device_survey *own = find_device(survey, source->owner, source->device);
    add_to_zone(survey->zones, own, span, correlation);
    if (!span.start_ns) /* see unstarted.c */
        return;
    if (!span_exists(own->any))
        own->any = span;
    own->busy_ns = number_add(own->busy_ns, span_length(span));
    if (name_id != ABSENT)
        add_kernel(survey, own, name_id);
    /* Only a start of 0 has the hash 0, so a limit of 0 leaves no samples. */
    if (correlation != NONE)
        add_sample(survey, (struct launch_sample){{source->owner, correlation},
                                                  (uint64_t)span.start_ns * HASH_MIXER});
    if (!span_touches(span, survey->window)) {
        if (span.start_ns < survey->window.start_ns)
            offer_before(own, (struct neighbour){span.end_ns, correlation, true});
        else
            offer_after(own, (struct neighbour){span.start_ns, correlation, true});
    } else if (correlation != NONE && correlation / CALLS_PER_BLOCK != own->last_block) {
        own->last_block = correlation / CALLS_PER_BLOCK;
        launches_add(&survey->launches, source->owner, correlation);
    }
}

void survey_merge(struct survey *survey, const struct survey *later)
{
    vec_each (device, &later->devices) {
        if (!span_exists(device->any))
            continue;
        struct device_survey *own = find_device(survey, device->id.owner, device->id.id);
        if (!span_exists(own->any))
            own->any = device->any;
        own->busy_ns = number_add(own->busy_ns, device->busy_ns);
        offer_before(own, device->before);
        offer_after(own, device->after);
    }
    for (uint32_t i = 0; i < intern_count(&later->kernels); i++) {
        struct pair kernel = pairs_at(&later->kernels, i);
        struct pair device = later->devices.at[kernel.owner].id;
        add_kernel(survey, find_device(survey, device.owner, device.id), kernel.id);
    }
    pairs_add_all(&survey->launches, &later->launches);
    limit_samples(survey, MIN(survey->sample_limit, later->sample_limit));
    vec_each (sample, &later->samples)
        add_sample(survey, *sample);
}
