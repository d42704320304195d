#include "ncu/source.h"

#include <math.h>

#include "base/file.h"
#include "base/text.h"
#include "decode.h"

#define STALLS "smsp__pcsamp_warps_issue_stalled_"

enum { COLUMN_SAMPLES = MOST_STALL_REASONS, COLUMN_EXECUTED };

/* Where the instances of one metric are added up. */
struct metric_column {
    struct ncu_source *source;
    struct interner addresses;
    int index; /* a stall reason, or one of the above */
    bool has_any;
};

static void count(void *context, struct ncu_value key, struct ncu_value value)
{
    struct metric_column *column = context;
    struct ncu_source *source = column->source;
    if (key.type != NCU_WHOLE || !isfinite(value.real))
        return;
    uint32_t index = intern(&column->addresses, &key.whole, sizeof key.whole);
    if (index == source->instructions.count)
        vec_push(&source->instructions, (struct ncu_instruction){.address = key.whole,
                                                                 .offset = key.whole,
                                                                 .function = NONE,
                                                                 .file = NONE,
                                                                 .sass = NONE});
    struct ncu_instruction *own = &source->instructions.at[index];
    column->has_any = true;
    if (column->index == COLUMN_EXECUTED) {
        own->executed += value.real;
    } else {
        own->samples += value.real;
        if (column->index < MOST_STALL_REASONS)
            own->stalls[column->index] += value.real;
    }
}

static bool count_metric(struct metric_column *column, const struct ncu_metric *metric, int index)
{
    column->index = index;
    column->has_any = false;
    ncu_each_instance(metric, count, column);
    return column->has_any;
}

/* Each sample has one reason, so their sum is the number of samples. */
static void count_all(struct ncu_source *source, struct ncu_launch *launch)
{
    struct metric_column column = {.source = source};
    for (size_t i = ncu_seek(launch, STALLS);
         i < launch->metrics.count && text_starts_with(launch->metrics.at[i].name, STALLS); i++) {
        const char *reason = launch->metrics.at[i].name + strlen(STALLS);
        if (file_has_suffix(reason, "_not_issued"))
            continue;
        source->has_samples |=
            count_metric(&column, &launch->metrics.at[i], (int)source->reasons.count);
        if (source->reasons.count < MOST_STALL_REASONS)
            vec_push(&source->reasons, memory_text(reason));
    }
    source->has_samples =
        source->has_samples ||
        count_metric(&column, ncu_find(launch, "smsp__pcsamp_sample_buffer"), COLUMN_SAMPLES);
    source->has_executed =
        count_metric(&column, ncu_find(launch, "inst_executed"), COLUMN_EXECUTED);
    intern_free(&column.addresses);
}

static int by_address(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

struct function {
    uint64_t address;
    uint32_t name;
};

static void take_first_address(void *context, struct ncu_value key, struct ncu_value value)
{
    uint64_t *address = context;
    (void)key;
    *address = *address ? *address : value.whole;
}

static void place_in_functions(struct ncu_source *source, struct ncu_launch *launch,
                               const Nvr__Functions *known)
{
    VEC(struct function) functions = {0};
    uint64_t entry = 0;
    for (size_t i = 0; known && i < known->n_functions; i++) {
        const Nvr__Function *own = known->functions[i];
        if (own->address)
            vec_push(&functions,
                     (struct function){own->address, intern_text(&source->texts, own->symbol)});
    }
    ncu_each_instance(ncu_find(launch, "launch__function_pcs"), take_first_address, &entry);
    if (!functions.count && source->instructions.count)
        vec_push(&functions, (struct function){entry ? entry : source->instructions.at[0].address,
                                               intern_text(&source->texts, launch->mangled)});
    vec_sort(&functions, by_address);
    size_t next = 0;
    vec_each (instruction, &source->instructions) {
        while (next < functions.count && functions.at[next].address <= instruction->address)
            next++;
        if (next) {
            instruction->function = functions.at[next - 1].name;
            instruction->offset = instruction->address - functions.at[next - 1].address;
        }
    }
    vec_free(&functions);
}

static Nvr__Source *find_code(const struct ncu_launch *launch)
{
    vec_each (each, &launch->report->sources) {
        Nvr__Source *code = wire_decode(*each, &nvr__source__descriptor);
        if (code && code->reference == launch->source)
            return code;
        wire_free(code);
    }
    return NULL;
}

void ncu_source_read(struct ncu_source *source, struct ncu_launch *launch)
{
    *source = (struct ncu_source){.code = find_code(launch)};
    count_all(source, launch);
    vec_sort(&source->instructions, by_address);
    place_in_functions(source, launch, source->code ? source->code->functions : NULL);
    if (source->code)
        source->cubin = wire_bytes(source->code->cubin);
    if (source->cubin.size)
        lines_fill(source);
}

void ncu_source_free(struct ncu_source *source)
{
    vec_free(&source->instructions);
    wire_free(source->code);
    vec_text_free(&source->reasons);
    intern_free(&source->texts);
}

static char *line_of(const char *at, uint32_t line)
{
    for (uint32_t number = 1; at && number < line; number++) {
        at = strchr(at, '\n');
        at = at ? at + 1 : NULL;
    }
    if (!at || !*at)
        return NULL;
    char *raw = memory_text_part(at, strcspn(at, "\n"));
    for (char *tab = raw; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    char *trimmed = text_trimmed(raw);
    free(raw);
    return trimmed;
}

/* By its whole path, or else by its name alone. */
char *ncu_source_line(const struct ncu_source *source, uint32_t file, uint32_t line)
{
    const char *wanted = intern_key(&source->texts, file);
    const Nvr__Files *files = source->code ? source->code->files : NULL;
    const char *text = NULL;
    for (size_t i = 0; files && i < files->n_files; i++) {
        const Nvr__File *own = files->files[i];
        if (*own->text && (!strcmp(own->path, wanted) ||
                           (!text && !strcmp(file_name(own->path), file_name(wanted)))))
            text = own->text;
    }
    return line_of(text, line);
}
