/*
 * A terminal takes a text in the sequence OSC 52. By default, tmux ignores that from a program, and
 * sends its own for a text that its command line is given.
 */
#include "clipboard.h"

#include <stdio.h>
#include <unistd.h>

#include "base/process.h"
#include "base/text.h"

static void add_base64(struct buffer *out, const char *text)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0, length = strlen(text); at < length; at += 3) {
        size_t left = length - at;
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (i < left ? (uint8_t)text[at + i] : 0U);
        for (size_t i = 0; i < 4; i++)
            buffer_add_bytes(out, i <= left ? &digits[group >> (18 - 6 * i) & 63] : "=", 1);
    }
}

static bool is_under_screen(void)
{
    return getenv("STY") && !getenv("TMUX");
}

/* ssh leaves only TERM of it, which by default is one of screen's. */
static bool is_under_tmux(void)
{
    const char *term = getenv("TERM") ? getenv("TERM") : "";
    return getenv("TMUX") ||
           (!getenv("STY") && (text_starts_with(term, "tmux") || text_starts_with(term, "screen")));
}

/* srun carries TMUX to another machine, where its socket is not. To be freed; or NULL. */
static char *find_tmux(void)
{
    const char *server = getenv("TMUX");
    char *socket = server ? memory_text_part(server, strcspn(server, ",")) : NULL;
    char *program = socket && access(socket, W_OK) == 0 ? process_find("tmux") : NULL;
    free(socket);
    return program;
}

static bool load_buffer(const char *const arguments[], const char *text)
{
    int status = 0;
    return process_run_with(arguments, &(struct process_options){.input = text}, NULL, NULL,
                            &status, ERROR_IGNORED) &&
           status == 0;
}

/* Whether tmux has sent it on. Before 3.2 it has no -w, and only keeps the text for its paste key.
 */
static bool give_to_tmux(const char *text)
{
    char *tmux = find_tmux();
    bool is_sent =
        tmux && load_buffer((const char *const[]){tmux, "load-buffer", "-w", "-", NULL}, text);
    if (tmux && !is_sent)
        load_buffer((const char *const[]){tmux, "load-buffer", "-", NULL}, text);
    free(tmux);
    return is_sent;
}

void clipboard_set(const char *text)
{
    enum { SCREEN_CHUNK = 200 };
    if (give_to_tmux(text))
        return;
    struct buffer sequence = buffer_of("\033]52;c;");
    add_base64(&sequence, text);
    buffer_add(&sequence, "\a");
    /* GNU screen passes a sequence on only in short, wrapped pieces. */
    for (size_t at = 0; is_under_screen() && at < sequence.count; at += SCREEN_CHUNK)
        printf("\033P%.*s\033\\", SCREEN_CHUNK, sequence.at + at);
    if (!is_under_screen())
        fputs(sequence.at, stdout);
    /* Before 3.3, tmux passes this on by default. */
    if (is_under_tmux())
        printf("\033Ptmux;\033%s\033\\", sequence.at);
    fflush(stdout);
    buffer_free(&sequence);
}

const char *clipboard_condition(void)
{
    char *tmux = find_tmux();
    bool is_out_of_reach = is_under_tmux() && !tmux;
    free(tmux);
    return is_out_of_reach ? ", if tmux has set-clipboard on" : "";
}
