#include "request/memos.h"

/* With fewer events, finding a result takes about as long as reading it. */
enum { FEWEST_EVENTS = 50000 };
/* Steps are held twice while they are packed or read, and each takes about 300 bytes. */
enum { MOST_STEPS = 250000 };

static const char steps_topic[] = "steps";

static bool has_memos(const struct request *request)
{
    size_t events = 0;
    vec_each (profile, &request->trace->profiles) {
        if ((*profile)->failure || (*profile)->facts.is_work_only)
            return false;
        events += (*profile)->events.item.count;
    }
    return request->load.use_cache && !request->load.partial && events >= FEWEST_EVENTS;
}

static char *topic_of(const char *what, struct step_rule rule)
{
    return memory_format("%s %d %s", what, rule.marker ? 1 + rule.is_regex : 0,
                         rule.marker ? rule.marker : "");
}

bool request_recall(const struct request *request, const char *what, struct step_rule rule,
                    struct packer *packer)
{
    char *topic = topic_of(what, rule);
    bool is_there = has_memos(request) && memo_read(packer, request->trace, topic);
    free(topic);
    return is_there;
}

static void write_memo(const struct request *request, const char *what, const struct packer *packer)
{
    char *topic = topic_of(what, iterations_rule(request->iterations));
    memo_write(packer, request->trace, topic);
    free(topic);
}

void request_remember(const struct request *request, const char *what, const struct packer *packer)
{
    if (!has_memos(request))
        return;
    struct iterations copy = *request->iterations; /* packing changes none of its parts */
    struct packer steps = {0};
    if (copy.thread_steps.count <= MOST_STEPS) {
        iterations_pack(&steps, &copy, request->trace);
        write_memo(request, steps_topic, &steps);
    }
    write_memo(request, what, packer);
    buffer_free(&steps.bytes);
}

bool request_recall_steps(const struct request *request, struct step_rule rule,
                          struct iterations *iterations)
{
    struct packer packer;
    if (!request_recall(request, steps_topic, rule, &packer))
        return false;
    *iterations = (struct iterations){0};
    iterations_pack(&packer, iterations, request->trace);
    buffer_free(&packer.bytes);
    return true;
}
