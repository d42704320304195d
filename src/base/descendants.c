/* The tree of processes, from /proc. */
#include <ctype.h>

#include "base/file.h"
#include "child.h"

/* The line is "ID (NAME) STATE PARENT GROUP ...", and the name may hold any character. */
static bool read_process(const char *id, struct descendant *process)
{
    char *path = memory_format("/proc/%s/stat", id);
    FILE *file = fopen(path, "re");
    char line[256] = "";
    free(path);
    if (!file)
        return false;
    line[fread(line, 1, sizeof line - 1, file)] = '\0';
    fclose(file);
    char *at = strrchr(line, ')');
    const char *name = strchr(line, '(');
    if (!name || !at || strlen(at) < strlen(") S 1 1") || at[2] == 'Z')
        return false;
    snprintf(process->name, sizeof process->name, "%.*s", (int)(at - name - 1), name + 1);
    process->id = (pid_t)strtol(id, NULL, 10);
    process->parent = (pid_t)strtol(at + strlen(") S"), &at, 10);
    process->group = (pid_t)strtol(at, NULL, 10);
    return true;
}

const struct descendant *descendants_find(const vec_descendants *descendants, pid_t id)
{
    vec_each (each, descendants)
        if (each->id == id)
            return each;
    return NULL;
}

vec_descendants descendants_of(pid_t root, const vec_descendants *spared)
{
    vec_descendants all = {0};
    vec_descendants found = {0};
    vec_text names = {0};
    struct error ignored;
    file_list("/proc", &names, &ignored);
    vec_each (name, &names) {
        struct descendant process;
        if (isdigit((unsigned char)**name) && read_process(*name, &process) && process.id != root &&
            !descendants_find(spared, process.id))
            vec_push(&all, process);
    }
    for (size_t next = 0; next <= found.count; next++) {
        pid_t parent = next ? found.at[next - 1].id : root;
        vec_each (process, &all)
            if (process->parent == parent)
                vec_push(&found, *process);
    }
    vec_text_free(&names);
    vec_free(&all);
    return found;
}
