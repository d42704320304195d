/* The NVTX ranges that a launch was in. */
#include "decode.h"

struct nvtx_reader {
    struct ncu_launch *launch;
    nvr_Nvtx state;
    bool sound;
};

static void find_domain(const struct nvtx_reader *reader, uint64_t id, nvr_Domain *domain)
{
    vec_each (each, &reader->state.domains.all) {
        if (wire_decode(*each, nvr_Domain_fields, domain) && domain->id == id)
            return;
        wire_release(nvr_Domain_fields, domain);
        *domain = (nvr_Domain){0};
    }
}

static char *name_of(struct wire_field name, const nvr_Label *label, const nvr_Domain *domain)
{
    enum { REGISTERED = 3 };
    for (size_t i = 0; label->type == REGISTERED && i < domain->strings.all.count; i++) {
        nvr_Handle string = {0};
        if (wire_decode(domain->strings.all.at[i], nvr_Handle_fields, &string) &&
            string.handle == label->handle)
            return wire_text(string.text);
    }
    return wire_text(name.last.size ? name : label->text);
}

static void add_ranges(struct nvtx_reader *reader, struct bytes encoded, bool is_start_end)
{
    nvr_Ranges ranges = {0};
    nvr_Domain domain = {0};
    reader->sound &= wire_decode(encoded, nvr_Ranges_fields, &ranges);
    find_domain(reader, ranges.domain, &domain);
    bool is_default =
        reader->state.has_default_domain && ranges.domain == reader->state.default_domain;
    vec_each (each, &ranges.ranges.all) {
        nvr_Push push = {0};
        nvr_Span span = {0};
        reader->sound &= is_start_end ? wire_decode(*each, nvr_Span_fields, &span)
                                      : wire_decode(*each, nvr_Push_fields, &push);
        char *name = is_start_end ? name_of(span.name, &span.attributes.label, &domain)
                                  : name_of(push.name, &push.attributes.label, &domain);
        vec_push(&reader->launch->ranges,
                 (struct ncu_range){wire_text(is_default ? wire_of("") : domain.name), name});
    }
    wire_release(nvr_Domain_fields, &domain);
    wire_release(nvr_Ranges_fields, &ranges);
}

bool nvtx_read(struct ncu_launch *launch, struct bytes encoded, uint64_t thread)
{
    enum { PROCESS_WIDE = 1 };
    struct nvtx_reader reader = {.launch = launch};
    reader.sound = wire_decode(encoded, nvr_Nvtx_fields, &reader.state);
    vec_each (each, &reader.state.threads.all) {
        nvr_Thread own = {0};
        reader.sound &= wire_decode(*each, nvr_Thread_fields, &own);
        for (size_t i = 0; (own.thread == thread || reader.state.scope == PROCESS_WIDE) &&
                           i < own.stacks.all.count;
             i++)
            add_ranges(&reader, own.stacks.all.at[i], false);
        wire_release(nvr_Thread_fields, &own);
    }
    vec_each (each, &reader.state.spans.all)
        add_ranges(&reader, *each, true);
    wire_release(nvr_Nvtx_fields, &reader.state);
    return reader.sound;
}
