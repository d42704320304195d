/* What this process may use. Login nodes are shared, so that is often less than the machine has. */
#pragma once

#include <stdint.h>

/* How many threads it may keep busy, by its CPU affinity and its cgroup's quota. */
int machine_threads(void);

/* How many more bytes it may fill, by free memory, its cgroup and its ulimit. */
int64_t machine_memory(void);

/* Why it may not sample its own threads, as a clause to be freed; NULL where it may. */
char *machine_sampling_obstacle(void);

/* What the cgroups that `membership` names allow, under `root`. INT64_MAX for no limit. */
int64_t cgroup_cpus(const char *membership, const char *root);
int64_t cgroup_memory(const char *membership, const char *root);
