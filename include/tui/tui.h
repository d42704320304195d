/* The terminal front end. */
#pragma once

#include "request/request.h"

extern const struct command view_command;
extern const struct command render_command;
extern const struct command page_act_command;
extern const struct command demo_command;
