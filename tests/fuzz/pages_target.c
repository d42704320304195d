/* The page reader. An input is the bytes of an export, and libsqlite3 must agree with what is read.
 */
#include "fuzz.h"
#include "input/load.h"
#include "trace/columns.h"

#define INPUT "input.sqlite"

static bool have_same_columns(struct profile *one, struct profile *other)
{
    vec_columns first = profile_columns(one);
    vec_columns second = profile_columns(other);
    bool are_same = first.count == second.count;
    for (size_t i = 0; are_same && i < first.count; i++) {
        struct any_vec a = column_get(first.at[i]);
        struct any_vec b = column_get(second.at[i]);
        are_same = a.count == b.count &&
                   (!a.count || !memcmp(a.at, b.at, a.count * first.at[i].item_size));
    }
    vec_free(&first);
    vec_free(&second);
    return are_same;
}

void fuzz_pages(const uint8_t *bytes, size_t size)
{
    struct error error;
    struct load_options options = {.threads = 1,
                                   .memory_bytes = 1 << 30,
                                   .partial = fuzz_pick(bytes, size, 4) == 0,
                                   .window = {20000, 30000}};
    memory_before_exit(abort); /* so small a file must not pass for a lack of memory */
    fuzz_write(INPUT, bytes, size);
    profile_free(input_load(INPUT, NULL, &(struct load_options){.preview = true}, &error));
    struct profile *paged = input_load(INPUT, NULL, &options, &error);
    if (!paged) {
        fuzz_require(error.kind == ERROR_FAILED && *error.message, "a refusal has its cause");
        return;
    }
    options.forces_library = true;
    struct profile *oracle = input_load(INPUT, NULL, &options, &error);
    fuzz_require(!oracle || have_same_columns(paged, oracle), "both ways read the same");
    profile_free(oracle);
    profile_free(paged);
}
