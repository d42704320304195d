/* The session's findings as a list, and one's evidence below the timeline that shows it. */
#include "command/registry.h"
#include "trace/stored.h"
#include "viewer.h"

static const struct column columns[] = {
    {"number", "#", VALUE_ID, false},
    {"cost_ns", "cost", VALUE_DURATION, false},
    {"step_cost_ns", "per step", VALUE_DURATION, false},
    {"share", "share", VALUE_SHARE, false},
    {"title", "finding", VALUE_TEXT, false},
    {"state", "state", VALUE_CHART, false},
};

const json_t *findings_current(const struct viewer *viewer)
{
    return json_array_get(tuning_findings(&viewer->rounds), viewer->finding);
}

static const char *state_of(const struct rounds *rounds, const json_t *finding)
{
    for (size_t i = rounds->all.count; i-- > 0;)
        if (tuning_round_is_about(&rounds->all.at[i], finding))
            return tuning_round_state(&rounds->all.at[i]);
    return "";
}

void findings_fill(struct viewer *viewer)
{
    const json_t *findings = tuning_findings(&viewer->rounds);
    const char *scope = document_get_text(viewer->rounds.findings, "scope", "");
    char *title = memory_format("findings%s%s", *scope ? " of " : "", scope);
    struct result result;
    result_init(&result);
    result_set_columns(&result, columns, LENGTH(columns));
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        const struct value row[LENGTH(columns)] = {
            value_of((int64_t)i + 1),
            tuning_integer(finding, "cost_ns"),
            tuning_integer(finding, "step_cost_ns"),
            value_of_share(tuning_integer(finding, "cost_ns").integer,
                           tuning_integer(finding, "span_ns").integer),
            tuning_text(finding, "title"),
            value_of_text(state_of(&viewer->rounds, finding)),
        };
        result_add_row(&result, row, NULL);
    }
    tuning_add_notes(&result, viewer->rounds.findings);
    table_view_set(&viewer->results, &result, title);
    viewer->finding = viewer->finding < json_array_size(findings) ? viewer->finding : 0;
    table_view_go_to_row(&viewer->results, (int)viewer->finding);
    free(title);
}

static void go_to_finding(struct viewer *viewer, bool fits)
{
    const json_t *finding = findings_current(viewer);
    const struct profile *profile = NULL;
    int64_t rank = tuning_integer(finding, "rank").integer;
    vec_each (each, &viewer->trace->profiles)
        if (rank >= (*each)->first_rank && rank - (*each)->first_rank < profile_rank_count(*each))
            profile = *each;
    uint32_t gpu = profile ? restore_gpu(finding, profile) : NONE;
    struct span window;
    if (!restore_span(finding, &window))
        return;
    if (gpu != NONE) {
        view_go_to_stretch(&viewer->view, profile->file_index, gpu, window, fits);
        view_pick(&viewer->view);
    } else {
        if (fits)
            view_fit(&viewer->view, window);
        view_go_to_time(&viewer->view, window.start_ns);
        viewer->view.cursor.event = NO_EVENT;
    }
}

void findings_show(struct viewer *viewer)
{
    state_note_jump(viewer);
    findings_fill(viewer);
    viewer_open_panel(viewer, &findings_pane, SLOT_TREE);
    viewer->focus = SLOT_TREE;
}

struct diagnose_task {
    struct task task;
    bool is_of_all; /* with no scope and no flags */
    struct request request;
    json_t *findings;
};

static bool work(void *context, struct error *error)
{
    struct diagnose_task *own = context;
    if (request_open(&own->request, error) && request_select(&own->request, error))
        own->findings = tuning_diagnose(&own->request, error);
    return own->findings != NULL;
}

/* Findings that cannot be kept are still shown. */
static bool finish(struct viewer *viewer, void *context, struct error *error)
{
    struct diagnose_task *own = context;
    listing_catch_up(viewer, &own->request);
    viewer->has_own_findings =
        !tuning_keep_findings(viewer->request->session, own->findings, error);
    if (viewer->has_own_findings)
        viewer_warn(viewer, "the findings are not kept: %s", error->message);
    json_decref(viewer->rounds.findings);
    viewer->rounds.findings = json_incref(own->findings);
    viewer->finding = 0;
    findings_show(viewer);
    return true;
}

static void release(void *context)
{
    struct diagnose_task *own = context;
    json_decref(own->findings);
    request_free(&own->request);
}

static const struct task_kind diagnose_kind = {TASK_ANSWER, work, finish, release, NULL};

bool findings_diagnose(struct viewer *viewer, const struct scope *scope, size_t count,
                       char *const words[], struct error *error)
{
    bool is_of_all = !count && !scope_is_filtered(scope);
    struct diagnose_task *own = (void *)tasks_find_kind(&viewer->tasks, &diagnose_kind);
    if (own && own->is_of_all && is_of_all)
        return true; /* pressing the key again does not start it over */
    own = task_new(viewer, &diagnose_kind, sizeof *own, diagnose_command.name);
    own->is_of_all = is_of_all;
    task_lend(&own->task, &own->request, &diagnose_command);
    scope_copy(&own->request.scope, scope);
    if (listing_parse(&own->request, count, words, error))
        return task_start(viewer, &own->task, error);
    task_free(&own->task);
    return false;
}

static void visit(struct viewer *viewer, size_t row, bool is_chosen)
{
    viewer->finding = row;
    go_to_finding(viewer, is_chosen);
    if (is_chosen) {
        viewer_open_panel(viewer, &evidence_pane, SLOT_TREE);
        viewer->focus = SLOT_TIMELINE;
    }
}

const struct pane findings_pane = {
    .context = CONTEXT_LIST,
    .hints =
        (const struct hint[]){
            {ACTION_DETAILS, ACTION_NONE, "evidence"},
            {ACTION_PROPOSE, ACTION_NONE, "propose"},
            {ACTION_COMPARE, ACTION_NONE, "diff"},
            {ACTION_ACCEPT_CHANGE, ACTION_NONE, "accept"},
            {ACTION_REJECT_CHANGE, ACTION_NONE, "reject"},
            {ACTION_REVIEW, ACTION_NONE, "review"},
            {ACTION_QUIT, ACTION_NONE, "close"},
            {0},
        },
    LIST_OPERATIONS(list_act),
    .visit = visit,
};

static vec_details evidence(const struct viewer *viewer)
{
    vec_details details = {0};
    if (findings_current(viewer))
        tuning_describe_finding(&details, viewer->request->session, findings_current(viewer));
    return details;
}

static void draw(struct viewer *viewer, const struct canvas *canvas, bool focused)
{
    char *title = memory_format("finding %zu", viewer->finding + 1);
    details_draw(viewer, canvas, focused, title,
                 document_get_text(findings_current(viewer), "title", NULL));
    free(title);
}

const struct pane evidence_pane = {
    .context = CONTEXT_LIST,
    .hints =
        (const struct hint[]){
            {ACTION_UP, ACTION_DOWN, "scroll"},
            {ACTION_PROPOSE, ACTION_NONE, "propose"},
            {ACTION_FINDINGS, ACTION_NONE, "findings"},
            {ACTION_WHY_IDLE, ACTION_NONE, "why idle"},
            {ACTION_QUIT, ACTION_NONE, "close"},
            {0},
        },
    .draw = draw,
    DETAILS_OPERATIONS(evidence),
};
