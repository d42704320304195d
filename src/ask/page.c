/* An answer as people read it. A model's text is as untrusted as a profile's. */
#include "base/text.h"
#include "inquiry.h"

enum { USUAL_WIDTH = 100, LEAST_WIDTH = 20 };

static void add_paragraph(struct result *result, const char *text)
{
    int width = result->page_width ? MAX(result->page_width, LEAST_WIDTH) : USUAL_WIDTH;
    int hang = text_starts_with(text, "- ") ? 2 : 0;
    int indent = 0;
    do {
        size_t length = text_wrapping(text, width - indent, result->ascii);
        char *line = memory_text_part(text, length - (length > 1 && text[length - 1] == ' '));
        buffer_format(&result->page, "%*s", indent, "");
        text_add_clean(&result->page, line, result->ascii);
        buffer_add(&result->page, "\n");
        free(line);
        text += length;
        indent = hang;
    } while (*text);
}

void page_write(const struct inquiry *inquiry, struct result *result)
{
    struct buffer *page = &result->page;
    struct buffer text = buffer_of(buffer_text(&inquiry->answer));
    if (inquiry->flagged.count)
        buffer_add(&text, "\n\nNot in the evidence, so check before you trust them:");
    vec_each (figure, &inquiry->flagged)
        buffer_format(&text, "%s %s", figure == inquiry->flagged.at ? "" : ";", *figure);
    if (inquiry->model && !json_array_size(inquiry->evidence))
        buffer_add(&text, "\n\nThe model ran no command for this answer.");
    for (char *rest = text.at, *line = NULL; (line = strsep(&rest, "\n"));)
        add_paragraph(result, line);
    buffer_free(&text);

    for (size_t i = 0; i < json_array_size(inquiry->evidence); i++) {
        buffer_add(page, i ? "  " : "\nEvidence:\n  ");
        text_add_clean(page, document_get_text(json_array_get(inquiry->evidence, i), "command", ""),
                       result->ascii);
        buffer_add(page, "\n");
    }
}
