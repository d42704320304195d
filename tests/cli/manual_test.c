/* The manual and the completion are held to the descriptors. */
#include <ctype.h>
#include <glob.h>

#include "command/registry.h"
#include "support/program.h"
#include "tui/action.h"

static const char *source_path(const char *name)
{
    return kept(memory_format("%s/%s", getenv("NSYSCOPE_SOURCE"), name));
}

static const char *all_pages(void)
{
    struct buffer text = {0};
    glob_t pages;
    ck_assert_int_eq(glob(source_path("man/*"), 0, NULL, &pages), 0);
    for (size_t i = 0; i < pages.gl_pathc; i++)
        buffer_add(&text, text_of_file(pages.gl_pathv[i]));
    globfree(&pages);
    return kept(buffer_take(&text));
}

static bool is_in_word(char c)
{
    return isalnum((unsigned char)c) || c == '-' || c == '_';
}

static bool has_word(const char *text, const char *before, const char *word)
{
    const char *wanted = kept(memory_format("%s%s", before, word));
    for (const char *at = text; (at = strstr(at, wanted)); at++)
        if ((at == text || !is_in_word(at[-1])) && !is_in_word(at[strlen(wanted)]))
            return true;
    return false;
}

static void each_command(void (*visit)(const struct command *command, void *context), void *context)
{
    for (const struct command *const *each = registry; *each; each++)
        visit(*each, context);
}

static void add_undocumented(const struct command *command, void *missing)
{
    static const char *pages;
    pages = pages ? pages : all_pages();
    const char *space = strchr(command->name, ' ');
    const char *last = space ? space + 1 : command->name;
    if (!has_word(pages, "Cm ", command->name) && !has_word(pages, "nsyscope ", command->name) &&
        !(space && (has_word(pages, "Cm ", last) || has_word(pages, ", ", last) ||
                    has_word(pages, "| ", last))))
        buffer_format(missing, "%s\n", command->name);
    struct parameter_lists all = command_parameters(command);
    for (const struct parameter_list *list = all.lists; list->title; list++)
        for (const struct parameter *each = list->parameters; each->name; each++)
            if (parameter_is_flag(each) && !has_word(pages, "-", each->name) &&
                !has_word(pages, "--", each->name) &&
                !(each->letter && has_word(pages, "Fl ", (char[]){each->letter, '\0'})))
                buffer_format(missing, "%s --%s\n", command->name, each->name);
}

TEST(the_manual_has_every_command_and_flag)
{
    struct buffer missing = {0};
    each_command(add_undocumented, &missing);
    ck_assert_msg(!missing.count, "the manual lacks:\n%s", missing.at);
}

static void add_flags(const struct command *command, void *flags)
{
    struct parameter_lists all = command_parameters(command);
    for (const struct parameter_list *list = all.lists; list->title; list++)
        for (const struct parameter *each = list->parameters; each->name; each++)
            buffer_format(flags, " %s", each->name);
}

TEST(the_manual_has_no_flag_that_the_program_lacks)
{
    static const char mark[] = "Fl -";
    struct buffer flags = {0};
    struct buffer unknown = {0};
    /* Two that stand alone, and those of nsys and ncu. */
    buffer_add(&flags, "version complete trace sample cpuctxsw cuda-graph-trace include-blobs "
                       "include-json launch-skip duration");
    each_command(add_flags, &flags);
    const char *pages = all_pages();
    for (const char *at = pages; (at = strstr(at, mark));) {
        at += strlen(mark);
        const char *flag = kept(memory_text_part(at, strcspn(at, " =\n")));
        if (*flag && !has_word(flags.at, "", flag))
            buffer_format(&unknown, "--%s\n", flag);
    }
    ck_assert_msg(!unknown.count, "no command has:\n%s", unknown.at);
    buffer_free(&flags);
}

TEST(the_manual_has_every_action)
{
    const char *page = text_of_file(source_path("man/nsyscope-keymap.5"));
    for (const struct action_entry *entry = action_entries; entry->help; entry++)
        ck_assert_msg(!entry->name || has_word(page, "", entry->name),
                      "nsyscope-keymap(5) lacks %s", entry->name);
}

static void assert_completes(const struct command *command, void *context)
{
    (void)context;
    const char *space = strchr(command->name, ' ');
    const char *first = kept(memory_text_part(command->name, strcspn(command->name, " ")));
    struct program_outcome offered =
        space ? run_program("--complete", first, space + 1) : run_program("--complete", first);
    assert_contains(offered.out,
                    kept(memory_format("%s\t%s\n", space ? space + 1 : first, command->summary)));
}

TEST(completion_offers_every_command)
{
    each_command(assert_completes, NULL);
}

TEST(completion_offers_what_fits_and_exits_1_where_a_file_does)
{
    static const struct {
        const char *words[7];
        int status;
        const char *offered;
    } cases[] = {
        {{"--complete", "bookm"}, 1, "bookmark\n"},
        {{"--complete", "--gpu", "0", "bookm"}, 1, "bookmark\n"},
        {{"--complete", "tree", "a.sqlite", "--mer"}, 0, "--merge\t"},
        {{"--complete", "info", "--mer"}, 0, ""},
        {{"--complete", "info", "--format", "j"}, 0, "json\n"},
        {{"--complete", "info", "--format", "=", "c"}, 0, "csv\n"},
        {{"--complete", "info", "--format", "="}, 0, "table\n"},
        {{"--complete", "info", "-o", ""}, 1, ""},
        {{"--complete", "info", "--threads", ""}, 0, ""},
        {{"--complete", "decide", "ac"}, 0, "accept\n"},
        {{"--complete", "profile", "--", "python", "--"}, 1, ""},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        const char *offered = program_expect(cases[i].status, cases[i].words).out;
        if (*cases[i].offered)
            assert_contains(offered, cases[i].offered);
        else
            ck_assert_str_eq(offered, "");
    }
    assert_contains(output_of("completion", "Bash"), "complete -F");
    assert_contains(complaint_of(2, "completion", "tcsh"), "zsh");
}
