PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint envs/constraints.txt
SOURCES := pyproject.toml setup.py envs/constraints.txt $(wildcard lrlm_core/*/*.pxd lrlm_core/*/*.pyx)

# Without cached bytecode, each of a study's jobs would compile all that it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-on-demand install benchmark

run: install
	$(BIN)/lrlm study --cores all

test: .venv/test-tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

test-on-demand: .venv/test-tools
	$(BIN)/pytest -m on_demand

benchmark: .venv/test-tools
	$(BIN)/python -m benchmarks

install: .venv/installed

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: $(SOURCES) | $(BIN)/python
	$(PIP) --editable .
	touch $@

# Each install compiles the kernels, so this one stands in for the plain one.
# --no-compile leaves bytecode to the first import, since the tests use little of PyTorch.
.venv/test-tools: $(SOURCES) | $(BIN)/python
	$(PIP) --no-compile --editable ".[test,pretrained,cluster]"
	touch $@ .venv/installed
