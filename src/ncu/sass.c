/* A report holds machine code and not its text, so that comes from the user's nvdisasm. */
#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "ncu/source.h"

/* A function starts at ".text.NAME:". An instruction is a comment of its offset, text and ";". */
static void read_listing(struct ncu_source *source, char *listing)
{
    MAP(uint32_t) places = {0}; /* the instruction at each function and offset */
    uint64_t key[2] = {NONE, 0};
    for (uint32_t i = 0; i < source->instructions.count; i++) {
        const uint64_t own[] = {source->instructions.at[i].function,
                                source->instructions.at[i].offset};
        (void)map_at(&places, own, sizeof own, i);
    }
    for (char *line = NULL; (line = strsep(&listing, "\n"));) {
        const char *start = text_skip_spaces(line);
        char *rest = NULL;
        if (text_starts_with(start, ".text.") && strchr(start, ':'))
            key[0] = intern_find(&source->texts, start + strlen(".text."),
                                 strcspn(start, ":") - strlen(".text."));
        key[1] = text_starts_with(start, "/*") ? strtoull(start + 2, &rest, 16) : 0;
        uint32_t place = rest && text_starts_with(rest, "*/")
                             ? intern_find(&places.keys, key, sizeof key)
                             : NONE;
        if (!rest || place >= places.count)
            continue;
        rest[strcspn(rest, ";")] = '\0';
        char *text = text_trimmed(rest + 2);
        source->instructions.at[places.at[place]].sass = intern_text(&source->texts, text);
        free(text);
    }
    map_free(&places);
}

bool ncu_source_disassemble(struct ncu_source *source, const struct progress *progress,
                            struct error *error)
{
    if (!source->cubin.size)
        return error_failed(error, "the report holds no machine code");
    char *program = process_find("nvdisasm");
    if (!program)
        return error_failed(error, "there is no nvdisasm on PATH; it comes with the CUDA toolkit");
    char *folder = memory_format("%s/nsyscope-sass-XXXXXX", file_temporary_folder());
    bool has_folder =
        mkdtemp(folder) || file_failed(error, "make a folder in", file_temporary_folder());
    char *path = memory_format("%s/kernel.cubin", folder);
    struct buffer listing = {0};
    struct buffer end = {0};
    int status = 0;
    bool done =
        has_folder && file_write(path, (const char *)source->cubin.at, source->cubin.size, error) &&
        process_run_with((const char *const[]){program, "--print-code", path, NULL},
                         &(struct process_options){.take = process_take_all, .context = &listing},
                         progress, &end, &status, error) &&
        (status == 0 || error_failed(error, "nvdisasm failed: %.*s",
                                     (int)strcspn(buffer_text(&end), "\n"), buffer_text(&end)));
    if (done)
        read_listing(source, listing.at);
    if (has_folder)
        file_remove_tree(folder);
    buffer_free(&listing);
    buffer_free(&end);
    free(path);
    free(folder);
    free(program);
    return done;
}
