/* The `nsys profile` command of a capture. */
#include "base/text.h"
#include "capture_files.h"

bool capture_has_option(const struct capture *capture, const char *option, char letter)
{
    vec_each (word, &capture->options)
        if (text_same_option(*word, option) ||
            (letter && (*word)[0] == '-' && (*word)[1] == letter))
            return true;
    return false;
}

static void add_output(vec_text *words, const struct capture *capture)
{
    char *report = capture_path(capture->export, "");
    struct buffer pattern = {0};
    for (const char *c = report; *c; c++)
        buffer_add_bytes(&pattern, *c == '%' ? "%%" : c, *c == '%' ? 2 : 1);
    vec_push(words, memory_text("--output"));
    vec_push(words, buffer_take(&pattern));
    free(report);
}

static void add_default(vec_text *words, const struct capture *capture, const char *option,
                        char letter)
{
    if (!capture_has_option(capture, option, letter))
        vec_push(words, memory_text(option));
}

/* An extra that this nsys cannot record is left out. */
static void add_extra(vec_text *words, const struct capture *capture,
                      const struct nsys_installation *nsys, enum extra extra)
{
    const char *option = capture->extras & EXTRA(extra) ? nsys_option_for(nsys, extra) : NULL;
    if (option)
        add_default(words, capture, option, 0);
}

static void add_defaults(vec_text *words, const struct capture *capture,
                         const struct nsys_installation *nsys)
{
    const char *with_gil =
        capture->extras & EXTRA(EXTRA_GIL) ? nsys_option_for(nsys, EXTRA_GIL) : NULL;
    add_default(words, capture, with_gil ? with_gil : "--trace=cuda,nvtx,osrt", 't');
    /* Wherever nsys samples, it records context switches too. */
    if ((capture->extras & EXTRA(EXTRA_SAMPLES)) && !capture_has_option(capture, "--sample", 's')) {
        add_extra(words, capture, nsys, EXTRA_SAMPLES);
    } else {
        add_default(words, capture, "--sample=none", 's');
        add_default(words, capture, "--cpuctxsw=none", 0);
    }
    /* An nsys without the option always records the nodes. */
    if (tool_help_lists(&nsys->help, "--cuda-graph-trace", NULL))
        add_default(words, capture, "--cuda-graph-trace=node", 0);
    for (enum extra extra = 0; extra < EXTRAS; extra++)
        if (extra != EXTRA_SAMPLES && extra != EXTRA_GIL)
            add_extra(words, capture, nsys, extra);
}

/* The program goes on when the range has ended. */
static void add_range(vec_text *words, const struct capture *capture,
                      const struct nsys_installation *nsys)
{
    vec_push(words, memory_text("--capture-range=nvtx"));
    vec_push(words, memory_format("--nvtx-capture=%s%s", capture->range,
                                  strchr(capture->range, '@') ? "" : "@*"));
    bool can_choose_end = tool_help_lists(&nsys->help, "--capture-range-end", NULL);
    add_default(words, capture, can_choose_end ? "--capture-range-end=stop" : "--kill=none", 0);
}

/* Whether the user's own list of what to trace leaves out the GIL, which is asked for. */
static bool loses_gil(const struct capture *capture)
{
    vec_each (word, &capture->options)
        if (strstr(*word, "python-gil"))
            return false;
    return (capture->extras & EXTRA(EXTRA_GIL)) && capture_has_option(capture, "--trace", 't');
}

bool capture_command_line(const struct capture *capture, const struct nsys_installation *nsys,
                          vec_text *words, struct error *error)
{
    if (capture_has_option(capture, "--output", 'o'))
        return error_usage(error,
                           "--nsys: nsyscope names the report itself; give -o FILE to nsyscope");
    if (capture->range && (capture_has_option(capture, "--capture-range", 'c') ||
                           capture_has_option(capture, "--nvtx-capture", 'p')))
        return error_usage(error, "--capture-range and --nsys both say when the capture starts");
    if (loses_gil(capture))
        return error_usage(error, "--gil: add python-gil to the list of --trace in --nsys");
    vec_push(words, memory_text(nsys->program ? nsys->program : "nsys"));
    vec_push(words, memory_text("profile"));
    add_defaults(words, capture, nsys);
    if (capture->range)
        add_range(words, capture, nsys);
    vec_text_copy(words, &capture->options);
    add_output(words, capture);
    vec_text_copy(words, &capture->command);
    return true;
}
