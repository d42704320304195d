#include "habits.h"

#include "base/text.h"

static enum framework framework_of(const struct event_class *event_class, const char *name)
{
    static const struct {
        enum event_kind kind;
        enum framework framework;
        const char *part;
    } signs[] = {
        {EVENT_KERNEL, FRAMEWORK_TENSORRT, "nvinfer1::"},
        {EVENT_KERNEL, FRAMEWORK_TENSORRT, "kernel_trt"},
        {EVENT_KERNEL, FRAMEWORK_TENSORRT, "__myl_"},
        {EVENT_KERNEL, FRAMEWORK_TENSORRT, "generatedNativePointwise"},
        {EVENT_RANGE, FRAMEWORK_TENSORRT, "ExecutionContext::"},
        {EVENT_KERNEL, FRAMEWORK_PYTORCH, "at::native::"},
        {EVENT_KERNEL, FRAMEWORK_PYTORCH, "triton_poi_"},
        {EVENT_RANGE, FRAMEWORK_PYTORCH, "aten::"},
        {EVENT_RANGE, FRAMEWORK_PYTORCH, "ProfilerStep#"},
        {EVENT_RANGE, FRAMEWORK_PYTORCH, "DataLoader"},
        {EVENT_RANGE, FRAMEWORK_JAX, "hlo_module=jit_"},
        {EVENT_KERNEL, FRAMEWORK_TENSORFLOW, "tensorflow::"},
        {EVENT_KERNEL, FRAMEWORK_TENSORFLOW, "_GPU_DT_"},
        {EVENT_KERNEL, FRAMEWORK_CUPY, "cupy_"},
    };
    for (size_t i = 0; i < LENGTH(signs); i++)
        if (signs[i].kind == event_class->kind && strstr(name, signs[i].part))
            return signs[i].framework;
    bool is_xla = text_starts_with(name, "wrapped_") ||
                  (text_starts_with(name, "loop_") && strstr(name, "_fusion"));
    return event_class->kind == EVENT_KERNEL && is_xla ? FRAMEWORK_JAX : FRAMEWORK_NONE;
}

/* The oldest GPU that can run a library's kernel. */
static unsigned generation_of(const char *name)
{
    static const struct {
        const char *start;
        unsigned generation;
    } signs[] = {{"sm100_", 10},     {"nvjet_", 9}, {"sm90_", 9},   {"sm8", 8},    {"ampere_", 8},
                 {"cutlass_80_", 8}, {"sm7", 7},    {"turing_", 7}, {"volta_", 7}, {"maxwell_", 5}};
    for (size_t i = 0; i < LENGTH(signs); i++)
        if (text_starts_with(name, signs[i].start))
            return signs[i].generation;
    return 0;
}

static bool has_any(const char *name, const char *const parts[])
{
    while (*parts && !strcasestr(name, *parts))
        parts++;
    return *parts;
}

static void add_class(struct habits *habits, const struct profile *profile,
                      const struct event_class *event_class)
{
    static const char *const training[] = {"backward", "bwd", "_dgrad", "_wgrad", "optimi", NULL};
    static const char *const narrow[] = {"e4m3", "e5m2", "e2m1", "fp8", "fp4",
                                         "int8", "i8i8", "_qq",  "_oo", NULL};
    const char *name = profile_string(profile, event_class->full_name);
    habits->trains = habits->trains || has_any(name, training);
    habits->framework = MAX(habits->framework, framework_of(event_class, name));
    habits->uses_graphs |= event_class->kind == EVENT_GRAPH ||
                           (event_class->kind == EVENT_CALL && strstr(name, "GraphLaunch"));
    habits->prefetches |= event_class->kind == EVENT_CALL && strstr(name, "MemPrefetch");
    if (event_class->kind != EVENT_KERNEL)
        return;
    struct kernel_class class = event_class->kernel.class;
    habits->generation =
        MAX(habits->generation, generation_of(profile_string(profile, event_class->name)));
    habits->is_model |= class.family == FAMILY_ATTENTION ||
                        (class.family == FAMILY_CONVOLUTION && class.arithmetic);
    habits->has_8_bits |= family_multiplies(class.family) && has_any(name, narrow);
    habits->compiles |= class.trait == TRAIT_COMPILED;
    habits->fuses_attention |= class.family == FAMILY_ATTENTION;
    habits->fuses_optimizer |= class.family == FAMILY_OPTIMIZER &&
                               (class.trait == TRAIT_FUSED || class.trait == TRAIT_COMPILED);
}

struct habits habits_of(const struct selection *selection)
{
    struct habits habits = {0};
    unsigned recorded = 0;
    vec_each (subset, &selection->subsets) {
        const struct profile *profile = subset->profile;
        vec_bits seen = {0};
        bits_init(&seen, intern_count(&profile->strings));
        vec_each (event_class, &profile->classes) {
            if (!bits_has(seen.at, event_class->full_name))
                add_class(&habits, profile, event_class);
            bits_set(seen.at, event_class->full_name);
        }
        vec_free(&seen);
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
    habits.generation = recorded ? recorded : habits.generation;
    habits.lacks_tensor_cores |= habits.generation && habits.generation < 7;
    habits.is_model |= habits.framework > FRAMEWORK_CUPY;
    return habits;
}
