#include "ncu/writer.h"

#include <math.h>

#include "base/file.h"
#include "decode.h"

#define FIRST_ADDRESS UINT64_C(0x7f0000000000)

static void free_all(vec_bytes *all)
{
    vec_each (each, all) {
        void *own = NULL;
        memcpy(&own, &each->at, sizeof own);
        free(own);
    }
    vec_free(all);
}

static struct wire_field keep(vec_bytes *kept, const pb_msgdesc_t *type, const void *message)
{
    vec_push(kept, wire_encode(type, message));
    return (struct wire_field){.last = *vec_last(kept)};
}

static void add_frame(struct buffer *out, struct bytes bytes)
{
    for (size_t i = 0; i < 4; i++)
        buffer_add_bytes(out, (const char[]){(char)(bytes.size >> (8 * i))}, 1);
    buffer_add_bytes(out, (const char *)bytes.at, bytes.size);
}

static void add_block(struct ncu_writer *writer, nvr_BlockHeader header, struct bytes entry)
{
    vec_bytes kept = {0};
    if (!writer->content.count) {
        buffer_add_bytes(&writer->content, NCU_MAGIC, sizeof NCU_MAGIC);
        add_frame(
            &writer->content,
            keep(&kept, nvr_FileHeader_fields, &(nvr_FileHeader){true, NCU_FORMAT_VERSION}).last);
        header.has_session = true;
        header.session.versions =
            keep(&kept, nvr_Version_fields, &(nvr_Version){wire_of(NCU_DEMO_NAME), wire_of("1")});
    }
    for (; writer->names_written < intern_count(&writer->names); writer->names_written++)
        vec_push(&header.strings.text.all,
                 wire_of(intern_key(&writer->names, writer->names_written)).last);
    header.has_strings = header.has_payload_bytes = header.has_sources = header.has_kernels = true;
    header.payload_bytes = 4 + entry.size;
    add_frame(&writer->content, keep(&kept, nvr_BlockHeader_fields, &header).last);
    add_frame(&writer->content, entry);
    vec_free(&header.strings.text.all);
    free_all(&kept);
}

static nvr_Value number(double value)
{
    return (nvr_Value){.has_real = true, .real = value};
}

static void add_metric(struct ncu_writer *writer, const char *name, nvr_Value value,
                       vec_bytes instances)
{
    nvr_Metric metric = {true, intern_text(&writer->names, name), true, value, {.all = instances}};
    keep(&writer->metrics, nvr_Metric_fields, &metric);
}

void ncu_write_number(struct ncu_writer *writer, const char *name, double value)
{
    add_metric(writer, name, number(value), (vec_bytes){0});
}

void ncu_write_text(struct ncu_writer *writer, const char *name, const char *text)
{
    add_metric(writer, name, (nvr_Value){.text = wire_of(text)}, (vec_bytes){0});
}

void ncu_write_instances(struct ncu_writer *writer, const char *name, const char *const names[],
                         const double values[], size_t count)
{
    vec_bytes instances = {0};
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        nvr_Value key = names ? (nvr_Value){.text = wire_of(names[i])}
                              : (nvr_Value){.has_whole = true, .whole = FIRST_ADDRESS + 16 * i};
        keep(&instances, nvr_Instance_fields, &(nvr_Instance){true, key, true, number(values[i])});
        sum += values[i];
    }
    add_metric(writer, name, number(sum), instances);
    free_all(&instances);
}

void ncu_write_advice(struct ncu_writer *writer, const char *headline, const char *text,
                      double speedup)
{
    vec_bytes kept = {0};
    nvr_Item item = {true,
                     {wire_of(text), true, isnan(speedup) ? 1 : 4, wire_of(headline)},
                     !isnan(speedup),
                     {true, 2, true, speedup}};
    nvr_Rule rule = {.id = wire_of("Simulated"),
                     .title = wire_of(headline),
                     .has_body = true,
                     .body = {keep(&kept, nvr_Item_fields, &item)}};
    keep(&writer->rules, nvr_Rule_fields, &rule);
    free_all(&kept);
}

void ncu_write_section(struct ncu_writer *writer, const char *title, const char *label,
                       const char *metric)
{
    vec_bytes kept = {0};
    nvr_Section section = {wire_of(title),
                           wire_of(title),
                           true,
                           writer->sections.count,
                           true,
                           {keep(&kept, nvr_Cell_fields,
                                 &(nvr_Cell){.metric = wire_of(metric), .label = wire_of(label)})}};
    keep(&writer->sections, nvr_Section_fields, &section);
    free_all(&kept);
}

static struct wire_field encode_nvtx(vec_bytes *kept, const struct written_launch *launch)
{
    vec_bytes ranges = {0};
    uint64_t id = launch->domain != NULL;
    for (size_t i = 0; i < LENGTH(launch->ranges) && launch->ranges[i]; i++) {
        if (launch->is_start_end)
            keep(&ranges, nvr_Span_fields, &(nvr_Span){.name = wire_of(launch->ranges[i])});
        else
            keep(&ranges, nvr_Push_fields, &(nvr_Push){.name = wire_of(launch->ranges[i])});
    }
    struct wire_field set = keep(kept, nvr_Ranges_fields, &(nvr_Ranges){true, id, {.all = ranges}});
    nvr_Nvtx state = {
        .domains = keep(
            kept, nvr_Domain_fields,
            &(nvr_Domain){.has_id = true,
                          .id = id,
                          .name = wire_of(launch->domain ? launch->domain : "<default domain>")}),
        .has_default_domain = true};
    if (launch->is_start_end)
        state.spans = set;
    else
        state.threads = keep(kept, nvr_Thread_fields, &(nvr_Thread){true, 1, set});
    free_all(&ranges);
    return keep(kept, nvr_Nvtx_fields, &state);
}

static nvr_Shape shape(const uint64_t sides[3])
{
    return (nvr_Shape){true, MAX(sides[0], 1), true, MAX(sides[1], 1), true, MAX(sides[2], 1)};
}

void ncu_write_launch(struct ncu_writer *writer, struct written_launch launch)
{
    vec_bytes kept = {0};
    const char *function = launch.function ? launch.function : launch.name;
    nvr_Kernel kernel = {.has_thread = true,
                         .thread = 1,
                         .has_call = true,
                         .has_program = true,
                         .has_id = true,
                         .has_dimensions = true,
                         .dimensions = 3,
                         .has_offset = true,
                         .offset = {true, 0, true, 0, true, 0},
                         .mangled = wire_of(function),
                         .function = wire_of(function),
                         .demangled = wire_of(launch.name),
                         .has_grid = true,
                         .grid = shape(launch.grid),
                         .has_block = true,
                         .block = shape(launch.block),
                         .metrics = {.all = writer->metrics},
                         .has_reference = true,
                         .reference = {true, 1},
                         .sections = {.all = writer->sections},
                         .rules = {.all = writer->rules},
                         .nvtx = launch.ranges[0] ? encode_nvtx(&kept, &launch) : wire_of(NULL)};
    nvr_BlockHeader header = {
        .kernels = 1,
        .has_process = true,
        .process = {true, launch.pid, wire_of("simulated"), wire_of("python")}};
    add_block(writer, header, keep(&kept, nvr_Kernel_fields, &kernel).last);
    free_all(&kept);
    free_all(&writer->metrics);
    free_all(&writer->rules);
    free_all(&writer->sections);
}

void ncu_write_source(struct ncu_writer *writer, struct bytes cubin, const char *function,
                      const char *path, const char *text)
{
    vec_bytes kept = {0};
    nvr_Source source = {true,
                         1,
                         {.last = cubin},
                         true,
                         {keep(&kept, nvr_File_fields, &(nvr_File){wire_of(path), wire_of(text)})},
                         true,
                         {keep(&kept, nvr_Function_fields,
                               &(nvr_Function){wire_of(function), true, FIRST_ADDRESS})}};
    add_block(writer, (nvr_BlockHeader){.sources = 1},
              keep(&kept, nvr_Source_fields, &source).last);
    free_all(&kept);
}

bool ncu_write_file(struct ncu_writer *writer, const char *path, struct error *error)
{
    bool written = file_write(path, buffer_text(&writer->content), writer->content.count, error);
    buffer_free(&writer->content);
    intern_free(&writer->names);
    *writer = (struct ncu_writer){0};
    return written;
}
