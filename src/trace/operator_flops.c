/* A multiplication and an addition are two. Arguments have their places in PyTorch 2.13. */
#include <ctype.h>
#include <math.h>

#include "operator_inputs.h"

#define UNKNOWN_FLOPS (-1.0)

/* Where an operator has the arguments that its formula needs. */
struct schema {
    const char *name;
    double (*formula)(const struct operator_inputs *inputs, const struct schema *schema);
    int first;  /* the left matrix; a convolution's input or gradient; the query */
    int second; /* the right matrix; the weight; the key, with the value after it */
    int at[5];  /* by the formula's own enumeration; -1 for what this operator lacks */
};

/* "" for a value that is not recorded. */
static const char *value_at(const struct operator_inputs *inputs, int input)
{
    const char *text =
        input < 0 ? NULL : json_string_value(operator_input(inputs, LIST_VALUES, (size_t)input));
    return text ? text : "";
}

/* An item of "[2, 2]", where one item stands for all; negative without any. */
static double item_at(const struct operator_inputs *inputs, int input, size_t index)
{
    const char *at = value_at(inputs, input);
    double item = -1;
    for (size_t i = 0; i <= index; i++) {
        char *end = NULL;
        at += strspn(at, "[, ");
        long number = strtol(at, &end, 10);
        item = end > at ? (double)number : item;
        at = end;
    }
    return item;
}

/* [..., m, k] by [..., k, n], or by a vector. */
static double product(const struct operator_inputs *inputs, const struct schema *schema)
{
    struct tensor left = operator_tensor(inputs, (size_t)schema->first);
    struct tensor right = operator_tensor(inputs, (size_t)schema->second);
    if (!left.rank || !right.rank)
        return UNKNOWN_FLOPS;
    return 2 * tensor_elements(&left, 0) * (right.rank > 1 ? right.sizes[right.rank - 1] : 1);
}

enum { STRIDE, PADDING, DILATION, TRANSPOSED, MASK };

/* Each output takes one filter. A transposed convolution has its input in the place of that. */
static double convolution(const struct operator_inputs *inputs, const struct schema *schema)
{
    struct tensor input = operator_tensor(inputs, (size_t)schema->first);
    struct tensor weight = operator_tensor(inputs, (size_t)schema->second);
    if (input.rank < 3 || input.rank != weight.rank)
        return UNKNOWN_FLOPS;
    if (strstr(schema->name, "transpose") ||
        !strcmp(value_at(inputs, schema->at[TRANSPOSED]), "True"))
        return 2 * tensor_elements(&input, 0) * tensor_elements(&weight, 1);
    double outputs = input.sizes[0] * weight.sizes[0];
    for (size_t axis = 2; axis < input.rank; axis++) {
        double stride = item_at(inputs, schema->at[STRIDE], axis - 2);
        double padding = item_at(inputs, schema->at[PADDING], axis - 2);
        double dilation = item_at(inputs, schema->at[DILATION], axis - 2);
        double room = input.sizes[axis] + 2 * padding - dilation * (weight.sizes[axis] - 1) - 1;
        if (stride < 1 || padding < 0 || dilation < 1 || room < 0)
            return UNKNOWN_FLOPS;
        outputs *= floor(room / stride) + 1;
    }
    return 2 * outputs * tensor_elements(&weight, 1);
}

/* The gradients of the input and of the weight each cost what the forward pass does. */
static double convolution_gradients(const struct operator_inputs *inputs,
                                    const struct schema *schema)
{
    bool is_transposed = !strcmp(value_at(inputs, schema->at[TRANSPOSED]), "True");
    struct tensor output = operator_tensor(inputs, (size_t)schema->first + is_transposed);
    struct tensor weight = operator_tensor(inputs, (size_t)schema->second);
    const char *mask = value_at(inputs, schema->at[MASK]);
    int gradients = 1;
    if (output.rank < 3 || output.rank != weight.rank || (schema->at[MASK] >= 0 && !*mask))
        return UNKNOWN_FLOPS;
    if (*mask)
        gradients = !strncmp(mask, "[True", strlen("[True")) + (strstr(mask, ", True,") != NULL);
    return 2 * gradients * tensor_elements(&output, 0) * tensor_elements(&weight, 1);
}

enum { SEQUENCE_AXIS, CAUSAL, WINDOW };

/* The backward pass makes the scores again, and so has five products for the forward's two. */
static double attention(const struct operator_inputs *inputs, const struct schema *schema)
{
    struct tensor query = operator_tensor(inputs, (size_t)schema->first);
    struct tensor key = operator_tensor(inputs, (size_t)schema->second);
    struct tensor value = operator_tensor(inputs, (size_t)schema->second + 1);
    const char *causal = value_at(inputs, schema->at[CAUSAL]);
    if (query.rank != 4 || key.rank != 4 || value.rank != 4 || !query.sizes[3] || !*causal)
        return UNKNOWN_FLOPS;
    int axis = schema->at[SEQUENCE_AXIS];
    double window = item_at(inputs, schema->at[WINDOW], 0);
    /* The type of a mask is a number, and older versions have a truth value in its place. */
    if ((window > 0 && window < key.sizes[axis]) ||
        (strstr(schema->name, "efficient") && !isdigit((unsigned char)*causal)))
        return UNKNOWN_FLOPS;
    double scores = tensor_elements(&query, 0) / query.sizes[3] * key.sizes[axis];
    bool is_causal = strcmp(causal, "False") != 0 && strcmp(causal, "0") != 0;
    if (is_causal && query.sizes[axis] == key.sizes[axis])
        scores /= 2;
    return 2 * scores *
           (strstr(schema->name, "backward") ? 3 * query.sizes[3] + 2 * value.sizes[3]
                                             : query.sizes[3] + value.sizes[3]);
}

/* Those that launch the kernels themselves; wrappers such as aten::linear call one of these. */
static const struct schema schemas[] = {
    {"aten::mm", product, 0, 1, {0}},
    {"aten::bmm", product, 0, 1, {0}},
    {"aten::mv", product, 0, 1, {0}},
    {"aten::dot", product, 0, 1, {0}},
    {"aten::_scaled_mm", product, 0, 1, {0}},
    {"aten::_int_mm", product, 0, 1, {0}},
    {"aten::addmm", product, 1, 2, {0}},
    {"aten::addmm_", product, 1, 2, {0}},
    {"aten::_addmm_activation", product, 1, 2, {0}},
    {"aten::addmv", product, 1, 2, {0}},
    {"aten::addmv_", product, 1, 2, {0}},
    {"aten::baddbmm", product, 1, 2, {0}},
    {"aten::baddbmm_", product, 1, 2, {0}},
    {"aten::cudnn_convolution", convolution, 0, 1, {3, 2, 4, -1, -1}},
    {"aten::cudnn_convolution_transpose", convolution, 0, 1, {-1, -1, -1, -1, -1}},
    {"aten::miopen_convolution", convolution, 0, 1, {4, 3, 5, -1, -1}},
    {"aten::miopen_depthwise_convolution", convolution, 0, 1, {4, 3, 5, -1, -1}},
    {"aten::miopen_convolution_transpose", convolution, 0, 1, {-1, -1, -1, -1, -1}},
    {"aten::_conv_depthwise2d", convolution, 0, 1, {4, 5, 6, -1, -1}},
    {"aten::convolution_backward", convolution_gradients, 0, 2, {-1, -1, -1, 7, 10}},
    {"aten::cudnn_convolution_backward_input", convolution_gradients, 1, 2, {-1, -1, -1, -1, -1}},
    {"aten::_flash_attention_forward", attention, 0, 1, {1, 8, 11}},
    {"aten::_flash_attention_backward", attention, 1, 2, {1, 11, 15}},
    {"aten::_efficient_attention_forward", attention, 0, 1, {1, 9, 13}},
    {"aten::_efficient_attention_backward", attention, 1, 2, {1, 14, 18}},
    {"aten::_scaled_dot_product_cudnn_attention", attention, 0, 1, {2, 6, -1}},
    {"aten::_scaled_dot_product_cudnn_attention_backward", attention, 1, 2, {2, 14, -1}},
    {"aten::_cudnn_attention_forward", attention, 0, 1, {2, 10, -1}},
    {"aten::_cudnn_attention_backward", attention, 1, 2, {2, 14, -1}},
};

static const struct schema *schema_of(const char *name)
{
    for (size_t i = 0; i < LENGTH(schemas); i++)
        if (!strcmp(name, schemas[i].name))
            return &schemas[i];
    return NULL;
}

bool operator_needs_values(const char *name)
{
    return strstr(name, "conv") || strstr(name, "attention") ? schema_of(name) != NULL : false;
}

double operator_flops(struct event range)
{
    const struct schema *schema = schema_of(event_name(range));
    if (!schema || event_kind(range) != EVENT_RANGE)
        return UNKNOWN_FLOPS;
    struct operator_inputs inputs =
        operator_inputs_of(profile_string(range.profile, event_class_of(range)->range.arguments));
    double flops = schema->formula(&inputs, schema);
    operator_inputs_free(&inputs);
    return flops;
}
