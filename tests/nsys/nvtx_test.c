/* The names, styles and payloads of ranges and marks. */
#include "support/inspect.h"

enum { NAMES_CATEGORY = 33, NAMES_THREAD = 39, CREATES_DOMAIN = 75, DESTROYS_DOMAIN = 76 };

/* A file of one range, named "step" until `change` is applied to its row. */
static struct event load_changed_range(struct trace *trace, const char *change)
{
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    fixture_sql(&fixture, "INSERT INTO StringIds VALUES (1, 'registered'), (2, 'mm, seq = 4')");
    add_range(&fixture, .name = "step", .start = 0, .end = 10);
    fixture_sql(&fixture, "UPDATE NVTX_EVENTS SET %s", change);
    return (struct event){inspect_load(&fixture, trace), 0};
}

TEST(name_is_the_registered_string_else_the_text_else_empty)
{
    static const char *const cases[][2] = {
        {"textId = 1", "registered"},
        {"textId = NULL", "step"},
        {"text = NULL", "(unnamed)"},
        {"textId = 9", "step"},
        {"textId = 9, text = NULL", "(missing string 9)"},
        {"text = CAST(x'611b0aff' AS TEXT)", "a\x1b\n\xff"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct trace trace;
        assert_adds(cases[i][1], event_add_shown_name, load_changed_range(&trace, cases[i][0]),
                    false);
        trace_free(&trace);
    }
}

TEST(event_type_gives_the_kind_and_the_style)
{
    static const struct {
        const char *change;
        enum event_kind kind;
        uint16_t flags;
    } cases[] = {
        {"eventType = 59", EVENT_RANGE, 0},
        {"eventType = 70", EVENT_RANGE, 0},
        {"eventType = 60", EVENT_RANGE, CLASS_START_END},
        {"eventType = 71", EVENT_RANGE, CLASS_START_END},
        {"eventType = 60, endGlobalTid = globalTid", EVENT_RANGE, CLASS_START_END},
        {"eventType = 34, end = NULL", EVENT_MARK, 0},
        {"eventType = 65, end = NULL", EVENT_MARK, 0},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct trace trace;
        const struct event_class *event_class =
            event_class_of(load_changed_range(&trace, cases[i].change));
        require_equal(event_class->kind, cases[i].kind);
        require_equal(event_class->flags, cases[i].flags);
        trace_free(&trace);
    }
}

TEST(colour_ignores_its_alpha_and_may_be_black)
{
    static const uint32_t colours[] = {0x000000FF, 0xFF76B900, 0};
    for (size_t i = 0; i < LENGTH(colours); i++) {
        struct trace trace;
        char *change = memory_format("color = %u", colours[i]);
        const struct event_class *event_class = event_class_of(load_changed_range(&trace, change));
        require_equal(event_class->flags, CLASS_HAS_COLOUR);
        require_equal(event_class->range.colour, colours[i] % 0x1000000);
        free(change);
        trace_free(&trace);
    }
}

TEST(each_kind_of_payload_is_shown)
{
    static const char *const cases[][2] = {
        {"uint64Value = -1", "18446744073709551615"},
        {"int64Value = -5", "-5"},
        {"uint32Value = 0", "0"},
        {"int32Value = -7", "-7"},
        {"doubleValue = 3.14159265358979", "3.14159265358979"},
        {"floatValue = 13421773.0 / (1 << 27)", "0.1"},
        {"jsonText = '{\"a\": 1}'", "{\"a\": 1}"},
        {"jsonTextId = 1", "registered"},
        {"binaryData = x'000102'", "3 B of binary data"},
        {"doubleValue = NULL", ""},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct trace trace;
        struct event range = load_changed_range(&trace, cases[i][0]);
        assert_adds(cases[i][1], event_add_payload, range);
        ck_assert_str_eq(event_name(range), "step");
        trace_free(&trace);
    }
}

TEST(pytorch_counters_leave_the_name_and_can_be_put_back)
{
    static const char *const cases[][3] = {
        {"text = 'mm, seq = 4, op_id = 77'", "mm", "mm, seq = 4, op_id = 77"},
        {"text = 'mm, op_id = 0, sizes = []'", "mm, sizes = []", "mm, op_id = 0, sizes = []"},
        {"text = 'mm, seq = 4', int32Value = 9", "mm", "mm, seq = 4"},
        {"textId = 2", "mm", "mm, seq = 4"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct trace trace;
        struct event range = load_changed_range(&trace, cases[i][0]);
        ck_assert_str_eq(event_name(range), cases[i][1]);
        assert_adds(cases[i][2], event_add_full_name, range);
        trace_free(&trace);
    }
}

TEST(ranges_that_differ_only_in_their_counters_share_a_label)
{
    struct fixture fixture;
    struct trace trace;
    fixture_open(&fixture, "run.sqlite");
    add_range(&fixture, .name = "mm, seq = 1, op_id = 2", .start = 0, .end = 1);
    add_range(&fixture, .name = "mm, seq = 30, op_id = 400", .start = 2, .end = 3);
    const struct profile *profile = inspect_load(&fixture, &trace);
    require_equal(profile->classes.count, 1);
    assert_adds("mm, seq = 30, op_id = 400", event_add_full_name, event_in(profile, 1));
    trace_free(&trace);
}

static const char *domain_of(const struct profile *profile, const char *range)
{
    return profile_string(profile, event_class_of(event_named(profile, range))->range.domain);
}

TEST(domain_is_named_for_each_process_by_a_row_that_may_repeat_or_be_missing)
{
    struct fixture fixture;
    struct trace trace;
    fixture_open(&fixture, "run.sqlite");
    add_range(&fixture, .name = "a", .end = 5, .domain = 1);
    add_range(&fixture, .name = "b", .end = 5, .domain = 1, .pid = 200);
    add_range(&fixture, .name = "c", .end = 5, .domain = 2);
    add_mark(&fixture, .name = "NCCL", .type = CREATES_DOMAIN, .domain = 1);
    add_mark(&fixture, .name = "NCCL", .type = CREATES_DOMAIN, .domain = 1, .tid = 101);
    add_mark(&fixture, .name = "MPI", .type = CREATES_DOMAIN, .domain = 1, .pid = 200);
    add_mark(&fixture, .type = DESTROYS_DOMAIN, .domain = 1);
    const struct profile *profile = inspect_load(&fixture, &trace);
    require_equal(inspect_count(profile), 3);
    ck_assert_str_eq(domain_of(profile, "a"), "NCCL");
    ck_assert_str_eq(domain_of(profile, "b"), "MPI");
    ck_assert_str_eq(domain_of(profile, "c"), "");
    trace_free(&trace);
}

TEST(category_is_named_for_each_domain_and_is_else_its_number)
{
    struct fixture fixture;
    struct trace trace;
    fixture_open(&fixture, "run.sqlite");
    add_mark(&fixture, .name = "io", .type = NAMES_CATEGORY, .domain = 1);
    add_range(&fixture, .name = "named", .end = 5, .domain = 1);
    add_range(&fixture, .name = "other", .end = 5);
    fixture_sql(&fixture, "UPDATE NVTX_EVENTS SET category = 3");
    const struct profile *profile = inspect_load(&fixture, &trace);
    uint32_t named = event_class_of(event_named(profile, "named"))->range.category;
    uint32_t other = event_class_of(event_named(profile, "other"))->range.category;
    ck_assert_str_eq(profile_string(profile, named), "io");
    ck_assert_str_eq(profile_string(profile, other), "3");
    trace_free(&trace);
}

TEST(thread_takes_its_nvtx_name_and_a_main_thread_else_that_of_its_process)
{
    struct fixture fixture;
    struct trace trace;
    fixture_open(&fixture, "run.sqlite");
    fixture_sql(&fixture, "INSERT INTO PROCESSES VALUES (%lld, 100, 'python3')",
                (long long)fixture_global_tid(100, 0));
    for (int tid = 100; tid < 103; tid++)
        add_mark(&fixture, .name = "m", .tid = tid);
    add_mark(&fixture, .name = "loader", .type = NAMES_THREAD, .tid = 101);
    fixture_load(&fixture, &trace);
    assert_adds("python3 100\n  m\nloader 101\n  m\nthread 102\n  m\n", inspect_add_range_tree,
                &trace);
    trace_free(&trace);
}
