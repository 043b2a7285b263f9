# make            gets the dependencies and builds build/sizediff
# make demo       also builds the fixture pair, explains why it grew, and says what could go
# make test       runs the tests
# make trials     judges the reports on generated pairs of builds: SEEDS="0-99 412"
# make savings-trials   does what `savings` says to generated programs, and runs them: SEEDS too
# make selection-trials  judges `selection` on generated builds, by running them; needs qemu-user
# make install    into PREFIX, below DESTDIR
# make package    writes build/sizediff-VERSION-PLATFORM.tar.gz
# make lint       the formatters and linters of the C++, Python and shell sources
# make fuzz       each of FUZZ_TARGETS, by default all, for FUZZ_SECONDS; needs Clang
# make bench      against Bloaty: BLOATY=path PAIRS="name old new ..."

# conda: an environment in .deps/, from conda-forge. system: what is installed, or apt installs.
DEPS ?= $(if $(shell command -v micromamba || command -v mamba || command -v conda),conda,system)
BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CMAKE_FLAGS ?=
FUZZ_SECONDS ?= 600
SEEDS ?= 0-99

ifeq ($(DEPS),conda)
tools = $(CURDIR)/.deps/bin/
route_flags = -G Ninja -DCMAKE_MAKE_PROGRAM="$(tools)ninja" -DCMAKE_PREFIX_PATH="$(CURDIR)/.deps"
else ifeq ($(DEPS),system)
route_flags = $(if $(shell command -v ninja),-G Ninja)
else
$(error DEPS is conda or system, not '$(DEPS)')
endif
cache_flags = $(if $(shell command -v ccache),-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
settings = $(route_flags) $(cache_flags) $(CMAKE_FLAGS)
build = "$(tools)cmake" --build $(BUILD) --parallel $(JOBS) --target

# With these ccache accepts precompiled headers, and serves clones in other folders.
export CCACHE_SLOPPINESS ?= pch_defines,time_macros,include_file_mtime,include_file_ctime
export CCACHE_BASEDIR ?= $(CURDIR)
MAKEFLAGS += --no-print-directory

.PHONY: all dependencies configure demo test trials savings-trials selection-trials install package lint fuzz bench clean

all: configure
	@$(build) sizediff

dependencies:
	@scripts/get-dependencies.sh $(DEPS)

# A build folder remembers where its libraries are, so other settings need a fresh one.
configure: dependencies
	@if [ "$$(cat $(BUILD)/settings 2>/dev/null)" != '$(settings)' ]; then \
	  "$(tools)cmake" --fresh -S . -B $(BUILD) --log-level=WARNING $(settings) && \
	  echo '$(settings)' >$(BUILD)/settings; \
	fi

demo: all
	@$(MAKE) -s -j$(JOBS) -C fixtures OUT="$(abspath $(BUILD))/demo"
	@cp fixtures/selected_operators.yaml $(BUILD)/demo
	cd $(BUILD)/demo && ../sizediff op_selective.elf dtype_selective.elf
	cd $(BUILD)/demo && ../sizediff savings op_selective.elf selected_operators.yaml

test: configure
	@$(build) sizediff tests
	@scripts/run-tests.sh $(BUILD) $(JOBS)

trials: all
	@tests/trials/trials.py $(BUILD)/sizediff $(BUILD)/trials $(SEEDS) --jobs $(JOBS)

savings-trials: all
	@tests/trials/savings.py $(BUILD)/sizediff $(BUILD)/savings-trials $(SEEDS) --jobs $(JOBS)

selection-trials: all
	@tests/trials/selection_trials.py $(BUILD)/sizediff $(BUILD)/selection-trials $(SEEDS) --jobs $(JOBS)

install: configure
	@$(build) sizediff sizediff_library reference
	@"$(tools)cmake" --install $(BUILD) --prefix "$(PREFIX)"

package: configure
	@$(build) tarball

lint: configure
	@scripts/lint.sh $(BUILD) $(JOBS)

fuzz:
	@$(MAKE) all BUILD=build-fuzz CMAKE_FLAGS="-DCMAKE_CXX_COMPILER=clang++ -DSIZEDIFF_FUZZ=ON"
	@"$(tools)cmake" --build build-fuzz --parallel $(JOBS) --target sizediff_fuzz
	fuzz/run build-fuzz $(FUZZ_SECONDS) $(FUZZ_TARGETS)

bench: all
	@$(MAKE) -s -j$(JOBS) -C fixtures OUT="$(abspath $(BUILD))/demo"
	@bench/against_peers.py $(BUILD)/sizediff "$(BLOATY)" \
	  fixture $(BUILD)/demo/op_selective.elf $(BUILD)/demo/dtype_selective.elf $(PAIRS)

clean:
	rm -rf build build-*
