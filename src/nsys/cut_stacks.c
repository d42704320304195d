#include "cut_stacks.h"

#include "nsys/nvtx_types.h"
#include "nsys/python_payload.h"

void kept_stacks_init(struct kept_stacks *kept, struct database *source)
{
    *kept = (struct kept_stacks){.cuda_shift = cuda_chain_shift(source)};
    if (!database_has_column(source, "NVTX_EVENTS", "binaryData"))
        return;
    struct buffer columns = {0};
    database_add_columns(source, &columns, "NVTX_EVENTS", "globalTid domainId text textId");
    bool has_strings = database_has_column(source, "StringIds", "value") &&
                       database_has_column(source, "StringIds", "id");
    sqlite3_stmt *row =
        database_query(source,
                       "WITH domains (thread, domain, text, string) AS (SELECT %s FROM NVTX_EVENTS "
                       "WHERE eventType = %d)"
                       " SELECT thread, domain FROM domains WHERE coalesce(%s, text) IN (%Q, %Q)",
                       columns.at, TYPE_DOMAIN,
                       has_strings ? "(SELECT value FROM StringIds WHERE id = string)" : "NULL",
                       PYTHON_SAMPLE_DOMAIN, OLD_PYTHON_SAMPLE_DOMAIN);
    while (database_step(source, row)) {
        const int64_t key[] = {process_key(database_integer(row, 0, ABSENT)),
                               database_integer(row, 1, 0)};
        intern(&kept->domains, key, sizeof key);
    }
    buffer_free(&columns);
}

void kept_stacks_free(struct kept_stacks *kept)
{
    for (size_t i = 0; i < CHAIN_TABLES; i++)
        intern_free(&kept->chains[i]);
    intern_free(&kept->paths);
    intern_free(&kept->domains);
    vec_free(&kept->payload.frames);
}

bool kept_stacks_has_domain(const struct kept_stacks *kept, int64_t global_tid, int64_t domain)
{
    const int64_t key[] = {process_key(global_tid), domain};
    return intern_find(&kept->domains, key, sizeof key) != NONE;
}

void kept_stacks_add_payload(struct kept_stacks *kept, struct interner *strings, sqlite3_stmt *row,
                             int column)
{
    const void *bytes = sqlite3_column_blob(row, column);
    if (!python_payload_decode(&kept->payload, bytes, (size_t)sqlite3_column_bytes(row, column)))
        return;
    vec_each (frame, &kept->payload.frames) {
        intern(strings, &frame->function, sizeof frame->function);
        intern(strings, &frame->file, sizeof frame->file);
        intern(&kept->paths, &frame->file, sizeof frame->file);
    }
}
