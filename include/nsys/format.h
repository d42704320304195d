/* Knows a profile by its content. */
#pragma once

#include "base/identity.h"

enum nsys_format {
    NSYS_EXPORT, /* SQLite */
    NSYS_REPORT, /* .nsys-rep or .qdrep, which only nsys can read */
};

/* Reads a few bytes. For anything but a whole file of those two kinds, says what it is instead. */
bool nsys_identify(const char *path, enum nsys_format *format, struct error *error);

/* Whether a file is a report or an export, also a damaged one, and so must not be written over. */
bool nsys_is_profile(const char *path);

/* Whether a SQLite file has any of an export's tables. */
bool nsys_is_export(const char *path);

/* identity_read() for all that a reader sees, which includes the changes in an export's WAL. */
bool nsys_read_identity(struct identity *identity, const char *path, struct error *error);

/* Whether the file is an export that `nsyscope demo` wrote. */
bool nsys_is_demo(const char *path);
