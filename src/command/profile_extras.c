/* Which extras `profile` records, and what it says of those that it did not get. */
#include "base/file.h"
#include "base/machine.h"
#include "base/text.h"
#include "profile.h"

static bool runs_python(const vec_text *command)
{
    static const char *const programs[] = {"python",    "ipython",    "pytest", "torchrun",
                                           "deepspeed", "accelerate", "vllm"};
    vec_each (word, command) {
        if (file_has_suffix(*word, ".py"))
            return true;
        for (size_t i = 0; i < LENGTH(programs); i++)
            if (text_starts_with(file_name(*word), programs[i]))
                return true;
    }
    return false;
}

static unsigned flagged_extras(const struct request *request)
{
    unsigned extras = 0;
    for (enum extra extra = 0; extra < EXTRAS; extra++)
        if (request_find(request, extra_words[extra].key))
            extras |= EXTRA(extra);
    return extras;
}

bool capture_task_names_extras(const struct capture_task *task)
{
    return flagged_extras(task->request) || request_find(task->request, "no-samples");
}

unsigned capture_extras_of(const json_t *run)
{
    unsigned extras = 0;
    document_each (word, json_object_get(run, "extras"))
        for (enum extra extra = 0; extra < EXTRAS; extra++)
            if (json_is_string(word) && !strcmp(json_string_value(word), extra_words[extra].key))
                extras |= EXTRA(extra);
    return extras;
}

json_t *capture_store_extras(unsigned extras)
{
    json_t *words = json_array();
    for (enum extra extra = 0; extra < EXTRAS; extra++)
        if (extras & EXTRA(extra))
            json_array_append_new(words, json_string(extra_words[extra].key));
    return words;
}

bool capture_task_choose_extras(struct capture_task *task, const json_t *run, struct error *error)
{
    unsigned *extras = &task->capture.extras;
    if (run && !capture_task_names_extras(task)) {
        *extras = capture_extras_of(run);
        return true;
    }
    *extras = flagged_extras(task->request);
    if (request_find(task->request, "no-samples"))
        return !(*extras & (EXTRA(EXTRA_SAMPLES) | EXTRA(EXTRA_BACKTRACES))) ||
               error_usage(error, "--samples and --backtraces need the CPU sampling that "
                                  "--no-samples turns off");
    *extras |= EXTRA(EXTRA_SAMPLES);
    if (runs_python(&task->capture.command))
        *extras |= EXTRA(EXTRA_PYTHON);
    return true;
}

bool capture_task_fit_extras(struct capture_task *task, struct error *error)
{
    unsigned *extras = &task->capture.extras;
    for (enum extra extra = 0; extra < EXTRAS; extra++) {
        if (!(*extras & EXTRA(extra)) || nsys_option_for(&task->nsys, extra))
            continue;
        if (request_find(task->request, extra_words[extra].key)) {
            error_set(error, ERROR_USAGE, "--%s: nsys %s is too old to record %s",
                      extra_words[extra].key, task->nsys.version, extra_words[extra].plural);
            return error_hint(error, "leave it out, or set NSYSCOPE_NSYS to a later nsys");
        }
        *extras &= ~EXTRA(extra);
        result_note(task->result, "nsys %s is too old to record %s", task->nsys.version,
                    extra_words[extra].plural);
    }
    if ((*extras & EXTRA(EXTRA_PYTHON)) && task->nsys.drops_payloads) {
        bool is_asked_for = request_find(task->request, "python") != NULL;
        *extras &= is_asked_for ? ~0U : ~EXTRA(EXTRA_PYTHON);
        result_note(task->result,
                    "nsys %s cannot export Python samples; %s for nsys 2025.1 or later",
                    task->nsys.version,
                    is_asked_for ? "the report keeps them" : "--python keeps them in the report,");
    }
    /* A second nsys that asks for a GPU's counters refuses to start, which would end the job. */
    if ((*extras & EXTRA(EXTRA_METRICS)) && !task->place.is_first_here) {
        *extras &= ~EXTRA(EXTRA_METRICS);
        result_note(task->result, "only the first task of each machine records GPU metrics");
    }
    return true;
}

void capture_task_note_extras(const struct capture_task *task, const struct profile *profile)
{
    unsigned missing = task->is_reused ? 0 : task->capture.extras & ~profile->facts.extras;
    char *obstacle = missing & EXTRA(EXTRA_SAMPLES) ? machine_sampling_obstacle() : NULL;
    if (obstacle) {
        result_note(task->result, "it has no CPU samples, as %s; nsyscope doctor says what to do",
                    obstacle);
        missing &= ~EXTRA(EXTRA_SAMPLES);
    }
    missing &= flagged_extras(task->request);
    for (enum extra extra = 0; extra < EXTRAS; extra++)
        if (missing & EXTRA(extra))
            result_note(task->result, "it has no %s, though --%s asked for them",
                        extra_words[extra].plural, extra_words[extra].key);
    free(obstacle);
}
