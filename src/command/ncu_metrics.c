/* The raw metrics, and the figures that the report's own sections show. */
#include "base/pattern.h"
#include "command/ncu.h"
#include "command/registry.h"

struct listing {
    struct result *result;
    struct pattern *pattern;
    uint32_t number;
    struct ncu_launch *launch;
    struct ncu_launch *baseline;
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

static void round_for_people(const struct listing *listing, struct value *value)
{
    if (!listing->result->is_for_people || !value->known || value->type != VALUE_REAL)
        return;
    if (fabs(value->real) >= 1000 && fabs(value->real) < 1e18)
        *value = (struct value){true, VALUE_COUNT, .integer = number_rounded(value->real)};
    else
        value->real = round(value->real * 1000) / 1000;
}

static void add_row(const struct listing *listing, const char *section, const char *label,
                    struct value key, struct ncu_value value)
{
    struct buffer rooms[2] = {0};
    struct short_text unit = ncu_unit(listing->metric->name);
    struct value row[12] = {value_of(listing->number), value_of_text(listing->launch->name)};
    size_t count = 2;
    if (listing->has_sections) {
        row[count++] = value_of_text(section);
        row[count++] = value_of_text(label);
    }
    row[count++] = value_of_text(listing->metric->name);
    row[count++] = value_of_text(unit.text);
    row[count++] = value_from(value, &rooms[0]);
    round_for_people(listing, &row[count - 1]);
    if (listing->has_instances)
        row[count++] = key;
    const struct ncu_metric *other =
        listing->baseline && !key.known ? ncu_find(listing->baseline, listing->metric->name) : NULL;
    row[count] = other ? value_from(other->value, &rooms[1]) : UNKNOWN;
    round_for_people(listing, &row[count]);
    row[count + 1] =
        value_of_real(other ? (value.real - other->value.real) / fabs(other->value.real) : NAN);
    result_add_row(listing->result, row, NULL);
    buffer_free(&rooms[0]);
    buffer_free(&rooms[1]);
}

static void add_instance(void *listing, struct ncu_value key, struct ncu_value value)
{
    struct buffer room = {0};
    add_row(listing, NULL, NULL, value_from(key, &room), value);
    buffer_free(&room);
}

static void add_cell(void *context, const char *section, const char *label,
                     const struct ncu_metric *metric)
{
    struct listing *listing = context;
    listing->metric = metric;
    if (pattern_matches(listing->pattern, metric->name) ||
        pattern_matches(listing->pattern, label) || pattern_matches(listing->pattern, section))
        add_row(listing, section, label, UNKNOWN, metric->value);
}

static void add_launch(struct listing *listing)
{
    ncu_decode(listing->launch);
    if (listing->has_sections) {
        ncu_each_cell(listing->launch, add_cell, listing);
        return;
    }
    vec_each (metric, &listing->launch->metrics) {
        if (ncu_is_list(metric) || !pattern_matches(listing->pattern, metric->name))
            continue;
        listing->metric = metric;
        add_row(listing, NULL, NULL, UNKNOWN, metric->value);
        if (listing->has_instances)
            ncu_each_instance(metric, add_instance, listing);
    }
}

static void add_columns(const struct listing *listing, size_t launches)
{
    struct result *result = listing->result;
    const struct {
        const char *name;
        enum value_type type;
        bool is_there;
    } all[] = {{"Launch", VALUE_ID, true},
               {"Kernel", VALUE_TEXT, true},
               {"Section", VALUE_TEXT, listing->has_sections},
               {"Label", VALUE_TEXT, listing->has_sections},
               {"Metric", VALUE_TEXT, true},
               {"Unit", VALUE_TEXT, true},
               {"Value", VALUE_ANY, true},
               {"Instance", VALUE_ANY, listing->has_instances},
               {"Baseline", VALUE_ANY, listing->baseline},
               {"Change", VALUE_CHANGE, listing->baseline}};
    for (size_t i = 0; i < LENGTH(all); i++)
        if (all[i].is_there)
            result_add_column(result, all[i].name, all[i].type);
    result_hide_column(result, "Kernel");
    if (listing->baseline) /* which leaves room for the names on a narrow screen */
        result_hide_column(result, "Unit");
    if (launches == 1)
        result_hide_column(result, "Launch");
    if (listing->has_sections)
        result_hide_column(result, "Metric");
}

static bool list(struct request *request, bool has_sections, struct result *result,
                 struct error *error)
{
    struct picked_launches picked;
    struct listing listing = {.result = result,
                              .has_instances = request_find(request, "instances") != NULL,
                              .has_sections = has_sections};
    bool done = launches_pick(&picked, request, result, error) &&
                (listing.pattern = request_pattern(request, "metric", error));
    listing.baseline = picked.baseline;
    add_columns(&listing, picked.numbers.count);
    for (size_t i = 0; done && i < picked.numbers.count && !result->stopped; i++) {
        listing.number = picked.numbers.at[i];
        listing.launch = picked.set->launches.at[listing.number];
        add_launch(&listing);
    }
    if (picked.numbers.count && !result->row_count)
        result_note(result, request_find(request, "metric")
                                ? "no metric matches"
                                : "the launches have none; ncu --set full collects them");
    done = done && pattern_finished(listing.pattern, error);
    pattern_free(listing.pattern);
    launches_unpick(&picked);
    return done;
}

static bool run_metrics(struct request *request, struct result *result, struct error *error)
{
    return list(request, false, result, error);
}

static bool run_sections(struct request *request, struct result *result, struct error *error)
{
    return list(request, true, result, error);
}

#define METRIC_PARAMETER                                                                   \
    {                                                                                      \
        "metric", PARAMETER_TEXT, "PATTERN", .help = "keep metrics whose name has PATTERN" \
    }

const struct command ncu_metrics_command = NCU_PAGE(
    "metrics", "list every metric, in base units",
    .parameters = (const struct parameter[]){METRIC_PARAMETER,
                                             {"instances", PARAMETER_FLAG,
                                              .help = "add a row for each instance of a metric"},
                                             LAUNCH_PARAMETERS,
                                             BASELINE_PARAMETER,
                                             {0}},
    .run = run_metrics);
const struct command ncu_sections_command = NCU_PAGE(
    "sections", "list the figures of the report's sections",
    .parameters =
        (const struct parameter[]){METRIC_PARAMETER, LAUNCH_PARAMETERS, BASELINE_PARAMETER, {0}},
    .run = run_sections);
