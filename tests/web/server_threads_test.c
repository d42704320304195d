/* The servers in the middle of a long call. */
#include <arpa/inet.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "support/program.h"
#include "support/queries.h"
#include "support/sample.h"

struct server {
    pid_t process;
    int input;
    FILE *output;
};

static struct server start(const char *const words[])
{
    int in[2];
    int out[2];
    ck_assert(pipe(in) == 0 && pipe(out) == 0);
    pid_t child = fork();
    ck_assert_int_ge(child, 0);
    if (!child) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        signal(SIGINT, SIG_DFL);
        signal(SIGTERM, SIG_DFL);
        dup2(in[0], STDIN_FILENO);
        dup2(out[1], STDOUT_FILENO);
        program_exec(words);
    }
    close(in[0]);
    close(out[1]);
    return (struct server){child, in[1], fdopen(out[0], "r")};
}

static const char *next_line(FILE *file)
{
    char line[4096] = "";
    ck_assert_ptr_nonnull(fgets(line, sizeof line, file));
    return kept(memory_text(line));
}

static void assert_dies_of(struct server server, int number)
{
    int status = 0;
    kill(server.process, number);
    ck_assert_int_eq(waitpid(server.process, &status, 0), server.process);
    ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == number);
    close(server.input);
    fclose(server.output);
}

/* `url` is the one that the server printed. Returns the connection. */
static int post(const char *url, const char *name, const char *body)
{
    uint16_t port = (uint16_t)strtol(strrchr(url, ':') + 1, NULL, 10);
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int connection = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    ck_assert_int_eq(connect(connection, (struct sockaddr *)&address, sizeof address), 0);
    dprintf(connection,
            "POST /api/%s HTTP/1.1\r\nHost: 127.0.0.1:%d\r\nAuthorization: Bearer %.32s\r\n"
            "Connection: close\r\nContent-Length: %zu\r\n\r\n%s",
            name, port, strchr(url, '=') + 1, strlen(body), body);
    return connection;
}

static void assert_answered(int connection)
{
    FILE *reply = fdopen(connection, "r");
    assert_contains(next_line(reply), " 200 ");
    fclose(reply);
}

TEST(the_page_gets_all_its_answers_during_a_long_call_and_the_server_ends_in_it)
{
    static const int signals[] = {SIGINT, SIGTERM};
    sample_write(SAMPLE);
    for (size_t i = 0; i < LENGTH(signals); i++) {
        struct server server = start(WORDS("serve", SAMPLE));
        const char *url = next_line(server.output);
        close(post(url, "diagnose", "{}")); /* a client that leaves harms nobody */
        run_well("info", SAMPLE, "--marker", i ? "" : "forward", "--keep-marker");
        int report = post(url, "report_iterations", "{}");
        assert_answered(post(url, "stamp", ""));
        assert_answered(post(url, "lanes", "{\"iteration\": \"1\"}"));
        assert_answered(report);

        int query = post(url, "sql", "{\"query\": \"" ENDLESS_QUERY "\"}");
        for (int round = 0; round < 3; round++) {
            assert_answered(post(url, "stamp", ""));
            assert_answered(post(url, "lanes", "{\"filter\": \"gemm\"}"));
        }
        int others[] = {post(url, "page_act", "{\"action\": [\"slowest\"], \"show\": \"details\"}"),
                        post(url, "page_act", "{\"filter\": \"gemm\", \"show\": \"tree\"}"),
                        post(url, "page_overview", "{}"),
                        post(url, "page_path", "{}"),
                        post(url, "page_flame", "{}"),
                        post(url, "page_ranks", "{}"),
                        post(url, "diagnose", "{}")};
        for (size_t n = 0; n < LENGTH(others); n++)
            assert_answered(others[n]);
        int waiting = post(url, "info", "{}");
        ck_assert_int_eq(poll(&(struct pollfd){.fd = query, .events = POLLIN}, 1, 0), 0);
        assert_dies_of(server, signals[i]);
        close(query);
        close(waiting);
    }
}

TEST(the_mcp_server_ends_in_a_long_call)
{
    static const int signals[] = {SIGINT, SIGTERM};
    sample_write(SAMPLE);
    for (size_t i = 0; i < LENGTH(signals); i++) {
        struct server server = start(WORDS("mcp"));
        dprintf(server.input, "%s",
                "{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"ping\"}\n"
                "{\"jsonrpc\": \"2.0\", \"id\": 2, \"method\": \"tools/call\", \"params\": "
                "{\"name\": \"sql\", \"arguments\": {\"paths\": [\"" SAMPLE "\"], "
                "\"query\": \"" ENDLESS_QUERY "\"}}}\n");
        assert_contains(next_line(server.output), "result");
        ck_assert_int_eq(
            poll(&(struct pollfd){.fd = fileno(server.output), .events = POLLIN}, 1, 200), 0);
        assert_dies_of(server, signals[i]);
    }
}
