/* The colours of the families, with each one's share of the window. */
#include "analysis/shares.h"
#include "view/view.h"

enum { MOST_READ = 12000, GAP = 2 };

static struct short_text entry_of(const struct shares *shares, const char *name, int64_t ns,
                                  bool is_estimate)
{
    return short_text_of("%s %s%s", name, is_estimate ? "≈" : "",
                         number_percent((double)ns / (double)shares->span_ns).text);
}

/* Without colours, all swatches would look the same. */
static int swatch_width(const struct canvas *canvas)
{
    return canvas->theme->colours ? 2 : 0;
}

static int width_of(const struct canvas *canvas, struct short_text entry)
{
    return *entry.text ? swatch_width(canvas) + text_width(entry.text, canvas->theme->ascii) + GAP
                       : 0;
}

static int draw_entry(const struct canvas *canvas, int x, struct style ink, const char *sign,
                      struct short_text entry)
{
    if (!*entry.text)
        return x;
    canvas_fill(canvas, x, 0, swatch_width(canvas) > 0, ink, sign);
    return canvas_print(canvas, x + swatch_width(canvas), 0, LOOK_PLAIN, entry.text) + GAP;
}

int view_draw_legend(const struct view *view, const struct canvas *canvas, int spared)
{
    static const char whole[] = "of this window";
    const struct lane *gpu = view_gpu(view);
    if (!gpu)
        return 0;
    const struct subset *subset = lane_subset(&view->lanes, gpu);
    struct shares shares = {0};
    unsigned families[WORK_FAMILIES];
    shares_add(&shares, (struct gpu_scope){subset, gpu->owner}, view->viewport.window, MOST_READ);
    size_t count = shares_rank(&shares, families);
    struct short_text idle = entry_of(&shares, "idle", shares.idle_ns, false);
    struct short_text left_out = {""};
    if (shares.left_out_ns)
        left_out = entry_of(&shares, "filtered out", shares.left_out_ns, false);

    int x = 1;
    if (view->selection->gpus.count > 1) {
        struct buffer name = {0};
        lanes_add_name(&name, &view->lanes, (uint32_t)(gpu - view->lanes.all.at));
        x = canvas_print(canvas, x, 0, LOOK_FAINT, name.at) + GAP;
        buffer_free(&name);
    }
    int end = canvas->area.width + GAP - width_of(canvas, idle) - width_of(canvas, left_out);
    for (size_t i = 0; i < count; i++) {
        struct short_text entry = entry_of(&shares, work_family_name(families[i]),
                                           shares.family_ns[families[i]], shares.is_estimate);
        bool is_large = shares.family_ns[families[i]] >= shares.span_ns / 10;
        if (x + width_of(canvas, entry) > end - (is_large ? 0 : spared))
            break;
        x = draw_entry(canvas, x, theme_family(canvas->theme, families[i]), "■", entry);
    }
    x = draw_entry(canvas, x, canvas_look(canvas, LOOK_HIDDEN), "░", left_out);
    x = draw_entry(canvas, x, theme_activity(canvas->theme, ACTIVITY_SYNC), "□", idle) - GAP;
    if (x + 1 + (int)strlen(whole) <= canvas->area.width - spared)
        x = canvas_print(canvas, x + 1, 0, LOOK_FAINT, whole);
    return x;
}
