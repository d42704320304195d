/*
 * Finds the main loop among NVTX ranges. It goes down each thread's outline a level at a time, with
 * siblings grouped by name, and stops at the first that is plainly a step: so it seldom reads more
 * than the top few levels.
 */
#include <ctype.h>
#include <strings.h>

#include "loops.h"
#include "trace/names.h"

enum { FEWEST_REPEATS = 3 };

/* This runs on every open, so a thread that shows no sign of a loop is not read to its end. */
enum { DEEPEST_LEVEL = 8, MOST_NODES = 20000000, MOST_GROUPS = 5000, MOST_PASSED_OVER = 100000 };

/* How sure it is that a group of ranges is the loop, weakest first. */
enum confidence { NO_LOOP, ONE_STEP, COARSE_STEPS, REPEATS, STEPS };

struct group {
    uint32_t name;
    uint32_t first_name;
    bool is_numbered;
    bool is_operator;
    uint32_t count;
    double time_share;
    double work_share;
    bool in_cycle;
    bool descend;
};

struct loop {
    enum confidence confidence;
    double score;
    bool is_numbered;
    const char *basis;
    vec_turns turns;
};

struct level {
    const struct profile *profile;
    double thread_ns;
    double thread_operations;
    size_t passed_over; /* since the last range that could be a step */
    vec_u32 nodes;
    vec_u32 group_of_node;
    struct interner names;
    VEC(struct group) groups;
};

/* Whether any run of letters in the name is one that `is_word` knows. */
static bool has_word(const char *name, bool (*is_word)(const char *word, size_t length))
{
    for (size_t length = 0; *name; name += MAX(length, 1)) {
        for (length = 0; isalpha((unsigned char)name[length]);)
            length++;
        if (length && is_word(name, length))
            return true;
    }
    return false;
}

static bool is_step_word(const char *word, size_t length)
{
    return name_is_step_word(word, length) &&
           (length < 5 || strncasecmp(word + length - 5, "epoch", 5) != 0);
}

/* Libraries, layers and operations: these repeat inside a step. */
static bool is_operator_word(const char *word, size_t length)
{
    static const char *const prefixes[] = {
        "aten",   "autograd", "nccl",   "cublas",    "cudnn",   "cuda",      "thrust",
        "myelin", "fsdp",     "layer",  "block",     "bucket",  "attention", "attn",
        "flash",  "linear",   "matmul", "gemm",      "softmax", "allreduce", "allgather",
        "memcpy", "memset",   "conv2d", "batchnorm", "dropout", "embedding",
    };
    static const char *const words[] = {"cub",  "mpi",  "mlp",    "ffn",   "conv", "norm",
                                        "relu", "gelu", "mm",     "add",   "mul",  "op",
                                        "copy", "sync", "reduce", "kernel"};
    /* As the classes of a model are named: "LlamaDecoderLayer". */
    static const char *const endings[] = {"Layer", "Block", "Attention", "Norm", "MLP"};
    for (size_t i = 0; i < LENGTH(endings); i++)
        if (length >= strlen(endings[i]) &&
            !strncmp(word + length - strlen(endings[i]), endings[i], strlen(endings[i])))
            return true;
    for (size_t i = 0; i < LENGTH(prefixes); i++)
        if (length >= strlen(prefixes[i]) && !strncasecmp(word, prefixes[i], strlen(prefixes[i])))
            return true;
    for (size_t i = 0; i < LENGTH(words); i++)
        if (length == strlen(words[i]) && !strncasecmp(word, words[i], length))
            return true;
    return false;
}

static const char *name_of(const struct level *level, const struct group *group)
{
    return profile_string(level->profile, group->name);
}

static bool is_operator(const struct profile *profile, const struct label *label)
{
    const char *name = profile_string(profile, label->group);
    bool has_counters = label->flags & (LABEL_HAS_SEQ | LABEL_HAS_OP_ID);
    bool is_numbered_step = label->group != label->name && has_word(name, is_step_word);
    return !*name || (label->flags & LABEL_NAME_MISSING) ||
           (has_word(name, is_operator_word) && !is_numbered_step) ||
           (has_counters && !has_word(name, is_step_word));
}

static void add_node(struct level *level, uint32_t node, struct event range)
{
    const struct label *label = event_label(range);
    uint32_t id = intern(&level->names, &label->group, sizeof label->group);
    if (id == level->groups.count)
        vec_push(&level->groups, (struct group){.name = label->group,
                                                .first_name = label->name,
                                                .is_operator = is_operator(level->profile, label)});
    struct group *group = &level->groups.at[id];
    if (group->is_operator)
        return;
    struct tally tally = tally_all(level->profile);
    level->passed_over = 0;
    group->count++;
    group->is_numbered |= label->name != group->first_name;
    group->time_share += (double)span_length(event_span(range)) / level->thread_ns;
    group->work_share += tally_of(&tally, node).operations / MAX(level->thread_operations, 1);
    vec_push(&level->nodes, node);
    vec_push(&level->group_of_node, id);
}

static void add_children(struct level *level, uint32_t parent, size_t *budget)
{
    const struct forest *forest = &level->profile->outline.forest;
    uint32_t end = forest_end(forest, parent);
    for (uint32_t node = parent + 1; node < end && *budget && level->groups.count < MOST_GROUPS &&
                                     level->passed_over < MOST_PASSED_OVER;
         node = loop_next_sibling(level->profile, node), --*budget) {
        struct event range = outline_event(level->profile, node);
        level->passed_over++;
        if (range.profile && !event_is_gpu_work(range) && event_kind(range) == EVENT_RANGE)
            add_node(level, node, range);
    }
}

/* Ranges that come as often as `group` does take turns with it: "forward", "backward", "update". */
static bool cycles_with(const struct group *group, const struct group *other)
{
    return other->count >= FEWEST_REPEATS && other->count + 1 >= group->count &&
           other->count <= group->count + 1;
}

static enum confidence judge(const struct level *level, const struct group *group, double *score)
{
    const struct profile_facts *facts = &level->profile->facts;
    const char *name = name_of(level, group);
    int64_t launched = facts->role_end[ROLE_WORK] - facts->without_launch;
    bool launches = launched && level->thread_operations * 10 >=
                                    (double)launched / (double)level->profile->processes.count;
    *score = launched ? launches * group->work_share : group->time_share;
    if (has_word(name, is_step_word) && group->is_numbered)
        return *score >= 0.25 || !launched ? STEPS : COARSE_STEPS;
    if (has_word(name, is_step_word) && group->count >= 2 && *score >= 0.5)
        return STEPS;
    if (has_word(name, name_is_step_word) && group->first_name != group->name)
        return group->is_numbered             ? COARSE_STEPS
               : has_word(name, is_step_word) ? ONE_STEP
                                              : NO_LOOP;
    if (group->count < FEWEST_REPEATS)
        return NO_LOOP;
    double share = 0;
    vec_each (other, &level->groups)
        if (cycles_with(group, other))
            share += launched ? launches * other->work_share : other->time_share;
    return share >= 0.5 ? REPEATS : NO_LOOP;
}

static void take_turns(struct loop *loop, struct level *level, uint32_t chosen)
{
    const struct group *group = &level->groups.at[chosen];
    uint32_t anchor = chosen;
    for (uint32_t id = (uint32_t)level->groups.count; id-- > 0;) {
        struct group *other = &level->groups.at[id];
        other->in_cycle = loop->confidence == REPEATS && cycles_with(group, other);
        anchor = other->in_cycle ? id : anchor;
    }
    loop->basis = name_of(level, &level->groups.at[anchor]);
    loop->is_numbered = level->groups.at[anchor].is_numbered || loop->confidence == ONE_STEP;
    loop->turns.count = 0;
    for (size_t i = 0; i < level->nodes.count; i++) {
        uint32_t id = level->group_of_node.at[i];
        if (id == anchor) {
            vec_push(&loop->turns, turn_of_range(level->profile, level->nodes.at[i]));
        } else if (level->groups.at[id].in_cycle && loop->turns.count) {
            struct turn next = turn_of_range(level->profile, level->nodes.at[i]);
            struct turn *turn = vec_last(&loop->turns);
            turn->span = span_union(turn->span, next.span);
            turn->end_node = MAX(turn->end_node, next.end_node);
            turn->cut_off |= next.cut_off;
        }
    }
}

/* An outer level keeps the loop unless this one is surer of it. */
static void choose(struct loop *loop, struct level *level)
{
    enum confidence outer = loop->confidence;
    uint32_t chosen = NONE;
    for (uint32_t id = 0; id < level->groups.count; id++) {
        struct group *group = &level->groups.at[id];
        const char *name = name_of(level, group);
        double score = 0;
        enum confidence confidence = group->is_operator ? NO_LOOP : judge(level, group, &score);
        score += group->time_share / 2;
        group->descend = !group->is_operator && group->count <= MOST_PASSED_OVER && score >= 0.05 &&
                         !strcasestr(name, "forward") && !strcasestr(name, "backward");
        /* What repeats inside a step that is known by its name is no step. */
        bool is_inside_step = confidence == REPEATS && loop->is_numbered &&
                              has_word(loop->basis, is_step_word) && outer != NO_LOOP;
        if (confidence > outer && !is_inside_step &&
            (confidence > loop->confidence ||
             (confidence == loop->confidence && score > loop->score))) {
            loop->confidence = confidence;
            loop->score = score;
            chosen = id;
        }
    }
    if (chosen != NONE)
        take_turns(loop, level, chosen);
}

static struct span ranges_extent(const struct profile *profile, uint32_t thread)
{
    struct track outermost =
        profile_track(profile, profile->threads.at[thread].tracks[ROLE_RANGES].first);
    return track_extent(&outermost);
}

static struct loop search_thread(const struct profile *profile, const struct heading *heading)
{
    struct loop loop = {0};
    struct tally tally = tally_all(profile);
    size_t budget = MOST_NODES;
    vec_u32 parents = {0};
    vec_push(&parents, heading->node);
    for (int depth = 0; depth < DEEPEST_LEVEL && parents.count && loop.confidence < STEPS;
         depth++) {
        struct level level = {
            .profile = profile,
            .thread_ns = (double)span_length(ranges_extent(profile, heading->thread)) + 1,
            .thread_operations = tally_of(&tally, heading->node).operations,
        };
        vec_each (parent, &parents)
            add_children(&level, *parent, &budget);
        choose(&loop, &level);
        parents.count = 0;
        for (size_t i = 0; i < level.nodes.count; i++)
            if (level.groups.at[level.group_of_node.at[i]].descend)
                vec_push(&parents, level.nodes.at[i]);
        vec_free(&level.nodes);
        vec_free(&level.group_of_node);
        vec_free(&level.groups);
        intern_free(&level.names);
    }
    vec_free(&parents);
    return loop;
}

void find_range_loop(struct iterations *iterations, const struct trace *trace)
{
    VEC(struct loop) loops = {0};
    vec_each (profile, &trace->profiles)
        vec_each (heading, &(*profile)->outline.headings)
            if (heading->kind == HEADING_THREAD &&
                (*profile)->threads.at[heading->thread].tracks[ROLE_RANGES].count)
                vec_push(&loops, search_thread(*profile, heading));

    struct loop best = {0};
    vec_each (loop, &loops)
        if (loop->confidence > best.confidence ||
            (loop->confidence == best.confidence && loop->score > best.score))
            best = *loop;
    if (best.basis) {
        iterations->method = best.is_numbered ? METHOD_NUMBERED : METHOD_REPEATING;
        iterations->basis = memory_text(best.basis);
    }
    vec_each (loop, &loops) {
        if (best.basis && loop->basis && !strcmp(loop->basis, best.basis))
            vec_append(&iterations->turns, loop->turns.at, loop->turns.count);
        vec_free(&loop->turns);
    }
    vec_free(&loops);
}
