/* Seeded jobs of many shapes, played straight into digests, with the truth kept beside them. */
#include "base/sort.h"
#include "job/job.h"
#include "support/program.h"

enum { MOST = 128, STEPS = 10, MICROBATCHES = 4, LAYERS = 3, RANKS_ON_A_HOST = 2 };
enum { SEEDS_A_SHAPE = 3 };
enum axis { TENSOR, PIPELINE, DATA };

#define US MICROSECOND_NS

struct shape {
    int tensor;
    int pipeline;
    int data;
    int slow; /* the rank; or -1 */
    bool is_named;
    bool is_one_file;
    bool is_one_stream;
    bool is_eager;
};

struct player {
    int64_t now_ns;
    int64_t wait_ns; /* the truth */
    VEC(struct digest_call) calls;
    struct digest_step steps[1 + STEPS];
};

struct play {
    struct shape shape;
    int ranks;
    int step; /* counts from 1, as a GPU's records do */
    int64_t matches;
    unsigned short random[3];
    struct player players[MOST];
};

static int64_t about(struct play *play, int64_t ns)
{
    return ns + (int64_t)((erand48(play->random) - 0.5) * 0.1 * (double)ns);
}

static void compute(struct play *play, int rank, int64_t ns)
{
    ns = about(play, rank == play->shape.slow ? ns * 5 / 4 : ns);
    play->players[rank].now_ns += ns;
    play->players[rank].steps[play->step].ns[USE_COMPUTE] += ns;
}

static void add_call(struct play *play, int rank, struct digest_call call, int64_t end_ns)
{
    struct player *player = &play->players[rank];
    call.span = (struct span){player->now_ns, end_ns + nrand48(play->random) % (4 * US)};
    vec_push(&player->calls, call);
    player->steps[play->step].ns[USE_NCCL] += span_length(call.span);
    player->now_ns = call.span.end_ns;
}

static struct digest_call call_on(const struct play *play, enum axis axis, int lowest)
{
    return (struct digest_call){
        .signature = axis == PIPELINE,
        .communicator = play->shape.is_named ? (uint32_t)(1 + lowest + MOST * (int)axis) : 0,
        .queue = play->shape.is_one_stream ? 0 : (uint8_t)axis};
}

static void all_reduce(struct play *play, enum axis axis, int first, int count, int stride)
{
    int64_t last_ns = 0;
    if (count < 2)
        return;
    for (int i = 0; i < count; i++)
        last_ns = MAX(last_ns, play->players[first + i * stride].now_ns);
    int64_t end_ns = last_ns + about(play, axis == DATA ? 5000 * US : 300 * US);
    for (int i = 0; i < count; i++) {
        struct player *player = &play->players[first + i * stride];
        player->wait_ns += last_ns - player->now_ns;
        add_call(play, first + i * stride, call_on(play, axis, first), end_ns);
    }
    play->matches++;
}

static void send_to(struct play *play, int from, int to)
{
    int size = play->shape.tensor * play->shape.data;
    struct player *sender = &play->players[from];
    struct player *receiver = &play->players[to];
    struct digest_call send = call_on(play, PIPELINE, from % size);
    struct digest_call receive = send;
    send.kind = receive.kind = CALL_EXCHANGE;
    if (play->shape.is_named) {
        send.kind = CALL_SEND;
        send.peer = (uint8_t)(to / size + 1);
        receive.kind = CALL_RECEIVE;
        receive.peer = (uint8_t)(from / size + 1);
    }
    int64_t transfer_ns = about(play, play->shape.is_eager ? 20 * US : 800 * US);
    int64_t last_ns = MAX(sender->now_ns, receiver->now_ns);
    bool leaves = play->shape.is_eager && sender->now_ns + transfer_ns < last_ns;
    sender->wait_ns += leaves ? 0 : last_ns - sender->now_ns;
    receiver->wait_ns += last_ns - receiver->now_ns;
    add_call(play, from, send, (leaves ? sender->now_ns : last_ns) + transfer_ns);
    add_call(play, to, receive, last_ns + transfer_ns);
    play->matches++;
}

static void play_stage(struct play *play, int stage, int onward)
{
    const struct shape *shape = &play->shape;
    int size = shape->tensor * shape->data;
    for (int first = stage * size; first < (stage + 1) * size; first += shape->tensor)
        for (int layer = 0; layer < LAYERS; layer++) {
            for (int i = 0; i < shape->tensor; i++)
                compute(play, first + i, onward > 0 ? 2000 * US : 4000 * US);
            all_reduce(play, TENSOR, first, shape->tensor, 1);
        }
    for (int i = 0; stage + onward >= 0 && stage + onward < shape->pipeline && i < size; i++)
        send_to(play, stage * size + i, (stage + onward) * size + i);
}

static void play_step(struct play *play)
{
    const struct shape *shape = &play->shape;
    int size = shape->tensor * shape->data;
    for (int turn = 0; turn < MICROBATCHES * shape->pipeline; turn++)
        play_stage(play, turn % shape->pipeline, 1);
    for (int turn = 0; turn < MICROBATCHES * shape->pipeline; turn++)
        play_stage(play, shape->pipeline - 1 - turn % shape->pipeline, -1);
    for (int rank = 0; rank < play->ranks; rank++)
        if (rank % size < shape->tensor)
            all_reduce(play, DATA, rank, shape->data, shape->tensor);
    for (int rank = 0; rank < play->ranks; rank++) {
        struct digest_step *steps = play->players[rank].steps;
        compute(play, rank, 3000 * US);
        steps[play->step].span =
            (struct span){steps[play->step - 1].span.end_ns, play->players[rank].now_ns};
    }
}

/* `zero_ns` is when the file's clock begins. */
static void add_gpu(struct digest *digest, struct player *player, int64_t zero_ns)
{
    struct digest_gpu gpu = {.number = (uint32_t)digest->gpus.count,
                             .calls_at = digest->body.count,
                             .calls = player->calls.count,
                             .steps = 1 + STEPS};
    vec_each (call, &player->calls) {
        call->span = span_shifted(call->span, -zero_ns);
        buffer_add_bytes(&digest->body, (const char *)call, sizeof *call);
    }
    gpu.steps_at = digest->body.count;
    for (int step = 0; step <= STEPS; step++)
        player->steps[step].span = span_shifted(player->steps[step].span, -zero_ns);
    buffer_add_bytes(&digest->body, (const char *)player->steps, sizeof player->steps);
    vec_push(&digest->gpus, gpu);
    vec_free(&player->calls);
}

/* Each file begins at its own moment, and each host's wall clock is off by up to 20 ms. */
static void play_job(struct play *play, struct job *job, struct shape shape, int seed)
{
    *play = (struct play){.shape = shape,
                          .ranks = shape.tensor * shape.pipeline * shape.data,
                          .random = {(unsigned short)seed, 20, 26}};
    for (play->step = 1; play->step <= STEPS; play->step++)
        play_step(play);
    vec_digests digests = {0};
    int64_t skew_ns = 0;
    for (int rank = 0; rank < play->ranks; rank++) {
        int64_t zero_ns = shape.is_one_file ? 0 : -(nrand48(play->random) % (90000 * US));
        if (rank % RANKS_ON_A_HOST == 0)
            skew_ns = nrand48(play->random) % (20000 * US);
        if (!rank || !shape.is_one_file) {
            struct digest digest = {
                .path = memory_format("rank%d", rank),
                .origin = {.place = (uint32_t)rank,
                           .launched.host = 1 + (uint64_t)rank / RANKS_ON_A_HOST,
                           .start_utc_ns = 1000 * SECOND_NS + zero_ns + skew_ns}};
            digest.origin.path = digest.path;
            vec_push(&digests, digest);
        }
        add_gpu(vec_last(&digests), &play->players[rank], zero_ns);
    }
    job_of_digests(job, digests);
}

static bool is_true_group(const struct shape *shape, const struct rank_group *group)
{
    int size = shape->tensor * shape->data;
    int first = (int)group->members.at[0];
    int count = (int)group->members.count;
    int stride = (int)group->members.at[1] - first;
    if ((int)*vec_last(&group->members) != first + (count - 1) * stride)
        return false;
    if (group->is_pair)
        return stride == size;
    return (stride == 1 && count == shape->tensor && first % shape->tensor == 0) ||
           (stride == shape->tensor && count == shape->data && first % size < shape->tensor);
}

static const char *name_of(struct shape shape, int seed)
{
    return kept(
        memory_format("%dx%dx%d slow %d, named %d, one file %d, one stream %d, eager %d, seed %d",
                      shape.tensor, shape.pipeline, shape.data, shape.slow, shape.is_named,
                      shape.is_one_file, shape.is_one_stream, shape.is_eager, seed));
}

/* `least_share` of the matches are in true groups, and waits are right to `tolerance` of the time.
 */
static void check_job(struct shape shape, int seed, double least_share, double tolerance)
{
    struct play *play = memory_zeroed(1, sizeof *play);
    const char *name = name_of(shape, seed);
    struct job job;
    struct verdict verdict;
    play_job(play, &job, shape, seed);
    job_judge(&verdict, &job, (struct index_range){0, (uint32_t)job.steps.count});
    int straggler = verdict.straggler == SIZE_MAX ? -1 : (int)verdict.straggler;
    ck_assert_msg(straggler == shape.slow, "%s: the straggler is %d", name, straggler);
    int64_t right = 0;
    vec_each (match, &job.matches)
        right += is_true_group(&shape, &job.groups.at[match->group]);
    ck_assert_msg((double)right >= least_share * (double)play->matches,
                  "%s: %d of %d are in true groups", name, (int)right, (int)play->matches);
    for (int rank = 0; verdict.steps == STEPS && rank < play->ranks; rank++) {
        const struct rank_cell *total = &verdict.totals[rank];
        double error = (double)llabs(total->wait_ns - play->players[rank].wait_ns);
        ck_assert_msg(error <= tolerance * (double)total->span_ns,
                      "%s: rank %d's wait is off by %g", name, rank,
                      error / (double)total->span_ns);
    }
    for (size_t i = 0; i < job.groups.count; i++)
        ck_assert_msg(verdict.groups[i].straggler == NONE ||
                          (int)verdict.groups[i].straggler == shape.slow,
                      "%s: a group blames %u", name, verdict.groups[i].straggler);
    verdict_free(&verdict);
    job_free(&job);
    free(play);
}

/* Every third job is balanced, and every other one is a single file. */
static void check_shapes(struct shape kind, double least_share, double tolerance)
{
    static const int shapes[][3] = {{2, 1, 2}, {2, 2, 2}, {1, 4, 1}, {1, 2, 1}, {2, 3, 1},
                                    {1, 3, 2}, {4, 1, 2}, {1, 1, 5}, {2, 3, 3}};
    unsigned short random[3] = {20, 26, 1};
    for (int seed = 0; seed < SEEDS_A_SHAPE * (int)LENGTH(shapes); seed++) {
        const int *sizes = shapes[seed / SEEDS_A_SHAPE];
        kind.tensor = sizes[0];
        kind.pipeline = sizes[1];
        kind.data = sizes[2];
        kind.slow = seed % 3 ? (int)nrand48(random) % (sizes[0] * sizes[1] * sizes[2]) : -1;
        kind.is_one_file = seed % 2;
        check_job(kind, seed, least_share, tolerance);
    }
}

TEST(named_communicators_give_the_true_groups_waits_and_straggler)
{
    check_shapes((struct shape){.is_named = true, .is_one_stream = true}, 1, 0.001);
}

TEST(groups_are_inferred_from_the_ends_of_their_collectives)
{
    check_shapes((struct shape){0}, 0.99, 0.002);
}

/* One data-parallel collective may go to the tensor group. Its wait is up to a quarter of a step.
 */
TEST(groups_that_share_a_stream_and_a_kernel_are_told_apart)
{
    check_shapes((struct shape){.is_one_stream = true}, 0.9, 0.25 / STEPS);
}

TEST(a_send_that_ends_before_its_receive_begins_is_matched_and_has_no_wait)
{
    check_shapes((struct shape){.is_named = true, .is_eager = true}, 1, 0.001);
}

TEST(eager_sends_without_names_hide_no_straggler)
{
    check_shapes((struct shape){.is_eager = true}, 0.3, 1);
}

TEST(the_waits_of_every_data_parallel_group_are_traced_to_the_slow_rank)
{
    for (int slow = 0; slow < 16; slow++) {
        struct play *play = memory_zeroed(1, sizeof *play);
        struct job job;
        int checked = 0;
        play_job(play, &job, (struct shape){2, 4, 2, .slow = slow, .is_one_file = true}, slow);
        vec_each (match, &job.matches) {
            const struct rank_group *group = &job.groups.at[match->group];
            /* In the first step, the pipeline has not yet been round once. */
            if (group->is_pair || group->members.at[1] - group->members.at[0] != 2 ||
                match->last_ns < play->players[group->members.at[0]].steps[1].span.end_ns)
                continue;
            ck_assert_msg((int)match->origin == slow,
                          "slow %d: traced to %u at %d ms in group of %u", slow, match->origin,
                          (int)(match->last_ns / 1000000), group->members.at[0]);
            checked++;
        }
        ck_assert_int_eq(checked, 2L * 4 * (STEPS - 1));
        job_free(&job);
        free(play);
    }
}
