#include "ncu/writer.h"

#include <math.h>

#include "base/file.h"
#include "decode.h"

#define FIRST_ADDRESS UINT64_C(0x7f0000000000)

#define MESSAGE(type) .base = PROTOBUF_C_MESSAGE_INIT(&nvr__##type##__descriptor)

/* The generated structs hold nothing as const, though packing only reads them. */
static void *unconst(const void *pointer)
{
    void *same = NULL;
    memcpy(&same, &pointer, sizeof same);
    return same;
}

static void free_all(vec_encoded *all)
{
    vec_each (each, all)
        free(each->data);
    vec_free(all);
}

static void add_frame(struct buffer *out, const void *message)
{
    ProtobufCBinaryData bytes = wire_encode(message);
    for (size_t i = 0; i < 4; i++)
        buffer_add_bytes(out, (const char[]){(char)(bytes.len >> (8 * i))}, 1);
    buffer_add_bytes(out, (const char *)bytes.data, bytes.len);
    free(bytes.data);
}

static void add_block(struct ncu_writer *writer, Nvr__BlockHeader header, const void *entry)
{
    Nvr__Version *version =
        &(Nvr__Version){MESSAGE(version), .what = unconst(NCU_DEMO_NAME), .number = unconst("1")};
    Nvr__Session session = {MESSAGE(session), .n_versions = 1, .versions = &version};
    vec_text names = {0};
    if (!writer->content.count) {
        buffer_add_bytes(&writer->content, NCU_MAGIC, sizeof NCU_MAGIC);
        add_frame(&writer->content, &(Nvr__FileHeader){MESSAGE(file_header), .has_version = true,
                                                       .version = NCU_FORMAT_VERSION});
        header.session = &session;
    }
    for (; writer->names_written < intern_count(&writer->names); writer->names_written++)
        vec_push(&names, memory_text(intern_key(&writer->names, writer->names_written)));
    header.strings = &(Nvr__Strings){MESSAGE(strings), .n_text = names.count, .text = names.at};
    header.has_payload_bytes = header.has_sources = header.has_kernels = true;
    header.payload_bytes = 4 + protobuf_c_message_get_packed_size(entry);
    add_frame(&writer->content, &header);
    add_frame(&writer->content, entry);
    vec_text_free(&names);
}

static Nvr__Value of_number(double value)
{
    return (Nvr__Value){MESSAGE(value), .has_real = true, .real = value};
}

static Nvr__Value of_text(const char *text)
{
    return (Nvr__Value){MESSAGE(value), .has_text = true, .text = {strlen(text), unconst(text)}};
}

static void add_metric(struct ncu_writer *writer, const char *name, Nvr__Value value,
                       Nvr__Instance **instances, size_t count)
{
    Nvr__Metric metric = {
        MESSAGE(metric), .has_name = true,     .name = intern_text(&writer->names, name),
        .value = &value, .n_instances = count, .instances = instances};
    vec_push(&writer->metrics, wire_encode(&metric));
}

void ncu_write_number(struct ncu_writer *writer, const char *name, double value)
{
    add_metric(writer, name, of_number(value), NULL, 0);
}

void ncu_write_text(struct ncu_writer *writer, const char *name, const char *text)
{
    add_metric(writer, name, of_text(text), NULL, 0);
}

void ncu_write_instances(struct ncu_writer *writer, const char *name, const char *const names[],
                         const double values[], size_t count)
{
    struct {
        Nvr__Instance instance;
        Nvr__Value key;
        Nvr__Value value;
    } *all = memory_zeroed(count, sizeof *all);
    VEC(Nvr__Instance *) instances = {0};
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        all[i].key = names ? of_text(names[i])
                           : (Nvr__Value){MESSAGE(value), .has_whole = true,
                                          .whole = FIRST_ADDRESS + 16 * i};
        all[i].value = of_number(values[i]);
        all[i].instance =
            (Nvr__Instance){MESSAGE(instance), .key = &all[i].key, .value = &all[i].value};
        vec_push(&instances, &all[i].instance);
        sum += values[i];
    }
    add_metric(writer, name, of_number(sum), instances.at, count);
    vec_free(&instances);
    free(all);
}

void ncu_write_advice(struct ncu_writer *writer, const char *headline, const char *text,
                      double speedup)
{
    Nvr__Message message = {MESSAGE(message), .text = unconst(text), .has_type = true,
                            .type = isnan(speedup) ? 1 : 4, .headline = unconst(headline)};
    Nvr__Speedup gain = {MESSAGE(speedup), .has_kind = true, .kind = 2, .has_percent = true,
                         .percent = speedup};
    Nvr__Item *item =
        &(Nvr__Item){MESSAGE(item), .message = &message, .speedup = isnan(speedup) ? NULL : &gain};
    Nvr__Rule rule = {MESSAGE(rule), .id = unconst("Simulated"), .title = unconst(headline),
                      .body = &(Nvr__Body){MESSAGE(body), .n_items = 1, .items = &item}};
    vec_push(&writer->rules, wire_encode(&rule));
}

void ncu_write_section(struct ncu_writer *writer, const char *title, const char *label,
                       const char *metric)
{
    Nvr__Cell *cell =
        &(Nvr__Cell){MESSAGE(cell), .metric = unconst(metric), .label = unconst(label)};
    Nvr__Section section = {MESSAGE(section),
                            .id = unconst(title),
                            .title = unconst(title),
                            .has_order = true,
                            .order = writer->sections.count,
                            .header = &(Nvr__Table){MESSAGE(table), .n_cells = 1, .cells = &cell}};
    vec_push(&writer->sections, wire_encode(&section));
}

static Nvr__Shape shape(uint64_t x, uint64_t y, uint64_t z)
{
    return (Nvr__Shape){MESSAGE(shape), true, x, true, y, true, z};
}

static void add_kernel(struct ncu_writer *writer, const struct written_launch *launch,
                       Nvr__Nvtx *nvtx)
{
    char *function = unconst(launch->function ? launch->function : launch->name);
    Nvr__Shape offset = shape(0, 0, 0);
    Nvr__Shape grid =
        shape(MAX(launch->grid[0], 1), MAX(launch->grid[1], 1), MAX(launch->grid[2], 1));
    Nvr__Shape block =
        shape(MAX(launch->block[0], 1), MAX(launch->block[1], 1), MAX(launch->block[2], 1));
    Nvr__Kernel kernel = {
        MESSAGE(kernel),
        .has_thread = true,
        .thread = 1,
        .has_call = true,
        .has_program = true,
        .has_id = true,
        .has_dimensions = true,
        .dimensions = 3,
        .offset = &offset,
        .mangled = function,
        .function = function,
        .demangled = unconst(launch->name),
        .grid = &grid,
        .block = &block,
        .n_metrics = writer->metrics.count,
        .metrics = writer->metrics.at,
        .reference = &(Nvr__Reference){MESSAGE(reference), .has_source = true, .source = 1},
        .n_sections = writer->sections.count,
        .sections = writer->sections.at,
        .n_rules = writer->rules.count,
        .rules = writer->rules.at,
        .nvtx = nvtx};
    Nvr__Process process = {MESSAGE(process), .has_pid = true, .pid = launch->pid,
                            .host = unconst("simulated"), .program = unconst("python")};
    add_block(writer, (Nvr__BlockHeader){MESSAGE(block_header), .kernels = 1, .process = &process},
              &kernel);
}

void ncu_write_launch(struct ncu_writer *writer, struct written_launch launch)
{
    enum { MOST = LENGTH(launch.ranges) };
    Nvr__Push pushes[MOST];
    Nvr__Span spans[MOST];
    uint64_t id = launch.domain != NULL;
    Nvr__Pushes *stack = &(Nvr__Pushes){MESSAGE(pushes), .has_domain = true, .domain = id,
                                        .ranges = (Nvr__Push *[MOST]){0}};
    Nvr__Spans *set = &(Nvr__Spans){MESSAGE(spans), .has_domain = true, .domain = id,
                                    .ranges = (Nvr__Span *[MOST]){0}};
    for (size_t i = 0; i < MOST && launch.ranges[i]; i++) {
        pushes[i] = (Nvr__Push){MESSAGE(push), .name = unconst(launch.ranges[i])};
        spans[i] = (Nvr__Span){MESSAGE(span), .name = unconst(launch.ranges[i])};
        stack->ranges[stack->n_ranges++] = &pushes[i];
        set->ranges[set->n_ranges++] = &spans[i];
    }
    Nvr__Domain *domain =
        &(Nvr__Domain){MESSAGE(domain), .has_id = true, .id = id,
                       .name = unconst(launch.domain ? launch.domain : "<default domain>")};
    Nvr__Thread *thread = &(Nvr__Thread){MESSAGE(thread), .has_thread = true, .thread = 1,
                                         .n_stacks = 1, .stacks = &stack};
    Nvr__Nvtx nvtx = {MESSAGE(nvtx),      .n_domains = 1,
                      .domains = &domain, .n_threads = !launch.is_start_end,
                      .threads = &thread, .n_spans = launch.is_start_end,
                      .spans = &set,      .has_default_domain = true};
    add_kernel(writer, &launch, launch.ranges[0] ? &nvtx : NULL);
    free_all(&writer->metrics);
    free_all(&writer->rules);
    free_all(&writer->sections);
}

void ncu_write_source(struct ncu_writer *writer, struct bytes cubin, const char *function,
                      const char *path, const char *text)
{
    Nvr__File *file = &(Nvr__File){MESSAGE(file), .path = unconst(path), .text = unconst(text)};
    Nvr__Function *entry = &(Nvr__Function){MESSAGE(function), .symbol = unconst(function),
                                            .has_address = true, .address = FIRST_ADDRESS};
    Nvr__Source source = {
        MESSAGE(source),
        .has_reference = true,
        .reference = 1,
        .has_cubin = cubin.at != NULL,
        .cubin = {cubin.size, unconst(cubin.at)},
        .files = &(Nvr__Files){MESSAGE(files), .n_files = 1, .files = &file},
        .functions = &(Nvr__Functions){MESSAGE(functions), .n_functions = 1, .functions = &entry}};
    add_block(writer, (Nvr__BlockHeader){MESSAGE(block_header), .sources = 1}, &source);
}

bool ncu_write_file(struct ncu_writer *writer, const char *path, struct error *error)
{
    bool written = file_write(path, buffer_text(&writer->content), writer->content.count, error);
    buffer_free(&writer->content);
    intern_free(&writer->names);
    *writer = (struct ncu_writer){0};
    return written;
}
