/* What the viewer keeps of the dependency graph. Tasks make both parts, for the time in sight. */
#pragma once

#include "graph/path_cover.h"
#include "graph/slack.h"
#include "viewer.h"

/* A zeroed one has asked for nothing. */
struct critical {
    struct path_cover path;
    struct slacks slacks;
    struct span path_asked; /* of the last task of each */
    struct span slacks_asked;
};

void critical_free(struct critical *critical);

/* Where the path is to be lit, gives the view one, and starts a task if that lacks the window. */
void critical_ask_path(struct viewer *viewer);

/* The same for the slack of an event, which may be no event. */
void critical_ask_slack(struct viewer *viewer, struct event event);
