/*
 * The profile that the tests of the whole program share. Times are milliseconds after 1 s, and each
 * of three steps starts 100 ms after the one before:
 *
 *   thread "trainer"   step 0-90: forward 10-30, backward 40-80
 *   GPU 0, stream 7    gemm 20-30, launched at 12; relu 32-34, at 14; wgrad 50-70, at 42
 *   GPU 1, stream 9    scatter 72-77, launched at 44
 *
 * A copy at 2-6 and a memset at 7-8 on GPU 0, and a mark at 95, come once.
 */
#pragma once

#include "support/fixture.h"

#define SAMPLE "run.sqlite"
#define SAMPLE_GEMM "void blas::gemm<float, 128>(float const*, int)"
#define SAMPLE_NS(ms) (SECOND_NS + MILLISECOND_NS * (ms))

enum { SAMPLE_STEPS = 3 };

/* Leaves the fixture open, for more rows. */
void sample_open(struct fixture *fixture, const char *path);
void sample_write(const char *path);

/* The start and the end of a report, which is all that nsyscope reads of one. */
void sample_write_report(const char *path);
