# make              build/nsyscope
# make deps         get what building and testing need: the system's packages, or without root conda-forge's
#                   FROM=system or FROM=conda chooses, and TOOLCHAIN=FOLDER says where conda's go
# make demo         open the viewer on a simulated training run
# make test         all tests, under AddressSanitizer and UBSan
# make lint         formatting, clang-tidy, strict warnings, layers and manual pages
# make bench        speed and memory beside their yardsticks; see tests/bench/README.md
# make install      under PREFIX, and DESTDIR
# make static       build/nsyscope-static, which needs nothing of the machine that it runs on
# make dist         that with its manual and licences, and the source, as archives in build/
# src/README.md lists the other checks.

PREFIX ?= /usr/local
# Not every shell expands the ~ in PREFIX=~/.local.
override PREFIX := $(patsubst ~/%,$(HOME)/%,$(PREFIX))
BINDIR ?= $(PREFIX)/bin
MANDIR ?= $(PREFIX)/share/man
DATADIR ?= $(PREFIX)/share/nsyscope
CFLAGS ?= -O2 -g
BUILD ?= build
# These two come from the command line or from `make deps`, and never from the environment.
FROM :=
TOOLCHAIN :=

ifeq ($(filter -j%,$(MAKEFLAGS))$(filter-out 0,$(MAKELEVEL))$(filter clean,$(MAKECMDGOALS)),)
# A login node has many cores, and many users.
MAKEFLAGS += -j$(shell cores=$$(nproc 2>/dev/null || echo 1); echo $$((cores < 16 ? cores : 16)))
endif
MAKEFLAGS += --no-print-directory --no-builtin-rules

ifneq ($(filter deps,$(MAKECMDGOALS)),)
# This decides on the compiler, so the other goals go to a make that starts afterwards.
AFTER_DEPS := $(filter-out deps,$(MAKECMDGOALS))
-include $(BUILD)/toolchain.mk
ifeq ($(origin TOOLCHAIN),command line)
FROM :=
endif
.PHONY: $(MAKECMDGOALS)
deps:
	@FROM='$(FROM)' TOOLCHAIN='$(TOOLCHAIN:~/%=$(HOME)/%)' sh src/tools/deps.sh $(BUILD)/toolchain.mk
	@$(if $(AFTER_DEPS),$(MAKE) $(AFTER_DEPS))
$(AFTER_DEPS): deps
	@:
else
include src/tools/build.mk
include tests/checks.mk
endif
