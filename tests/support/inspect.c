#include "support/inspect.h"

#include <inttypes.h>
#include <stdio.h>

void inspect_equal(const char *file, int line, const char *what, int64_t actual, int64_t expected)
{
    if (actual != expected)
        ck_abort_msg("%s:%d: %s is %" PRId64 ", not %" PRId64, file, line, what, actual, expected);
}

void inspect_buffer(const char *file, int line, struct buffer *buffer, const char *expected)
{
    ck_assert_msg(!strcmp(buffer_text(buffer), expected), "%s:%d: got\n%.9000s\nand not\n%.9000s",
                  file, line, buffer_text(buffer), expected);
    buffer_free(buffer);
}

const struct profile *inspect_load(struct fixture *fixture, struct trace *trace)
{
    fixture_load(fixture, trace);
    return trace->profiles.at[0];
}

struct event event_named(const struct profile *profile, const char *name)
{
    struct event earliest = {profile, NONE};
    for (uint32_t id = 0; id < inspect_count(profile); id++) {
        struct event event = {profile, id};
        if (!strcmp(event_name(event), name) &&
            (earliest.id == NONE || event_order(event, earliest) < 0))
            earliest = event;
    }
    if (earliest.id == NONE)
        ck_abort_msg("no event is named '%.200s'", name);
    return earliest;
}

struct work work_of_range(const struct profile *profile, const char *name)
{
    struct tally all = tally_all(profile);
    return tally_of(&all, range_tree_node_for(event_named(profile, name)));
}

void inspect_add_tree(struct buffer *out, const struct subset *subset, enum tree_order order)
{
    struct tree tree = tree_new(subset, order);
    for (uint32_t node = 0; node < forest_size(tree.forest); node++) {
        if (!bits_has(tree.kept, node))
            continue;
        struct tree_row row = tree_row(&tree, node);
        buffer_format(out, "%*s", 2 * (int)row.depth, "");
        tree_add_name(out, &tree, node, false);
        if (row.count > 1)
            buffer_format(out, " ×%" PRId64, row.count);
        buffer_add(out, row.inferred ? " ?\n" : "\n");
    }
    tree_free(&tree);
}

void inspect_add_range_tree(struct buffer *out, const struct trace *trace)
{
    struct selection all;
    select_or_fail(&all, trace, (struct scope){0});
    vec_each (subset, &all.subsets)
        inspect_add_tree(out, subset, TREE_IN_TIME);
    selection_free(&all);
}

void inspect_add_notes(struct buffer *out, const struct trace *trace)
{
    vec_text notes = {0};
    trace_add_notes(&notes, trace, false);
    vec_each (note, &notes)
        buffer_format(out, "%s\n", *note);
    vec_text_free(&notes);
}

void select_or_fail(struct selection *selection, const struct trace *trace, struct scope scope)
{
    struct error error;
    if (!selection_init(selection, trace, &scope, 2, &error))
        ck_abort_msg("%s", error.message);
}

enum { ACTIONS_PER_THREAD = 200, MOST_OPEN = 6, START_END_RANGE = 60 };

struct random_thread {
    struct fixture *fixture;
    struct random *random;
    int64_t pid;
    int64_t tid;
    int64_t now_ns;
    int64_t serial;
    vec_i64 open_ns;
};

static void end_range(struct random_thread *thread, bool cross)
{
    static const char *const words[] = {"load", "train", "save"};
    int64_t last = (int64_t)thread->open_ns.count - 1;
    size_t which = (size_t)(cross ? random_between(thread->random, 0, last) : last);
    char name[64];
    snprintf(name, sizeof name, "%s %" PRId64 "%04" PRId64,
             words[random_between(thread->random, 0, 2)], thread->tid, thread->serial);
    add_range(thread->fixture, .name = name, .start = thread->open_ns.at[which],
              .end = thread->now_ns, .pid = thread->pid, .tid = thread->tid,
              .type = cross ? START_END_RANGE : 0);
    vec_remove(&thread->open_ns, which);
}

static void launch_work(struct random_thread *thread)
{
    static const char *const names[] = {"gemm", "relu", "softmax"};
    struct random *random = thread->random;
    struct fixture_row row = {.name = "cudaLaunchKernel",
                              .start = thread->now_ns,
                              .correlation = 1000 * (thread->tid - thread->pid) + thread->serial,
                              .pid = thread->pid,
                              .tid = thread->tid};
    row.end = thread->now_ns += random_between(random, 1, 5);
    fixture_add(thread->fixture, EVENT_CALL, row);
    for (int64_t left = random_between(random, 0, 2); left > 0; left--) {
        row.name = names[random_between(random, 0, 2)];
        row.start = thread->now_ns + random_between(random, 0, 200);
        row.end = row.start + random_between(random, 0, 12);
        row.device = random_between(random, 0, 1);
        row.stream = random_between(random, 7, 11);
        fixture_add(thread->fixture, random_between(random, 0, 3) ? EVENT_KERNEL : EVENT_COPY, row);
    }
}

void fixture_add_random_run(struct fixture *fixture, unsigned seed, bool cross)
{
    struct random random = random_seeded(seed);
    for (int64_t i = 0; i < 4; i++) {
        struct random_thread thread = {
            .fixture = fixture, .random = &random, .pid = FIXTURE_PID * (1 + i / 2)};
        thread.tid = thread.pid + i % 2;
        for (thread.serial = 1; thread.serial <= ACTIONS_PER_THREAD; thread.serial++) {
            int64_t action = random_between(&random, 0, 9);
            thread.now_ns += random_between(&random, 0, 3);
            if (action < 3 && thread.open_ns.count < MOST_OPEN)
                vec_push(&thread.open_ns, thread.now_ns);
            else if (action < 6 && thread.open_ns.count)
                end_range(&thread, cross);
            else if (action == 6)
                add_mark(fixture, .name = "mark", .start = thread.now_ns, .pid = thread.pid,
                         .tid = thread.tid);
            else
                launch_work(&thread);
        }
        for (; thread.open_ns.count; thread.serial++)
            end_range(&thread, cross);
        if (thread.tid != thread.pid)
            add_range(fixture, .name = i < 2 ? "whole of one" : "whole of two", .start = -1,
                      .end = thread.now_ns + 100, .pid = thread.pid, .tid = thread.tid);
        vec_free(&thread.open_ns);
    }
}
