PREFIX ?= $(HOME)/.local
CARGO ?= cargo
TARGET := $(or $(CARGO_TARGET_DIR),target)
BINARY ?= $(TARGET)/release/tracelane

# Paths reach the recipes through the environment, so that spaces and quotes in them do no harm.
# A shell leaves the ~ in PREFIX=~/x alone, so it is expanded here.
home = $(if $(filter ~/%,$(firstword $1)),$(HOME)$(subst ^~,,^$1),$1)
export TRACELANE_PREFIX := $(call home,$(PREFIX))
export TRACELANE_ROOT := $(DESTDIR)$(TRACELANE_PREFIX)
export TRACELANE_INPUT := $(or $(call home,$(ARCHIVE)),--example)
# A staged install leaves the caches to the package manager.
DESKTOP_OPTIONS = --folder "$$TRACELANE_ROOT/share" $(if $(DESTDIR),--staged)

.PHONY: build mpi run test test-otf2-3.2 lint fuzz bench install install-built uninstall dist screenshots

build:
	@scripts/install-packages build
	$(CARGO) build --release --locked

mpi:
	@scripts/install-packages mpi
	$(CARGO) build --release --locked --no-default-features --features mpi --bin tracelane-mpi

run: build
	@scripts/install-packages run
	@if [ -n "$$DISPLAY$$WAYLAND_DISPLAY" ] || [ "$$(uname)" = Darwin ]; then \
		"$(BINARY)" "$$TRACELANE_INPUT"; \
	else \
		"$(BINARY)" info "$$TRACELANE_INPUT" && printf '\nFindings\n' && "$(BINARY)" findings "$$TRACELANE_INPUT" && \
		"$(BINARY)" render "$$TRACELANE_INPUT" -o "$(TARGET)/timeline.png" && \
		printf '\nThere is no display, so the timeline was drawn to %s\n' "$(TARGET)/timeline.png"; \
	fi

# In the release profile, so that the dependencies are compiled once and the tested binary is the one that is used.
test:
	@scripts/install-packages test
	$(CARGO) test --release --locked --workspace --features mpi

# The reader's tests again, against the libotf2 that can write matched probes.
test-otf2-3.2:
	@scripts/install-packages newer-otf2
	scripts/build-otf2 3.2 shared "$(abspath $(TARGET))/otf2-3.2"
	OTF2_CONFIG="$(abspath $(TARGET))/otf2-3.2/bin/otf2-config" $(CARGO) test --release --locked --package otf2

# In the release profile too, so that build scripts and macros are compiled once.
lint:
	@scripts/install-packages mpi
	$(CARGO) fmt --all --check
	$(CARGO) clippy --release --locked --workspace --features mpi --all-targets -- -D warnings
	$(CARGO) clippy --release --locked --all-targets --no-default-features -- -D warnings

# MUTATIONS is the number for each of the six kinds of input.
fuzz:
	@scripts/install-packages test
	MUTATIONS=$(or $(MUTATIONS),2000) $(CARGO) test --release --locked --workspace --features mpi \
		--test commands_direct --test window -- mutation:: --skip relayed:: --nocapture

# BENCH picks parts: load formats window remote shapes mpi huge. The last two need 45 GB of disk.
bench:
	@scripts/install-packages test
	$(CARGO) bench --locked --workspace --features mpi --bench table -- $(or $(BENCH),load formats window remote shapes)

install: build
	@scripts/install-packages run
	@$(MAKE) --no-print-directory install-built

install-built:
	@mkdir -p "$$TRACELANE_ROOT/bin"
	install -m 755 "$(BINARY)" "$$TRACELANE_ROOT/bin/tracelane"
	"$(BINARY)" desktop install $(DESKTOP_OPTIONS) --program "$$TRACELANE_PREFIX/bin/tracelane"

uninstall:
	[ ! -x "$$TRACELANE_ROOT/bin/tracelane" ] || "$$TRACELANE_ROOT/bin/tracelane" desktop remove $(DESKTOP_OPTIONS)
	rm -f "$$TRACELANE_ROOT/bin/tracelane"

dist:
	@scripts/install-packages dist
	CARGO="$(CARGO)" scripts/dist "$(abspath $(TARGET))"

screenshots: build
	@scripts/install-packages screenshots
	scripts/screenshots "$(BINARY)" docs
