/* The parts of an operator's recorded inputs. */
#pragma once

#include "trace/operators.h"

enum input_list { LIST_DIMENSIONS, LIST_TYPES, LIST_VALUES };

enum { MOST_DIMENSIONS = 8 };

/* Its rank is 0 for what is no tensor. */
struct tensor {
    size_t rank;
    double sizes[MOST_DIMENSIONS];
};

static inline const json_t *operator_input(const struct operator_inputs *inputs,
                                           enum input_list list, size_t input)
{
    return json_array_get(json_array_get(inputs->lists, list), input);
}

static inline struct tensor operator_tensor(const struct operator_inputs *inputs, size_t input)
{
    const json_t *sizes = operator_input(inputs, LIST_DIMENSIONS, input);
    struct tensor tensor = {.rank = json_array_size(sizes)};
    for (size_t i = 0; i < tensor.rank; i++) {
        const json_t *size = json_array_get(sizes, i);
        if (i == MOST_DIMENSIONS || !json_is_integer(size) || json_integer_value(size) < 0)
            return (struct tensor){0};
        tensor.sizes[i] = (double)json_integer_value(size);
    }
    return tensor;
}

/* The product of its sizes from one dimension on. */
static inline double tensor_elements(const struct tensor *tensor, size_t from)
{
    double elements = 1;
    for (size_t i = from; i < tensor->rank; i++)
        elements *= tensor->sizes[i];
    return elements;
}
