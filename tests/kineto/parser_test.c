/* From bytes to records: exact numbers, invalid JSON, limits, and blocks that end anywhere. */
#include "kineto/parser.h"

#include <zlib.h>

#include "support/inspect.h"
#include "traces.h"

TEST(a_time_is_exact_in_every_form_that_was_written)
{
    static const struct {
        const char *text;
        int64_t ns;
    } times[] = {{"1712195495519689.047", 1712195495519689047},
                 {"1694128201435418", 1694128201435418000},
                 {"4458676522690.65", 4458676522690650},
                 {"0.0004", 0},
                 {"0.0005", 1},
                 {"2.", 2000},
                 {"-1.5", -1500},
                 {"1.7121954955196891e15", 1712195495519689100},
                 {"5E-1", 500},
                 {"7e-300", 0}};
    static const char *const others[] = {"", "-", ".5", "1e", "1.2.3", "N/A", "0x10", "1e16", "1 "};
    int64_t ns = 0;
    for (size_t i = 0; i < LENGTH(times); i++) {
        require(decimal_parse(times[i].text, 3, &ns));
        require_equal(ns, times[i].ns);
    }
    for (size_t i = 0; i < LENGTH(others); i++)
        ck_assert_msg(!decimal_parse(others[i], 3, &ns), "%s", others[i]);
}

static void list_record(void *out, const struct record *record)
{
    buffer_format(out, "%s%s%s|", record_text(record, FIELD_NAME), record_text(record, FIELD_GRID),
                  record_text(record, FIELD_BYTES));
}

/* The records of a text that is fed in blocks of that size, and then what was found wrong. */
static const char *parsed(const char *text, size_t block_size)
{
    struct buffer out = {0};
    struct error error;
    struct parser *parser = parser_new(list_record, &out);
    for (size_t at = 0, length = strlen(text), size = 1; size; at += size) {
        size = MIN(block_size, length - at);
        struct buffer block = {0};
        buffer_add_bytes(&block, text + at, size);
        require(parser_feed(parser, &block, &error));
        buffer_free(&block);
    }
    const struct flaws *flaws = parser_flaws(parser);
    buffer_format(&out, " %d mended, %d skipped%s, base %d", (int)flaws->mended,
                  (int)flaws->skipped, flaws->ends_at ? ", truncated" : "",
                  (int)json_integer_value(parser_header(parser, HEADER_BASE_TIME)));
    parser_free(parser);
    return kept(buffer_take(&out));
}

#define AROUND(event)                                                                      \
    "{'traceEvents': [{'ph': 'X', 'name': 'a'},\n" event ",\n{'name': 'z', 'ph': 'i'}],\n" \
    "'baseTimeNanoseconds': 42}"

TEST(each_fault_costs_at_most_its_event_wherever_a_block_ends)
{
    static const char *const cases[][2] = {
        {AROUND("{'args': {'name': 'x', 'deep': {'bytes': 1}, 'grid': [1, 2]}, 'name': 'b'}"),
         "a|b[1, 2]|z| 0 mended, 0 skipped, base 42"},
        {AROUND("{'ph': 'X', 'name': 'f('x', 'y'): g', 'ts': 1}"),
         "a|f('x', 'y'): g|z| 1 mended, 0 skipped, base 42"},
        {AROUND("{'ph': 'X', 'name': 'tab\there'}"), "a|tab\there|z| 1 mended, 0 skipped, base 42"},
        {AROUND("{'ph': 'X', 'name': 'C:\\Users\\tom\\a.py'}"),
         "a|C:\\Users\\tom\\a.py|z| 1 mended, 0 skipped, base 42"},
        {AROUND("{'ph': 'X', 'name': 'b', 'args': {'Description': , 'rate': N/A, 'bytes': 8,}}"),
         "a|b8|z| 1 mended, 0 skipped, base 42"},
        {AROUND("{'ph': 'X', 'name' 'b' ]] 7}"), "a|z| 0 mended, 1 skipped, base 42"},
        {AROUND("{'ph': 'X', 'name': 'b', 'args': {'bytes': x}}} 'ts': 3}"),
         "a|z| 0 mended, 1 skipped, base 42"},
        {AROUND(""), "a|z| 0 mended, 0 skipped, base 42"},
        {"{'traceEvents': [{'name': 'a'}, {'name': 'b'b'}], 'baseTimeNanoseconds': 42}",
         "a|b'b| 1 mended, 0 skipped, base 42"},
        {"{'traceEvents': [{'name': 'a'},], 'baseTimeNanoseconds': 42}",
         "a| 0 mended, 0 skipped, base 42"},
        {"\xef\xbb\xbf {'INFO': ['a 'b'\n'], 'baseTimeNanoseconds': 42, 'traceEvents': [{'name': "
         "'a'}]}",
         "a| 0 mended, 0 skipped, base 42"},
        {"{'traceEvents': [{'name': 'a'}, {'name': 'b",
         "a| 0 mended, 0 skipped, truncated, base 0"},
        {"[{'name': 'a'}, {'name': 'b'},\n", "a|b| 0 mended, 0 skipped, base 0"}};
    for (size_t i = 0; i < LENGTH(cases); i++)
        for (size_t block_size = 4; block_size < 200; block_size += 1 + block_size / 40)
            ck_assert_msg(!strcmp(parsed(quoted(cases[i][0]), block_size), quoted(cases[i][1])),
                          "case %zu in blocks of %zu: %s", i, block_size,
                          parsed(quoted(cases[i][0]), block_size));
}

static void write_packed(const char *path, const char *text)
{
    gzFile file = gzopen(path, "wb");
    require(gzputs(file, text) > 0 && gzclose(file) == Z_OK);
}

TEST(what_was_skipped_or_is_missing_is_said_with_its_place)
{
    write_trace("t.json", "", LAUNCH(1, 1, "k", 5, 1, "") "{'ph': 'X', 'name' 7 ]]},\n");
    assert_contains(text_of_notes(json_of("info", "t.json")), "1 event skipped for invalid JSON");
    const char *text = text_of_file("t.json");
    ptrdiff_t place = strstr(text, quoted("{'ph': 'X', 'name' 7")) - text;
    assert_contains(text_of_notes(json_of("info", "t.json")),
                    short_text_of("at byte %td", place).text);
    write_packed("killed.json.tmp", quoted("{'traceEvents': [" LAUNCH(1, 1, "k", 5, 1, "") "{'ph"));
    json_t *info = json_of("info", "killed.json.tmp");
    require_equal(integer_at(json_object_get(info, "counts"), "kernel"), 1);
    assert_contains(text_of_notes(info), "truncated");
    assert_contains(line_with(run_program("doctor", "killed.json.tmp").out, "truncated"), "error");
    run_well("export", "trace", "killed.json.tmp", "-o", "cut.json");
    assert_contains(text_of_notes(json_of("diagnose", "cut.json")),
                    "not diagnosed: a file is truncated");
}

TEST(json_that_is_no_trace_or_is_past_a_limit_is_refused)
{
    static const char *const cases[][2] = {
        {"{'loss': 0.3}", "JSON, but no PyTorch trace"},
        {"[1, 2]", "JSON, but no PyTorch trace"},
        {"{'deviceProperties': [", "no list of traceEvents"},
        {"{'traceEvents': [{'ph': 'X', 'cat': 'blink', 'ts': 1, 'dur': 1}]}", "1 of blink"}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        const char *path = kept(memory_format("%zu.json.gz", i));
        write_packed(path, quoted(cases[i][0]));
        assert_contains(complaint_of(3, "info", path), cases[i][1]);
    }
    struct buffer text = buffer_of("{\"traceEvents\": [{\"args\": ");
    for (int i = 0; i < DEEPEST_JSON; i++)
        buffer_add(&text, "[");
    write_text_file("deep.json", text.at);
    assert_contains(complaint_of(3, "info", "deep.json"), "nests more than 64");
    buffer_cut(&text, strlen("{\"traceEvents\": [{\"args\": "));
    buffer_format(&text, "\"%*s", 18000000, "");
    write_packed("long.json.gz", text.at);
    assert_contains(complaint_of(3, "info", "long.json.gz"), "longer than 16.0 MB");
    buffer_free(&text);
}
