/* The names of keys, and the files that bind them. */
#include "tui/keymap.h"

#include "support/program.h"
#include "support/sample.h"
#include "tui/embedded.h"

static struct keymap load(const char *choice)
{
    struct keymap keymap;
    struct error error;
    ck_assert_msg(keymap_load(&keymap, choice, &error), "%s", error.message);
    return keymap;
}

TEST(keys_are_named_as_in_tmux)
{
    static const struct {
        const char *name;
        uint32_t key;
    } cases[] = {
        {"q", 'q'},
        {"Q", 'Q'},
        {"-", '-'},
        {"^", '^'},
        {"é", 0xE9},
        {"Space", ' '},
        {"tab", '\t'},
        {"BTab", KEYCODE_BACK_TAB},
        {"S-Tab", KEYCODE_BACK_TAB},
        {"NPage", KEYCODE_PAGE_DOWN},
        {"F12", KEYCODE_F12},
        {"C-d", 4},
        {"Ctrl+D", 4},
        {"M-x", 'x' | MODIFIER_META},
        {"C-S-Left", KEYCODE_LEFT | MODIFIER_CONTROL | MODIFIER_SHIFT},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        uint32_t key = 0;
        uint32_t again = 0;
        ck_assert_msg(key_parse(cases[i].name, &key) && key == cases[i].key, "%s", cases[i].name);
        ck_assert(key_parse(key_label(key, true).text, &again) && again == key);
    }
}

TEST(words_and_keys_that_no_terminal_sends_are_no_keys)
{
    static const char *const names[] = {"", "gemm", "F0", "F13", "C-", "C-1", "S-Space", "\xff"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        uint32_t key = 0;
        ck_assert_msg(!key_parse(names[i], &key), "%s", names[i]);
    }
}

static bool has_key(const struct keymap *keymap, enum action action)
{
    for (enum context context = 0; context < CONTEXTS; context++)
        if (keymap_key(keymap, context, action, 0) != NONE)
            return true;
    return false;
}

TEST(each_built_in_keymap_is_its_file_and_has_a_key_for_every_action)
{
    for (const struct embedded_file *file = embedded_keymaps; file->name; file++) {
        const char *path =
            kept(memory_format("%s/keymaps/%s", getenv("NSYSCOPE_SOURCE"), file->name));
        ck_assert(!strcmp(file->text, text_of_file(path)));
        struct keymap keymap = load(file->name);
        for (const struct action_entry *entry = action_entries; entry->help; entry++)
            ck_assert_msg(!entry->name || has_key(&keymap, entry->action), "%s has no key for %s",
                          file->name, entry->name);
        keymap_free(&keymap);
    }
}

TEST(vim_and_wasd_change_only_what_differs)
{
    static const struct {
        const char *keymap;
        enum context context;
        uint32_t key;
        enum action action;
    } cases[] = {
        {"default", CONTEXT_TIMELINE, 'h', ACTION_HELP},
        {"default", CONTEXT_TREE, 'h', ACTION_FOLD},
        {"default", CONTEXT_PROMPT, 'q', ACTION_NONE},
        {"vim", CONTEXT_TIMELINE, 'h', ACTION_PAN_LEFT},
        {"vim", CONTEXT_TREE, 'h', ACTION_FOLD},
        {"vim", CONTEXT_PROMPT, 'w' & 0x1F, ACTION_ERASE_WORD},
        {"wasd", CONTEXT_TIMELINE, 'w', ACTION_ZOOM_IN},
        {"wasd", CONTEXT_TIMELINE, 'D', ACTION_FULL_NAMES},
        {"wasd", CONTEXT_TIMELINE, '\t', ACTION_NEXT_EVENT},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct keymap keymap = load(cases[i].keymap);
        ck_assert_int_eq(keymap_action(&keymap, cases[i].context, cases[i].key), cases[i].action);
        keymap_free(&keymap);
    }
}

TEST(a_keymap_may_have_a_byte_order_mark_crlf_comments_and_any_case)
{
    write_text_file("mine", "\xef\xbb\xbf"
                            "BIND Global x Zoom_In # closer\r\n\r\n"
                            "# a comment\r\n"
                            "\tbind\ttree  #  sort\r\n"
                            "unbind global q");
    struct keymap keymap = load("mine");
    ck_assert_int_eq(keymap_action(&keymap, CONTEXT_TIMELINE, 'x'), ACTION_ZOOM_IN);
    ck_assert_int_eq(keymap_action(&keymap, CONTEXT_TIMELINE, 'X'), ACTION_REJECT_CHANGE);
    ck_assert_int_eq(keymap_action(&keymap, CONTEXT_TREE, '#'), ACTION_SORT);
    ck_assert_int_eq(keymap_action(&keymap, CONTEXT_TIMELINE, 'q'), ACTION_NONE);
    keymap_free(&keymap);
}

TEST(the_users_own_keymap_holds_unless_another_is_chosen)
{
    write_text_file(".config/nsyscope/keymap", "include vim\nbind global x exit\n");
    struct keymap own = load(NULL);
    struct keymap chosen = load("default");
    ck_assert_int_eq(keymap_action(&own, CONTEXT_TIMELINE, 'x'), ACTION_EXIT);
    ck_assert_int_eq(keymap_action(&own, CONTEXT_TIMELINE, 'l'), ACTION_PAN_RIGHT);
    ck_assert_int_ne(keymap_action(&chosen, CONTEXT_TIMELINE, 'x'), ACTION_EXIT);
    keymap_free(&own);
    keymap_free(&chosen);
}

TEST(a_bad_line_is_reported_with_its_number_and_its_fault)
{
    static const char *const cases[][2] = {
        {"bind nowhere x quit", "nowhere"},
        {"bind global Hyper-x quit", "Hyper-x"},
        {"bind global x explode", "explode"},
        {"bind global x", "CONTEXT KEY ACTION"},
        {"map x quit", "map"},
        {"include emacs", "built-in"},
    };
    sample_write(SAMPLE);
    for (size_t i = 0; i < LENGTH(cases); i++) {
        write_text_file("mine", kept(memory_format("# mine\r\n\r\n%s\r\n", cases[i][0])));
        const char *complaint = complaint_of(3, "render", SAMPLE, "--keymap", "mine");
        assert_contains(complaint, "mine: line 3");
        assert_contains(complaint, cases[i][1]);
    }
}
