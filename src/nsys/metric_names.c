#include "metric_names.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

#include "base/text.h"

/* In a name without a unit, each of these words stands for a percentage. */
static const char *const percent_words[] = {"Active", "Throughput", "Bandwidth", "Issue",
                                            "Flight", "NVLink",     "Hit Rate"};

/* What a lane's name has in place of a long phrase. */
static const char *const short_forms[][2] = {
    {" Throughput", ""},
    {" Bandwidth", ""},
    {" Frequency", ""},
    {" in Flight", ""},
    {" Requests", " req"},
    {" Responses", " resp"},
    {" Protocol Data", " protocol"},
    {" User Data", " data"},
    {" in Active SMs", ""},
    {"Avg Warps per Cycle", "per cycle"},
};

static bool reads_like_percentage(const char *name)
{
    for (size_t i = 0; i < LENGTH(percent_words); i++)
        if (strcasestr(name, percent_words[i]))
            return true;
    return false;
}

static void add_short_name(struct buffer *out, const char *name)
{
    while (*name) {
        size_t form = 0;
        while (form < LENGTH(short_forms) &&
               strncasecmp(name, short_forms[form][0], strlen(short_forms[form][0])) != 0)
            form++;
        if (form < LENGTH(short_forms)) {
            buffer_add(out, short_forms[form][1]);
            name += strlen(short_forms[form][0]);
        } else {
            buffer_add_bytes(out, name++, 1);
        }
    }
}

/* Adds the text's letters and digits in lower case, with "_" between words. */
static void add_key_words(struct buffer *out, const char *text)
{
    bool begins_word = true;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        bool is_kept = *at < 0x80 && isalnum(*at);
        if (is_kept)
            buffer_format(out, begins_word && out->count ? "_%c" : "%c", tolower(*at));
        begins_word = !is_kept;
    }
}

/* Cuts a long text between two characters. */
static void copy_text(char *to, size_t size, const char *text, size_t length)
{
    enum { FOLLOWER_MASK = 0xC0, FOLLOWER = 0x80 };
    length = MIN(length, size - 1);
    while (length && ((unsigned char)text[length] & FOLLOWER_MASK) == FOLLOWER)
        length--;
    snprintf(to, size, "%.*s", (int)length, text);
}

static void read_unit(struct metric_name *metric, const char *name)
{
    struct counter *counter = &metric->counter;
    const char *bracket = strrchr(name, '[');
    size_t length = bracket ? (size_t)(bracket - name) : strlen(name);
    while (length && name[length - 1] == ' ')
        length--;
    copy_text(metric->bare, sizeof metric->bare, name, length);
    if (bracket)
        copy_text(counter->unit_name, sizeof counter->unit_name, bracket + 1,
                  strcspn(bracket + 1, "]"));
    else if (strcasestr(name, "Clock Frequency"))
        snprintf(counter->unit_name, sizeof counter->unit_name, "MHz");
    else
        metric->is_unit_guessed = reads_like_percentage(name);

    metric->is_clock = text_same(counter->unit_name, "MHz");
    if (metric->is_clock)
        metric->base_per_unit = 1000000;
    if (text_same(counter->unit_name, "GB/s"))
        metric->base_per_unit = 1000000000;
    if (metric->is_unit_guessed || strchr(counter->unit_name, '%')) {
        counter->unit = COUNTER_PERCENT;
        counter->maximum = 100;
        memset(counter->unit_name, 0, sizeof counter->unit_name);
    }
}

struct metric_name metric_name_read(const char *name)
{
    struct metric_name metric = {.counter = {.unit = COUNTER_NUMBER,
                                             .owner = COUNTER_OF_GPU,
                                             .summing = SUMMING_MEAN,
                                             .is_minor = true}};
    struct counter *counter = &metric.counter;
    struct buffer key = {0};
    struct buffer brief = {0};
    read_unit(&metric, name);
    add_key_words(&key, metric.bare);
    add_short_name(&brief, metric.bare);
    /* One metric can come in several units. */
    if (*counter->unit_name && !metric.is_clock) {
        add_key_words(&key, counter->unit_name);
        buffer_add(&brief, " [");
        add_short_name(&brief, counter->unit_name);
        buffer_add(&brief, "]");
    }
    if (!key.count)
        buffer_add(&key, "metric");
    copy_text(counter->key, sizeof counter->key, buffer_text(&key), key.count);
    copy_text(counter->name, sizeof counter->name, buffer_text(&brief), brief.count);
    copy_text(counter->title, sizeof counter->title, metric.bare, strlen(metric.bare));
    buffer_free(&key);
    buffer_free(&brief);
    return metric;
}
