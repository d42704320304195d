/* The tree of processes, from /proc. */
#include <unistd.h>

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"
#include "child.h"

/* The line is "ID (NAME) STATE PARENT GROUP ...", and the name may hold any character. */
static bool read_process(pid_t id, struct descendant *process)
{
    FILE *file = fopen(short_text_of("/proc/%d/stat", id).text, "re");
    char line[256] = "";
    if (!file)
        return false;
    line[fread(line, 1, sizeof line - 1, file)] = '\0';
    fclose(file);
    char *at = strrchr(line, ')');
    const char *name = strchr(line, '(');
    if (!name || !at || strlen(at) < strlen(") S 1 1") || at[2] == 'Z')
        return false;
    snprintf(process->name, sizeof process->name, "%.*s", (int)(at - name - 1), name + 1);
    process->id = id;
    process->parent = (pid_t)strtol(at + strlen(") S"), &at, 10);
    process->group = (pid_t)strtol(at, NULL, 10);
    return true;
}

static bool is_shell(const char *name)
{
    static const char *const shells[] = {"sh", "bash", "dash", "zsh", "fish", "ksh", "csh", "tcsh"};
    for (size_t i = 0; i < LENGTH(shells); i++)
        if (!strcmp(name, shells[i]))
            return true;
    return false;
}

static bool began_with(pid_t id, const char *variable)
{
    char *wanted = memory_format("%s=%s", variable, getenv(variable));
    FILE *file = fopen(short_text_of("/proc/%d/environ", id).text, "re");
    char *entry = NULL;
    size_t size = 0;
    bool has = false;
    while (file && !has && getdelim(&entry, &size, '\0', file) > 0)
        has = !strcmp(entry, wanted);
    if (file)
        fclose(file);
    free(entry);
    free(wanted);
    return has;
}

static bool reads_terminal(pid_t id)
{
    char *input = file_full_path(short_text_of("/proc/%d/fd/0", id).text);
    bool reads = text_starts_with(input, "/dev/pts/") || text_starts_with(input, "/dev/tty");
    free(input);
    return reads;
}

bool process_has_from_prompt(const char *variable)
{
    struct descendant ancestor = {.parent = getppid()};
    while (read_process(ancestor.parent, &ancestor)) {
        if (is_shell(ancestor.name) && reads_terminal(ancestor.id))
            return true;
        if (!is_shell(ancestor.name) && !began_with(ancestor.id, variable))
            return false;
    }
    return false;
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
    file_list("/proc", &names, ERROR_IGNORED);
    vec_each (name, &names) {
        struct descendant process;
        pid_t id = (pid_t)strtol(*name, NULL, 10);
        if (id && id != root && !descendants_find(spared, id) && read_process(id, &process))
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
