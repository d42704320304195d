/* The one file that knows curses. */
#include "terminal.h"

#include <errno.h>
#include <langinfo.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <unistr.h>
#include <wchar.h>

#include "embedded.h"
#include "mouse.h"
#include "signals.h"

#define NCURSES_NOMACROS
#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <term.h>

enum { ESCAPE_DELAY_MS = 30, LARGEST_SIDE = 2000, FIRST_OWN_KEY = KEY_MAX + 1000 };

/* What a report of the mouse starts with: SGR's form, and the one that ends at column 223. */
enum { KEY_SGR_REPORT = FIRST_OWN_KEY - 1, KEY_X10_REPORT = FIRST_OWN_KEY - 2 };

/*
 * Curses asks for SGR's form only where the terminal's description says so, and those of tmux and
 * screen often do not. A terminal that lacks a mode ignores it.
 */
#define MOUSE_ON "\033[?1000h\033[?1002h\033[?1006h"
#define MOUSE_OFF "\033[?1002l\033[?1000l\033[?1006l"

struct terminal {
    SCREEN *screen;
    struct display display;
    int signals;
    int ending; /* the signal that asked for it */
    bool mouse;
};

bool terminal_is_there(void)
{
    const char *name = getenv("TERM");
    return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) && !(name && !strcmp(name, "dumb"));
}

/* The user's own locale may not be installed here. Any that has UTF-8 will do. */
static bool choose_utf8_locale(void)
{
    static const char *const locales[] = {"C.UTF-8", "", "en_US.UTF-8"};
    for (size_t i = 0; i < LENGTH(locales); i++)
        if (setlocale(LC_CTYPE, locales[i]) && !strcmp(nl_langinfo(CODESET), "UTF-8"))
            return true;
    setlocale(LC_CTYPE, "C");
    return false;
}

static SCREEN *start_screen(void)
{
    int found = 0;
    if (getenv("TERM") && setupterm(NULL, STDOUT_FILENO, &found) == OK)
        del_curterm(cur_term);
    SCREEN *screen = found > 0 ? newterm(NULL, stdout, stdin) : NULL;
    if (screen)
        return screen;
    char *before = getenv("TERMINFO") ? memory_text(getenv("TERMINFO")) : NULL;
    setenv("TERMINFO", embedded_terminfo, 1);
    screen = newterm("nsyscope", stdout, stdin);
    if (before)
        setenv("TERMINFO", before, 1);
    else
        unsetenv("TERMINFO");
    free(before);
    return screen;
}

/* Our own codes are a key's number above KEYCODE_UP, with xterm's modifier bits below it. */
static void define(const char *sequence, uint32_t key, int modifiers)
{
    define_key(sequence, FIRST_OWN_KEY + (int)(key - KEYCODE_UP) * 8 + modifiers);
}

/* What xterm and its kin send. Under tmux, screen or SSH the description is often wrong. */
static void define_keys(void)
{
    static const char letters[] = "ABCDHF"; /* in the order of the key codes */
    static const uint32_t numbered[] = {KEYCODE_HOME, KEYCODE_INSERT,  KEYCODE_DELETE,
                                        KEYCODE_END,  KEYCODE_PAGE_UP, KEYCODE_PAGE_DOWN,
                                        KEYCODE_HOME, KEYCODE_END};
    char sequence[32];
    for (int modifiers = 0; modifiers < 8; modifiers++) {
        for (uint32_t i = 0; letters[i]; i++) {
            snprintf(sequence, sizeof sequence, "\033[1;%d%c", modifiers + 1, letters[i]);
            define(sequence, KEYCODE_UP + i, modifiers);
            snprintf(sequence, sizeof sequence, "\033%c%c", modifiers % 2 ? 'O' : '[', letters[i]);
            define(sequence, KEYCODE_UP + i, 0);
        }
        for (size_t i = 0; i < LENGTH(numbered); i++) {
            snprintf(sequence, sizeof sequence, modifiers ? "\033[%zu;%d~" : "\033[%zu~", i + 1,
                     modifiers + 1);
            define(sequence, numbered[i], modifiers);
        }
    }
    define("\033[Z", KEYCODE_BACK_TAB, 0);
    define_key("\033[<", KEY_SGR_REPORT);
    define_key("\033[M", KEY_X10_REPORT);
}

static void prepare_rescue(const struct termios *modes)
{
    static const char *const capabilities[] = {"sgr0", "cnorm", "rmkx", "rmcup"};
    struct buffer sequence = buffer_of(tigetstr("kmous") ? MOUSE_OFF : "");
    for (size_t i = 0; i < LENGTH(capabilities); i++) {
        const char *text = tigetstr(capabilities[i]);
        if (text)
            buffer_add_bytes(&sequence, text, strcspn(text, "$")); /* without any padding */
    }
    signals_set_rescue(buffer_text(&sequence), modes);
    buffer_free(&sequence);
}

struct terminal *terminal_open(bool ascii, struct error *error)
{
    struct termios modes;
    struct terminal *terminal = memory_zeroed(1, sizeof *terminal);
    terminal->display.ascii = ascii || !text_locale_is_utf8() || !choose_utf8_locale();
    terminal->display.is_terminal = true;
    /* Before curses, which leaves alone the signals that have a handler. */
    terminal->signals = signals_begin();
    if (terminal->signals < 0 || tcgetattr(STDIN_FILENO, &modes) != 0 ||
        !(terminal->screen = start_screen())) {
        error_set(error, ERROR_FAILED, "cannot use this terminal: %s", strerror(errno));
        if (terminal->signals >= 0)
            signals_end();
        free(terminal);
        return NULL;
    }
    cbreak();
    noecho();
    nonl();
    keypad(stdscr, true);
    nodelay(stdscr, true);
    typeahead(-1);
    set_escdelay(ESCAPE_DELAY_MS);
    curs_set(0);
    leaveok(stdscr, true);
    define_keys();
    prepare_rescue(&modes);

    const char *no_colour = getenv("NO_COLOR");
    if (!(no_colour && *no_colour) && has_colors() && start_color() == OK &&
        use_default_colors() == OK)
        /* A direct-colour terminal reads numbers past 7 as RGB. */
        terminal->display.colours = COLORS == 256 ? 256 : COLORS >= 8 ? 8 : 0;
    return terminal;
}

void terminal_use_mouse(struct terminal *terminal, bool on)
{
    if (on != terminal->mouse && tigetstr("kmous")) {
        fputs(on ? MOUSE_ON : MOUSE_OFF, stdout);
        fflush(stdout);
    }
    terminal->mouse = on;
}

int terminal_close(struct terminal *terminal)
{
    int ending = terminal->ending;
    terminal_use_mouse(terminal, false);
    endwin();
    delscreen(terminal->screen);
    signals_end();
    setlocale(LC_CTYPE, "C");
    clearerr(stdout); /* a terminal that hung up is no failure of the output */
    free(terminal);
    return ending;
}

bool terminal_is_ending(const struct terminal *terminal)
{
    return terminal->ending != 0;
}

struct display terminal_display(const struct terminal *terminal)
{
    struct display display = terminal->display;
    display.width = CLAMP(COLS, 1, LARGEST_SIDE);
    display.height = CLAMP(LINES, 1, LARGEST_SIDE);
    return display;
}

static void put_cell(int x, int y, const struct cell *cell)
{
    const struct glyph *glyph = &cell->glyph;
    struct style style = cell->style;
    int pair = style.foreground || style.background
                   ? alloc_pair(style.foreground - 1, style.background - 1)
                   : 0;
    attr_t attributes = (style.attributes & ATTRIBUTE_BOLD ? A_BOLD : 0) |
                        (style.attributes & ATTRIBUTE_REVERSE ? A_REVERSE : 0) |
                        (style.attributes & ATTRIBUTE_UNDERLINE ? A_UNDERLINE : 0);
    /* Curses measures with the C library, which may not know a newer character. */
    bool known = glyph->base < 0x80 || wcwidth((wchar_t)glyph->base) == glyph->width;
    wchar_t text[LENGTH(glyph->marks) + 2] = {known ? (wchar_t)glyph->base : L'?'};
    for (size_t i = 0, count = 1; known && i < LENGTH(glyph->marks); i++)
        if (glyph->marks[i] && wcwidth((wchar_t)glyph->marks[i]) == 0)
            text[count++] = (wchar_t)glyph->marks[i];
    cchar_t character;
    pair = MAX(pair, 0);
    setcchar(&character, text, attributes, 0, &pair);
    for (int i = 0; i < (known ? 1 : glyph->width); i++)
        mvwadd_wch(stdscr, y, x + i, &character);
}

void terminal_show(const struct screen *screen, bool repaint)
{
    const struct cell *cell = screen->cells;
    for (int y = 0; y < screen->height; y++)
        for (int x = 0; x < screen->width; x++, cell++)
            if (cell->glyph.width)
                put_cell(x, y, cell);
    if (repaint)
        clearok(curscr, true);
    wrefresh(stdscr);
}

static bool has_wide_glyph(const struct screen *screen, int y)
{
    for (int x = 0; x < screen->width; x++)
        if (screen->cells[(size_t)y * (size_t)screen->width + (size_t)x].glyph.width != 1)
            return true;
    return false;
}

/* Curses does not find such a move by itself, so this makes it, and tells curses what now shows. */
void terminal_slide(const struct screen *shown, struct area area, int shift)
{
    const char *slide = shift < 0 ? parm_ich : parm_dch;
    if (!slide || !cursor_address || shown->width != COLS || shown->height != LINES ||
        area.x + area.width != COLS)
        return;
    for (int y = area.y; y < area.y + area.height; y++) {
        if (has_wide_glyph(shown, y))
            continue;
        putp(tiparm(cursor_address, y, area.x));
        putp(tiparm(slide, abs(shift)));
        for (int i = 0; i < abs(shift); i++) {
            if (shift < 0)
                mvwinsch(curscr, y, area.x, ' ');
            else
                mvwdelch(curscr, y, area.x);
        }
    }
    fflush(stdout);
    mvcur(-1, -1, area.y, area.x); /* so that curses knows where the cursor is */
    fflush(stdout);
}

/* NONE for a key that has no name here. */
static uint32_t translate(int code)
{
    static const struct {
        int code;
        uint32_t key;
    } keys[] = {
        {KEY_UP, KEYCODE_UP},
        {KEY_DOWN, KEYCODE_DOWN},
        {KEY_LEFT, KEYCODE_LEFT},
        {KEY_RIGHT, KEYCODE_RIGHT},
        {KEY_HOME, KEYCODE_HOME},
        {KEY_END, KEYCODE_END},
        {KEY_PPAGE, KEYCODE_PAGE_UP},
        {KEY_NPAGE, KEYCODE_PAGE_DOWN},
        {KEY_IC, KEYCODE_INSERT},
        {KEY_DC, KEYCODE_DELETE},
        {KEY_BTAB, KEYCODE_BACK_TAB},
        {KEY_BACKSPACE, KEYCODE_BACKSPACE},
        {KEY_ENTER, KEYCODE_ENTER},
        {'\n', KEYCODE_ENTER},
        {KEY_SLEFT, KEYCODE_LEFT | MODIFIER_SHIFT},
        {KEY_SRIGHT, KEYCODE_RIGHT | MODIFIER_SHIFT},
        {KEY_SR, KEYCODE_UP | MODIFIER_SHIFT},
        {KEY_SF, KEYCODE_DOWN | MODIFIER_SHIFT},
    };
    for (size_t i = 0; i < LENGTH(keys); i++)
        if (keys[i].code == code)
            return keys[i].key;
    if (code >= FIRST_OWN_KEY) {
        uint32_t own = (uint32_t)(code - FIRST_OWN_KEY);
        return (KEYCODE_UP + own / 8) | (own & 1 ? MODIFIER_SHIFT : 0) |
               (own & 2 ? MODIFIER_META : 0) | (own & 4 ? MODIFIER_CONTROL : 0);
    }
    if (code >= KEY_F(1) && code <= KEY_F(12))
        return KEYCODE_F1 + (uint32_t)(code - KEY_F(1));
    return code < 0x80 ? (uint32_t)code : NONE;
}

static int next_code_soon(void)
{
    wtimeout(stdscr, ESCAPE_DELAY_MS);
    int code = wgetch(stdscr);
    nodelay(stdscr, true);
    return code;
}

static uint32_t read_character(int first)
{
    uint8_t bytes[4] = {(uint8_t)first};
    ucs4_t character = 0;
    int length = 0;
    for (size_t count = 1;
         (length = u8_mbtoucr(&character, bytes, count)) == -2 && count < sizeof bytes;) {
        int code = next_code_soon();
        if (code < 0x80 || code > 0xBF) {
            if (code != ERR)
                ungetch(code);
            break;
        }
        bytes[count++] = (uint8_t)code;
    }
    return length > 0 ? character : NONE;
}

/* After an Escape that began no known key: Meta and a key, or a sequence to drop, not to type. */
static uint32_t read_escaped(void)
{
    int code = wgetch(stdscr);
    if (code == '[') {
        int next = wgetch(stdscr);
        if (next == ERR)
            return '[' | MODIFIER_META;
        while (next >= ' ' && next < '@')
            next = next_code_soon();
        return NONE;
    }
    if (code > ' ' && code < 0x7F)
        return (uint32_t)code | MODIFIER_META;
    if (code != ERR)
        ungetch(code);
    return KEYCODE_ESCAPE;
}

static struct input_event read_pointer(int form)
{
    struct input_event event = {.kind = GOT_NOTHING};
    if ((form == KEY_SGR_REPORT ? mouse_read_sgr : mouse_read_x10)(next_code_soon, &event.pointer))
        event.kind = GOT_POINTER;
    return event;
}

static struct input_event read_input(void)
{
    struct input_event event = {.kind = GOT_NOTHING};
    for (int code = 0; event.kind == GOT_NOTHING && (code = wgetch(stdscr)) != ERR;) {
        if (code == KEY_SGR_REPORT || code == KEY_X10_REPORT) {
            event = read_pointer(code);
            continue;
        }
        event.key = code == KEYCODE_ESCAPE         ? read_escaped()
                    : code >= 0x80 && code <= 0xFF ? read_character(code)
                                                   : translate(code);
        event.kind = event.key == NONE ? GOT_NOTHING : GOT_KEY;
    }
    return event;
}

static void suspend(struct terminal *terminal)
{
    bool mouse = terminal->mouse;
    terminal_use_mouse(terminal, false);
    endwin();
    signals_suspend();
    wrefresh(stdscr);
    terminal_use_mouse(terminal, mouse);
}

static struct input_event read_signal(struct terminal *terminal)
{
    unsigned char number = 0;
    if (read(terminal->signals, &number, 1) != 1 || number == 0)
        return (struct input_event){.kind = GOT_NOTHING};
    if (number == SIGINT)
        return (struct input_event){.kind = GOT_INTERRUPT};
    if (number == SIGTERM || number == SIGHUP) {
        terminal->ending = number;
        return (struct input_event){.kind = GOT_END};
    }
    if (number == SIGTSTP)
        suspend(terminal);
    if (number == SIGCONT) /* also after a SIGSTOP, when the shell has set its own modes */
        reset_prog_mode();
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
        resize_term(MIN(size.ws_row, LARGEST_SIDE), MIN(size.ws_col, LARGEST_SIDE));
    clearok(curscr, true);
    return (struct input_event){.kind = GOT_RESIZE};
}

struct input_event terminal_next(struct terminal *terminal, int timeout_ms)
{
    struct pollfd sources[] = {{.fd = terminal->signals, .events = POLLIN},
                               {.fd = STDIN_FILENO, .events = POLLIN}};
    /* Curses may hold keys that it has read already, so the first look does not wait. */
    for (int look = 0; look < 2; look++) {
        while (poll(sources, LENGTH(sources), look ? timeout_ms : 0) < 0 && errno == EINTR)
            continue;
        if (sources[0].revents)
            return read_signal(terminal);
        if (sources[1].revents & (POLLHUP | POLLERR | POLLNVAL)) {
            terminal->ending = SIGHUP;
            return (struct input_event){.kind = GOT_END};
        }
        struct input_event event = read_input();
        if (event.kind != GOT_NOTHING)
            return event;
    }
    return (struct input_event){.kind = GOT_NOTHING};
}
