#pragma once

#define NSYSCOPE_VERSION "0.2.0"
