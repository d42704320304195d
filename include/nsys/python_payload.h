/*
 * The binary payload of a Python sample. After 32 bytes of header come the thread state's id (8),
 * its state (4) and the number of frames (4). Each frame has the string ids of its function (8) and
 * file (8), its line (4) and padding (4). All numbers are little-endian. The state is not read,
 * as real captures call a sleeping thread running, and a running one asleep. Before 2025, other
 * fields come before the frames.
 */
#pragma once

#include <stdbool.h>

#include "base/vec.h"

/* The NVTX domain whose marks are the samples, since nsys 2025 and before. */
#define PYTHON_SAMPLE_DOMAIN "Python Periodic Sampling"
#define OLD_PYTHON_SAMPLE_DOMAIN "Python Backtrace"

/* The old domain's marks lie on the sampler's own thread. */
enum python_domain { DOMAIN_OF_OTHER, DOMAIN_OF_SAMPLES, DOMAIN_OF_OLD_SAMPLES };

enum python_domain python_domain_named(const char *name, size_t length);

struct python_frame {
    int64_t function;
    int64_t file;
    int64_t line; /* 0 where unknown */
};

struct python_payload {
    VEC(struct python_frame) frames; /* the innermost first */
};

/* Replaces the payload's content. False for bytes that are no such payload, or have no frame. */
bool python_payload_decode(struct python_payload *payload, const void *bytes, size_t size);
