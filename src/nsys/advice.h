/* How to record what an export lacks. */
#pragma once

#include "trace/format.h"

/* It names only options that the nsys which made the profile has. */
const struct recording_advice *nsys_advice_for(const struct profile *profile);
