#include "result/print.h"

#include <jansson.h>

#include "support/inspect.h"

static const struct column columns[] = {
    {.key = "rank", .type = VALUE_ID},
    {.key = "name", .title = "Name", .type = VALUE_TEXT},
    {.key = "time_ns", .title = "Time", .type = VALUE_DURATION},
    {.key = "share", .title = "Share", .type = VALUE_SHARE},
};

static void add_rows(struct result *result, const char *name)
{
    result_set_columns(result, columns, LENGTH(columns));
    result_add_row(
        result,
        (struct value[]){value_of(0), value_of_text(name), value_of(1500), value_of_share(1, 4)},
        NULL);
    result_add_row(result,
                   (struct value[]){value_of(1), value_of_text("x"), UNKNOWN, value_of_share(1, 0)},
                   NULL);
}

/* Frees the result. */
static void add_printed(struct buffer *out, struct result *result, struct printer printer)
{
    char *text = NULL;
    size_t size = 0;
    printer.stream = open_memstream(&text, &size);
    printer_finish(&printer, result);
    fclose(printer.stream);
    buffer_add(out, text);
    free(text);
    result_free(result);
}

/* Two rows, of which the first has this name and the second unknown figures. */
static void add_sample(struct buffer *out, enum format format, const char *name)
{
    struct result result = RESULT_EMPTY;
    add_rows(&result, name);
    add_printed(out, &result, (struct printer){.format = format, .width = 40});
}

static void assert_cells(enum format format, const char *const cases[][2], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct buffer text = {0};
        add_sample(&text, format, cases[i][0]);
        assert_contains(buffer_text(&text), cases[i][1]);
        buffer_free(&text);
    }
}

TEST(table_aligns_wide_text_and_shows_a_dash_for_what_is_unknown)
{
    assert_adds("Name       Time  Share\n"
                "日本語  1.50 µs    25%\n"
                "x             –      –\n",
                add_sample, FORMAT_TABLE, "日本語");
}

TEST(table_cuts_text_to_its_width_and_cleans_it)
{
    assert_adds("Name                         Time  Share\n"
                "\\x1b[2J\\n\\xffxxxxxxxxxx…  1.50 µs    25%\n"
                "x                               –      –\n",
                add_sample, FORMAT_TABLE, "\x1b[2J\n\xffxxxxxxxxxxxxxxxxxxxxxxxx");
}

static void add_kernels(struct buffer *out, enum format format, int width)
{
    static const struct column named[] = {{.key = "name", .type = VALUE_TEXT},
                                          {"short_name", "name", VALUE_TEXT, false}};
    static const char *const rows[][2] = {
        {"ampere_sgemm_128x64_tn", "ampere_sgemm_128x64_tn"},
        {"ampere_sgemm_128x64_nn", "ampere_sgemm_128x64_nn"},
        {"void each<Fill<int>>(T)", "Fill each"},
        {"void each<Fill<long>>(T)", "Fill each"},
        {"void each<Fill<int>>(T)", "Fill each"},
        {"void each<Add<int>>(T)", "Add each"},
    };
    struct result result = RESULT_EMPTY;
    result_set_columns(&result, named, LENGTH(named));
    for (size_t i = 0; i < LENGTH(rows); i++)
        result_add_row(
            &result, (struct value[]){value_of_text(rows[i][0]), value_of_text(rows[i][1])}, NULL);
    add_printed(out, &result, (struct printer){.format = format, .width = width});
}

TEST(rows_of_different_kernels_read_differently_in_a_table_and_stay_as_they_are_in_csv)
{
    assert_adds("name\nampere_sgemm…tn\nampere_sgemm…nn\nFill<int> each\nFill<long> each\n"
                "Fill<int> each\nAdd each\n",
                add_kernels, FORMAT_TABLE, 15);
    struct buffer text = {0};
    add_kernels(&text, FORMAT_CSV, 15);
    assert_contains(text.at, "void each<Fill<long>>(T),Fill each\n");
    buffer_free(&text);
}

TEST(ascii_table_holds_only_ascii)
{
    struct result result = RESULT_EMPTY;
    add_rows(&result, "é");
    assert_adds("Name     Time  Share\n"
                "?     1.50 us    25%\n"
                "x           -      -\n",
                add_printed, &result, (struct printer){.width = 80, .ascii = true});
}

TEST(csv_has_every_column_raw_and_an_empty_cell_for_what_is_unknown)
{
    assert_adds("rank,name,time_ns,share\n0,gemm,1500,0.25\n1,x,,\n", add_sample, FORMAT_CSV,
                "gemm");
}

TEST(csv_quotes_commas_quotes_and_line_breaks)
{
    static const char *const cases[][2] = {
        {"a,b", "0,\"a,b\",1500"},
        {"say \"x\"", "0,\"say \"\"x\"\"\",1500"},
        {"a\r\nb", "0,\"a\r\nb\",1500"},
    };
    assert_cells(FORMAT_CSV, cases, LENGTH(cases));
}

TEST(csv_drives_neither_a_spreadsheet_nor_a_terminal)
{
    static const char *const cases[][2] = {
        {"=1+1", ",'=1+1,"},       {"+x", ",'+x,"},        {"-x", ",'-x,"},
        {"@x", ",'@x,"},           {"a=b", ",a=b,"},       {"\x1b[m", ",\\x1b[m,"},
        {"\xc2\x9bm", ",\\x9bm,"}, {"µ\xff", ",µ\ufffd,"},
    };
    assert_cells(FORMAT_CSV, cases, LENGTH(cases));
}

TEST(markdown_is_a_table_with_figures_to_the_right)
{
    assert_adds("| Name | Time | Share |\n|---|--:|--:|\n"
                "| my_gemm | 1.50 µs | 25% |\n| x | – | – |\n",
                add_sample, FORMAT_MARKDOWN, "my_gemm");
}

TEST(markdown_shows_markup_as_text)
{
    static const char *const cases[][2] = {
        {"a|b", "| a\\|b |"},
        {"f<T *>(&)", "| f&lt;T \\*&gt;(&amp;) |"},
        {"__init__", "| \\_\\_init\\_\\_ |"},
        {"[a](`b`)", "| \\[a\\](\\`b\\`) |"},
        {"a\nb", "| a\\\\nb |"},
    };
    assert_cells(FORMAT_MARKDOWN, cases, LENGTH(cases));
}

static void assert_json(struct buffer *text, const char *expected)
{
    json_t *got = json_loads(buffer_text(text), 0, NULL);
    json_t *wanted = json_loads(expected, 0, NULL);
    ck_assert_msg(json_equal(got, wanted), "%s", buffer_text(text));
    for (const char *c = buffer_text(text); *c; c++)
        require(*c == '\n' || (*c >= ' ' && *c <= '~'));
    json_decref(got);
    json_decref(wanted);
    buffer_free(text);
}

TEST(json_is_plain_ascii_for_any_name_and_has_null_for_what_is_unknown)
{
    struct buffer text = {0};
    add_sample(&text, FORMAT_JSON, "\"\x1b\n🚀\xff");
    assert_json(&text, "{\"version\": 1, \"notes\": [], \"rows\": ["
                       "{\"rank\": 0, \"name\": \"\\\"\\u001b\\n🚀\ufffd\", \"time_ns\": 1500,"
                       " \"share\": 0.25},"
                       "{\"rank\": 1, \"name\": \"x\", \"time_ns\": null, \"share\": null}]}");
}

static void add_without_rows(struct buffer *out, enum format format)
{
    struct result result = RESULT_EMPTY;
    result_set_columns(&result, columns, LENGTH(columns));
    result_add_field(&result, "counts", (struct column){"kernels", "Kernels", VALUE_COUNT, false},
                     value_of(1204));
    result_add_field(&result, NULL, (struct column){"gpu", "GPU", VALUE_TEXT, false}, UNKNOWN);
    result_note(&result, "no %s", "rows");
    add_printed(out, &result, (struct printer){.format = format, .width = 80});
}

TEST(fields_and_notes_are_printed_without_any_row)
{
    struct buffer text = {0};
    assert_adds("Kernels  1,204\nGPU      unknown\n\nnote: no rows\n", add_without_rows,
                FORMAT_TABLE);
    assert_adds("rank,name,time_ns,share\n", add_without_rows, FORMAT_CSV);
    add_without_rows(&text, FORMAT_MARKDOWN);
    assert_contains(buffer_text(&text), "- **Kernels**: 1,204\n- **GPU**: unknown\n");
    assert_contains(buffer_text(&text), "\n> no rows\n");
    buffer_cut(&text, 0);
    add_without_rows(&text, FORMAT_JSON);
    assert_json(&text, "{\"version\": 1, \"rows\": [], \"counts\": {\"kernels\": 1204},"
                       " \"gpu\": null, \"notes\": [\"no rows\"]}");
}

TEST(json_field_of_each_real_type_is_a_real)
{
    static const enum value_type types[] = {VALUE_SHARE,  VALUE_REAL,          VALUE_CHANGE,
                                            VALUE_TENTHS, VALUE_MEAN_DURATION, VALUE_MEGABYTES,
                                            VALUE_ANY};
    for (size_t i = 0; i < LENGTH(types); i++) {
        struct result result = RESULT_EMPTY;
        struct buffer text = {0};
        result_add_field(&result, NULL, (struct column){.key = "half", .type = types[i]},
                         (struct value){.known = true, .type = VALUE_REAL, .real = 0.5});
        add_printed(&text, &result, (struct printer){.format = FORMAT_JSON});
        assert_contains(buffer_text(&text), "\"half\": 0.5,");
        buffer_free(&text);
    }
}

TEST(table_leaves_out_a_hidden_column_of_any_type)
{
    struct result result = RESULT_EMPTY;
    struct buffer text = {0};
    result_add_column(&result, "shown", VALUE_COUNT);
    result_add_column(&result, "hidden", VALUE_ANY);
    result_hide_column(&result, "hidden");
    result_add_row(&result, (struct value[]){value_of(7), UNKNOWN}, NULL);
    add_printed(&text, &result, (struct printer){.format = FORMAT_TABLE, .width = 40});
    ck_assert_str_eq(buffer_text(&text), "shown\n    7\n");
    buffer_free(&text);
}

static bool print_row(void *printer, const struct result *result, const struct value *row)
{
    return printer_add_row(printer, result, row);
}

TEST(rows_printed_as_they_are_made_give_the_same_text)
{
    for (enum format format = FORMAT_CSV; format <= FORMAT_MARKDOWN; format++) {
        char *text = NULL;
        size_t size = 0;
        struct printer printer = {.stream = open_memstream(&text, &size), .format = format};
        struct result result = RESULT_EMPTY;
        result.sink = print_row;
        result.sink_context = &printer;
        add_rows(&result, "gemm");
        require_equal(result.cells.count, 0);
        printer_finish(&printer, &result);
        fclose(printer.stream);
        assert_adds(text, add_sample, format, "gemm");
        free(text);
        result_free(&result);
    }
}

TEST(rows_past_the_limit_are_counted_and_not_kept)
{
    char name[] = "gemm";
    struct result result = RESULT_EMPTY;
    result.limit = 1;
    add_rows(&result, name);
    memset(name, 0, sizeof name);
    require_equal(result.row_count, 1);
    require_equal(result.rows_left_out, 1);
    ck_assert_str_eq(result_value(&result, 0, "name").text, "gemm");
    require(!result_value(&result, 0, "missing").known);
    result_free(&result);
}
