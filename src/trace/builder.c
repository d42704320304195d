/* A builder's life, and the processes, threads, streams and GPUs that it makes for the rows. */
#include "trace/builder.h"

#include "base/parallel.h"
#include "base/sort.h"

/* Events are numbered in 32 bits, and so are the range tree's nodes, which include headings. */
#define MOST_EVENTS INT64_C(2000000000)

/* What one call of builder_add_rows() brought. */
struct owned_rows {
    struct row_owner owner;
    size_t arrival;
    vec_rows rows;
};

void builder_init(struct builder *builder, const struct input_format *format, const char *path,
                  const struct family_rules *rules)
{
    struct profile *profile = profile_new(format, path);
    *builder = (struct builder){.profile = profile, .classifier = classifier_new(rules)};
    profile->facts.family_rules = rules->id;
    if (rules->problem)
        vec_push(&profile->warnings, builder_string(builder, rules->problem));
}

struct profile *builder_finish(struct builder *builder, const struct load_options *options,
                               struct error *error)
{
    struct profile *profile = builder->profile;
    if (!profile_build(profile, &builder->sources, &builder->stream_facts, options->threads,
                       options->progress)) {
        (void)error_cancelled(error);
        return NULL;
    }
    if (options->partial)
        profile_choose_ranks(profile, &builder->whole_uses);
    builder_make_heaps(builder);
    builder->profile = NULL;
    return profile;
}

static void class_namer_free(struct class_namer *namer)
{
    intern_free(&namer->classes);
    vec_free(&namer->first_kernels);
    map_free(&namer->meanings);
    buffer_free(&namer->text);
}

void builder_free(struct builder *builder)
{
    vec_each (added, &builder->added)
        vec_free(&added->rows);
    vec_free(&builder->added);
    vec_each (rows, &builder->added_stream_rows)
        stream_rows_free(rows);
    map_free(&builder->added_stream_rows);
    vec_each (rows, &builder->stream_facts.rows)
        stream_rows_free(rows);
    vec_free(&builder->stream_facts.rows);
    map_free(&builder->stream_facts.styles);
    vec_free(&builder->whole_uses);
    vec_free(&builder->memory_events);
    sources_free(&builder->sources);
    class_namer_free(&builder->namer);
    classifier_free(builder->classifier);
    profile_free(builder->profile);
}

void builder_add_rows(struct builder *builder, const struct row_owner *owner, vec_rows *rows)
{
    vec_push(&builder->added, (struct owned_rows){*owner, builder->added.count, *rows});
    *rows = (vec_rows){0};
}

static struct stream_rows *stream_rows_of(struct builder *builder, int64_t process)
{
    return map_at(&builder->added_stream_rows, &process, sizeof process,
                  (struct stream_rows){.process = process});
}

static void move_stream_rows(vec_stream_rows *to, vec_stream_rows *from)
{
    if (to->count) {
        vec_append(to, from->at, from->count);
        vec_free(from);
    } else {
        vec_free(to);
        *to = *from;
        *from = (vec_stream_rows){0};
    }
}

void builder_add_stream_rows(struct builder *builder, struct stream_rows *rows)
{
    struct stream_rows *all = stream_rows_of(builder, rows->process);
    move_stream_rows(&all->records, &rows->records);
    move_stream_rows(&all->waits, &rows->waits);
}

void builder_add_stream_style(struct builder *builder, struct styled_stream styled)
{
    /* The second key serves work and calls that name no context. */
    const struct stream_key keys[] = {styled.key, {styled.key.pid, NONE, styled.key.id}};
    for (size_t i = 0; i < LENGTH(keys); i++)
        *map_at(&builder->stream_facts.styles, &keys[i], sizeof keys[i], 0) = styled.style;
}

/* CUDA's ordinals serve where they are one to one with GPUs. Every rank may call its own GPU 0. */
vec_u32 sightings_number(const vec_sightings *sightings)
{
    struct interner ordinals = {0};
    struct interner machine_ids = {0};
    bool is_one_to_one = true;
    vec_each (seen, sightings)
        is_one_to_one &= intern(&ordinals, &seen->ordinal, sizeof seen->ordinal) ==
                         intern(&machine_ids, &seen->machine_id, sizeof seen->machine_id);
    intern_free(&ordinals);
    intern_free(&machine_ids);
    vec_u32 numbers = {0};
    vec_each (seen, sightings)
        vec_push(&numbers, is_one_to_one ? seen->ordinal : seen->machine_id);
    return numbers;
}

/* There is one sighting for each stream. */
static void add_gpus(struct profile *profile, const vec_sightings *sightings)
{
    vec_u32 numbers = sightings_number(sightings);
    vec_keyed streams = {0};
    for (uint32_t i = 0; i < numbers.count; i++)
        vec_push(&streams, (struct keyed){numbers.at[i], i});
    sort_keyed(streams.at, streams.count);
    vec_each (stream, &streams) {
        if (stream == streams.at || stream->key != stream[-1].key)
            vec_push(&profile->gpus, (struct gpu){.number = (uint32_t)stream->key,
                                                  .device = sightings->at[stream->item].device,
                                                  .known = SPAN_NONE});
        profile->streams.at[stream->item].gpu = (uint32_t)profile->gpus.count - 1;
    }
    vec_free(&streams);
    vec_free(&numbers);
}

/* By process; within one, its streams and then its threads. An unknown context comes first. */
static int owner_order(const struct row_owner *a, const struct row_owner *b)
{
    int order = COMPARE(a->process, b->process);
    order = order ? order : COMPARE(a->role != ROLE_WORK, b->role != ROLE_WORK);
    if (a->role != ROLE_WORK) {
        order = order ? order : COMPARE(a->tid, b->tid);
        return order ? order : COMPARE(a->role, b->role);
    }
    order = order ? order : COMPARE(a->gpu.ordinal, b->gpu.ordinal);
    order = order ? order : COMPARE(a->stream, b->stream);
    return order ? order : COMPARE(a->context + 1, b->context + 1);
}

static int by_owner(const void *a, const void *b)
{
    const struct owned_rows *first = a;
    const struct owned_rows *second = b;
    int order = owner_order(&first->owner, &second->owner);
    return order ? order : COMPARE(first->arrival, second->arrival);
}

static void add_process(struct builder *builder, const struct row_owner *owner)
{
    struct profile *profile = builder->profile;
    vec_push(&profile->processes,
             (struct process){.pid = owner->pid,
                              .name = owner->process_name,
                              .threads.first = (uint32_t)profile->threads.count});
    struct stream_rows *rows = stream_rows_of(builder, owner->process);
    vec_push(&builder->stream_facts.rows, *rows);
    *rows = (struct stream_rows){0};
}

/* Also adds the process and the thread, unless the owner `before` it has the same. */
static void add_source(struct builder *builder, const struct row_owner *owner,
                       const struct row_owner *before)
{
    struct profile *profile = builder->profile;
    bool is_new_process = !before || before->process != owner->process;
    if (is_new_process)
        add_process(builder, owner);
    uint32_t process = (uint32_t)profile->processes.count - 1;

    if (owner->role == ROLE_WORK)
        vec_push(&profile->streams, (struct stream){.process = process,
                                                    .ordinal = owner->gpu.ordinal,
                                                    .context = owner->context,
                                                    .id = owner->stream});
    else if (is_new_process || before->role == ROLE_WORK || before->tid != owner->tid)
        vec_push(
            &profile->threads,
            (struct thread){.process = process, .tid = owner->tid, .name = owner->thread_name});
    struct index_range *threads = &vec_last(&profile->processes)->threads;
    threads->count = (uint32_t)profile->threads.count - threads->first;
    size_t owners = owner->role == ROLE_WORK ? profile->streams.count : profile->threads.count;
    vec_push(&builder->sources, (struct source){owner->role, (uint32_t)owners - 1, {0}});
}

struct join {
    struct builder *builder;
    VEC(struct owned_rows *) firsts; /* of each source, and then the end */
};

static void join_rows(void *context, size_t source)
{
    const struct join *join = context;
    struct owned_rows *added = join->firsts.at[source];
    vec_rows *rows = &join->builder->sources.at[source].rows;
    *rows = added->rows;
    while (++added < join->firsts.at[source + 1]) {
        vec_append(rows, added->rows.at, added->rows.count);
        vec_free(&added->rows);
    }
}

bool builder_join(struct builder *builder, int threads, struct error *error)
{
    int64_t events = 0;
    vec_each (added, &builder->added)
        events += (int64_t)added->rows.count;
    if (events > MOST_EVENTS)
        return error_failed(error, "%s has %s events, and the limit is %s", builder->profile->path,
                            number_count(events).text, number_count(MOST_EVENTS).text);
    class_namer_free(&builder->namer);
    if (!builder->added.count)
        return true;

    struct join join = {.builder = builder};
    vec_sightings sightings = {0};
    const struct row_owner *before = NULL;
    vec_sort(&builder->added, by_owner);
    vec_each (added, &builder->added) {
        if (before && !owner_order(before, &added->owner))
            continue;
        add_source(builder, &added->owner, before);
        before = &added->owner;
        vec_push(&join.firsts, added);
        if (added->owner.role == ROLE_WORK)
            vec_push(&sightings, added->owner.gpu);
    }
    vec_push(&join.firsts, builder->added.at + builder->added.count);
    add_gpus(builder->profile, &sightings);
    parallel_for(threads, builder->sources.count, join_rows, &join);
    vec_free(&builder->added);
    vec_free(&sightings);
    vec_free(&join.firsts);
    return true;
}
