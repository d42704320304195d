/* The browser's server. nsyscope-web(7) describes it. */
#pragma once

#include "request/command.h"

extern const struct command serve_command;
