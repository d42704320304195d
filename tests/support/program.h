/* Runs the real program, $NSYSCOPE_PROGRAM, without a terminal; and files for it to work on. */
#pragma once

#include <jansson.h>

#include "support/test.h"

/* What a run gives is kept until the test ends, so nothing here needs to be freed. */
struct program_outcome {
    int status; /* the exit code, or 128 and the signal that ended it */
    const char *out;
    const char *err;
};

/* The words after the program's name, and a NULL. */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Fails the test on a sanitizer's report. Standard input is empty. */
struct program_outcome program_run(const char *const words[]);

/* The same, and fails the test unless the program exits with `status`. */
struct program_outcome program_expect(int status, const char *const words[]);

/* Standard output, which must be one JSON object. */
json_t *program_json(struct program_outcome run);

#define run_program(...) program_run(WORDS(__VA_ARGS__))
#define run_well(...) program_expect(0, WORDS(__VA_ARGS__))
#define output_of(...) (run_well(__VA_ARGS__).out)
#define complaint_of(status, ...) (program_expect(status, WORDS(__VA_ARGS__)).err)
#define json_of(...) program_json(run_well(__VA_ARGS__, "--format", "json"))

/* Replaces this process with the program. For the child of a fork. */
_Noreturn void program_exec(const char *const words[]);

/* These fail the test where the row or the key is missing, or of another type. */
size_t rows_in(const json_t *result);
json_t *row_at(const json_t *result, size_t index);
json_t *row_where(const json_t *result, const char *key, const char *text);
int64_t integer_at(const json_t *object, const char *key);
const char *text_at(const json_t *object, const char *key);

double real_at(const json_t *object, const char *key);
int64_t sum_of(const json_t *result, const char *key);
bool is_unknown(const json_t *object, const char *key);

/* A key's value in each row, with ", " between them; and the notes, a line for each. */
const char *column_of(const json_t *result, const char *key);
const char *text_of_notes(const json_t *result);

/* Takes over a block from malloc() until the test ends. */
char *kept(char *text);

/* The first line of `text` that holds `part`. Fails the test where there is none. */
const char *line_with(const char *text, const char *part);

const char *text_of_file(const char *path);
bool has_bytes(const char *path, const char *text);
void write_text_file(const char *path, const char *text);
void copy_file(const char *from, const char *to);

/* Writes a shell script with that body, and points NSYSCOPE_NSYS at it. */
void stand_in_for_nsys(const char *body);
