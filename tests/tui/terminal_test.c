/* The terminal: each kind of it draws and takes keys, and each way out leaves it sane. */
#include <signal.h>
#include <sys/stat.h>

#include "support/pty.h"
#include "support/queries.h"
#include "support/sample.h"

/* Returns once the first screen is whole, with its sentence, and the program waits for a key. */
static struct pty *view_sample(const char *term)
{
    sample_write(SAMPLE);
    struct pty *pty = pty_start((struct pty_options){.term = term}, WORDS(SAMPLE));
    pty_wait_for(pty, "Host-bound");
    pty_wait_for(pty, "? help");
    pty_wait_for_rest(pty);
    return pty;
}

static void assert_takes_keys(struct pty *pty)
{
    pty_press(pty, "/wgradx Left Right BSpace Enter Tab BTab BTab");
    pty_wait_for_line(pty, "grid 64", "1.050");
    pty_wait_for_rest(pty);
}

static void assert_taken_over(struct pty *pty)
{
    struct pty_modes modes = pty_modes(pty);
    ck_assert(modes.alternate_screen && modes.termios_changed && modes.mouse);
    ck_assert_msg(modes.cursor_hidden, "the cursor shows");
}

static void assert_ends_sanely(struct pty *pty, int status)
{
    ck_assert_int_eq(pty_wait_for_exit(pty), status);
    pty_assert_restored(pty);
    pty_free(pty);
}

TEST(quitting_gives_back_the_terminal_as_it_was)
{
    struct pty *pty = view_sample(NULL);
    assert_taken_over(pty);
    pty_press(pty, "q");
    pty_wait_until_gone(pty, "compute 7");
    assert_ends_sanely(pty, 0);
}

TEST(control_c_stops_an_endless_query_in_the_viewer_and_in_a_shell)
{
    struct pty *pty = view_sample(NULL);
    pty_send(pty, ":sql " ENDLESS_QUERY);
    pty_wait_for(pty, "count(*) FROM n");
    pty_press(pty, "Enter");
    pty_listen(pty, 500);
    pty_press(pty, "C-c");
    pty_wait_for(pty, "cancelled");
    pty_quit(pty);

    pty = start_on_pty("sql", SAMPLE, ENDLESS_QUERY);
    pty_listen(pty, 500);
    pty_press(pty, "C-c");
    ck_assert_int_eq(pty_wait_for_exit(pty), 128 + SIGINT);
    pty_free(pty);
}

TEST(a_table_too_wide_for_the_terminal_names_the_columns_that_it_drops)
{
    sample_write(SAMPLE);
    struct pty *pty =
        pty_start((struct pty_options){.width = 70}, WORDS("report", "kernels", SAMPLE));
    pty_wait_for_line(pty, "wgrad", "60.0 ms");
    pty_wait_for(pty, "a wider terminal, or another --format, also has: ");
    pty_free(pty);
}

TEST(control_c_cancels_a_prompt_and_otherwise_quits)
{
    struct pty *pty = view_sample(NULL);
    pty_press(pty, ":half-typed");
    pty_wait_for(pty, "half-typed");
    pty_wait_for_rest(pty);
    pty_press(pty, "C-c");
    pty_wait_for(pty, "? help");
    pty_wait_for_rest(pty);
    pty_press(pty, "C-c");
    assert_ends_sanely(pty, 0);
}

TEST(a_request_to_end_restores_the_terminal_and_ends_by_its_signal)
{
    static const int signals[] = {SIGTERM, SIGHUP};
    for (size_t i = 0; i < LENGTH(signals); i++) {
        struct pty *pty = view_sample(NULL);
        pty_signal(pty, signals[i]);
        assert_ends_sanely(pty, 128 + signals[i]);
    }
}

TEST(a_crash_restores_the_terminal)
{
    static const int signals[] = {SIGSEGV, SIGABRT, SIGQUIT};
    setenv("ASAN_OPTIONS", "handle_segv=0", 1);
    for (size_t i = 0; i < LENGTH(signals); i++) {
        struct pty *pty = view_sample(NULL);
        pty_signal(pty, signals[i]);
        assert_ends_sanely(pty, 128 + signals[i]);
    }
}

TEST(a_hang_up_ends_the_program)
{
    struct pty *pty = view_sample(NULL);
    pty_hang_up(pty);
    ck_assert_int_eq(pty_wait_for_exit(pty), 128 + SIGHUP);
    pty_free(pty);
}

TEST(control_z_gives_back_the_terminal_and_resuming_takes_it_again)
{
    struct pty *pty = view_sample(NULL);
    for (int round = 0; round < 2; round++) {
        pty_press(pty, "C-z");
        pty_wait_for_stop(pty);
        pty_assert_restored(pty);
        assert_lacks(pty_screen(pty), "compute 7");
        pty_resume(pty);
        pty_wait_for(pty, "? help");
        pty_wait_for_rest(pty);
        assert_taken_over(pty);
    }
    assert_takes_keys(pty);
    pty_quit(pty);
}

static void wait_for_hints_on_row(struct pty *pty, int row)
{
    int x = 0;
    int y = 0;
    pty_press(pty, "F11");
    pty_wait_for(pty, "F11");
    pty_press(pty, "0");
    pty_wait_until_gone(pty, "F11");
    pty_wait_for_rest(pty);
    pty_locate(pty, "? help", &x, &y);
    ck_assert_int_eq(y, row);
}

TEST(the_screen_follows_each_resize_and_keeps_the_selection)
{
    struct pty *pty = view_sample(NULL);
    assert_takes_keys(pty);
    pty_resize(pty, 170, 50);
    wait_for_hints_on_row(pty, 49);
    pty_resize(pty, 2, 1);
    pty_wait_for_rest(pty);
    pty_resize(pty, 100, 24);
    wait_for_hints_on_row(pty, 23);
    pty_wait_for_line(pty, "wgrad", "grid 64");
    pty_quit(pty);
}

TEST(a_resize_while_stopped_is_seen_on_resuming)
{
    struct pty *pty = view_sample(NULL);
    pty_press(pty, "C-z");
    pty_wait_for_stop(pty);
    pty_resize(pty, 100, 28);
    pty_resume(pty);
    pty_wait_for(pty, "compute 7");
    wait_for_hints_on_row(pty, 27);
    pty_quit(pty);
}

static void assert_works_with_palette(const char *term, int least, int most)
{
    struct pty *pty = view_sample(term);
    assert_takes_keys(pty);
    pty_wait_for_line(pty, "compute 7", "▸");
    ck_assert_int_ge(pty_palette_size(pty), least);
    ck_assert_int_le(pty_palette_size(pty), most);
    pty_quit(pty);
}

TEST(a_terminal_that_the_machine_does_not_know_gets_the_fallback)
{
    assert_works_with_palette("xterm-ghostty", 17, 256);
    assert_works_with_palette("no-such-terminal", 17, 256);
}

TEST(tmux_and_screen_are_drawn_on)
{
    assert_works_with_palette("tmux-256color", 17, 256);
    assert_works_with_palette("screen", 1, 8);
}

TEST(plain_xterm_gets_eight_colours)
{
    assert_works_with_palette("xterm", 1, 8);
}

TEST(vt100_gets_no_colour)
{
    assert_works_with_palette("vt100", 0, 0);
}

TEST(no_color_turns_colour_off)
{
    setenv("NO_COLOR", "1", 1);
    assert_works_with_palette("xterm-256color", 0, 0);
}

TEST(a_locale_without_utf8_is_sent_only_ascii)
{
    setenv("LANG", "C", 1);
    struct pty *pty = view_sample(NULL);
    assert_takes_keys(pty);
    for (size_t i = 0; i < pty_received_count(pty); i++)
        if (pty_received(pty)[i] & 0x80)
            ck_abort_msg("byte %zu is not ASCII:\n%s", i, pty_screen(pty));
    pty_quit(pty);
}

TEST(a_dumb_terminal_gets_what_info_prints)
{
    sample_write(SAMPLE);
    struct pty *pty = pty_start((struct pty_options){.term = "dumb"}, WORDS(SAMPLE));
    pty_wait_for_line(pty, "kernels", "12");
    ck_assert_int_eq(pty_wait_for_exit(pty), 0);
    assert_lacks(pty_received(pty), "\033");
    pty_free(pty);
}

TEST(escape_bytes_in_names_never_reach_the_terminal)
{
    static const char name[] = "evil\033]0;title\a\033[?1049l\xc2\x9b"
                               "2J\xff\nend";
    static const char *const raw[] = {"\033]0;", "\033[?1049l", "\xc2\x9b", "\xff"};
    struct fixture fixture;
    fixture_open(&fixture, "\033]0;file\a.sqlite");
    add_range(&fixture, .name = name, .start = 0, .end = 1000);
    add_launch(&fixture, 10, .name = name, .start = 20, .end = 900);
    fixture_close(&fixture);
    struct pty *pty = start_on_pty(fixture.path);
    pty_wait_for(pty, "? help");
    pty_press(pty, "/evil Enter d Enter y");
    pty_wait_for_line(pty, "copied", "evil\\x1b");
    pty_wait_for_rest(pty);
    for (size_t i = 0; i < LENGTH(raw); i++)
        ck_assert_ptr_null(strstr(pty_received(pty), raw[i]));
    pty_quit(pty);
}

TEST(nothing_is_sent_while_idle_and_redraw_sends_it_all_again)
{
    struct pty *pty = view_sample(NULL);
    size_t before = pty_received_count(pty);
    pty_listen(pty, 1200);
    ck_assert_uint_eq(pty_received_count(pty), before);
    pty_press(pty, "C-l F11");
    pty_wait_for(pty, "F11");
    assert_contains(pty_received(pty) + before, "compute 9");
    pty_quit(pty);
}

TEST(y_copies_the_name_through_osc_52)
{
    struct pty *pty = view_sample(NULL);
    pty_press(pty, "/relu Enter y");
    pty_wait_for_bytes(pty, "\033]52;c;cmVsdQ==\a"); /* printf relu | base64 */
    pty_quit(pty);
}

/* The stand-in keeps its arguments and its input. It takes -w as tmux does since 3.2. */
static struct pty *view_under_tmux(bool takes_w)
{
    write_text_file("socket", "");
    write_text_file("bin/tmux", kept(memory_format("#!/bin/sh\n[ \"$2\" != -w ] || %s || exit 1\n"
                                                   "{ echo \"$*\"; cat; } >part; mv part buffer\n",
                                                   takes_w ? "true" : "false")));
    ck_assert_int_eq(chmod("bin/tmux", 0755), 0);
    setenv("PATH", "bin:/usr/bin:/bin", 1);
    setenv("TMUX", "socket,1,0", 1);
    return view_sample("screen-256color");
}

TEST(under_tmux_y_gives_the_text_to_tmux)
{
    struct pty *pty = view_under_tmux(true);
    pty_press(pty, "/relu Enter y");
    pty_wait_for(pty, "copied: relu");
    ck_assert_str_eq(text_of_file("buffer"), "load-buffer -w -\nrelu");
    assert_lacks(pty_received(pty), "]52;");
    pty_quit(pty);
}

TEST(an_old_tmux_gets_the_text_and_a_sequence_to_pass_on)
{
    struct pty *pty = view_under_tmux(false);
    pty_press(pty, "/relu Enter y");
    pty_wait_for_bytes(pty, "\033Ptmux;\033\033]52;c;cmVsdQ==\a\033\\");
    ck_assert_str_eq(text_of_file("buffer"), "load-buffer -\nrelu");
    pty_quit(pty);
}

TEST(y_says_what_it_depends_on_where_tmux_runs_on_another_machine)
{
    setenv("TMUX", "/elsewhere/default,1,0", 1);
    struct pty *pty = view_sample("screen-256color");
    pty_press(pty, "/relu Enter y");
    pty_wait_for(pty, "copied, if tmux has set-clipboard on: relu");
    pty_quit(pty);
}

TEST(the_mouse_reaches_past_column_223_whatever_the_terminals_description)
{
    static const char *const terms[] = {"screen-256color", "no-such-terminal"};
    sample_write(SAMPLE);
    for (size_t i = 0; i < LENGTH(terms); i++) {
        int x = 0;
        int y = 0;
        struct pty *pty = pty_start((struct pty_options){.width = 900, .term = terms[i]},
                                    WORDS(SAMPLE, "--session", terms[i]));
        pty_wait_for(pty, "? help");
        pty_press(pty, "0");
        pty_wait_for(pty, "‹ 290 ms ›");
        pty_wait_for_rest(pty);
        pty_locate(pty, "▏step 2", &x, &y);
        ck_assert_int_gt(x, 223);
        pty_click(pty, 1, x + 2, y);
        pty_press(pty, "y");
        pty_wait_for(pty, ": step 2");
        pty_quit(pty);
    }
}

static void assert_click_selects_gemm(bool is_x10_report)
{
    int x = 0;
    int y = 0;
    struct pty *pty = view_sample(NULL);
    pty_locate(pty, "▏gemm", &x, &y);
    if (is_x10_report)
        pty_send(pty, kept(memory_format("\033[M %c%c", ' ' + x + 3, ' ' + y + 1)));
    else
        pty_click(pty, 1, x + 2, y);
    pty_wait_for_line(pty, "grid 64", "1.120");
    pty_quit(pty);
}

TEST(a_terminal_without_sgr_reports_still_has_a_mouse)
{
    assert_click_selects_gemm(true);
}

TEST(a_click_selects_also_where_press_and_release_arrive_together)
{
    assert_click_selects_gemm(false);
}

TEST(a_button_selects_as_soon_as_it_is_pressed)
{
    int x = 0;
    int y = 0;
    struct pty *pty = view_sample(NULL);
    pty_locate(pty, "▏gemm", &x, &y);
    pty_send(pty, kept(memory_format("\033[<0;%d;%dM", x + 3, y + 1)));
    pty_wait_for_line(pty, "grid 64", "1.120");
    pty_quit(pty);
}

TEST(each_notch_of_the_wheel_zooms_also_where_they_arrive_together)
{
    struct buffer notches = {0};
    int x = 0;
    int y = 0;
    struct pty *pty = view_sample(NULL);
    pty_press(pty, "0");
    pty_wait_for(pty, "▏step 2");
    pty_wait_for_rest(pty);
    pty_locate(pty, "▏wgra", &x, &y);
    for (int i = 0; i < 6; i++)
        buffer_format(&notches, "\033[<64;%d;%dM", x + 1, y + 1);
    pty_send(pty, kept(buffer_take(&notches)));
    pty_wait_until_gone(pty, "▏step 2");
    for (int i = 0; i < 12; i++)
        pty_click(pty, 5, x, y);
    pty_wait_for(pty, "▏step 2");
    pty_quit(pty);
}

TEST(the_mouse_is_left_to_the_terminal_when_it_is_turned_off)
{
    write_text_file(".config/nsyscope/config.json", "{\"version\": 1, \"mouse\": \"off\"}");
    struct pty *pty = view_sample(NULL);
    ck_assert(!pty_modes(pty).mouse);
    pty_quit(pty);
}
