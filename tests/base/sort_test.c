#include "base/sort.h"

#include "support/inspect.h"

TEST(sorting_by_key_is_ascending_and_stable_for_any_keys)
{
    static const int64_t spreads[] = {3, 1000, INT64_C(1) << 40};
    for (unsigned seed = 0; seed < 60; seed++) {
        struct random random = random_seeded(seed);
        vec_keyed items = {0};
        vec_i64 keys = {0};
        for (uint32_t i = 0; i < (seed < 56 ? seed * seed : 20000); i++) {
            int64_t key = random_between(&random, -spreads[seed % 3], spreads[seed % 3]);
            vec_push(&keys, seed % 5 || i > 1 ? key : i ? INT64_MIN : INT64_MAX);
            vec_push(&items, (struct keyed){*vec_last(&keys), i});
        }
        sort_keyed(items.at, items.count);
        for (size_t i = 0; i < items.count; i++) {
            require_equal(items.at[i].key, keys.at[items.at[i].item]);
            require(!i || items.at[i - 1].key < items.at[i].key ||
                    (items.at[i - 1].key == items.at[i].key &&
                     items.at[i - 1].item < items.at[i].item));
        }
        vec_free(&items);
        vec_free(&keys);
    }
}

TEST(texts_are_placed_as_strcmp_would_order_them)
{
    struct random random = random_seeded(1);
    struct interner texts = {0};
    for (int i = 0; i < 500; i++) {
        char text[40] = "";
        for (int64_t at = 0, length = random_between(&random, 0, 30); at < length; at++)
            text[at] = "ab\xe9"[random_between(&random, 0, at < 13 ? i % 2 : 2)];
        intern_text(&texts, text);
    }
    vec_u32 places = sort_places_of_texts(&texts);
    for (uint32_t id = 0; id < intern_count(&texts); id++) {
        uint32_t before = 0;
        for (uint32_t other = 0; other < intern_count(&texts); other++)
            before += strcmp(intern_key(&texts, other), intern_key(&texts, id)) < 0;
        require_equal(places.at[id], before);
    }
    vec_free(&places);
    intern_free(&texts);
}

TEST(equal_texts_share_a_place)
{
    static const char *const words[] = {"a long name", "b", "a long name", "a long", "b", ""};
    static const uint32_t right[] = {2, 4, 2, 1, 4, 0};
    struct interner texts = {0};
    for (size_t i = 0; i < LENGTH(words); i++)
        intern_append(&texts, words[i], strlen(words[i]));
    vec_u32 places = sort_places_of_texts(&texts);
    ck_assert_mem_eq(places.at, right, sizeof right);
    vec_free(&places);
    intern_free(&texts);
}

TEST(a_vector_is_sorted_by_an_expression_and_equal_keys_keep_their_order)
{
    static const int64_t given[] = {3, 15, 42, 27, 11, 20};
    static const int64_t by_tens[] = {3, 15, 11, 27, 20, 42};
    vec_i64 numbers = {0};
    vec_append(&numbers, given, LENGTH(given));
    vec_sort_by(number, &numbers, *number / 10);
    ck_assert_mem_eq(numbers.at, by_tens, sizeof by_tens);
    vec_free(&numbers);
}
