#include "ncu/kernel_link.h"

#include <ctype.h>

#include "base/file.h"
#include "base/text.h"

/* A short name may have a functor's before it. A name that stayed mangled is used whole. */
static const char *function_of(const struct profile *profile, const struct event_class *event_class)
{
    const char *name = profile_string(profile, event_class->name);
    const char *full_name = profile_string(profile, event_class->full_name);
    if (text_starts_with(full_name, "_Z"))
        return full_name;
    return strrchr(name, ' ') ? strrchr(name, ' ') + 1 : name;
}

/* The tools' demanglers differ in spaces, and in casts such as the one in "<(int)4>". */
static const char *skip_spelling(const char *at)
{
    for (;;) {
        at += strspn(at, " ");
        const char *end = *at == '(' ? strchr(at, ')') : NULL;
        if (!end || !(isdigit((unsigned char)end[1]) || end[1] == '-'))
            return at;
        at = end + 1;
    }
}

static bool are_spelled_alike(const char *a, const char *b)
{
    for (a = skip_spelling(a), b = skip_spelling(b); *a && *a == *b;
         a = skip_spelling(a + 1), b = skip_spelling(b + 1))
        ;
    return *a == *b;
}

struct kernel_link kernel_link_find(const struct launch_set *set, struct event kernel)
{
    static const char *const differences[] = {NULL, "grid or block", "template arguments",
                                              "template arguments, and its grid or block"};
    const struct event_class *event_class = event_class_of(kernel);
    struct kernel_link best = {NONE, NULL};
    size_t least = LENGTH(differences);
    for (uint32_t i = 0; event_class->kind == EVENT_KERNEL && least && i < set->launches.count;
         i++) {
        const struct ncu_launch *launch = set->launches.at[i];
        if (launch->kind != NCU_KERNEL ||
            strcmp(launch->function, function_of(kernel.profile, event_class)) != 0)
            continue;
        bool has_shape = launch->has_shape;
        for (size_t side = 0; side < 3; side++)
            has_shape = has_shape && launch->grid[side] == event_class->kernel.grid[side] &&
                        launch->block[side] == event_class->kernel.block[side];
        size_t distance =
            (are_spelled_alike(launch->name, profile_string(kernel.profile, event_class->full_name))
                 ? 0U
                 : 2U) +
            !has_shape;
        if (distance < least)
            best = (struct kernel_link){i, differences[least = distance]};
    }
    return best;
}

void kernel_link_describe(struct buffer *out, const struct launch_set *set, struct kernel_link link)
{
    struct ncu_launch *launch = set->launches.at[link.launch];
    const char *bound = launch_bound(launch);
    buffer_format(out, "%s, by launch %u of %s", bound ? bound : "no verdict", link.launch,
                  file_name(launch->report->path));
    if (link.differs)
        buffer_format(out, " (a loose match: it differs in its %s)", link.differs);
}

/* ncu counts the launches of a function in each process. */
static int64_t earlier_launches(struct event kernel, const char *function)
{
    const struct profile *profile = kernel.profile;
    uint32_t process = event_stream(kernel)->process;
    uint32_t correlation = event_correlation(kernel);
    int64_t count = 0;
    vec_bits named = bits_new(profile->classes.count);
    for (size_t i = 0; i < profile->classes.count; i++)
        if (profile->classes.at[i].kind == EVENT_KERNEL &&
            !strcmp(function_of(profile, &profile->classes.at[i]), function))
            bits_set(named.at, i);
    vec_each (stream, &profile->streams) {
        struct index_range events = profile_events_of(profile, stream->tracks);
        for (uint32_t id = events.first;
             stream->process == process && id < events.first + events.count; id++) {
            struct event other = {profile, id};
            if (bits_has(named.at, profile->events.item.at[id]))
                count += event_correlation(other) == correlation
                             ? event_order(other, kernel) < 0
                             : event_correlation(other) < correlation;
        }
    }
    vec_free(&named);
    return count;
}

const char *kernel_ncu_obstacle(struct event kernel)
{
    struct event call = event_link(kernel);
    if (call.profile && text_starts_with(event_name(call), "hip"))
        return "HIP launched the kernel, as ncu profiles only NVIDIA's GPUs";
    if (class_work_family(event_class_of(kernel)) == FAMILY_COMMUNICATION)
        return "the kernel communicates, as ncu's replay of it can hang the job; see "
               "\"Mandatory Concurrent Kernels\" in the manual of ncu";
    return NULL;
}

void kernel_add_ncu_command(struct buffer *out, struct event kernel, const struct tool_help *ncu)
{
    const char *function = function_of(kernel.profile, event_class_of(kernel));
    /* Before 2023.3, ncu would leave out the processes that a launcher or a script starts. */
    buffer_add(out, "ncu --target-processes all --set full");
    buffer_add(out, tool_help_lists(ncu, "--import-source", NULL) ? " --import-source yes" : "");
    bool is_exact = tool_help_lists(ncu, "--kernel-name", NULL);
    char *filter = memory_format(is_exact ? "%s" : "^%s$", function);
    buffer_format(out, " --nvtx %s ", is_exact ? "--kernel-name" : "--kernel-regex");
    buffer_add_shell_word(out, filter);
    free(filter);
    buffer_format(out, " --launch-skip %lld --launch-count 1 -o ",
                  (long long)earlier_launches(kernel, function));
    buffer_add_shell_word(out, function);
}
