/* Makes the command lines for the shapes from the registry, so a new command needs no line here. */
#include "bench.h"
#include "command/registry.h"

/*
 * Values for the parameters, by their names, without which a command has little or nothing to do.
 */
static const struct {
    const char *parameter;
    const char *words[2];
} samples[] = {
    {"pattern", {""}},
    {"name", {"sample"}},
    {"finding", {"1"}},
    {"question", {"why is it slow"}},
    {"query", {"SELECT count(*) FROM NVTX_EVENTS"}},
    {"id", {"--id", "1"}},
    {"node", {"--node", "1"}},
    {"flops", {"--flops", "1e12"}},
    {"scale", {"--scale", "e=0.5"}},
    {"output", {"-o", "output"}},
    {"window", {"--window", "0"}},
};

/* These keys open each of the viewer's panes, and move in them. */
static const char *const walks[][2] = {
    {"lanes", "Tab Tab o + + + Down Down Up Enter q w q W G BTab"},
    {"tree", "Down Down G BTab t Up Up G Right v Up G v"},
    {"lists", "i q r Enter q ! q F e Enter G q M q R q ' q"},
    {"critical path", "L Tab Enter Tab G q + + Left Tab A 0 Enter"},
};

/* Each kind of scope, on one report. */
static const char *const scopes[][2] = {
    {"--nvtx", "r"}, {"--filter", "e"}, {"--iteration", "typical"}, {"--marker", "gemm"}};

static void add_word(struct command_line *line, const char *word)
{
    vec_push(&line->words, memory_text(word));
}

static void add_samples(struct command_line *line, const struct command *command, int64_t length_ns)
{
    for (const struct parameter *own = command->parameters; own && own->name; own++) {
        for (size_t i = 0; i < LENGTH(samples); i++)
            for (size_t n = 0; !strcmp(own->name, samples[i].parameter) && n < 2; n++)
                if (samples[i].words[n] && parameter_is_flag(own) == (samples[i].words[1] != NULL))
                    add_word(line, samples[i].words[n]);
        if (!strcmp(own->name, "window"))
            vec_push(&line->words, memory_format("%lldns", (long long)length_ns));
    }
}

/* `flag` and `value` may be NULL. */
static void add_line(vec_command_lines *lines, const struct command *command, int64_t length_ns,
                     const char *flag, const char *value)
{
    struct command_line line = {.title = flag
                                             ? memory_format("%s %s %s", command->name, flag, value)
                                             : memory_text(command->name)};
    size_t first = strcspn(command->name, " ");
    vec_push(&line.words, memory_text_part(command->name, first));
    if (command->name[first])
        add_word(&line, command->name + first + 1);
    add_word(&line, SHAPE_FILE);
    if (command->takes_other_run)
        add_word(&line, SHAPE_FILE);
    size_t named = line.words.count;
    add_samples(&line, command, length_ns);
    if (command->parameters && command->parameters->type == PARAMETER_WORD &&
        line.words.count > named) {
        /* A required word goes before the profile. */
        char *profile = line.words.at[named - 1];
        line.words.at[named - 1] = line.words.at[named];
        line.words.at[named] = profile;
    }
    if (command == &export_html_command || command == &export_sqlite_command) {
        /* A page holds only so many events, and a cut of everything has no edge. */
        add_word(&line, "--trim");
        vec_push(&line.words, memory_format("%lldns", (long long)length_ns / 32));
        vec_push(&line.words, memory_format("%lldns", (long long)length_ns / 8));
    }
    if (flag) {
        add_word(&line, flag);
        add_word(&line, value);
    }
    vec_push(lines, line);
}

/* One for each choice of its parameters but the first, which is the default. */
static void add_choices(vec_command_lines *lines, const struct command *command, int64_t length_ns)
{
    for (const struct parameter *own = command->parameters; own && own->name; own++) {
        if (own->type != PARAMETER_CHOICE)
            continue;
        char *flag = memory_format("--%s", own->name);
        for (const char *const *choice = own->choices + 1; *choice; choice++)
            add_line(lines, command, length_ns, flag, *choice);
        free(flag);
    }
}

static bool reads_profiles(const struct command *command)
{
    if (command->effect >= EFFECT_RUNS_PROGRAMS || command->part == PART_IS_SHOWN)
        return false;
    if (command->input == INPUT_SESSION)
        return command->effect == EFFECT_READS;
    return command->input != INPUT_NONE && command->input != INPUT_FOLDER;
}

vec_command_lines command_lines_of(int64_t length_ns)
{
    vec_command_lines lines = {0};
    for (const struct command *const *each = registry; *each; each++) {
        if (reads_profiles(*each)) {
            add_line(&lines, *each, length_ns, NULL, NULL);
            add_choices(&lines, *each, length_ns);
        }
    }
    for (size_t i = 0; i < LENGTH(scopes); i++)
        add_line(&lines, &report_gaps_command, length_ns, scopes[i][0], scopes[i][1]);
    for (size_t i = 0; i < LENGTH(walks); i++) {
        struct command_line line = {.title = memory_format("render, in the %s", walks[i][0])};
        const char *const words[] = {"render", SHAPE_FILE, "--keys", walks[i][1]};
        for (size_t n = 0; n < LENGTH(words); n++)
            add_word(&line, words[n]);
        vec_push(&lines, line);
    }
    return lines;
}

void command_lines_free(vec_command_lines *lines)
{
    vec_each (line, lines) {
        free(line->title);
        vec_text_free(&line->words);
    }
    vec_free(lines);
}
