-- A small export with a little of all that the loader reads: six steps of 10 ms on two GPUs.
BEGIN;
CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value);
INSERT INTO StringIds VALUES (1, 'void gemm<float>(int)'), (2, 'ncclDevKernel_AllReduce_Sum_f32_RING_LL'),
    (3, 'cudaLaunchKernel_v7000'), (4, 'cudaMemcpyAsync'), (5, 'cudaStreamSynchronize'), (6, 'cudaMalloc'),
    (7, 'pt_autograd_0'), (8, 'poll'), (9, 'MPI_Allreduce'), (10, 'ncclAllReduce'), (11, 'cudaGraphLaunch'),
    (12, 'cudaEventRecord'), (13, 'cudaStreamWaitEvent'), (14, 'cudaEventSynchronize');

CREATE TEMP TABLE steps AS WITH RECURSIVE n(step) AS (SELECT 0 UNION ALL SELECT step + 1 FROM n WHERE step < 5)
    SELECT step, gpu, 1000000 + step * 10000000 + gpu * 300000 AS t, step * 20 AS id,
        (100 + gpu) << 24 AS pid, ((100 + gpu) << 24) + 100 + gpu AS tid
    FROM n, (SELECT 0 AS gpu UNION SELECT 1);

CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, contextId, streamId, correlationId, globalPid,
    demangledName, shortName, gridX, gridY, gridZ, blockX, blockY, blockZ, registersPerThread,
    staticSharedMemory, dynamicSharedMemory, localMemoryPerThread);
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL
    SELECT t + column1, t + column2 - (column4 = 2) * gpu * 300000, gpu, 1, 6 + column4, id + column3, pid,
        column4, column4, 64, 2, 1, 128, 1, 1, 32, 1024, 0, 0
    FROM steps, (VALUES (3000000, 5000000, 1, 1), (5000100, 6000000, 2, 1), (5500000, 8000000, 3, 2));
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY AS SELECT t + 2100000 AS start, t + 2600000 AS end, gpu AS deviceId,
    1 AS contextId, 7 AS streamId, id + 4 AS correlationId, pid AS globalPid, 4000000 AS bytes, 1 AS copyKind,
    0 AS srcKind, 2 AS dstKind FROM steps;
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMSET AS SELECT t + 2700000 AS start, t + 2701000 AS end, gpu AS deviceId,
    7 AS streamId, 0 AS correlationId, pid AS globalPid, 64 AS bytes, 2 AS memKind, 0 AS value FROM steps;
CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE AS SELECT t + 8100000 AS start, t + 8500000 AS end, gpu AS deviceId,
    7 AS streamId, id + 7 AS correlationId, pid AS globalPid, 3 AS graphId FROM steps;

CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, eventClass, globalTid, correlationId, nameId, returnValue);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME
    SELECT t + column1, t + column2, 0, tid + 10 * (column3 = 2), id + column3, column4, 0
    FROM steps, (VALUES (1900000, 1950000, 6, 6), (2000000, 2650000, 4, 4), (2900000, 2910000, 1, 3),
        (3200000, 3210000, 2, 3), (4100000, 4110000, 3, 3), (4500000, 4510000, 7, 11), (5000000, 8600000, 5, 5),
        (3400000, 3410000, 8, 12), (4020000, 4030000, 9, 13), (8650000, 8660000, 10, 14));

CREATE TABLE CUPTI_ACTIVITY_KIND_CUDA_EVENT AS SELECT gpu AS deviceId, 1 AS contextId, 7 AS streamId,
    id + 8 AS correlationId, pid AS globalPid, 1 AS eventId, iif(gpu, step + 1, NULL) AS eventSyncId FROM steps;
CREATE TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION AS SELECT gpu AS deviceId, 1 AS contextId, column2 AS streamId,
    id + column1 AS correlationId, pid AS globalPid, column3 AS eventId, iif(gpu, step + 1, NULL) AS eventSyncId
    FROM steps, (VALUES (5, 9, 4294967295), (9, 8, 1), (10, 4294967295, 1));
CREATE TABLE TARGET_INFO_CUDA_STREAM AS SELECT DISTINCT 100 + gpu AS processId, 1 AS contextId, 7 + column1 AS streamId,
    column1 AS flag FROM steps, (VALUES (1), (2));
CREATE TABLE TARGET_INFO_CUDA_CONTEXT_INFO AS SELECT 100 AS processId, 1 AS contextId, 7 AS nullStreamId;
CREATE TABLE TARGET_INFO_CUDA_NULL_STREAM AS SELECT 101 AS processId, 1 AS contextId, 7 AS streamId;

CREATE TABLE NVTX_EVENTS (start, end, eventType, category, color, text, globalTid, endGlobalTid, textId, domainId,
    uint64Value, int64Value, doubleValue, jsonText, binaryData);
INSERT INTO NVTX_EVENTS (start, end, eventType, text, globalTid, domainId)
    SELECT t + column1, t + column2, column3, replace(column4, '#', step), tid + column5, 0
    FROM steps, (VALUES (0, 9000000, 59, 'step #', 0), (1000, 1800000, 59, 'Data loading', 0),
        (2800000, 3000000, 59, 'aten::mm, seq = #, op_id = 1', 0), (3050000, 4000000, 59, 'backward', 0),
        (3100000, 3300000, 59, 'MmBackward0, seq = #, op_id = 2', 10), (500, 12000000, 60, 'async', 0),
        (8800000, NULL, 34, 'done', 0));
INSERT INTO NVTX_EVENTS (start, end, eventType, globalTid, textId, domainId, binaryData)
    SELECT t + 4050000, t + 4200000, 59, tid, 10, 1,
        x'010000000000000009000001000000001000000000000000200000000000000001000000000000000010000000000000' FROM steps;
INSERT INTO NVTX_EVENTS (start, eventType, category, color, text, globalTid, domainId, doubleValue)
    SELECT 0, column1, 1, 4278255360, column2, tid, column3, 1.5 FROM steps,
        (VALUES (75, 'NCCL', 1), (33, 'category', 0), (39, 'main', 0), (59, 'never closed', 0)) WHERE step + gpu = 0;
CREATE TABLE NVTX_PAYLOAD_SCHEMA_ENTRIES AS
    SELECT 1 AS domainId, 16777225 AS schemaId, 22 AS type, 'Message size [bytes]' AS name, 8 AS offset;

CREATE TABLE OSRT_API AS SELECT t + 2000 AS start, t + 1700000 AS end, tid AS globalTid, 8 AS nameId,
    step AS callchainId FROM steps;
CREATE TABLE MPI_COLLECTIVES_EVENTS AS
    SELECT t + 9100000 AS start, t + 9500000 AS end, tid AS globalTid, 9 AS textId, 8 AS size FROM steps;
CREATE TABLE PROFILER_OVERHEAD AS
    SELECT t + 9600000 AS start, t + 9900000 AS end, tid AS globalTid, 8 AS nameId FROM steps WHERE step = 2;
CREATE TABLE TARGET_INFO_GPU_METRICS AS
    SELECT 256 AS typeId, column1 AS metricId, column2 AS metricName FROM (VALUES (3, 'SMs Active'), (8, 'DRAM Read'));
CREATE TABLE CUDA_GPU_MEMORY_USAGE_EVENTS AS
    SELECT t AS start, 100 << 24 AS globalPid, 0 AS deviceId, 4096 AS address, 1000 AS bytes, 2 AS memKind,
           step % 2 AS memoryOperationType, 0 AS correlationId FROM steps;
CREATE TABLE GPU_METRICS AS SELECT t AS timestamp, typeId, metricId, 10 * step AS value FROM steps, TARGET_INFO_GPU_METRICS;

CREATE TABLE COMPOSITE_EVENTS AS
    SELECT 2 * step + gpu AS id, t + 500000 AS start, tid AS globalTid, 1 AS cpuCycles FROM steps;
CREATE TABLE SAMPLING_CALLCHAINS AS
    SELECT id, 1 + (id + column1) % 9 AS symbol, 7 AS module, column1 AS stackDepth FROM COMPOSITE_EVENTS, (VALUES (0), (1));
CREATE TABLE OSRT_CALLCHAINS AS SELECT * FROM SAMPLING_CALLCHAINS;
CREATE TABLE CUDA_CALLCHAINS AS SELECT * FROM SAMPLING_CALLCHAINS;
ALTER TABLE CUPTI_ACTIVITY_KIND_RUNTIME ADD callchainId;
UPDATE CUPTI_ACTIVITY_KIND_RUNTIME SET callchainId = 1 + rowid % 3 WHERE nameId = 5;
INSERT INTO NVTX_EVENTS (start, eventType, text, globalTid, domainId)
    SELECT 0, 75, 'Python Periodic Sampling', tid, 2 FROM steps WHERE step + gpu = 0;
INSERT INTO NVTX_EVENTS (start, eventType, globalTid, domainId, binaryData)
    SELECT t + 600000, 34, tid, 2, x'000000000000000000000000000000000000000000000000000000000000000000000000000000000100000001000000080000000000000007000000000000000c00000000000000'
    FROM steps WHERE gpu = 0;

CREATE TABLE ThreadNames AS SELECT DISTINCT tid + 10 AS globalTid, 7 AS nameId FROM steps;
CREATE TABLE PROCESSES AS SELECT DISTINCT pid AS globalPid, 100 + gpu AS pid, 'python' AS name FROM steps;
CREATE TABLE TARGET_INFO_GPU AS SELECT DISTINCT gpu AS id, gpu AS cuDevice, '0000:0' || gpu AS busLocation,
    'NVIDIA H100' AS name, 132 AS smCount, 80000000000 AS totalMemory, 9 AS computeMajor, 64 AS maxWarpsPerSm,
    32 AS maxBlocksPerSm, 65536 AS maxRegistersPerSm, 233472 AS maxShmemPerSm FROM steps;
CREATE TABLE TARGET_INFO_CUDA_DEVICE AS SELECT DISTINCT gpu AS gpuId, gpu AS cudaId, 100 + gpu AS pid FROM steps;
CREATE TABLE ANALYSIS_DETAILS AS SELECT 70000000 AS duration, 0 AS startTime, 70000000 AS stopTime;
CREATE TABLE TARGET_INFO_SESSION_START_TIME AS SELECT 1700000000000000000 AS utcEpochNs;
CREATE TABLE META_DATA_CAPTURE AS SELECT 'PROCESS_0:ENVIRONMENT_VARIABLE' AS name, 'RANK=0' AS value;
CREATE TABLE META_DATA_EXPORT AS SELECT 'EXPORT_PRODUCT_VERSION' AS name, '2026.1.1' AS value;
CREATE TABLE DIAGNOSTIC_EVENT AS SELECT 2 AS severity, 'Not all events might have been collected.' AS text;
COMMIT;
