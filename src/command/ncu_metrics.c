/* The raw metrics, and the figures that the report's own sections show. */
#include "base/pattern.h"
#include "command/ncu.h"
#include "command/registry.h"

struct metric_table {
    struct picked_launches picked;
    const struct ncu_metric *metric;
    bool has_instances;
    bool has_sections;
};

/* Text is copied to `room`. */
static struct value value_from(struct ncu_value value, struct buffer *room)
{
    struct value plain = value_of_real(value.real);
    plain.type = VALUE_REAL;
    if (value.type == NCU_TEXT) {
        buffer_add_bytes(room, (const char *)value.text.at, value.text.size);
        return (struct value){true, VALUE_TEXT, .text = buffer_text(room)};
    }
    if (value.type == NCU_WHOLE && value.whole <= INT64_MAX)
        return (struct value){true, VALUE_COUNT, .integer = (int64_t)value.whole};
    if (plain.known && fabs(value.real) < 1e18 && value.real == floor(value.real))
        return (struct value){true, VALUE_COUNT, .integer = (int64_t)value.real};
    return plain;
}

static void round_for_people(const struct metric_table *table, struct value *value)
{
    if (!table->picked.result->is_for_people || !value->known || value->type != VALUE_REAL)
        return;
    if (fabs(value->real) >= 1000 && fabs(value->real) < 1e18)
        *value = (struct value){true, VALUE_COUNT, .integer = number_rounded(value->real)};
    else
        value->real = round(value->real * 1000) / 1000;
}

static void add_row(const struct metric_table *table, const char *section, const char *label,
                    struct value key, struct ncu_value value)
{
    struct buffer rooms[2] = {0};
    struct short_text unit = ncu_unit(table->metric->name);
    struct value row[12] = {value_of(table->picked.number),
                            value_of_text(table->picked.launch->name)};
    size_t count = 2;
    if (table->has_sections) {
        row[count++] = value_of_text(section);
        row[count++] = value_of_text(label);
    }
    row[count++] = value_of_text(table->metric->name);
    row[count++] = value_of_text(unit.text);
    row[count++] = value_from(value, &rooms[0]);
    round_for_people(table, &row[count - 1]);
    if (table->has_instances)
        row[count++] = key;
    const struct ncu_metric *other = table->picked.baseline && !key.known
                                         ? ncu_find(table->picked.baseline, table->metric->name)
                                         : NULL;
    row[count] = other ? value_from(other->value, &rooms[1]) : UNKNOWN;
    round_for_people(table, &row[count]);
    row[count + 1] =
        value_of_real(other ? (value.real - other->value.real) / fabs(other->value.real) : NAN);
    result_add_row(table->picked.result, row, NULL);
    buffer_free(&rooms[0]);
    buffer_free(&rooms[1]);
}

static void add_instance(void *table, struct ncu_value key, struct ncu_value value)
{
    struct buffer room = {0};
    add_row(table, NULL, NULL, value_from(key, &room), value);
    buffer_free(&room);
}

static void add_cell(void *context, const char *section, const char *label,
                     const struct ncu_metric *metric)
{
    struct metric_table *table = context;
    table->metric = metric;
    if (pattern_matches(table->picked.pattern, metric->name) ||
        pattern_matches(table->picked.pattern, label) ||
        pattern_matches(table->picked.pattern, section))
        add_row(table, section, label, UNKNOWN, metric->value);
}

static void add_launch(struct metric_table *table)
{
    ncu_decode(table->picked.launch);
    if (table->has_sections) {
        ncu_each_cell(table->picked.launch, add_cell, table);
        return;
    }
    vec_each (metric, &table->picked.launch->metrics) {
        if (ncu_is_list(metric) || !pattern_matches(table->picked.pattern, metric->name))
            continue;
        table->metric = metric;
        add_row(table, NULL, NULL, UNKNOWN, metric->value);
        if (table->has_instances)
            ncu_each_instance(metric, add_instance, table);
    }
}

static void add_columns(const struct metric_table *table)
{
    struct result *result = table->picked.result;
    const struct {
        const char *name;
        enum value_type type;
        bool is_there;
    } all[] = {{"Launch", VALUE_ID, true},
               {"Kernel", VALUE_TEXT, true},
               {"Section", VALUE_TEXT, table->has_sections},
               {"Label", VALUE_TEXT, table->has_sections},
               {"Metric", VALUE_TEXT, true},
               {"Unit", VALUE_TEXT, true},
               {"Value", VALUE_ANY, true},
               {"Instance", VALUE_ANY, table->has_instances},
               {"Baseline", VALUE_ANY, table->picked.baseline},
               {"Change", VALUE_CHANGE, table->picked.baseline}};
    for (size_t i = 0; i < LENGTH(all); i++)
        if (all[i].is_there)
            result_add_column(result, all[i].name, all[i].type);
    result_hide_column(result, "Kernel");
    if (table->picked.baseline) /* which leaves room for the names on a narrow screen */
        result_hide_column(result, "Unit");
    if (table->picked.numbers.count == 1)
        result_hide_column(result, "Launch");
    if (table->has_sections)
        result_hide_column(result, "Metric");
}

static bool list(struct request *request, bool has_sections, struct result *result,
                 struct error *error)
{
    struct metric_table table = {.has_instances = request_find(request, "instances") != NULL,
                                 .has_sections = has_sections};
    if (!launches_pick(&table.picked, request, result, "metric", error))
        return false;
    add_columns(&table);
    while (launches_next(&table.picked))
        add_launch(&table);
    if (table.picked.numbers.count && !result->row_count)
        result_note(result, request_find(request, "metric")
                                ? "no metric matches"
                                : "the launches have none; ncu --set full collects them");
    return launches_finish(&table.picked, error);
}

static bool run_metrics(struct request *request, struct result *result, struct error *error)
{
    return list(request, false, result, error);
}

static bool run_sections(struct request *request, struct result *result, struct error *error)
{
    return list(request, true, result, error);
}

static const struct parameter metrics_parameters[] = {
    {"metric", PARAMETER_TEXT, "PATTERN", .help = "keep metrics whose name has PATTERN"},
    {"instances", PARAMETER_FLAG, .help = "add a row for each instance of a metric"},
    LAUNCH_PARAMETERS,
    BASELINE_PARAMETER,
    {0},
};

static const struct parameter sections_parameters[] = {
    {"metric", PARAMETER_TEXT, "PATTERN", .help = "keep metrics whose name has PATTERN"},
    LAUNCH_PARAMETERS,
    BASELINE_PARAMETER,
    {0},
};

const struct command ncu_metrics_command =
    NCU_PAGE("metrics", "list every metric, in base units", .parameters = metrics_parameters,
             .run = run_metrics);
const struct command ncu_sections_command =
    NCU_PAGE("sections", "list the figures of the report's sections",
             .parameters = sections_parameters, .run = run_sections);
