/*
 * What PyTorch records of an operator's inputs, and what follows from that. A range's `arguments`
 * is the JSON of three parallel lists: each input's dimensions, its type, and its value as text.
 */
#pragma once

#include <jansson.h>

#include "trace/event.h"

struct operator_inputs {
    json_t *lists; /* NULL where there are none */
};

struct operator_inputs operator_inputs_of(const char *arguments);
void operator_inputs_free(struct operator_inputs *inputs);

/* "float[32, 1000], long[32]": its tensors alone. */
void operator_add_shapes(struct buffer *out, const struct operator_inputs *inputs);

/* Of one element of a type such as "float", "Long" or "c10::BFloat16"; 0 for an unknown type. */
int64_t operator_type_bytes(const char *type);

/* The size of its first input; negative where that is unknown. */
int64_t operator_first_bytes(const struct operator_inputs *inputs);

/* Whether its FLOPs depend on the values of its other arguments, as on a convolution's stride. */
bool operator_needs_values(const char *name);

/*
 * Of a matrix product, a convolution or attention, as nsyscope-traces(7) counts them. Negative for
 * any other range, and where the recorded inputs do not tell.
 */
double operator_flops(struct event range);

/* The innermost operator around the launch of GPU work; or no event. */
struct event operator_of_work(struct event work);

/* For a forward operator its backward, and the other way round; or no event. O(ranges). */
struct event operator_counterpart(struct event range);
