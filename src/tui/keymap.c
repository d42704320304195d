#include "keymap.h"

#include <strings.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "embedded.h"

enum { LARGEST_KEYMAP = 1000 * 1000, MOST_WORDS = 5 };

static const char *const context_names[CONTEXTS] = {"global", "timeline", "tree",
                                                    "list",   "saved",    "prompt"};

static void add_built_in_names(struct buffer *out)
{
    for (const struct embedded_file *file = embedded_keymaps; file->name; file++)
        buffer_add_item(out, ", ", file->name);
}

static void unbind(struct keymap *keymap, enum context context, uint32_t key)
{
    /* A global binding is meant everywhere, so it replaces those of the panes. */
    for (size_t i = keymap->bindings.count; i-- > 0;) {
        const struct binding *old = &keymap->bindings.at[i];
        if (old->key == key && (old->context == context ||
                                (context == CONTEXT_GLOBAL && old->context != CONTEXT_PROMPT)))
            vec_remove(&keymap->bindings, i);
    }
}

static bool apply_binding(struct keymap *keymap, char *const words[], const char *action_name,
                          struct error *error)
{
    struct binding binding = {.action = action_named(action_name)};
    while (binding.context < CONTEXTS && strcasecmp(words[1], context_names[binding.context]) != 0)
        binding.context++;
    if (binding.context == CONTEXTS)
        return error_failed(
            error, "'%s' is not a context; use global, timeline, tree, list, saved or prompt",
            words[1]);
    if (!key_parse(words[2], &binding.key))
        return error_failed(error, "'%s' is not a key; write one like q, Tab, S-Left or C-d",
                            words[2]);
    if (binding.action == ACTION_COUNT)
        return error_failed(error, "'%s' is not an action; nsyscope-keymap(5) lists them",
                            action_name);
    unbind(keymap, binding.context, binding.key);
    vec_push(&keymap->bindings, binding);
    return true;
}

/* A # starts a comment, except as the third word, which is a key. */
static size_t split_line(char *line, char *words[MOST_WORDS])
{
    size_t count = 0;
    while (count < MOST_WORDS) {
        line += text_skip_spaces(line) - line;
        if (!*line || (*line == '#' && count != 2))
            break;
        words[count++] = line;
        while (*line && text_skip_spaces(line) == line)
            line++;
        char *rest = line + (text_skip_spaces(line) - line);
        *line = '\0';
        line = rest;
    }
    return count;
}

/* Sets `included` to the text of a keymap that the line asks for. */
static bool apply_line(struct keymap *keymap, char *line, const char **included,
                       struct error *error)
{
    char *words[MOST_WORDS];
    size_t count = split_line(line, words);
    if (count == 0)
        return true;
    if (!strcasecmp(words[0], "bind"))
        return count == 4 ? apply_binding(keymap, words, words[3], error)
                          : error_failed(error, "write: bind CONTEXT KEY ACTION");
    if (!strcasecmp(words[0], "unbind"))
        return count == 3 ? apply_binding(keymap, words, "none", error)
                          : error_failed(error, "write: unbind CONTEXT KEY");
    if (strcasecmp(words[0], "include") != 0)
        return error_failed(error, "'%s' is not bind, unbind or include", words[0]);
    *included = count == 2 ? embedded_text(embedded_keymaps, words[1]) : NULL;
    struct buffer names = {0};
    add_built_in_names(&names);
    if (!*included)
        error_set(error, ERROR_FAILED,
                  "write: include NAME, with the name of a built-in keymap: %s",
                  buffer_text(&names));
    buffer_free(&names);
    return *included != NULL;
}

/* Only built-in keymaps can be included, and they include none. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bool apply_text(struct keymap *keymap, const char *text, const char *origin,
                       struct error *error)
{
    bool applied = true;
    for (int number = 1; applied && *text; number++) {
        size_t length = strcspn(text, "\r\n");
        char *line = memory_text_part(text, length);
        const char *included = NULL;
        applied = (apply_line(keymap, line, &included, error) &&
                   (!included || apply_text(keymap, included, "include", error))) ||
                  error_context(error, "%s: line %d", origin, number);
        free(line);
        text += length;
        text += text_starts_with(text, "\r\n") ? 2 : *text != '\0';
    }
    return applied;
}

static bool apply_file(struct keymap *keymap, const char *path, struct error *error)
{
    struct buffer text = {0};
    bool applied = file_read_text(path, LARGEST_KEYMAP, &text, error) &&
                   apply_text(keymap, buffer_text(&text), path, error);
    buffer_free(&text);
    return applied;
}

static bool apply_choice(struct keymap *keymap, const char *choice, struct error *error)
{
    memory_replace_text(&keymap->name, choice);
    if (embedded_text(embedded_keymaps, choice))
        return apply_text(keymap, embedded_text(embedded_keymaps, choice), choice, error);
    if (strchr(choice, '/') || access(choice, F_OK) == 0)
        return apply_file(keymap, choice, error);
    struct buffer names = {0};
    add_built_in_names(&names);
    error_set(error, ERROR_USAGE, "there is no keymap '%s'; give a file, or one of %s", choice,
              buffer_text(&names));
    buffer_free(&names);
    return false;
}

bool keymap_load(struct keymap *keymap, const char *choice, struct error *error)
{
    char *own = file_user_path(FOLDER_CONFIG, "keymap");
    *keymap = (struct keymap){0};
    if (!choice && own && access(own, F_OK) == 0)
        choice = own;
    bool loaded =
        apply_choice(keymap, "default", error) && (!choice || apply_choice(keymap, choice, error));
    if (!loaded)
        keymap_free(keymap);
    free(own);
    return loaded;
}

void keymap_free(struct keymap *keymap)
{
    memory_replace_text(&keymap->name, NULL);
    vec_free(&keymap->bindings);
}

enum action keymap_action(const struct keymap *keymap, enum context context, uint32_t key)
{
    enum action global = ACTION_NONE;
    vec_each (binding, &keymap->bindings) {
        if (binding->key == key && binding->context == context)
            return binding->action;
        if (binding->key == key && binding->context == CONTEXT_GLOBAL && context != CONTEXT_PROMPT)
            global = binding->action;
    }
    return global;
}

uint32_t keymap_key(const struct keymap *keymap, enum context context, enum action action,
                    size_t index)
{
    for (int own = 1; own >= 0; own--)
        vec_each (binding, &keymap->bindings)
            if (binding->action == action &&
                (own ? binding->context == context
                     : binding->context == CONTEXT_GLOBAL && context != CONTEXT_GLOBAL) &&
                keymap_action(keymap, context, binding->key) == action && index-- == 0)
                return binding->key;
    return NONE;
}
