#include "job/digest.h"

#include "analysis/breakdown.h"
#include "analysis/gaps.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "base/text.h"
#include "digest_calls.h"
#include "trace/ranks.h"

enum { MOST_NAMES = 24 };

#define SHORTEST_GAP_NS (20 * MICROSECOND_NS)

/* Sums by a profile's strings. */
struct by_name {
    int64_t *ns;
    vec_u32 used;
};

static void add_time(struct by_name *sums, uint32_t name, int64_t ns)
{
    if (ns > 0 && !sums->ns[name])
        vec_push(&sums->used, name);
    sums->ns[name] = number_add(sums->ns[name], ns);
}

/* Largest first. Empties the sums. */
static vec_keyed take_sums(struct by_name *sums)
{
    vec_keyed order = {0};
    vec_each (name, &sums->used) {
        vec_push(&order, (struct keyed){-sums->ns[*name], *name});
        sums->ns[*name] = 0;
    }
    sums->used.count = 0;
    sort_keyed(order.at, order.count);
    return order;
}

static void copy_name(char name[DIGEST_NAME_BYTES], const char *text)
{
    struct buffer valid = {0};
    text_add_valid(&valid, text);
    size_t length = MIN(valid.count, (size_t)DIGEST_NAME_BYTES - 1);
    while (length && ((uint8_t)valid.at[length] & 0xC0) == 0x80)
        length--;
    memcpy(name, buffer_text(&valid), length);
    buffer_free(&valid);
}

static json_t *store_sums(struct by_name *sums, const struct profile *profile, int64_t steps)
{
    vec_keyed order = take_sums(sums);
    json_t *object = json_object();
    for (size_t i = 0; i < MIN(order.count, (size_t)MOST_NAMES); i++) {
        char name[DIGEST_NAME_BYTES] = "";
        copy_name(name, profile_string(profile, order.at[i].item));
        json_object_set_new(object, name,
                            json_integer(json_integer_value(json_object_get(object, name)) -
                                         order.at[i].key / MAX(steps, 1)));
    }
    vec_free(&order);
    return object;
}

/* What is added up while one GPU's steps are listed. */
struct step_sums {
    struct buffer *steps;
    struct gpu_scope on;
    struct span window;
    struct explainer explainer;
    struct breakdown_sweep sweep;
    vec_spans counted;       /* the stretches of the steps that count */
    struct by_name own_idle; /* of one step */
    struct by_name idle;     /* these two of all that count */
    struct by_name kernels;
};

static void add_kernel(void *context, struct event work, int64_t ns)
{
    add_time(context, event_class_of(work)->name, ns);
}

static void add_step(struct step_sums *sums, struct digest_step step, bool is_explained,
                     bool counts)
{
    const struct profile *profile = sums->on.subset->profile;
    struct span stretch = span_common(step.span, sums->window);
    struct breakdown parts = breakdown_next(&sums->sweep, stretch);
    struct gap_walk walk = gap_walk_begin(profile, sums->on.gpu, stretch);
    step.ns[USE_COMPUTE] = parts.compute_ns;
    step.ns[USE_NCCL] = parts.exposed_nccl_ns;
    step.ns[USE_COPY] = parts.exposed_copy_ns;
    step.ns[USE_IDLE] = parts.idle_ns;
    for (struct gap gap; is_explained && span_exists(stretch) && gap_walk_next(&walk, &gap);) {
        struct event range =
            span_length(gap.span) < SHORTEST_GAP_NS ? NO_EVENT : gap_range(&sums->explainer, &gap);
        if (range.profile)
            add_time(&sums->own_idle, event_class_of(range)->group, span_length(gap.span));
    }
    vec_keyed order = take_sums(&sums->own_idle);
    if (order.count && -order.at[0].key > parts.idle_ns / 4)
        copy_name(step.idle_in, profile_string(profile, order.at[0].item));
    for (size_t i = 0; counts && i < order.count; i++)
        add_time(&sums->idle, order.at[i].item, -order.at[i].key);
    if (counts && span_exists(stretch))
        vec_push(&sums->counted, stretch);
    vec_free(&order);
    buffer_add_bytes(sums->steps, (const char *)&step, sizeof step);
}

static void add_steps(struct step_sums *sums, struct digest_gpu *gpu,
                      const struct iterations *iterations, struct index_range run)
{
    const struct profile *profile = sums->on.subset->profile;
    uint32_t count = run.count;
    vec_spans stretches = stretches_of_steps(iterations, run, profile, gpu->index);
    struct buffer name = {0};
    int64_t counted = 0;
    gpu->steps = 1 + count;
    sums->sweep = (struct breakdown_sweep){.on = sums->on};
    add_step(sums, (struct digest_step){.span = profile->gpus.at[gpu->index].known}, !count,
             !count);
    for (uint32_t i = 0; i < count; i++) {
        struct digest_step step = {.span = stretches.at[i],
                                   .status = iterations->all.at[run.first + i].status};
        bool counts = step.status == ITERATION_STEADY && span_overlap(step.span, sums->window);
        buffer_cut(&name, 0);
        iteration_add_name(&name, iterations, run.first + i);
        copy_name(step.name, buffer_text(&name));
        add_step(sums, step, true, counts);
        counted += counts;
    }
    stretches_each_compute(sums->on, &sums->counted, add_kernel, &sums->kernels);
    gpu->idle_ns = store_sums(&sums->idle, profile, counted);
    gpu->kernel_ns = store_sums(&sums->kernels, profile, counted);
    breakdown_sweep_free(&sums->sweep);
    vec_free(&sums->counted);
    buffer_free(&name);
    vec_free(&stretches);
}

/* A step's time on a GPU depends on its neighbours, and so does its place in the job. */
static struct index_range steps_near(const struct iterations *iterations, struct span window)
{
    enum { MARGIN = 3 };
    uint32_t count = (uint32_t)iterations->all.count;
    uint32_t first = 0;
    while (first < count &&
           iterations_extent(iterations, (struct index_range){first, 1}).end_ns < window.start_ns)
        first++;
    uint32_t end = MAX(iterations_before(iterations, window.end_ns), first);
    first -= MIN(first, (uint32_t)MARGIN);
    return (struct index_range){first, MIN(end + MARGIN, count) - first};
}

/* Each GPU's part of the body is made by itself, and they are joined in order. */
struct making {
    struct digest *digest;
    const struct digest_options *options;
    struct profile *profile;
    struct span window;
    struct buffer *parts;

    /* For the steps: */
    const struct iterations *iterations;
    struct index_range run;
    struct selection all;
};

/* Empties the part, and says where in the body it now starts. */
static size_t join_part(struct making *making, size_t index)
{
    struct buffer *body = &making->digest->body;
    size_t at = body->count;
    buffer_add_bytes(body, buffer_text(&making->parts[index]), making->parts[index].count);
    buffer_free(&making->parts[index]);
    return at;
}

static void make_calls(void *context, size_t index)
{
    struct making *making = context;
    struct digest_gpu *gpu = &making->digest->gpus.at[index];
    vec_calls calls =
        digest_list_calls(making->profile, gpu->index,
                          digest_options_cut_calls(making->options) ? making->window : SPAN_ALL,
                          making->options->for_clocks);
    gpu->calls = calls.count;
    if (calls.count)
        buffer_add_bytes(&making->parts[index], (const char *)calls.at,
                         calls.count * sizeof *calls.at);
    vec_free(&calls);
}

static void make_steps(void *context, size_t index)
{
    struct making *making = context;
    struct digest_gpu *gpu = &making->digest->gpus.at[index];
    struct step_sums sums = {.steps = &making->parts[index],
                             .on = {making->all.subsets.at, gpu->index},
                             .window = making->window,
                             .explainer = explainer_new(making->profile)};
    struct by_name *tables[] = {&sums.own_idle, &sums.idle, &sums.kernels};
    for (size_t i = 0; i < LENGTH(tables); i++)
        tables[i]->ns =
            memory_zeroed(intern_count(&making->profile->strings), sizeof *tables[i]->ns);
    add_steps(&sums, gpu, making->iterations, making->run);
    for (size_t i = 0; i < LENGTH(tables); i++) {
        free(tables[i]->ns);
        vec_free(&tables[i]->used);
    }
    explainer_free(&sums.explainer);
}

static bool add_all_steps(struct making making, struct error *error)
{
    const struct digest_options *options = making.options;
    struct trace trace = {.profiles = {&making.profile, 1, 0},
                          .extent = making.profile->facts.extent,
                          .captured = making.profile->facts.captured,
                          .whole_extent = making.profile->facts.extent};
    struct iterations found = {0};
    if (!options->iterations &&
        !iterations_find(&found, &trace, options->rule, options->threads, error))
        return false;
    making.iterations = options->iterations ? options->iterations : &found;
    making.run = steps_near(making.iterations, options->near_steps_only ? making.window : SPAN_ALL);
    selection_init(&making.all, &trace, &(struct scope){0}, options->threads, error);
    parallel_for(options->threads, making.digest->gpus.count, make_steps, &making);
    for (size_t i = 0; i < making.digest->gpus.count; i++)
        making.digest->gpus.at[i].steps_at = join_part(&making, i);
    selection_free(&making.all);
    iterations_free(&found);
    return true;
}

bool digest_make(struct digest *digest, struct profile *profile,
                 const struct digest_options *digest_options, struct error *error)
{
    /* This copy borrows the columns, and has the clock that the file has when opened by itself. */
    struct profile alone = *profile;
    alone.file_index = 0;
    alone.offset_ns = 0;
    *digest = (struct digest){.origin = profile_origin(profile)};
    digest->origin.path = digest->path = memory_text(digest->origin.path);
    vec_u32 chosen = profile_rank_gpus(&alone);
    vec_each (index, &chosen)
        vec_push(&digest->gpus,
                 (struct digest_gpu){.number = alone.gpus.at[*index].number, .index = *index});
    vec_free(&chosen);
    struct making making = {digest, digest_options, &alone,
                            span_shifted(digest_options->window, -profile->offset_ns),
                            .parts = memory_zeroed(digest->gpus.count, sizeof *making.parts)};
    parallel_for(digest_options->threads, digest->gpus.count, make_calls, &making);
    for (size_t i = 0; i < digest->gpus.count; i++)
        digest->gpus.at[i].calls_at = join_part(&making, i);
    /* The caller's steps know the profile by its address. Nothing writes to it. */
    making.profile = digest_options->iterations ? profile : &alone;
    bool made = digest_options->calls_only || !digest->gpus.count || add_all_steps(making, error);
    free(making.parts);
    return made;
}

void digest_free(struct digest *digest)
{
    vec_each (gpu, &digest->gpus) {
        json_decref(gpu->idle_ns);
        json_decref(gpu->kernel_ns);
    }
    vec_free(&digest->gpus);
    buffer_free(&digest->body);
    json_decref(digest->source);
    free(digest->path);
    free(digest->file);
    *digest = (struct digest){0};
}
