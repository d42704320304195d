/*
 * What must not outlive the program where it is ended in the middle of its work: temporary files
 * and folders, and other programs. Any thread may call these. A draft needs no entry.
 */
#pragma once

#include <sys/types.h>

void leftovers_add_path(const char *path);

/* Removes the file or folder, if it is still there, and its entry. */
void leftovers_remove_path(const char *path);

void leftovers_add_group(pid_t process_group);
void leftovers_drop_group(pid_t process_group);

/* Kills and removes them all, and every open draft. The caller then ends the program. */
void leftovers_clear(void);
