#include "settings.h"

#include <strings.h>

#include "base/config.h"
#include "base/file.h"
#include "base/text.h"

#define THREAD_SETTING(event, role, ...) [SETTING_##role].lanes = LANE_##role,

/* An entry without a key has the words of its lanes. */
static const struct setting_entry entries[SETTINGS] = {
    [SETTING_OVERVIEW] = {"overview", "Strip of steps", .choices = {"on", "off"}},
    [SETTING_GPU_RANGES].lanes = LANE_PROJECTED,
    [SETTING_COPIES].lanes = LANE_COPIES,
    [SETTING_METRICS].lanes = LANE_GPU_COUNTER,
    [SETTING_MINOR_THREADS].lanes = LANE_THREAD,
    [SETTING_COLOURS] = {"colours", "Colours", .choices = {"auto", "256", "8", "none"}},
    [SETTING_COLOURING] = {"colour_by", "Colour by",
                           .choices = {"family", "name", "kind", "recorded"}},
    [SETTING_CHARACTERS] = {"characters", "Characters", .choices = {"auto", "ascii"}},
    [SETTING_LAYOUT] = {"layout", "Layout", .choices = {"stacked", "side by side", "one pane"}},
    [SETTING_TREE_SIZE] = {"tree_size", "Tree size", .choices = {"medium", "large", "small"}},
    [SETTING_MOUSE] = {"mouse", "Mouse", .choices = {"on", "off"}},
    THREAD_KINDS(THREAD_SETTING)};

struct setting_entry setting_entry(enum setting setting)
{
    struct setting_entry entry = entries[setting];
    const struct lane_words *words = lane_types[entry.lanes].words;
    if (!entry.key) {
        entry.key = words->setting_key;
        entry.title = words->setting_title;
        entry.choices[words->starts_hidden] = "on";
        entry.choices[!words->starts_hidden] = "off";
    }
    return entry;
}

void settings_hide_lanes(const struct settings *settings, struct lanes *lanes)
{
    for (enum setting setting = 0; setting < SETTINGS; setting++) {
        enum lane_kind kind = entries[setting].lanes;
        if (!entries[setting].key)
            lanes->hidden[kind] =
                lane_types[kind].words->starts_hidden == !settings->choice[setting];
    }
}

/* People write true for "on", and 8 for "8". */
static char *word_of(const json_t *value)
{
    if (json_is_boolean(value))
        return memory_text(json_is_true(value) ? "on" : "off");
    if (json_is_number(value))
        return memory_format("%g", json_number_value(value));
    return text_trimmed(json_is_string(value) ? json_string_value(value) : "");
}

static bool read_choice(struct setting_entry entry, const json_t *value, int *choice,
                        struct error *error)
{
    char *word = word_of(value);
    struct buffer choices = {0};
    bool known = false;
    for (int i = 0; entry.choices[i] && !known; i++) {
        known = !strcasecmp(word, entry.choices[i]);
        *choice = known ? i : *choice;
        buffer_add_item(&choices, ", ", entry.choices[i]);
    }
    if (!known)
        error_set(error, ERROR_FAILED, "\"%s\" must be one of: %s", entry.key,
                  buffer_text(&choices));
    buffer_free(&choices);
    free(word);
    return known;
}

bool settings_load(struct settings *settings, struct error *error)
{
    char *path = config_path();
    json_t *document = NULL;
    bool loaded = config_read(&document, error) != DOCUMENT_DAMAGED;
    document_each_member (key, value, document)
        for (enum setting i = 0; i < SETTINGS; i++)
            if (!strcasecmp(key, setting_entry(i).key) &&
                !read_choice(setting_entry(i), value, &settings->choice[i], error))
                loaded = error_context(error, "%s", path);
    json_decref(document);
    free(path);
    return loaded;
}

bool settings_save(const struct settings *settings, enum setting setting, struct error *error)
{
    char *path = config_path();
    if (!path)
        return error_failed(error, "neither XDG_CONFIG_HOME nor HOME is set");
    char *folder = file_folder(path);
    json_t *document = NULL;
    enum document_status status = document_read(path, CONFIG_VERSION, &document, error);
    if (status == DOCUMENT_MISSING)
        document = json_pack("{si}", "version", CONFIG_VERSION);
    bool saved = status == DOCUMENT_READ || status == DOCUMENT_MISSING;
    if (saved) {
        struct setting_entry entry = setting_entry(setting);
        json_object_set_new(document, entry.key,
                            json_string(entry.choices[settings->choice[setting]]));
        saved = file_make_folder(folder, 0700, error) && document_write(path, document, error);
    }
    json_decref(document);
    free(folder);
    free(path);
    return saved;
}
