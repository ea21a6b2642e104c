PYTHON ?= python3
BIN := .venv/bin
DEMO := --store build/demo-store
PINNED := $(BIN)/pip install --quiet --constraint requirements.txt

.PHONY: demo test lint pins

demo: .venv/installed
	rm -rf build/demo-store
	$(BIN)/domclust run sample_data/zeek/2026-03-02 --verdicts sample_data/verdicts.csv $(DEMO)
	$(BIN)/domclust run sample_data/zeek sample_data/squid $(DEMO)

test: lint
	$(BIN)/pytest

lint: .venv/installed-for-tests
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Pin the newest versions that pyproject.toml allows. Use the oldest supported Python: make pins PYTHON=python3.11
pins:
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet torch==2.13.0 --editable ".[test,dask]"
	{ echo "# Written by make pins."; $(BIN)/pip freeze --exclude-editable | sed 's/+.*//'; } > requirements.txt

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.txt | $(BIN)/pip
	$(PINNED) --editable .
	touch $@

.venv/installed-for-tests: pyproject.toml requirements.txt | $(BIN)/pip
	$(PINNED) --editable ".[test,dask]"
	touch $@
