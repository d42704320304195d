#include "command/run_summary.h"

#include "request/memos.h"

static void pack(struct packer *packer, struct run_summary *summary)
{
    struct headline *headline = &summary->headline;
    pack_buffer(packer, &headline->bound);
    pack_buffer(packer, &headline->stall);
    pack_buffer(packer, &headline->finding);
    pack_value(packer, &headline->is_of_all);
    pack_vec(packer, &headline->findings);
    pack_vec(packer, &summary->bars);
}

bool run_summary_make(struct run_summary *summary, const struct request *request,
                      struct error *error)
{
    static const char topic[] = "first screen";
    struct packer packer = {0};
    struct selection all;
    if (request_recall(request, topic, iterations_rule(request->iterations), &packer)) {
        pack(&packer, summary);
        buffer_free(&packer.bytes);
        return true;
    }
    if (!selection_init(&all, request->workspace->trace, &(struct scope){0}, 1, error))
        return false;
    headline_make(&summary->headline, &all, request->iterations, &request->load);
    summary->bars = step_bars_of(request->iterations);
    step_bars_find_bounds(&summary->bars, request->iterations, &all);
    selection_free(&all);
    packer = (struct packer){0};
    pack(&packer, summary);
    request_remember(request, topic, &packer);
    buffer_free(&packer.bytes);
    return true;
}

void run_summary_free(struct run_summary *summary)
{
    headline_free(&summary->headline);
    vec_free(&summary->bars);
    *summary = (struct run_summary){0};
}
