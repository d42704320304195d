/*
 * A command is a descriptor, and a function that fills a result and prints nothing. Every front end
 * learns what a command is from these fields, and never from its name or its address.
 */
#pragma once

#include "base/error.h"
#include "request/parameter.h"

/* The heading of `nsyscope --help` that a command or a family stands under. */
enum help_group { GROUP_UNLISTED, GROUP_LOOK, GROUP_TUNE, GROUP_SHARE, GROUP_SET_UP, GROUPS };

/* Decides which front ends may offer a command. */
enum effect {
    EFFECT_READS,
    EFFECT_WRITES_SESSION,
    EFFECT_WRITES_FILES,
    EFFECT_RUNS_PROGRAMS, /* the user's own, and so only from their shell */
    EFFECT_TAKES_TERMINAL,
};

/* The front ends that keep lists of commands. */
enum front_end { FRONT_MCP = 1 << 0, FRONT_ASK = 1 << 1, FRONT_PROMPT = 1 << 2 };

enum { ONLY_FOR_PAGE = FRONT_MCP | FRONT_ASK | FRONT_PROMPT };

/* How much request_run() opens before it runs the command. */
enum input {
    INPUT_NONE,
    INPUT_FOLDER,   /* nothing; the command takes at most one folder */
    INPUT_SESSION,  /* the session of the profiles, which are not loaded */
    INPUT_PROFILES, /* the session, the trace, and the selection that the scope flags make */
    INPUT_PATHS,    /* nothing; the command takes profiles and scope flags, and opens them itself */
    INPUT_ANY,      /* nothing; the command may take profiles, and takes no scope flags */
};

/* What a command makes of --partial. */
enum part_use {
    PART_LACKS,    /* a part lacks something that the figures need, so the whole is loaded */
    PART_SUFFICES, /* the figures from a part are those of the whole profile */
    PART_IS_SHOWN, /* the part is shown as a part, with the steps that are found in it */
};

struct result;

struct command {
    const char *name; /* one word, or a family's word and a second one */
    const char *summary;
    const char *usage;  /* the words after the name, where the input does not tell them; or NULL */
    const char *advice; /* for a model, on when to call the command; or NULL */
    enum help_group group;              /* a member of a family has none of its own */
    const struct parameter *parameters; /* or NULL */
    unsigned ignores;                   /* enum common_flag: accepted, but not listed */
    unsigned hidden_from;               /* enum front_end: those whose lists leave it out */
    unsigned shown_to; /* and those that show it to a model at once; see toolbox.h */

    enum effect effect;
    bool is_destructive;   /* it removes or replaces something that a user has saved */
    bool reaches_out;      /* it may send data to another machine */
    bool can_keep_nothing; /* it writes the session only to keep a copy of its answer */
    bool is_default;       /* it runs where the words name no command */
    bool is_of_frame;      /* the page needs it for each frame, so it never waits for other calls */

    enum input input;
    enum part_use part;
    bool takes_reports;   /* of Nsight Compute, beside the profiles or in their place */
    bool is_of_reports;   /* it is about those reports */
    bool takes_other_run; /* on an open workspace, its paths name a run to compare with */
    bool reads_work_only; /* no call, range or link has a part in its answer */

    bool (*run)(struct request *request, struct result *result, struct error *error);
};

/* The commands that share a first word. */
struct family {
    const char *word;
    const char *summary;
    enum help_group group;
};

/* All that the program has, from src/commands.c. Each list ends with NULL or a zeroed entry. */
extern const struct command *const registry[];
extern const struct family families[];

/* The command that the first word, or the first two, name. Sets `used` to how many. */
const struct command *registry_find(size_t count, char *const words[], size_t *used);

/* The second word of a command's name, if its first is `word`; else NULL. */
const char *command_variant(const struct command *command, const char *word);

/* The second words of all commands whose first is `word`, with commas between. */
void registry_add_variants(struct buffer *out, const char *word);

/* All that a command accepts, its own parameters first. The last list has no title. */
struct parameter_lists {
    struct parameter_list lists[6];
};

struct parameter_lists command_parameters(const struct command *command);

/* Whether an accepted parameter has an effect on the command, and so is listed for it. */
bool command_honours(const struct command *command, const struct parameter *parameter);

/* The flag that "--name", "--name=value" or "-n" stands for; or NULL. */
const struct parameter *command_flag(const struct command *command, const char *word);

/* How many of `words` are flags of `command`, or their values, before the first that is neither. */
size_t command_skip_flags(const struct command *command, size_t count, char *const words[]);
