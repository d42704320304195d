#include "support/pty.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <utmp.h>
#include <vterm.h>

#include "base/text.h"
#include "tui/key.h"

enum { DEADLINE_MS = 20000, LOOK_EVERY_MS = 10 };

struct pty {
    int master;  /* -1 after a hang-up */
    int reports; /* from the shell: the program's pid, then each wait status */
    pid_t shell;
    pid_t program;
    int status;
    bool stopped;
    bool ended;
    struct termios found;
    struct pty_modes modes;
    VTerm *terminal;
    struct buffer received;
    struct buffer screen;
};

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static _Noreturn void run_job(const char *const words[])
{
    setpgid(0, 0);
    signal(SIGTTOU, SIG_IGN);
    tcsetpgrp(STDIN_FILENO, getpid());
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    program_exec(words);
}

/*
 * The kernel stops a job on Ctrl-Z only if its parent is in the same session. Unlike a real shell,
 * this one never repairs the terminal. It passes a hang-up on, and stays until it is killed.
 */
static _Noreturn void run_shell(int slave, int reports, const char *const words[])
{
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGHUP);
    sigaddset(&awaited, SIGCHLD);
    sigprocmask(SIG_BLOCK, &awaited, NULL);
    pid_t job = login_tty(slave) == 0 ? fork() : -1;
    if (job == 0)
        run_job(words);
    bool running = job > 0 && write(reports, &job, sizeof job) > 0;
    for (bool hung_up = false; running || (job > 0 && !hung_up);) {
        int status = 0;
        if (sigwaitinfo(&awaited, NULL) == SIGHUP) {
            hung_up = true;
            if (running)
                kill(-job, SIGHUP);
        }
        while (running && waitpid(job, &status, WUNTRACED | WNOHANG) == job)
            running = write(reports, &status, sizeof status) > 0 && WIFSTOPPED(status);
    }
    _exit(0);
}

static int note_mode(VTermProp property, VTermValue *value, void *context)
{
    struct pty_modes *modes = context;
    if (property == VTERM_PROP_ALTSCREEN)
        modes->alternate_screen = value->boolean;
    else if (property == VTERM_PROP_CURSORVISIBLE)
        modes->cursor_hidden = !value->boolean;
    else if (property == VTERM_PROP_MOUSE)
        modes->mouse = value->number != VTERM_PROP_MOUSE_NONE;
    return 1;
}

struct pty *pty_start(struct pty_options options, const char *const words[])
{
    static const VTermScreenCallbacks callbacks = {.settermprop = note_mode};
    struct winsize size = {.ws_col = options.width ? options.width : 120,
                           .ws_row = options.height ? options.height : 36};
    struct pty *pty = memory_zeroed(1, sizeof *pty);
    int slave = -1;
    int reports[2] = {-1, -1};
    ck_assert(openpty(&pty->master, &slave, NULL, NULL, &size) == 0 &&
              fcntl(pty->master, F_SETFD, FD_CLOEXEC) == 0 && pipe2(reports, O_CLOEXEC) == 0 &&
              tcgetattr(pty->master, &pty->found) == 0);
    pty->shell = fork();
    if (pty->shell == 0) {
        close(pty->master);
        setenv("TERM", options.term ? options.term : "xterm-256color", 1);
        run_shell(slave, reports[1], words);
    }
    close(slave);
    close(reports[1]);
    pty->reports = reports[0];
    ck_assert(pty->shell > 0 && read(pty->reports, &pty->program, sizeof pty->program) > 0);

    pty->terminal = vterm_new(size.ws_row, size.ws_col);
    vterm_set_utf8(pty->terminal, true);
    VTermScreen *screen = vterm_obtain_screen(pty->terminal);
    vterm_screen_set_callbacks(screen, &callbacks, &pty->modes);
    vterm_screen_enable_altscreen(screen, true);
    vterm_screen_reset(screen, true);
    return pty;
}

/* Takes in some output, or else a report: so what the program wrote before it ended comes first. */
static bool take_in(struct pty *pty, int timeout_ms)
{
    struct pollfd sources[] = {{.fd = pty->ended ? -1 : pty->reports, .events = POLLIN},
                               {.fd = pty->master, .events = POLLIN}};
    char block[16384];
    if (poll(sources, LENGTH(sources), timeout_ms) <= 0)
        return false;
    ssize_t count = sources[1].revents ? read(pty->master, block, sizeof block) : 0;
    if (count > 0) {
        buffer_add_bytes(&pty->received, block, (size_t)count);
        vterm_input_write(pty->terminal, block, (size_t)count);
    } else if (sources[0].revents && read(pty->reports, &pty->status, sizeof pty->status) > 0) {
        pty->stopped = WIFSTOPPED(pty->status);
        pty->ended = !pty->stopped;
    }
    return count > 0;
}

static void add_row(struct buffer *text, const struct pty *pty, int y, int width)
{
    VTermScreenCell cell;
    for (int x = 0; x < width; x += MAX(cell.width, 1)) {
        vterm_screen_get_cell(vterm_obtain_screen(pty->terminal), (VTermPos){y, x}, &cell);
        bool is_blank = !cell.chars[0] || cell.chars[0] == UINT32_MAX;
        buffer_add_character(text, is_blank ? ' ' : cell.chars[0]);
        for (int i = 1; !is_blank && i < VTERM_MAX_CHARS_PER_CELL && cell.chars[i]; i++)
            buffer_add_character(text, cell.chars[i]);
    }
    buffer_add(text, "\n");
}

const char *pty_screen(struct pty *pty)
{
    int width = 0;
    int height = 0;
    vterm_get_size(pty->terminal, &height, &width);
    buffer_cut(&pty->screen, 0);
    for (int y = 0; y < height; y++)
        add_row(&pty->screen, pty, y, width);
    return buffer_text(&pty->screen);
}

const char *pty_received(const struct pty *pty)
{
    return buffer_text(&pty->received);
}

size_t pty_received_count(const struct pty *pty)
{
    return pty->received.count;
}

static void kill_all(struct pty *pty)
{
    if (!pty->ended)
        kill(-pty->program, SIGKILL);
    kill(pty->shell, SIGKILL);
    waitpid(pty->shell, NULL, 0);
}

struct condition {
    bool (*holds)(struct pty *pty, const struct condition *condition);
    const char *wording;
    const char *text;
    const char *other;
};

static void wait_until(struct pty *pty, struct condition condition)
{
    int64_t deadline = now_ms() + DEADLINE_MS;
    while (!condition.holds(pty, &condition)) {
        bool had_ended = pty->ended;
        if ((take_in(pty, LOOK_EVERY_MS) || !had_ended) && now_ms() < deadline)
            continue;
        kill_all(pty);
        ck_abort_msg("the program %s before %s \"%s\" \"%s\":\n%.30000s",
                     had_ended ? "ended" : "ran out of time", condition.wording,
                     condition.text ? condition.text : "", condition.other ? condition.other : "",
                     pty_screen(pty));
    }
}

static bool shows(struct pty *pty, const struct condition *condition)
{
    char *lines = memory_text(pty_screen(pty));
    char *rest = lines;
    bool found = false;
    for (const char *line = NULL; !found && (line = strsep(&rest, "\n"));)
        found = strstr(line, condition->text) && strstr(line, condition->other);
    free(lines);
    return found;
}

static bool lacks(struct pty *pty, const struct condition *condition)
{
    return !strstr(pty_screen(pty), condition->text);
}

static bool has_sent(struct pty *pty, const struct condition *condition)
{
    return memmem(pty_received(pty), pty->received.count, condition->text, strlen(condition->text));
}

static bool has_made(struct pty *pty, const struct condition *condition)
{
    (void)pty;
    return access(condition->text, F_OK) == 0;
}

static bool has_ended(struct pty *pty, const struct condition *condition)
{
    (void)condition;
    return pty->ended;
}

static bool has_stopped(struct pty *pty, const struct condition *condition)
{
    (void)condition;
    return pty->stopped;
}

static bool is_at_rest(struct pty *pty, const struct condition *condition)
{
    return strstr(text_of_file(condition->text), ") S ") && !take_in(pty, 0) &&
           strstr(text_of_file(condition->text), ") S ") && !take_in(pty, 0);
}

void pty_wait_for_line(struct pty *pty, const char *text, const char *on_the_same_line)
{
    wait_until(pty, (struct condition){shows, "it showed", text, on_the_same_line});
}

void pty_wait_for(struct pty *pty, const char *text)
{
    pty_wait_for_line(pty, text, "");
}

void pty_wait_until_gone(struct pty *pty, const char *text)
{
    wait_until(pty, (struct condition){lacks, "it took away", text, NULL});
}

void pty_wait_for_bytes(struct pty *pty, const char *bytes)
{
    wait_until(pty, (struct condition){has_sent, "it sent", bytes, NULL});
}

void pty_wait_for_file(struct pty *pty, const char *path)
{
    wait_until(pty, (struct condition){has_made, "there was", path, NULL});
}

void pty_wait_for_rest(struct pty *pty)
{
    const char *path = kept(memory_format("/proc/%d/stat", (int)pty->program));
    wait_until(pty, (struct condition){is_at_rest, "it slept, by", path, NULL});
}

int pty_wait_for_exit(struct pty *pty)
{
    wait_until(pty, (struct condition){.holds = has_ended, .wording = "it exited"});
    return WIFEXITED(pty->status) ? WEXITSTATUS(pty->status) : 128 + WTERMSIG(pty->status);
}

void pty_wait_for_stop(struct pty *pty)
{
    wait_until(pty, (struct condition){.holds = has_stopped, .wording = "it stopped"});
}

void pty_listen(struct pty *pty, int milliseconds)
{
    for (int64_t end = now_ms() + milliseconds; now_ms() < end;)
        take_in(pty, LOOK_EVERY_MS);
}

void pty_send(struct pty *pty, const char *bytes)
{
    ck_assert_msg(write(pty->master, bytes, strlen(bytes)) == (ssize_t)strlen(bytes), "%s",
                  strerror(errno));
}

/* What libvterm makes of the last key or click, in the modes that the program has set. */
static const char *encoded_input(struct pty *pty)
{
    char bytes[256];
    return kept(memory_text_part(bytes, vterm_output_read(pty->terminal, bytes, sizeof bytes)));
}

static void add_key(struct buffer *bytes, struct pty *pty, uint32_t key)
{
    static const VTermKey named[] = {
        VTERM_KEY_UP,   VTERM_KEY_DOWN, VTERM_KEY_RIGHT,  VTERM_KEY_LEFT,
        VTERM_KEY_HOME, VTERM_KEY_END,  VTERM_KEY_PAGEUP, VTERM_KEY_PAGEDOWN,
        VTERM_KEY_INS,  VTERM_KEY_DEL,  VTERM_KEY_TAB}; /* in the order of the key codes */
    uint32_t code = key & (MODIFIER_SHIFT - 1);
    if (code < KEYCODE_UP) {
        buffer_add(bytes, key & MODIFIER_META ? "\033" : "");
        buffer_add_character(bytes, code);
        return;
    }
    int modifiers = (key & MODIFIER_SHIFT || code == KEYCODE_BACK_TAB ? VTERM_MOD_SHIFT : 0) |
                    (key & MODIFIER_CONTROL ? VTERM_MOD_CTRL : 0) |
                    (key & MODIFIER_META ? VTERM_MOD_ALT : 0);
    vterm_keyboard_key(pty->terminal,
                       code < KEYCODE_F1 ? named[code - KEYCODE_UP]
                                         : VTERM_KEY_FUNCTION(1 + code - KEYCODE_F1),
                       modifiers);
    buffer_add(bytes, encoded_input(pty));
}

void pty_press(struct pty *pty, const char *keys)
{
    struct buffer bytes = {0};
    char *rest = kept(memory_text(keys));
    uint32_t key = 0;
    for (const char *word = NULL; (word = strsep(&rest, " "));)
        if (key_parse(word, &key))
            add_key(&bytes, pty, key);
        else
            buffer_add(&bytes, word);
    pty_send(pty, kept(buffer_take(&bytes)));
}

void pty_click(struct pty *pty, int button, int x, int y)
{
    vterm_mouse_move(pty->terminal, y, x, VTERM_MOD_NONE);
    vterm_mouse_button(pty->terminal, button, true, VTERM_MOD_NONE);
    if (button <= 3)
        vterm_mouse_button(pty->terminal, button, false, VTERM_MOD_NONE);
    pty_send(pty, encoded_input(pty));
}

void pty_resize(struct pty *pty, int width, int height)
{
    vterm_set_size(pty->terminal, height, width);
    ck_assert(
        !ioctl(pty->master, TIOCSWINSZ, &(struct winsize){.ws_row = height, .ws_col = width}));
}

void pty_signal(struct pty *pty, int number)
{
    ck_assert(!pty->ended && kill(pty->program, number) == 0);
}

void pty_resume(struct pty *pty)
{
    pty->stopped = false;
    ck_assert(!pty->ended && kill(-pty->program, SIGCONT) == 0);
}

void pty_hang_up(struct pty *pty)
{
    if (pty->master >= 0)
        close(pty->master);
    pty->master = -1;
}

void pty_locate(struct pty *pty, const char *text, int *x, int *y)
{
    pty_wait_for(pty, text);
    const char *line = pty_screen(pty);
    const char *at = strstr(line, text);
    *y = 0;
    for (const char *end = NULL; (end = memchr(line, '\n', (size_t)(at - line))); line = end + 1)
        ++*y;
    *x = text_width(kept(memory_text_part(line, (size_t)(at - line))), false);
}

static int entries_for(const VTermColor *colour)
{
    if (VTERM_COLOR_IS_DEFAULT_FG(colour) || VTERM_COLOR_IS_DEFAULT_BG(colour))
        return 0;
    return VTERM_COLOR_IS_INDEXED(colour) ? colour->indexed.idx + 1 : 1 << 24;
}

int pty_palette_size(const struct pty *pty)
{
    int width = 0;
    int height = 0;
    int size = 0;
    vterm_get_size(pty->terminal, &height, &width);
    for (int i = 0; i < width * height; i++) {
        VTermScreenCell cell;
        vterm_screen_get_cell(vterm_obtain_screen(pty->terminal), (VTermPos){i / width, i % width},
                              &cell);
        size = MAX(size, MAX(entries_for(&cell.fg), entries_for(&cell.bg)));
    }
    return size;
}

struct pty_modes pty_modes(const struct pty *pty)
{
    struct termios now;
    struct pty_modes modes = pty->modes;
    ck_assert(tcgetattr(pty->master, &now) == 0);
    modes.termios_changed = now.c_iflag != pty->found.c_iflag ||
                            now.c_oflag != pty->found.c_oflag ||
                            now.c_lflag != pty->found.c_lflag ||
                            memcmp(now.c_cc, pty->found.c_cc, sizeof now.c_cc) != 0;
    return modes;
}

static bool pen_is_plain(const struct pty *pty)
{
    const VTermState *state = vterm_obtain_state(pty->terminal);
    VTermValue reverse;
    VTermValue foreground;
    VTermValue background;
    vterm_state_get_penattr(state, VTERM_ATTR_REVERSE, &reverse);
    vterm_state_get_penattr(state, VTERM_ATTR_FOREGROUND, &foreground);
    vterm_state_get_penattr(state, VTERM_ATTR_BACKGROUND, &background);
    return !reverse.boolean && !entries_for(&foreground.color) && !entries_for(&background.color);
}

void pty_assert_restored(struct pty *pty)
{
    struct pty_modes modes = pty_modes(pty);
    ck_assert_msg(!modes.termios_changed, "the line discipline is not as it was");
    ck_assert_msg(!modes.alternate_screen, "the alternate screen is still on");
    ck_assert_msg(!modes.cursor_hidden, "the cursor is still hidden");
    ck_assert_msg(!modes.mouse, "the mouse is still reported");
    ck_assert_msg(pen_is_plain(pty), "the pen still has a colour");
    vterm_keyboard_key(pty->terminal, VTERM_KEY_UP, VTERM_MOD_NONE);
    ck_assert_msg(!strcmp(encoded_input(pty), "\033[A"), "the cursor keys are still ours");
}

void pty_quit(struct pty *pty)
{
    pty_press(pty, "Q");
    int status = pty_wait_for_exit(pty);
    ck_assert_msg(status == 0, "exited with %d:\n%.30000s", status, pty_screen(pty));
    pty_assert_restored(pty);
    pty_free(pty);
}

void pty_free(struct pty *pty)
{
    kill_all(pty);
    pty_hang_up(pty);
    close(pty->reports);
    vterm_free(pty->terminal);
    buffer_free(&pty->received);
    buffer_free(&pty->screen);
    free(pty);
}
