/* The legs of critical paths, added up. */
#pragma once

#include "graph/path.h"

/* In the order of the choices of --by. */
enum path_grouping { PATH_BY_CAUSE, PATH_BY_FAMILY, PATH_BY_RANGE, PATH_BY_NAME, PATH_BY_RANK };

#define PATH_GROUPINGS "cause", "family", "range", "name", "rank"

struct path_total {
    const char *kind; /* as from leg_kind() */
    const char *name; /* of a profile, static, or the totals' own */
    int64_t ns;
    struct leg longest;
};

/* Zero it, set the grouping, give a walker path_totals_take(), and finish. */
struct path_totals {
    enum path_grouping grouping;
    MAP(struct path_total) rows; /* the largest first, once it is finished */
    MAP(char *) rank_names;
    int64_t ns;
    int64_t inferred_ns;    /* these are parts of that: legs that follow an inferred edge; */
    int64_t unmatched_ns;   /* communication whose wait for peers is unknown; */
    int64_t blocked_ns;     /* the host in OS waits and MPI, */
    int64_t mpi_ns;         /* and in MPI alone; */
    int64_t host_ns;        /* all of the host's time; */
    int64_t unexplained_ns; /* and waiting that a replay lacks */
    struct leg unexplained; /* the longest of that */
};

/* `context` is the totals. */
void path_totals_take(void *context, const struct leg *leg);

/* Joins equal names, sorts the rows, and scales them to add up to `ns` exactly. */
void path_totals_finish(struct path_totals *totals, int64_t ns);
void path_totals_free(struct path_totals *totals);

/* "compute 66%, host 31%, launch 3%". */
void path_totals_add_kinds(struct buffer *out, const struct path_totals *totals);
