/* Makes small reports, for the demo and the tests. They are labelled as simulated. */
#pragma once

#include "base/intern.h"
#include "ncu/report.h"

typedef VEC(struct ProtobufCBinaryData) vec_encoded;

struct ncu_writer {
    struct buffer content;
    struct interner names;
    uint32_t names_written;
    vec_encoded metrics; /* of the launch that is being made */
    vec_encoded rules;
    vec_encoded sections;
};

struct written_launch {
    const char *name;
    const char *function; /* it is the symbol too */
    uint64_t grid[3];
    uint64_t block[3];
    uint64_t pid;
    const char *domain; /* of the ranges; NULL for the default one */
    const char *ranges[4];
    bool is_start_end;
};

/* These add to the launch that ncu_write_launch() then ends. A zeroed writer is ready. */
void ncu_write_number(struct ncu_writer *writer, const char *name, double value);
void ncu_write_text(struct ncu_writer *writer, const char *name, const char *text);

/* Its instances are keyed by `names`, or without those by addresses 16 bytes apart. */
void ncu_write_instances(struct ncu_writer *writer, const char *name, const char *const names[],
                         const double values[], size_t count);
void ncu_write_advice(struct ncu_writer *writer, const char *headline, const char *text,
                      double speedup);
void ncu_write_section(struct ncu_writer *writer, const char *title, const char *label,
                       const char *metric);
void ncu_write_launch(struct ncu_writer *writer, struct written_launch launch);

/* The code of all launches, with `function` at the first address, and one file's text. */
void ncu_write_source(struct ncu_writer *writer, struct bytes cubin, const char *function,
                      const char *path, const char *text);

/* Frees the writer. */
bool ncu_write_file(struct ncu_writer *writer, const char *path, struct error *error);
