#include "cli/cli.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <strings.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "base/version.h"
#include "parts.h"
#include "request/output.h"
#include "result/print.h"

enum { TABLE_ROWS = 100, PIPED_TABLE_WIDTH = 160 };

static int report(const struct error *error)
{
    text_complain("nsyscope: ", error->message);
    if (error->hint[0])
        text_complain("  ", error->hint);
    return (int)error->kind;
}

struct output {
    struct printer printer;
    struct draft draft;
    struct progress_line progress_line;
};

static bool stream_row(void *context, const struct result *result, const struct value *row)
{
    struct output *output = context;
    progress_line_hide(&output->progress_line);
    return printer_add_row(&output->printer, result, row);
}

/* After an interrupt, a stalled reader must not hold up a capture. The log has all its output. */
static void echo(const char *bytes, size_t count)
{
    struct pollfd writable = {.fd = STDERR_FILENO, .events = POLLOUT};
    if (!watcher_has_interrupt() || poll(&writable, 1, 0) > 0)
        fwrite(bytes, 1, count, stderr);
}

static bool confirm(const char *question)
{
    char line[16] = "";
    tcflush(STDIN_FILENO, TCIFLUSH); /* what was typed ahead is no answer */
    fprintf(stderr, "%s [y/N] ", question);
    if (!fgets(line, sizeof line, stdin))
        fputc('\n', stderr);
    return !strcasecmp(line, "y\n") || !strcasecmp(line, "yes\n");
}

static bool can_confirm(void)
{
    return isatty(STDERR_FILENO) && tcgetpgrp(STDIN_FILENO) == getpgrp();
}

static bool open_file(struct output *output, const struct request *request, struct error *error)
{
    const struct argument *file = request_find(request, "output");
    /* A command with an --output of its own writes that file itself. */
    if (!file || file->parameter->common != COMMON_OUTPUT || !strcmp(file->text, "-"))
        return true;
    if (!output_check(file->text, error) || !draft_open(&output->draft, file->text, 0666, error))
        return false;
    output->printer.stream = output->draft.stream;
    return true;
}

static bool open_output(struct output *output, const struct request *request, struct result *result,
                        struct error *error)
{
    output->printer = (struct printer){
        .stream = stdout,
        .format = (enum format)request_integer(request, "format", FORMAT_TABLE),
        .width = PIPED_TABLE_WIDTH,
        .progress = request->load.progress,
        .ascii = request_find(request, "ascii") || !text_locale_is_utf8(),
    };
    if (!open_file(output, request, error))
        return false;
    struct winsize size;
    if (ioctl(fileno(output->printer.stream), TIOCGWINSZ, &size) == 0 && size.ws_col) {
        output->printer.width = size.ws_col;
        output->printer.may_drop_columns = true;
    }

    bool is_table = output->printer.format == FORMAT_TABLE;
    int64_t limit = request_integer(request, "limit", is_table ? TABLE_ROWS : 0);
    result->limit = limit ? (size_t)limit : SIZE_MAX;
    result->sink = is_table ? NULL : stream_row;
    result->sink_context = output;
    result->is_for_people = is_table || output->printer.format == FORMAT_MARKDOWN;
    result->echo = echo;
    result->confirm = can_confirm() ? confirm : NULL;
    result->page_width = is_table ? MIN(output->printer.width, 110) : 0;
    result->ascii = output->printer.ascii;
    result->printer = is_table ? NULL : &output->printer;
    result->stream = output->printer.stream;
    output->printer.batch_bytes = isatty(fileno(result->stream)) ? 0 : PRINTER_BATCH_BYTES;
    return true;
}

static bool close_output(struct output *output, struct result *result, struct error *error)
{
    if (result->rows_left_out)
        result_note(result, "%s left out; --limit 0 prints all",
                    number_of((int64_t)result->rows_left_out, "more row").text);
    printer_finish(&output->printer, result);
    if (output->printer.format == FORMAT_CSV || result->is_written ||
        (result->page.count && output->printer.format != FORMAT_JSON))
        vec_each (note, &result->notes)
            text_complain("nsyscope: ", *note);
    fflush(stdout);
    vec_each (warning, &result->warnings)
        text_complain("nsyscope: warning: ", *warning);
    return !output->draft.stream || draft_commit(&output->draft, error);
}

struct ending {
    int signal_number; /* that the program is to die of, or 0 */
    int exit_code;
};

static bool execute(struct request *request, struct watcher *watcher, struct ending *ending,
                    struct error *error)
{
    struct output output = {0};
    struct result result = RESULT_EMPTY;
    bool is_interactive = request->command->effect == EFFECT_TAKES_TERMINAL;
    request->load.progress = &watcher->progress;
    if (!is_interactive)
        progress_line_show(&output.progress_line, &watcher->progress);
    bool done =
        open_output(&output, request, &result, error) && request_run(request, &result, error);
    progress_line_hide(&output.progress_line);
    if (done && progress_cancelled(&watcher->progress))
        done = error_cancelled(error);
    done = done && close_output(&output, &result, error);
    /* The answer does not wait for the cache, and nor does someone who has quit the viewer. */
    fflush(stdout);
    cache_writer_finish(&request->workspace->cache_writer,
                        is_interactive || watcher_is_interrupted(watcher));
    ending->exit_code = result.exit_code;
    draft_discard(&output.draft);
    buffer_free(&output.printer.line);
    result_free(&result);
    return done;
}

/* Frees the request while interrupts are still watched, as that may take long too. */
static bool execute_watched(struct request *request, struct ending *ending, struct error *error)
{
    struct watcher watcher;
    watcher_start(&watcher, request->command->effect != EFFECT_TAKES_TERMINAL);
    bool done = execute(request, &watcher, ending, error);
    request_free(request);
    /* A command that went on after an interrupt has to say what it kept. */
    if (!done && watcher.progress.interrupt && error->kind != ERROR_CANCELLED)
        report(error);
    ending->signal_number = watcher_stop(&watcher);
    return done;
}

const struct command *cli_default_command(void)
{
    const struct command *const *each = registry;
    while (!(*each)->is_default)
        each++;
    return *each;
}

/* A first word that is no command is a path, unless it is neither there nor looks like one. */
static bool check_path(const char *word, struct error *error)
{
    if (*word == '-' || strpbrk(word, "./") || access(word, F_OK) == 0)
        return true;
    struct buffer variants = {0};
    registry_add_variants(&variants, word);
    if (variants.count)
        error_set(error, ERROR_USAGE, "%s needs one of: %s", word, variants.at);
    else
        error_set(error, ERROR_USAGE, "there is no command or file '%s'", word);
    buffer_free(&variants);
    return false;
}

/* Flags may stand before the command's name. */
static bool parse(struct request *request, bool *named, size_t count, char *const words[],
                  struct error *error)
{
    size_t first = command_skip_flags(cli_default_command(), count, words);
    size_t used = 0;
    const struct command *command = registry_find(count - first, words + first, &used);
    *named = command != NULL;
    request_init(request, command ? command : cli_default_command(), NULL);
    vec_text rest = {0};
    vec_append(&rest, words, first);
    vec_append(&rest, words + first + used, count - first - used);
    bool parsed = (command || first == count || check_path(words[first], error)) &&
                  request_parse(request, rest.count, rest.at, error);
    vec_free(&rest);
    return parsed || error_hint(error, "see nsyscope %s%s--help", command ? command->name : "",
                                command ? " " : "");
}

static bool dispatch(size_t count, char *const words[], struct ending *ending, struct error *error)
{
    if (count && (!strcmp(words[0], "--version") || !strcmp(words[0], "-V"))) {
        puts("nsyscope " NSYSCOPE_VERSION);
        return true;
    }
    if (count && !strcmp(words[0], "--complete")) {
        ending->exit_code = complete_words(count - 1, words + 1);
        return true;
    }
    bool asks_help = count && !strcmp(words[0], "help");
    bool named = false;
    struct request request;
    bool done = parse(&request, &named, count - asks_help, words + asks_help, error);
    if (count == 2 && !named && (!strcmp(words[1], "--help") || !strcmp(words[1], "-h")) &&
        help_print_variants(words[0], "")) {
        done = true;
    } else if (asks_help || (done && request_find(&request, "help"))) {
        if (named)
            help_print_command(request.command);
        else
            help_print_overview();
        done = true;
    } else if (done) {
        return execute_watched(&request, ending, error);
    }
    request_free(&request);
    return done;
}

int cli_run(size_t count, char *const words[])
{
    struct error error;
    struct ending ending = {0};
    signal(SIGXFSZ, SIG_IGN); /* so that a file size limit is an error like a full disk */
    bool done = dispatch(count, words, &ending, &error);
    /* A shell must see that it was interrupted, to leave its loop. */
    if (ending.signal_number)
        watcher_die_of(ending.signal_number);
    if (done && (fflush(stdout) != 0 || ferror(stdout)))
        done = error_failed(&error, "cannot write the output: %s", strerror(errno));
    if (done)
        return ending.exit_code;
    return error.kind == ERROR_CANCELLED ? ERROR_CANCELLED : report(&error);
}
