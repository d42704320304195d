#include "analysis/class_names.h"

struct class_names class_names_new(struct interner *texts, const struct trace *trace,
                                   void (*add_text)(struct buffer *out, struct event event))
{
    struct class_names names = {.texts = texts, .add_text = add_text};
    vec_zeroed(&names.ids, trace->profiles.count);
    for (size_t file = 0; file < trace->profiles.count; file++)
        vec_zeroed(&names.ids.at[file], trace->profiles.at[file]->classes.count);
    return names;
}

void class_names_free(struct class_names *names)
{
    vec_each (ids, &names->ids)
        vec_free(ids);
    vec_free(&names->ids);
    buffer_free(&names->text);
}

uint32_t class_names_id(struct class_names *names, struct event event)
{
    uint32_t *known =
        &names->ids.at[event.profile->file_index].at[event.profile->events.item.at[event.id]];
    if (!*known || (!names->ignores_counters &&
                    (event_class_of(event)->flags & (CLASS_HAS_SEQ | CLASS_HAS_OP_ID)))) {
        buffer_cut(&names->text, 0);
        names->add_text(&names->text, event);
        *known = (names->allows_twins ? intern_append : intern)(
                     names->texts, buffer_text(&names->text), names->text.count) +
                 1;
    }
    return *known - 1;
}
