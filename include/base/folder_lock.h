/*
 * Lets one process at a time change the files of a folder, also across the hosts of NFS and Lustre,
 * where flock() may be missing or may hold on one host only.
 *
 * The lock is the folder `.lock`, with one uniquely named folder of its holder inside. It is taken
 * by a rename, which fails while another holder's folder is there. A holder that does not let go,
 * because it was killed or stopped, has its folder removed by the next who waits. That is safe
 * without trusting any clock: a holder moves each file in and out through its own folder, so its
 * changes fail once that is gone. Readers take no lock.
 */
#pragma once

#include "base/error.h"

enum { LOCK_PATIENCE_MS = 5000 }; /* with one holder */

struct folder_lock {
    char *own; /* the holder's folder; NULL while the lock is not held */
};

bool folder_lock_take(struct folder_lock *lock, const char *folder, struct error *error);

/* Does nothing where the lock is not held. Keeps errno. */
void folder_lock_release(struct folder_lock *lock);

/* The file appears whole or not at all. If `is_exclusive`, fails with errno EEXIST where it is. */
bool folder_lock_write(const struct folder_lock *lock, const char *path, const char *content,
                       bool is_exclusive, struct error *error);
bool folder_lock_remove(const struct folder_lock *lock, const char *path, struct error *error);
