#include "trace/event_class.h"

const char *shape_text(struct short_text *text, const uint32_t shape[3])
{
    *text = short_text_of("%ux%ux%u", shape[0], shape[1], shape[2]);
    return shape[0] == NONE || shape[1] == NONE || shape[2] == NONE ? NULL : text->text;
}

const char *work_family_name(unsigned family)
{
    if (family >= FAMILY_COUNT)
        return family == WORK_COPY ? "copies" : "graphs";
    return family == FAMILY_OTHER ? family_phrase(family) : family_key(family);
}

const char *copy_direction_name(uint32_t direction)
{
    static const char *const names[] = {
        "Unknown",
        "Host-to-Device",
        "Device-to-Host",
        "Host-to-Array",
        "Array-to-Host",
        "Array-to-Array",
        "Array-to-Device",
        "Device-to-Array",
        "Device-to-Device",
        "Host-to-Host",
        "Peer-to-Peer",
        "Unified Host-to-Device",
        "Unified Device-to-Host",
        "Unified Device-to-Device",
    };
    return direction < LENGTH(names) ? names[direction] : NULL;
}

const char *memory_kind_name(uint32_t kind)
{
    static const char *const names[] = {"pageable", "pinned",        "device",        "array",
                                        "managed",  "device static", "managed static"};
    return kind < LENGTH(names) ? names[kind] : NULL;
}
