#include "stacks.h"

#include "analysis/host_code.h"
#include "timeline.h"
#include "tui/tui.h"

struct stacks_task {
    struct task task;
    const struct profile *profile;
};

static bool read_stacks(void *context, struct error *error)
{
    struct stacks_task *own = context;
    for (enum stack_source source = 0; source < STACK_SOURCES; source++)
        if (!profile_stacks(own->profile, source, &own->task.request.load, error))
            return error_context(error, "the call stacks are not read");
    return true;
}

/* The stacks are the profile's, so the next frame finds them there. A failure is not tried again.
 */
static void finish(struct viewer *viewer, void *context)
{
    const struct stacks_task *own = context;
    if (own->task.has_failed)
        vec_push(timeline_unreadable_stacks(viewer), own->profile->file_index);
}

static const struct task_kind stacks_kind = {TASK_UPKEEP, sizeof(struct stacks_task), read_stacks,
                                             finish, .finishes_failure = true};

void stacks_ask(struct viewer *viewer, const struct profile *profile)
{
    const vec_u32 *failed = timeline_unreadable_stacks(viewer);
    if (!profile || !host_code_is_unread(profile) ||
        tasks_find_kind(&viewer->tasks, &stacks_kind) ||
        (failed->count && scope_allows(failed, profile->file_index)))
        return;
    struct stacks_task *own = task_new(viewer, &stacks_kind, &view_command, "call stacks");
    own->profile = profile;
    task_start_or_warn(viewer, &own->task);
}

void stacks_add_progress(const struct viewer *viewer, vec_details *details)
{
    if (tasks_find_kind(&viewer->tasks, &stacks_kind))
        vec_push(details, (struct detail){"stacks", memory_text("are being read…"), true});
}
