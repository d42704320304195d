/* The loop reads lines and writes replies, while the calls run in order on another thread. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "connection.h"
#include "mcp/mcp.h"

enum { MOST_MESSAGE_BYTES = 1 << 20, MOST_ANSWER_BYTES = 60000, MOST_WAITING = 256, TICK_MS = 200 };

static void end_line(struct connection *connection, struct buffer *line)
{
    if (line->count > MOST_MESSAGE_BYTES)
        connection_refuse("the message is longer than the limit of 1 MiB");
    else if (strspn(buffer_text(line), " \t\r") < line->count)
        connection_take_line(connection, line);
    buffer_cut(line, 0);
}

/* Of a line that is too long it keeps a byte more than the limit. False at the end of input. */
static bool read_input(struct connection *connection, struct buffer *line)
{
    char bytes[BUFSIZ];
    ssize_t count = read(STDIN_FILENO, bytes, sizeof bytes);
    if (count < 0 && (errno == EINTR || errno == EAGAIN))
        return true;
    for (ssize_t i = 0; i < count; i++) {
        if (bytes[i] == '\n')
            end_line(connection, line);
        else if (line->count <= MOST_MESSAGE_BYTES)
            buffer_add_bytes(line, &bytes[i], 1);
    }
    if (count <= 0)
        end_line(connection, line);
    return count > 0;
}

static void serve(struct connection *connection, const struct progress *progress)
{
    struct buffer line = {0};
    const struct call_pool *pool = &connection->pool;
    for (bool is_open = true;
         (is_open || pool->calls.count) && !ferror(stdout) && !progress_cancelled(progress);) {
        bool reads = is_open && pool->calls.count < MOST_WAITING;
        struct pollfd watched[] = {{reads ? STDIN_FILENO : -1, POLLIN, 0},
                                   {pool->ended, POLLIN, 0}};
        if (poll(watched, LENGTH(watched), TICK_MS) > 0 && watched[0].revents)
            is_open = read_input(connection, &line);
        connection_answer(connection);
        connection_report_progress(connection);
    }
    pool_stop(&connection->pool);
    connection_answer(connection);
    buffer_free(&line);
}

static bool offers(const struct command *command, const void *context)
{
    (void)context;
    return command_is_callable(command);
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    const char *folder = request_text(request, "root", ".");
    char *root = chdir(folder) == 0 ? realpath(".", NULL) : NULL;
    if (!root)
        return error_failed(error, "--root: cannot enter %s: %s", folder, strerror(errno));
    struct connection connection = {
        .tools = {FRONT_MCP, true, request_find(request, "all-tools") != NULL, offers, NULL}};
    struct host host = {.root = root, .most_bytes = MOST_ANSWER_BYTES};
    signal(SIGPIPE, SIG_IGN);
    result->is_written = true;
    /* One host, so that a profile is loaded once, and a call sees what the one before has saved. */
    bool is_open = pool_open(&connection.pool, &host, 1, 0) ||
                   error_failed(error, "cannot start the server: %s", strerror(errno));
    if (is_open)
        serve(&connection, request->load.progress);
    pool_close(&connection.pool);
    free(root);
    return is_open;
}

static const struct parameter parameters[] = {
    {"root", PARAMETER_TEXT, "DIR", .help = "refuse paths outside DIR (default: this folder)"},
    {"all-tools", PARAMETER_FLAG, .help = "list every command as a tool, with all its arguments"},
    {0},
};

const struct command mcp_command = {
    .name = "mcp",
    .summary = "serve the commands over MCP, on standard input and output",
    .group = GROUP_SHARE,
    .ignores = COMMON_PRINTING,
    .effect = EFFECT_TAKES_TERMINAL,
    .input = INPUT_NONE,
    .parameters = parameters,
    .run = run,
};
