/* Proposing and deciding from the viewer, and the pane that says where the loop stands. */
#include "command/registry.h"
#include "viewer.h"

static const struct pane round_pane;

static bool are_same(const json_t *a, const json_t *b)
{
    return a == b || json_equal(a, b);
}

bool rounds_poll(struct viewer *viewer)
{
    struct rounds old = viewer->rounds;
    struct rounds *now = &viewer->rounds;
    rounds_open(now, viewer->request->session);
    if (viewer->has_own_findings) {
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
    if (changed && viewer->panel == &findings_pane)
        findings_fill(viewer);
    return changed;
}

static void show_round(struct viewer *viewer)
{
    compare_close(viewer);
    viewer_open_panel(viewer, &round_pane, SLOT_TREE);
    viewer->focus = SLOT_TREE;
    viewer->details_top = 0;
}

static bool record(struct viewer *viewer, const struct command *command, size_t count,
                   char *const words[], struct error *error)
{
    struct request request;
    struct result result;
    request_borrow(&request, command, viewer->request);
    result_init(&result);
    bool ran = request_parse(&request, count, words, error) &&
               listing_check_local(&request, error) && request_run(&request, &result, error);
    if (ran) {
        viewer_poll(viewer);
        show_round(viewer);
    }
    if (ran && command == &decide_command && result.notes.count)
        viewer_warn(viewer, "%s", result.notes.at[0]);
    result_free(&result);
    request_free(&request);
    return ran;
}

static bool record_text(struct viewer *viewer, const struct command *command, const char *flag,
                        const char *text, const char *word, struct error *error)
{
    char *words[] = {memory_text(flag), memory_text(text), memory_text("--"), memory_text(word)};
    bool recorded = record(viewer, command, LENGTH(words), words, error);
    for (size_t i = 0; i < LENGTH(words); i++)
        free(words[i]);
    return recorded;
}

static bool accept_proposal(struct viewer *viewer, const char *text, struct error *error)
{
    return record_text(viewer, &propose_command, "--text", text, viewer->edited, error);
}

static bool accept_change(struct viewer *viewer, const char *text, struct error *error)
{
    return record_text(viewer, &decide_command, "--reason", text, "accept", error);
}

static bool reject_change(struct viewer *viewer, const char *text, struct error *error)
{
    return record_text(viewer, &decide_command, "--reason", text, "reject", error);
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

static void open_findings(struct viewer *viewer)
{
    struct error error;
    compare_close(viewer);
    if (viewer->rounds.findings)
        findings_show(viewer);
    else if (!findings_diagnose(viewer, &(struct scope){0}, 0, NULL, &error))
        viewer_fail(viewer, &error);
}

static void ask_for_proposal(struct viewer *viewer)
{
    const json_t *finding = findings_current(viewer);
    if (viewer->compare || (viewer->panel != &findings_pane && viewer->panel != &evidence_pane)) {
        open_findings(viewer);
        if (findings_current(viewer))
            viewer_say(viewer, "choose a finding, and %s proposes a change for it",
                       viewer_key_for(viewer, ACTION_PROPOSE).text);
    } else if (finding) {
        memory_replace_text(&viewer->edited, document_get_text(finding, "id", ""));
        prompt_open(&viewer->prompt, &proposal_question, "");
    } else {
        viewer_warn(viewer, "there is no finding to propose a change for");
    }
}

static void ask_for_reason(struct viewer *viewer, const struct question *question)
{
    const struct round *current = rounds_current(&viewer->rounds);
    if (current && current->stages[STAGE_DIFF]) {
        prompt_open(&viewer->prompt, question, "");
        viewer_say(viewer, "%s", document_get_text(current->stages[STAGE_DIFF], "summary", ""));
    } else if (!current && rounds_last(&viewer->rounds)) {
        viewer_warn(viewer, "the last round is %s already", tuning_state(&viewer->rounds));
    } else {
        viewer_warn(viewer, "a decision rests on a diff; %s makes one",
                    viewer_key_for(viewer, ACTION_COMPARE).text);
    }
}

bool tuning_act(struct viewer *viewer, enum action action)
{
    if (action < ACTION_FINDINGS || action > ACTION_REVIEW)
        return false;
    viewer_poll(viewer);
    const struct pane *own = action == ACTION_FINDINGS ? &findings_pane
                             : action == ACTION_REVIEW ? &round_pane
                                                       : NULL;
    if (own && viewer->panel == own && !viewer->compare)
        viewer_close(viewer);
    else if (action == ACTION_FINDINGS)
        open_findings(viewer);
    else if (action == ACTION_REVIEW)
        show_round(viewer);
    else if (action == ACTION_PROPOSE)
        ask_for_proposal(viewer);
    else if (action == ACTION_COMPARE)
        compare_ask(viewer);
    else
        ask_for_reason(viewer,
                       action == ACTION_ACCEPT_CHANGE ? &accepting_question : &rejecting_question);
    return true;
}

bool tuning_has_pane(const struct command *command)
{
    return command == &diagnose_command || command == &propose_command ||
           command == &diff_command || command == &decide_command || command == &review_command;
}

bool tuning_run_here(struct viewer *viewer, const struct command *command, size_t count,
                     char *const words[], struct error *error)
{
    if (command == &diagnose_command)
        return findings_diagnose(viewer, &viewer->scope, count, words, error);
    return command == &diff_command ? compare_open(viewer, count, words, error)
                                    : record(viewer, command, count, words, error);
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

static const struct pane round_pane = {
    .context = CONTEXT_LIST,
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
    .draw = draw,
    DETAILS_OPERATIONS(story),
};
