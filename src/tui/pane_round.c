/* Proposing and deciding from the viewer, and the pane that says where the loop stands. */
#include "command/registry.h"
#include "command_line.h"
#include "details.h"
#include "findings.h"

struct proposal {
    char *finding_id; /* which the prompt asks about */
};

static void release(void *state)
{
    free(((struct proposal *)state)->finding_id);
}

static void show_round(struct viewer *viewer)
{
    viewer_poll(viewer);
    pane_close(viewer, pane_at(viewer, PLACE_BODY));
    pane_open(viewer, &round_pane);
    details_scroll_to_top(viewer);
}

/* Runs a quick command on the viewer's thread, and shows the round that it leaves. */
static bool record(struct viewer *viewer, struct invocation invocation, bool warns_of_note,
                   struct error *error)
{
    struct request request;
    struct result result;
    request_init(&request, invocation.command, viewer->request->workspace);
    result_init(&result);
    bool ran = request_parse(&request, invocation.count, invocation.words, error) &&
               listing_check_local(&request, error) && request_run(&request, &result, error);
    if (ran)
        show_round(viewer);
    if (ran && warns_of_note && result.notes.count)
        viewer_warn(viewer, "%s", result.notes.at[0]);
    result_free(&result);
    request_free(&request);
    return ran;
}

bool round_run_review(struct viewer *viewer, struct invocation invocation, struct error *error)
{
    return record(viewer, invocation, false, error);
}

bool round_run_decide(struct viewer *viewer, struct invocation invocation, struct error *error)
{
    return record(viewer, invocation, true, error);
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

/* Runs `propose --text TEXT -- WORD`, or `decide --reason TEXT -- WORD`. */
static bool record_text(struct viewer *viewer, bool is_decision, const char *text, const char *word,
                        struct error *error)
{
    char *words[] = {memory_text(is_decision ? "--reason" : "--text"), memory_text(text),
                     memory_text("--"), memory_text(word)};
    struct invocation invocation = {.command = is_decision ? &decide_command : &propose_command,
                                    .count = LENGTH(words),
                                    .words = words};
    bool recorded = record(viewer, invocation, is_decision, error);
    for (size_t i = 0; i < LENGTH(words); i++)
        free(words[i]);
    return recorded;
}

static bool accept_proposal(struct viewer *viewer, const char *text, struct error *error)
{
    const struct proposal *own = pane_state(viewer, &round_pane);
    return record_text(viewer, false, text, own->finding_id, error);
}

static bool accept_change(struct viewer *viewer, const char *text, struct error *error)
{
    return record_text(viewer, true, text, "accept", error);
}

static bool reject_change(struct viewer *viewer, const char *text, struct error *error)
{
    return record_text(viewer, true, text, "reject", error);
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
    struct proposal *own = pane_state(viewer, &round_pane);
    const json_t *finding = findings_current(viewer);
    if (!findings_are_shown(viewer)) {
        findings_open(viewer);
        if (findings_current(viewer))
            viewer_say(viewer, "choose a finding, and %s proposes a change for it",
                       viewer_key_for(viewer, ACTION_PROPOSE).text);
    } else if (finding) {
        memory_replace_text(&own->finding_id, document_get_text(finding, "id", ""));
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
static vec_details story(const struct viewer *viewer)
{
    const struct rounds *rounds = &viewer->rounds;
    vec_details details = {0};
    struct buffer next = {0};
    tuning_add_next(&next, rounds);
    vec_push(&details, (struct detail){"next", buffer_take(&next), true});
    for (size_t i = rounds->all.count; i-- > 0;) {
        const struct round *round = &rounds->all.at[i];
        if (round != rounds_last(rounds))
            vec_push(&details,
                     (struct detail){"earlier",
                                     memory_format("round %lld, %s", (long long)round->number,
                                                   tuning_round_state(round)),
                                     true});
        tuning_describe_round(&details, round);
    }
    return details;
}

static void draw(struct viewer *viewer, const struct canvas *canvas, bool focused)
{
    const struct round *last = rounds_last(&viewer->rounds);
    char *title =
        last ? memory_format("round %lld · %s", (long long)last->number, tuning_round_state(last))
             : memory_text("no round yet");
    details_draw(viewer, canvas, focused, title, NULL);
    free(title);
}

const struct pane round_pane = {
    DETAILS_PANEL(story),
    .hints =
        (const struct hint[]){
            {ACTION_UP, ACTION_DOWN, "scroll"},
            {ACTION_FINDINGS, ACTION_NONE, "findings"},
            {ACTION_COMPARE, ACTION_NONE, "diff"},
            {ACTION_ACCEPT_CHANGE, ACTION_NONE, "accept"},
            {ACTION_REJECT_CHANGE, ACTION_NONE, "reject"},
            {ACTION_MAXIMISE, ACTION_NONE, "whole screen"},
            {ACTION_QUIT, ACTION_NONE, "close"},
            {0},
        },
    .state_size = sizeof(struct proposal),
    .keeps_state = true,
    .release = release,
    .open = show_round,
    .draw = draw,
};
