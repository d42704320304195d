/* Without a model: the words of a question pick reports, and their first rows are the answer. */
#include <strings.h>

#include "base/text.h"
#include "command/registry.h"
#include "inquiry.h"

enum { MOST_TOPICS = 4, TOPIC_OF_RANGES = 9 };

static const struct topic {
    const char *stems; /* a word of the question starts with one of these; '_' is a space */
    const struct command *command;
    int rows;
    const char *sentence;
    const char *nothing; /* what it means that there are no rows; NULL where its notes say */
    const char *example;
    const char *unless;    /* stems that make the question one about something else; or NULL */
    const char *despite;   /* stems that overrule those; or NULL */
    bool names_rank;       /* its sentence says which rank a row is about */
    bool leads_with_notes; /* its notes name the median and the slowest, which its rows do not */
} topics[] = {
    {"step iter batch outlier warm spike latency", &report_iterations_command, 3,
     "{name} lasts {duration_ns} and launches {gpu_busy_ns} of GPU work[; its period is "
     "{period_ns}].",
     "No iterations were found.", .example = "which step is slowest?", .unless = "launch_latency",
     .leads_with_notes = true},
    {"slow bottleneck fast speed optimi improve fix wrong problem diagnos advice starv loader "
     "dataload loading straggl idle wait stall bubble",
     &diagnose_command, 3, "{title}. {evidence} {advice}", NULL, .example = "why is step 12 slow?",
     .unless = "slowest fastest", .despite = "why", .names_rank = true},
    {"idle gap bubble wait stall starv loader dataload loading", &report_gaps_command, 3,
     "GPU {gpu} is idle for {duration_ns} at {start_ns}, until {next}; the cause is '{cause}'[, in "
     "{call}][, with the host in '{nvtx}'].",
     "No gaps in GPU work were found.", .example = "why is the GPU idle?"},
    {"kernel gemm matmul hot", &report_kernels_command, 5,
     "{short_name} takes {total_ns}, {share} of kernel time; count {count}, median {median_ns}.",
     "There are no kernels.", .example = "which kernels take the most time?"},
    {"nccl communic collective allreduce allgather", &report_nccl_command, 4,
     "{collective} on GPU {gpu} takes {total_ns}, of which {exposed_ns} has no compute beside it.",
     "There are no communication kernels.", .example = "how long does NCCL take?"},
    {"overlap hidden hide exposed", &report_overlap_command, 8,
     "On GPU {gpu}, [compute hides {overlap_share} of the communication; ]exposed are "
     "{exposed_nccl_ns} of communication and {exposed_copy_ns} of copies.",
     "There is no GPU work.", .example = "does communication overlap compute?"},
    {"copy copies memcpy transfer h2d d2h pcie bandwidth pinned pageable", &report_copies_command,
     4, "GPU {gpu} copies {bytes} {direction} ({memory}) in {total_ns}, at {bytes_per_second}.",
     "There are no copies.", .example = "how much time goes to copies?"},
    {"sync blocking blocked", &report_syncs_command, 3,
     "Thread {tid} waits {total_ns} in {name}, {share} of its time; count {count}.",
     "No thread was seen to wait for the GPU.", .example = "where does the host synchronise?"},
    {"launch tiny queue", &report_launches_command, 3,
     "On GPU {gpu} stream {stream}, {tiny} of {count} kernels are tiny, and the median delay after "
     "a launch is {delay_median_ns}.",
     "There are no launches.", .example = "are there too many tiny launches?"},
    [TOPIC_OF_RANGES] =
        {"nvtx range phase layer forward backward", &report_nvtx_command, 5,
         "'{name}' takes {total_ns} on the host; count {count}, median {median_ns}[, GPU time "
         "{gpu_ns}].",
         "There are no NVTX ranges.", .example = "which NVTX ranges take longest?"},
    {"api call malloc alloc", &report_calls_command, 5,
     "{name} takes {total_ns}; count {count}, median {median_ns}.", "No calls were traced.",
     .example = "which API calls take longest?"},
    {"summar overview busy utili bound idle", &report_summary_command, 8,
     "GPU {gpu} spends {compute_share} of {span_ns} on compute, {nccl_share} on exposed "
     "communication and {copy_share} on exposed copies, and is idle for {idle_share}.",
     "There is no GPU work.", .example = "how busy is each GPU?"},
    {"hardware machine what_gpu which_gpu_is_this", &info_command, 8,
     "GPU {gpu}: {name}, with {memory_bytes} and {multiprocessors} SMs.", "There is no GPU.",
     .example = "what hardware was this?"},
    {"critical", &report_critical_command, 5,
     "{ns} of the critical path, {share}, is {kind}: {name}.", NULL,
     .example = "what is on the critical path?"},
};

static bool starts_with_stem(const char *text, const char *stem)
{
    for (; *stem && *stem != ' '; stem++, text++)
        if (tolower((unsigned char)*text) != (*stem == '_' ? ' ' : *stem))
            return false;
    return true;
}

static bool has_stem(const char *question, const char *stems)
{
    for (const char *stem = stems; *stem; stem += strspn(stem, " ")) {
        for (const char *at = question; *at; at++)
            if ((at == question || !isalnum((unsigned char)at[-1])) && starts_with_stem(at, stem))
                return true;
        stem += strcspn(stem, " ");
    }
    return false;
}

/* "Which kernel is slowest?" is about kernels, and not about all that is slow. */
static bool fits(const struct topic *topic, const char *question)
{
    if (topic->unless && has_stem(question, topic->unless) &&
        !(topic->despite && has_stem(question, topic->despite)))
        return false;
    return has_stem(question, topic->stems);
}

static unsigned topics_of(const char *question)
{
    unsigned picked = 0;
    for (size_t i = 0, count = 0; i < LENGTH(topics) && count < MOST_TOPICS; i++) {
        if (fits(&topics[i], question)) {
            picked |= 1U << i;
            count++;
        }
    }
    return picked;
}

/* Starts a line of the answer's list with `text`, which may come from the profile. */
static void add_point(struct inquiry *inquiry, const char *text)
{
    buffer_add_item(&inquiry->answer, "\n", "- ");
    text_add_clean(&inquiry->answer, text, false);
}

static void add_rows(struct inquiry *inquiry, const struct topic *topic, const json_t *answer)
{
    document_each (row, json_object_get(answer, "rows")) {
        const char *remark = document_get_text(row, "remark", "");
        struct buffer line = {0};
        if (inquiry->request->trace->profiles.count > 1 && !topic->names_rank &&
            json_is_integer(json_object_get(row, "rank")))
            sentence_add(&line, "Rank {rank}: ", row);
        sentence_add(&line, topic->sentence, row);
        if (*remark)
            buffer_format(&line, " It is marked '%s'.", remark);
        else if (json_is_false(json_object_get(row, "outlier")))
            buffer_add(&line, " It is not unusually slow.");
        add_point(inquiry, buffer_text(&line));
        buffer_free(&line);
    }
}

static void state(struct inquiry *inquiry, const struct topic *topic, const json_t *answer)
{
    const json_t *notes = json_object_get(answer, "notes");
    bool is_of_steps = topic->leads_with_notes;
    bool has_rows = json_array_size(json_object_get(answer, "rows"));
    if (!is_of_steps || inquiry->step || inquiry->request->scope.picked.count)
        add_rows(inquiry, topic, answer);
    if (!has_rows && topic->nothing)
        add_point(inquiry, topic->nothing);
    for (size_t i = 0; (is_of_steps || !has_rows) && i < json_array_size(notes); i++) {
        const char *note = json_string_value(json_array_get(notes, i));
        if (!note || !*note || strstr(buffer_text(&inquiry->answer), note + 1))
            continue;
        add_point(inquiry, "");
        buffer_format(&inquiry->answer, "%c", toupper((unsigned char)*note));
        text_add_clean(&inquiry->answer, note + 1, false);
        buffer_add(&inquiry->answer, ".");
    }
}

/* Takes over `arguments`. */
static bool consult(struct inquiry *inquiry, const struct topic *topic, json_t *arguments,
                    struct error *error)
{
    int64_t gpu = mentioned_gpu(inquiry->question);
    json_object_update_missing_new(arguments, json_pack("{si}", "limit", topic->rows));
    if (gpu >= 0)
        json_object_set_new(arguments, "gpu", json_integer(gpu));
    if (inquiry->step)
        json_object_set_new(arguments, "iteration", json_string(inquiry->step));
    const json_t *answer = evidence_gather(inquiry, topic->command, arguments, error);
    json_decref(arguments);
    if (answer)
        state(inquiry, topic, answer);
    return answer != NULL;
}

/* Why the step that is meant, or else the slowest, differs from a typical one. */
static bool contrast_step(struct inquiry *inquiry, struct error *error)
{
    json_t *arguments = json_pack("{siss*}", "limit", 5, "iteration", inquiry->step);
    const json_t *answer = evidence_gather(inquiry, &report_step_command, arguments, error);
    const char *summary = document_get_text(answer, "summary", NULL);
    json_decref(arguments);
    if (summary)
        add_point(inquiry, summary);
    return answer != NULL;
}

/* "And step 13?" keeps the last subject, and "which kernels ran in it?" keeps the last step. */
static unsigned follow_up(struct inquiry *inquiry, unsigned picked)
{
    size_t count = json_array_size(inquiry->earlier);
    const char *step = document_get_text(json_array_get(inquiry->earlier, count - 1), "step", NULL);
    const char *question = inquiry->question;
    if (step && !inquiry->step && picked &&
        (strcasestr(question, "in it") || strcasestr(question, "that step") ||
         strcasestr(question, "this step") || !strncasecmp(question, "and ", 4)))
        inquiry->step = memory_text(step);
    if (!picked && count && has_stem(question, "why")) {
        inquiry->step = inquiry->step || !step ? inquiry->step : memory_text(step);
        if (strlen(question) < strlen("but why is that so?"))
            return topics_of("why is it slow");
    }
    while (inquiry->step && picked <= 1 && count--)
        picked |=
            topics_of(document_get_text(json_array_get(inquiry->earlier, count), "question", ""));
    return inquiry->step && picked <= 1 ? topics_of("why is the step slow") : picked;
}

/* The range or the kernel itself, by its name. */
static bool consult_name(struct inquiry *inquiry, const char *name, bool is_kernel,
                         struct error *error)
{
    /* Under a filter, a share would be of what that keeps. */
    static const struct topic kernel = {
        .command = &report_kernels_command,
        .rows = 5,
        .sentence = "{short_name} takes {total_ns}; count {count}, median {median_ns}.",
        .nothing = "No such kernel is in scope."};
    const struct topic *topic = is_kernel ? &kernel : &topics[TOPIC_OF_RANGES];
    return consult(inquiry, topic,
                   json_pack("{sosi}", is_kernel ? "filter" : "nvtx", document_text(name), "limit",
                             is_kernel ? topic->rows : 1),
                   error);
}

static bool count_events(struct inquiry *inquiry, struct error *error)
{
    const json_t *answer = evidence_gather(inquiry, &info_command, NULL, error);
    if (answer)
        sentence_add(&inquiry->answer,
                     "- The whole profile has {kernel} kernels, {memcpy} copies, {memset} memsets, "
                     "{api} API calls and {nvtx_range} NVTX ranges.",
                     json_object_get(answer, "counts"));
    return answer != NULL;
}

bool topics_answer(struct inquiry *inquiry, struct error *error)
{
    const char *question = inquiry->question;
    bool is_kernel = false;
    if (has_stem(question, "second_run other_run two_runs regress before_and_after")) {
        buffer_add(&inquiry->answer, "A question is about one run, whose files are its ranks. To "
                                     "compare two: nsyscope diff BEFORE AFTER");
        return true;
    }
    inquiry->step = mentioned_step(question);
    char *name = mentioned_name(question, inquiry->request->trace, &is_kernel);
    bool counts = !name && has_stem(question, "how_many_kernel how_many_cop how_many_event");
    /* With a name, only "why" wants more than that one's figures. */
    unsigned picked =
        name && !has_stem(question, "why") ? 0 : follow_up(inquiry, topics_of(question));
    bool done = name ? consult_name(inquiry, name, is_kernel, error)
                     : !counts || count_events(inquiry, error);
    bool is_of_step = inquiry->step || inquiry->request->scope.picked.count || (picked & 1);
    if (done && is_of_step && (picked & topics_of("why is it slow")))
        done = contrast_step(inquiry, error);
    for (size_t i = 0; done && i < LENGTH(topics); i++)
        done = !(picked >> i & 1) || consult(inquiry, &topics[i], json_object(), error);
    inquiry->is_answered = picked || name || counts;
    free(name);
    if (!done || inquiry->is_answered)
        return done;
    buffer_add(&inquiry->answer, "I cannot tell which report answers that. Without a model, which "
                                 "nsyscope-ask(7) tells how to set, you can ask:");
    for (size_t i = 0; i < LENGTH(topics); i++)
        buffer_format(&inquiry->answer, "\n- %s", topics[i].example);
    return true;
}
