/* Files of the source tree that the build compiles in, so that the program needs none of them. */
#pragma once

struct embedded_file {
    const char *name;
    const char *text;
};

/* keymaps/, by file name. Ends with a zeroed entry. */
extern const struct embedded_file embedded_keymaps[];

/* fallback.ti, compiled, in the "b64:" form that ncurses takes in $TERMINFO. */
extern const char embedded_terminfo[];
