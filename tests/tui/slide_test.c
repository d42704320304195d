/* A short pan has the terminal move the lanes, behind the back of curses. */
#include "base/memory.h"
#include "support/program.h"
#include "support/pty.h"

/* The bytes that keys cost. A key that does nothing follows, to show when they have been drawn. */
static size_t press(struct pty *pty, const char *keys, const char *unbound)
{
    size_t before = pty_received_count(pty);
    pty_press(pty, keys);
    pty_press(pty, unbound);
    pty_wait_for_line(pty, unbound, "does nothing");
    pty_wait_for_rest(pty);
    return pty_received_count(pty) - before;
}

TEST(a_short_pan_leaves_the_screen_that_a_repaint_gives_for_fewer_bytes)
{
    static const char *const ways[][3] = {
        {"+ + :+40ms Enter S-Right S-Right", "Right", "\033[2P"},
        {"S-Left", "Left", "\033[2@"},
    };
    program_expect(0, WORDS("demo", "--steps", "6", "-o", "demo.sqlite"));
    struct pty *pty = start_on_pty("demo.sqlite");
    pty_wait_for(pty, "Compute-bound");
    for (size_t way = 0; way < LENGTH(ways); way++) {
        pty_press(pty, ways[way][0]);
        for (int i = 0; i < 60; i++)
            pty_press(pty, ways[way][1]);
        press(pty, "C-l", "F9");
        size_t before = pty_received_count(pty);
        size_t pan_bytes = press(pty, ways[way][1], "F10");
        assert_contains(pty_received(pty) + before, ways[way][2]);
        press(pty, ways[way][1], "F11");
        const char *slid = kept(memory_text(pty_screen(pty)));
        press(pty, "C-l", "F12");
        size_t repaint_bytes = press(pty, "C-l", "F11");
        ck_assert_str_eq(pty_screen(pty), slid);
        ck_assert_uint_lt(pan_bytes, repaint_bytes / 2);
    }
    pty_quit(pty);
}
