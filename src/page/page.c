#include "page/page.h"

#include <ctype.h>

#include "base/file.h"
#include "base/text.h"

/* A data: URL has no folder, so './NAME' becomes 'NAME', which the import map resolves. */
static void add_module(struct buffer *out, const char *text)
{
    static const char relative[] = "from './";
    buffer_add(out, "data:text/javascript;charset=utf-8,");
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
    const char *separator = "";
    buffer_add_bytes(out, index, (size_t)(links - index));
    buffer_add(out,
               "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
               "script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; img-src data:\">\n");
    buffer_format(out, "<style>\n%s</style>\n", embedded_text(page_files, "page.css"));
    buffer_add(out, "<script type=\"importmap\">{\"imports\": {");
    for (const struct embedded_file *file = page_files; file->name; file++) {
        if (!file_has_suffix(file->name, ".js"))
            continue;
        buffer_format(out, "%s\n\"%s\": \"", separator, file->name);
        add_module(out, file->text);
        buffer_add(out, "\"");
        separator = ",";
    }
    buffer_add(out, "}}</script>\n<script type=\"application/json\" id=\"stored\">");
    add_data(out, data);
    buffer_add(out, "</script>\n<script type=\"module\">import 'main.js';</script>\n");
    buffer_add(out, strstr(links, "</head>"));
}
