/* Knowing a capture again after it was exported anew, or after a tool added to its export. */
#pragma once

#include "base/identity.h"

/*
 * A hash of the capture's start and length, and of the number and some times of its events. It
 * costs about a hundred lookups. Sessions store it, so the way that it is computed never changes.
 * False for a file that is not a readable export.
 */
bool nsys_identify_capture(const char *path, char id[ID_TEXT_SIZE]);
