#include "base/config.h"

#include "base/file.h"

char *config_path(void)
{
    return file_user_path(FOLDER_CONFIG, "config.json");
}

enum document_status config_read(json_t **config, struct error *error)
{
    char *path = config_path();
    enum document_status status =
        path ? document_read(path, CONFIG_VERSION, config, error) : DOCUMENT_MISSING;
    free(path);
    return status;
}
