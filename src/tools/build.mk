# The program, and installing it. Included by the Makefile.

include src/tools/toolchain.mk

PACKAGES := $(shell sh src/tools/packages.sh module link)
package_flags = $(filter-out -D%,$(shell $(PKG_CONFIG) --cflags $(1) 2>/dev/null))
package_libs = $(shell $(PKG_CONFIG) $(if $(filter -static,$(LDFLAGS)),--static) --libs $(1) 2>/dev/null)
LANGUAGE := -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -pthread -Iinclude -isystem $(BUILD)/proto \
	$(TOOLCHAIN_CPPFLAGS) $(call package_flags,$(PACKAGES))
# gcc 8 takes a compound literal in a designated initialiser for a missing field.
WARNINGS = -Wall -Wextra -Wno-missing-field-initializers
# Reading an export is a few hundred million calls into SQLite.
TUNING = -fno-plt
# YAJL's static library has a name of its own.
LIBS = $(TOOLCHAIN_LDFLAGS) $(patsubst -lyajl,-lyajl$(if $(filter -static,$(LDFLAGS)),_s),$(call package_libs,$(PACKAGES))) \
	-lunistring -lm -pthread

SOURCES := $(sort $(wildcard src/*.c src/*/*.c))
KEYMAPS := $(sort $(wildcard keymaps/*))
PAGE := $(sort $(filter-out %.c %.ts,$(wildcard src/page/*)))
COMPLETIONS := $(sort $(wildcard src/cli/completion/*))
MANUALS := $(sort $(wildcard man/*.[157]))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(addprefix $(BUILD)/,embedded.o page.o completion.o layout.o report.pb-c.o)

.PHONY: all probe demo static dist install install-data uninstall clean
.DELETE_ON_ERROR:

all: $(BUILD)/nsyscope

PROBE = CC='$(CC)' CPPFLAGS='$(LANGUAGE) $(PROBED_CPPFLAGS) $(CFLAGS)' LDFLAGS='$(LDFLAGS)' LIBS='$(LIBS)' \
	PKG_CONFIG='$(PKG_CONFIG)' PROTOC='$(PROTOC)' SANITIZERS='$(SANITIZE) $(QUICK_START)' sh src/tools/probe.sh
PROBED_CPPFLAGS := $(CPPFLAGS)

probe:
	@$(PROBE) $(FOR)

# All that is compiled depends on this, and so is made anew for another toolchain.
CAN_BUILD = $(BUILD)/probe.ok

$(CAN_BUILD): Makefile $(addprefix src/tools/,build.mk toolchain.mk packages.txt) $(wildcard $(TOOLCHAIN_RECORD))
	@lacking=$$($(PROBE)) || { printf '%s\n' 'nsyscope cannot be built yet. It lacks:' "$$lacking" \
		'Run make deps. With micromamba or conda on PATH, that needs no root.' >&2; exit 1; }
	@mkdir -p $(@D)
	@touch $@

$(BUILD)/nsyscope: $(OBJECTS)
	@echo "  link  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS) $(LDLIBS)

# The linker warns of name lookups and dlopen() in the libraries, which the program never reaches.
$(BUILD)/nsyscope-static: override LDFLAGS += -static
$(BUILD)/nsyscope-static: $(OBJECTS)
	@echo "  link  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -s -Wl,--gc-sections -o $@ $^ $(LIBS) $(LDLIBS) 2>$@.log || \
		{ cat $@.log >&2; exit 1; }

ifneq ($(and $(TOOLCHAIN),$(filter static dist,$(MAKECMDGOALS))),)
$(error conda-forge has no static libraries; make static and make dist need those of Debian or Ubuntu)
endif

static: $(BUILD)/nsyscope-static

dist: $(BUILD)/nsyscope-static
	@MAKE='$(MAKE)' sh src/tools/dist.sh $(BUILD) "$$($(CC) -dumpmachine)"

COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(TUNING) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/%.o: %.c $(CAN_BUILD)
	@mkdir -p $(@D)
	@echo "  cc    $<"
	@$(COMPILE)

$(BUILD)/embedded.c: src/tools/embed_terminal.sh src/tui/fallback.ti $(KEYMAPS) src/tools/embed.sh | $(CAN_BUILD)
	@mkdir -p $(@D)
	@sh $(filter-out src/tools/embed.sh,$^) >$@

$(BUILD)/page.c: src/tools/embed.sh $(PAGE)
	@mkdir -p $(@D)
	@sh $< page_files $(PAGE) >$@

$(BUILD)/completion.c: src/tools/embed.sh $(COMPLETIONS)
	@mkdir -p $(@D)
	@sh $< completion_scripts $(COMPLETIONS) >$@

$(addprefix $(BUILD)/,embedded.o page.o completion.o layout.o): %.o: %.c $(CAN_BUILD)
	@$(COMPILE)

PROTO = $(BUILD)/proto/report.pb-c.h

$(PROTO): src/ncu/report.proto $(CAN_BUILD)
	@mkdir -p $(@D)
	@$(PROTOC) -I src/ncu --c_out=$(@D) report.proto

$(filter $(BUILD)/src/ncu/%,$(OBJECTS)): $(PROTO)

$(BUILD)/report.pb-c.o: $(PROTO)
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

# What `make deps` has chosen stays.
clean:
	@[ ! -d $(BUILD) ] || find $(BUILD)/ -mindepth 1 -maxdepth 1 ! -name toolchain.mk -exec rm -rf {} +

-include $(OBJECTS:.o=.d)
