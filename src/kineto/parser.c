/*
 * YAJL parses, and cannot go on after an error. So the bytes of the item at hand, an event or a
 * header's value, stay in a window, and a new YAJL is led to the next item by a made-up start.
 */
#include "parser.h"

#include <yajl/yajl_parse.h>

#include "base/text.h"
#include "mend.h"

#define HEADER_KEY(name, key) key,
const char *const header_keys[HEADER_COUNT] = {HEADERS(HEADER_KEY)};

#define BEFORE_LIST "{\"traceEvents\":"

/* How many objects and lists are open. */
enum { IN_TRACE = 1, IN_LIST, IN_EVENT, IN_ARGUMENTS, KEY_SLOTS = 512 };

enum stage { STAGE_BEFORE, STAGE_PARSING, STAGE_LOST, STAGE_DONE };

struct parser {
    void (*take)(void *context, const struct record *record);
    void *context;
    json_t *headers[HEADER_COUNT];
    struct flaws flaws;
    uint8_t slots[2][KEY_SLOTS]; /* of an event's keys and of its arguments': each a field plus 1 */

    struct buffer window;
    int64_t window_at; /* in the whole text */
    size_t item_at;    /* these two are in the window */
    size_t fed;
    enum stage stage;
    bool is_bare_list;

    yajl_handle yajl;
    const char *text; /* that YAJL is in: the window, a mended event, or a made-up start */
    size_t chunk_at;  /* in that */
    int depth;
    bool is_in_list;
    bool is_in_arguments;
    enum header header; /* whose value comes; or HEADER_COUNT */
    enum field field;   /* likewise; or FIELDS */
    size_t list_at;     /* of the field's value */
    struct record record;
    int64_t records;
};

static size_t slot_of(const unsigned char *key, size_t size)
{
    return (size * 31 + (size_t)key[0] * 7 + (size_t)key[size / 2] * 3 + key[size - 1]) % KEY_SLOTS;
}

static enum field field_named(const uint8_t *slots, const unsigned char *key, size_t size)
{
    for (size_t slot = size ? slot_of(key, size) : 0; slots[slot]; slot = (slot + 1) % KEY_SLOTS) {
        const char *known = field_keys[slots[slot] - 1];
        if (strlen(known) == size && !memcmp(known, key, size))
            return slots[slot] - 1U;
    }
    return FIELDS;
}

/* Just past the token that YAJL has found. */
static size_t position(const struct parser *parser)
{
    return parser->chunk_at + yajl_get_bytes_consumed(parser->yajl);
}

static void begin_item(struct parser *parser, size_t at)
{
    if (parser->text == parser->window.at)
        parser->item_at = at;
}

static int field_depth(const struct parser *parser)
{
    return parser->is_in_arguments ? IN_ARGUMENTS : IN_EVENT;
}

/* The text runs from the colon. */
static void keep_header(struct parser *parser, const char *text, const char *end)
{
    const char *colon = memchr(text, ':', (size_t)(end - text));
    struct buffer mended = {0};
    struct buffer valid = {0};
    if (!colon || parser->header == HEADER_COUNT || parser->header == HEADER_EVENTS)
        return;
    json_add_mended(&mended, colon + 1, end);
    text_add_valid(&valid, buffer_text(&mended));
    json_decref(parser->headers[parser->header]);
    parser->headers[parser->header] = json_loads(buffer_text(&valid), JSON_DECODE_ANY, NULL);
    parser->header = HEADER_COUNT;
    buffer_free(&mended);
    buffer_free(&valid);
}

static void end_header(struct parser *parser)
{
    if (parser->text == parser->window.at)
        keep_header(parser, parser->text + parser->item_at, parser->text + position(parser));
}

static int on_key(void *context, const unsigned char *key, size_t size)
{
    struct parser *parser = context;
    if (parser->is_in_list && parser->depth == field_depth(parser)) {
        parser->field = field_named(parser->slots[parser->is_in_arguments], key, size);
    } else if (parser->depth == IN_TRACE) {
        parser->header = 0;
        while (parser->header < HEADER_COUNT &&
               (strlen(header_keys[parser->header]) != size ||
                memcmp(header_keys[parser->header], key, size) != 0))
            parser->header++;
        begin_item(parser, position(parser));
    }
    return true;
}

static int on_text(void *context, const unsigned char *text, size_t size)
{
    struct parser *parser = context;
    if (parser->field != FIELDS && parser->depth == field_depth(parser))
        record_set(&parser->record, parser->field, text, size);
    else if (parser->depth == IN_TRACE)
        end_header(parser);
    return true;
}

static int on_number(void *context, const char *text, size_t size)
{
    return on_text(context, (const unsigned char *)text, size);
}

static int on_object(void *context)
{
    struct parser *parser = context;
    parser->depth++;
    if (parser->is_in_list && parser->depth == IN_EVENT) {
        parser->record.present = 0;
        parser->record.texts.count = 0;
        begin_item(parser, position(parser) - 1);
    }
    if (parser->depth == IN_ARGUMENTS && parser->field == FIELD_ARGUMENTS)
        parser->is_in_arguments = true;
    if (parser->depth <= field_depth(parser) + 1)
        parser->field = FIELDS;
    return parser->depth <= DEEPEST_JSON;
}

static int on_object_end(void *context)
{
    struct parser *parser = context;
    parser->depth--;
    if (parser->depth < field_depth(parser)) {
        parser->is_in_arguments = false;
        parser->field = FIELDS;
    }
    if (parser->is_in_list && parser->depth == IN_LIST) {
        parser->take(parser->context, &parser->record);
        parser->records++;
        begin_item(parser, position(parser));
    } else if (parser->depth == IN_TRACE) {
        end_header(parser);
    } else if (!parser->depth) {
        parser->stage = STAGE_DONE;
    }
    return parser->depth > 0;
}

static int on_list(void *context)
{
    struct parser *parser = context;
    if (parser->depth == IN_TRACE && parser->header == HEADER_EVENTS)
        parser->flaws.has_list = parser->is_in_list = true;
    else if (parser->field != FIELDS && parser->depth == field_depth(parser))
        parser->list_at =
            position(parser) - 1 - (parser->text == parser->window.at ? parser->item_at : 0);
    return ++parser->depth <= DEEPEST_JSON;
}

static int on_list_end(void *context)
{
    struct parser *parser = context;
    parser->depth--;
    if (parser->field != FIELDS && parser->depth == field_depth(parser)) {
        size_t at = parser->list_at + (parser->text == parser->window.at ? parser->item_at : 0);
        record_set(&parser->record, parser->field, parser->text + at, position(parser) - at);
    } else if (parser->depth == IN_TRACE) {
        end_header(parser);
        parser->is_in_list = false;
        parser->stage = parser->is_bare_list ? STAGE_DONE : parser->stage;
    }
    return parser->stage != STAGE_DONE;
}

static bool parse(struct parser *parser, const char *text, size_t from, size_t to)
{
    parser->text = text;
    parser->chunk_at = from;
    return yajl_parse(parser->yajl, (const unsigned char *)text + from, to - from) ==
           yajl_status_ok;
}

static void restart(struct parser *parser, const char *start)
{
    static const yajl_callbacks callbacks = {.yajl_number = on_number,
                                             .yajl_string = on_text,
                                             .yajl_start_map = on_object,
                                             .yajl_map_key = on_key,
                                             .yajl_end_map = on_object_end,
                                             .yajl_start_array = on_list,
                                             .yajl_end_array = on_list_end};
    if (parser->yajl)
        yajl_free(parser->yajl);
    parser->yajl = yajl_alloc(&callbacks, NULL, parser);
    yajl_config(parser->yajl, yajl_dont_validate_strings, 1);
    parser->depth = 0;
    parser->is_in_list = parser->is_in_arguments = false;
    parser->header = HEADER_COUNT;
    parser->field = FIELDS;
    parser->stage = STAGE_PARSING;
    parse(parser, start, 0, strlen(start));
}

static void mend_event(struct parser *parser, const char *text, const char *end)
{
    struct buffer mended = {0};
    struct flaws *flaws = &parser->flaws;
    int64_t before = parser->records;
    const char *rest = json_add_mended(&mended, text, end);
    /* Anything else is damage, which may have joined the parts of two events. */
    bool is_one_event =
        rest + strspn(rest, ", \t\r\n") >= end && !memchr(text, '\0', (size_t)(end - text));
    restart(parser, BEFORE_LIST "[");
    if (is_one_event)
        parse(parser, buffer_text(&mended), 0, mended.count);
    flaws->mended += parser->records > before;
    if (parser->records == before) {
        flaws->skipped_bytes += end - text;
        if (flaws->skipped++ < (int64_t)LENGTH(flaws->skipped_at))
            flaws->skipped_at[flaws->skipped - 1] = parser->window_at + (text - parser->window.at);
    }
    buffer_free(&mended);
}

/* Goes on at the next item, if the window has that. */
static void resume(struct parser *parser)
{
    const char *item = parser->window.at + parser->item_at;
    const char *end = parser->window.at + parser->window.count;
    bool is_in_list = parser->is_in_list;
    bool is_in_event = is_in_list && parser->depth >= IN_EVENT;
    const char *next = is_in_list ? json_next_event(item + is_in_event, end)
                                  : json_next_key(item, end, header_keys, HEADER_COUNT);
    if (!is_in_list)
        keep_header(parser, item, next ? next : end);
    if (!next)
        return;
    /* Between two events, anything but commas is the remains of one. */
    const char *text = item + strspn(item, ", \t\r\n");
    if (is_in_list && text < next)
        mend_event(parser, text, next);
    restart(parser, is_in_list ? BEFORE_LIST "[" : "{");
    parser->fed = parser->item_at = (size_t)(next - parser->window.at);
}

static void begin(struct parser *parser)
{
    const char *first = text_skip_spaces(parser->window.at);
    parser->fed = parser->item_at = (size_t)(first - parser->window.at);
    parser->is_bare_list = *first == '[';
    if (parser->fed < parser->window.count)
        restart(parser, parser->is_bare_list ? BEFORE_LIST : "");
}

/* Chrome's format lets a bare list go without its bracket. */
static void finish(struct parser *parser)
{
    const char *rest = buffer_text(&parser->window) + parser->item_at;
    if (parser->is_in_list && !(parser->is_bare_list && !rest[strspn(rest, ", \t\r\n]")]))
        parser->flaws.ends_at = parser->window_at + (int64_t)parser->item_at;
}

static void slide_window(struct parser *parser, const struct buffer *block)
{
    struct buffer *window = &parser->window;
    if (parser->item_at)
        memmove(window->at, window->at + parser->item_at, window->count - parser->item_at);
    window->count -= parser->item_at;
    parser->window_at += (int64_t)parser->item_at;
    parser->fed -= parser->item_at;
    parser->item_at = 0;
    buffer_add_bytes(window, block->at, block->count);
}

bool parser_feed(struct parser *parser, const struct buffer *block, struct error *error)
{
    if (!block->count)
        finish(parser);
    if (!block->count || parser->stage == STAGE_DONE)
        return true;
    slide_window(parser, block);
    if (parser->stage == STAGE_BEFORE)
        begin(parser);
    if (parser->stage == STAGE_LOST)
        resume(parser);
    while (parser->stage == STAGE_PARSING &&
           !parse(parser, parser->window.at, parser->fed, parser->window.count) &&
           parser->stage != STAGE_DONE) {
        if (parser->depth > DEEPEST_JSON)
            return error_failed(error, "its JSON nests more than %d deep, which is the limit",
                                DEEPEST_JSON);
        parser->stage = STAGE_LOST;
        resume(parser);
    }
    parser->fed = parser->window.count;
    return parser->stage == STAGE_DONE ||
           parser->window.count - parser->item_at <= LONGEST_ITEM_BYTES ||
           error_failed(error,
                        "the event or value at byte %s is longer than %s, which is the limit",
                        number_count(parser->window_at + (int64_t)parser->item_at).text,
                        number_bytes(LONGEST_ITEM_BYTES).text);
}

struct parser *parser_new(void (*take)(void *context, const struct record *record), void *context)
{
    struct parser *parser = memory_zeroed(1, sizeof *parser);
    parser->take = take;
    parser->context = context;
    for (enum field field = 0; field < FIELDS; field++) {
        uint8_t *slots = parser->slots[field > FIELD_ARGUMENTS];
        size_t slot = slot_of((const unsigned char *)field_keys[field], strlen(field_keys[field]));
        while (slots[slot])
            slot = (slot + 1) % KEY_SLOTS;
        slots[slot] = (uint8_t)(field + 1);
    }
    return parser;
}

void parser_free(struct parser *parser)
{
    if (parser->yajl)
        yajl_free(parser->yajl);
    for (size_t i = 0; i < HEADER_COUNT; i++)
        json_decref(parser->headers[i]);
    buffer_free(&parser->window);
    buffer_free(&parser->record.texts);
    free(parser);
}

json_t *parser_header(const struct parser *parser, enum header header)
{
    return parser->headers[header];
}

const struct flaws *parser_flaws(const struct parser *parser)
{
    return &parser->flaws;
}
