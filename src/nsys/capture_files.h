/* The files of one capture. They lie beside its export, NAME.sqlite, and start with that NAME. */
#pragma once

#include "nsys/capture.h"

#define CAPTURE_LOG ".profile.log"
#define CAPTURE_REPORT ".nsys-rep"
#define CAPTURE_OLD_REPORT ".qdrep" /* from nsys before 2021.4 */
#define CAPTURE_STREAM ".qdstrm"

/* The export's path with another suffix, to be freed. */
char *capture_path(const char *export, const char *suffix);

/* Adds NAME and the suffix, and then a repeating range's NAME.1, NAME.2, ..., where they exist. */
void capture_list(const char *export, const char *suffix, vec_text *paths);

/*
 * Exports the first sound report that nsys has left, and puts all that it left in `outcome`.
 * `strays` are paths in its temporary folder, which need not exist any more.
 */
bool capture_export(const struct capture *capture, const char *nsys, const vec_text *strays,
                    struct capture_outcome *outcome, struct error *error);

/* Whether the user's options have that one, by its long name or its letter. */
bool capture_has_option(const struct capture *capture, const char *option, char letter);
