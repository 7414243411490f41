PYTHON ?= $(shell command -v python$$(cat .python-version) || echo python3)
BIN := .venv/bin
PACK := .cache/typing/pack

.PHONY: demo test lint pictures

demo: .venv/core.stamp
	$(BIN)/mtvton demo

test: .venv/test.stamp
	$(BIN)/pytest

# The nodes import the core relatively, so mypy is shown the repository as a package, as ComfyUI is.
lint: .venv/test.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy mtvton_core training
	mkdir -p $(PACK)
	ln -sf $(addprefix ../../../,__init__.py nodes mtvton_core) $(PACK)
	MYPYPATH=$(dir $(PACK)) $(BIN)/mypy --module pack --package pack.nodes

pictures: .venv/test.stamp
	$(BIN)/python -m tests.comfyui.pictures

.venv/core.stamp: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/test.stamp: .venv/core.stamp
	$(BIN)/pip install --quiet --editable '.[training,test]'
	touch $@
