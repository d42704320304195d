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

struct paging {
    struct result *result;
    uint32_t number;
    struct ncu_launch *launch;
    struct ncu_launch *baseline;
};

/* Draws the details page, or without one the roofline. */
static void add_page(const struct paging *paging, const vec_ncu_details *details)
{
    struct result *result = paging->result;
    struct theme theme = {.ascii = result->ascii};
    struct screen screen = {0};
    struct roofline rooflines[] = {launch_roofline(paging->launch),
                                   paging->baseline ? launch_roofline(paging->baseline)
                                                    : (struct roofline){0}};
    int height =
        details              ? ncu_details_draw(details,
                                                &(struct canvas){NULL, &theme, {0, 0, result->page_width, 0}}, 0)
        : rooflines[0].count ? ROOFLINE_HEIGHT
                             : 1;
    screen_reset(&screen, result->page_width, height + 1);
    struct canvas canvas = canvas_of(&screen, &theme);
    char *title = memory_format("launch %u · %s", paging->number, paging->launch->function);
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

static void add_details(const struct paging *paging)
{
    vec_ncu_details details = {0};
    ncu_details_add_launch(&details, paging->launch, paging->baseline);
    if (paging->result->page_width)
        add_page(paging, &details);
    vec_each (line, &details) {
        const struct value row[LENGTH(ncu_details_columns)] = {
            value_of(paging->number),
            value_of_text(line->panel),
            value_of_text(line->label),
            value_of_text(line->metric),
            value_of_real(line->value),
            value_of_text(line->unit.text),
            value_of_real(line->baseline),
            value_of_real((line->value - line->baseline) / fabs(line->baseline)),
            value_of(line->is_marked),
            value_of_text(line->text                      ? line->text
                          : paging->result->is_for_people ? ""
                                                          : NULL)};
        if (line->kind != LINE_HEADING && !paging->result->page_width)
            result_add_row(paging->result, row, NULL);
    }
    ncu_details_free(&details);
}

static void add_rules(const struct paging *paging)
{
    vec_ncu_details details = {0};
    ncu_details_add_advice(&details, paging->launch);
    if (paging->result->page_width)
        add_page(paging, &details);
    else if (!paging->launch->advice.count)
        result_note(paging->result, "launch %u: %s", paging->number, vec_last(&details)->text);
    vec_each (advice, &paging->launch->advice) {
        const struct value row[LENGTH(advice_columns)] = {
            value_of(paging->number),
            value_of_text(advice->rule),
            value_of_text(advice->headline),
            value_of_text(advice->type),
            value_of_real(advice->speedup / 100),
            value_of_text(!isfinite(advice->speedup) ? NULL
                          : advice->is_global        ? "kernel"
                                                     : "unit"),
            value_of_text(advice->text)};
        if (!paging->result->page_width)
            result_add_row(paging->result, row, NULL);
    }
    ncu_details_free(&details);
}

static void add_roofs(const struct paging *paging)
{
    struct roofline roofline = launch_roofline(paging->launch);
    if (paging->result->page_width) {
        add_page(paging, NULL);
        return;
    }
    for (const struct roof *roof = roofline.roofs; roof < roofline.roofs + roofline.count; roof++) {
        double ridge = roof->peak_flops / roofline.peak_bytes;
        const struct value row[LENGTH(roof_columns)] = {value_of(paging->number),
                                                        value_of_text(roof->precision),
                                                        value_of_real(roof->flops),
                                                        value_of_real(roof->peak_flops),
                                                        value_of_real(roof->intensity),
                                                        value_of_real(ridge),
                                                        value_of_real(roofline.bytes),
                                                        value_of_real(roofline.peak_bytes),
                                                        value_of_text(!(roof->intensity > 0) ? NULL
                                                                      : roof->intensity < ridge
                                                                          ? "memory"
                                                                          : "compute")};
        result_add_row(paging->result, row, NULL);
    }
    if (!roofline.count)
        result_note(paging->result, "launch %u: " ROOFLINE_LACK, paging->number);
}

/*
 * In the first report: the launch of that kernel with the same place among its namesakes, or their
 * last; or else the one at the same place.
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
                      void (*add)(const struct paging *paging), bool is_diff, struct error *error)
{
    struct picked_launches picked;
    bool done = launches_pick(&picked, request, result, error);
    bool pairs = done && is_diff && !picked.baseline;
    size_t pages = 0;
    if (pairs && (picked.set->launches.count < 2 || !picked.set->reports.at[0]->launches.count))
        done = error_usage(error,
                           "ncu diff needs two reports, or one with two launches, or --baseline");
    if (!request_find(request, "baseline") && !pairs) {
        result_hide_column(result, "baseline");
        result_hide_column(result, "change");
    }
    vec_each (number, &picked.numbers) {
        struct ncu_launch *launch = picked.set->launches.at[*number];
        if (!done ||
            (pairs && (picked.set->reports.count > 1 ? launch->report == picked.set->reports.at[0]
                                                     : !*number)))
            continue;
        if (result->page_width && pages++ == MOST_PAGES && !request_find(request, "limit") &&
            !request_find(request, "launch")) {
            result_note(result,
                        "only the first %d launches are shown; --launch and --filter pick others",
                        MOST_PAGES);
            break;
        }
        add(&(struct paging){result, *number, launch,
                             pairs ? counterpart(picked.set, launch) : picked.baseline});
    }
    launches_unpick(&picked);
    return done;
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
