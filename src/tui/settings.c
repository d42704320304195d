#include "settings.h"

#include <strings.h>

#include "base/config.h"
#include "base/file.h"
#include "base/text.h"

const struct setting_entry setting_entries[SETTINGS] = {
    [SETTING_OVERVIEW] = {"overview", "Overview strip", {"on", "off"}},
    [SETTING_GPU_RANGES] = {"gpu_nvtx", "NVTX lanes on GPUs", {"on", "off"}},
    [SETTING_COPIES] = {"copies", "Copy lanes", {"on", "off"}},
    [SETTING_THREAD_RANGES] = {"thread_nvtx", "NVTX lanes on threads", {"on", "off"}},
    [SETTING_MARKS] = {"marks", "Mark lanes", {"on", "off"}},
    [SETTING_CALLS] = {"cuda_api", "CUDA API lanes", {"on", "off"}},
    [SETTING_METRICS] = {"gpu_metrics", "GPU metrics lanes", {"on", "off"}},
    [SETTING_OS] = {"os", "OS call lanes", {"on", "off"}},
    [SETTING_MPI] = {"mpi", "MPI lanes", {"on", "off"}},
    [SETTING_OVERHEAD] = {"overhead", "Overhead lanes", {"off", "on"}},
    [SETTING_MINOR_THREADS] = {"other_threads", "Threads without CUDA", {"off", "on"}},
    [SETTING_COLOURS] = {"colours", "Colours", {"auto", "256", "8", "none"}},
    [SETTING_COLOURING] = {"colour_by", "Colour by", {"name", "kind", "recorded"}},
    [SETTING_CHARACTERS] = {"characters", "Characters", {"auto", "ascii"}},
    [SETTING_LAYOUT] = {"layout", "Layout", {"stacked", "side by side", "one pane"}},
    [SETTING_TREE_SIZE] = {"tree_size", "Tree size", {"medium", "large", "small"}},
    [SETTING_MOUSE] = {"mouse", "Mouse", {"on", "off"}},
};

/* People write true for "on", and 8 for "8". */
static char *word_of(const json_t *value)
{
    if (json_is_boolean(value))
        return memory_text(json_is_true(value) ? "on" : "off");
    if (json_is_number(value))
        return memory_format("%g", json_number_value(value));
    return text_trimmed(json_is_string(value) ? json_string_value(value) : "");
}

static bool read_choice(const struct setting_entry *entry, const json_t *value, int *choice,
                        struct error *error)
{
    char *word = word_of(value);
    struct buffer choices = {0};
    bool known = false;
    for (int i = 0; entry->choices[i] && !known; i++) {
        known = !strcasecmp(word, entry->choices[i]);
        *choice = known ? i : *choice;
        buffer_separate(&choices, ", ");
        buffer_add(&choices, entry->choices[i]);
    }
    if (!known)
        error_set(error, ERROR_FAILED, "\"%s\" must be one of: %s", entry->key,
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
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach (document, key, value)
        for (size_t i = 0; i < SETTINGS; i++)
            if (!strcasecmp(key, setting_entries[i].key) &&
                !read_choice(&setting_entries[i], value, &settings->choice[i], error))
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
        const struct setting_entry *entry = &setting_entries[setting];
        json_object_set_new(document, entry->key,
                            json_string(entry->choices[settings->choice[setting]]));
        saved = file_make_folder(folder, 0700, error) && document_write(path, document, error);
    }
    json_decref(document);
    free(folder);
    free(path);
    return saved;
}
