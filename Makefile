PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

.PHONY: install demo lint test bench

install: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "linlab needs Python 3.11 or later")'
	test -x "$(BIN)/python" || $(PYTHON) -m venv .venv
	"$(BIN)/python" -m pip install --quiet --editable '.[book,cluster,study,test]'
	touch $@

demo: install
	"$(BIN)/linlab" demo

lint: install
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"

test: lint
	"$(BIN)/pytest" -n auto

bench: install
	"$(BIN)/python" benchmarks/grading.py
