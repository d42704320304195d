#include "trace/operators.h"

#include <strings.h>

#include "base/text.h"
#include "operator_inputs.h"
#include "trace/range_tree.h"

struct operator_inputs operator_inputs_of(const char *arguments)
{
    return (struct operator_inputs){json_loads(arguments, 0, NULL)};
}

void operator_inputs_free(struct operator_inputs *inputs)
{
    json_decref(inputs->lists);
    inputs->lists = NULL;
}

static const char *type_of(const struct operator_inputs *inputs, size_t input)
{
    const char *type = json_string_value(operator_input(inputs, LIST_TYPES, input));
    return !type ? "" : type + (text_starts_with(type, "c10::") ? strlen("c10::") : 0);
}

static void add_dimensions(struct buffer *out, const json_t *dimensions)
{
    buffer_add(out, "[");
    for (size_t i = 0; i < json_array_size(dimensions); i++)
        buffer_format(out, "%s%lld", i ? ", " : "",
                      (long long)json_integer_value(json_array_get(dimensions, i)));
    buffer_add(out, "]");
}

void operator_add_shapes(struct buffer *out, const struct operator_inputs *inputs)
{
    enum { MOST_OF_A_LIST = 4 };
    size_t start = out->count;
    for (size_t i = 0; i < json_array_size(json_array_get(inputs->lists, LIST_DIMENSIONS)); i++) {
        const json_t *dimensions = operator_input(inputs, LIST_DIMENSIONS, i);
        size_t count = json_array_size(dimensions);
        if (!count)
            continue;
        buffer_add(out, out->count > start ? ", " : "");
        if (!json_is_array(json_array_get(dimensions, 0))) {
            buffer_add(out, !strcmp(type_of(inputs, i), "long int") ? "long" : type_of(inputs, i));
            add_dimensions(out, dimensions);
            continue;
        }
        for (size_t n = 0; n < MIN(count, (size_t)MOST_OF_A_LIST); n++) {
            buffer_add(out, n ? ", " : "(");
            add_dimensions(out, json_array_get(dimensions, n));
        }
        if (count > MOST_OF_A_LIST)
            buffer_format(out, " and %zu more", count - MOST_OF_A_LIST);
        buffer_add(out, ")");
    }
}

int64_t operator_type_bytes(const char *type)
{
    /* The first whose name begins the type's. */
    static const struct {
        const char *name;
        int64_t bytes;
    } types[] = {{"float8", 1},      {"float4", 1},        {"float", 4},         {"bfloat16", 2},
                 {"half", 2},        {"double", 8},        {"long", 8},          {"int", 4},
                 {"short", 2},       {"char", 1},          {"byte", 1},          {"bool", 1},
                 {"signed char", 1}, {"unsigned char", 1}, {"uint16", 2},        {"uint32", 4},
                 {"uint64", 8},      {"complexfloat", 8},  {"complexdouble", 16}};
    type += text_starts_with(type, "c10::") ? strlen("c10::") : 0;
    for (size_t i = 0; i < LENGTH(types); i++)
        if (!strncasecmp(type, types[i].name, strlen(types[i].name)))
            return types[i].bytes;
    return 0;
}

int64_t operator_first_bytes(const struct operator_inputs *inputs)
{
    struct tensor first = operator_tensor(inputs, 0);
    int64_t each = operator_type_bytes(type_of(inputs, 0));
    return first.rank && each ? number_rounded(tensor_elements(&first, 0) * (double)each) : -1;
}

static bool is_operator(struct event range)
{
    return event_range_role(range) == RANGE_OPERATOR;
}

struct event operator_of_work(struct event work)
{
    const struct profile *profile = work.profile;
    uint32_t node = range_tree_parent(profile, profile->range_tree.node.at[work.id]);
    for (int steps = 0; node != NONE && steps < INNERMOST_TAKEN; steps++) {
        if (is_operator(range_tree_member(profile, node)))
            return range_tree_member(profile, node);
        node = range_tree_parent(profile, node);
    }
    return NO_EVENT;
}

static bool is_numbered(struct event range)
{
    const uint16_t both = CLASS_OPERATOR | CLASS_HAS_SEQ;
    return (event_class_of(range)->flags & both) == both;
}

/*
 * An operator bears the number that the next node of the backward pass will get. So of those with
 * one number, the last to begin has made that node.
 */
struct event operator_counterpart(struct event range)
{
    const struct profile *profile = range.profile;
    struct index_range all = profile_role_events(profile, ROLE_RANGES);
    struct event found = NO_EVENT;
    if (!is_numbered(range))
        return NO_EVENT;
    bool goes_back = event_means(range, MEANS_AUTOGRAD);
    int64_t nearest_ns = INT64_MAX;
    for (struct event other = {profile, all.first}; other.id < all.first + all.count; other.id++) {
        if (profile->sides.at[other.id].counters.seq != profile->sides.at[range.id].counters.seq ||
            !is_numbered(other) || event_means(other, MEANS_AUTOGRAD) == goes_back)
            continue;
        int64_t ns =
            (event_span(other).start_ns - event_span(range).start_ns) * (goes_back ? -1 : 1);
        if (ns >= 0 && ns < nearest_ns) {
            nearest_ns = ns;
            found = other;
        }
    }
    return found;
}
