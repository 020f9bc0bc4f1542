PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

# The tests start the program hundreds of times, and without bytecode each start compiles it.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-slow test-neo4j test-install test-agents test-projects test-tools
.PHONY: lint soak bench snapshots screenshot

demo: $(VENV)/.installed
	$(BIN)/replay-tui demo

test: $(VENV)/.installed-dev
	$(BIN)/pytest -q -n auto -m 'not (slow or neo4j or installs or agents or projects)'

test-slow: $(VENV)/.installed-dev
	$(BIN)/pytest -q -n auto -m slow

test-neo4j: $(VENV)/.installed-dev
	$(BIN)/python tests/neo4j/with_server.py $(BIN)/pytest -q -m neo4j

test-install: $(VENV)/.installed-dev
	$(BIN)/pytest -q -m installs

# The clients run in a network namespace that has only loopback.
test-agents: $(VENV)/.installed-dev tests/agents/node_modules/.installed
	bwrap --dev-bind / / --unshare-net --die-with-parent $(BIN)/pytest -q -m agents tests/agents

test-projects: $(VENV)/.installed-dev $(VENV)/tools/bin/poetry
	PATH="$$PATH:$(abspath $(VENV))/tools/bin" $(BIN)/pytest -q -n auto -m projects

test-tools: $(VENV)/.installed-dev $(VENV)/tools/bin/poetry tests/agents/node_modules/.installed

$(VENV)/tools/bin/poetry:
	$(PYTHON) -m venv $(VENV)/tools
	$(VENV)/tools/bin/pip install --quiet --disable-pip-version-check uv
	$(VENV)/tools/bin/uv pip install --quiet --compile-bytecode --python $(VENV)/tools poetry

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32
	$(BIN)/lint-imports

snapshots: $(VENV)/.installed-dev
	$(BIN)/pytest -q tests/tui/test_snapshots.py --snapshot-update

soak: $(VENV)/.installed-dev
	REPLAY_TUI_KILLS=50 $(BIN)/pytest -q -n auto tests/faults/test_kills.py

bench: $(VENV)/.installed
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/hook_speed.py
	$(if $(PROJECT),$(BIN)/python benchmarks/project_speed.py "$(PROJECT)")
	$(if $(PROJECT),$(BIN)/python benchmarks/block_memory.py "$(PROJECT)")
	$(if $(TRANSCRIPTS),$(BIN)/python benchmarks/import_speed.py "$(TRANSCRIPTS)")

screenshot: $(VENV)/.installed
	$(BIN)/python docs/screenshot.py

$(VENV)/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(PIP) -e .
	@touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(PIP) -e '.[dev]'
	@touch $@

tests/agents/node_modules/.installed: tests/agents/package.json
	npm install --prefix tests/agents --no-package-lock --ignore-scripts --no-audit --no-fund
	@touch $@
