-- An export of a few pages, with interior pages, overflow pages, free space and rows that end early.
CREATE TABLE NVTX_EVENTS (start, end, eventType, text, globalTid, doubleValue REAL);
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, streamId, correlationId INTEGER PRIMARY KEY);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 60)
INSERT INTO NVTX_EVENTS SELECT i * 1000, i * 1000 + 900, 59, 'mm, op_id = ' || i, 1 << 24, nullif(i % 3, 0) FROM n;
INSERT INTO NVTX_EVENTS VALUES ('5', 7.5, 60, printf('%.*c', 1500, 'x'), 1 << 24, NULL);
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL SELECT start, end, rowid % 2, 7, rowid FROM NVTX_EVENTS;
ALTER TABLE NVTX_EVENTS ADD COLUMN color DEFAULT 3;
-- So sparse a rowid makes a preview search the tables.
UPDATE NVTX_EVENTS SET rowid = rowid * 5000;
DELETE FROM NVTX_EVENTS WHERE rowid % 9 = 0;
