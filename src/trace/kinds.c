#include "trace/kinds.h"

#include <stddef.h>

/* clang-format off */
#define ROW(event, tracks, key, ...) [EVENT_##event] = {.noun = __VA_ARGS__, .role = ROLE_##tracks},
#define CALL_ROW(...) ROW(__VA_ARGS__, .is_call = true)
#define BACKGROUND_ROW(...) CALL_ROW(__VA_ARGS__, .is_background = true)
#define ROLE_ROW(event, role, ...) [ROLE_##role] = &event_kinds[EVENT_##event],

const struct kind_traits event_kinds[EVENT_KINDS] = {
    GPU_KINDS(ROW) ANNOTATION_KINDS(ROW) CUDA_CALL_KIND(CALL_ROW) BACKGROUND_KINDS(BACKGROUND_ROW)
};

const char *const kind_keys[EVENT_KINDS + 1] = {GPU_KINDS(KIND_KEY) THREAD_KINDS(KIND_KEY) NULL};

const struct kind_traits *const role_kinds[ROLES] = {
    [ROLE_WORK] = &event_kinds[EVENT_KERNEL], THREAD_KINDS(ROLE_ROW)
};
/* clang-format on */
