#include "base/text.h"
#include "session/folder.h"

TEST(a_handoff_has_the_hardware_and_each_bookmark_with_figures_and_a_picture)
{
    session_write_sample();
    run_well("bookmark", "add", "first", SAMPLE, "--trim", "1.02", "1.06", "--gpu", "0");
    const char *page = output_of("handoff", SESSION);
    assert_contains(page, "# run.sqlite\n");
    assert_contains(line_with(page, "Hardware"), "2 × Model T");
    assert_contains(line_with(page, "In the range"), "40.0 ms · 3 GPU operations · GPU 0 busy 55%");
    const char *slow = strstr(page, "## slow\n\n> look here\n");
    assert_contains(slow, "launched 4 kernels, GPU busy 37.0 ms");
    assert_contains(line_with(strstr(slow, "```text"), "compute 7"), "wgrad");
    assert_lacks(output_of("handoff", SESSION, "--bookmark", "first"), "## slow");
}

TEST(the_command_in_a_handoff_opens_its_bookmark)
{
    const char *name = "it's $(slow) `here`";
    vec_text words = {0};
    sample_write(SAMPLE);
    run_well("bookmark", "add", name, SAMPLE, "--iteration", "2", "--session", "our notes");
    ck_assert(text_split(line_with(output_of("handoff", "our notes"), "--bookmark"), &words));
    ck_assert_uint_eq(words.count, 4);
    ck_assert_str_eq(words.at[3], name);
    const char *screen = output_of("render", words.at[1], words.at[2], words.at[3]);
    assert_contains(line_with(screen, SAMPLE), "step 2 · ");
    vec_text_free(&words);
}

/* A block ends only at a line that is its own fence. */
static const char *outside_code_blocks(const char *page)
{
    struct buffer prose = {0};
    size_t fence = 0;
    char *rest = kept(memory_text(page));
    for (const char *line = NULL; (line = strsep(&rest, "\n"));) {
        const char *start = line + strspn(line, " ");
        size_t ticks = strspn(start, "`");
        if (ticks >= MAX(fence, 3))
            fence = fence ? 0 : ticks;
        else if (!fence)
            buffer_format(&prose, "%s\n", line);
    }
    ck_assert_uint_eq(fence, 0);
    return kept(buffer_take(&prose));
}

TEST(hostile_names_and_notes_stay_text_in_a_handoff)
{
    const char *name = "``` <img src=x> [a](b)";
    struct fixture fixture;
    sample_open(&fixture, SAMPLE);
    add_range(&fixture, .name = "\n```\n<img>\033[2J", .start = SAMPLE_NS(300),
              .end = SAMPLE_NS(900));
    fixture_close(&fixture);
    setenv("NSYSCOPE_AUTHOR", "\n# eve<img>", 1);
    run_well("render", SAMPLE, "--keys", "/img Enter B selected Enter");
    run_well("bookmark", "add", name, SAMPLE, "--note",
             "one\r\n# two\n```\n![a](b)\033]0;title\a\xFF");
    const char *page = output_of("handoff", SAMPLE);
    const char *prose = outside_code_blocks(page);
    ck_assert_ptr_null(strpbrk(page, "\033\a\r\xFF"));
    assert_contains(prose, "> \\# two");
    assert_contains(prose, "**Selected**");
    assert_lacks(prose, "<img");
    assert_lacks(prose, "[a](b)");
    assert_lacks(prose, "\n# eve");
    assert_lacks(prose, "```");
}

TEST(the_figures_of_the_whole_profile_do_not_change_with_the_bookmark_asked_for)
{
    sample_write(SAMPLE);
    run_well("bookmark", "add", "one", SAMPLE, "--iteration", "1", "--filter", "gemm");
    /* Four kernels in each step, a copy and a memset. */
    assert_contains(line_with(output_of("handoff", SAMPLE, "--bookmark", "one"), "Captured"),
                    "14 GPU operations");
}

TEST(the_help_of_handoff_lists_bookmark_as_its_only_scope_flag)
{
    const char *help = output_of("handoff", "--help");
    assert_contains(help, "--bookmark");
    assert_lacks(help, "--named-filter");
    assert_lacks(help, "--trim");
}
