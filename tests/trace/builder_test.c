/* Profiles that are made through the builder alone, as the reader of another format would. */
#include "trace/builder.h"

#include "graph/reasons.h"
#include "steps/iterations.h"
#include "support/inspect.h"

#define US(us) (MICROSECOND_NS * (us))

enum { PID = 40, STEPS = 6, STEP_US = 1000 };

static const struct recording_advice advice = {.events[EVENT_RANGE] = "call annotate()"};

static const struct recording_advice *advice_for(const struct profile *profile)
{
    (void)profile;
    return &advice;
}

static const struct input_format format = {.advice_for = advice_for};
static const struct family_rules no_rules;

static const struct row_owner main_thread = {
    .process = PID, .pid = PID, .process_name = NONE, .tid = PID, .thread_name = NONE};

static struct row_owner stream_of(uint32_t pid, uint32_t ordinal, uint32_t machine_id)
{
    return (struct row_owner){.process = pid,
                              .pid = pid,
                              .process_name = NONE,
                              .gpu = {ordinal, machine_id, NONE},
                              .stream = 7};
}

static void add(struct builder *builder, struct row_owner owner, enum event_kind kind,
                const char *name, struct span span, uint32_t correlation)
{
    vec_rows rows = {0};
    builder_begin_class(builder, kind);
    struct row row = {span.start_ns,
                      length_pack(&builder->profile->events.long_ns, span_length(span)),
                      builder_end_class(builder, name),
                      {.cuda = {correlation, NONE}}};
    vec_push(&rows, row);
    owner.role = event_kinds[kind].role;
    builder_add_rows(builder, &owner, &rows);
    builder->profile->facts.rows[kind]++;
}

static const struct profile *finish(struct builder *builder, struct trace *trace)
{
    struct error error;
    ck_assert(builder_join(builder, 2, &error));
    struct profile *profile = builder_finish(builder, &(struct load_options){.threads = 2}, &error);
    ck_assert_ptr_nonnull(profile);
    builder_free(builder);
    *trace = (struct trace){0};
    trace_add(trace, profile);
    return profile;
}

/* Each step allocates for 600 µs, and then launches a kernel of 300 µs. The last comes first. */
static const struct profile *build_training(struct trace *trace)
{
    struct builder builder;
    builder_init(&builder, &format, "run.json", &no_rules);
    for (uint32_t step = STEPS; step-- > 0;) {
        int64_t at = US(STEP_US) * step;
        char name[32];
        snprintf(name, sizeof name, "step %u", step);
        add(&builder, main_thread, EVENT_RANGE, name, (struct span){at, at + US(990)}, NONE);
        add(&builder, main_thread, EVENT_CALL, "cudaMalloc_v3020",
            (struct span){at + US(5), at + US(605)}, NONE);
        add(&builder, main_thread, EVENT_RANGE, "forward",
            (struct span){at + US(610), at + US(700)}, NONE);
        add(&builder, main_thread, EVENT_CALL, "cudaLaunchKernel",
            (struct span){at + US(620), at + US(630)}, step + 1);
        add(&builder, stream_of(PID, 0, 0), EVENT_KERNEL, "void blas::gemm<float>(float*)",
            (struct span){at + US(640), at + US(940)}, step + 1);
    }
    return finish(&builder, trace);
}

TEST(a_built_profile_has_steps)
{
    struct trace trace;
    struct iterations steps;
    struct error error;
    build_training(&trace);
    ck_assert(iterations_find(&steps, &trace, (struct step_rule){0}, 1, &error));
    require_equal(steps.method, METHOD_NUMBERED);
    require_equal(steps.all.count, STEPS);
    require_equal(steps.all.at[2].period_ns, US(STEP_US));
    require_equal(steps.all.at[2].work.gpu_ns, US(300));
    iterations_free(&steps);
    trace_free(&trace);
}

TEST(a_built_profile_has_a_tree_in_which_ranges_own_their_kernels)
{
    struct trace trace;
    struct selection selection;
    const struct profile *profile = build_training(&trace);
    select_or_fail(&selection, &trace, (struct scope){0});
    assert_adds("thread 40\n  step # ×6\n    forward ×6\n      gemm ×6\n", inspect_add_tree,
                selection.subsets.at, TREE_BY_FIRST);
    require_equal(work_of_range(profile, "step 3").gpu_ns, US(300));
    selection_free(&selection);
    trace_free(&trace);
}

TEST(a_built_profile_has_gaps_with_their_causes)
{
    struct trace trace;
    const struct profile *profile = build_training(&trace);
    struct gap_walk walk = gap_walk_begin(profile, 0, SPAN_ALL);
    size_t count = 0;
    struct explainer explainer = explainer_new(profile);
    for (struct gap gap; gap_walk_next(&walk, &gap); count++) {
        struct gap_account account;
        gap_explain(&explainer, &gap, &account);
        require_equal(span_length(gap.span), US(STEP_US - 300));
        require_equal(account.parts[REASON_ALLOCATION].ns, US(600));
    }
    require_equal(count, STEPS - 1);
    explainer_free(&explainer);
    trace_free(&trace);
}

TEST(ranks_that_each_see_gpu_0_get_the_numbers_of_the_machine)
{
    struct builder builder;
    struct trace trace;
    builder_init(&builder, &format, "run.json", &no_rules);
    add(&builder, stream_of(PID, 0, 5), EVENT_KERNEL, "a", (struct span){0, 10}, NONE);
    add(&builder, stream_of(PID + 1, 0, 3), EVENT_KERNEL, "b", (struct span){0, 10}, NONE);
    const struct profile *profile = finish(&builder, &trace);
    require_equal(profile->gpus.count, 2);
    require_equal(profile->gpus.at[event_stream(event_named(profile, "a"))->gpu].number, 5);
    require_equal(profile->gpus.at[event_stream(event_named(profile, "b"))->gpu].number, 3);
    trace_free(&trace);
}

TEST(the_note_on_what_is_missing_has_the_advice_of_the_format)
{
    struct builder builder;
    struct trace trace;
    struct buffer notes = {0};
    builder_init(&builder, &format, "run.json", &no_rules);
    add(&builder, stream_of(PID, 0, 0), EVENT_KERNEL, "a", (struct span){0, 10}, NONE);
    finish(&builder, &trace);
    inspect_add_notes(&notes, &trace);
    assert_contains(buffer_text(&notes), "no ranges: call annotate()");
    buffer_free(&notes);
    trace_free(&trace);
}

TEST(a_class_carries_what_its_name_means)
{
    static const struct {
        const char *name;
        enum event_kind kind;
        struct meaning meaning;
    } cases[] = {
        {"aten::mm", EVENT_RANGE, {MEANS_PYTORCH | MEANS_ATEN, .range_role = RANGE_OPERATOR}},
        {"aten::mm", EVENT_MARK, {0}},
        {"next_batch", EVENT_RANGE, {MEANS_LOADER, .range_role = RANGE_STAGE}},
        {"transformer.h.3", EVENT_RANGE, {MEANS_LAYER, .range_role = RANGE_LAYER}},
        {"warmup step 1", EVENT_RANGE, {MEANS_WARM_UP, .range_role = RANGE_STEP}},
        {"Holding GIL", EVENT_RANGE, {.range_role = RANGE_PROFILER}},
        {"nccl:all_to_all",
         EVENT_RANGE,
         {MEANS_PYTORCH_COLLECTIVE, RANGE_LIBRARY, .operation = COLLECTIVE_ALL_TO_ALL}},
        {"ncclDevKernel_ReduceScatter_Sum(x)",
         EVENT_KERNEL,
         {MEANS_NCCL, .operation = COLLECTIVE_REDUCE_SCATTER}},
        {"sm90_xmma_gemm_e4m3", EVENT_KERNEL, {MEANS_FEW_BITS, .generation = 9}},
        {"sm80_xmma_gemm_e9m9", EVENT_KERNEL, {.generation = 8}},
        {"pread64", EVENT_OS, {.flags = MEANS_FILE_IO}},
        {"pthread_cond_wait", EVENT_OS, {0}},
    };
    struct builder builder;
    builder_init(&builder, &format, "run.json", &no_rules);
    for (size_t i = 0; i < LENGTH(cases); i++) {
        builder_begin_class(&builder, cases[i].kind);
        uint32_t number = builder_end_class(&builder, cases[i].name);
        const struct meaning *meaning = &builder.profile->classes.at[number].meaning;
        ck_assert_msg(!memcmp(meaning, &cases[i].meaning, sizeof *meaning), "%s", cases[i].name);
    }
    builder_free(&builder);
}
