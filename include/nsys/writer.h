/* Writes an export in the schema of Nsight Systems. The first failure sticks until the end. */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* In the metadata of an export that was generated, not captured. */
#define DEMO_PRODUCT_NAME "nsyscope demo"

/* With the values of a row. GPU is start, end, deviceId, streamId, correlationId, globalPid. */
enum written_table {
    WRITE_STRING,  /* id, value */
    WRITE_NVTX,    /* start, end, eventType, globalTid, domainId, text, jsonText */
    WRITE_CALL,    /* start, end, globalTid, correlationId, nameId */
    WRITE_KERNEL,  /* GPU, then demangledName, shortName, gridX, gridY, blockX, registers, shared */
    WRITE_COPY,    /* GPU, then bytes, copyKind, srcKind, dstKind */
    WRITE_MEMSET,  /* GPU, then bytes */
    WRITE_RECORD,  /* deviceId, streamId, correlationId, globalPid, eventId, eventSyncId */
    WRITE_WAIT,    /* GPU, then syncType, eventId, eventSyncId */
    WRITE_STREAM,  /* pid, streamId, flag */
    WRITE_THREAD,  /* globalTid, nameId */
    WRITE_PROCESS, /* globalPid, pid, name */
    WRITE_GPU,     /* id, name */
    WRITE_CUDA_DEVICE, /* pid, cudaId, gpuId */
    WRITE_CAPTURE,     /* duration */
    WRITE_START_TIME,  /* utcEpochNs */
    WRITE_METADATA,    /* name, value */
    WRITE_SYSTEM,      /* name, value */
    WRITTEN_TABLES,
};

/* CUPTI's numbers for a wait's syncType and a stream's flag, and its id for no stream or event. */
enum { SYNC_TYPE_EVENT = 1, SYNC_TYPE_STREAM_WAIT, SYNC_TYPE_STREAM, SYNC_TYPE_CONTEXT };
enum { STREAM_FLAG_BLOCKING = 1, STREAM_FLAG_NON_BLOCKING, STREAM_FLAG_NULL };
#define WRITE_NO_ID UINT32_MAX

/* NULL on failure. */
struct writer *writer_open(const char *path, struct error *error);

/* Frees the writer. Puts the file in place, unless `keep` is false or anything failed. */
bool writer_close(struct writer *writer, bool keep, struct error *error);

/* A row is its numbers and then its texts. In the numbers, WRITE_NULL is a NULL. */
#define WRITE_NULL INT64_MIN
void writer_add(struct writer *writer, enum written_table table, const int64_t *numbers,
                size_t count, const char *text, const char *second_text);

#define writer_row(writer, table, text, ...)                  \
    writer_add(writer, table, (const int64_t[]){__VA_ARGS__}, \
               sizeof(const int64_t[]){__VA_ARGS__} / sizeof(int64_t), text, NULL)

int64_t writer_string(struct writer *writer, const char *text);
