/* The part of a digest that lists a GPU's communication. */
#pragma once

#include <xxhash.h>

#include "job/digest.h"

static inline uint32_t signature_of(const char *name)
{
    return (uint32_t)XXH3_64bits(name, strlen(name));
}

/* Adds a thread's calls that touch `window`, in no order. */
void digest_add_mpi_calls(vec_calls *calls, const struct profile *profile,
                          const struct thread *thread, struct span window);

/*
 * A GPU's calls that touch `window`, which is on the profile's clock, by their ends. With
 * `kernels_only` it reads no ranges and no MPI calls.
 */
vec_calls digest_list_calls(const struct profile *profile, uint32_t gpu, struct span window,
                            bool kernels_only);
