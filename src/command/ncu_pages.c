/* The pages that are drawn: for a table as in the viewer, and for the other formats as rows. */
#include "command/ncu.h"
#include "command/registry.h"
#include "view/kernel_pages.h"

enum { ROOFLINE_HEIGHT = 24, MOST_PAGES = 20 };

static const struct column ncu_details_columns[] = {
    {"launch", "launch", VALUE_ID, false},       {"panel", "panel", VALUE_TEXT, false},
    {"label", "figure", VALUE_TEXT, false},      {.key = "metric", .type = VALUE_TEXT},
    {"value", "value", VALUE_REAL, false},       {"unit", "unit", VALUE_TEXT, false},
    {"baseline", "baseline", VALUE_REAL, false}, {"change", "change", VALUE_CHANGE, false},
    {.key = "marked", .type = VALUE_FLAG},       {"text", "text", VALUE_TEXT, false},
};

static const struct column advice_columns[] = {
    {"launch", "launch", VALUE_ID, false},
    {.key = "rule", .type = VALUE_TEXT},
    {"headline", "headline", VALUE_TEXT, false},
    {"type", "type", VALUE_TEXT, false},
    {"estimated_speedup", "est. gain", VALUE_SHARE, false},
    {"speedup_of", "of", VALUE_TEXT, false},
    {"text", "text", VALUE_TEXT, false},
};

static const struct column roof_columns[] = {
    {"launch", "launch", VALUE_ID, false},
    {"precision", "precision", VALUE_TEXT, false},
    {"flops", "FLOP/s", VALUE_REAL, false},
    {"peak_flops", "peak", VALUE_REAL, false},
    {"intensity", "FLOP/byte", VALUE_REAL, false},
    {"ridge", "ridge", VALUE_REAL, false},
    {"bytes_per_second", "byte/s", VALUE_REAL, false},
    {"peak_bytes_per_second", "peak byte/s", VALUE_REAL, false},
    {"bound", "bound by", VALUE_TEXT, false},
};

/* Draws the details page, or without one the roofline. */
static void add_page(const struct picked_launches *picked, const vec_ncu_details *details)
{
    struct result *result = picked->result;
    struct theme theme = {.ascii = result->ascii};
    struct screen screen = {0};
    struct roofline rooflines[] = {launch_roofline(picked->launch),
                                   picked->baseline ? launch_roofline(picked->baseline)
                                                    : (struct roofline){0}};
    int height = rooflines[0].count ? ROOFLINE_HEIGHT : 1;
    if (details)
        height = ncu_details_draw(details,
                                  &(struct canvas){NULL, &theme, {0, 0, result->page_width, 0}}, 0);
    screen_reset(&screen, result->page_width, height + 1);
    struct canvas canvas = canvas_of(&screen, &theme);
    char *title = memory_format("launch %u · %s", picked->number, picked->launch->function);
    canvas_print(&canvas, 0, 0, LOOK_STRONG, title);
    canvas = canvas_part(&canvas, (struct area){0, 1, screen.width, height});
    if (details)
        ncu_details_draw(details, &canvas, 0);
    else
        roofline_draw(&rooflines[0], &rooflines[1], &canvas);
    buffer_separate(&result->page, "\n");
    screen_add_text(&result->page, &screen, false);
    screen_free(&screen);
    free(title);
}

static void add_details(const struct picked_launches *picked)
{
    vec_ncu_details details = {0};
    ncu_details_add_launch(&details, picked->launch, picked->baseline);
    if (picked->result->page_width)
        add_page(picked, &details);
    vec_each (line, &details) {
        const struct value row[LENGTH(ncu_details_columns)] = {
            value_of(picked->number),
            value_of_text(line->panel),
            value_of_text(line->label),
            value_of_text(line->metric),
            value_of_real(line->value),
            value_of_text(line->unit.text),
            value_of_real(line->baseline),
            value_of_real((line->value - line->baseline) / fabs(line->baseline)),
            value_of(line->is_marked),
            value_of_text(!line->text && picked->result->is_for_people ? "" : line->text)};
        if (line->kind != LINE_HEADING && !picked->result->page_width)
            result_add_row(picked->result, row, NULL);
    }
    ncu_details_free(&details);
}

static void add_rules(const struct picked_launches *picked)
{
    vec_ncu_details details = {0};
    ncu_details_add_advice(&details, picked->launch);
    if (picked->result->page_width)
        add_page(picked, &details);
    else if (!picked->launch->advice.count)
        result_note(picked->result, "launch %u: %s", picked->number, vec_last(&details)->text);
    vec_each (advice, &picked->launch->advice) {
        const struct value row[LENGTH(advice_columns)] = {
            value_of(picked->number),
            value_of_text(advice->rule),
            value_of_text(advice->headline),
            value_of_text(advice->type),
            value_of_real(advice->speedup / 100),
            value_of_text(!isfinite(advice->speedup) ? NULL
                          : advice->is_global        ? "kernel"
                                                     : "unit"),
            value_of_text(advice->text)};
        if (!picked->result->page_width)
            result_add_row(picked->result, row, NULL);
    }
    ncu_details_free(&details);
}

static void add_roofs(const struct picked_launches *picked)
{
    struct roofline roofline = launch_roofline(picked->launch);
    if (picked->result->page_width) {
        add_page(picked, NULL);
        return;
    }
    for (const struct roof *roof = roofline.roofs; roof < roofline.roofs + roofline.count; roof++) {
        double ridge = roof->peak_flops / roofline.peak_bytes;
        const char *bound = roof->intensity < ridge ? "memory" : "compute";
        const struct value row[LENGTH(roof_columns)] = {
            value_of(picked->number),
            value_of_text(roof->precision),
            value_of_real(roof->flops),
            value_of_real(roof->peak_flops),
            value_of_real(roof->intensity),
            value_of_real(ridge),
            value_of_real(roofline.bytes),
            value_of_real(roofline.peak_bytes),
            value_of_text(roof->intensity > 0 ? bound : NULL),
        };
        result_add_row(picked->result, row, NULL);
    }
    if (!roofline.count)
        result_note(picked->result, "launch %u: " ROOFLINE_LACK, picked->number);
}

/*
 * The launch of the first report to compare with: for the Nth launch of a kernel, that kernel's Nth
 * or last there. Where the first report lacks the kernel, it is the launch with the same number.
 */
static struct ncu_launch *counterpart(const struct launch_set *set, const struct ncu_launch *launch)
{
    const struct ncu_report *first = set->reports.at[0];
    size_t earlier = 0;
    struct ncu_launch *found = NULL;
    if (launch->report == first)
        return first->launches.at;
    for (const struct ncu_launch *each = launch->report->launches.at; each < launch; each++)
        earlier += !strcmp(each->function, launch->function);
    size_t seen = 0;
    vec_each (each, &first->launches)
        if (!strcmp(each->function, launch->function) && seen++ <= earlier)
            found = each;
    return found ? found
                 : &first->launches.at[MIN((size_t)(launch - launch->report->launches.at),
                                           first->launches.count - 1)];
}

static bool add_pages(struct request *request, struct result *result,
                      void (*add)(const struct picked_launches *picked), bool is_diff,
                      struct error *error)
{
    struct picked_launches picked;
    if (!launches_pick(&picked, request, result, "", error))
        return false;
    const struct launch_set *set = picked.set;
    bool pairs = is_diff && !picked.baseline;
    size_t pages = 0;
    if (pairs && (set->launches.count < 2 || !set->reports.at[0]->launches.count)) {
        launches_finish(&picked, error);
        return error_usage(error,
                           "ncu diff needs two reports, or one with two launches, or --baseline");
    }
    if (!picked.baseline && !pairs) {
        result_hide_column(result, "baseline");
        result_hide_column(result, "change");
    }
    while (launches_next(&picked)) {
        if (pairs &&
            (set->reports.count > 1 ? picked.launch->report == set->reports.at[0] : !picked.number))
            continue;
        if (result->page_width && pages++ == MOST_PAGES && !request_find(request, "limit") &&
            !request_find(request, "launch")) {
            result_note(result,
                        "only the first %d launches are shown; --launch and --filter pick others",
                        MOST_PAGES);
            break;
        }
        if (pairs)
            picked.baseline = counterpart(set, picked.launch);
        add(&picked);
    }
    return launches_finish(&picked, error);
}

static bool run_details(struct request *request, struct result *result, struct error *error)
{
    result_set_columns(result, ncu_details_columns, LENGTH(ncu_details_columns));
    return add_pages(request, result, add_details, false, error);
}

static bool run_diff(struct request *request, struct result *result, struct error *error)
{
    result_set_columns(result, ncu_details_columns, LENGTH(ncu_details_columns));
    return add_pages(request, result, add_details, true, error);
}

static bool run_rules(struct request *request, struct result *result, struct error *error)
{
    result_set_columns(result, advice_columns, LENGTH(advice_columns));
    return add_pages(request, result, add_rules, false, error);
}

static bool run_roofline(struct request *request, struct result *result, struct error *error)
{
    result_set_columns(result, roof_columns, LENGTH(roof_columns));
    return add_pages(request, result, add_roofs, false, error);
}

static const struct parameter with_baseline[] = {LAUNCH_PARAMETERS, BASELINE_PARAMETER, {0}};

const struct command ncu_details_command = NCU_PAGE(
    "details", "show what bounds a kernel", .parameters = with_baseline, .run = run_details);
const struct command ncu_diff_command =
    NCU_PAGE("diff", "compare kernels with the first report or launch", .parameters = with_baseline,
             .run = run_diff);
const struct command ncu_rules_command =
    NCU_PAGE("rules", "show the report's own recommendations",
             .parameters = (const struct parameter[]){LAUNCH_PARAMETERS, {0}}, .run = run_rules);
const struct command ncu_roofline_command = NCU_PAGE(
    "roofline", "plot FLOP/s against FLOP/byte", .parameters = with_baseline, .run = run_roofline);
