# Needs only Python 3.11+ and make. docs/development.md describes each target.
PYTHON ?= python3
BIN := .venv/bin
SERVICES := $(BIN)/python -m tools.services
# A file's tests stay in one process, which makes its fixtures once.
ON_EACH_CORE := --numprocesses=auto --maxprocesses=4 --dist=loadfile
MAKEFLAGS += --no-print-directory

.PHONY: demo test test-trino lint conformance services services-stop services-erase services-uninstall clinic benchmark

demo: .venv/installed
	$(BIN)/mediator demo $(ARGS)

test: .venv/installed-dev
	@$(BIN)/python -m tools.services.clients
	@OMP_NUM_THREADS=1 $(SERVICES) run $(BIN)/pytest $(ON_EACH_CORE) $(ARGS)

test-trino: .venv/installed-dev
	@$(SERVICES) --trino run $(BIN)/pytest --trino $(or $(ARGS),tests/trino)

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

conformance: .venv/installed-dev
	@$(SERVICES) run $(BIN)/python -m tools.conformance $(ARGS)

services: .venv/installed-dev
	@$(SERVICES) start

services-stop services-erase services-uninstall: .venv/installed-dev
	@$(SERVICES) $(@:services-%=%)

clinic: services
	@$(BIN)/python -m mediator.clinic --urls .services/urls.json

benchmark: .venv/installed-dev
	@$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=...")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@$(BIN)/python -m compileall -q mediator nl_frontend
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	@$(BIN)/python -m tools.spacy_model
	@$(BIN)/python -m compileall -q mediator nl_frontend
	@touch $@ .venv/installed
