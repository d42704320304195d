/* The clipboard at the far end of an SSH connection, through the terminal and what lies between. */
#pragma once

void clipboard_set(const char *text);

/* What a copy depends on where nsyscope cannot arrange that itself, as ", if ..."; or "". */
const char *clipboard_condition(void);
