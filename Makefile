# Each target installs what it lacks. PG_CONFIG=/path/to/pg_config chooses the Postgres.

.DEFAULT_GOAL := help
.NOTPARALLEL:
.PHONY: help demo test test-slow test-postgres lint lint-native lint-js fuzz db db-stop install package try-package try-upgrade playground bench wasm clean

POSTGRES ?= 16 17 18
FUZZ ?= $(notdir $(wildcard fuzz/seeds/*))
FUZZ_SECONDS ?= 60
# The client tests that take longest, as parts of their names.
SLOW := command::casts command::types::as_keys adventureworks:: dbt:: properties:: model:: over_a_connection_beside \
  migration:: follow::faults guarantees::growth guarantees::memory install::
NODE_MODULES := node_modules/.package-lock.json
SHELL_SCRIPTS := $(shell grep -rlE '^.(!/usr/bin/env | shellcheck shell=)bash' scripts .ci)

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-14s %s\n", $$1, $$2 }' Makefile

demo: ## Load a dimension for three days on a private server
	@scripts/with-server scripts/demo

test: lint-native ## Lint and test the Rust and the Python, but for the slow suites
	cargo test
	scripts/suite $(addprefix --skip ,$(SLOW))
	scripts/test-python

test-slow: lint-js ## Build and test the npm package and the playground, and run the slow suites
	scripts/with-server npm test --workspace wasm
	scripts/suite $(SLOW)
	scripts/with-server npm test --workspace web-demo

test-postgres: ## Run the client tests on conda-forge's Postgres: POSTGRES="16 17 18"
	set -e; for version in $(POSTGRES); do \
	  config=$$(scripts/tool --path pg_config-$$version); \
	  PG_CONFIG=$$config scripts/suite $(addprefix --skip ,on_core $(SKIP)); \
	done

lint: lint-native lint-js ## Run rustfmt, clippy, shellcheck, ruff, mypy, eslint and tsc

lint-native:
	@{ cargo fmt --version && cargo clippy --version; } >/dev/null || rustup component add rustfmt clippy
	cargo fmt --all --check
	cargo clippy --workspace --exclude scd2 --all-targets -- -D warnings
	cargo clippy --workspace --exclude scd2 --test suite -- -D warnings
	SCD2_PROFILE=quick scripts/extension clippy
	cargo fmt --manifest-path fuzz/Cargo.toml --check
	cargo clippy --manifest-path fuzz/Cargo.toml --target-dir target --no-default-features -- -D warnings
	scripts/tool shellcheck --external-sources $(SHELL_SCRIPTS)
	scripts/tool ruff check
	scripts/tool ruff format --check
	scripts/tool mypy

# The types that tsc checks against come from the optimised wasm builds, which take minutes.
lint-js: wasm
	npm run lint
	npm run typecheck --workspaces

fuzz: ## Fuzz each parser: FUZZ="spec time" FUZZ_SECONDS=60
	set -e; for target in $(FUZZ); do \
	  mkdir -p fuzz/corpus/$$target; \
	  scripts/tool cargo-fuzz run --sanitizer none --debug-assertions --codegen-units 16 --target-dir target/fuzz \
	    $$target fuzz/corpus/$$target fuzz/seeds/$$target -- -max_total_time=$(FUZZ_SECONDS) -timeout=10; \
	done

db: ## Start or reuse a private server with a current build, and print its URL
	@scripts/server refresh
	@scripts/server start dev

db-stop: ## Stop that server, keeping its data
	@scripts/server stop dev

install: ## Install the extension into the Postgres that PG_CONFIG names
	@scripts/extension install "$(DESTDIR)"

package: wasm ## Write the extension's .deb and tarball, the command, the wheel and the npm package to dist/
	@scripts/package dist
	@scripts/package-client dist
	npm pack --workspace wasm --pack-destination dist --loglevel warn

try-package: package ## Check each package, install it outside the checkout, and load with it: TRY="deb npm"
	@scripts/try-package $(TRY)

try-upgrade: wasm ## Upgrade a private server from each earlier release, and run that release's programs
	@scripts/try-upgrade 0.1.0
	@scripts/try-upgrade 0.2.0

playground: wasm ## Serve the playground on localhost
	npm run dev --workspace web-demo

bench: ## Time loads beside dbt, SQLMesh and plain SQL (options: tests/bench/README.md)
	@scripts/bench

wasm: $(NODE_MODULES) ## Build the npm package and the playground's engine
	npm run build --workspace wasm
	npm run engine --workspace web-demo

clean: ## Delete the private servers and everything built
	@scripts/server clean
	rm -rf target dist node_modules wasm/dist wasm/pkg web-demo/dist web-demo/pkg

$(NODE_MODULES): package-lock.json
	@command -v npm >/dev/null || { echo "error: Node.js 20.19 or later is needed" >&2; exit 1; }
	npm ci --no-audit --no-fund --loglevel error
