#pragma once

#define NSYSCOPE_VERSION "0.1.0"
