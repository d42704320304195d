# make              build/nsyscope
# make deps         install the packages that building, testing and linting need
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
PKG_CONFIG ?= pkg-config
BUILD ?= build

PACKAGES = ncursesw sqlite3 jansson libpcre2-8 libxxhash libzstd libdw libevent zlib yajl
NANOPB ?= $(firstword $(foreach name,nanopb_generator.py nanopb_generator,$(shell command -v $(name))))
# Expanded when a recipe runs, so that `make deps` can come first on the same command line.
package_flags = $(filter-out -D%,$(shell $(PKG_CONFIG) --cflags $(1) 2>/dev/null))
package_libs = $(shell $(PKG_CONFIG) $(if $(filter -static,$(LDFLAGS)),--static) --libs $(1) 2>/dev/null)
LANGUAGE = -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -pthread -Iinclude \
	-isystem $(BUILD)/proto -iquote src/ncu \
	$(call package_flags,$(PACKAGES))
WARNINGS = -Wall -Wextra
# Reading an export is a few hundred million calls into SQLite.
TUNING = -fno-plt
# YAJL's static library has a name of its own.
LIBS = $(patsubst -lyajl,-lyajl$(if $(filter -static,$(LDFLAGS)),_s),$(call package_libs,$(PACKAGES))) -lprotobuf-nanopb -lunistring -lm -pthread

SOURCES := $(sort $(wildcard src/*.c src/*/*.c))
KEYMAPS := $(sort $(wildcard keymaps/*))
PAGE := $(sort $(filter-out %.c %.ts,$(wildcard src/page/*)))
COMPLETIONS := $(sort $(wildcard src/cli/completion/*))
MANUALS := $(sort $(wildcard man/*.[157]))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(addprefix $(BUILD)/,embedded.o page.o completion.o layout.o report.pb.o)

ifeq ($(filter -j%,$(MAKEFLAGS))$(filter-out 0,$(MAKELEVEL))$(filter clean,$(MAKECMDGOALS)),)
MAKEFLAGS += -j$(shell nproc 2>/dev/null || echo 1)
endif
MAKEFLAGS += --no-print-directory
AFTER_DEPS := $(filter deps,$(MAKECMDGOALS))

.PHONY: all deps libraries demo static dist install install-data uninstall clean
.DELETE_ON_ERROR:

all: $(BUILD)/nsyscope

deps:
	@sh src/tools/deps.sh

libraries: | $(AFTER_DEPS)
	@$(PKG_CONFIG) --exists $(PACKAGES) 2>/dev/null && [ -n "$(NANOPB)" ] || \
		{ echo "Libraries are missing ($(PACKAGES) nanopb): run make deps" >&2; exit 1; }

$(BUILD)/nsyscope: $(OBJECTS)
	@echo "  link  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS) $(LDLIBS)

# The linker warns of name lookups and dlopen() in the libraries, which the program never reaches.
$(BUILD)/nsyscope-static: override LDFLAGS += -static
$(BUILD)/nsyscope-static: $(OBJECTS)
	@echo "  link  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -s -Wl,--gc-sections -o $@ $^ $(LIBS) $(LDLIBS) 2>$@.log || \
		{ cat $@.log >&2; exit 1; }

static: $(BUILD)/nsyscope-static

dist: $(BUILD)/nsyscope-static
	@MAKE='$(MAKE)' sh src/tools/dist.sh $(BUILD) "$$($(CC) -dumpmachine)"

COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(TUNING) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/%.o: %.c Makefile | libraries
	@mkdir -p $(@D)
	@echo "  cc    $<"
	@$(COMPILE)

$(BUILD)/embedded.c: src/tools/embed_terminal.sh src/tui/fallback.ti $(KEYMAPS) src/tools/embed.sh | libraries
	@mkdir -p $(@D)
	@sh $(filter-out src/tools/embed.sh,$^) >$@

$(BUILD)/page.c: src/tools/embed.sh $(PAGE)
	@mkdir -p $(@D)
	@sh $< page_files $(PAGE) >$@

$(BUILD)/completion.c: src/tools/embed.sh $(COMPLETIONS)
	@mkdir -p $(@D)
	@sh $< completion_scripts $(COMPLETIONS) >$@

$(addprefix $(BUILD)/,embedded.o page.o completion.o layout.o): %.o: %.c | libraries
	@$(COMPILE)

PROTO = $(BUILD)/proto/report.pb.h

$(PROTO): src/ncu/report.proto src/ncu/report.options | libraries
	@mkdir -p $(@D)
	@$(NANOPB) -q -I src/ncu -f src/ncu/report.options -D $(@D) report.proto

$(filter $(BUILD)/src/ncu/%,$(OBJECTS)): $(PROTO)

$(BUILD)/report.pb.o: $(PROTO) src/ncu/wire.h
	@$(CC) $(LANGUAGE) $(CPPFLAGS) $(CFLAGS) -c -o $@ $(PROTO:.h=.c)

# What is cached is used only by a program that was built from the same code for making it.
code_of = $(sort $(wildcard $(foreach m,$(1),include/$(m)/*.h src/$(m)/*.[ch])))
INDEX_CODE := $(call code_of,base trace cache nsys kineto input)
MEMO_CODE := $(INDEX_CODE) $(call code_of,steps analysis job graph diagnose request) src/tui/summary.c
$(BUILD)/layout.c: $(MEMO_CODE)
	@mkdir -p $(@D)
	@echo "const char profile_layout_id[] = \"$$(cat $(INDEX_CODE) | cksum) $$($(CC) -dumpmachine)\";" >$@
	@echo "const char memo_code_id[] = \"$$(cat $^ | cksum) $$($(CC) -dumpmachine)\";" >>$@

demo: $(BUILD)/nsyscope
	@$(BUILD)/nsyscope demo

BASH_COMPLETION = $(DESTDIR)$(PREFIX)/share/bash-completion/completions/nsyscope
FISH_COMPLETION = $(DESTDIR)$(PREFIX)/share/fish/vendor_completions.d/nsyscope.fish
ZSH_COMPLETION = $(DESTDIR)$(PREFIX)/share/zsh/site-functions/_nsyscope

install: $(BUILD)/nsyscope install-data
	install -D -m 755 $< "$(DESTDIR)$(BINDIR)/nsyscope"

install-data:
	for page in $(MANUALS); do \
		install -D -m 644 $$page "$(DESTDIR)$(MANDIR)/man$${page##*.}/$${page##*/}" || exit; done
	install -D -m 644 -t "$(DESTDIR)$(DATADIR)/keymaps" $(KEYMAPS)
	install -D -m 644 src/cli/completion/bash "$(BASH_COMPLETION)"
	install -D -m 644 src/cli/completion/fish "$(FISH_COMPLETION)"
	install -D -m 644 src/cli/completion/zsh "$(ZSH_COMPLETION)"

uninstall:
	rm -f "$(DESTDIR)$(BINDIR)/nsyscope" $(KEYMAPS:%="$(DESTDIR)$(DATADIR)/%") \
		"$(BASH_COMPLETION)" "$(FISH_COMPLETION)" "$(ZSH_COMPLETION)"
	for page in $(MANUALS); do rm -f "$(DESTDIR)$(MANDIR)/man$${page##*.}/$${page##*/}"; done

clean:
	rm -rf $(BUILD)

include tests/checks.mk
-include $(OBJECTS:.o=.d)
