/*
 * TEST(name) { ... } is a Check test that registers itself. Each runs in its own process, in an
 * empty working folder that is also its HOME, with a UTF-8 locale and no nsys.
 */
#pragma once

#include <check.h>
#include <stdbool.h>
#include <stdint.h>

void test_register(const char *file, const TTest *test, const char *needs);

/* A test is skipped, and says so, where the environment variable `needs` is not set. */
#define TEST_NEEDING(name, needs)                                  \
    static void name##_body(void);                                 \
    START_TEST(name)                                               \
    {                                                              \
        name##_body();                                             \
    }                                                              \
    END_TEST                                                       \
    __attribute__((constructor)) static void name##_register(void) \
    {                                                              \
        test_register(__FILE__, name, needs);                      \
    }                                                              \
    static void name##_body(void)

#define TEST(name) TEST_NEEDING(name, NULL)
#define CORPUS_TEST(name) TEST_NEEDING(name, "NSYSCOPE_CORPUS")

/* The path of a corpus export, named without its suffix. Valid until the next call. */
const char *corpus_path(const char *name);

/* The names of all of them, and a NULL. */
extern const char *const corpus_names[];

void test_assert_contains(const char *file, int line, const char *text, const char *part,
                          bool wanted);

#define assert_contains(text, part) test_assert_contains(__FILE__, __LINE__, text, part, true)
#define assert_lacks(text, part) test_assert_contains(__FILE__, __LINE__, text, part, false)

/* Seeded random numbers, from `low` to `high` with both included. */
struct random {
    unsigned short state[3];
};

struct random random_seeded(unsigned seed);
int64_t random_between(struct random *random, int64_t low, int64_t high);
