/* Queries that stand for long work, so that no test depends on how long anything takes. */
#pragma once

#define ENDLESS_QUERY \
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n"

/* It spends many minutes in one step of SQLite's, and so does not see a cancellation. */
#define DEAF_QUERY \
    "SELECT hex(zeroblob(9000000)) LIKE '%' || hex(zeroblob(20000)) || 'x' AS is_deaf"
