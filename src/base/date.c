#include "base/date.h"

struct short_text date_local(time_t seconds)
{
    struct short_text word;
    struct tm parts;
    bool dated =
        localtime_r(&seconds, &parts) && strftime(word.text, sizeof word.text, "%F %R", &parts);
    return dated ? word : (struct short_text){""};
}

struct short_text date_utc(time_t seconds)
{
    struct short_text word;
    struct tm parts;
    bool dated =
        gmtime_r(&seconds, &parts) && strftime(word.text, sizeof word.text, "%FT%TZ", &parts);
    return dated ? word : (struct short_text){""};
}
