# Tests, linters and screenshots. Included by the Makefile.

.PHONY: test test-nsys test-threads test-web test-release test-conda test-aarch64 run-tests run-web-tests bench lint lint-format lint-layers lint-docs \
	lint-web linters format screenshots fuzz fuzzer coverage

TEST_PACKAGES := $(shell sh src/tools/packages.sh module test)
TEST_SOURCES := $(sort $(filter-out tests/bench/% tests/fuzz/%,$(wildcard tests/*.c tests/*/*.c)))
TEST_OBJECTS := $(TEST_SOURCES:%.c=$(BUILD)/%.o)
# Tests may reach the headers that a module keeps to itself, as "MODULE/NAME.h".
TEST_LANGUAGE := -Itests -Isrc $(call package_flags,$(TEST_PACKAGES))
SANITIZE = -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
# The tests start the program thousands of times, and relocating it would be a third of each start.
QUICK_START = -no-pie $(if $(findstring clang,$(CC)),,-static-libasan -static-libubsan)
SANITIZED = BUILD=$(BUILD)/asan CFLAGS='-O1 -g -fno-omit-frame-pointer $(SANITIZE)' LDFLAGS='$(QUICK_START)'
# The calls that tests/support/faults.c can make fail.
WRAPPED = fflush fsync link mkdir open64 rename renameat2 unlink
WEB_MODULES = tests/web/node_modules

$(TEST_OBJECTS): CPPFLAGS += $(TEST_LANGUAGE)

$(BUILD)/run-tests: $(TEST_OBJECTS) $(filter-out $(BUILD)/src/main.o,$(OBJECTS))
	@echo "  link  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $(WRAPPED:%=-Wl,--wrap=%) -o $@ $^ $(LIBS) \
		$(call package_libs,$(TEST_PACKAGES)) -lutil

# `make test ONLY="a b"` runs the tests whose file or name contains one of those words.
run-tests: $(BUILD)/run-tests $(BUILD)/nsyscope
	@NSYSCOPE_PROGRAM=$(abspath $(BUILD)/nsyscope) NSYSCOPE_SOURCE=$(CURDIR) $(LAUNCHER) $< $(ONLY)

# By default ASan holds back 256 MB of freed memory, and touching fresh pages instead is slow.
test:
	@lacking=$$($(PROBE) test) || { printf '%s\n' 'The tests lack:' "$$lacking" 'Run make deps.' >&2; exit 1; }
	@$(MAKE) $(SANITIZED) LAUNCHER='ASAN_OPTIONS=quarantine_size_mb=16' run-tests

test-nsys:
	@$(MAKE) $(SANITIZED) $(BUILD)/asan/run-tests $(BUILD)/asan/nsyscope
	@sh tests/real_nsys.sh $(BUILD)

# The tests of what runs on several threads.
test-threads:
	@$(MAKE) BUILD=$(BUILD)/tsan CFLAGS='-O1 -g -fsanitize=thread' ONLY=threads_test \
		LAUNCHER='TSAN_OPTIONS=halt_on_error=1 $(shell setarch -R true 2>/dev/null && echo setarch -R)' run-tests

# What `make dist` packs, where users will put it.
test-release: dist $(BUILD)/nsyscope
	@sh src/tools/apt.sh zsh fish tmux git
	@MAKE='$(MAKE)' bash tests/release.sh $(BUILD)

test-conda:
	@bash tests/conda.sh

test-aarch64:
	@sh src/tools/apt.sh gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
	@MAKE='$(MAKE)' sh tests/aarch64.sh $(BUILD) $(ONLY)

coverage: $(WEB_MODULES)/.package-lock.json
	@sh src/tools/apt.sh gcovr chromium firefox
	@find $(BUILD) -name '*.gcda' -delete 2>/dev/null || true
	@$(MAKE) -j1 BUILD=$(BUILD)/coverage CFLAGS='-O0 --coverage -fprofile-update=atomic' run-tests run-web-tests
	@gcovr -r . -f src -f include -j 2 --gcov-ignore-parse-errors --sort-uncovered --txt - \
		--html-details $(BUILD)/coverage/index.html $(BUILD)/coverage
	@echo "Each line is in $(BUILD)/coverage/index.html"

$(WEB_MODULES)/.package-lock.json: tests/web/package-lock.json
	@sh src/tools/apt.sh npm
	@cd tests/web && npm ci --no-audit --no-fund --ignore-scripts

# The page in headless Chromium and Firefox, and MCP under its official client.
test-web:
	@sh src/tools/apt.sh chromium firefox fonts-dejavu-core
	@$(MAKE) $(SANITIZED) run-web-tests

run-web-tests: $(BUILD)/nsyscope $(WEB_MODULES)/.package-lock.json
	@NSYSCOPE_PROGRAM=$(abspath $<) node --test --test-concurrency=1 $(wildcard tests/web/*.test.js)
	@NSYSCOPE_PROGRAM=$(abspath $<) NSYSCOPE_BROWSER=firefox node --test --test-concurrency=1 \
		$(addprefix tests/web/,export.test.js page.test.js tour.test.js)

BENCH_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(sort $(wildcard tests/bench/*.c)))
EVENTS ?= 13000000
REPEATS ?= 5

$(BENCH_OBJECTS): CPPFLAGS += -Isrc

$(BUILD)/run-bench: $(BENCH_OBJECTS) $(filter-out $(BUILD)/src/main.o,$(OBJECTS))
	@echo "  link  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS) -lutil

bench: $(BUILD)/run-bench $(BUILD)/nsyscope
	@$< $(BUILD)/nsyscope $(BUILD)/bench $(EVENTS) $(REPEATS) $(if $(FILE),"$(FILE)" $(if $(SMALL),"$(SMALL)"))

FUZZ_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(sort $(wildcard tests/fuzz/*.c)))
FUZZ_TARGETS = export pages payload trace ncu session mcp digest cache keymap expression duration
FUZZ_SECONDS ?= 600

$(FUZZ_OBJECTS): CPPFLAGS += -Isrc -Itests

$(BUILD)/run-fuzz: $(FUZZ_OBJECTS) $(filter-out $(BUILD)/src/main.o,$(OBJECTS))
	@echo "  link  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -fsanitize=fuzzer -Wl,--wrap=XXH3_64bits -o $@ $^ $(LIBS)

fuzzer: $(BUILD)/nsyscope
	@sh src/tools/apt.sh clang libclang-rt-dev llvm zstd
	@$(MAKE) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='-O1 -g -fsanitize=fuzzer-no-link $(firstword $(SANITIZE))' $(BUILD)/fuzz/run-fuzz

fuzz: $(FUZZ_TARGETS:%=fuzz-%)

fuzz-%: fuzzer
	@sh tests/fuzz/run.sh $(BUILD) $* $(FUZZ_SECONDS) $(INPUT)

STRICT = -Werror -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla \
	-Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings -Wcast-qual -Wno-overlength-strings
LINTED := $(sort $(SOURCES) $(wildcard tests/*.c tests/*/*.c))
HEADERS := $(sort $(wildcard include/*/*.h src/*/*.h tests/*.h tests/*/*.h))
SCRIPTS := .ci/run src/cli/completion/bash $(wildcard src/*/*.sh tests/*.sh tests/*/*.sh screenshots/*.sh)

$(BUILD)/tidy/%.ok: %.c $(HEADERS) .clang-tidy | $(PROTO) linters
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(LANGUAGE) $(if $(filter tests/%,$<),$(TEST_LANGUAGE)) >$@.log 2>&1 || \
		{ cat $@.log; exit 1; }
	@touch $@

lint: lint-format lint-layers lint-docs lint-web $(LINTED:%.c=$(BUILD)/tidy/%.ok)
	@$(MAKE) BUILD=$(BUILD)/strict WARNINGS='$(STRICT)' all >/dev/null
	@echo "lint: clean"

linters:
	@sh src/tools/apt.sh clang-format clang-tidy mandoc shellcheck

lint-format: linters
	@clang-format --dry-run -Werror $(LINTED) $(HEADERS)
	@shellcheck $(SCRIPTS)

lint-layers:
	@sh tests/layers.sh

lint-docs: linters
	@mandoc -T lint -W warning $(MANUALS)

lint-web: $(WEB_MODULES)/.package-lock.json
	@$(WEB_MODULES)/.bin/eslint -c tests/web/eslint.config.js src/page $(wildcard tests/web/*.js)
	@$(WEB_MODULES)/.bin/tsc -p tests/web

format: linters
	clang-format -i $(LINTED) $(HEADERS)

screenshots: $(BUILD)/nsyscope $(WEB_MODULES)/.package-lock.json
	@sh src/tools/apt.sh xvfb xterm imagemagick fonts-dejavu-core tmux chromium
	@sh screenshots/make.sh $<

-include $(TEST_OBJECTS:.o=.d) $(BENCH_OBJECTS:.o=.d) $(FUZZ_OBJECTS:.o=.d)
