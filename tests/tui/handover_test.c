/* On a terminal: what one person leaves in a session, another finds. */
#include <signal.h>

#include "session/folder.h"
#include "support/pty.h"

/* With the message cleared, once the line that held `message` has gone. */
static const char *screen_without(struct pty *pty, const char *message)
{
    pty_wait_for(pty, message);
    pty_press(pty, "C-l");
    pty_wait_until_gone(pty, message);
    pty_wait_for(pty, "Host-bound");
    pty_wait_for(pty, "? help");
    pty_wait_for_rest(pty);
    return kept(memory_text(pty_screen(pty)));
}

static void kill_outright(struct pty *pty)
{
    pty_signal(pty, SIGKILL);
    ck_assert_int_eq(pty_wait_for_exit(pty), 128 + SIGKILL);
    pty_free(pty);
}

CORPUS_TEST(a_colleague_sees_the_bookmarked_screen_after_a_kill_and_a_move)
{
    make_folder("job");
    make_folder("colleague");
    copy_file(corpus_path("mnist-baseline"), "job/mnist.sqlite");
    setenv("NSYSCOPE_AUTHOR", "ada", 1);
    struct pty *pty = start_on_pty("job/mnist.sqlite");
    pty_wait_for(pty, "59 steps of 153 ms");
    pty_press(pty, "O /gemm Enter B Enter");
    pty_wait_for(pty, "saved 'Batch 56'");
    pty_press(pty, "e the Space loader Space stalls Enter");
    const char *left = screen_without(pty, "saved the note");
    kill_outright(pty);
    assert_contains(line_with(left, "Batch 56 · 193 ms"), "filter: gemm");
    assert_contains(line_with(left, "grid "), "gemm");

    move_path("job", "colleague/inbox");
    setenv("HOME", kept(memory_format("%s/colleague", getenv("HOME"))), 1);
    setenv("NSYSCOPE_AUTHOR", "bob", 1);
    pty = start_on_pty("colleague/inbox/mnist.sqlite.nsyscope", "--bookmark", "Batch 56");
    ck_assert_str_eq(screen_without(pty, "Batch 56 (ada): the loader stalls"), left);
    pty_quit(pty);
}

TEST(two_viewers_and_a_script_see_each_others_bookmarks_without_a_key)
{
    sample_write(SAMPLE);
    struct pty *viewers[] = {start_on_pty(SAMPLE), start_on_pty(SAMPLE)};
    for (size_t i = 0; i < LENGTH(viewers); i++) {
        pty_wait_for(viewers[i], "compute 7");
        pty_press(viewers[i], "'");
        pty_wait_for(viewers[i], "none yet");
    }
    pty_press(viewers[0], "B from-one Enter q '");
    pty_press(viewers[1], "B from-two Enter q '");
    run_well("bookmark", "add", "scripted", SAMPLE);
    for (size_t i = 0; i < LENGTH(viewers); i++)
        for (const char *const *name = WORDS("from-one", "from-two", "scripted"); *name; name++)
            pty_wait_for_line(viewers[i], *name, " s ");
    run_well("bookmark", "remove", "scripted", SAMPLE);
    for (size_t i = 0; i < LENGTH(viewers); i++) {
        pty_wait_until_gone(viewers[i], "scripted");
        pty_press(viewers[i], "q");
        pty_quit(viewers[i]);
    }
    ck_assert_str_eq(bookmark_names(SAMPLE), "from-one, from-two");
}

TEST(a_filter_that_the_screen_has_confirmed_survives_a_kill)
{
    sample_write(SAMPLE);
    struct pty *pty = start_on_pty(SAMPLE);
    pty_wait_for(pty, "compute 7");
    pty_press(pty, "m 15ms Enter");
    pty_wait_for_line(pty, "filter: ", "15.0 ms");
    kill_outright(pty);
    assert_contains(line_with(output_of("render", SESSION), "filter: "), "15.0 ms");
}

TEST(the_view_is_resumed_after_a_dropped_connection_unless_flags_say_where)
{
    sample_write(SAMPLE);
    struct pty *pty = start_on_pty(SAMPLE);
    pty_wait_for(pty, "compute 7");
    pty_wait_for_line(pty, "3 steps of", "step 1 · ");
    pty_press(pty, "{");
    pty_wait_for_line(pty, "3 steps of", "step 0 · ");
    pty_hang_up(pty);
    pty_wait_for_exit(pty);
    pty_free(pty);
    assert_contains(line_with(output_of("render", SAMPLE), SAMPLE), "step 0 · ");
    assert_contains(line_with(output_of("render", SAMPLE, "--iteration", "2"), SAMPLE),
                    "step 2 · ");
}
