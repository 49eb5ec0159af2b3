PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint notebooks bench pictures

run: .venv/app
	$(BIN)/opposites-lab serve $(ARGS)

test: .venv/dev
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadgroup --no-loadscope-reorder $(ARGS)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

notebooks: .venv/notebooks
	$(BIN)/jupyter lab notebooks $(ARGS)

bench: .venv/bench
	OMP_NUM_THREADS=1 $(BIN)/python -m benchmarks $(ARGS)

pictures: .venv/dev
	$(BIN)/python -m benchmarks.pictures

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "Python 3.15 or later is needed: make PYTHON=python3.15 ...")'
	$(PYTHON) -m venv .venv

# Each of these files records that a set of packages is installed.
.venv/app: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --only-binary :all: -e .
	@touch $@

.venv/dev .venv/notebooks .venv/bench: .venv/%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --only-binary :all: -e ".[$*]"
	@touch $@ .venv/app
