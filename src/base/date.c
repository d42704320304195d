#include "base/date.h"

struct word date_local(time_t seconds)
{
    struct word word;
    struct tm parts;
    bool dated =
        localtime_r(&seconds, &parts) && strftime(word.text, sizeof word.text, "%F %R", &parts);
    return dated ? word : (struct word){""};
}

struct word date_utc(time_t seconds)
{
    struct word word;
    struct tm parts;
    bool dated =
        gmtime_r(&seconds, &parts) && strftime(word.text, sizeof word.text, "%FT%TZ", &parts);
    return dated ? word : (struct word){""};
}
