/* From keys to actions. Only keymaps/default binds a key; other keymaps go on top of it. */
#pragma once

#include "action.h"
#include "base/error.h"
#include "base/vec.h"
#include "key.h"

enum context {
    CONTEXT_GLOBAL, /* wherever the pane's own context does not bind the key; but not at a prompt */
    CONTEXT_TIMELINE,
    CONTEXT_TREE,
    CONTEXT_LIST,
    CONTEXT_SAVED, /* the lists of bookmarks and of named filters */
    CONTEXT_PROMPT,
    CONTEXTS,
};

struct binding {
    enum context context;
    uint32_t key;
    enum action action;
};

struct keymap {
    char *name;
    VEC(struct binding) bindings;
};

/* `choice` is a built-in name or a file; NULL for the user's own file, if there is one. */
bool keymap_load(struct keymap *keymap, const char *choice, struct error *error);
void keymap_free(struct keymap *keymap);

enum action keymap_action(const struct keymap *keymap, enum context context, uint32_t key);

/* The `index`th key that does `action` in `context`, the context's own first; or NONE. */
uint32_t keymap_key(const struct keymap *keymap, enum context context, enum action action,
                    size_t index);
