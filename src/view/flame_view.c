/* Where a flame's frames lie, and moving among them. */
#include "view/flame_view.h"

#include <math.h>

enum { NARROWEST_BOX = 2 };

static const struct frame *frame_at(const struct flame_view *view, uint32_t frame)
{
    return &view->flame.frames.at[frame];
}

uint32_t flame_view_base(const struct flame_view *view)
{
    bool has_one_child = view->flame.frames.count > 1 && !frame_at(view, FLAME_ROOT + 1)->later &&
                         !frame_at(view, FLAME_ROOT)->self_ns;
    return has_one_child ? FLAME_ROOT + 1 : FLAME_ROOT;
}

int flame_view_row_of(const struct flame_view *view, uint32_t frame)
{
    return (int)(frame_at(view, frame)->depth - frame_at(view, flame_view_base(view))->depth);
}

/* The frame of `other` for the same stack, or for the longest start of that stack. */
static uint32_t counterpart(const struct flame *flame, uint32_t frame, const struct flame *other)
{
    for (; flame->frames.count && frame != NONE; frame = flame->frames.at[frame].parent) {
        uint32_t found = flame_find(other, flame->frames.at[frame].key);
        if (found != NONE)
            return found;
    }
    return FLAME_ROOT;
}

void flame_view_set(struct flame_view *view, struct flame *flame)
{
    uint32_t current = counterpart(&view->flame, view->current, flame);
    uint32_t zoom = counterpart(&view->flame, view->zoom, flame);
    bool was_whole = !view->flame.frames.count || view->zoom == flame_view_base(view);
    flame_free(&view->flame);
    view->flame = *flame;
    *flame = (struct flame){0};
    view->zoom = MAX(was_whole ? FLAME_ROOT : zoom, flame_view_base(view));
    view->ranked = NONE;
    view->boxes.count = 0;
    view->listed.count = 0;
    flame_view_go_to(view, current);
}

void flame_view_free(struct flame_view *view)
{
    flame_free(&view->flame);
    vec_free(&view->boxes);
    vec_free(&view->sums);
}

/* In cells for each nanosecond. */
static double scale_of(const struct flame_view *view, int width)
{
    return width / (double)MAX(frame_at(view, view->zoom)->width_ns, 1);
}

static bool is_wide(const struct frame *frame, double scale)
{
    return (double)frame->width_ns * scale >= NARROWEST_BOX;
}

static struct flame_box box_of(const struct flame_view *view, uint32_t frame, int64_t end_ns,
                               double scale)
{
    int64_t origin_ns = frame_at(view, view->zoom)->offset_ns;
    int x = (int)lround((double)(frame_at(view, frame)->offset_ns - origin_ns) * scale);
    int end = (int)lround((double)(end_ns - origin_ns) * scale);
    return (struct flame_box){frame, false, flame_view_row_of(view, frame), x, end - x};
}

static void add_children(struct flame_view *view, uint32_t parent, double scale)
{
    const struct frame *above = frame_at(view, parent);
    for (uint32_t child = parent + 1; child < above->end; child = frame_at(view, child)->end) {
        const struct frame *own = frame_at(view, child);
        if (is_wide(own, scale)) {
            vec_push(&view->boxes, box_of(view, child, own->offset_ns + own->width_ns, scale));
            continue;
        }
        vec_push(&view->boxes,
                 box_of(view, child, above->offset_ns + above->width_ns - above->self_ns, scale));
        vec_last(&view->boxes)->is_gathered = true;
        return;
    }
}

static void lay_out(struct flame_view *view, int width, int last_row)
{
    double scale = scale_of(view, width);
    view->boxes.count = 0;
    vec_push(&view->boxes,
             (struct flame_box){view->zoom, false, flame_view_row_of(view, view->zoom), 0, width});
    for (size_t i = 0; i < view->boxes.count && view->boxes.at[i].row < last_row; i++)
        if (!view->boxes.at[i].is_gathered)
            add_children(view, view->boxes.at[i].frame, scale);
    view->rows = flame_view_row_of(view, view->current) + 1;
    vec_each (box, &view->boxes)
        if (box->width)
            view->rows = MAX(view->rows, box->row + 1);
}

const struct flame_box *flame_view_current_box(const struct flame_view *view)
{
    uint32_t parent = frame_at(view, view->current)->parent;
    vec_each (box, &view->boxes)
        if (box->frame == view->current || (box->is_gathered && box->frame < view->current &&
                                            frame_at(view, box->frame)->parent == parent))
            return box;
    return NULL;
}

void flame_view_arrange(struct flame_view *view, int width, int height)
{
    int row = flame_view_row_of(view, view->current);
    uint32_t parent = frame_at(view, view->current)->parent;
    lay_out(view, width, row + height + 1);
    if (!flame_view_current_box(view)) {
        flame_view_zoom_to(view, parent);
        lay_out(view, width, row + height + 1);
    }
    int margin = height > 4;
    view->top = CLAMP(view->top, row + margin - height + 1, row - margin);
    view->top = CLAMP(view->top, 0, view->rows - height);
    view->rows_shown = CLAMP(view->rows - view->top, 0, height);

    /* A leaf shows among its siblings. */
    uint32_t subject = view->current;
    if (parent != NONE && flame_is_leaf(&view->flame, subject))
        subject = parent;
    if (subject != view->ranked && view->rows_shown < height) {
        flame_rank(&view->flame, subject, &view->sums);
        view->ranked = subject;
    }
}

void flame_view_go_to(struct flame_view *view, uint32_t frame)
{
    uint32_t base = flame_view_base(view);
    view->current = view->trail = frame == NONE ? base : MAX(frame, base);
    while (!flame_holds(&view->flame, view->zoom, view->current))
        view->zoom = frame_at(view, view->zoom)->parent;
}

void flame_view_step_rows(struct flame_view *view, int rows)
{
    uint32_t frame = view->current;
    uint32_t trail = view->trail;
    for (; rows < 0 && frame != flame_view_base(view); rows++)
        frame = frame_at(view, frame)->parent;
    for (; rows > 0 && !flame_is_leaf(&view->flame, frame); rows--) {
        if (frame++ == trail)
            trail = frame;
        while (!flame_holds(&view->flame, frame, trail))
            frame = frame_at(view, frame)->end;
    }
    flame_view_go_to(view, frame);
    view->trail = trail;
}

void flame_view_step_box(struct flame_view *view, bool forward)
{
    const struct flame_box *box = flame_view_current_box(view);
    if (!box || box == (forward ? vec_last(&view->boxes) : view->boxes.at))
        return;
    const struct flame_box *next = forward ? box + 1 : box - 1;
    if (next->row == box->row)
        flame_view_go_to(view, next->frame);
}

void flame_view_step_frame(struct flame_view *view, bool forward)
{
    const struct frame *own = frame_at(view, view->current);
    uint32_t sibling = own->previous;
    if (forward)
        sibling = own->later ? own->end : NONE;
    if (sibling == NONE) {
        flame_view_step_box(view, forward);
        return;
    }
    if (view->zoom == view->current)
        view->zoom = sibling;
    flame_view_go_to(view, sibling);
}

void flame_view_zoom_to(struct flame_view *view, uint32_t frame)
{
    uint32_t base = flame_view_base(view);
    view->zoom = frame == NONE ? base : MAX(frame, base);
    view->top = flame_view_row_of(view, view->zoom) - 1;
}

void flame_view_zoom_out(struct flame_view *view, bool is_all, int width)
{
    /* A parent that is no wider would show the same picture. */
    int64_t width_ns = frame_at(view, view->zoom)->width_ns;
    uint32_t frame = is_all ? NONE : view->zoom;
    while (frame != NONE && frame_at(view, frame)->width_ns == width_ns)
        frame = frame_at(view, frame)->parent;
    flame_view_zoom_to(view, frame);
    uint32_t parent = frame_at(view, view->current)->parent;
    while (parent != NONE && parent > view->zoom &&
           !is_wide(frame_at(view, parent), scale_of(view, width))) {
        view->current = parent;
        parent = frame_at(view, parent)->parent;
    }
}

static uint32_t frame_drawn_at(const struct flame_view *view, int x, int y)
{
    int row = view->top + y - 1;
    int place = y - view->rows_shown - 2;
    if (place >= 0 && place < (int)view->listed.count)
        return view->sums.at[view->listed.first + (uint32_t)place].heaviest;
    if (y < 1 || y > view->rows_shown)
        return NONE;
    vec_each (box, &view->boxes)
        if (box->row == row && x >= box->x && x < box->x + box->width)
            return box->frame;
    uint32_t above = view->zoom;
    if (row >= flame_view_row_of(view, above))
        return NONE;
    while (above != NONE && flame_view_row_of(view, above) > row)
        above = frame_at(view, above)->parent;
    return above;
}

void flame_view_point(struct flame_view *view, int x, int y)
{
    uint32_t frame = frame_drawn_at(view, x, y);
    if (frame == view->current)
        flame_view_zoom_to(view, frame);
    else if (frame != NONE)
        flame_view_go_to(view, frame);
}
