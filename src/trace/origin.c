#include "trace/origin.h"

#include <ctype.h>

#include "base/duration.h"
#include "base/file.h"
#include "base/sort.h"

/* Files that began further apart are no one job, and stay on their own clocks. */
#define FURTHEST_START_NS (3600 * SECOND_NS)

/* Only a variable that tells all the files apart will do. A file that was not read fills a hole. */
static bool number_by(struct file_origin *origins, size_t count, size_t launcher)
{
    vec_u32 taken = {0};
    for (size_t i = 0; i < count; i++)
        if (!origins[i].is_unread)
            vec_push(&taken, origins[i].launched.ranks[launcher] - 1);
    vec_sort(&taken, number_order);
    bool serves = taken.count && *vec_last(&taken) < MOST_RANKS;
    for (size_t i = 1; i < taken.count; i++)
        serves = serves && taken.at[i] != taken.at[i - 1];
    uint32_t hole = 0;
    for (size_t i = 0; serves && i < count; i++) {
        while (numbers_have(&taken, hole))
            hole++;
        origins[i].number = origins[i].is_unread ? hole++ : origins[i].launched.ranks[launcher] - 1;
    }
    vec_free(&taken);
    return serves;
}

static bool shift_by_starts(struct file_origin *origins, size_t count)
{
    struct span starts = SPAN_NONE;
    for (size_t i = 0; i < count; i++)
        if (!origins[i].is_unread)
            starts =
                span_union(starts, (struct span){origins[i].start_utc_ns, origins[i].start_utc_ns});
    bool shifts =
        span_exists(starts) && starts.start_ns > 0 && span_length(starts) <= FURTHEST_START_NS;
    for (size_t i = 0; i < count; i++)
        origins[i].offset_ns =
            shifts && !origins[i].is_unread ? origins[i].start_utc_ns - starts.start_ns : 0;
    return shifts;
}

struct settlement origins_settle(struct file_origin *origins, size_t count)
{
    struct settlement settlement = {.ranks_per_file = 1,
                                    .by_start = shift_by_starts(origins, count)};
    size_t launcher = 0;
    while (launcher < LAUNCHERS && !number_by(origins, count, launcher))
        launcher++;
    settlement.variable = launcher < LAUNCHERS ? launchers[launcher].rank : NULL;
    for (size_t i = 0; i < count; i++) {
        if (settlement.variable)
            settlement.size = MAX(settlement.size,
                                  MIN(origins[i].launched.sizes[launcher], (uint32_t)MOST_RANKS));
        else
            origins[i].number = origins[i].place;
        settlement.size = MAX(settlement.size, origins[i].number + 1);
        settlement.ranks_per_file = MAX(settlement.ranks_per_file, origins[i].rank_gpus);
    }
    for (size_t i = 0; i < count; i++)
        origins[i].first_rank = origins[i].number * settlement.ranks_per_file;
    return settlement;
}

bool origins_check_ranks(const struct file_origin *origins, size_t count, const vec_u32 *wanted,
                         struct error *error)
{
    vec_u32 present = {0};
    struct buffer list = {0};
    bool valid = true;
    for (size_t i = 0; i < count; i++)
        for (uint32_t order = 0; order < MAX(origins[i].rank_gpus, 1); order++)
            vec_push(&present, origins[i].first_rank + order);
    vec_sort(&present, number_order);
    numbers_add_runs(&list, &present);
    vec_each (rank, wanted)
        if (valid && !numbers_have(&present, *rank))
            valid =
                error_usage(error, "there is no rank %u; the %s %s", *rank,
                            present.count > 1 ? "ranks are" : "only rank is", buffer_text(&list));
    buffer_free(&list);
    vec_free(&present);
    return valid;
}

void numbers_add_runs(struct buffer *out, const vec_u32 *numbers)
{
    enum { MOST_RUNS = 12 };
    size_t runs = 0;
    for (size_t i = 0, last = 0; i < numbers->count && runs <= MOST_RUNS; i = last + 1, runs++) {
        for (last = i; last + 1 < numbers->count && numbers->at[last + 1] == numbers->at[last] + 1;)
            last++;
        buffer_add(out, i ? ", " : "");
        if (runs == MOST_RUNS)
            buffer_format(out, "and %zu more", numbers->count - i);
        else if (last > i)
            buffer_format(out, "%u-%u", numbers->at[i], numbers->at[last]);
        else
            buffer_format(out, "%u", numbers->at[i]);
    }
}

uint32_t origin_rank_in_name(const char *path)
{
    const char *word = strcasestr(file_name(path), "rank");
    const char *digits = word ? word + strlen("rank") : "";
    digits += strspn(digits, "_-.");
    unsigned long number = isdigit((unsigned char)*digits) ? strtoul(digits, NULL, 10) : NONE;
    return number < MOST_RANKS ? (uint32_t)number : NONE;
}

static vec_u32 holes_in(vec_u32 *present, uint32_t from, uint32_t end)
{
    vec_u32 holes = {0};
    vec_sort(present, number_order);
    for (uint32_t number = from; number < end; number++)
        if (!numbers_have(present, number))
            vec_push(&holes, number);
    return holes;
}

static void widen_to_ranks(vec_u32 *files, uint32_t ranks_per_file)
{
    vec_u32 ranks = {0};
    vec_each (file, files)
        for (uint32_t order = 0; order < ranks_per_file && ranks.count < MOST_RANKS; order++)
            vec_push(&ranks, *file * ranks_per_file + order);
    vec_free(files);
    *files = ranks;
}

void origins_add_missing(struct buffer *out, const struct file_origin *origins, size_t count,
                         struct settlement settlement)
{
    vec_u32 present = {0};
    for (size_t i = 0; i < count; i++)
        vec_push(&present, origins[i].number);
    vec_u32 holes = holes_in(&present, 0, settlement.size);
    bool by_names = !holes.count && !settlement.variable;
    for (size_t i = 0; by_names && i < count; i++)
        by_names = (present.at[i] = origin_rank_in_name(origins[i].path)) != NONE;
    if (by_names && count) {
        vec_sort(&present, number_order);
        holes = holes_in(&present, present.at[0], *vec_last(&present));
    }
    if (!by_names)
        widen_to_ranks(&holes, settlement.ranks_per_file);
    if (holes.count) {
        buffer_add(out, by_names ? "by the files' names, " : "");
        buffer_add(out, holes.count > 1 ? "ranks " : "rank ");
        numbers_add_runs(out, &holes);
        buffer_add(out, holes.count > 1 ? " are missing" : " is missing");
        buffer_add(out, by_names ? "; the rest are numbered in order" : "");
    }
    vec_free(&holes);
    vec_free(&present);
}
