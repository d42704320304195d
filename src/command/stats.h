/* What the reports of `nsys stats` share. Their keys are NVIDIA's column names. */
#pragma once

#include "analysis/class_names.h"
#include "reports.h"

/* With PyTorch's counters in the names, a report can have millions of rows. */
enum { ROWS_PER_CHUNK = 2048 };

/* These repeat what other reports say, so each would only lengthen a model's list of tools. */
#define STATS_REPORT(word, ...) REPORT(word, __VA_ARGS__, .hidden_from = FRONT_ASK)

/* Mean, median, least, most and deviation. `key` and `title` are prefixes. */
#define SPREAD_COLUMNS(key, title)                                       \
    {key "Avg (ns)", title "mean", VALUE_MEAN_DURATION, false},          \
        {key "Med (ns)", title "median", VALUE_MEAN_DURATION, false},    \
        {key "Min (ns)", title "min", VALUE_DURATION, false},            \
        {key "Max (ns)", title "max", VALUE_DURATION, false},            \
    {                                                                    \
        key "StdDev (ns)", title "deviation", VALUE_MEAN_DURATION, false \
    }

#define SPREAD_VALUES(statistics)                                          \
    (statistics).count ? value_of_real((statistics).mean) : UNKNOWN,       \
        (statistics).count ? value_of_real((statistics).median) : UNKNOWN, \
        value_if((statistics).count, (statistics).least),                  \
        value_if((statistics).count, (statistics).most), value_of_real((statistics).deviation)

static inline const char *stats_range_style(struct event range)
{
    return event_class_of(range)->flags & CLASS_START_END ? "StartEnd" : "PushPop";
}

/* "domain:name". */
static inline void stats_add_range_name(struct buffer *out, struct event range)
{
    if (event_kind(range) == EVENT_GIL)
        buffer_add(out, GIL_DOMAIN);
    else
        buffer_add(out, profile_string(range.profile, event_class_of(range)->range.domain));
    buffer_add(out, ":");
    event_add_full_name(out, range);
}

/* The name, a NUL, and the style. */
static inline void stats_add_range_key(struct buffer *key, struct event range)
{
    stats_add_range_name(key, range);
    buffer_add_bytes(key, "", 1);
    buffer_add(key, stats_range_style(range));
}

/* nsys drops a version only where it has four digits. */
static inline void stats_add_call_name(struct buffer *out, struct event call)
{
    const size_t suffix = strlen("_v7000");
    const char *name = profile_string(call.profile, event_class_of(call)->full_name);
    size_t length = strlen(name);
    buffer_add_bytes(out, name,
                     length >= suffix && !strncmp(name + length - suffix, "_v", 2) ? length - suffix
                                                                                   : length);
}
