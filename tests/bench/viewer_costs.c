/* What a key costs, from its arrival to a finished screen. */
#include "bench.h"
#include "command/registry.h"
#include "request/call.h"
#include "tui/commands.h"
#include "tui/viewer.h"

enum { KEYS_PER_ZOOM = 40, ZOOMS = 26 };

struct rig {
    struct request request;
    struct keymap keymap;
    struct viewer viewer;
    struct screen screen;
};

/* The keys arrive together, and one frame follows. */
static double press(struct rig *rig, const char *keys)
{
    vec_text words = {0};
    text_split(keys, &words);
    double start = seconds_now();
    vec_each (word, &words) {
        uint32_t key = 0;
        if (key_parse(*word, &key))
            viewer_press(&rig->viewer, key);
        else
            for (const char *at = *word; *at;)
                viewer_press(&rig->viewer, text_next_character(&at));
    }
    viewer_draw(&rig->viewer, &rig->screen);
    double seconds = seconds_now() - start;
    vec_text_free(&words);
    return seconds;
}

/* The slowest of the changes, each taken as its median and followed by `undo`. */
static double slowest(struct rig *rig, const char *const changes[], const char *undo, int repeats)
{
    double worst = 0;
    for (; *changes; changes++) {
        vec_samples samples = {0};
        for (int i = 0; i < repeats; i++) {
            vec_push(&samples, press(rig, *changes));
            press(rig, undo);
        }
        double median = quantile(&samples, 0.5);
        worst = MAX(worst, median);
        vec_free(&samples);
    }
    return worst;
}

static double frame_time(struct rig *rig)
{
    static const char *const keys[] = {"Right", "Right", "Left", "S-Right", "S-Left",
                                       "Tab",   "Tab",   "BTab", "Down",    "Up",
                                       "n",     "N",     "o",    "t",       "Space"};
    unsigned short random[3] = {4, 0, 4};
    vec_samples samples = {0};
    press(rig, "/gemm Enter");
    for (int zoom = 0; zoom < ZOOMS; zoom++) {
        for (int i = 0; i < KEYS_PER_ZOOM; i++)
            vec_push(&samples, press(rig, keys[(size_t)nrand48(random) % LENGTH(keys)]));
        vec_push(&samples, press(rig, "+"));
    }
    double seconds = quantile(&samples, 0.99);
    vec_free(&samples);
    return seconds;
}

static double canvas_time(struct request *request)
{
    struct host host = {.fixed = workspace_hold(request->workspace), .is_for_people = true};
    struct span all = request->trace->extent;
    vec_samples samples = {0};
    struct error error;
    for (int64_t step = 0; step < (int64_t)ZOOMS * 4; step++) {
        int64_t length_ns = MAX(span_length(all) >> (step / 4), 1000);
        int64_t start_ns =
            all.start_ns + span_length(all) / 2 - length_ns / 2 + length_ns / 16 * (step % 4);
        json_t *arguments =
            json_pack("{s[oo]sisssssbsi}", "window", json_sprintf("%lldns", (long long)start_ns),
                      json_sprintf("%lldns", (long long)start_ns + length_ns), "columns", 700,
                      "rows", "0-29", "filter", "e", "page", true, "legend", 0);
        double start = seconds_now();
        json_t *answer = host_call(&host, &lanes_command, arguments, &error);
        vec_push(&samples, seconds_now() - start);
        if (!answer)
            bench_fail("lanes", error.message);
        json_decref(answer);
        json_decref(arguments);
    }
    double seconds = quantile(&samples, 0.95);
    vec_free(&samples);
    host_free(&host);
    return seconds;
}

struct viewer_costs measure_viewer(const char *profile, int repeats)
{
    static struct rig rig;
    struct error error;
    request_init(&rig.request, &render_command, NULL);
    vec_push(&rig.request.paths, memory_text(profile));
    request_set_session(&rig.request, "session");
    if (!keymap_load(&rig.keymap, "default", &error) || !request_open(&rig.request, &error) ||
        !viewer_init(&rig.viewer, &rig.request, &rig.keymap,
                     (struct display){.width = 200, .height = 50, .colours = 256}, &error))
        bench_fail(profile, error.message);

    struct viewer_costs costs = {(double)rig.viewer.selection.count,
                                 .captured = rig.request.trace->captured};
    costs.filter =
        slowest(&rig, (const char *const[]){"/gemm Enter", "/e Enter", "/nccl Enter", NULL},
                "Escape", repeats);
    costs.min_duration = slowest(&rig, (const char *const[]){"m 1us Enter", "m 50us Enter", NULL},
                                 "Escape", repeats);
    costs.merged = slowest(&rig, (const char *const[]){"v", NULL}, "v v", repeats);
    press(&rig, "0");
    costs.frame = frame_time(&rig);
    costs.canvas = canvas_time(&rig.request);

    viewer_free(&rig.viewer);
    screen_free(&rig.screen);
    keymap_free(&rig.keymap);
    request_free(&rig.request);
    return costs;
}
