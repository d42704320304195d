/* A flag or a word that a command takes. Parsing, --help, completion and schemas all read this. */
#pragma once

#include "base/buffer.h"
#include "base/duration.h"

enum parameter_type {
    PARAMETER_FLAG,
    PARAMETER_INTEGER,
    PARAMETER_AMOUNT,  /* above 0: 0.5, 1.2e15, 7B */
    PARAMETER_PERCENT, /* 3 or 3%; the value is a share */
    PARAMETER_TEXT,
    PARAMETER_CHOICE,  /* the value is the index of one of `choices` */
    PARAMETER_CHOICES, /* several, with commas; the value has a bit for each */
    PARAMETER_DURATION,
    PARAMETER_TIME,      /* a bare number is seconds */
    PARAMETER_SPAN,      /* two times */
    PARAMETER_NUMBERS,   /* 0,2-3 */
    PARAMETER_WORD,      /* no flag: a required word before the profiles */
    PARAMETER_LAST_WORD, /* no flag: a word after the profiles */
};

/* The common flags, in the sets by which a command can declare that it ignores them. */
enum common_flag {
    COMMON_LANES = 1 << 0,  /* --gpu, --rank */
    COMMON_TIME = 1 << 1,   /* --trim, --iteration */
    COMMON_EVENTS = 1 << 2, /* --nvtx, --filter, --min-duration */
    COMMON_BOOKMARK = 1 << 3,
    COMMON_NAMED_FILTER = 1 << 4,
    COMMON_STORED = COMMON_BOOKMARK | COMMON_NAMED_FILTER,
    COMMON_SCOPE = COMMON_LANES | COMMON_TIME | COMMON_EVENTS | COMMON_STORED,
    COMMON_SESSION = 1 << 5,
    COMMON_CACHE = 1 << 6,
    COMMON_THREADS = 1 << 7,
    COMMON_LOADING = COMMON_CACHE | COMMON_THREADS,
    COMMON_PARTIAL = 1 << 8,
    COMMON_FORMAT = 1 << 9,
    COMMON_LIMIT = 1 << 10,
    COMMON_OUTPUT = 1 << 11,
    COMMON_ASCII = 1 << 12,
    COMMON_PRINTING = COMMON_FORMAT | COMMON_LIMIT | COMMON_OUTPUT | COMMON_ASCII,
};

/* How much of a profile must be loaded once a flag is given. Each level includes those before. */
enum need { NEEDS_NOTHING, NEEDS_ALL_KINDS, NEEDS_STEPS };

/* Who may give a parameter. Calls come from MCP, the page and `ask`. */
enum offer {
    OFFER_TO_ALL,
    OFFER_WITH_PATHS, /* the shell, and calls that name their own profile */
    OFFER_TO_SHELL,
};

struct request;
struct argument;

#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A list of parameters ends with a zeroed one. */
struct parameter {
    const char *name;
    enum parameter_type type;
    const char *placeholder;    /* stands for the value in --help; NULL where there are choices */
    const char *const *choices; /* from CHOICES(); the first is the default */
    const char *help;
    char letter;
    bool is_optional; /* of a last word */
    bool is_required; /* of a flag */
    bool repeats;     /* each time that it is given counts */
    int64_t least;    /* of an integer */
    int64_t most;
    enum offer offer;

    /* For the common flags. */
    enum common_flag common;
    enum need need;
    bool is_usual; /* even a brief schema has it */
    bool writes;   /* the session, so a tool that claims only to read does not list it */
    void (*apply)(struct request *request, const struct argument *argument);
};

/* A parameter as it was given. */
struct argument {
    const struct parameter *parameter;
    char *text;
    char *trimmed; /* the text without spaces at its ends */
    int64_t integer;
    double real;
    struct span span;
    vec_u32 numbers;
};

static inline bool parameter_is_flag(const struct parameter *parameter)
{
    return parameter->type != PARAMETER_WORD && parameter->type != PARAMETER_LAST_WORD;
}

/* The placeholder, or the choices as "a|b|c". The caller frees it. */
char *parameter_placeholder(const struct parameter *parameter);

struct parameter_list {
    const char *title;
    const struct parameter *parameters;
};

extern const struct parameter_list scope_flags;
extern const struct parameter_list session_flags;
extern const struct parameter_list loading_flags;
extern const struct parameter_list output_flags;
