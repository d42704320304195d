/* Proposing and deciding from the viewer, and the pane that says where the loop stands. */
#include "command/registry.h"
#include "command_line.h"
#include "findings.h"

/* The pane's state is the id of the finding that the prompt asks about. */
static char **finding_id_of(const struct viewer *viewer)
{
    return (char **)pane_state(viewer, &round_pane);
}

static void release(void *state)
{
    free(*(char **)state);
}

static void show_round(struct viewer *viewer)
{
    viewer_poll(viewer);
    pane_close(viewer, pane_at(viewer, PLACE_BODY));
    pane_open(viewer, &round_pane);
    viewer->panes->details_top = 0;
}

/* Runs a quick command on the viewer's thread, and shows the round that it leaves. */
static bool record(struct viewer *viewer, struct invocation invocation, bool warns_of_note,
                   struct error *error)
{
    struct result result = RESULT_EMPTY;
    bool ran = invocation_run(viewer, invocation, &result, error);
    if (ran)
        show_round(viewer);
    if (ran && warns_of_note && result.notes.count)
        viewer_warn(viewer, "%s", result.notes.at[0]);
    result_free(&result);
    return ran;
}

bool round_run(struct viewer *viewer, struct invocation invocation, struct error *error)
{
    invocation.scope = NULL;
    return record(viewer, invocation, invocation.command->effect != EFFECT_READS, error);
}

/* A task, since the command diagnoses first unless the finding is stored. That can be stopped. */
bool round_run_propose(struct viewer *viewer, struct invocation invocation, struct error *error)
{
    const struct scope everything = {0};
    invocation.scope = &everything;
    invocation.when_done = show_round;
    invocation.can_stop = true;
    return listing_run(viewer, invocation, error);
}

static bool accept_proposal(struct viewer *viewer, const char *text, struct error *error)
{
    const char *words[] = {"--text", text, "--", *finding_id_of(viewer)};
    return record(viewer, (struct invocation){&propose_command, LENGTH(words), .words = words},
                  false, error);
}

static bool accept_change(struct viewer *viewer, const char *text, struct error *error)
{
    const char *words[] = {"--reason", text, "--", "accept"};
    return round_run(viewer, (struct invocation){&decide_command, LENGTH(words), .words = words},
                     error);
}

static bool reject_change(struct viewer *viewer, const char *text, struct error *error)
{
    const char *words[] = {"--reason", text, "--", "reject"};
    return round_run(viewer, (struct invocation){&decide_command, LENGTH(words), .words = words},
                     error);
}

static const struct question proposal_question = {
    .label = "change: ",
    .hint = "what you will try; Enter alone takes the advice",
    .accept = accept_proposal};
static const struct question accepting_question = {.label = "accept, because: ",
                                                   .hint = "the reason is kept with the diff",
                                                   .accept = accept_change};
static const struct question rejecting_question = {.label = "reject, because: ",
                                                   .hint = "the reason is kept with the diff",
                                                   .accept = reject_change};

void round_propose(struct viewer *viewer, enum action action)
{
    (void)action;
    viewer_poll(viewer);
    const json_t *finding = findings_current(viewer);
    if (!findings_are_shown(viewer)) {
        findings_open(viewer);
        if (findings_current(viewer))
            viewer_say(viewer, "choose a finding, and %s proposes a change for it",
                       viewer_key_for(viewer, ACTION_PROPOSE).text);
    } else if (finding) {
        memory_replace_text(finding_id_of(viewer), document_get_text(finding, "id", ""));
        prompt_open(viewer, &proposal_question, "");
    } else {
        viewer_warn(viewer, "there is no finding to propose a change for");
    }
}

void round_decide(struct viewer *viewer, enum action action)
{
    viewer_poll(viewer);
    const struct round *current = rounds_current(&viewer->rounds);
    if (current && current->stages[STAGE_DIFF]) {
        prompt_open(viewer,
                    action == ACTION_ACCEPT_CHANGE ? &accepting_question : &rejecting_question, "");
        viewer_say(viewer, "%s", document_get_text(current->stages[STAGE_DIFF], "summary", ""));
    } else if (!current && rounds_last(&viewer->rounds)) {
        viewer_warn(viewer, "the last round is %s already", tuning_state(&viewer->rounds));
    } else {
        viewer_warn(viewer, "a decision rests on a diff; %s makes one",
                    viewer_key_for(viewer, ACTION_COMPARE).text);
    }
}

/* The latest round comes first. */
static void describe_rounds(const struct viewer *viewer, struct description *out)
{
    const struct rounds *rounds = &viewer->rounds;
    const struct round *last = rounds_last(rounds);
    struct buffer next = {0};
    if (rounds->all.count)
        buffer_format(&out->title, "round %lld · %s", (long long)last->number,
                      tuning_round_state(last));
    else
        buffer_add(&out->title, "no round yet");
    tuning_add_next(&next, rounds);
    details_add_long(out, "next", buffer_take(&next));
    for (size_t i = rounds->all.count; i-- > 0;) {
        const struct round *round = &rounds->all.at[i];
        if (round != last)
            details_add_long(out, "earlier",
                             memory_format("round %lld, %s", (long long)round->number,
                                           tuning_round_state(round)));
        tuning_describe_round(&out->details, round);
    }
}

const struct pane round_pane = {
    DETAILS_PANEL,
    .hints =
        (const struct hint[]){
            {ACTION_UP, ACTION_DOWN, "scroll"},
            {ACTION_FINDINGS, ACTION_NONE, "findings"},
            {ACTION_COMPARE, ACTION_NONE, "diff"},
            {ACTION_ACCEPT_CHANGE, ACTION_NONE, "accept"},
            {ACTION_REJECT_CHANGE, ACTION_NONE, "reject"},
            HINTS_TO_ENLARGE_OR_CLOSE,
        },
    .state_size = sizeof(char *),
    .keeps_state = true,
    .release = release,
    .open = show_round,
    .describe = describe_rounds,
};
