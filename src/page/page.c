#include "page/page.h"

#include <ctype.h>

#include "base/document.h"
#include "base/duration.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/text.h"

extern const struct embedded_file page_files[];
extern const struct embedded_file embedded_keymaps[];

static const char program_module[] = "program.js";

/* What the page takes from the program, as program.d.ts describes it. */
static char *make_program_module(void)
{
    struct buffer out = buffer_of("export const KEYMAP = ");
    document_add_text(&out, embedded_text(embedded_keymaps, "default"));
    buffer_add(&out, ";\nexport const TIME_UNITS = [");
    for (int64_t unit_ns = duration_unit(INT64_MAX); unit_ns; unit_ns /= 1000) {
        buffer_format(&out, "[%lld, ", (long long)unit_ns);
        document_add_text(&out, strchr(duration_text(unit_ns).text, ' ') + 1);
        buffer_add(&out, "], ");
    }
    buffer_add(&out, "];\n");
    return out.at;
}

char *page_file(const char *name)
{
    const char *text = embedded_text(page_files, name);
    if (text_same(name, program_module))
        return make_program_module();
    return text ? memory_text(text) : NULL;
}

/* A data: URL has no folder, so './NAME' becomes 'NAME', which the import map resolves. */
static void add_module(struct buffer *out, const char *name)
{
    static const char relative[] = "from './";
    char *text = page_file(name);
    buffer_format(out, "\n\"%s\": \"data:text/javascript;charset=utf-8,", name);
    for (const char *at = text; *at; at++) {
        if (text_starts_with(at, relative)) {
            buffer_add(out, "from '");
            at += strlen(relative) - 1;
        } else if (isalnum((unsigned char)*at) || strchr(" '(),.;=[]{}", *at)) {
            buffer_add_bytes(out, at, 1);
        } else {
            buffer_format(out, "%%%02X", (unsigned char)*at);
        }
    }
    buffer_add(out, "\"");
    free(text);
}

/* In JSON a '<' can only be in a string, where it must not end the element. */
static void add_data(struct buffer *out, const char *data)
{
    for (const char *next = NULL; (next = strchr(data, '<')); data = next + 1) {
        buffer_add_bytes(out, data, (size_t)(next - data));
        buffer_add(out, "\\u003c");
    }
    buffer_add(out, data);
}

void page_add_standalone(struct buffer *out, const char *data)
{
    const char *index = embedded_text(page_files, "index.html");
    const char *links = strstr(index, "<link rel=\"stylesheet\"");
    buffer_add_bytes(out, index, (size_t)(links - index));
    buffer_add(out,
               "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
               "script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; img-src data:\">\n");
    buffer_format(out, "<style>\n%s</style>\n", embedded_text(page_files, "page.css"));
    buffer_add(out, "<script type=\"importmap\">{\"imports\": {");
    add_module(out, program_module);
    for (const struct embedded_file *file = page_files; file->name; file++) {
        if (file_has_suffix(file->name, ".js")) {
            buffer_add(out, ",");
            add_module(out, file->name);
        }
    }
    buffer_add(out, "}}</script>\n<script type=\"application/json\" id=\"stored\">");
    add_data(out, data);
    buffer_add(out, "</script>\n<script type=\"module\">import 'main.js';</script>\n");
    buffer_add(out, strstr(links, "</head>"));
}

void page_add_title(struct buffer *out, const vec_text *paths, const struct trace *trace)
{
    int64_t gpus = 0;
    buffer_add(out, file_name(paths->at[0]));
    if (paths->count > 1)
        buffer_format(out, " and %zu more", paths->count - 1);
    vec_each (profile, &trace->profiles)
        gpus += (int64_t)(*profile)->gpus.count;
    if (gpus)
        buffer_format(out, " · %s",
                      number_of(gpus, trace->profiles.count > 1 ? "rank" : "GPU").text);
}
