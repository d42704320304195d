#include "ncu/source.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/pattern.h"
#include "base/sort.h"
#include "command/ncu.h"
#include "command/registry.h"

static const struct column columns[] = {
    {"launch", "launch", VALUE_ID, false},      {NULL, "where", VALUE_CHART, false},
    {.key = "file", .type = VALUE_TEXT},        {.key = "line", .type = VALUE_ID},
    {.key = "function", .type = VALUE_TEXT},    {.key = "offset", .type = VALUE_ID},
    {"samples", "samples", VALUE_COUNT, false}, {"share", "share", VALUE_SHARE, false},
    {"top_stall", "mostly", VALUE_TEXT, false}, {"executed", "executed", VALUE_COUNT, false},
    {"text", "text", VALUE_TEXT, false},        {.key = "stalls", .type = VALUE_TEXT},
    {NULL, "file", VALUE_TEXT, false},
};

/* Instructions without a line are together, as line 0. */
static void merge_lines(struct ncu_source *source)
{
    struct interner lines = {0};
    size_t kept = 0;
    vec_each (each, &source->instructions) {
        const uint32_t key[] = {each->file, each->line};
        uint32_t index = intern(&lines, key, sizeof key);
        struct ncu_instruction *sum = &source->instructions.at[index];
        if (index == kept) {
            source->instructions.at[kept++] = *each;
            continue;
        }
        sum->samples += each->samples;
        sum->executed += each->executed;
        for (size_t i = 0; i < MOST_STALL_REASONS; i++)
            sum->stalls[i] += each->stalls[i];
    }
    source->instructions.count = kept;
    intern_free(&lines);
}

/* Lists the reasons for stalls, the most frequent first, and returns that one; or NULL. */
static const char *add_stalls(struct buffer *all, const struct ncu_source *source,
                              const struct ncu_instruction *own)
{
    struct keyed order[MOST_STALL_REASONS];
    size_t count = 0;
    for (uint32_t i = 0; i < source->reasons.count; i++)
        if (own->stalls[i] >= 1)
            order[count++] = (struct keyed){-number_rounded(own->stalls[i]), i};
    sort_keyed(order, count);
    for (size_t i = 0; i < count; i++)
        buffer_format(all, "%s%s=%" PRId64, i ? " " : "", source->reasons.at[order[i].item],
                      -order[i].key);
    return count ? source->reasons.at[order[0].item] : NULL;
}

static const char *text_at(const struct ncu_source *source, uint32_t id)
{
    return id == NONE ? NULL : intern_key(&source->texts, id);
}

static void add_row(const struct picked_launches *picked, const struct ncu_source *source,
                    bool by_line, double samples, const struct ncu_instruction *own)
{
    struct buffer where = {0};
    struct buffer stalls = {0};
    char *line = by_line && own->line ? ncu_source_line(source, own->file, own->line) : NULL;
    const char *text = by_line ? line : text_at(source, own->sass);
    if (!by_line)
        buffer_format(&where, "%04" PRIx64 "%s", own->offset, own->line ? " " : "");
    const char *file = own->line ? file_name(text_at(source, own->file)) : NULL;
    if (own->line)
        buffer_format(&where, "line %u", own->line);
    const char *top_stall = add_stalls(&stalls, source, own);
    const struct value row[LENGTH(columns)] = {
        value_of(picked->number),
        value_of_text(where.count ? where.at : "no line"),
        value_of_text(text_at(source, own->file)),
        value_if(own->line, own->line),
        value_of_text(by_line ? NULL : text_at(source, own->function)),
        value_if(!by_line, (int64_t)(own->offset & INT64_MAX)),
        value_if(source->has_samples, number_rounded(own->samples)),
        value_of_real(own->samples / samples),
        value_of_text(top_stall),
        value_if(source->has_executed, number_rounded(own->executed)),
        value_of_text(text),
        value_of_text(stalls.at),
        value_of_text(file),
    };
    if (pattern_matches(picked->pattern, buffer_text(&where)) ||
        (file && pattern_matches(picked->pattern, file)) ||
        (text && pattern_matches(picked->pattern, text)))
        result_add_row(picked->result, row, NULL);
    buffer_free(&where);
    buffer_free(&stalls);
    free(line);
}

static void explain(const struct picked_launches *picked, struct ncu_source *source, bool by_line)
{
    const struct request *request = picked->request;
    struct result *result = picked->result;
    struct error problem;
    if (!source->instructions.count) {
        result_note(result, "launch %u: not collected: ncu --section SourceCounters, or --set full",
                    picked->number);
        return;
    }
    char *first = by_line && source->instructions.at[0].line
                      ? ncu_source_line(source, source->instructions.at[0].file,
                                        source->instructions.at[0].line)
                      : NULL;
    if (!source->has_lines)
        result_note(result,
                    "by address, as there is no line information: compile with nvcc -lineinfo");
    else if (by_line && !first)
        result_note(result,
                    "the report lacks the text of some files: ncu --import-source yes keeps it");
    if (!by_line && request->load.may_run_nsys &&
        !ncu_source_disassemble(source, request->load.progress, &problem))
        result_note(result, "no SASS text: %s", problem.message);
    free(first);
}

static int hottest_first(const void *a, const void *b)
{
    const struct ncu_instruction *first = a;
    const struct ncu_instruction *second = b;
    int order = COMPARE(second->samples, first->samples);
    order = order ? order : COMPARE(second->executed, first->executed);
    return order ? order : COMPARE(first->address, second->address);
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    struct picked_launches picked;
    if (!launches_pick(&picked, request, result, "text", error))
        return false;
    result_set_columns(result, columns, LENGTH(columns));
    if (picked.numbers.count == 1)
        result_hide_column(result, "launch");
    while (launches_next(&picked) && !progress_cancelled(request->load.progress)) {
        struct ncu_source source = {0};
        double samples = 0;
        ncu_source_read(&source, picked.launch);
        bool by_line = source.has_lines && !request_integer(request, "by", 0);
        if (by_line)
            merge_lines(&source);
        vec_sort(&source.instructions, hottest_first);
        explain(&picked, &source, by_line);
        vec_each (each, &source.instructions)
            samples += each->samples;
        vec_each (each, &source.instructions)
            add_row(&picked, &source, by_line, samples, each);
        ncu_source_free(&source);
    }
    return launches_finish(&picked, error);
}

static const struct parameter parameters[] = {
    {"by", PARAMETER_CHOICE, .choices = CHOICES("line", "address"),
     .help = "what each row stands for"},
    {"text", PARAMETER_TEXT, "PATTERN", .help = "keep rows whose location or text has PATTERN"},
    LAUNCH_PARAMETERS,
    {0},
};

const struct command ncu_source_command = NCU_PAGE(
    "source", "list samples and stalls by source line", .parameters = parameters, .run = run);
