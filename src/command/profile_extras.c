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

void capture_task_fit_extras(struct capture_task *task)
{
    enum { FIRST_YEAR_WITH_PYTHON = 2023 };
    long year = strtol(task->version, NULL, 10);
    if (year && year < FIRST_YEAR_WITH_PYTHON && !request_find(task->request, "python"))
        task->capture.extras &= ~EXTRA(EXTRA_PYTHON);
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
