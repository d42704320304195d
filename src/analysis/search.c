#include "analysis/search.h"

#include "trace/matcher.h"

static bool find_in(vec_bits *found, const struct subset *subset, const struct scope *pattern,
                    unsigned kinds, struct error *error)
{
    const struct profile *profile = subset->profile;
    uint32_t count = (uint32_t)profile->events.item.count;
    vec_bits classes = {0};
    *found = bits_new(count);
    vec_bits rebuilt = bits_new(count);
    bool matched = !pattern->filter ||
                   (match_classes(&classes, profile, pattern->filter, pattern->regex, error) &&
                    match_counters(&rebuilt, profile, pattern->filter, pattern->regex, error));
    for (uint32_t id = 0; matched && id < count; id++) {
        uint32_t event_class = profile->events.item.at[id];
        if ((bits_has(classes.at, event_class) || bits_has(rebuilt.at, id)) &&
            subset_has(subset, id) && (kinds >> profile->classes.at[event_class].kind & 1))
            bits_set(found->at, id);
    }
    vec_free(&classes);
    vec_free(&rebuilt);
    return matched;
}

bool search_init(struct search *search, const struct selection *selection, const char *pattern,
                 bool regex, unsigned kinds, struct error *error)
{
    struct scope scope = {.regex = regex};
    scope_set_filter(&scope, pattern);
    *search = (struct search){.selection = selection};
    vec_zeroed(&search->found, selection->subsets.count);
    bool matched = true;
    for (uint32_t file = 0; matched && file < selection->subsets.count; file++) {
        const struct subset *subset = &selection->subsets.at[file];
        const vec_bits *found = &search->found.at[file];
        matched = find_in(&search->found.at[file], subset, &scope, kinds, error);
        search->count += bits_count(found->at, 0, (uint32_t)subset->profile->events.item.count);
        for (uint32_t i = 0; i < subset->profile->events.tracks.count; i++) {
            struct track track = profile_track(subset->profile, i);
            merge_add(&search->merge, &track, found->at, file);
        }
    }
    scope_free(&scope);
    if (!matched)
        search_free(search);
    return matched;
}

void search_free(struct search *search)
{
    vec_each (found, &search->found)
        vec_free(found);
    vec_free(&search->found);
    merge_free(&search->merge);
}

struct event search_next(struct search *search)
{
    uint32_t id = 0;
    uint32_t file = 0;
    return merge_next(&search->merge, &id, &file)
               ? (struct event){search->selection->subsets.at[file].profile, id}
               : NO_EVENT;
}
