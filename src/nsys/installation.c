#include "nsys/installation.h"

#include "base/file.h"
#include "base/number.h"
#include "base/process.h"

char *nsys_find(struct error *error)
{
    const char *chosen = getenv("NSYSCOPE_NSYS");
    char *found = process_find(chosen && *chosen ? chosen : "nsys");
    if (!found && chosen && *chosen)
        error_set(error, ERROR_FAILED, "NSYSCOPE_NSYS (%s) is not a program", chosen);
    else if (!found)
        error_set(error, ERROR_FAILED, "none is on PATH");
    /* It may be run from another folder. A link keeps its own name, which a wrapper may go by. */
    char *full = found ? file_path_from_here(found) : NULL;
    free(found);
    return full;
}

bool nsys_ask(struct nsys_installation *nsys, const struct progress *progress, struct error *error)
{
    struct buffer output = {0};
    int status = 0;
    if (process_run((const char *const[]){nsys->program, "--version", NULL}, progress, &output,
                    &status, error)) {
        const char *word = strstr(buffer_text(&output), "version ");
        const char *number = word ? word + strlen("version ") : buffer_text(&output);
        if (status == 0 && *number)
            nsys->version = memory_text_part(number, MIN(strcspn(number, "\r\n"), 100));
        else
            error_set(error, ERROR_FAILED, "%s --version %s", nsys->program,
                      status ? "failed" : "printed nothing");
    }
    buffer_free(&output);
    if (!nsys->version)
        return false;
    nsys->help = tool_help_ask((const char *const[]){nsys->program, "profile", "--help", NULL},
                               "--trace", progress);
    struct tool_help export = tool_help_ask(
        (const char *const[]){nsys->program, "export", "--help", NULL}, "--type", progress);
    nsys->drops_payloads = !tool_help_lists(&export, "--include-blobs", NULL);
    tool_help_free(&export);
    return true;
}

void nsys_installation_free(struct nsys_installation *nsys)
{
    free(nsys->program);
    free(nsys->version);
    tool_help_free(&nsys->help);
    *nsys = (struct nsys_installation){0};
}

const char *nsys_option_for(const struct nsys_installation *nsys, enum extra extra)
{
    /* The newest spelling of each comes first. */
    static const struct {
        enum extra extra;
        const char *option;
        const char *word; /* that its help must have; or NULL */
    } spellings[] = {
        {EXTRA_SAMPLES, "--sample=process-tree", "'process-tree'"},
        {EXTRA_SAMPLES, "--sample=cpu", NULL},
        {EXTRA_PYTHON, "--python-sampling=true", NULL},
        {EXTRA_GIL, "--trace=cuda,nvtx,osrt,python-gil", "python-gil"},
        /* By itself, nsys takes no backtrace of a call under 80 us, and a stray sync can be
           shorter. */
        {EXTRA_BACKTRACES, "--cudabacktrace=sync:1000,memory:1000,kernel,other", "'sync'"},
        {EXTRA_BACKTRACES, "--cudabacktrace=true", "'true'"},
        {EXTRA_MEMORY, "--cuda-memory-usage=true", NULL},
        {EXTRA_METRICS, "--gpu-metrics-devices=cuda-visible", "'cuda-visible'"},
        {EXTRA_METRICS, "--gpu-metrics-devices=all", NULL},
        {EXTRA_METRICS, "--gpu-metrics-device=all", NULL},
    };
    for (size_t i = 0; i < LENGTH(spellings); i++)
        if (spellings[i].extra == extra &&
            tool_help_lists(&nsys->help, spellings[i].option, spellings[i].word))
            return spellings[i].option;
    return NULL;
}
