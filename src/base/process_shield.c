/* Keeping a scheduler's signals from a profiler, but not from the program under it. */
#include "base/process.h"

#define ENV "/usr/bin/env"
/* GNU coreutils has this option since 8.31. */
#define UNBLOCK "--default-signal=HUP,INT,TERM,USR1,USR2"

static bool env_unblocks(void)
{
    struct buffer output = {0};
    int status = 0;
    const char *const arguments[] = {ENV, UNBLOCK, "cat", "/proc/self/status", NULL};
    process_run_with(arguments, &(struct process_options){.is_shielded = true}, NULL, &output,
                     &status, ERROR_IGNORED);
    bool unblocks = strstr(buffer_text(&output), "SigBlk:\t0000000000000000\n") != NULL;
    buffer_free(&output);
    return unblocks;
}

/* A command that env cannot run goes to the profiler as it is, so that the profiler refuses it. */
static bool env_can_run(const char *name, const char *folder)
{
    bool is_relative = *name != '/' && strchr(name, '/');
    char *path = is_relative ? memory_format("%s/%s", folder, name) : memory_text(name);
    char *program = process_find(path);
    bool can = program && *name != '-' && !strchr(name, '=');
    free(program);
    free(path);
    return can;
}

bool process_unshield(vec_text *words, size_t count, const char *folder)
{
    size_t first = words->count - count;
    if (!env_can_run(words->at[first], folder) || !env_unblocks())
        return false;
    vec_push(words, NULL);
    vec_push(words, NULL);
    memmove(words->at + first + 2, words->at + first, count * sizeof *words->at);
    words->at[first] = memory_text(ENV);
    words->at[first + 1] = memory_text(UNBLOCK);
    return true;
}
