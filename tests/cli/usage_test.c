/* Help, the version, and what wrong usage is told. */
#include "base/version.h"
#include "command/registry.h"
#include "request/call.h"
#include "support/program.h"
#include "support/sample.h"

TEST(version_names_the_program_and_its_version)
{
    ck_assert_str_eq(output_of("--version"), "nsyscope " NSYSCOPE_VERSION "\n");
}

TEST(help_goes_to_standard_output_however_it_is_asked_for)
{
    struct program_outcome help = run_well("--help");
    assert_contains(help.out, "usage: nsyscope PROFILE");
    ck_assert_str_eq(help.err, "");
    ck_assert_str_eq(output_of("-h"), help.out);
    ck_assert_str_eq(output_of("help"), help.out);
}

static void assert_has_help(const struct command *command, const char *overview)
{
    const char *name = command->name;
    const char *space = strchr(name, ' ');
    const char *first = kept(memory_text_part(name, strcspn(name, " ")));
    const char *help = space ? output_of(first, space + 1, "--help") : output_of(name, "--help");
    static const char *family = "";
    if (space && !strstr(family, command->summary))
        family = output_of(first, "--help");
    if (space)
        assert_contains(family, command->summary);
    if (command->group != GROUP_UNLISTED)
        assert_contains(overview, command->summary);
    else if (!strstr(overview, kept(memory_format("\n  %s ...", first))))
        assert_contains(output_of("serve", "--help"), first);
    assert_contains(line_with(help, "usage: nsyscope"), name);
    ck_assert_str_eq(space ? output_of("help", first, space + 1) : output_of("help", name), help);

    struct parameter_lists all = command_parameters(command);
    for (const struct parameter_list *list = all.lists; list->title; list++)
        for (const struct parameter *each = list->parameters; each->name; each++)
            if (parameter_is_flag(each) && command_honours(command, each))
                assert_contains(help, kept(memory_format("--%s", each->name)));
}

TEST(every_command_has_help_that_lists_its_flags)
{
    const char *overview = output_of("--help");
    for (const struct command *const *each = registry; *each; each++)
        assert_has_help(*each, overview);
}

static void assert_fits(const char *help, size_t most_lines)
{
    size_t lines = 0;
    for (const char *line = help; *line; line += strcspn(line, "\n") + 1, lines++)
        ck_assert_msg(strcspn(line, "\n") <= 100, "too wide: %s", line);
    ck_assert_uint_le(lines, most_lines);
}

TEST(the_overview_fits_two_screens_and_leaves_variants_to_their_family)
{
    const char *overview = output_of("--help");
    assert_fits(overview, 48);
    assert_lacks(overview, "cuda_api_sum");
    assert_lacks(overview, "branches");
    assert_contains(output_of("report", "--help"), "  cuda_api_sum");
}

TEST(a_flag_without_effect_is_accepted_but_not_listed)
{
    const char *help = output_of("profile", "--help");
    assert_lacks(strstr(help, "--output") + 1, "--output");
    assert_lacks(help, "--partial");
    assert_lacks(output_of("--complete", "bookmark", "list", "--"), "--threads");
    assert_contains(output_of("--complete", "info", "--"), "--threads");
    json_t *schema = command_schema(&handoff_command, true, false);
    ck_assert(!json_object_get(json_object_get(schema, "properties"), "trim"));
    json_decref(schema);

    sample_write(SAMPLE);
    run_well("bookmark", "list", SAMPLE, "--threads", "1", "--no-cache");
    run_well("handoff", SAMPLE, "--trim", "1", "2");
}

TEST(wrong_usage_exits_2_and_names_what_is_wrong)
{
    static const struct {
        const char *words[6];
        const char *named;
    } cases[] = {
        {{"frobnicate"}, "frobnicate"},
        {{"--frobnicate"}, "--frobnicate"},
        {{"info"}, "profile"},
        {{"info", SAMPLE, "--merge"}, "--merge"},
        {{"info", SAMPLE, "--format"}, "--format"},
        {{"info", SAMPLE, "--format", "yaml"}, "markdown"},
        {{"info", SAMPLE, "--limit", "-1"}, "--limit"},
        {{"info", SAMPLE, "--gpu", "first"}, "first"},
        {{"info", SAMPLE, "--trim", "1s"}, "--trim"},
        {{"info", SAMPLE, "--trim", "1.2", "1.1"}, "--trim"},
        {{"info", SAMPLE, "--min-duration", "5parsecs"}, "5parsecs"},
        {{"tree", SAMPLE, "--depth", "deep"}, "deep"},
        {{"tree", SAMPLE, "--regex", "--filter", "(gemm"}, "(gemm"},
        {{"render", SAMPLE, "--size", "0x0"}, "--size"},
        {{"render", SAMPLE, "--size", "wide"}, "wide"},
        {{"render", SAMPLE, "--keymap", "emacs"}, "wasd"},
        {{"demo", "--steps", "0"}, "--steps"},
    };
    sample_write(SAMPLE);
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct program_outcome wrong = program_expect(2, cases[i].words);
        assert_contains(wrong.err, "nsyscope: ");
        assert_contains(wrong.err, cases[i].named);
        ck_assert_str_eq(wrong.out, "");
    }
}

TEST(flags_may_stand_anywhere_and_take_an_equals_sign)
{
    sample_write(SAMPLE);
    const char *usual = output_of("info", SAMPLE, "--gpu", "1", "--format", "csv");
    ck_assert_str_eq(output_of("--gpu", "1", "info", "--format", "csv", SAMPLE), usual);
    ck_assert_str_eq(output_of("info", SAMPLE, "--gpu=1", "--format=csv"), usual);
}

TEST(a_message_never_carries_an_escape_byte_of_a_path)
{
    const char *complaint = complaint_of(3, "info", "a\033[2Jb.sqlite");
    assert_lacks(complaint, "\033");
    assert_contains(complaint, "b.sqlite");
}

TEST(help_on_a_first_word_lists_its_commands)
{
    assert_contains(output_of("ncu", "--help"), "  roofline");
    assert_lacks(output_of("bookmark", "-h"), "roofline");
}
