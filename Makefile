PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test lint arff

install: .venv/installed

.venv/installed: setup.cfg pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	$(BIN)/pmpsl doctor
	touch $@

demo: install
	$(BIN)/pmpsl demo

test: install
	$(BIN)/pytest -n 2 --dist worksteal

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Write arff/ again, after a change to the default encoding.
arff: install
	out=$$(mktemp -d) && $(BIN)/pmpsl export pmpsl_meka/example/locations.tsv \
		--go pmpsl_meka/example/annotations.tsv --out $$out > /dev/null && cp $$out/*.arff arff/ && rm -r $$out
