/* Opening a PyTorch trace, beside unpacking it. */
#include <stdio.h>
#include <unistd.h>

#include "bench.h"
#include "input/load.h"

enum { FULL_STEPS = 9300 };

static int64_t count_events(const char *path)
{
    struct error error;
    struct profile *profile =
        input_load(path, NULL, &(struct load_options){.threads = 1, .use_cache = true}, &error);
    if (!profile)
        bench_fail(path, error.message);
    int64_t events = (int64_t)profile->events.item.count;
    profile_free(profile);
    return events;
}

void measure_trace(const char *program, double scale, int repeats)
{
    enum { UNPACK, FIRST, PEAK, LATER, FIGURES };
    vec_samples samples[FIGURES] = {0};
    double medians[FIGURES];
    int64_t count = MAX(number_rounded(FULL_STEPS * scale), 1);
    struct short_text steps = short_text_of("%lld", (long long)count);
    struct short_text path = short_text_of("demo-%s-steps.json.gz", steps.text);
    if (access(path.text, F_OK) != 0)
        RUN(program, "demo", "--steps", steps.text, "-o", path.text);
    RUN(program, "render", path.text);
    for (int i = 0; i < repeats; i++) {
        vec_push(&samples[UNPACK], RUN("gzip", "-dc", path.text).seconds);
        struct cost first = RUN(program, "render", path.text, "--no-cache");
        vec_push(&samples[FIRST], first.seconds);
        vec_push(&samples[PEAK], first.peak_bytes);
        vec_push(&samples[LATER], RUN(program, "render", path.text).seconds);
    }
    int64_t events = count_events(path.text);
    take_medians(medians, samples, FIGURES);
    printf("\na trace of %s, which gzip -dc unpacks in %.2f s:\n", number_of(events, "event").text,
           medians[UNPACK]);
    print_line("first open", short_text_of("%.2f s", medians[FIRST]).text,
               medians[FIRST] / medians[UNPACK], 2.5, "× that");
    print_line("peak memory", number_bytes((int64_t)medians[PEAK]).text,
               medians[PEAK] / (double)events, 100, "bytes/event");
    print_line("later open", short_text_of("%.1f ms", 1000 * medians[LATER]).text,
               medians[LATER] / medians[UNPACK], 0.02, "× that");
}
