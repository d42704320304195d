#include "habits.h"

/* Where there are signs of several frameworks, the first of these runs the model. */
static enum meaning_flag framework_of(uint32_t meanings)
{
    static const enum meaning_flag frameworks[] = {MEANS_TENSORRT, MEANS_PYTORCH, MEANS_TENSORFLOW,
                                                   MEANS_JAX, MEANS_CUPY};
    for (size_t i = 0; i < LENGTH(frameworks); i++)
        if (meanings & frameworks[i])
            return frameworks[i];
    return 0;
}

static void add_kernel(struct habits *habits, const struct event_class *event_class)
{
    struct kernel_class class = event_class->kernel.class;
    habits->generation = MAX(habits->generation, event_class->meaning.generation);
    habits->is_model |= class.family == FAMILY_ATTENTION ||
                        (class.family == FAMILY_CONVOLUTION && class.arithmetic);
    habits->has_8_bits |=
        family_multiplies(class.family) && (event_class->meaning.flags & MEANS_FEW_BITS);
    habits->compiles |= class.trait == TRAIT_COMPILED;
    habits->fuses_attention |= class.family == FAMILY_ATTENTION;
    habits->fuses_optimizer |= class.family == FAMILY_OPTIMIZER &&
                               (class.trait == TRAIT_FUSED || class.trait == TRAIT_COMPILED);
}

struct habits habits_of(const struct selection *selection)
{
    struct habits habits = {0};
    uint32_t meanings = 0;
    unsigned recorded = 0;
    vec_each (subset, &selection->subsets) {
        const struct profile *profile = subset->profile;
        vec_each (event_class, &profile->classes) {
            meanings |= event_class->meaning.flags;
            habits.uses_graphs |= event_class->kind == EVENT_GRAPH;
            if (event_class->kind == EVENT_KERNEL)
                add_kernel(&habits, event_class);
        }
        vec_each (thread, &profile->threads)
            habits.trains |= thread->is_autograd;
        vec_each (gpu, &profile->gpus) {
            if (gpu->device == NONE)
                continue;
            const struct device *device = &profile->devices.at[gpu->device];
            recorded = MAX(recorded, device->major);
            habits.lacks_tensor_cores |=
                strstr(profile_string(profile, device->name), "GTX") != NULL;
        }
    }
    habits.framework = framework_of(meanings);
    habits.trains |= (meanings & MEANS_TRAINING) != 0;
    habits.uses_graphs |= (meanings & MEANS_GRAPH_LAUNCH) != 0;
    habits.prefetches = meanings & MEANS_PREFETCH;
    habits.generation = recorded ? recorded : habits.generation;
    habits.lacks_tensor_cores |= habits.generation && habits.generation < 7;
    habits.is_model |= habits.framework && habits.framework != MEANS_CUPY;
    return habits;
}
