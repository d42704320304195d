/* Picking launches by the flags that the ncu commands share. */
#include "command/ncu.h"

#include <unistd.h>

#include "base/pattern.h"
#include "request/confine.h"

static struct pattern *pattern_of(const struct request *request, const char *flag,
                                  struct error *error)
{
    bool is_regex = request->scope.regex || request_find(request, "regex");
    return pattern_new(request_trimmed(request, flag), is_regex ? PATTERN_REGEX : PATTERN_SUBSTRING,
                       error);
}

static bool launch_matches(const struct ncu_launch *launch, struct pattern *pattern)
{
    bool matches = pattern_matches(pattern, launch->name);
    vec_each (range, &launch->ranges)
        matches = matches || pattern_matches(pattern, range->name);
    return matches;
}

static bool check_number(const struct launch_set *set, int64_t number, struct error *error)
{
    size_t count = set->launches.count;
    return (number >= 0 && (size_t)number < count) ||
           (count ? error_usage(error, "there is no launch %lld; they are 0 to %zu",
                                (long long)number, count - 1)
                  : error_usage(error, "the report has no launches"));
}

static bool pick_baseline(struct picked_launches *picked, const char *text, struct error *error)
{
    const struct launch_set *set = picked->set;
    char *path = memory_text(text);
    char *colon = strrchr(path, ':');
    int64_t number = 0;
    bool found = true;
    if (!number_parse(text, &number)) {
        if (colon && access(path, F_OK) != 0 && number_parse(colon + 1, &number))
            *colon = '\0';
        set = &picked->others;
        found = confine_path(picked->request->workspace, path, 1, error) &&
                launch_set_add(&picked->others, path, error);
    }
    found = found && check_number(set, number, error);
    picked->baseline = found ? set->launches.at[number] : NULL;
    free(path);
    return found || error_context(error, "--baseline");
}

bool launches_pick(struct picked_launches *picked, struct request *request, struct result *result,
                   const char *row_flag, struct error *error)
{
    const struct argument *numbers = request_find(request, "launch");
    const char *baseline = request_text(request, "baseline", NULL);
    *picked = (struct picked_launches){request, result, .set = request_launches(request, error)};
    if (!picked->set)
        return false;
    if (request->session)
        result_warn_each(result, &request->session->warnings);
    if (!picked->set->reports.count && result->warnings.count)
        return error_failed(error, "%s", *vec_last(&result->warnings));
    if (!picked->set->reports.count)
        return error_usage(
            error,
            request->session
                ? "the profile has no Nsight Compute report; %s needs one, or nsyscope ncu attach"
                : "%s needs a report",
            request->command->name);
    for (size_t i = 0; numbers && i < numbers->numbers.count; i++)
        if (!check_number(picked->set, numbers->numbers.at[i], error))
            return false;
    struct pattern *pattern = pattern_of(request, "filter", error);
    for (uint32_t i = 0; pattern && i < picked->set->launches.count; i++)
        if ((!numbers || scope_allows(&numbers->numbers, i)) &&
            launch_matches(picked->set->launches.at[i], pattern))
            vec_push(&picked->numbers, i);
    bool done = pattern && pattern_finished(pattern, error) &&
                (!baseline || pick_baseline(picked, baseline, error));
    picked->pattern = done ? pattern_of(request, row_flag, error) : NULL;
    pattern_free(pattern);
    vec_each (report, &picked->set->reports) {
        result_warn_each(result, &(*report)->warnings);
        if ((*report)->is_demo && report == picked->set->reports.at)
            result_note(result, "this is a simulated report: its figures are made up");
    }
    if (!picked->numbers.count)
        result_note(result, picked->set->launches.count
                                ? "no launch matches"
                                : "the report has no launches: ncu profiled no kernel");
    if (!picked->pattern)
        launches_finish(picked, error);
    return picked->pattern != NULL;
}

bool launches_next(struct picked_launches *picked)
{
    if (picked->visited == picked->numbers.count || picked->result->stopped)
        return false;
    picked->number = picked->numbers.at[picked->visited++];
    picked->launch = picked->set->launches.at[picked->number];
    return true;
}

bool launches_finish(struct picked_launches *picked, struct error *error)
{
    bool is_whole = !picked->pattern || pattern_finished(picked->pattern, error);
    pattern_free(picked->pattern);
    vec_free(&picked->numbers);
    launch_set_free(&picked->others);
    return is_whole;
}
