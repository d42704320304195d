#include "base/document.h"

#include "base/file.h"
#include "support/inspect.h"

static enum document_status read_text(const char *text, json_t **document, struct error *error)
{
    require(file_write("config.json", text, strlen(text), error));
    return document_read("config.json", 2, document, error);
}

TEST(document_is_told_to_be_missing_damaged_or_newer)
{
    static const struct {
        const char *text;
        enum document_status status;
        const char *message;
    } cases[] = {
        {"{\"version\": 2}", DOCUMENT_READ, ""},
        {"\xEF\xBB\xBF{}", DOCUMENT_READ, ""},
        {"{\"version\": 3}", DOCUMENT_NEWER, "format version 3"},
        {"", DOCUMENT_DAMAGED, "not valid JSON"},
        {"{\n\"a\": }", DOCUMENT_DAMAGED, "config.json:2:"},
        {"[]", DOCUMENT_DAMAGED, "not a JSON object"},
        {"{\"version\": 1.5}", DOCUMENT_DAMAGED, "whole \"version\""},
    };
    json_t *document = NULL;
    struct error error = {0};
    require_equal(document_read("config.json", 2, &document, &error), DOCUMENT_MISSING);
    for (size_t i = 0; i < LENGTH(cases); i++) {
        require_equal(read_text(cases[i].text, &document, &error), cases[i].status);
        require_equal(document == NULL, cases[i].status == DOCUMENT_DAMAGED);
        assert_contains(error.message, cases[i].message);
        json_decref(document);
    }
}

TEST(changed_document_keeps_its_unknown_keys)
{
    json_t *document = NULL;
    struct error error;
    struct buffer text = {0};
    read_text("{\"future\": true, \"lanes\": 5}", &document, &error);
    json_object_set_new(document_member(document, "lanes"), "name", document_text("a\xff"));
    require(document_write("config.json", document, &error));
    require(file_read("config.json", 1000, &text, &error));
    assert_buffer(&text,
                  "{\n  \"future\": true,\n  \"lanes\": {\n    \"name\": \"a\ufffd\"\n  }\n}\n");
    json_decref(document);
}

TEST(whole_number_may_be_typed_as_a_real_or_a_string)
{
    json_t *document = json_loads("{\"a\": 5, \"b\": 5.0, \"c\": \"5\","
                                  " \"d\": 5.5, \"e\": 1e300, \"f\": true}",
                                  0, NULL);
    for (char key[] = "a"; *key <= 'g'; ++*key) {
        int64_t value = -1;
        require_equal(document_get_integer(document, key, &value), *key <= 'c');
        require_equal(value, *key <= 'c' ? 5 : -1);
    }
    ck_assert_str_eq(document_get_text(document, "a", "otherwise"), "otherwise");
    json_decref(document);
}
