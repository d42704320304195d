/*
 * A command is a descriptor and a function that fills a result and prints nothing. Flags, --help
 * and the viewer's prompt all come from the descriptors.
 */
#pragma once

#include "analysis/selection.h"
#include "base/counted.h"
#include "cache/cache.h"
#include "ncu/details.h"
#include "nsys/load.h"
#include "nsys/query.h"
#include "result/result.h"
#include "session/named_store.h"

enum parameter_type {
    PARAMETER_FLAG,
    PARAMETER_INTEGER,
    PARAMETER_AMOUNT,  /* above 0: 0.5, 1.2e15, 7B */
    PARAMETER_PERCENT, /* 3 or 3%; the value is a share */
    PARAMETER_TEXT,
    PARAMETER_CHOICE,  /* one of the placeholder's "a|b|c" */
    PARAMETER_CHOICES, /* several of them, with commas; the value has a bit for each */
    PARAMETER_DURATION,
    PARAMETER_TIME,      /* a bare number is seconds */
    PARAMETER_SPAN,      /* two times */
    PARAMETER_NUMBERS,   /* 0,2-3 */
    PARAMETER_WORD,      /* no flag: a required word before the profiles */
    PARAMETER_LAST_WORD, /* no flag: a word after them */
};

/* Lists of these end with a zeroed one. */
struct parameter {
    const char *name;
    enum parameter_type type;
    const char *placeholder;
    const char *help;
    char letter;
    bool is_optional; /* of a last word */
    int64_t least;    /* of an integer */
    int64_t most;
};

static inline bool parameter_is_flag(const struct parameter *parameter)
{
    return parameter->type != PARAMETER_WORD && parameter->type != PARAMETER_LAST_WORD;
}

/* Its placeholder then lists them, as "a|b|c". */
static inline bool parameter_has_one_choice(const struct parameter *parameter)
{
    return parameter->type == PARAMETER_CHOICE ||
           (parameter->type == PARAMETER_WORD && strchr(parameter->placeholder, '|'));
}

/* For a command that reads one file of a job, through request_open_export(). */
#define FILE_RANK_PARAMETER                                            \
    {                                                                  \
        .name = "rank", .type = PARAMETER_INTEGER, .placeholder = "N", \
        .help = "the rank whose file is read", .most = INT32_MAX       \
    }

/* Decides which front ends may offer a command. */
enum effect {
    EFFECT_READS,
    EFFECT_WRITES_SESSION,
    EFFECT_WRITES_FILES,
    EFFECT_RUNS_PROGRAMS, /* the user's own, and so only from their shell */
    EFFECT_TAKES_TERMINAL,
};

enum input {
    INPUT_NONE,
    INPUT_FOLDER,   /* at most one */
    INPUT_SESSION,  /* of the profiles, which are not loaded */
    INPUT_PROFILES, /* loaded, and selected by the scope flags, before the command runs */
    INPUT_PATHS,    /* takes the scope flags, and opens what it needs itself */
    INPUT_ANY,      /* no profile, or some, which it opens itself; no scope */
};

/* What a command makes of --partial. */
enum part_use {
    PART_LACKS,    /* something that its figures need, so the whole profile is loaded */
    PART_SUFFICES, /* its figures are those of the whole profile */
    PART_IS_SHOWN, /* as a part, with the steps that are found in it */
};

struct request;

struct command {
    const char *name; /* one word or two */
    const char *summary;
    const char *usage; /* the words after the name, where the input does not tell them; or NULL */
    enum effect effect;
    enum input input;
    bool takes_reports;   /* of Nsight Compute, beside the profiles or in their place */
    bool reads_work_only; /* no call, range or link has a part in its answer */
    enum part_use part;
    const struct parameter *parameters; /* or NULL */
    bool (*run)(struct request *request, struct result *result, struct error *error);
};

struct argument {
    const struct parameter *parameter;
    char *text;
    int64_t integer;
    double real;
    struct span span;
    vec_u32 numbers;
};

struct request {
    const struct command *command;
    const struct command *const
        *front_ends; /* those outside the registry; set by the command line */
    VEC(struct argument) arguments;
    vec_text paths;
    vec_text reports; /* those of the paths that are Nsight Compute's, once the session is open */
    vec_text program; /* the words after "--", for a command that runs programs */
    struct scope scope;
    struct load_options load;
    const char *root; /* see confine.h */

    bool keeps_nothing;         /* what a command would store besides its answer is dropped */
    bool is_reports_only;       /* the session is theirs, and the trace is empty */
    bool is_scratch;            /* the profile is about to be deleted, and its session with it */
    const char *scratch_folder; /* which holds them then */

    /* Each is NULL until it is opened. It is then the request's own, or a lender's. */
    struct session *session;
    const struct trace *trace;
    const struct iterations *iterations;
    const struct launch_set *launches;
    struct launch_set own_launches;
    struct session own_session;
    struct trace own_trace;
    struct iterations own_iterations;
    struct cache_writer cache_writer;
    struct selection selection;

    /* See loan.h. */
    struct counted *shared_iterations;
    const struct launch_set *lent_launches; /* another thread's: only its paths may be read */
};

/* The lists that commands share. */
extern const struct parameter scope_parameters[];
extern const struct parameter session_parameters[];
extern const struct parameter load_parameters[];
extern const struct parameter output_parameters[];

/* All that a command takes, its own first. The last list is NULL. */
struct parameter_lists {
    const struct parameter *lists[6];
};

struct parameter_lists command_parameters(const struct command *command);

void request_init(struct request *request, const struct command *command);
/* One that runs on what `lender` has open. */
void request_borrow(struct request *request, const struct command *command,
                    const struct request *lender);
void request_free(struct request *request);

/* Reads the words that follow the command's name. The scope flags add to `scope`. */
bool request_parse(struct request *request, size_t count, char *const words[], struct error *error);

/* The flag that "--name", "--name=value" or "-n" stands for; or NULL. */
const struct parameter *command_flag(const struct command *command, const char *word);

/* How many of `words` are flags of `command`, or their values, before the first that is neither. */
size_t command_skip_flags(const struct command *command, size_t count, char *const words[]);

/* The last that was given, or NULL. */
const struct argument *request_find(const struct request *request, const char *name);
const char *request_text(const struct request *request, const char *name, const char *otherwise);
int64_t request_integer(const struct request *request, const char *name, int64_t otherwise);

/* The bits of all that was given for a PARAMETER_CHOICES. */
unsigned request_choices(const struct request *request, const char *name);
double request_real(const struct request *request, const char *name, double otherwise);

/* As if --session had been given. */
void request_set_session(struct request *request, const char *folder);

/* `is_lost`, unless NULL, is set where the session's profile cannot be found. */
bool request_open_session(struct request *request, bool *is_lost, struct error *error);

/* Fails where the usual folder of the open session is another profile's. */
bool request_check_session(const struct request *request, struct error *error);

/* Its problems become warnings of `result`, if there is one. The session is open. */
bool request_open_store(const struct request *request, struct named_store *store,
                        enum named_store_kind kind, struct result *result, struct error *error);

/* One of the open session's files, for the caller to close. NULL on failure. */
struct export_file *request_open_export(const struct request *request, struct result *result,
                                        struct error *error);

/* Puts a folder's reports in its place, if it has those and no profiles. */
void request_expand_reports(struct request *request);

/* The reports that were named or are attached to the session, if any. NULL on failure. */
const struct launch_set *request_launches(struct request *request, struct error *error);

/* Fails for a time outside the extent of the open trace, which has events. */
bool request_check_time(const struct request *request, int64_t time_ns, struct error *error);

/* Found when they are first asked for, by the session's marker if it has one. NULL on failure. */
const struct iterations *request_iterations(struct request *request, struct error *error);

/* Finds them anew, at the same address. */
bool request_find_iterations(struct request *request, struct step_rule rule, struct error *error);

static inline struct step_rule session_step_rule(const struct session *session)
{
    return (struct step_rule){session->marker, session->marker_is_regex};
}

/* The first error that `doctor` finds in the open profiles, for the caller to free; or NULL. */
char *request_find_flaw(struct request *request);

/* Takes in a marker that another process has set. For a request that stays open. */
void request_refresh(struct request *request);

/* Opens the session, loads the profiles, completes the scope from the session, and checks it. */
bool request_open(struct request *request, struct error *error);

/* Makes the selection of an open request from its scope. */
bool request_select(struct request *request, struct error *error);

/*
 * Opens other profiles, which it takes over, in the scope of one that is open, and finds their
 * steps by its rule.
 * The caller frees `other`, also on failure.
 */
bool request_open_alike(struct request *other, struct request *open, vec_text *paths,
                        struct error *error);

/* Undoes request_open(), so that other paths can be opened. Waits for the cache. */
void request_close(struct request *request);

bool request_run(struct request *request, struct result *result, struct error *error);
