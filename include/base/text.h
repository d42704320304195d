/*
 * Untrusted text on its way to a terminal. text_next_cluster() is the one place that decides what
 * a byte looks like: control characters and invalid UTF-8 become escapes such as \n and \x1b.
 */
#pragma once

#include <stdbool.h>

#include "base/buffer.h"

/* What fills one terminal cell, or two. */
struct glyph {
    uint32_t base;
    uint32_t marks[2]; /* combining characters, or 0 */
    int width;
};

/* A grapheme cluster as it is shown. Text is cut between clusters, never inside one. */
struct cluster {
    struct glyph glyphs[10];
    int count;
    int width;
};

/* Reads the cluster at `*text` and moves past it. False at the end of the text. */
bool text_next_cluster(const char **text, bool ascii, struct cluster *cluster);

/* Reads one character and moves past it. Invalid UTF-8 gives U+FFFD. */
uint32_t text_next_character(const char **text);

int text_width(const char *text, bool ascii);

/* How many bytes of `text` fit `width` cells. */
size_t text_fitting(const char *text, int width, bool ascii);

/* A name for a sentence: at most 60 cells of it, and "..." if there is more. */
struct quotable {
    char text[256];
};

struct quotable text_quotable(const char *name);

/* As text_fitting(), for one line of a paragraph: at least one cluster, and ending at a break if it
 * can. */
size_t text_wrapping(const char *text, int width, bool ascii);

void text_add_glyph(struct buffer *out, const struct glyph *glyph);

/* Adds `text` as it would be shown, so that it is safe to print. */
void text_add_clean(struct buffer *out, const char *text, bool ascii);

/* Prints `prefix` as it is, and then `text` cleaned, as a line on standard error. */
void text_complain(const char *prefix, const char *text);

/* Adds `text` with invalid UTF-8 replaced by U+FFFD and nothing else changed. */
void text_add_valid(struct buffer *out, const char *text);

/* Whether the bytes are all printable ASCII, and none is `special` or `other`. */
bool text_is_plain(const char *text, size_t length, char special, char other);

/* Skips white space, no-break spaces and a byte order mark. */
const char *text_skip_spaces(const char *text);

/* A copy without those at either end. */
char *text_trimmed(const char *text);

bool text_starts_with(const char *text, const char *prefix);

/* Whether two words of a command line name one option, whatever "=VALUE" either has. */
bool text_same_option(const char *a, const char *b);

/* Whether the two are equal but for case and Unicode normalisation. */
bool text_same(const char *a, const char *b);

/* Whether the user's locale asks for UTF-8. */
bool text_locale_is_utf8(void);

/* Splits at spaces, honouring '...', "..." and \. False where a quote is not closed. */
bool text_split(const char *text, vec_text *words);
