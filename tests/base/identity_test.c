#include "base/identity.h"

#include "base/file.h"
#include "support/inspect.h"

/* Whether two files have one id: both zeros, but that the second may have a 1 at `changed_at`. */
static bool have_one_id(size_t size, size_t other_size, size_t changed_at)
{
    struct identity first = {0};
    struct identity second = {0};
    struct error error;
    char *bytes = memory_zeroed(MAX(size, other_size) + 1, 1);
    require(file_write("first", bytes, size, &error));
    bytes[changed_at] = 1;
    require(file_write("second", bytes, other_size, &error));
    free(bytes);
    require(identity_read(&first, "first", &error) && identity_read(&second, "second", &error));
    require_equal(first.size, size);
    return !strcmp(first.content, second.content);
}

TEST(copy_of_a_file_has_the_same_id)
{
    require(have_one_id(100000, 100000, 100000));
}

TEST(small_file_is_known_by_every_byte)
{
    require(!have_one_id(200000, 200000, 123457));
}

TEST(large_file_is_known_by_its_size_and_both_of_its_ends)
{
    enum { SIZE = 9000000 };
    require(!have_one_id(SIZE, SIZE + 1, SIZE + 1));
    require(!have_one_id(SIZE, SIZE, 0));
    require(!have_one_id(SIZE, SIZE, SIZE - 1));
}

TEST(missing_file_has_no_identity)
{
    struct identity identity;
    struct error error;
    require(!identity_read(&identity, "missing", &error));
    assert_contains(error.message, "cannot read missing");
}
