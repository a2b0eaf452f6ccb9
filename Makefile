PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs bench calibrate fuzz

demo: .venv/.product
	@$(BIN)/rollbook demo

test: .venv/.dev
	$(BIN)/pytest -n auto

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

docs: .venv/.dev
	$(BIN)/python -m tools.reference > docs/cli.md

bench: .venv/.dev .venv-stock/.installed
	$(BIN)/python -m tools.bench .venv-stock/bin/python

calibrate: .venv/.dev
	$(BIN)/python -m tools.calibrate

fuzz: .venv/.dev
	$(BIN)/pip install --quiet atheris
	$(BIN)/python -m tools.fuzz

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ .venv/.product

.venv-stock/.installed:
	$(PYTHON) -m venv .venv-stock
	.venv-stock/bin/pip install --quiet eventsourcing==9.5.6 eventsourcing-sqlalchemy==1.0.1
	touch $@
