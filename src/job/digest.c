#include "job/digest.h"

#include "analysis/breakdown.h"
#include "analysis/gaps.h"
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

/* What is added up while one GPU's steps are written to the digest. */
struct step_sums {
    struct digest *digest;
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
    buffer_add_bytes(&sums->digest->body, (const char *)&step, sizeof step);
}

static void add_steps(struct step_sums *sums, struct digest_gpu *gpu,
                      const struct iterations *iterations, struct index_range run)
{
    const struct profile *profile = sums->on.subset->profile;
    uint32_t count = run.count;
    vec_spans stretches = stretches_of_steps(iterations, run, profile, gpu->index);
    struct buffer name = {0};
    int64_t counted = 0;
    gpu->steps_at = sums->digest->body.count;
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

static bool add_all_steps(struct digest *digest, struct profile *alone,
                          const struct digest_options *digest_options, struct span window,
                          struct error *error)
{
    struct trace trace = {.profiles = {&alone, 1, 0},
                          .extent = alone->facts.extent,
                          .captured = alone->facts.captured,
                          .whole_extent = alone->facts.extent};
    struct iterations found = {0};
    const struct iterations *iterations =
        digest_options->iterations ? digest_options->iterations : &found;
    struct selection all;
    struct step_sums sums = {.digest = digest, .window = window};
    struct by_name *tables[] = {&sums.own_idle, &sums.idle, &sums.kernels};
    if (!digest_options->iterations &&
        !iterations_find(&found, &trace, digest_options->rule, digest_options->threads, error))
        return false;
    struct index_range run =
        steps_near(iterations, digest_options->near_steps_only ? window : SPAN_ALL);
    selection_init(&all, &trace, &(struct scope){0}, digest_options->threads, error);
    sums.explainer = explainer_new(alone);
    for (size_t i = 0; i < LENGTH(tables); i++)
        tables[i]->ns = memory_zeroed(intern_count(&alone->strings), sizeof *tables[i]->ns);
    vec_each (gpu, &digest->gpus) {
        sums.on = (struct gpu_scope){all.subsets.at, gpu->index};
        add_steps(&sums, gpu, iterations, run);
    }
    for (size_t i = 0; i < LENGTH(tables); i++) {
        free(tables[i]->ns);
        vec_free(&tables[i]->used);
    }
    explainer_free(&sums.explainer);
    selection_free(&all);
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
    struct span window = span_shifted(digest_options->window, -profile->offset_ns);
    vec_u32 chosen = profile_rank_gpus(&alone);
    vec_each (index, &chosen) {
        vec_push(&digest->gpus,
                 (struct digest_gpu){.number = alone.gpus.at[*index].number, .index = *index});
        digest_add_calls(digest, vec_last(&digest->gpus), &alone,
                         digest_options_cut_calls(digest_options) ? window : SPAN_ALL,
                         digest_options->for_clocks);
    }
    vec_free(&chosen);
    /* The caller's steps know the profile by its address. Nothing writes to it. */
    struct profile *stepped = digest_options->iterations ? profile : &alone;
    return digest_options->calls_only || !digest->gpus.count ||
           add_all_steps(digest, stepped, digest_options, window, error);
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
