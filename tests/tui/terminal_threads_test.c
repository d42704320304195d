/* Long work on a terminal: it shows, the viewer takes keys beside it, and every way out works. */
#include <signal.h>
#include <unistd.h>

#include "ask/mock.h"
#include "base/file.h"
#include "support/pty.h"
#include "support/queries.h"
#include "support/sample.h"

static struct pty *view_sample(void)
{
    struct pty *pty = start_on_pty(SAMPLE);
    pty_wait_for(pty, "? help");
    return pty;
}

static void run_line(struct pty *pty, const char *line)
{
    pty_send(pty, kept(memory_format(":%s\r", line)));
    pty_wait_for_line(pty, "running: ", "Esc stops it");
}

static void assert_takes_keys(struct pty *pty)
{
    pty_press(pty, "/relu Enter");
    pty_wait_for_line(pty, "grid 64", "relu");
}

TEST(the_timeline_takes_keys_beside_a_query_and_escape_stops_the_query)
{
    static const char *const lines[] = {"sql " ENDLESS_QUERY, "sql " DEAF_QUERY};
    for (size_t i = 0; i < LENGTH(lines); i++) {
        sample_write(SAMPLE);
        file_remove_tree(SAMPLE ".nsyscope");
        struct pty *pty = view_sample();
        run_line(pty, lines[i]);
        assert_takes_keys(pty);
        pty_wait_for_line(pty, "running: sql ", "Esc stops it");
        pty_press(pty, "Escape");
        pty_wait_for(pty, "cancelled: sql ");
        pty_wait_for(pty, "? help");
        assert_contains(pty_screen(pty), "filter: relu");
        pty_send(pty, ":sql SELECT 6 * 7 * 101 AS next\r");
        pty_wait_for(pty, "4242");

        pty_wait_for_rest(pty);
        size_t count = pty_received_count(pty);
        pty_listen(pty, 400);
        ck_assert_uint_eq(pty_received_count(pty), count);
        pty_quit(pty);
        unlink(SAMPLE);
    }
}

TEST(every_way_out_saves_the_view_beside_work_that_does_not_stop)
{
    static const struct {
        const char *key;
        int signal;
    } ways[] = {{"q", 0}, {"Q", 0}, {NULL, SIGTERM}, {NULL, SIGHUP}};
    sample_write(SAMPLE);
    for (size_t i = 0; i < LENGTH(ways); i++) {
        file_remove_tree(SAMPLE ".nsyscope");
        struct pty *pty = view_sample();
        run_line(pty, "sql " DEAF_QUERY);
        pty_press(pty, "a");
        pty_wait_for(pty, "time from the window's start");
        if (ways[i].key)
            pty_press(pty, ways[i].key);
        else
            pty_signal(pty, ways[i].signal);
        ck_assert_int_eq(pty_wait_for_exit(pty), ways[i].key ? 0 : 128 + ways[i].signal);
        pty_assert_restored(pty);
        pty_free(pty);
        assert_contains(output_of("render", SAMPLE, "--keys", "a"), "time on the profile's clock");
    }
}

TEST(control_c_stops_work_that_does_not_listen_and_then_quits)
{
    ck_assert(file_make_folder("temporary", 0700, &(struct error){0}));
    setenv("TMPDIR", kept(file_full_path("temporary")), 1);
    struct pty *pty = start_on_pty("demo", "--steps", "3");
    pty_wait_for(pty, "? help");
    run_line(pty, "sql " DEAF_QUERY);
    pty_press(pty, "C-c");
    pty_wait_for(pty, "cancelled: sql ");
    pty_press(pty, "C-c");
    ck_assert_int_eq(pty_wait_for_exit(pty), 0);
    pty_assert_restored(pty);
    pty_free(pty);
    ck_assert_msg(rmdir("temporary") == 0, "the demo's files are left");
}

TEST(a_question_that_is_stopped_is_not_kept)
{
    sample_write(SAMPLE);
    mock_serve("openai", {0, "", NULL});
    struct pty *pty = view_sample();
    run_line(pty, "ask what's slow?");
    pty_wait_for_file(pty, "mock-1-0.head");
    assert_takes_keys(pty);
    pty_wait_for_line(pty, "running: ask what's slow?", "asking the model");
    pty_press(pty, "Escape");
    pty_wait_for(pty, "cancelled: ask what's slow?");
    pty_quit(pty);
    ck_assert_int_ne(access(SAMPLE ".nsyscope/ask", F_OK), 0);
}

TEST(a_diff_shows_the_stage_of_its_load_and_escape_stops_it)
{
    sample_write(SAMPLE);
    sample_write_report("after.nsys-rep");
    stand_in_for_nsys("exec sleep 1000");
    struct pty *pty = view_sample();
    run_line(pty, "diff after.nsys-rep");
    pty_wait_for_line(pty, "running: diff", "converting");
    pty_press(pty, "Escape");
    pty_wait_for(pty, "cancelled: diff");
    pty_quit(pty);
}

TEST(a_request_to_end_is_heard_while_the_run_after_loads_at_the_start)
{
    sample_write(SAMPLE);
    sample_write_report("after.nsys-rep");
    stand_in_for_nsys("exec sleep 1000");
    struct pty *pty = start_on_pty(SAMPLE, "--compare", "after.nsys-rep");
    pty_wait_for(pty, "converting");
    pty_signal(pty, SIGTERM);
    ck_assert_int_eq(pty_wait_for_exit(pty), 128 + SIGTERM);
    pty_assert_restored(pty);
    pty_free(pty);
}
