PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/core.stamp
	$(BIN)/mtvton demo

test: .venv/test.stamp
	$(BIN)/pytest

lint: .venv/test.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy mtvton_core training

.venv/core.stamp: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/test.stamp: .venv/core.stamp
	$(BIN)/pip install --quiet --editable '.[training,test]'
	touch $@
