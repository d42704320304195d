/* The eventType of a row of NVTX_EVENTS. */
#pragma once

/* The types from 64 to 71 are the same things, imported from an NVTXT file. */
enum nvtx_type {
    TYPE_CATEGORY = 33,
    TYPE_MARK = 34,
    TYPE_THREAD_NAME = 39,
    TYPE_PUSH_POP = 59,
    TYPE_START_END = 60,
    TYPE_TEXT_CATEGORY = 64,
    TYPE_TEXT_MARK = 65,
    TYPE_TEXT_PUSH_POP = 70,
    TYPE_TEXT_START_END = 71,
    TYPE_DOMAIN = 75,
};
