#include "analysis/scope.h"

#include "base/text.h"

void scope_copy(struct scope *copy, const struct scope *scope)
{
    struct scope fresh = *scope;
    fresh.gpus = fresh.ranks = (vec_u32){0};
    fresh.nvtx = (vec_text){0};
    fresh.filter = scope->filter ? memory_text(scope->filter) : NULL;
    vec_append(&fresh.gpus, scope->gpus.at, scope->gpus.count);
    vec_append(&fresh.ranks, scope->ranks.at, scope->ranks.count);
    vec_text_copy(&fresh.nvtx, &scope->nvtx);
    scope_free(copy);
    *copy = fresh;
}

void scope_free(struct scope *scope)
{
    vec_free(&scope->gpus);
    vec_free(&scope->ranks);
    vec_text_free(&scope->nvtx);
    free(scope->filter);
    *scope = (struct scope){0};
}

static bool same_numbers(const vec_u32 *a, const vec_u32 *b)
{
    return a->count == b->count && (!a->count || !memcmp(a->at, b->at, a->count * sizeof *a->at));
}

bool scope_equals(const struct scope *a, const struct scope *b)
{
    bool same = same_numbers(&a->gpus, &b->gpus) && same_numbers(&a->ranks, &b->ranks) &&
                a->picked.first == b->picked.first && a->picked.count == b->picked.count &&
                a->trimmed == b->trimmed &&
                (!a->trimmed || !memcmp(&a->window, &b->window, sizeof a->window)) &&
                !strcmp(a->filter ? a->filter : "", b->filter ? b->filter : "") &&
                a->regex == b->regex && a->min_duration_ns == b->min_duration_ns &&
                a->nvtx.count == b->nvtx.count;
    for (size_t i = 0; same && i < a->nvtx.count; i++)
        same = !strcmp(a->nvtx.at[i], b->nvtx.at[i]);
    return same;
}

bool scope_is_filtered(const struct scope *scope)
{
    return scope->gpus.count || scope->ranks.count || scope_picks_events(scope);
}

void scope_drop_time(struct scope *scope)
{
    scope->trimmed = false;
    scope->iterations = NULL;
    scope->picked = (struct index_range){0};
}

void scope_fill_in(struct scope *scope, const struct scope *other)
{
    if (!scope->filter && !scope->nvtx.count && (other->filter || other->nvtx.count))
        scope->regex = other->regex;
    if (!scope->filter)
        scope_set_filter(scope, other->filter);
    if (!scope->min_duration_ns)
        scope->min_duration_ns = other->min_duration_ns;
    if (!scope->gpus.count)
        vec_append(&scope->gpus, other->gpus.at, other->gpus.count);
    if (!scope->ranks.count)
        vec_append(&scope->ranks, other->ranks.at, other->ranks.count);
    if (!scope->nvtx.count)
        vec_text_copy(&scope->nvtx, &other->nvtx);
}

void scope_set_filter(struct scope *scope, const char *text)
{
    char *trimmed = text_trimmed(text ? text : "");
    memory_replace_text(&scope->filter, *trimmed ? trimmed : NULL);
    free(trimmed);
}

bool scope_allows(const vec_u32 *chosen, uint32_t number)
{
    vec_each (each, chosen)
        if (*each == number)
            return true;
    return chosen->count == 0;
}

bool scope_has_file(const struct scope *scope, const struct profile *profile)
{
    vec_each (rank, &scope->ranks)
        if (*rank - profile->first_rank < profile_rank_count(profile))
            return true;
    return scope->ranks.count == 0;
}

/* Adds nothing, not even `lead`, where there are no numbers. */
static void add_numbers(struct buffer *out, const char *lead, const char *separator,
                        const vec_u32 *numbers)
{
    for (size_t i = 0; i < numbers->count; i++)
        buffer_format(out, "%s%u", i ? separator : lead, numbers->at[i]);
}

static bool check_gpus(const struct scope *scope, const struct trace *trace, struct error *error)
{
    vec_u32 present = {0};
    vec_each (profile, &trace->profiles)
        vec_each (gpu, &(*profile)->gpus)
            if (scope_allows(&scope->ranks,
                             profile_gpu_rank(*profile, (uint32_t)(gpu - (*profile)->gpus.at))) &&
                !(present.count && scope_allows(&present, gpu->number)))
                vec_push(&present, gpu->number);
    bool valid = true;
    vec_each (wanted, &scope->gpus) {
        if (!valid || (present.count && scope_allows(&present, *wanted)))
            continue;
        struct buffer list = {0};
        add_numbers(&list, "GPU ", ", ", &present);
        valid = error_usage(error, "%s has no work on GPU %u; it has %s",
                            scope->ranks.count ? "that rank" : "the profile", *wanted,
                            list.count ? list.at : "no GPU work at all");
        buffer_free(&list);
    }
    vec_free(&present);
    return valid;
}

static bool check_window(struct span window, struct span extent, struct error *error)
{
    if (!span_exists(extent))
        return error_usage(error, "the profile has no events, so there is no window to keep");
    if (window.start_ns <= extent.end_ns && window.end_ns > extent.start_ns)
        return true;
    return error_usage(
        error, "the window %s to %s is outside the profile, which runs from %s to %s",
        duration_text_exact(window.start_ns).text, duration_text_exact(window.end_ns).text,
        duration_text_exact(extent.start_ns).text, duration_text_exact(extent.end_ns).text);
}

bool scope_check(const struct scope *scope, const struct trace *trace, struct error *error)
{
    return origins_check_ranks(trace->origins.at, trace->origins.count, &scope->ranks, error) &&
           check_gpus(scope, trace, error) &&
           (!scope->trimmed || check_window(scope->window, trace->whole_extent, error));
}

void scope_describe(struct buffer *out, const struct scope *scope)
{
    size_t start = out->count;
    if (scope->filter)
        buffer_format(out, scope->regex ? "/%s/" : "%s", scope->filter);
    if (scope->min_duration_ns)
        buffer_format(out, out->count > start ? " · ≥ %s" : "≥ %s",
                      duration_text(scope->min_duration_ns).text);
    const char *lead = out->count > start ? " · in " : "in ";
    for (size_t i = 0; i < scope->nvtx.count; i++)
        buffer_format(out, "%s%s", i ? " › " : lead, scope->nvtx.at[i]);
    add_numbers(out, out->count > start ? " · rank " : "rank ", ", ", &scope->ranks);
    add_numbers(out, out->count > start ? " · GPU " : "GPU ", ", ", &scope->gpus);
}

bool iteration_in_scope(const struct iterations *iterations, uint32_t index,
                        const struct scope *scope)
{
    const struct iteration *own = &iterations->all.at[index];
    struct span whole = {own->span.start_ns,
                         MAX(own->span.end_ns, own->period_start_ns + iteration_time_ns(own))};
    return (!scope->picked.count || index - scope->picked.first < scope->picked.count) &&
           (!scope->trimmed || span_touches(whole, scope->window));
}

bool iteration_counts(const struct iterations *iterations, uint32_t index,
                      const struct scope *scope)
{
    const struct iteration *own = &iterations->all.at[index];
    struct span period = {own->period_start_ns, own->period_start_ns + own->period_ns};
    return own->status == ITERATION_STEADY && own->period_ns >= 0 &&
           (!scope->picked.count || index - scope->picked.first < scope->picked.count) &&
           (!scope->trimmed || span_contains(scope->window, period));
}

static void add_text_flag(struct buffer *out, const char *flag, const char *text)
{
    buffer_add(out, flag);
    buffer_add_shell_word(out, text);
}

void scope_add_flags(struct buffer *out, const struct scope *scope, bool with_lanes)
{
    if (with_lanes) {
        add_numbers(out, " --gpu ", ",", &scope->gpus);
        add_numbers(out, " --rank ", ",", &scope->ranks);
    }
    if (scope->trimmed)
        buffer_format(out, " --trim %s %s", duration_text_exact(scope->window.start_ns).text,
                      duration_text_exact(scope->window.end_ns).text);
    if (scope->picked.count)
        buffer_format(out, " --iteration %s",
                      step_names_key(&scope->iterations->names, scope->picked).text);
    vec_each (name, &scope->nvtx)
        add_text_flag(out, " --nvtx ", *name);
    if (scope->filter)
        add_text_flag(out, " --filter ", scope->filter);
    if (scope->regex)
        buffer_add(out, " --regex");
    if (scope->min_duration_ns)
        buffer_format(out, " --min-duration %lldns", (long long)scope->min_duration_ns);
}
