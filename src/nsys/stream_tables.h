/* The tables that say which stream and which CUDA event a call was about. */
#pragma once

#define RECORD_TABLE "CUPTI_ACTIVITY_KIND_CUDA_EVENT"
#define WAIT_TABLE "CUPTI_ACTIVITY_KIND_SYNCHRONIZATION"
