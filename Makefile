PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --no-compile --constraint envs/constraints.txt
KERNELS := $(wildcard lrlm_core/*/*.pxd lrlm_core/*/*.pyx)

.PHONY: run test test-on-demand install benchmark

run: install
	$(BIN)/lrlm study --cores all

test: install .venv/test-tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

test-on-demand: install .venv/test-tools
	$(BIN)/pytest -m on_demand

benchmark: install .venv/test-tools
	$(BIN)/python -m benchmarks

install: .venv/installed

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml setup.py envs/constraints.txt $(KERNELS) | $(BIN)/python
	$(PIP) --editable .
	touch $@

.venv/test-tools: pyproject.toml envs/constraints.txt | .venv/installed
	$(PIP) --editable ".[test,pretrained,cluster]"
	touch $@
