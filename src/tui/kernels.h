/* The pages of Nsight Compute reports, which take the timeline's place while they are open. */
#pragma once

#include "viewer.h"

enum kernel_page { PAGE_SUMMARY, PAGE_DETAILS, PAGE_ROOFLINE, PAGE_SOURCE, PAGE_METRICS, PAGES };

extern const char *const page_names[PAGES];

struct kernel_view {
    enum kernel_page page;
    uint32_t launch; /* these two may be NONE */
    uint32_t baseline;
    char *filters[PAGES]; /* each may be NULL */
    char *before_prompt;
    bool by_address;
    const char *loose; /* how the launch differs from the kernel that led here; or NULL */

    bool is_stale; /* what follows is made again before it is used */
    struct table_view table;
    vec_ncu_details details;
    int top; /* of the details page */
};

static inline struct ncu_launch *kernels_launch(const struct viewer *viewer, uint32_t number)
{
    return number == NONE ? NULL : viewer->launches->launches.at[number];
}

static inline bool page_is_table(enum kernel_page page)
{
    return page != PAGE_DETAILS && page != PAGE_ROOFLINE;
}
