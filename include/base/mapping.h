/*
 * A disposable file, mapped into memory and trusted without being read. If the program faults and
 * the file no longer has its checksum, the file is removed, and the program says so and exits.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct mapping {
    char *bytes;
    size_t size;
    size_t checked_from; /* the checksum is XXH3 of all bytes from here on */
    uint64_t checksum;
    int descriptor;
    char *path;
    struct mapping *next;
};

/* Read-only. NULL where it is not a file of this user's, or cannot be mapped. */
struct mapping *mapping_open(const char *path);
void mapping_close(struct mapping *mapping);

/* Reads every byte. */
bool mapping_is_intact(const struct mapping *mapping);

/* Call once the checksum is filled in. Only one thread at a time may guard or close mappings. */
void mapping_guard(struct mapping *mapping);
