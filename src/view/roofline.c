/* Both axes are logarithmic. A kernel lies under the slope of memory or the flat of compute. */
#include <math.h>

#include "view/kernel_pages.h"

enum { GUTTER = 13, WIDEST = 100, TALLEST = 22 };

static const enum activity inks[PRECISIONS] = {ACTIVITY_COMPUTE, ACTIVITY_NCCL, ACTIVITY_COPY};

/* In powers of ten. */
struct axes {
    double left;
    double right;
    double bottom;
    double top;
    struct canvas plot;
};

static bool is_plotted(const struct roof *roof)
{
    return roof->flops > 0 && roof->intensity > 0 && isfinite(roof->intensity);
}

static void widen(struct axes *axes, const struct roofline *roofline)
{
    for (const struct roof *roof = roofline->roofs; roof < roofline->roofs + roofline->count;
         roof++) {
        double ridge = log10(roof->peak_flops) - log10(roofline->peak_bytes);
        double x = is_plotted(roof) ? log10(roof->intensity) : ridge;
        axes->left = fmin(axes->left, floor(fmin(ridge, x) - 0.5));
        axes->right = fmax(axes->right, ceil(fmax(ridge + 0.8, x + 0.5)));
        axes->top = fmax(axes->top, log10(roof->peak_flops) + 0.3);
        axes->bottom =
            fmin(axes->bottom, log10(is_plotted(roof) ? roof->flops : roof->peak_flops) - 0.7);
    }
}

static int column_of(const struct axes *axes, double x)
{
    return (int)lround((x - axes->left) / (axes->right - axes->left) * (axes->plot.area.width - 1));
}

/* In rows from the top, with the fraction. */
static double height_of(const struct axes *axes, double y)
{
    return CLAMP((axes->top - y) / (axes->top - axes->bottom) * axes->plot.area.height, -1e3, 1e3);
}

static void draw_roof(const struct axes *axes, const struct roofline *roofline, size_t index)
{
    const struct canvas *plot = &axes->plot;
    const struct roof *roof = &roofline->roofs[index];
    struct style ink = theme_activity(plot->theme, inks[index]);
    double flat = log10(roof->peak_flops);
    for (int column = 0; column < plot->area.width; column++) {
        double slope = axes->left +
                       (axes->right - axes->left) * column / MAX(plot->area.width - 1, 1) +
                       log10(roofline->peak_bytes);
        double height = height_of(axes, fmin(slope, flat));
        double part = height - floor(height);
        if (slope >= flat)
            canvas_fill(plot, column, (int)floor(height), 1, ink, "━");
        else
            canvas_fill(plot, column, (int)floor(height), 1, canvas_look(plot, LOOK_PLAIN),
                        part < 0.33   ? "˙"
                        : part < 0.67 ? "·"
                                      : ".");
    }
    struct short_text label =
        short_text_of(" %s %s", roof->precision, metric_text(roof->peak_flops, "FLOP/s").text);
    canvas_print_right(plot, plot->area.width, (int)floor(height_of(axes, flat)), ink, label.text);
}

static void draw_points(const struct axes *axes, const struct roofline *roofline, bool is_baseline)
{
    for (size_t i = 0; i < roofline->count; i++) {
        const struct roof *roof = &roofline->roofs[i];
        if (!is_plotted(roof))
            continue;
        int x = column_of(axes, log10(roof->intensity));
        int y = (int)floor(height_of(axes, log10(roof->flops)));
        /* The labels go to opposite sides, so that near points stay readable. */
        if (is_baseline)
            canvas_print_right(&axes->plot, x + 1, y, canvas_look(&axes->plot, LOOK_FAINT),
                               short_text_of("baseline %s ◇", roof->precision).text);
        else
            canvas_print(&axes->plot, x, y, LOOK_WARNING,
                         short_text_of("◆ %s ", roof->precision).text);
    }
}

static void draw_axes(const struct axes *axes, const struct canvas *canvas)
{
    int height = axes->plot.area.height;
    for (int y = 0; y < height; y++)
        canvas_print(canvas, GUTTER - 1, y, LOOK_FAINT, "│");
    canvas_fill(canvas, GUTTER, height, axes->plot.area.width, canvas_look(canvas, LOOK_FAINT),
                "─");
    canvas_print(canvas, GUTTER - 1, height, LOOK_FAINT, "└");
    for (int power = (int)ceil(axes->bottom); power <= (int)floor(axes->top); power++)
        canvas_print_right(canvas, GUTTER - 1, MIN((int)height_of(axes, power), height - 1),
                           canvas_look(canvas, LOOK_FAINT),
                           metric_text(pow(10, power), "FLOP/s").text);
    for (int power = (int)axes->left; power <= (int)axes->right; power++) {
        struct short_text label = short_text_of("%g", pow(10, power));
        int x =
            column_of(axes, power) - (power == (int)axes->right ? (int)strlen(label.text) - 1 : 0);
        canvas_print(canvas, GUTTER + x, height + 1, LOOK_FAINT, label.text);
    }
    canvas_print(canvas, 2, height + 1, LOOK_FAINT, "FLOP/byte");
}

static void draw_legend(const struct roofline *roofline, const struct canvas *canvas, int y)
{
    for (const struct roof *roof = roofline->roofs; roof < roofline->roofs + roofline->count;
         roof++) {
        double reach = fmin(roof->peak_flops, roof->intensity * roofline->peak_bytes);
        char *text =
            !is_plotted(roof)
                ? memory_format("%s: %s", roof->precision,
                                roof->flops > 0 ? "no DRAM traffic to set it against" : "not used")
                : memory_format("%s: %s at %.3g FLOP/byte, %s of the %s roof", roof->precision,
                                metric_text(roof->flops, "FLOP/s").text, roof->intensity,
                                number_percent(MIN(roof->flops / reach, 10)).text,
                                reach < roof->peak_flops ? "memory" : "compute");
        canvas_print(canvas, 2, y++, is_plotted(roof) ? LOOK_STRONG : LOOK_FAINT, text);
        free(text);
    }
    char *text = memory_format("DRAM: %s of %s. Tensor cores are not counted.",
                               metric_text(roofline->bytes, "byte/s").text,
                               metric_text(roofline->peak_bytes, "byte/s").text);
    canvas_print(canvas, 2, y, LOOK_FAINT, text);
    free(text);
}

void roofline_draw(const struct roofline *roofline, const struct roofline *baseline,
                   const struct canvas *canvas)
{
    if (!roofline->count) {
        canvas_print(canvas, 2, 0, LOOK_FAINT, ROOFLINE_LACK);
        return;
    }
    int height = CLAMP(canvas->area.height - (int)roofline->count - 4, 3, TALLEST);
    struct area plot = {GUTTER, 0, CLAMP(canvas->area.width - GUTTER - 1, 1, WIDEST), height};
    struct axes axes = {INFINITY, -INFINITY, INFINITY, -INFINITY, canvas_part(canvas, plot)};
    widen(&axes, roofline);
    if (baseline)
        widen(&axes, baseline);
    draw_axes(&axes, canvas);
    for (size_t i = 0; i < roofline->count; i++)
        draw_roof(&axes, roofline, i);
    if (baseline)
        draw_points(&axes, baseline, true);
    draw_points(&axes, roofline, false);
    draw_legend(roofline, canvas, axes.plot.area.height + 3);
}
