/*
 * Turns a trace's JSON into records and header values, a block at a time. Where the JSON is invalid
 * it mends or skips that one event or value, and goes on with the next.
 */
#pragma once

#include <jansson.h>

#include "base/error.h"
#include "record.h"

enum { DEEPEST_JSON = 64, LONGEST_ITEM_BYTES = 16000000 };

/* clang-format off */
#define HEADERS(X) \
    X(EVENTS, "traceEvents") X(DEVICES, "deviceProperties") X(JOB, "distributedInfo") \
    X(BASE_TIME, "baseTimeNanoseconds") X(HOST, "host_name") X(OURS, "nsyscope")

#define HEADER_ENUMERATOR(name, key) HEADER_##name,
enum header { HEADERS(HEADER_ENUMERATOR) HEADER_COUNT };
/* clang-format on */

extern const char *const header_keys[HEADER_COUNT];

/* What was wrong with the JSON. Offsets are in the unpacked bytes. */
struct flaws {
    int64_t mended;
    int64_t skipped; /* a damaged stretch is one, however many it held */
    int64_t skipped_bytes;
    int64_t skipped_at[3]; /* of the first few */
    int64_t ends_at;       /* the end of the last whole event, if the list stops short; else 0 */
    bool has_list;         /* of events */
};

struct parser;

struct parser *parser_new(void (*take)(void *context, const struct record *record), void *context);
void parser_free(struct parser *parser);

/* An empty block ends the text. Fails for JSON that is past a limit. */
bool parser_feed(struct parser *parser, const struct buffer *block, struct error *error);

/* After the end. A value is NULL where the trace has none, and belongs to the parser. */
json_t *parser_header(const struct parser *parser, enum header header);
const struct flaws *parser_flaws(const struct parser *parser);
