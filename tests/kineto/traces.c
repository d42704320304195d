#include "traces.h"

#include "base/memory.h"

char *quoted(const char *text)
{
    char *copy = kept(memory_text(text));
    for (char *at = copy; (at = strchr(at, '\''));)
        *at = '"';
    return copy;
}

void write_trace(const char *path, const char *header, const char *events)
{
    write_text_file(
        path,
        quoted(kept(memory_format("{%s'traceEvents': [\n%s{'name': 'Record Window End', 'ph': 'i', "
                                  "'ts': 9e15}],\n'traceName': '/home/someone/t.json'}",
                                  header, events))));
}

const char *corpus_trace(const char *name)
{
    return kept(memory_format("%s/kineto/%s", getenv("NSYSCOPE_CORPUS"), name));
}
