/* Python samples, which are the marks of one NVTX domain. The row that names it may come last. */
#include "base/text.h"
#include "nsys/nvtx_types.h"
#include "nsys/python_payload.h"
#include "stack_reader.h"

#define COLUMNS "eventType domainId globalTid start text textId binaryData"
enum { TYPE, DOMAIN_ID, THREAD, START, TEXT, TEXT_ID, PAYLOAD };

struct domain {
    enum python_domain kind;
    uint32_t name; /* the place of a string that names it; or NONE */
    int64_t without_payload;
    int64_t broken;
};

/* A mark whose payload reads as a stack. */
struct python_mark {
    int64_t time_ns;
    uint32_t thread;
    uint32_t domain;
    uint32_t raw;
};

struct python_rows {
    struct stack_reader *reader;
    MAP(struct domain) domains; /* by process and id */
    VEC(struct python_mark) marks;
    struct interner raw; /* each is a run of struct python_frame */
    struct python_payload payload;
};

static void take_mark(struct python_rows *rows, struct domain *domain, const struct record *record)
{
    size_t size = 0;
    const char *bytes = record_bytes(record, PAYLOAD, &size);
    int64_t time_ns = record_integer(record, START, ABSENT);
    struct python_payload *payload = &rows->payload;
    size_t known = intern_count(&rows->raw);
    if (!size) {
        domain->without_payload++;
        return;
    }
    if (!is_time(time_ns) || !python_payload_decode(payload, bytes, size) ||
        payload->frames.count > DEEPEST_STACK) {
        domain->broken++;
        return;
    }
    uint32_t raw =
        intern(&rows->raw, payload->frames.at, payload->frames.count * sizeof *payload->frames.at);
    uint32_t thread = stack_reader_thread(rows->reader, record_integer(record, THREAD, ABSENT));
    vec_push(&rows->marks, (struct python_mark){time_ns, thread, rows->domains.id, raw});
    for (size_t i = 0; raw == known && i < payload->frames.count; i++) {
        stack_reader_want(rows->reader, payload->frames.at[i].function);
        stack_reader_want(rows->reader, payload->frames.at[i].file);
    }
}

static void take_row(void *context, const struct record *record)
{
    struct python_rows *rows = context;
    int64_t type = record_integer(record, TYPE, 0);
    if (type != TYPE_MARK && type != TYPE_DOMAIN)
        return;
    const int64_t key[] = {process_key(record_integer(record, THREAD, ABSENT)),
                           record_integer(record, DOMAIN_ID, 0)};
    struct domain *domain = map_at(&rows->domains, key, sizeof key, (struct domain){.name = NONE});
    if (type == TYPE_MARK) {
        take_mark(rows, domain, record);
        return;
    }
    size_t size = 0;
    const char *name = record_bytes(record, TEXT, &size);
    if (!domain->kind)
        domain->kind = python_domain_named(name, size);
    if (!record_is_null(record, TEXT_ID))
        domain->name = stack_reader_want(rows->reader, record_integer(record, TEXT_ID, ABSENT));
}

/* nsys escapes the names as for HTML, as in "&lt;module&gt;". False for a missing string. */
static bool add_name(struct buffer *out, struct stack_reader *reader, int64_t id)
{
    static const char *const escapes[][2] = {{"&lt;", "<"},    {"&gt;", ">"},  {"&amp;", "&"},
                                             {"&quot;", "\""}, {"&#39;", "'"}, {"&apos;", "'"}};
    uint32_t place = stack_reader_want(reader, id);
    const char *text = reader->strings.at[place];
    buffer_cut(out, 0);
    for (const char *at = text; at && *at;) {
        size_t i = 0;
        while (i < LENGTH(escapes) && !text_starts_with(at, escapes[i][0]))
            i++;
        buffer_add_bytes(out, i < LENGTH(escapes) ? escapes[i][1] : at, 1);
        at += i < LENGTH(escapes) ? strlen(escapes[i][0]) : 1;
    }
    return text != NULL;
}

typedef MAP(uint32_t) map_functions;

/* NONE where the function's name is not in the file. */
static uint32_t function_of(map_functions *functions, struct stack_reader *reader,
                            struct python_frame frame)
{
    const int64_t key[] = {frame.function, frame.file};
    size_t known = functions->count;
    uint32_t *function = map_at(functions, key, sizeof key, NONE);
    struct buffer names[2] = {0};
    if (functions->count > known && add_name(&names[0], reader, frame.function)) {
        add_name(&names[1], reader, frame.file);
        *function =
            stacks_add_python(reader->stacks, buffer_text(&names[0]), buffer_text(&names[1]), 0);
    }
    buffer_free(&names[0]);
    buffer_free(&names[1]);
    return *function;
}

/* The stack of each raw one; or NONE. */
static vec_u32 resolve_stacks(struct python_rows *rows)
{
    map_functions functions = {0};
    VEC(struct stack_frame) frames = {0};
    vec_u32 stacks = {0};
    for (uint32_t raw = 0; raw < intern_count(&rows->raw); raw++) {
        struct python_frame frame;
        bool is_whole = true;
        frames.count = 0;
        for (size_t at = 0; at < intern_size(&rows->raw, raw); at += sizeof frame) {
            memcpy(&frame, intern_key(&rows->raw, raw) + at, sizeof frame);
            vec_push(&frames, (struct stack_frame){function_of(&functions, rows->reader, frame),
                                                   (uint32_t)frame.line});
            is_whole = is_whole && vec_last(&frames)->function != NONE;
        }
        vec_push(&stacks,
                 is_whole ? stacks_add_stack(rows->reader->stacks, frames.at, frames.count) : NONE);
    }
    vec_free(&frames);
    map_free(&functions);
    return stacks;
}

static void add_samples(struct python_rows *rows)
{
    struct call_stacks *stacks = rows->reader->stacks;
    vec_u32 resolved = resolve_stacks(rows);
    vec_each (domain, &rows->domains) {
        const char *name = domain->name == NONE ? NULL : rows->reader->strings.at[domain->name];
        if (name && !domain->kind)
            domain->kind = python_domain_named(name, strlen(name));
        stacks->lacks_threads |= domain->kind == DOMAIN_OF_OLD_SAMPLES;
        stacks->skipped += domain->kind ? domain->broken : 0;
        stacks->without_payload += domain->kind ? domain->without_payload : 0;
    }
    vec_each (mark, &rows->marks) {
        if (!rows->domains.at[mark->domain].kind)
            continue;
        if (mark->raw >= resolved.count || resolved.at[mark->raw] == NONE)
            stacks->skipped++;
        else
            vec_push(&stacks->samples, (struct sample){mark->time_ns, resolved.at[mark->raw],
                                                       mark->thread & INT32_MAX, false});
    }
    vec_free(&resolved);
}

bool read_python_samples(struct stack_reader *reader, struct error *error)
{
    struct python_rows rows = {.reader = reader};
    struct table_scan scan = {"NVTX_EVENTS", COLUMNS, take_row, &rows, 0, 1};
    bool is_read = stack_reader_scan(reader, scan, error) && stack_reader_fetch(reader, error);
    if (is_read)
        add_samples(&rows);
    map_free(&rows.domains);
    vec_free(&rows.marks);
    vec_free(&rows.payload.frames);
    intern_free(&rows.raw);
    return is_read;
}
