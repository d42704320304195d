/* What kind of work a kernel does. Its name decides, by one table and the user's rules. */
#pragma once

#include "base/buffer.h"
#include "base/pattern.h"

/* clang-format off */
#define FAMILIES(X) \
    X(OTHER, "other", "custom kernels") \
    X(GEMM, "gemm", "matrix products") \
    X(CONVOLUTION, "convolution", "convolutions") \
    X(ATTENTION, "attention", "attention") \
    X(REDUCTION, "reduction", "reductions") \
    X(ELEMENTWISE, "elementwise", "elementwise kernels") \
    X(LAYOUT, "layout", "layout changes") \
    X(OPTIMIZER, "optimizer", "optimiser kernels") \
    X(COMMUNICATION, "communication", "communication")
/* clang-format on */

#define FAMILY_ENUM(name, key, phrase) FAMILY_##name,
enum kernel_family { FAMILIES(FAMILY_ENUM) FAMILY_COUNT };
#undef FAMILY_ENUM

/* As in output, "gemm"; and for people, "matrix products". */
const char *family_key(enum kernel_family family);
const char *family_phrase(enum kernel_family family);

static inline bool family_multiplies(enum kernel_family family)
{
    return family >= FAMILY_GEMM && family <= FAMILY_ATTENTION;
}

/* What findings need to know of a kernel beyond its family. */
enum trait {
    TRAIT_NONE,
    TRAIT_COMPILED,  /* a compiler made it, and has fused what it could */
    TRAIT_VECTOR,    /* a product with a vector, which memory bounds */
    TRAIT_SOFTMAX,   /* or its exponential */
    TRAIT_LOSS,      /* a part of a loss */
    TRAIT_SUM,       /* a plain reduction, as a part of a larger formula */
    TRAIT_FILL,      /* it reads nothing */
    TRAIT_MOMENT,    /* an operation that is rare outside an optimiser's update */
    TRAIT_ROOT,      /* a square root, which an update has and much else too */
    TRAIT_RAGGED,    /* a product whose size depends on the data, as an expert's does */
    TRAIT_FUSED,     /* a whole optimiser's update */
    TRAIT_CAST,      /* to another type */
    TRAIT_RESHAPE,   /* a copy that only transposes, pads or joins */
    TRAIT_TRANSFORM, /* between NCHW and NHWC */
};

/* How a product is computed. */
enum arithmetic {
    ARITHMETIC_UNKNOWN,
    ARITHMETIC_FP64,
    ARITHMETIC_FP32,
    ARITHMETIC_HALF, /* these three use no tensor cores, and the others do */
    ARITHMETIC_TENSOR_FP64,
    ARITHMETIC_TF32,
    ARITHMETIC_NARROW, /* 16 bits or fewer */
};

struct kernel_class {
    uint8_t family;     /* enum kernel_family */
    uint8_t trait;      /* enum trait */
    uint8_t arithmetic; /* enum arithmetic */
    uint8_t unused;
};

/* The rules under "kernel_families" in config.json. */
struct family_rule {
    struct pattern *pattern;
    enum kernel_family family;
};

struct family_rules {
    VEC(struct family_rule) all;
    char *problem; /* why some or all are not in force; or NULL */
    uint64_t id;   /* of all of that; 0 where there are none */
};

void family_rules_load(struct family_rules *rules);
void family_rules_free(struct family_rules *rules);

/* That of the rules in force. */
uint64_t family_rules_id(void);

/* One thread uses each. */
struct classifier;

struct classifier *classifier_new(const struct family_rules *rules);
void classifier_free(struct classifier *classifier);

struct kernel_class classifier_class_of(struct classifier *classifier, const char *demangled);
