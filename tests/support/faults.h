/*
 * Trouble at a chosen write of this process. The runner is linked with --wrap for each call that
 * changes the disk, and those calls are counted from 1.
 */
#pragma once

#include <stdbool.h>

enum fault {
    FAULT_ONCE,      /* that call fails */
    FAULT_DISK_FULL, /* so do all later ones, but for those that free something */
    FAULT_KILL,      /* the process gets SIGKILL in its place */
};

/* Check writes to a file for each assertion, so make none until faults_end(). */
void faults_begin(enum fault fault, int call);

/* Whether there were that many calls. */
bool faults_end(void);
