/* Each write of each change fails in turn: what is confirmed is on disk, and nothing is lost. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "input/formats.h"
#include "session/folder.h"
#include "session/named_store.h"
#include "support/faults.h"

enum change { FIRST_ADD, ADD, RENAME, NOTE, REMOVE, UNDO, MARKER, VIEW };

struct opened {
    struct session session;
    struct named_store store;
};

static void open_sample(struct opened *opened)
{
    vec_text paths = {0};
    struct error error;
    vec_push(&paths, memory_text(SAMPLE));
    ck_assert_msg(session_open(&opened->session, &paths, NULL, input_identify_capture, &error),
                  "%s", error.message);
    named_store_open(&opened->store, &opened->session, STORE_BOOKMARKS);
    vec_text_free(&paths);
}

static void close_sample(struct opened *opened)
{
    named_store_close(&opened->store);
    session_close(&opened->session);
}

static bool add(struct opened *opened, const char *name, struct error *error)
{
    json_t *content = json_pack("{sisiss}", "start_ns", 1, "end_ns", 2, "note", "old");
    bool added = named_store_add(&opened->store, name, content, error);
    json_decref(content);
    return added;
}

static bool write_view(struct opened *opened, const char *focus, struct error *error)
{
    json_t *view = json_pack("{ss}", "focus", focus);
    bool written = session_write_view(&opened->session, view, error);
    json_decref(view);
    return written;
}

static bool undo(struct opened *opened, struct error *error)
{
    struct buffer done = {0};
    bool undone = named_store_undo(&opened->store, &done, error);
    buffer_free(&done);
    return undone;
}

static bool make_change(struct opened *opened, enum change change, struct error *error)
{
    switch (change) {
    case FIRST_ADD:
    case ADD:
        return add(opened, "new", error);
    case RENAME:
        return named_store_rename(&opened->store, "a", "z", error);
    case NOTE:
        return named_store_annotate(&opened->store, "a", "old", "fresh", error);
    case REMOVE:
        return named_store_remove(&opened->store, "a", error);
    case UNDO:
        return undo(opened, error);
    case MARKER:
        return session_set_marker(&opened->session, "backward", false, error);
    default:
        return write_view(opened, "lower", error);
    }
}

#define BEFORE "a:old b:old marker:forward view:upper"

static void start_over(struct opened *opened, enum change change)
{
    struct error error;
    file_remove_tree(SESSION);
    file_remove_tree(".local");
    open_sample(opened);
    ck_assert(change == FIRST_ADD ||
              (add(opened, "a", &error) && add(opened, "b", &error) &&
               add(opened, "gone", &error) && named_store_remove(&opened->store, "gone", &error) &&
               session_set_marker(&opened->session, "forward", false, &error) &&
               write_view(opened, "upper", &error)));
}

/* As someone finds it who opens the session anew. No file may be damaged. */
static const char *on_disk(void)
{
    struct opened opened;
    struct buffer text = {0};
    open_sample(&opened);
    json_t *view = session_read_view(&opened.session);
    vec_each (item, &opened.store.items)
        buffer_format(&text, "%s:%s ", item->name, document_get_text(item->document, "note", ""));
    buffer_format(&text, "marker:%s view:%s", opened.session.marker ? opened.session.marker : "",
                  document_get_text(view, "focus", ""));
    ck_assert_uint_eq(opened.session.warnings.count + opened.store.problems.count, 0);
    json_decref(view);
    close_sample(&opened);
    return kept(buffer_take(&text));
}

static void fail_each_write(enum change change, enum fault fault, const char *before,
                            const char *after)
{
    int failures = 0;
    bool reached = true;
    for (int call = 1; reached; call++) {
        struct opened opened;
        struct error error = {0};
        start_over(&opened, change);
        faults_begin(fault, call);
        bool done = make_change(&opened, change, &error);
        reached = faults_end();
        ck_assert_msg(!strcmp(on_disk(), done ? after : before), "call %d %s, and left %s", call,
                      done ? "succeeded" : "failed", on_disk());
        if (!done) {
            failures++;
            assert_contains(error.message, "No space left on device");
            ck_assert_msg(make_change(&opened, change, &error), "again: %s", error.message);
            ck_assert_str_eq(on_disk(), after);
        }
        close_sample(&opened);
    }
    ck_assert_int_gt(failures, 0);
}

static void die_at_each_write(enum change change, const char *before, const char *after)
{
    bool died = true;
    for (int call = 1; died; call++) {
        struct opened opened;
        struct error error;
        int status = 0;
        start_over(&opened, change);
        pid_t child = fork();
        if (child == 0) {
            faults_begin(FAULT_KILL, call);
            _exit(!make_change(&opened, change, &error));
        }
        ck_assert_int_eq(waitpid(child, &status, 0), child);
        died = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
        ck_assert(died || (status == 0 && call > 1));
        const char *left = on_disk();
        ck_assert_msg(!strcmp(left, after) || (died && !strcmp(left, before)), "call %d left %s",
                      call, left);
        close_sample(&opened);
    }
}

static void assert_whole_or_nothing(enum change change, const char *after)
{
    const char *before = change == FIRST_ADD ? "marker: view:" : BEFORE;
    sample_write(SAMPLE);
    fail_each_write(change, FAULT_ONCE, before, after);
    fail_each_write(change, FAULT_DISK_FULL, before, after);
    die_at_each_write(change, before, after);
}

TEST(the_first_bookmark_is_saved_whole_or_not_at_all)
{
    assert_whole_or_nothing(FIRST_ADD, "new:old marker: view:");
}

TEST(a_failed_add_loses_nothing)
{
    assert_whole_or_nothing(ADD, "a:old b:old new:old marker:forward view:upper");
}

TEST(a_failed_rename_loses_nothing)
{
    assert_whole_or_nothing(RENAME, "b:old z:old marker:forward view:upper");
}

TEST(a_failed_note_loses_nothing)
{
    assert_whole_or_nothing(NOTE, "a:fresh b:old marker:forward view:upper");
}

TEST(a_failed_removal_loses_nothing)
{
    assert_whole_or_nothing(REMOVE, "b:old marker:forward view:upper");
}

TEST(a_failed_undo_can_be_tried_again)
{
    assert_whole_or_nothing(UNDO, "a:old b:old gone:old marker:forward view:upper");
}

TEST(a_failed_marker_keeps_the_old_one)
{
    assert_whole_or_nothing(MARKER, "a:old b:old marker:backward view:upper");
}

TEST(a_failed_view_keeps_the_old_one)
{
    assert_whole_or_nothing(VIEW, "a:old b:old marker:forward view:lower");
}

TEST(a_removal_promises_undo_only_where_that_was_recorded)
{
    session_write_sample();
    run_well("bookmark", "add", "other", SAMPLE);
    const char *said = text_of_notes(json_of("bookmark", "remove", "other", SAMPLE));
    assert_contains(said, "undo brings it back");

    file_remove_tree(".local");
    write_text_file(".local", "a file in the way of the state folder");
    said = text_of_notes(json_of("bookmark", "remove", "slow", SAMPLE));
    assert_lacks(said, "brings it back");
    assert_contains(said, "cannot be undone");
}
