/* One result: its names, metrics, sections and advice. */
#include <math.h>

#include "base/sort.h"
#include "base/text.h"
#include "decode.h"

struct encoded_list {
    const ProtobufCBinaryData *at;
    size_t count;
};

/* What kernels, ranges, lists and graphs have in common. */
struct result_parts {
    void *message; /* that holds the rest; NULL where it is corrupt */
    uint64_t thread;
    const Nvr__Nvtx *nvtx;
    struct encoded_list metrics;
    struct encoded_list sections;
    struct encoded_list rules;
};

static struct result_parts decode_kernel(struct bytes encoded)
{
    Nvr__Kernel *kernel = wire_decode(encoded, &nvr__kernel__descriptor);
    if (!kernel)
        return (struct result_parts){0};
    return (struct result_parts){kernel,
                                 kernel->thread,
                                 kernel->nvtx,
                                 {kernel->metrics, kernel->n_metrics},
                                 {kernel->sections, kernel->n_sections},
                                 {kernel->rules, kernel->n_rules}};
}

static struct result_parts decode_result(const struct ncu_launch *launch)
{
    if (launch->kind == NCU_KERNEL)
        return decode_kernel(launch->encoded);
    Nvr__Workload *other = wire_decode(launch->encoded, &nvr__workload__descriptor);
    if (!other)
        return (struct result_parts){0};
    const struct encoded_list rules[NCU_KINDS] = {
        [NCU_RANGE] = {other->range_rules, other->n_range_rules},
        [NCU_LIST] = {other->list_rules, other->n_list_rules},
        [NCU_GRAPH] = {other->graph_rules, other->n_graph_rules}};
    return (struct result_parts){other,
                                 other->thread,
                                 other->nvtx,
                                 {other->metrics, other->n_metrics},
                                 {other->sections, other->n_sections},
                                 rules[launch->kind]};
}

static void read_shape(uint64_t sides[3], const Nvr__Shape *shape)
{
    if (shape)
        memcpy(sides, (const uint64_t[]){shape->x, shape->y, shape->z}, 3 * sizeof *sides);
}

static void name_kernel(struct ncu_launch *launch, const Nvr__Kernel *kernel)
{
    const char *names[] = {kernel->renamed, kernel->demangled, kernel->function, kernel->mangled};
    size_t first = 0;
    while (first + 1 < LENGTH(names) && !*names[first])
        first++;
    launch->name = memory_text(names[first]);
    launch->function = memory_text(*kernel->function ? kernel->function : names[first]);
    launch->mangled = memory_text(kernel->mangled);
    launch->source = kernel->reference ? kernel->reference->source : 0;
    launch->has_shape = kernel->grid && kernel->block;
    read_shape(launch->grid, kernel->grid);
    read_shape(launch->block, kernel->block);
}

static void name_workload(struct ncu_launch *launch, const Nvr__Workload *workload)
{
    static const char *const names[NCU_KINDS] = {"", "range", "command list", "graph"};
    bool is_named = launch->kind == NCU_LIST && *workload->list_name;
    launch->name = memory_text(is_named ? workload->list_name : names[launch->kind]);
    launch->function = memory_text(launch->name);
    launch->mangled = memory_text("");
}

static Nvr__MetricHead *decode_head(ProtobufCBinaryData metric)
{
    return wire_decode(wire_bytes(metric), &nvr__metric_head__descriptor);
}

bool launch_read_head(struct ncu_launch *launch)
{
    struct result_parts parts = decode_result(launch);
    if (!parts.message)
        return false;
    if (launch->kind == NCU_KERNEL)
        name_kernel(launch, parts.message);
    else
        name_workload(launch, parts.message);
    if (parts.nvtx)
        nvtx_read(launch, parts.nvtx, parts.thread);
    bool sound = true;
    for (size_t i = 0; sound && i < parts.metrics.count; i++) {
        Nvr__MetricHead *metric = decode_head(parts.metrics.at[i]);
        sound = metric != NULL;
        wire_free(metric);
    }
    wire_free(parts.message);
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

/* Its text lasts as long as the message. */
static struct ncu_value value_from(const Nvr__Value *value)
{
    if (!value)
        return (struct ncu_value){NCU_NOTHING, 0, NAN, {0}};
    uint64_t whole = value->has_whole ? value->whole : value->small;
    if (value->has_whole || value->has_small)
        return (struct ncu_value){NCU_WHOLE, whole, (double)whole, {0}};
    if (value->has_real || value->has_single)
        return (struct ncu_value){NCU_REAL, 0, value->has_real ? value->real : value->single, {0}};
    return (struct ncu_value){value->has_text ? NCU_TEXT : NCU_NOTHING, 0, NAN,
                              wire_bytes(value->text)};
}

/* "@url:LABEL:URL@" and "@section:ID:LABEL@" become their labels. */
static char *without_markup(const char *raw)
{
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
    char *text = text_trimmed(buffer_text(&out));
    buffer_free(&out);
    return text;
}

static void read_rule(struct ncu_launch *launch, struct bytes encoded)
{
    static const char *const types[] = {NULL, "information", "warning", "error", "optimisation"};
    enum { SPEEDUP_GLOBAL = 2 };
    Nvr__Rule *rule = wire_decode(encoded, &nvr__rule__descriptor);
    for (size_t i = 0; rule && rule->body && i < rule->body->n_items; i++) {
        const Nvr__Message *message = rule->body->items[i]->message;
        const Nvr__Speedup *speedup = rule->body->items[i]->speedup;
        if (!message || !*message->text)
            continue;
        vec_push(
            &launch->advice,
            (struct ncu_advice){memory_text(rule->id),
                                memory_text(*message->headline ? message->headline : rule->title),
                                without_markup(message->text),
                                message->type < LENGTH(types) ? types[message->type] : NULL,
                                speedup && speedup->has_percent ? speedup->percent : NAN,
                                speedup && speedup->kind == SPEEDUP_GLOBAL});
    }
    wire_free(rule);
}

static int by_name(const void *a, const void *b)
{
    const struct ncu_metric *first = a;
    const struct ncu_metric *second = b;
    int order = strcmp(first->name, second->name);
    return order ? order : COMPARE((uintptr_t)first->encoded.at, (uintptr_t)second->encoded.at);
}

static void read_metric(struct ncu_launch *launch, ProtobufCBinaryData encoded, struct bytes *rest)
{
    const vec_text *strings = &launch->report->strings;
    Nvr__MetricHead *head = decode_head(encoded);
    if (head->name < strings->count) {
        struct ncu_metric metric = {strings->at[head->name], value_from(head->value),
                                    wire_view(rest, encoded)};
        struct bytes own = metric.encoded;
        if (metric.value.type == NCU_TEXT)
            metric.value.text = wire_view(&own, head->value->text);
        vec_push(&launch->metrics, metric);
    }
    wire_free(head);
}

void ncu_decode(struct ncu_launch *launch)
{
    size_t kept = 0;
    if (launch->is_decoded)
        return;
    launch->is_decoded = true;
    struct result_parts parts = decode_result(launch);
    struct bytes rest = launch->encoded;
    for (size_t i = 0; i < parts.metrics.count; i++)
        read_metric(launch, parts.metrics.at[i], &rest);
    vec_sort(&launch->metrics, by_name);
    vec_each (metric, &launch->metrics)
        if (!kept || strcmp(metric->name, launch->metrics.at[kept - 1].name) != 0)
            launch->metrics.at[kept++] = *metric;
    launch->metrics.count = kept;
    for (size_t i = 0; i < parts.rules.count; i++)
        read_rule(launch, wire_bytes(parts.rules.at[i]));
    wire_free(parts.message);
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
               ? memory_text_part((const char *)metric->value.text.at, metric->value.text.size)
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
    Nvr__Metric *whole = metric ? wire_decode(metric->encoded, &nvr__metric__descriptor) : NULL;
    for (size_t i = 0; whole && i < whole->n_instances; i++)
        take(context, value_from(whole->instances[i]->key), value_from(whole->instances[i]->value));
    wire_free(whole);
}

/* The cell itself, or the first of its alternatives that was collected. */
static void read_cell(struct ncu_launch *launch, const char *section, const Nvr__Cell *cell,
                      ncu_cell_taker *take, void *context)
{
    const struct ncu_metric *metric = ncu_find(launch, cell->metric);
    const char *label = cell->label;
    for (size_t i = 0; !metric && i < cell->n_alternatives; i++) {
        const Nvr__Alternative *other = cell->alternatives[i];
        metric = ncu_find(launch, other->metric);
        label = *other->label ? other->label : cell->label;
    }
    if (metric)
        take(context, section, *label ? label : metric->name, metric);
}

void ncu_each_cell(struct ncu_launch *launch, ncu_cell_taker *take, void *context)
{
    struct result_parts parts = decode_result(launch);
    VEC(Nvr__Section *) sections = {0};
    for (size_t i = 0; i < parts.sections.count; i++) {
        Nvr__Section *section =
            wire_decode(wire_bytes(parts.sections.at[i]), &nvr__section__descriptor);
        if (section)
            vec_push(&sections, section);
    }
    vec_sort_by(section, &sections, (int64_t)MIN((*section)->order, (uint64_t)INT32_MAX));
    vec_each (section, &sections) {
        const Nvr__Table *header = (*section)->header;
        for (size_t i = 0; header && i < header->n_cells; i++)
            read_cell(launch, (*section)->title, header->cells[i], take, context);
        wire_free(*section);
    }
    vec_free(&sections);
    wire_free(parts.message);
}
