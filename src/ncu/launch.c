/* One result: its names, metrics, sections and advice. */
#include <math.h>

#include "base/sort.h"
#include "base/text.h"
#include "decode.h"

/* A range, a list or a graph, as if it were a kernel. */
static bool decode_result(const struct ncu_launch *launch, nvr_Kernel *kernel)
{
    static const char *const names[NCU_KINDS] = {"", "range", "command list", "graph"};
    if (launch->kind == NCU_KERNEL)
        return wire_decode(launch->encoded, nvr_Kernel_fields, kernel);
    nvr_Workload other = {0};
    bool sound = wire_decode(launch->encoded, nvr_Workload_fields, &other);
    struct wire_field *rules = launch->kind == NCU_RANGE  ? &other.range_rules
                               : launch->kind == NCU_LIST ? &other.list_rules
                                                          : &other.graph_rules;
    *kernel = (nvr_Kernel){.thread = other.thread,
                           .demangled = launch->kind == NCU_LIST && other.list_name.last.size
                                            ? other.list_name
                                            : wire_of(names[launch->kind]),
                           .metrics = other.metrics,
                           .sections = other.sections,
                           .rules = *rules,
                           .nvtx = other.nvtx};
    other.metrics = other.sections = *rules = (struct wire_field){0};
    wire_release(nvr_Workload_fields, &other);
    return sound;
}

bool launch_read_head(struct ncu_launch *launch)
{
    nvr_Kernel kernel = {0};
    bool sound =
        decode_result(launch, &kernel) && nvtx_read(launch, kernel.nvtx.last, kernel.thread);
    const struct wire_field *names[] = {&kernel.renamed, &kernel.demangled, &kernel.function,
                                        &kernel.mangled};
    size_t first = 0;
    while (first + 1 < LENGTH(names) && !names[first]->last.size)
        first++;
    launch->name = wire_text(*names[first]);
    launch->function = wire_text(kernel.function.last.size ? kernel.function : *names[first]);
    launch->mangled = wire_text(kernel.mangled);
    launch->source = kernel.reference.source;
    launch->has_shape = kernel.has_grid && kernel.has_block;
    memcpy(launch->grid, (const uint64_t[]){kernel.grid.x, kernel.grid.y, kernel.grid.z},
           sizeof launch->grid);
    memcpy(launch->block, (const uint64_t[]){kernel.block.x, kernel.block.y, kernel.block.z},
           sizeof launch->block);
    vec_each (each, &kernel.metrics.all) {
        nvr_MetricHead metric = {0};
        sound = sound && wire_decode(*each, nvr_MetricHead_fields, &metric);
    }
    wire_release(nvr_Kernel_fields, &kernel);
    return sound;
}

void launch_free(struct ncu_launch *launch)
{
    vec_each (range, &launch->ranges) {
        free(range->domain);
        free(range->name);
    }
    vec_each (advice, &launch->advice) {
        free(advice->rule);
        free(advice->headline);
        free(advice->text);
    }
    vec_free(&launch->ranges);
    vec_free(&launch->advice);
    vec_free(&launch->metrics);
    free(launch->name);
    free(launch->function);
    free(launch->mangled);
}

static struct ncu_value value_from(const nvr_Value *value)
{
    uint64_t whole = value->has_whole ? value->whole : value->small;
    if (value->has_whole || value->has_small)
        return (struct ncu_value){NCU_WHOLE, whole, (double)whole, {0}};
    if (value->has_real || value->has_single)
        return (struct ncu_value){NCU_REAL, 0, value->has_real ? value->real : value->single, {0}};
    return (struct ncu_value){value->text.last.at ? NCU_TEXT : NCU_NOTHING, 0, NAN,
                              value->text.last};
}

/* "@url:LABEL:URL@" and "@section:ID:LABEL@" become their labels. */
static char *without_markup(struct wire_field field)
{
    char *raw = wire_text(field);
    struct buffer out = {0};
    for (const char *c = raw; *c;) {
        bool is_url = text_starts_with(c, "@url:");
        const char *end = is_url || text_starts_with(c, "@section:") ? strchr(c + 1, '@') : NULL;
        const char *first = end ? strchr(c, ':') + 1 : NULL;
        const char *colon = end ? memchr(first, ':', (size_t)(end - first)) : NULL;
        if (colon)
            buffer_add_bytes(&out, is_url ? first : colon + 1,
                             (size_t)(is_url ? colon - first : end - colon - 1));
        else
            buffer_add_bytes(&out, *c == '\n' ? " " : c, 1);
        c = colon ? end + 1 : c + 1;
    }
    free(raw);
    char *text = text_trimmed(buffer_text(&out));
    buffer_free(&out);
    return text;
}

static void read_rule(struct ncu_launch *launch, struct bytes encoded)
{
    static const char *const types[] = {NULL, "information", "warning", "error", "optimisation"};
    enum { SPEEDUP_GLOBAL = 2 };
    nvr_Rule rule = {0};
    wire_decode(encoded, nvr_Rule_fields, &rule);
    vec_each (each, &rule.body.items.all) {
        nvr_Item item = {0};
        if (!wire_decode(*each, nvr_Item_fields, &item) || !item.message.text.last.size)
            continue;
        vec_push(
            &launch->advice,
            (struct ncu_advice){
                wire_text(rule.id),
                wire_text(item.message.headline.last.size ? item.message.headline : rule.title),
                without_markup(item.message.text),
                item.message.type < LENGTH(types) ? types[item.message.type] : NULL,
                item.speedup.has_percent ? item.speedup.percent : NAN,
                item.speedup.kind == SPEEDUP_GLOBAL});
    }
    wire_release(nvr_Rule_fields, &rule);
}

static int by_name(const void *a, const void *b)
{
    const struct ncu_metric *first = a;
    const struct ncu_metric *second = b;
    int order = strcmp(first->name, second->name);
    return order ? order : COMPARE((uintptr_t)first->encoded.at, (uintptr_t)second->encoded.at);
}

void ncu_decode(struct ncu_launch *launch)
{
    const vec_text *strings = &launch->report->strings;
    nvr_Kernel kernel = {0};
    size_t kept = 0;
    if (launch->is_decoded)
        return;
    launch->is_decoded = true;
    decode_result(launch, &kernel);
    vec_each (each, &kernel.metrics.all) {
        nvr_MetricHead metric = {0};
        if (wire_decode(*each, nvr_MetricHead_fields, &metric) && metric.name < strings->count)
            vec_push(&launch->metrics, (struct ncu_metric){strings->at[metric.name],
                                                           value_from(&metric.value), *each});
    }
    vec_sort(&launch->metrics, by_name);
    vec_each (metric, &launch->metrics)
        if (!kept || strcmp(metric->name, launch->metrics.at[kept - 1].name) != 0)
            launch->metrics.at[kept++] = *metric;
    launch->metrics.count = kept;
    vec_each (rule, &kernel.rules.all)
        read_rule(launch, *rule);
    wire_release(nvr_Kernel_fields, &kernel);
}

size_t ncu_seek(struct ncu_launch *launch, const char *name)
{
    ncu_decode(launch);
    size_t index = 0;
    bisect(index, launch->metrics.count, strcmp(launch->metrics.at[index].name, name) < 0);
    return index;
}

const struct ncu_metric *ncu_find(struct ncu_launch *launch, const char *name)
{
    size_t index = ncu_seek(launch, name);
    return index < launch->metrics.count && !strcmp(launch->metrics.at[index].name, name)
               ? &launch->metrics.at[index]
               : NULL;
}

double ncu_number(struct ncu_launch *launch, const char *name)
{
    const struct ncu_metric *metric = ncu_find(launch, name);
    return metric && isfinite(metric->value.real) ? metric->value.real : NAN;
}

char *ncu_text(struct ncu_launch *launch, const char *name)
{
    const struct ncu_metric *metric = ncu_find(launch, name);
    return metric && metric->value.type == NCU_TEXT
               ? wire_text((struct wire_field){.last = metric->value.text})
               : NULL;
}

bool ncu_is_list(const struct ncu_metric *metric)
{
    return text_starts_with(metric->name, "breakdown:") || text_starts_with(metric->name, "group:");
}

void ncu_each_instance(const struct ncu_metric *metric,
                       void (*take)(void *context, struct ncu_value key, struct ncu_value value),
                       void *context)
{
    nvr_Metric whole = {0};
    if (metric)
        wire_decode(metric->encoded, nvr_Metric_fields, &whole);
    vec_each (each, &whole.instances.all) {
        nvr_Instance instance = {0};
        if (wire_decode(*each, nvr_Instance_fields, &instance))
            take(context, value_from(&instance.key), value_from(&instance.value));
    }
    wire_release(nvr_Metric_fields, &whole);
}

/* The cell itself, or the first of its alternatives that was collected. */
static void read_cell(struct ncu_launch *launch, const char *section, struct bytes encoded,
                      ncu_cell_taker *take, void *context)
{
    nvr_Cell first = {0};
    const struct ncu_metric *metric = NULL;
    wire_decode(encoded, nvr_Cell_fields, &first);
    for (size_t i = 0; !metric && i <= first.alternatives.all.count; i++) {
        nvr_Cell cell = {0};
        wire_decode(i ? first.alternatives.all.at[i - 1] : encoded, nvr_Cell_fields, &cell);
        char *name = wire_text(cell.metric);
        char *label = wire_text(cell.label.last.size ? cell.label : first.label);
        if ((metric = ncu_find(launch, name)))
            take(context, section, *label ? label : name, metric);
        free(label);
        free(name);
        wire_release(nvr_Cell_fields, &cell);
    }
    wire_release(nvr_Cell_fields, &first);
}

void ncu_each_cell(struct ncu_launch *launch, ncu_cell_taker *take, void *context)
{
    nvr_Kernel kernel = {0};
    VEC(nvr_Section) sections = {0};
    decode_result(launch, &kernel);
    vec_zeroed(&sections, kernel.sections.all.count);
    for (size_t i = 0; i < sections.count; i++)
        wire_decode(kernel.sections.all.at[i], nvr_Section_fields, &sections.at[i]);
    vec_sort_by(section, &sections, (int64_t)MIN(section->order, (uint64_t)INT32_MAX));
    vec_each (section, &sections) {
        char *title = wire_text(section->title);
        vec_each (cell, &section->header.cells.all)
            read_cell(launch, title, *cell, take, context);
        wire_release(nvr_Section_fields, section);
        free(title);
    }
    vec_free(&sections);
    wire_release(nvr_Kernel_fields, &kernel);
}
