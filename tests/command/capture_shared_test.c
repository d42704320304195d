/* What a session shows of a run, and what it can make another user run. */
#include "base/file.h"
#include "base/text.h"
#include "session/run.h"
#include "support/capturing.h"
#include "support/pty.h"

#define SESSION "run1.sqlite.nsyscope"

static const char *shared_line(const char *line)
{
    vec_text words = {0};
    vec_text shared = {0};
    vec_text twice = {0};
    struct buffer text = {0};
    ck_assert(text_split(line, &words));
    run_share_words(&shared, &words, true);
    run_share_words(&twice, &shared, true);
    for (size_t i = 0; i < shared.count; i++) {
        ck_assert_str_eq(twice.at[i], shared.at[i]);
        buffer_format(&text, "%s%s", i ? " " : "", shared.at[i]);
    }
    vec_text_free(&twice);
    vec_text_free(&shared);
    vec_text_free(&words);
    return kept(buffer_take(&text));
}

TEST(the_program_option_names_and_harmless_values_are_shown)
{
    static const char *const lines[] = {
        "python train.py --max-tokens 512 --lr=3e-4 --dtype bf16 --compile --config conf/a.yaml",
        "torchrun --nproc-per-node 8 /work/train.py --gpus 0,1,2 --shape 3x224x224 --seed -1",
        "python3.11 -u -m torch.distributed.run model.layers=12 --dropout 0.00001",
        "env OMP_NUM_THREADS=4 mpirun -np 4 ./a.out -O3 -- -"};
    for (size_t i = 0; i < LENGTH(lines); i++)
        ck_assert_str_eq(shared_line(lines[i]), lines[i]);
}

TEST(any_other_value_is_withheld_whatever_its_option_is_called)
{
    static const char *const lines[][2] = {
        {"a --pass hunter", "a --pass [withheld]"},
        {"a --unheard-of=hunter hunter", "a --unheard-of=[withheld] [withheld]"},
        {"a -H 'Authorization: Bearer x'", "a -H [withheld]"},
        {"a --config '{\"api_key\": 1}'", "a --config [withheld]"},
        {"a -phunter -p1234 -m hunter", "a -p[withheld] -p[withheld] -m [withheld]"},
        {"a --pin 1234 --password=true --code 493021",
         "a --pin [withheld] --password=[withheld] --code [withheld]"},
        {"a https://me:x@example.org/a.json /K7MDENG/bPxRfiCY", "a [withheld] [withheld]"},
        {"a aHVudGVy= aHVudA== --9f8e7d6c", "a [withheld] [withheld] [withheld]"},
        {"env TOKEN=x sh -c 'X=y ./a.py'", "env TOKEN=[withheld] sh -c X=[withheld]"},
        {"TOKEN=x a", "TOKEN=[withheld] [withheld]"}};
    for (size_t i = 0; i < LENGTH(lines); i++)
        ck_assert_str_eq(shared_line(lines[i][0]), lines[i][1]);
}

static void assert_nothing_shows_planted(void)
{
    run_well("diagnose", SESSION);
    const char *texts[] = {output_of("propose", "1", SESSION), output_of("handoff", SESSION),
                           output_of("review", SESSION, "--format", "json"),
                           output_of("ncu", "link", SESSION)};
    for (size_t i = 0; i < LENGTH(texts); i++) {
        assert_contains(texts[i], "512");
        assert_lacks(texts[i], "planted");
    }
}

TEST(the_whole_command_is_its_owners_alone_and_again_repeats_it)
{
    capturing_begin();
    capturing_write_program("echo \"$@\" >>arguments; cp slow.sqlite captured");
    umask(002);
    const char *said =
        run_well("profile", "--nsys", "-t cuda -e A=planted", "--", "./train", "--pass", "planted",
                 "-H", "Authorization: planted", "--developer-token=planted", "--max-tokens", "512")
            .err;
    const char *first = text_of_file("arguments");
    assert_lacks(said, "planted");
    assert_nothing_shows_planted();
    assert_contains(output_of("profile", "--again", "--dry-run", SESSION), "A=planted");
    assert_lacks(run_well("profile", "--again", SESSION).err, "planted");
    ck_assert_str_eq(text_of_file("arguments") + strlen(first), first);
    assert_lacks(text_of_file(SESSION "/run.json"), "planted");
    assert_lacks(text_of_file(SESSION "/rounds/1-after.json"), "planted");

    vec_text names = {0};
    struct error error;
    ck_assert(file_list(".local/state/nsyscope/runs", &names, &error) && names.count == 2);
    vec_each (name, &names)
        ck_assert_uint_eq(
            capturing_mode_of(kept(memory_format(".local/state/nsyscope/runs/%s", *name))), 0600);
    vec_text_free(&names);

    setenv("XDG_STATE_HOME", kept(file_full_path("colleague")), 1);
    assert_contains(complaint_of(2, "profile", "--again", SESSION), "-- COMMAND");
    assert_contains(complaint_of(2, "profile", SESSION, "--", "./train"), "--nsys 'OPTIONS'");
}

/* As version 0.1.0 did, or as somebody else may. */
static void record_by_hand(const char *command, const char *options)
{
    run_well("diagnose", "run1.sqlite");
    write_text_file(SESSION "/run.json",
                    kept(memory_format("{\"version\": 1, \"author\": \"root\", \"folder\": \"%s\", "
                                       "\"command\": [%s], \"nsys_options\": [%s]}",
                                       getenv("HOME"), command, options)));
}

static void begin_with_record(const char *command, const char *options)
{
    capturing_begin();
    copy_file("slow.sqlite", "run1.sqlite");
    record_by_hand(command, options);
}

TEST(a_whole_command_in_an_older_session_is_not_shown)
{
    const char *command = "\"./train\", \"--pass\", \"planted\", \"512\"";
    begin_with_record(command, "");
    assert_nothing_shows_planted();
    write_text_file(SESSION "/rounds/1-after.json",
                    kept(memory_format("{\"run\": {\"command\": [%s]}}", command)));
    const char *texts[] = {line_with(output_of("handoff", SESSION), "Run after"),
                           output_of("render", SESSION, "--keys", ": review Enter")};
    for (size_t i = 0; i < LENGTH(texts); i++) {
        assert_contains(texts[i], "--pass");
        assert_lacks(texts[i], "planted");
    }
}

TEST(the_log_and_the_report_are_no_more_readable_than_the_export)
{
    capturing_begin();
    run_well("profile", "--", "./train");
    ck_assert_uint_eq(capturing_mode_of("run1.profile.log"), 0600);
    umask(077);
    write_text_file("old.profile.log", "an earlier try\n");
    ck_assert_int_eq(chmod("old.profile.log", 0644), 0);
    run_well("profile", "-o", "old", "--", "./train");
    ck_assert_uint_eq(capturing_mode_of("old.sqlite"), 0600);
    ck_assert_uint_eq(capturing_mode_of("old.nsys-rep"), 0600);
    ck_assert_uint_eq(capturing_mode_of("old.profile.log"), 0600);
}

static const char *agreement_in(const char *text)
{
    const char *id = strstr(line_with(text, "--agree "), "--agree ") + strlen("--agree ");
    return kept(memory_text_part(id, strcspn(id, " \n")));
}

TEST(a_script_runs_somebody_elses_command_only_with_the_id_of_what_it_was_shown)
{
    begin_with_record("\"./train\", \"theirs\\u001b[2K\"", "");
    const char *said = complaint_of(2, "profile", "--again", SESSION);
    const char *id = agreement_in(said);
    assert_contains(said, "./train 'theirs\\x1b[2K'");
    ck_assert_str_eq(agreement_in(run_well("profile", "--again", "--dry-run", SESSION).err), id);
    record_by_hand("\"./train\", \"changed\"", "");
    said = complaint_of(2, "profile", "--again", "--agree", id, SESSION);
    ck_assert(!exists("runs") && !exists("run1-after1.profile.log"));
    run_well("profile", "--again", "--agree", agreement_in(strstr(said, "read it")), SESSION);
    ck_assert_str_eq(text_of_file("runs"), "ran\n");
}

TEST(a_terminal_asks_before_it_runs_somebody_elses_command)
{
    static const char *const answers[] = {"Enter", "y Enter"};
    begin_with_record("\"./train\", \"theirs\"", "");
    for (size_t i = 0; i < LENGTH(answers); i++) {
        struct pty *pty = start_on_pty("profile", "--again", SESSION);
        pty_wait_for(pty, "Run it? [y/N]");
        assert_contains(pty_received(pty), "./train theirs");
        pty_press(pty, answers[i]);
        ck_assert_int_eq(pty_wait_for_exit(pty), i ? 0 : 2);
        ck_assert_int_eq(exists("runs"), i);
        pty_free(pty);
    }
}

TEST(somebody_elses_options_for_nsys_need_agreement_too)
{
    begin_with_record("\"./train\"", "\"./theirs\"");
    assert_contains(complaint_of(2, "profile", SESSION, "--", "./train"), "./theirs");
    run_well("profile", SESSION, "--nsys", "", "--", "./train");
}

TEST(a_run_is_ones_own_only_as_it_was_recorded_and_only_then_is_again_suggested)
{
    capturing_begin();
    run_well("profile", "--", "./train");
    run_well("diagnose", SESSION);
    run_well("propose", "1", SESSION);
    assert_contains(text_at(json_of("review", SESSION), "next"), "--again");

    /* A copy of the folder belongs to whoever made it, and names the same author. */
    setenv("XDG_STATE_HOME", kept(file_full_path("colleague")), 1);
    assert_lacks(text_at(json_of("review", SESSION), "next"), "--again");
    assert_contains(complaint_of(2, "profile", "--again", SESSION), "--agree");
    unsetenv("XDG_STATE_HOME");

    char *record = kept(memory_text(text_of_file(SESSION "/run.json")));
    strstr(record, "./train")[2] = 'b';
    write_text_file(SESSION "/run.json", record);
    assert_contains(complaint_of(2, "profile", "--again", SESSION), "./brain");
    ck_assert_str_eq(text_of_file("runs"), "ran\n");
}
