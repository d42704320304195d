# Which compiler and libraries a build uses: the system's, or those that `make deps` took from
# conda-forge into the folder TOOLCHAIN. Included by the Makefile.

# Builds in folders below this one keep to the same choice.
export TOOLCHAIN_RECORD ?= $(BUILD)/toolchain.mk
-include $(TOOLCHAIN_RECORD)
override TOOLCHAIN := $(abspath $(TOOLCHAIN:~/%=$(HOME)/%))

ifeq ($(TOOLCHAIN),)
PKG_CONFIG ?= pkg-config
PROTOC ?= protoc
else
# A cluster's modules and an active conda environment set these for another compiler and its libraries.
unexport CPATH C_INCLUDE_PATH LIBRARY_PATH LD_LIBRARY_PATH LD_RUN_PATH
$(foreach name,CPPFLAGS LDFLAGS LDLIBS,$(if $(filter environment,$(origin $(name))),$(eval $(name) :=)))
CFLAGS := -O2 -g
export PATH := $(TOOLCHAIN)/bin:$(PATH)
CC := $(TOOLCHAIN)/bin/$(shell uname -m)-conda-linux-gnu-gcc
export AS := $(CC:%gcc=%as)
PKG_CONFIG := env PKG_CONFIG_PATH= PKG_CONFIG_LIBDIR=$(TOOLCHAIN)/lib/pkgconfig:$(TOOLCHAIN)/share/pkgconfig \
	$(TOOLCHAIN)/bin/pkg-config.bin
PROTOC := $(TOOLCHAIN)/bin/protoc
TOOLCHAIN_CPPFLAGS := -isystem $(TOOLCHAIN)/include
# The older kind of run path comes before LD_LIBRARY_PATH.
TOOLCHAIN_LDFLAGS := -L$(TOOLCHAIN)/lib -Wl,--disable-new-dtags,-rpath,$(TOOLCHAIN)/lib
endif
