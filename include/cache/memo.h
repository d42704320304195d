/*
 * Results about a large trace that would take longer to find again than to read, such as its steps.
 * One is found only by the build that wrote it, for the very same files.
 */
#pragma once

#include "base/pack.h"
#include "trace/trace.h"

/* A checksum of the code that such results depend on, which the Makefile derives. */
extern const char memo_code_id[];

/*
 * `topic` names the result, and all that it depends on beside the trace. On success the packer is
 * ready for reading, and the caller frees its bytes.
 */
bool memo_read(struct packer *packer, const struct trace *trace, const char *topic);

/* Failing costs only speed, so it is not reported. */
void memo_write(const struct packer *packer, const struct trace *trace, const char *topic);
