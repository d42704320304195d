#include "view/table_view.h"

#include "support/inspect.h"

static const struct column columns[] = {{"count", "n", VALUE_COUNT, false},
                                        {"name", "name", VALUE_TEXT, false}};

static void set_rows(struct table_view *table, const char *const *names, size_t count, bool wraps)
{
    struct result result = RESULT_EMPTY;
    result_set_columns(&result, columns, LENGTH(columns));
    result.wraps_last = wraps;
    for (size_t i = 0; i < count; i++)
        result_add_row(&result, (struct value[]){value_of((int64_t)i), value_of_text(names[i])},
                       NULL);
    table_view_set(table, &result, "rows");
}

static void require_shown(struct table_view *table, int width, int height, const char *part)
{
    struct theme theme = {0};
    struct screen screen = {0};
    struct buffer text = {0};
    screen_reset(&screen, width, height);
    struct canvas canvas = canvas_of(&screen, &theme);
    table_view_draw(table, &canvas, true);
    screen_add_text(&text, &screen, false);
    assert_contains(buffer_text(&text), part);
    buffer_free(&text);
    screen_free(&screen);
}

TEST(names_keep_their_differences_after_a_sort_and_at_another_width)
{
    static const char *const names[] = {"ampere_sgemm_128x64_tn", "ampere_sgemm_128x64_nn"};
    struct table_view table = {0};
    set_rows(&table, names, LENGTH(names), false);
    require_shown(&table, 22, 4, "0  ampere_sgemm…tn");
    table_view_sort_by_next(&table);
    require_shown(&table, 22, 4, "› 1  ampere_sgemm…nn");
    require_shown(&table, 40, 4, "› 1  ampere_sgemm_128x64_nn");
    table_view_free(&table);
}

TEST(wrapped_row_is_whole_when_it_is_current_and_a_click_on_any_of_its_lines_finds_it)
{
    static const char *const names[] = {"one two three four five", "six seven eight nine ten",
                                        "eleven twelve thirteen"};
    struct table_view table = {0};
    set_rows(&table, names, LENGTH(names), true);
    require_equal(table_view_height(&table, 22, false), 2 + 3 * 2);
    require_shown(&table, 22, 6, "nine ten");
    table_view_point(&table, 5);
    require_equal(table_view_row(&table), 1);
    table_view_step(&table, 1);
    require_shown(&table, 22, 6, "     thirteen");
    table_view_point(&table, 3);
    require_equal(table_view_row(&table), 1);
    table_view_free(&table);
}
