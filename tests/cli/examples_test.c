/* The commands that the README and the recipes show are run, in their order, by a shell. */
#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "ncu/writer.h"
#include "support/capturing.h"

/* A server is ended once it has printed its address. The builds have tests of their own. */
static const char prelude[] =
    "set -e; trap 'echo \"failed: $BASH_COMMAND\"' ERR; PATH=$HOME/bin:$PATH\n"
    "make() { :; }\n"
    "nsyscope() {\n"
    "  [ \"$1\" = serve ] || { \"$NSYSCOPE_PROGRAM\" \"$@\" >said 2>complaints && return;"
    " cat complaints; return 1; }\n"
    "  \"$NSYSCOPE_PROGRAM\" \"$@\" >said 2>&1 &\n"
    "  until grep -q http: said; do kill -0 $!; sleep 0.05; done; kill $!; wait $! || true\n"
    "}\n"
    "srun() { for task in 0 1 2 3; do SLURM_STEP_ID=0 SLURM_NTASKS=4 SLURM_PROCID=$task \"$@\"; "
    "done; }\n"
    "shows() { grep -qF -- \"$1\" said || { echo \"no '$1' in:\"; cat said; return 1; }; }\n";

static void write_script(const char *path, const char *body)
{
    write_text_file(path, kept(memory_format("#!/bin/sh\n%s\n", body)));
    ck_assert_int_eq(chmod(path, 0755), 0);
}

/* The user's program is the demo, and from its second run on the tuned one. */
static void stand_in_for_cluster(void)
{
    stand_in_for_profiler();
    run_well("demo", "-o", "first.made");
    run_well("demo", "--tuned", "-o", "later.made");
    run_well("demo", "--ranks", "4", "--steps", "12", "-o", "ranks.made");
    write_script("bin/python",
                 "[ -e has-run ] && run=later.made || run=first.made\n"
                 "[ -z \"$SLURM_PROCID\" ] || run=ranks.made/rank$SLURM_PROCID.sqlite\n"
                 "cp $run captured; : >has-run");
    struct ncu_writer writer = {0};
    struct error error;
    ncu_write_number(&writer, "gpu__time_duration.sum", 1000);
    ncu_write_launch(&writer, (struct written_launch){.name = "gemm"});
    ck_assert(ncu_write_file(&writer, "gemm.made", &error));
    write_script("bin/ncu", "[ \"$1\" != --help ] || exit\n"
                            "while [ \"$1\" != --export ]; do shift; done; cp gemm.made \"$2\"");
}

static void assert_runs(struct buffer *script, size_t least_commands)
{
    struct buffer output = {0};
    struct error error;
    int status = 0;
    size_t commands = 0;
    const char *text = buffer_text(script);
    for (const char *at = text + strlen(prelude); (at = strstr(at, "nsyscope ")); at++)
        commands++;
    ck_assert_uint_ge(commands, least_commands);
    write_text_file("script", text);
    ck_assert(
        process_run(WORDS(kept(process_find("bash")), "script"), NULL, &output, &status, &error));
    ck_assert_msg(status == 0, "%s", buffer_text(&output));
    buffer_free(&output);
    buffer_free(script);
}

static char *source_text(const char *name)
{
    const char *path = kept(memory_format("%s/%s", getenv("NSYSCOPE_SOURCE"), name));
    return kept(memory_text(text_of_file(path)));
}

TEST(the_readmes_commands_work_and_print_what_it_shows)
{
    struct buffer script = buffer_of(prelude);
    const char *block = "";
    stand_in_for_cluster();
    run_well("demo", "--steps", "3", "-o", "trace.json.gz");
    run_well("demo", "--ncu", "-o", "before.ncu-rep");
    copy_file("before.ncu-rep", "after.ncu-rep");
    /* The tour makes these by a command in its text, and by keys. */
    run_well("demo", "-o", "demo.sqlite");
    run_well("bookmark", "add", "step 12", "demo.sqlite", "--iteration", "12");
    for (char *rest = source_text("README.md"), *line = NULL; (line = strsep(&rest, "\n"));) {
        bool is_console = !strcmp(block, "console");
        if (text_starts_with(line, "```")) {
            block = line + strlen("```");
        } else if (!strcmp(block, "sh") || (is_console && text_starts_with(line, "$ "))) {
            buffer_format(&script, "%s\n", line + (is_console ? strlen("$ ") : 0));
        } else if (is_console && strcmp(line, "...") != 0) {
            buffer_add(&script, "shows ");
            buffer_add_shell_word(&script, line);
            buffer_add(&script, "\n");
        }
    }
    assert_runs(&script, 40);
}

TEST(the_recipes_commands_work)
{
    struct buffer script = buffer_of(prelude);
    bool is_in_block = false;
    stand_in_for_cluster();
    for (char *rest = source_text("man/nsyscope-recipes.7"), *line = NULL;
         (line = strsep(&rest, "\n"));) {
        is_in_block = is_in_block && strcmp(line, ".Ed") != 0;
        for (const char *at = line; is_in_block && *at; at++) {
            bool is_quote = text_starts_with(at, "\\(aq");
            buffer_add_bytes(&script, is_quote ? "'" : at, 1);
            at += is_quote ? strlen("(aq") : text_starts_with(at, "\\e");
        }
        buffer_add(&script, is_in_block ? "\n" : "");
        is_in_block = is_in_block || text_starts_with(line, ".Bd -literal");
    }
    assert_runs(&script, 20);
    assert_contains(text_of_file("comment.md"), "same");
}
