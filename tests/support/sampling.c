#include "support/sampling.h"

#include "support/test.h"

void sampling_open(struct fixture *fixture)
{
    static const char *const tables[] = {"SAMPLING", "CUDA", "OSRT"};
    fixture_sql(fixture, "CREATE TABLE COMPOSITE_EVENTS (id INTEGER PRIMARY KEY, start, globalTid, "
                         "cpuCycles)");
    for (size_t i = 0; i < LENGTH(tables); i++)
        fixture_sql(fixture, "CREATE TABLE %s_CALLCHAINS (id, symbol, module, stackDepth)",
                    tables[i]);
    add_range(fixture, .name = "Python Periodic Sampling", .type = 75, .domain = PYTHON_DOMAIN);
}

/* The string ids of the next frame's function and module. False after the last. */
static bool next_frame(struct fixture *fixture, const char **stack, long long ids[2])
{
    for (int i = 0; **stack && i < 2; i++) {
        size_t length = strcspn(*stack, i ? " " : "@");
        char *text = memory_text_part(*stack, length);
        ids[i] = fixture_string(fixture, text);
        free(text);
        *stack += length + ((*stack)[length] != '\0');
        if (i)
            return true;
    }
    return false;
}

void sampling_add_chain(struct fixture *fixture, const char *table, int64_t id, const char *stack)
{
    long long ids[2];
    for (int depth = 0; next_frame(fixture, &stack, ids); depth++)
        fixture_sql(fixture, "INSERT INTO %s VALUES (%lld, %lld, %lld, %d)", table, (long long)id,
                    ids[0], ids[1], depth);
}

int64_t sampling_add_native(struct fixture *fixture, int64_t time_ns, int64_t pid,
                            const char *stack)
{
    fixture_sql(fixture, "INSERT INTO COMPOSITE_EVENTS VALUES (NULL, %lld, %lld, 1)",
                (long long)time_ns, (long long)fixture_global_tid(pid, pid));
    int64_t id = sqlite3_last_insert_rowid(fixture->database);
    sampling_add_chain(fixture, "SAMPLING_CALLCHAINS", id, stack);
    return id;
}

static void add_number(struct buffer *hex, long long number, int bytes)
{
    for (int i = 0; i < bytes; i++)
        buffer_format(hex, "%02x", (unsigned)((unsigned long long)number >> 8 * i & 0xff));
}

void sampling_add_python(struct fixture *fixture, int64_t time_ns, const char *stack)
{
    struct buffer frames = {0};
    struct buffer head = {0};
    long long ids[2];
    long long count = 0;
    while (next_frame(fixture, &stack, ids)) {
        add_number(&frames, ids[0], 8);
        add_number(&frames, ids[1], 8);
        add_number(&frames, ++count * 10, 8);
    }
    buffer_format(&head, "%080d", 0);
    add_number(&head, 1, 4);
    add_number(&head, count, 4);
    fixture_sql(fixture,
                "INSERT INTO NVTX_EVENTS (start, eventType, globalTid, domainId, binaryData) "
                "VALUES (%lld, 34, %lld, %d, x'%s%s')",
                (long long)time_ns, (long long)fixture_global_tid(FIXTURE_PID, FIXTURE_PID),
                PYTHON_DOMAIN, head.at, buffer_text(&frames));
    buffer_free(&frames);
    buffer_free(&head);
}
