#include "export/folded.h"

#include <inttypes.h>
#include <unictype.h>

#include "base/text.h"

/* The space before a number that ends the text, as in "step 12"; or NULL. */
static const char *space_before_number(const char *text)
{
    const char *space = NULL;
    bool has_digit = false;
    while (*text) {
        const char *at = text;
        uint32_t character = text_next_character(&text);
        if (uc_is_property_decimal_digit(character)) {
            has_digit = true;
        } else if (character != '.' || !has_digit) {
            space = uc_is_property_white_space(character) ? at : NULL;
            has_digit = false;
        }
    }
    return has_digit ? space : NULL;
}

/*
 * The format has no escapes. A semicolon would end the frame, and flamegraph.pl takes a number at
 * the end of a stack for the first value of a differential graph.
 */
static void add_safe_name(struct buffer *out, const char *name)
{
    struct buffer clean = {0};
    text_add_clean(&clean, name, false);
    const char *rest = clean.count ? clean.at : "(unnamed)";
    for (size_t i = 0; i < clean.count; i++)
        if (clean.at[i] == ';')
            clean.at[i] = ':';
    const char *space = space_before_number(rest);
    if (space) {
        buffer_add_bytes(out, rest, (size_t)(space - rest));
        buffer_add(out, "_");
        rest = space;
        text_next_character(&rest);
    }
    buffer_add(out, rest);
    buffer_free(&clean);
}

/* The same stacks as they will be written, so that those which then read the same are one. */
static void make_safe(struct flame *safe, const struct flame *flame, struct folded_counts *counts)
{
    uint32_t *twins = memory_zeroed(flame->frames.count, sizeof *twins);
    struct buffer name = {0};
    flame_init(safe);
    for (uint32_t id = FLAME_ROOT + 1; id < flame->frames.count; id++) {
        const struct frame *frame = &flame->frames.at[id];
        twins[id] = twins[frame->parent];
        if (frame->depth < FOLDED_DEEPEST || flame_is_leaf(flame, id)) {
            buffer_cut(&name, 0);
            add_safe_name(&name, flame_name(flame, id));
            twins[id] = flame_enter(safe, twins[id], name.at, name.at);
        } else {
            counts->too_deep++;
        }
        counts->narrowed += frame->width_ns < frame->total_ns;
        safe->frames.at[twins[id]].self_ns += frame->self_ns;
    }
    flame_finish(safe);
    buffer_free(&name);
    free(twins);
}

struct folded_counts folded_write(FILE *stream, const struct flame *flame)
{
    struct folded_counts counts = {0};
    struct flame safe;
    struct buffer stack = {0};
    size_t lengths[FOLDED_DEEPEST + 1] = {0}; /* of the stack down to each depth */
    make_safe(&safe, flame, &counts);
    for (uint32_t id = FLAME_ROOT + 1; id < safe.frames.count && !ferror(stream); id++) {
        const struct frame *frame = &safe.frames.at[id];
        buffer_cut(&stack, lengths[frame->depth - 1]);
        buffer_add_item(&stack, ";", flame_name(&safe, id));
        lengths[frame->depth] = stack.count;
        if (frame->self_ns) {
            fprintf(stream, "%s %" PRId64 "\n", stack.at, frame->self_ns);
            counts.lines++;
        }
    }
    buffer_free(&stack);
    flame_free(&safe);
    return counts;
}
