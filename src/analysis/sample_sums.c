/* Samples added up by what they were in, and as a flame. */
#include "analysis/samples.h"
#include "base/sort.h"

#define NO_CALLERS "(callers not recorded)"

struct summing {
    enum sample_grouping grouping;
    MAP(struct sample_sum) sums;
    VEC(const struct sample_count *) counted; /* the last that each sum's total has */
    vec_u32 of_function;                      /* in the file at hand: each one's sum, plus one */
    struct buffer key;
};

static uint32_t sum_named(struct summing *summing, const char *name, const char *module,
                          uint32_t line)
{
    buffer_cut(&summing->key, 0);
    buffer_format(&summing->key, "%s\n%s\n%u", name, module ? module : "", line);
    struct sample_sum *sum = map_at(&summing->sums, summing->key.at, summing->key.count,
                                    (struct sample_sum){.module = module});
    if (!sum->name) {
        sum->name = memory_text(name);
        vec_push(&summing->counted, NULL);
    }
    return summing->sums.id;
}

static uint32_t sum_of_function(struct summing *summing, const struct call_stacks *stacks,
                                uint32_t index)
{
    const struct function *function = &stacks->functions.at[index];
    const char *module = stacks_name(stacks, function->module);
    uint32_t *known = &summing->of_function.at[index];
    if (!*known && summing->grouping != SAMPLES_BY_MODULE)
        *known = 1 + sum_named(summing, stacks_name(stacks, function->name), module,
                               summing->grouping == SAMPLES_BY_NAME ? 0 : function->first_line);
    else if (!*known)
        *known = 1 + sum_named(summing, *module ? module : "(no module)", NULL, 0);
    return *known - 1;
}

static void add_process_name(struct buffer *out, const struct call_stacks *stacks,
                             const struct sampled_thread *thread)
{
    const uint32_t key[] = {thread->pid, thread->pid};
    uint32_t first = intern_find(&stacks->threads.keys, key, sizeof key);
    uint32_t name = first == NONE ? 0 : stacks->threads.at[first].name;
    name = name ? name : thread->process_name;
    buffer_format(out, "%s %u", name ? stacks_name(stacks, name) : "process", thread->pid);
}

/* Two files' threads are never one, whatever their numbers. */
static uint32_t sum_of_thread(struct summing *summing, const struct file_samples *file,
                              uint32_t thread)
{
    struct buffer name = {0};
    if (summing->grouping == SAMPLES_BY_THREAD)
        stacks_add_thread_name(&name, file->stacks, thread);
    else
        add_process_name(&name, file->stacks, &file->stacks->threads.at[thread]);
    uint32_t sum = sum_named(summing, name.at, file->profile->path, 0);
    summing->sums.at[sum].module = NULL;
    buffer_free(&name);
    return sum;
}

static void add_to_sum(struct summing *summing, uint32_t index, const struct file_samples *file,
                       const struct sample_count *count, const struct stack_frame *innermost)
{
    if (index >= summing->sums.count)
        return;
    struct sample_sum *sum = &summing->sums.at[index];
    bool is_example = !sum->example || (innermost && !sum->self) ||
                      ((innermost || !sum->self) && count->samples > sum->example->samples);
    if (is_example) {
        sum->file = file;
        sum->example = count;
        sum->line = innermost && summing->grouping == SAMPLES_BY_FUNCTION ? innermost->line : 0;
    }
    sum->self += innermost ? count->samples : 0;
    sum->waiting += innermost ? count->waiting : 0;
    sum->total += summing->counted.at[index] == count ? 0 : count->samples;
    summing->counted.at[index] = count;
}

static void sum_file(struct summing *summing, const struct file_samples *file)
{
    bool is_by_owner =
        summing->grouping == SAMPLES_BY_THREAD || summing->grouping == SAMPLES_BY_PROCESS;
    vec_zeroed(&summing->of_function, file->stacks->functions.count);
    vec_each (count, &file->counts) {
        uint32_t depth = 0;
        const struct stack_frame *frames = stack_frames(file->stacks, count->stack, &depth);
        if (is_by_owner)
            add_to_sum(summing, sum_of_thread(summing, file, count->thread), file, count, frames);
        for (uint32_t i = 0; !is_by_owner && i < depth; i++)
            add_to_sum(summing, sum_of_function(summing, file->stacks, frames[i].function), file,
                       count, i ? NULL : frames);
    }
    vec_free(&summing->of_function);
}

vec_sample_sums samples_sum(const struct sample_set *set, enum sample_grouping grouping)
{
    struct summing summing = {.grouping = grouping};
    vec_each (file, &set->files)
        sum_file(&summing, file);
    vec_sample_sums sums = {summing.sums.at, summing.sums.count, summing.sums.capacity};
    vec_sort_by(sum, &sums, -sum->total);
    vec_sort_by(sum, &sums, -sum->self);
    intern_free(&summing.sums.keys);
    vec_free(&summing.counted);
    buffer_free(&summing.key);
    return sums;
}

void sample_sums_free(vec_sample_sums *sums)
{
    vec_each (sum, sums)
        free(sum->name);
    vec_free(sums);
}

static uint32_t enter(struct flame *flame, uint32_t parent, const char *identity, const char *name,
                      const struct file_samples *file, const struct sample_count *count)
{
    uint32_t id = flame_enter(flame, parent, identity, name);
    struct frame *frame = &flame->frames.at[id];
    if (!frame->sampled.profile)
        frame->sampled = (struct sampled_moment){
            file->profile, file->stacks->threads.at[count->thread].thread, count->time_ns};
    return id;
}

/* Threads of one name, such as a loader's workers, are one frame. */
static uint32_t enter_thread(struct flame *flame, const struct file_samples *file,
                             const struct sample_count *count, struct buffer *name)
{
    buffer_cut(name, 0);
    stacks_add_thread_name(name, file->stacks, count->thread);
    char *identity = memory_text_part(name->at, (size_t)(strrchr(name->at, ' ') - name->at));
    uint32_t frame = enter(flame, FLAME_ROOT, identity, name->at, file, count);
    free(identity);
    return frame;
}

void flame_of_samples(struct flame *flame, const struct sample_set *set, bool is_bottom_up)
{
    struct buffer name = {0};
    flame_init(flame);
    flame->counts_samples = true;
    flame->is_bottom_up = is_bottom_up;
    vec_each (file, &set->files) {
        vec_each (count, &file->counts) {
            uint32_t depth = 0;
            const struct stack_frame *frames = stack_frames(file->stacks, count->stack, &depth);
            uint32_t at = is_bottom_up ? FLAME_ROOT : enter_thread(flame, file, count, &name);
            if (!is_bottom_up && depth == 1 && !frames->line)
                at = enter(flame, at, NO_CALLERS, NO_CALLERS, file, count);
            for (uint32_t i = 0; i < depth; i++) {
                struct stack_frame frame = {frames[is_bottom_up ? i : depth - 1 - i].function, 0};
                buffer_cut(&name, 0);
                stacks_add_frame(&name, file->stacks, frame);
                at = enter(flame, at, name.at, name.at, file, count);
            }
            flame->frames.at[at].self_ns += count->samples;
        }
    }
    buffer_free(&name);
    flame_finish(flame);
}
