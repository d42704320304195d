/* The links from a kernel on the timeline to its launch in a report, and to the last rank. */
#pragma once

#include "viewer.h"

enum kernel_page { PAGE_SUMMARY, PAGE_DETAILS, PAGE_ROOFLINE, PAGE_SOURCE, PAGE_METRICS, PAGES };

/* `loose` says how the launch differs from the kernel that led to it, or is NULL. */
void kernels_open(struct viewer *viewer, uint32_t launch, enum kernel_page page, const char *loose);

/* Goes from a collective to the rank that it waited for. False where there is no such link. */
bool ranks_follow_link(struct viewer *viewer);

/* Opens the selected kernel's report; or copies the command that would make one. */
void links_open_report(struct viewer *viewer);

/* These two say what a report has about a kernel. */
void links_add_detail(const struct viewer *viewer, vec_details *details, struct event event);
void links_add_to_caption(const struct viewer *viewer, struct caption *caption);

/* The selected kernel's launch in the reports, or NONE. */
uint32_t links_launch(const struct viewer *viewer);
