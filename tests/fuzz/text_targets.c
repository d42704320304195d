/* What people and programs type. */
#include <stdio.h>
#include <unistd.h>

#include "base/duration.h"
#include "base/expression.h"
#include "base/file.h"
#include "fuzz.h"
#include "tui/keymap.h"

void fuzz_keymap(const uint8_t *bytes, size_t size)
{
    struct keymap keymap = {0};
    struct error error;
    fuzz_write("input", bytes, size);
    if (keymap_load(&keymap, "./input", &error))
        vec_each (binding, &keymap.bindings)
            fuzz_require(*key_label(binding->key, size % 2).text, "each key has a label");
    keymap_free(&keymap);
}

void fuzz_duration(const uint8_t *bytes, size_t size)
{
    char *text = memory_text_part((const char *)bytes, size);
    struct error error;
    int64_t ns = 0;
    int64_t again_ns = 0;
    if (duration_parse(text, size % 2 ? SECOND_NS : 0, &ns, &error)) {
        fuzz_require(ns >= -TIME_LIMIT_NS && ns <= TIME_LIMIT_NS, "a time is within the limit");
        fuzz_require(duration_parse(duration_text_exact(ns).text, 0, &again_ns, &error) &&
                         again_ns == ns,
                     "the exact text of a time reads back as that time");
        duration_text(ns);
    }
    number_parse(text, &ns);
    free(text);
}

static bool look_up(void *context, const char *name, double *value)
{
    (void)context;
    *value = (double)strlen(name) - 2;
    return *name != 'z';
}

void fuzz_expression(const uint8_t *bytes, size_t size)
{
    char *text = memory_text_part((const char *)bytes, size);
    struct error error;
    double value = 0;
    expression_evaluate(text, look_up, NULL, &value, &error);
    free(text);
}

void fuzz_mcp(const uint8_t *bytes, size_t size)
{
    /* Such a query is meant to run until its time is up. */
    char *text = memory_text_part((const char *)bytes, size);
    bool may_loop = strcasestr(text, "with");
    free(text);
    if (may_loop)
        return;
    fuzz_write("input", bytes, size);
    fuzz_require(freopen("input", "re", stdin), "the target can read its input");
    fuzz_require(fuzz_command("mcp --root root") == 0, "the server goes on to the end of input");
    fuzz_require(chdir("..") == 0, "the target can leave the root");
    file_remove_tree("root/small.sqlite.nsyscope");
}
