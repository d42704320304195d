/* Real traces, against answers that were computed in exact decimals. */
#include <unistd.h>

#include "base/file.h"
#include "support/fixture.h"
#include "support/inspect.h"
#include "traces.h"

#define json_of_trace(path, ...) json_of(__VA_ARGS__, path, "--session", file_name(path))

static int64_t figure(const json_t *row, const char *key)
{
    return row ? integer_at(row, key) : 0;
}

CORPUS_TEST(each_real_trace_gives_its_answers_to_the_nanosecond)
{
    enum { KERNELS, MOVES, SPAN, BUSY, COMPUTE, NCCL, BOTH, UNLAUNCHED, ANSWERS };
    size_t files = 0;
    for (const char *line = strchr(text_of_file(corpus_trace("answers.tsv")), '\n') + 1; *line;
         line = strchr(line, '\n') + 1, files++) {
        int64_t answers[ANSWERS];
        char *rest = strchr(kept(memory_text(line)), '\t');
        const char *path =
            corpus_trace(kept(memory_format("%.*s.json", (int)strcspn(line, "\t"), line)));
        path = access(path, F_OK) == 0 ? path : kept(memory_format("%s.gz", path));
        for (size_t i = 0; i < ANSWERS; i++)
            answers[i] = strtoll(rest, &rest, 10);
        struct trace trace;
        load_or_fail(&trace, path, 2);
        const struct profile_facts *facts = &trace_first(&trace)->facts;
        require_equal(facts->rows[EVENT_KERNEL], answers[KERNELS]);
        require_equal(facts->role_end[ROLE_WORK], answers[KERNELS] + answers[MOVES]);
        require_equal(facts->without_launch, answers[UNLAUNCHED]);
        trace_free(&trace);
        json_t *gpu =
            json_array_get(json_object_get(json_of_trace(path, "report", "overlap"), "rows"), 0);
        require_equal(figure(gpu, "span_ns"), answers[SPAN]);
        require_equal(figure(gpu, "busy_ns"), answers[BUSY]);
        /* The answers count only NCCL's kernels as communication. */
        require_equal(figure(gpu, "compute_ns") + figure(gpu, "nccl_ns") -
                          figure(gpu, "overlap_ns"),
                      answers[COMPUTE] + answers[NCCL] - answers[BOTH]);
        ck_assert_int_ge(figure(gpu, "nccl_ns"), answers[NCCL]);
    }
    require_equal(files, 22);
}

CORPUS_TEST(real_traces_get_their_known_findings)
{
    const char *path = corpus_trace("resnet-2021-06-no-workers.json.gz");
    json_t *first = row_at(json_of_trace(path, "diagnose"), 0);
    assert_contains(text_at(first, "title"), "which loads data");
    /* The first step's wait lies before all GPU work, and must not dilute the others'. */
    ck_assert_double_eq_tol(real_at(first, "share"), 0.33, 0.01);
    path = corpus_trace("h100-qwen-stack-memory.json.gz");
    require_equal(integer_at(row_at(json_of_trace(path, "report", "memory"), 0), "peak_bytes"),
                  2088508416);
    path = corpus_trace("dlrm-8rank");
    json_t *ranks = json_of_trace(path, "report", "ranks", "--by", "rank");
    require_equal(rows_in(ranks), 8);
    ck_assert_int_gt(integer_at(row_at(ranks, 1), "wait_ns"),
                     5 * integer_at(row_at(ranks, 7), "wait_ns"));
    path = corpus_trace("hta-alexnet.json.gz");
    require_equal(rows_in(json_of_trace(path, "report", "iterations")), 0);
    path = corpus_trace("vllm-piecewise.json.gz");
    require_equal(rows_in(json_of_trace(path, "report", "iterations")), 1);
    json_t *diff = json_of("diff", corpus_trace("mlp-eager.json.gz"),
                           corpus_trace("mlp-cuda-graph.json"), "--session", "pair");
    ck_assert_str_eq(text_at(diff, "verdict"), "faster");
}
