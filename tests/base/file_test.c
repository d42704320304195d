#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/inspect.h"

static void write_bytes(const char *path, const char *bytes, size_t size)
{
    struct error error;
    ck_assert_msg(file_write(path, bytes, size, &error), "%s", error.message);
}

#define write_literal(path, literal) write_bytes(path, literal, sizeof(literal) - 1)

static void add_text_of(struct buffer *out, const char *path)
{
    struct error error;
    ck_assert_msg(file_read_text(path, 100, out, &error), "%s", error.message);
}

/* Hidden ones too. */
static int count_files(void)
{
    struct dirent **entries = NULL;
    int count = scandir(".", &entries, NULL, NULL);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free((void *)entries);
    return count - 2;
}

TEST(text_is_read_past_a_byte_order_mark_and_from_utf16)
{
    write_literal("utf8", "\xEF\xBB\xBFxé🚀");
    write_literal("little", "\xFF\xFEx\0\xE9\0\x3D\xD8\x80\xDE");
    write_literal("big", "\xFE\xFF\0x\0\xE9\xD8\x3D\xDE\x80");
    write_literal("empty", "");
    assert_adds("xé🚀", add_text_of, "utf8");
    assert_adds("xé🚀", add_text_of, "little");
    assert_adds("xé🚀", add_text_of, "big");
    assert_adds("", add_text_of, "empty");
}

TEST(file_that_is_missing_too_large_or_binary_is_refused_with_the_cause)
{
    static const struct {
        const char *path;
        const char *message;
        int cause;
    } cases[] = {
        {"missing", "cannot read missing", ENOENT},
        {"large", "larger than the limit of 4 B", EFBIG},
        {"binary", "NUL byte", EILSEQ},
    };
    write_literal("large", "12345");
    write_literal("binary", "ab\0c");
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct buffer text = {0};
        struct error error;
        require(!file_read_text(cases[i].path, 4, &text, &error));
        require_equal(errno, cases[i].cause);
        assert_contains(error.message, cases[i].message);
        buffer_free(&text);
    }
}

TEST(draft_replaces_a_file_only_when_it_is_committed)
{
    struct draft draft;
    struct error error;
    write_literal("notes", "old");
    for (int commit = 0; commit < 2; commit++) {
        require(draft_open(&draft, "notes", 0666, &error));
        fputs("new", draft.stream);
        fflush(draft.stream);
        assert_adds("old", add_text_of, "notes");
        if (commit)
            require(draft_commit(&draft, &error));
        else
            draft_discard(&draft);
        require_equal(count_files(), 1);
    }
    assert_adds("new", add_text_of, "notes");
}

TEST(write_that_fails_part_way_leaves_the_old_file)
{
    static const char large[100000] = {0};
    struct error error;
    struct rlimit before;
    write_literal("notes", "old");
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &before);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){sizeof large / 2, before.rlim_max});
    bool written = file_write("notes", large, sizeof large, &error);
    setrlimit(RLIMIT_FSIZE, &before);
    require(!written);
    assert_contains(error.message, "cannot write");
    assert_adds("old", add_text_of, "notes");
    require_equal(count_files(), 1);
}

TEST(replaced_file_keeps_its_mode_and_its_link)
{
    struct stat status = {0};
    write_literal("target", "old");
    require(chmod("target", 0600) == 0 && symlink("target", "link") == 0);
    write_literal("link", "new");
    assert_adds("new", add_text_of, "target");
    require(stat("target", &status) == 0 && file_is_same("link", "target"));
    require_equal(status.st_mode & 0777, 0600);
}

TEST(folder_is_made_with_its_parents_and_listed_in_natural_order)
{
    struct error error;
    vec_text names = {0};
    require(file_make_folder("a/b", 0700, &error));
    write_literal("a/b/rank10", "");
    write_literal("a/b/rank9", "");
    write_literal("a/b/.hidden", "");
    require(!file_make_folder("a/b/rank9/c", 0700, &error));
    require(file_list("a/b", &names, &error));
    ck_assert_uint_eq(names.count, 2);
    ck_assert_str_eq(names.at[0], "rank9");
    vec_text_free(&names);
}

TEST(removing_a_tree_does_not_follow_links_out_of_it)
{
    require(mkdir("kept", 0700) == 0 && mkdir("scratch", 0700) == 0);
    write_literal("kept/notes", "safe");
    require(symlink("../kept", "scratch/link") == 0);
    file_remove_tree("scratch");
    require(!file_is_folder("scratch"));
    assert_adds("safe", add_text_of, "kept/notes");
}

static void add_cache_folder(struct buffer *out, const char *variable)
{
    setenv("XDG_CACHE_HOME", variable, 1);
    char *folder = file_user_path(FOLDER_CACHE, "");
    buffer_add(out, folder ? folder : "none");
    free(folder);
}

TEST(user_folder_follows_an_absolute_xdg_variable_and_else_the_home)
{
    setenv("HOME", "/home/me", 1);
    assert_adds("/scratch/nsyscope", add_cache_folder, "/scratch");
    assert_adds("/home/me/.cache/nsyscope", add_cache_folder, "relative");
    unsetenv("HOME");
    assert_adds("none", add_cache_folder, "");
}
