/* The session's findings as a list, and one's evidence below the timeline that shows it. */
#include "command/registry.h"
#include "command_line.h"
#include "findings.h"
#include "state.h"
#include "trace/stored.h"

static const struct pane evidence_pane;

struct finding_list {
    size_t chosen;
    int list_height; /* as it was last drawn; the chosen finding's evidence lies below */
    bool are_unkept; /* the viewer's findings could not be stored, so polling must keep them */
};

static struct finding_list *list_of(const struct viewer *viewer)
{
    return pane_state(viewer, &findings_pane);
}

static const struct column columns[] = {
    {"number", "#", VALUE_ID, false},
    {"cost_ns", "cost", VALUE_DURATION, false},
    {"step_cost_ns", "per step", VALUE_DURATION, false},
    {"share", "share", VALUE_SHARE, false},
    {"state", "state", VALUE_CHART, false},
    {"title", "finding", VALUE_TEXT, false},
};

const json_t *findings_current(const struct viewer *viewer)
{
    return json_array_get(tuning_findings(&viewer->rounds), list_of(viewer)->chosen);
}

bool findings_are_shown(const struct viewer *viewer)
{
    return pane_is_shown(viewer, &findings_pane) || pane_is_shown(viewer, &evidence_pane);
}

static bool are_same(const json_t *a, const json_t *b)
{
    return a == b || json_equal(a, b);
}

bool findings_poll(struct viewer *viewer)
{
    struct rounds old = viewer->rounds;
    struct rounds *now = &viewer->rounds;
    rounds_open(now, viewer->request->session);
    if (list_of(viewer)->are_unkept) {
        json_decref(now->findings);
        now->findings = json_incref(old.findings);
    }
    bool changed =
        now->all.count != old.all.count || !are_same(tuning_findings(now), tuning_findings(&old));
    for (size_t stage = 0; !changed && now->all.count && stage < STAGES; stage++)
        changed = !are_same(rounds_last(now)->stages[stage], rounds_last(&old)->stages[stage]);
    if (now->problems.count > old.problems.count)
        viewer_warn(viewer, "%s", *vec_last(&now->problems));
    rounds_close(&old);
    if (changed)
        panes_notify(viewer, CHANGE_ROUNDS);
    return changed;
}

static const char *state_of(const struct rounds *rounds, const json_t *finding)
{
    for (size_t i = rounds->all.count; i-- > 0;)
        if (tuning_round_is_about(&rounds->all.at[i], finding))
            return tuning_round_state(&rounds->all.at[i]);
    return "";
}

static void fill(struct viewer *viewer)
{
    struct finding_list *own = list_of(viewer);
    const json_t *findings = tuning_findings(&viewer->rounds);
    const char *scope = document_get_text(viewer->rounds.findings, "scope", "");
    char *title = memory_format("findings%s%s", *scope ? " of " : "", scope);
    struct result result = RESULT_EMPTY;
    result_set_columns(&result, columns, LENGTH(columns));
    result.wraps_last = true;
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        struct value cost = tuning_integer(finding, "cost_ns");
        const struct value row[LENGTH(columns)] = {
            value_of((int64_t)i + 1),
            cost,
            tuning_integer(finding, "step_cost_ns"),
            value_of_share(cost.integer,
                           cost.known ? tuning_integer(finding, "span_ns").integer : 0),
            value_of_text(state_of(&viewer->rounds, finding)),
            tuning_text(finding, "title"),
        };
        result_add_row(&result, row, NULL);
    }
    tuning_add_notes(&result, viewer->rounds.findings);
    table_view_set(&viewer->panes->table, &result, title);
    own->chosen = own->chosen < json_array_size(findings) ? own->chosen : 0;
    table_view_go_to_row(&viewer->panes->table, (int)own->chosen);
    free(title);
}

static void on_rounds(struct viewer *viewer, const struct pane *pane)
{
    if (pane_is_open(viewer, pane))
        fill(viewer);
}

void findings_go_to(struct viewer *viewer, const json_t *finding, bool fits)
{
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

static void show(struct viewer *viewer)
{
    jumps_note(viewer);
    fill(viewer);
    pane_open(viewer, &findings_pane);
}

struct diagnose_task {
    struct task task;
    bool is_of_all; /* with no scope and no flags */
    json_t *findings;
};

static bool work(void *context, struct error *error)
{
    struct diagnose_task *own = context;
    struct request *request = &own->task.request;
    if (request_open(request, error) && request_select(request, error))
        own->findings = tuning_diagnose(request, error);
    return own->findings != NULL;
}

/* Findings that cannot be kept are still shown. */
static void finish(struct viewer *viewer, void *context)
{
    struct diagnose_task *own = context;
    struct error problem;
    invocation_catch_up(viewer, &own->task.request);
    bool are_kept = tuning_keep_findings(viewer->request->session, own->findings, &problem);
    if (!are_kept)
        viewer_warn(viewer, "the findings are not kept: %s", problem.message);
    json_decref(viewer->rounds.findings);
    viewer->rounds.findings = json_incref(own->findings);
    *list_of(viewer) = (struct finding_list){.are_unkept = !are_kept};
    show(viewer);
}

static void release(void *context)
{
    json_decref(((struct diagnose_task *)context)->findings);
}

static const struct task_kind diagnose_kind = {TASK_ANSWER, sizeof(struct diagnose_task), work,
                                               finish, .release = release};

bool findings_diagnose(struct viewer *viewer, struct invocation invocation, struct error *error)
{
    bool is_of_all = !invocation.count && !scope_is_filtered(invocation.scope);
    struct diagnose_task *own = (void *)tasks_find_kind(&viewer->tasks, &diagnose_kind);
    if (own && own->is_of_all && is_of_all)
        return true; /* pressing the key again does not start it over */
    own = task_new(viewer, &diagnose_kind, &diagnose_command, diagnose_command.name);
    own->is_of_all = is_of_all;
    return invocation_start(viewer, &own->task, invocation, error);
}

void findings_open(struct viewer *viewer)
{
    const struct scope everything = {0};
    struct error error;
    viewer_poll(viewer);
    pane_close(viewer, pane_at(viewer, PLACE_BODY));
    if (viewer->rounds.findings)
        show(viewer);
    else if (!findings_diagnose(viewer, (struct invocation){.scope = &everything}, &error))
        viewer_fail(viewer, &error);
}

static void visit(struct viewer *viewer, size_t row, bool is_chosen)
{
    list_of(viewer)->chosen = row;
    findings_go_to(viewer, findings_current(viewer), is_chosen);
    if (is_chosen)
        pane_open(viewer, &evidence_pane);
}

/*
 * The evidence's usual height with its title, and the least that is worth drawing. Neither depends
 * on the finding, so the list stays still while the user moves in it.
 */
enum { EVIDENCE_HEIGHT = 8, LEAST_EVIDENCE_HEIGHT = 3 };

static int height(struct viewer *viewer, int width)
{
    return list_height(viewer, width) + (findings_current(viewer) ? EVIDENCE_HEIGHT : 0);
}

static void draw_evidence(const struct viewer *viewer, const struct canvas *canvas, bool focused)
{
    vec_details details = {0};
    tuning_describe_finding(&details, viewer->request->session, findings_current(viewer));
    struct canvas body =
        canvas_part(canvas, (struct area){0, 1, canvas->area.width, canvas->area.height - 1});
    int hidden = details_draw_lines(&body, &details, 0) - body.area.height;
    struct buffer title = {0};
    buffer_format(&title, "finding %zu", list_of(viewer)->chosen + 1);
    if (hidden > 0)
        buffer_format(&title, " · %s", number_of(hidden, "more line").text);
    if (hidden > 0 && focused)
        buffer_format(&title, " (%s)", viewer_key_for(viewer, ACTION_DETAILS).text);
    canvas_title(canvas, title.at, false);
    buffer_free(&title);
    details_free(&details);
}

static void draw(struct viewer *viewer, const struct canvas *canvas, bool focused)
{
    int width = canvas->area.width;
    int whole = canvas->area.height;
    int below = whole - list_height(viewer, width);
    if (whole >= 2 * EVIDENCE_HEIGHT)
        below = MAX(below, EVIDENCE_HEIGHT);
    if (below < LEAST_EVIDENCE_HEIGHT || !findings_current(viewer))
        below = 0;
    list_of(viewer)->list_height = whole - below;
    struct canvas part = canvas_part(canvas, (struct area){0, 0, width, whole - below});
    list_draw(viewer, &part, focused);
    part = canvas_part(canvas, (struct area){0, whole - below, width, below});
    if (below)
        draw_evidence(viewer, &part, focused);
}

static void point(struct viewer *viewer, struct pointer pointer)
{
    if (pointer.y < list_of(viewer)->list_height)
        list_point(viewer, pointer);
}

const struct pane findings_pane = {
    .place = PLACE_PANEL,
    .is_tall = true,
    .draw = draw,
    .height = height,
    .point = point,
    .context = CONTEXT_LIST,
    .hints =
        (const struct hint[]){
            {ACTION_DETAILS, ACTION_NONE, "evidence"},
            {ACTION_PROPOSE, ACTION_NONE, "propose"},
            {ACTION_COMPARE, ACTION_NONE, "diff"},
            {ACTION_ACCEPT_CHANGE, ACTION_NONE, "accept"},
            {ACTION_REJECT_CHANGE, ACTION_NONE, "reject"},
            {ACTION_REVIEW, ACTION_NONE, "review"},
            HINTS_TO_CLOSE,
        },
    .state_size = sizeof(struct finding_list),
    .keeps_state = true,
    .open = findings_open,
    .on[CHANGE_ROUNDS] = on_rounds,
    .act = list_act,
    .visit = visit,
};

static void describe_evidence(const struct viewer *viewer, struct description *out)
{
    const json_t *finding = findings_current(viewer);
    buffer_format(&out->title, "finding %zu", list_of(viewer)->chosen + 1);
    buffer_add(&out->subject, document_get_text(finding, "title", ""));
    if (finding)
        tuning_describe_finding(&out->details, viewer->request->session, finding);
}

static const struct pane evidence_pane = {
    DETAILS_PANEL,
    .hints =
        (const struct hint[]){
            {ACTION_UP, ACTION_DOWN, "scroll"},
            {ACTION_PROPOSE, ACTION_NONE, "propose"},
            {ACTION_FINDINGS, ACTION_NONE, "findings"},
            {ACTION_WHY_IDLE, ACTION_NONE, "why idle"},
            HINTS_TO_CLOSE,
        },
    .seat = SEAT_UNFOCUSED,
    .describe = describe_evidence,
};
