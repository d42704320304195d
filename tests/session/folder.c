#include "session/folder.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

void session_write_sample(void)
{
    sample_write(SAMPLE);
    run_well("bookmark", "add", "slow", SAMPLE, "--iteration", "1", "--note", "look here");
}

void sample_write_other(const char *path)
{
    struct fixture fixture;
    sample_open(&fixture, path);
    add_mark(&fixture, .name = "other", .start = SAMPLE_NS(96));
    fixture_close(&fixture);
}

const char *bookmark_names(const char *path)
{
    return column_of(json_of("bookmark", "list", path), "name");
}

static vec_text names_in(const char *folder)
{
    vec_text names = {0};
    struct error error;
    ck_assert_msg(file_list(folder, &names, &error), "%s", error.message);
    return names;
}

const char *bookmark_file(const char *prefix)
{
    vec_text names = names_in(SESSION "/bookmarks");
    const char *path = NULL;
    vec_each (name, &names)
        if (text_starts_with(*name, prefix))
            path = kept(memory_format(SESSION "/bookmarks/%s", *name));
    vec_text_free(&names);
    ck_assert_msg(path != NULL, "no bookmark file starts with %s", prefix);
    return path;
}

void set_in_file(const char *path, const char *key, const char *value)
{
    json_t *document = json_load_file(path, 0, NULL);
    ck_assert_int_eq(json_object_set_new(document, key, json_loads(value, JSON_DECODE_ANY, NULL)),
                     0);
    ck_assert_int_eq(json_dump_file(document, path, JSON_INDENT(2)), 0);
    json_decref(document);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
void copy_tree(const char *from, const char *to)
{
    if (!file_is_folder(from)) {
        copy_file(from, to);
        return;
    }
    make_folder(to);
    vec_text names = names_in(from);
    vec_each (name, &names)
        copy_tree(kept(memory_format("%s/%s", from, *name)),
                  kept(memory_format("%s/%s", to, *name)));
    vec_text_free(&names);
}

void move_path(const char *from, const char *to)
{
    ck_assert_int_eq(rename(from, to), 0);
}

void make_folder(const char *path)
{
    ck_assert_int_eq(mkdir(path, 0777), 0);
}

bool path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}
