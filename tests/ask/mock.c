#include "mock.h"

#include <arpa/inet.h>
#include <signal.h>
#include <strings.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/buffer.h"

static int servers;

static char *path_of(const char *part, int index)
{
    return memory_format("mock-%d-%d.%s", servers, index, part);
}

static void keep(const char *part, int index, const char *bytes, size_t count)
{
    char *path = path_of(part, index);
    FILE *file = fopen(path, "w");
    if (!file || fwrite(bytes, 1, count, file) != count || fclose(file) != 0)
        _exit(1);
    free(path);
}

static void take_request(int client, int index)
{
    struct buffer request = {0};
    char block[4096];
    for (ssize_t size = 0; (size = read(client, block, sizeof block)) > 0;) {
        buffer_add_bytes(&request, block, (size_t)size);
        const char *text = buffer_text(&request);
        const char *end = strstr(text, "\r\n\r\n");
        const char *length = strcasestr(text, "content-length:");
        if (end && length &&
            strlen(end + 4) >= strtoul(length + strlen("content-length:"), NULL, 10)) {
            keep("body", index, end + 4, strlen(end + 4));
            keep("head", index, text, (size_t)(end - text));
            break;
        }
    }
    buffer_free(&request);
}

static _Noreturn void serve(int listener, const struct mock_reply *reply)
{
    for (int index = 0;; index++, reply += reply[1].body != NULL) {
        int client = accept(listener, NULL, NULL);
        take_request(client, index);
        if (!reply->status)
            continue;
        char *body = memory_text(reply->body);
        for (char *quote = body; (quote = strchr(quote, '\''));)
            *quote = '"';
        dprintf(client, "HTTP/1.1 %d X\r\nContent-Length: %zu\r\n%s\r\n\r\n%s", reply->status,
                strlen(body), reply->header ? reply->header : "Connection: close", body);
        free(body);
        close(client);
    }
}

void mock_start(const char *api, const struct mock_reply replies[])
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    ck_assert(listener >= 0 && bind(listener, (struct sockaddr *)&address, size) == 0 &&
              listen(listener, 8) == 0 &&
              getsockname(listener, (struct sockaddr *)&address, &size) == 0);
    servers++;
    pid_t child = fork();
    ck_assert_int_ge(child, 0);
    if (!child) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        serve(listener, replies);
    }
    close(listener);
    setenv("NSYSCOPE_ASK_URL", kept(memory_format("http://127.0.0.1:%d", ntohs(address.sin_port))),
           1);
    setenv("NSYSCOPE_ASK_API", api, 1);
    setenv("NSYSCOPE_ASK_MODEL", "mock", 1);
    setenv("NSYSCOPE_ASK_KEY", MOCK_KEY, 1);
}

int mock_count(void)
{
    int count = 0;
    while (access(kept(path_of("head", count)), F_OK) == 0)
        count++;
    return count;
}

const char *mock_head(int index)
{
    return text_of_file(kept(path_of("head", index)));
}

const char *mock_body(int index)
{
    return text_of_file(kept(path_of("body", index)));
}
