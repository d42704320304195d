/* Finding work in streams by when it was launched and when it ran, for holds.h. */
#pragma once

#include "holds.h"

/* One question: what held an event of that process, which went on at `release_ns`. */
struct hold_search {
    struct holds *holds;
    const struct profile *profile;
    uint32_t process;
    uint32_t gpu; /* that the event is about; or NONE */
    int64_t release_ns;
    enum edge_kind kind; /* of the holds that are found */
};

struct stream_list {
    const struct stream *at[64];
    size_t count;
};

/* The process's busiest streams on the search's GPU; and then, if asked, on its other GPUs. */
void hold_search_streams(const struct hold_search *search, bool on_all_gpus,
                         struct stream_list *list);

/* Adds work that the profile says was waited for, unless that ends too late. */
void hold_search_add(const struct hold_search *search, struct event work, struct event call);

/* Adds the same as an inference. Work that ends too late is passed over. */
void hold_search_infer(const struct hold_search *search, struct event work, struct event call);

/* The last work that was put into a stream before `launched_ns`; or no event. */
struct event hold_search_tail(const struct hold_search *search, const struct stream *stream,
                              int64_t launched_ns);

/* Of the work launched before then in any stream but `except`, the last to end by the release. */
struct event hold_search_latest(const struct hold_search *search, int64_t launched_ns,
                                const struct stream *except);

/* Adds what the stream with that number was told to wait for during `told`. */
void hold_search_waits(const struct hold_search *search, uint32_t stream, struct span told);

/* Adds all that a stream had before it when `call` was made: its work, and its waits since. */
void hold_search_stream(const struct hold_search *search, uint32_t stream, struct event call);

/* Where the event went on long after `ready_ns`, and just as other work ended, infers that hold. */
void hold_search_coincidence(const struct hold_search *search, int64_t ready_ns, int64_t near_ns);
