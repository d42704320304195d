/*
 * Answers a question by running commands: those that fit its words, or those that a model asks
 * for. It has no analysis of its own. nsyscope-ask(7) has the rules.
 */
#pragma once

#include "request/request.h"

/*
 * Its rows are the evidence, and each has a `command`. Its fields are `question`, `answer`,
 * `answered`, `model`, `flagged` and `follows`, and its page is all of that for people. With a
 * model it may wait for minutes, until the request's progress is cancelled.
 */
extern const struct command ask_command;
