# The newest Python for which onnxruntime has a wheel, if it is installed.
PYTHON ?= $(or $(shell command -v python$(shell cat .python-version)),python3)
BIN := .venv/bin

.PHONY: install demo test lint wheels arff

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

# Check that a compiler is needed on no platform. Numba has no wheel for Intel Macs.
PLATFORMS := x86_64-manylinux_2_28 aarch64-manylinux_2_28 x86_64-pc-windows-msvc aarch64-apple-darwin
TARGETS := $(foreach python,3.14 3.15,$(PLATFORMS:=/$(python)))
REQUIREMENTS := import configparser as c; p = c.ConfigParser(); p.read("setup.cfg"); \
	print(p["options"]["install_requires"])

wheels: install
	set -e; for target in $(TARGETS); do echo $$target; $(BIN)/python -c '$(REQUIREMENTS)' | \
		MACOSX_DEPLOYMENT_TARGET=14 $(BIN)/uv pip compile --quiet - .ci/wheels-only.txt \
			--python-platform $${target%/*} --python-version $${target#*/} > /dev/null; done

# Write arff/ again, after a change to the default encoding.
arff: install
	out=$$(mktemp -d) && $(BIN)/pmpsl export pmpsl_meka/example/locations.tsv \
		--go pmpsl_meka/example/annotations.tsv --out $$out > /dev/null && cp $$out/*.arff arff/ && rm -r $$out
