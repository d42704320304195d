/* The checks of the machine, and of whether a profile opens at all. */
#include "doctor.h"

#include <unistd.h>

#include "base/file.h"
#include "base/machine.h"
#include "base/text.h"
#include "command/registry.h"
#include "command/tuning.h"
#include "nsys/installation.h"
#include "session/rounds.h"

static const struct column columns[] = {
    {"check", "check", VALUE_CHART, false},
    {"status", "status", VALUE_CHART, false},
    {"message", "message", VALUE_TEXT, false},
    {"fix", "fix", VALUE_PROSE, false},
};

void doctor_say(struct doctor *doctor, const char *check, enum status status, const char *fix,
                const char *format, ...)
{
    static const char *const names[] = {"ok", "warning", "error"};
    va_list arguments;
    va_start(arguments, format);
    char *text = memory_vformat(format, arguments);
    va_end(arguments);
    char *message = doctor->file ? memory_format("%s: %s", doctor->file, text) : memory_text(text);
    const struct value row[LENGTH(columns)] = {value_of_text(check), value_of_text(names[status]),
                                               value_of_text(message),
                                               value_of_text(status ? fix : NULL)};
    if (doctor->result)
        result_add_row(doctor->result, row, NULL);
    else if (status == STATUS_ERROR && !doctor->flaw)
        doctor->flaw = memory_text(message);
    doctor->worst = MAX(doctor->worst, status);
    free(message);
    free(text);
}

static void check_nsys(struct doctor *doctor)
{
    struct error problem;
    struct nsys_installation nsys = {.program = nsys_find(&problem)};
    struct buffer lacking = {0};
    bool has_answered = nsys.program && nsys_ask(&nsys, doctor->request->load.progress, &problem);
    for (enum extra extra = 0; extra < EXTRAS; extra++) {
        if (nsys_option_for(&nsys, extra))
            continue;
        doctor->beyond_nsys |= EXTRA(extra);
        buffer_add_item(&lacking, ", ", extra_words[extra].plural);
    }
    bool cannot_export = nsys.drops_payloads && nsys_option_for(&nsys, EXTRA_PYTHON);
    doctor->beyond_nsys |= cannot_export ? EXTRA(EXTRA_PYTHON) : 0;
    if (has_answered)
        doctor_say(doctor, "nsys", STATUS_OK, NULL, "%s, at %s%s%s%s", nsys.version, nsys.program,
                   lacking.count ? "; it is too old to record " : "", buffer_text(&lacking),
                   cannot_export ? "; it cannot export Python samples" : "");
    else
        doctor_say(doctor, "nsys", STATUS_WARNING,
                   "Only profile and .nsys-rep files need it. Load its module, or set "
                   "NSYSCOPE_NSYS to the program.",
                   "%s", problem.message);
    buffer_free(&lacking);
    nsys_installation_free(&nsys);
}

/* A profile is often read on another machine than the one that captures. */
static void check_sampling(struct doctor *doctor)
{
    char *obstacle = machine_sampling_obstacle();
    if (obstacle)
        doctor_say(doctor, "sampling",
                   request_has_profile(doctor->request) ? STATUS_OK : STATUS_WARNING,
                   "Have root run sysctl kernel.perf_event_paranoid=2; start a container with "
                   "--cap-add=SYS_ADMIN. Python samples and GPU work are recorded all the same.",
                   "a capture here gets no CPU samples or CUDA backtraces, as %s", obstacle);
    else
        doctor_say(doctor, "sampling", STATUS_OK, NULL, "this machine allows CPU sampling");
    free(obstacle);
}

static void check_terminal(struct doctor *doctor)
{
    const char *term = getenv("TERM");
    if (!term || !*term || !strcmp(term, "dumb"))
        doctor_say(doctor, "terminal", isatty(STDIN_FILENO) ? STATUS_WARNING : STATUS_OK,
                   "export TERM=xterm-256color",
                   "there is none for the viewer; commands need none");
    else if (!text_locale_is_utf8())
        doctor_say(doctor, "terminal", STATUS_WARNING,
                   "export LANG=C.UTF-8, and unset LC_ALL if it is set",
                   "%s, in ASCII: the locale is not UTF-8", term);
    else
        doctor_say(doctor, "terminal", STATUS_OK, NULL, "%s, in UTF-8", term);
}

static void check_cache(struct doctor *doctor)
{
    char *folder = file_user_path(FOLDER_CACHE, "");
    struct error problem;
    int64_t limit = 0;
    if (!cache_limit(&limit, &problem))
        doctor_say(doctor, "cache", STATUS_WARNING, "export NSYSCOPE_CACHE_LIMIT=20GB", "%s",
                   problem.message);
    else if (!folder || !file_can_make_in(folder))
        doctor_say(doctor, "cache", STATUS_WARNING, "Set XDG_CACHE_HOME to a folder of your own.",
                   "%s cannot be written, so each open reads the whole file",
                   folder ? folder : "it");
    else
        doctor_say(doctor, "cache", STATUS_OK, NULL, "%s, up to %s", folder,
                   number_bytes(limit).text);
    free(folder);
}

static void check_state_folder(struct doctor *doctor)
{
    char *folder = file_user_path(FOLDER_STATE, "");
    if (folder && file_can_make_in(folder))
        doctor_say(doctor, "session", STATUS_OK, NULL, "beside each profile, or else in %s",
                   folder);
    else
        doctor_say(doctor, "session", STATUS_WARNING,
                   "Set XDG_STATE_HOME to a folder of your own, or give --session DIR.",
                   "a profile in a read-only folder has nowhere to keep one");
    free(folder);
}

static void check_session(struct doctor *doctor)
{
    const struct session *session = doctor->request->session;
    struct rounds rounds;
    struct named_store stores[2];
    rounds_open(&rounds, session);
    named_store_open(&stores[0], session, STORE_BOOKMARKS);
    named_store_open(&stores[1], session, STORE_FILTERS);
    const vec_text *lists[] = {&session->warnings, &rounds.problems, &stores[0].problems,
                               &stores[1].problems};
    for (size_t i = 0; i < LENGTH(lists); i++)
        vec_each (problem, lists[i])
            doctor_say(doctor, "session", STATUS_WARNING,
                       "Mend it or move it away, or give --session DIR.", "%s", *problem);
    struct buffer fault = {0};
    if (tuning_add_run_fault(&fault, rounds.run))
        doctor_say(doctor, "run", STATUS_WARNING,
                   "Read its log beside the profile, and capture again.",
                   "the recorded run %s, so the profile may lack its end", fault.at);
    buffer_free(&fault);
    if (session->folder && file_can_make_in(session->folder))
        doctor_say(doctor, "session", STATUS_OK, NULL, "%s", session->folder);
    else
        doctor_say(doctor, "session", STATUS_WARNING, "Give --session DIR for one of your own.",
                   "%s cannot be written", session->folder ? session->folder : "it");
    named_store_close(&stores[0]);
    named_store_close(&stores[1]);
    rounds_close(&rounds);
}

/* A file that is there and does not open is something found, and no failure of the command. */
static bool check_profiles(struct doctor *doctor, struct error *error)
{
    struct request *request = doctor->request;
    if (!request_open(request, error)) {
        bool is_found = error->kind == ERROR_FAILED;
        vec_each (path, &request->paths)
            is_found = is_found && access(*path, F_OK) == 0;
        if (is_found)
            doctor_say(doctor, "file", STATUS_ERROR, *error->hint ? error->hint : EXPORT_FIX, "%s",
                       error->message);
        return is_found;
    }
    check_session(doctor);
    vec_each (warning, &request->trace->warnings)
        doctor_say(doctor, "ranks", STATUS_WARNING,
                   "Give every rank's file; export again one that does not open.", "%s", *warning);
    doctor_check_trace(doctor);
    doctor_check_iterations(doctor);
    return true;
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    struct doctor doctor = {.request = request, .result = result};
    result_set_columns(result, columns, LENGTH(columns));
    result->wraps_last = true;
    check_nsys(&doctor);
    check_sampling(&doctor);
    check_terminal(&doctor);
    check_cache(&doctor);
    if (!request_has_profile(request))
        check_state_folder(&doctor);
    else if (!check_profiles(&doctor, error))
        return false;
    result->exit_code =
        doctor.worst >= (request_find(request, "strict") ? STATUS_WARNING : STATUS_ERROR);
    return true;
}

static const struct parameter parameters[] = {
    {"strict", PARAMETER_FLAG, .help = "exit 1 for warnings as well as errors"},
    {0},
};

const struct command doctor_command = {
    .name = "doctor",
    .summary = "check this machine and a capture, and suggest fixes",
    .group = GROUP_TUNE,
    .hidden_from = FRONT_ASK,
    .effect = EFFECT_READS,
    .input = INPUT_ANY,
    .parameters = parameters,
    .run = run,
};
