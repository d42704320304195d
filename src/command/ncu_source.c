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

static void add_stalls(struct buffer *top, struct buffer *all, const struct ncu_source *source,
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
    if (count)
        buffer_add(top, source->reasons.at[order[0].item]);
}

static const char *text_at(const struct ncu_source *source, uint32_t id)
{
    return id == NONE ? NULL : intern_key(&source->texts, id);
}

struct listing {
    struct result *result;
    struct pattern *pattern;
    uint32_t number;
    struct ncu_source source;
    bool by_line;
    double samples;
};

static void add_row(const struct listing *listing, const struct ncu_instruction *own)
{
    const struct ncu_source *source = &listing->source;
    struct buffer texts[3] = {0};
    char *line =
        listing->by_line && own->line ? ncu_source_line(source, own->file, own->line) : NULL;
    const char *text = listing->by_line ? line : text_at(source, own->sass);
    if (!listing->by_line)
        buffer_format(&texts[0], "%04" PRIx64 "%s", own->offset, own->line ? " " : "");
    const char *file = own->line ? file_name(text_at(source, own->file)) : NULL;
    if (own->line)
        buffer_format(&texts[0], "line %u", own->line);
    add_stalls(&texts[1], &texts[2], source, own);
    const struct value row[LENGTH(columns)] = {
        value_of(listing->number),
        value_of_text(texts[0].count ? texts[0].at : "no line"),
        value_of_text(text_at(source, own->file)),
        value_if(own->line, own->line),
        value_of_text(listing->by_line ? NULL : text_at(source, own->function)),
        value_if(!listing->by_line, (int64_t)(own->offset & INT64_MAX)),
        value_if(source->has_samples, number_rounded(own->samples)),
        value_of_real(own->samples / listing->samples),
        value_of_text(texts[1].at),
        value_if(source->has_executed, number_rounded(own->executed)),
        value_of_text(text),
        value_of_text(texts[2].at),
        value_of_text(file),
    };
    if (pattern_matches(listing->pattern, buffer_text(&texts[0])) ||
        (file && pattern_matches(listing->pattern, file)) ||
        (text && pattern_matches(listing->pattern, text)))
        result_add_row(listing->result, row, NULL);
    for (size_t i = 0; i < LENGTH(texts); i++)
        buffer_free(&texts[i]);
    free(line);
}

static void explain(struct listing *listing, const struct request *request)
{
    struct ncu_source *source = &listing->source;
    struct result *result = listing->result;
    struct error problem;
    if (!source->instructions.count) {
        result_note(result, "launch %u: not collected: ncu --section SourceCounters, or --set full",
                    listing->number);
        return;
    }
    char *first = listing->by_line && source->instructions.at[0].line
                      ? ncu_source_line(source, source->instructions.at[0].file,
                                        source->instructions.at[0].line)
                      : NULL;
    if (!source->has_lines)
        result_note(result,
                    "by address, as there is no line information: compile with nvcc -lineinfo");
    else if (listing->by_line && !first)
        result_note(result,
                    "the report lacks the text of some files: ncu --import-source yes keeps it");
    if (!listing->by_line && request->load.may_run_nsys &&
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
    struct listing listing = {.result = result};
    bool done = launches_pick(&picked, request, result, error) &&
                (listing.pattern = request_pattern(request, "text", error));
    result_set_columns(result, columns, LENGTH(columns));
    if (picked.numbers.count == 1)
        result_hide_column(result, "launch");
    for (size_t i = 0; done && i < picked.numbers.count && !result->stopped &&
                       !progress_cancelled(request->load.progress);
         i++) {
        listing.number = picked.numbers.at[i];
        ncu_source_read(&listing.source, picked.set->launches.at[listing.number]);
        listing.by_line = listing.source.has_lines && !request_integer(request, "by", 0);
        listing.samples = 0;
        if (listing.by_line)
            merge_lines(&listing.source);
        vec_sort(&listing.source.instructions, hottest_first);
        explain(&listing, request);
        vec_each (each, &listing.source.instructions)
            listing.samples += each->samples;
        vec_each (each, &listing.source.instructions)
            add_row(&listing, each);
        ncu_source_free(&listing.source);
    }
    done = done && pattern_finished(listing.pattern, error);
    pattern_free(listing.pattern);
    launches_unpick(&picked);
    return done;
}

const struct command ncu_source_command = NCU_PAGE(
    "source", "list samples and stalls by source line",
    .parameters =
        (const struct parameter[]){{"by", PARAMETER_CHOICE, .choices = CHOICES("line", "address"),
                                    .help = "what each row stands for"},
                                   {"text", PARAMETER_TEXT, "PATTERN",
                                    .help = "keep rows whose location or text has PATTERN"},
                                   LAUNCH_PARAMETERS,
                                   {0}},
    .run = run);
