/* What every screen must hold to, whatever the profile, the zoom and the size. */
#include <locale.h>
#include <regex.h>
#include <wchar.h>

#include "tui/driver.h"

static const char *const tours[] = {
    "",
    "Tab Tab f d Enter",
    "Tab t Right Right Down v s T",
    "?",
    "C",
    "/é Enter",
    ":info Enter",
    "S-Down Up Up Tab Tab Enter y",
    "0 v v U P Down H",
    "x",
    "b",
};

static void write_hostile_names(void)
{
    static const char *const names[] = {
        "\033[2J\033]0;title\a",
        "two\nlines\tand\ra tab",
        "行列の積を計算するとても長い名前の範囲",
        "🚀 launch 🎉",
        "bad \xff\xc3 \xe2\x82 bytes",
        "e\xcc\x81\xcc\x82\xcc\x83\xcc\x84 marks",
        "\xc2\x9bm",
        "%s%n%999d",
        "",
    };
    struct fixture fixture;
    fixture_open(&fixture, SAMPLE);
    for (int64_t i = 0; i < (int64_t)LENGTH(names); i++) {
        int64_t start_ns = SAMPLE_NS(i * 10);
        add_range(&fixture, .name = names[i], .start = start_ns, .end = start_ns + 9000000);
        add_mark(&fixture, .name = names[i], .start = start_ns + 5);
        add_launch(&fixture, start_ns + 1, .name = names[i], .start = start_ns + 9,
                   .end = start_ns + 8000000);
    }
    fixture_sql(&fixture, "INSERT INTO ThreadNames VALUES (%lld, 0, %lld)",
                (long long)fixture_string(&fixture, "糸\033[7m\n"),
                (long long)fixture_global_tid(FIXTURE_PID, FIXTURE_PID));
    fixture_close(&fixture);
}

/* Measured by the C library, which shares nothing with the drawing code. */
static void assert_within(const char *screen, int width, int height)
{
    int lines = 0;
    for (char *rest = kept(memory_text(screen)); rest && *rest; lines++) {
        wchar_t wide[1024];
        size_t count = mbstowcs(wide, strsep(&rest, "\n"), LENGTH(wide));
        int cells = count < LENGTH(wide) ? wcswidth(wide, count) : -1;
        if (cells < 0 || cells > width)
            ck_abort_msg("line %d takes %d cells of %d:\n%s", lines, cells, width, screen);
    }
    ck_assert_int_eq(lines, height);
}

static void assert_ascii(const char *screen)
{
    for (const char *at = screen; *at; at++)
        if (*at != '\n' && (*at < ' ' || *at > '~'))
            ck_abort_msg("byte %td is not ASCII:\n%s", at - screen, screen);
}

static void assert_tours_stay_within_the_screen(void)
{
    static const int sizes[][2] = {{120, 36}, {80, 24}, {41, 13}, {7, 5}, {1, 1}};
    ck_assert_ptr_nonnull(setlocale(LC_CTYPE, "C.UTF-8"));
    for (size_t tour = 0; tour < LENGTH(tours); tour++) {
        struct driver driver;
        driver_open(&driver, WORDS(SAMPLE));
        driver_press(&driver, tours[tour]);
        for (size_t i = 0; i < LENGTH(sizes); i++) {
            viewer_resize(&driver.viewer, sizes[i][0], sizes[i][1]);
            assert_within(driver_screen(&driver), sizes[i][0], sizes[i][1]);
        }
        driver_close(&driver);
    }
}

TEST(hostile_names_keep_every_line_within_the_width)
{
    write_hostile_names();
    assert_tours_stay_within_the_screen();
    const char *tree = output_of("render", SAMPLE, "--keys", "t T");
    assert_contains(tree, "\\x1b[2J");
    assert_contains(tree, "two\\nlines");
    assert_contains(tree, "行列の積");
}

CORPUS_TEST(recorded_edge_cases_keep_every_line_within_the_width)
{
    copy_file(corpus_path("nvtx-edge-cases"), SAMPLE);
    assert_tours_stay_within_the_screen();
}

TEST(ascii_flag_and_a_locale_without_utf8_draw_pure_ascii)
{
    write_hostile_names();
    for (size_t tour = 0; tour < LENGTH(tours); tour++)
        assert_ascii(output_of("render", SAMPLE, "--ascii", "--keys", tours[tour]));
    const char *by_flag = output_of("render", SAMPLE, "--ascii");
    setenv("LANG", "C", 1);
    ck_assert(!strcmp(output_of("render", SAMPLE), by_flag));
    assert_ascii(output_of("tree", SAMPLE));
    assert_ascii(output_of("info", SAMPLE));
}

enum { KERNELS = 300 };

static void write_scattered_kernels(struct span kernels[KERNELS], struct random *random)
{
    struct fixture fixture;
    int64_t time_ns = SAMPLE_NS(0);
    fixture_open(&fixture, SAMPLE);
    for (int i = 0; i < KERNELS; i++) {
        kernels[i].start_ns = time_ns;
        time_ns += random_between(random, 1, INT64_C(1) << random_between(random, 0, 22));
        kernels[i].end_ns = time_ns;
        time_ns += random_between(random, 0, INT64_C(1) << random_between(random, 0, 24));
        add_kernel(&fixture, .name = i % 2 ? "odd" : "even", .start = kernels[i].start_ns,
                   .end = kernels[i].end_ns);
    }
    fixture_close(&fixture);
}

static const struct cell *row_with(struct driver *driver, const char *label)
{
    const char *screen = driver_screen(driver);
    const struct cell *row = driver->screen.cells;
    assert_contains(screen, label);
    for (const char *at = strstr(screen, label); at > screen; at--)
        row += *at == '\n' ? driver->screen.width : 0;
    return row;
}

/* Marks the columns of "idle 3.00 ms" and of "‹odd ×4", the labels that may lie in idle time. */
static void find_labels(bool *is_label, const struct cell *cells, int columns)
{
    char *text = memory_zeroed((size_t)columns + 1, 1);
    regex_t label;
    regmatch_t match;
    for (int x = 0; x < columns; x++) {
        uint32_t base = cells[x].glyph.base;
        if (base == U'‹')
            base = '<';
        text[x] = (char)(base < 0x80 ? base : '?');
    }
    ck_assert(!regcomp(&label, "idle [0-9.]+ [mun?]?s|<[a-z]+( [x?][0-9]+)?", REG_EXTENDED));
    for (int x = 0; !regexec(&label, text + x, 1, &match, 0); x += match.rm_eo)
        memset(is_label + x + match.rm_so, true, (size_t)(match.rm_eo - match.rm_so));
    regfree(&label);
    free(text);
}

/* The cursor covers its column. Returns how many idle columns have a label. */
static int assert_only_idle_is_blank(struct driver *driver, const struct span kernels[KERNELS])
{
    const struct view *view = &driver->viewer.view;
    const struct cell *cells = row_with(driver, "GPU 0   ") + view->gutter;
    bool *is_label = memory_zeroed((size_t)view->viewport.columns, sizeof *is_label);
    int labelled = 0;
    find_labels(is_label, cells, view->viewport.columns);
    for (int x = 0; x < view->viewport.columns; x++) {
        if (x == viewport_column_of(&view->viewport, view->cursor.time_ns))
            continue;
        bool is_busy = false;
        for (int i = 0; i < KERNELS; i++)
            is_busy |= span_overlap(kernels[i], viewport_column(&view->viewport, x)) > 0;
        bool is_filled =
            cells[x].style.background || (cells[x].style.attributes & ATTRIBUTE_REVERSE);
        bool looks_busy = is_filled || (cells[x].glyph.base != ' ' && !is_label[x]);
        if (is_busy != looks_busy)
            ck_abort_msg("column %d is %s:\n%s", x, is_busy ? "busy and blank" : "idle and drawn",
                         driver_screen(driver));
        labelled += !is_busy && is_label[x];
    }
    free(is_label);
    return labelled;
}

TEST(only_idle_time_is_blank_at_every_zoom)
{
    struct random random = random_seeded(7);
    struct span kernels[KERNELS];
    write_scattered_kernels(kernels, &random);
    for (int ascii = 0; ascii < 2; ascii++) {
        struct driver driver;
        int labelled = 0;
        driver_open(&driver, WORDS(SAMPLE, ascii ? "--ascii" : NULL));
        for (int place = 0; place < 8; place++) {
            driver_press(&driver, "0");
            view_go_to_time(&driver.viewer.view,
                            kernels[random_between(&random, 0, KERNELS - 1)].start_ns);
            for (int zoom = 0; zoom < 26; zoom++) {
                labelled += assert_only_idle_is_blank(&driver, kernels);
                driver_press(&driver, "+");
            }
        }
        ck_assert_int_gt(labelled, 0);
        driver_close(&driver);
    }
}

enum { GPUS = 8, STREAMS = 100, BUSY_STREAM = 77 };

static void write_many_streams(void)
{
    struct fixture fixture;
    fixture_open(&fixture, SAMPLE);
    for (int gpu = 0; gpu < GPUS; gpu++)
        for (int stream = 1; stream <= STREAMS; stream++)
            add_kernel(&fixture, .name = kept(memory_format("k%d_%d_", gpu, stream)),
                       .start = SAMPLE_NS(stream), .device = gpu, .stream = stream,
                       .end = SAMPLE_NS(stream + (stream == BUSY_STREAM ? 200 : 1)));
    fixture_close(&fixture);
}

TEST(eight_gpus_with_a_hundred_streams_are_useful_at_80_by_24)
{
    struct driver driver;
    write_many_streams();
    driver_open(&driver, WORDS(SAMPLE));
    viewer_resize(&driver.viewer, 80, 24);
    const char *screen = driver_screen(&driver);
    assert_contains(line_with(screen, "compute 77"), "k0_77_");
    assert_contains(line_with(screen, "+ GPU 1 "), "k1_77_");
    assert_contains(line_with(screen, "↓"), "+ GPU ");
    assert_contains(screen, "? help");
    screen = driver_press(&driver, "T");
    assert_contains(line_with(screen, "compute 77"), "k0_77_");
    for (int gpu = 1; gpu < GPUS; gpu++)
        assert_contains(line_with(screen, short_text_of("+ GPU %d ", gpu).text),
                        short_text_of("k%d_77_", gpu).text);
    driver_close(&driver);
}

TEST(a_match_in_a_folded_stream_brings_its_lane_on_screen)
{
    write_many_streams();
    const char *screen = output_of("render", SAMPLE, "--size", "80x24", "--keys", "/k7_93_ Enter");
    assert_contains(line_with(screen, "compute 93"), "▸");
    assert_contains(screen, "GPU 7 stream 93");
}
