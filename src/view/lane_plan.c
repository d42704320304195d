/* Which groups are open, and how many rows each lane gets. Rows go to what matters most first. */
#include "lane_sight.h"

enum { ALL = INT32_MAX, THREADS_IN_SIGHT = 4, USUAL_RANGE_ROWS = 4, MOST_RANGE_ROWS = 16 };

struct plan {
    struct lanes *lanes;
    int spare;
    int threads;  /* that are in sight for certain; further ones may be below the screen's edge */
    int overflow; /* how many of those further ones are not paid for yet */
};

static bool is_shown(struct lanes *lanes, uint32_t lane)
{
    return lane_presence(lanes, lane, NONE) == PRESENCE_SHOWN;
}

static int group_rows(struct lanes *lanes, uint32_t head)
{
    if (!is_shown(lanes, head))
        return 0;
    int rows = 0;
    size_t count = 0;
    uint32_t first = NONE;
    for (uint32_t lane = head + 1; lane < lanes->all.at[head].end; lane++) {
        if (!is_shown(lanes, lane))
            continue;
        rows += lane_row_count(lanes, lane);
        if (lanes->all.at[lane].wish != WISH_PINNED && !count++)
            first = lane;
    }
    return rows + !(count && lane_is_title(lanes, first, count));
}

/* The rows of the threads that a rank's GPU leads. */
static int rank_rows(struct lanes *lanes, uint32_t leader)
{
    int rows = 0;
    for (uint32_t head = lanes->all.at[leader].end; head < lanes->all.at[leader].rank_end;
         head = lanes->all.at[head].end)
        rows += group_rows(lanes, head);
    return rows;
}

/* Sets a flag of the lane's plan, if the rows that this adds are to spare. */
static bool try_setting(struct plan *plan, uint32_t lane, bool *flag)
{
    struct lanes *lanes = plan->lanes;
    uint32_t head = lanes_head_of(lanes, lane);
    int added = -group_rows(lanes, head);
    int threads = -rank_rows(lanes, head);
    *flag = true;
    added += group_rows(lanes, head);
    threads += rank_rows(lanes, head);
    added += MIN(threads, 2);
    *flag = added <= MAX(plan->spare, 0);
    plan->spare -= *flag ? added : 0;
    plan->overflow += *flag ? MAX(threads - 2, 0) : 0;
    return *flag;
}

static bool try_opening(struct plan *plan, uint32_t head)
{
    struct lane *own = head == NONE ? NULL : &plan->lanes->all.at[head];
    if (!own || own->fold != FOLD_AS_PLANNED || own->planned_open || !is_shown(plan->lanes, head))
        return true;
    return try_setting(plan, head, &own->planned_open);
}

/* Opens up to `most` heads of one kind. A lesser thread is not opened in place of a busier one. */
static void open_heads(struct plan *plan, enum lane_kind kind, int most, bool with_helpers)
{
    struct lanes *lanes = plan->lanes;
    for (uint32_t head = 0; most > 0 && plan->spare > 0 && head < lanes->all.count;
         head = lanes->all.at[head].end) {
        const struct lane *own = &lanes->all.at[head];
        if (own->kind == kind && (with_helpers || !own->is_helper) && is_shown(lanes, head))
            most = try_opening(plan, head) ? most - 1 : 0;
    }
}

static bool can_deepen(struct lanes *lanes, uint32_t lane, enum lane_kind kind, int rows)
{
    const struct lane *own = &lanes->all.at[lane];
    return own->kind == kind && own->fold != FOLD_OPEN && own->planned_rows < rows &&
           is_shown(lanes, lane) && (uint32_t)own->planned_rows < lane_levels(lanes, lane);
}

/* A further row for each such lane, up to `rows`. GPUs are compared, so all get it or none does. */
static void deepen(struct plan *plan, enum lane_kind kind, int rows, struct index_range among)
{
    struct lanes *lanes = plan->lanes;
    uint32_t end = among.first + among.count;
    int wanted = 0;
    for (uint32_t lane = among.first; plan->spare > 0 && kind == LANE_PROJECTED && lane < end;
         lane++)
        wanted += can_deepen(lanes, lane, kind, rows);
    bool fits = wanted <= plan->spare;
    for (uint32_t lane = among.first; fits && plan->spare > 0 && lane < end; lane++) {
        if (can_deepen(lanes, lane, kind, rows)) {
            lanes->all.at[lane].planned_rows++;
            plan->spare--;
        }
    }
}

static void grant(struct plan *plan, enum presence presence, bool only_counters)
{
    struct lanes *lanes = plan->lanes;
    for (uint32_t lane = 0; plan->spare > 0 && lane < lanes->all.count; lane++)
        if ((!only_counters || lanes->all.at[lane].series) &&
            lane_presence(lanes, lane, NONE) == presence)
            try_setting(plan, lane, &lanes->all.at[lane].is_granted);
}

/* The head that is opened first among those of its kind, or NONE. */
static uint32_t leading_head(struct lanes *lanes, enum lane_kind kind)
{
    uint32_t chosen = lanes->leading[kind == LANE_THREAD];
    if (chosen != NONE && is_shown(lanes, chosen))
        return chosen;
    for (uint32_t head = 0; head < lanes->all.count; head = lanes->all.at[head].end)
        if (lanes->all.at[head].kind == kind && is_shown(lanes, head))
            return head;
    return NONE;
}

/* Pays for the heads, but for those that can be reached by scrolling once the room is used up. */
static struct plan plan_begin(struct lanes *lanes, int height)
{
    struct plan plan = {lanes, height, CLAMP(height / 4, 1, THREADS_IN_SIGHT), 0};
    int gpus = MAX(height / 3, 1);
    vec_each (lane, &lanes->all) {
        lane->planned_open = lane->is_granted = false;
        lane->planned_rows = 1;
    }
    for (uint32_t head = 0; head < lanes->all.count; head = lanes->all.at[head].end) {
        int rows = group_rows(lanes, head);
        int *left = lanes->all.at[head].kind == LANE_GPU ? &gpus : &plan.threads;
        if (rows && (*left)-- > 0)
            plan.spare -= rows;
        else
            plan.overflow += rows;
    }
    return plan;
}

static void pay_overflow(struct plan *plan)
{
    plan->spare -= plan->overflow;
    plan->overflow = 0;
}

/* Returns the rows that the plan takes. `usual` is how many go to the lanes that matter. */
static int make_plan(struct lanes *lanes, int height, int *usual)
{
    struct plan plan = plan_begin(lanes, height);
    struct index_range all = {0, (uint32_t)lanes->all.count};
    try_opening(&plan, leading_head(lanes, LANE_GPU));
    uint32_t thread = leading_head(lanes, LANE_THREAD);
    struct index_range own = {thread, thread == NONE ? 0 : lanes->all.at[thread].end - thread};
    try_opening(&plan, thread);
    deepen(&plan, LANE_RANGES, 2, own);
    pay_overflow(&plan);
    open_heads(&plan, LANE_GPU, 2, false);
    deepen(&plan, LANE_RANGES, 3, own);
    open_heads(&plan, LANE_GPU, ALL, false);
    pay_overflow(&plan);
    grant(&plan, PRESENCE_EXTRA, true);
    deepen(&plan, LANE_PROJECTED, 2, all);
    open_heads(&plan, LANE_THREAD, ALL, false);
    for (int rows = 2; rows <= USUAL_RANGE_ROWS; rows++)
        deepen(&plan, LANE_RANGES, rows, all);
    *usual = height - plan.spare;

    grant(&plan, PRESENCE_EXTRA, false);
    open_heads(&plan, LANE_THREAD, ALL, true);
    for (int rows = 2; rows <= MOST_RANGE_ROWS; rows++) {
        deepen(&plan, LANE_RANGES, rows, all);
        deepen(&plan, LANE_PROJECTED, rows, all);
        deepen(&plan, LANE_PYTHON, rows, all);
    }
    grant(&plan, PRESENCE_EXTRA, false);
    /* Rows that are too few for all GPUs go to the first ones. */
    for (uint32_t lane = 0; lane < all.count && plan.spare > 0; lane++)
        deepen(&plan, LANE_PROJECTED, MOST_RANGE_ROWS, (struct index_range){lane, 1});
    grant(&plan, PRESENCE_QUIET, false);
    open_heads(&plan, LANE_THREAD, ALL, true);
    grant(&plan, PRESENCE_EXTRA, false);
    return height - plan.spare;
}

int lanes_plan(struct lanes *lanes, int height)
{
    int usual = 0;
    return make_plan(lanes, height, &usual);
}

int lanes_usual_height(struct lanes *lanes, int most, int unwanted)
{
    int usual = 0;
    struct span sight = lanes->sight;
    lanes->sight = SPAN_ALL;
    int rows = make_plan(lanes, MAX(most, unwanted), &usual);
    lanes->sight = sight;
    return MAX(MIN(usual, most), MIN(rows, unwanted));
}
