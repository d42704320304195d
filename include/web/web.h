/* The browser's server. nsyscope-web(7) describes it. */
#pragma once

#include "request/request.h"

extern const struct command serve_command;
