/*
 * Targets for libFuzzer, all in one program; NSYSCOPE_FUZZ names the one to run. Each works in a
 * folder that run.sh has filled, which is also its HOME.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"

void fuzz_keymap(const uint8_t *bytes, size_t size);
void fuzz_duration(const uint8_t *bytes, size_t size);
void fuzz_expression(const uint8_t *bytes, size_t size);
void fuzz_payload(const uint8_t *bytes, size_t size);
void fuzz_trace(const uint8_t *bytes, size_t size);
void fuzz_mcp(const uint8_t *bytes, size_t size);
void fuzz_session(const uint8_t *bytes, size_t size);
void fuzz_cache(const uint8_t *bytes, size_t size);
void fuzz_digest(const uint8_t *bytes, size_t size);
void fuzz_ncu(const uint8_t *bytes, size_t size);
void fuzz_export(const uint8_t *bytes, size_t size);
void fuzz_pages(const uint8_t *bytes, size_t size);

/* Runs a command line, given without the program's name. Returns its exit code. */
int fuzz_command(const char *format, ...) PRINTF(1);

void fuzz_write(const char *path, const void *bytes, size_t size);
struct buffer fuzz_read(const char *path);

/*
 * Changes one value of a JSON object that starts a line. Returns the new size; 0 if it found none.
 */
size_t fuzz_mutate_json(uint8_t *bytes, size_t size, size_t most, unsigned seed);

/* The same bytes always pick the same of `count` things, and any change may pick another. */
size_t fuzz_pick(const uint8_t *bytes, size_t size, size_t count);

/* Numbers at and around the edges of the types, and of the limits on times. */
int64_t fuzz_edge(size_t choice);

/* A broken promise is a finding, as a crash is. */
void fuzz_require(bool holds, const char *promise);
