# For example: make serve ARGS=--room, or make test PYTHON=python3.13 VENV=.venv-3.13
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
INSTALL = $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
unexport PYTHONDONTWRITEBYTECODE # Or each command that the tests start compiles the lab again.

.PHONY: serve site test lint bench pictures browser node

serve: $(VENV)/.lab
	$(BIN)/descentlab serve $(ARGS)

site: $(VENV)/.lab
	$(BIN)/descentlab site -o build/site $(ARGS)

test: browser node
	node --test $(shell find tests -name '*.test.js')
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile -rfEs $(if $(ALL),,-m "not repeat") $(ARGS)
	@$(if $(ALL),,echo "CI also repeats tests on a site, at more sizes, and in Firefox and WebKit: make test ALL=1")

lint: $(VENV)/.tools build/lint/descentlab node_modules/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=build/lint $(BIN)/lint-imports --no-cache --no-logo
	node_modules/.bin/biome ci --error-on-warnings
	node_modules/.bin/tsc --build

bench: browser
	$(BIN)/python -m benchmarks $(ARGS)

pictures: browser
	$(BIN)/python docs/make_pictures.py

browser: $(VENV)/.tools
	@test -n "$$CHROMIUM" || command -v chromium >/dev/null || $(BIN)/playwright install chromium || { \
	  echo "No browser was found, and Playwright could not fetch one. Install Chromium"; \
	  echo "(apt install chromium chromium-headless-shell), or set CHROMIUM to the path of a Chrome."; exit 1; }

node:
	@command -v node >/dev/null || { \
	  echo "The checks of the page's scripts need Node 18 or later (apt install nodejs npm)."; exit 1; }

node_modules/.tools: package.json package-lock.json | node
	npm ci --no-audit --no-fund --silent
	@touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
	  echo "Python 3.11 or later is needed. Name it like this: make PYTHON=python3.13"; exit 1; }
	$(PYTHON) -m venv $(VENV)

$(VENV)/.lab: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	@touch $@

$(VENV)/.tools: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[dev]'
	@touch $@ $(VENV)/.lab

# mypy and import-linter do not follow setuptools' package-dir, so they get a folder of links.
build/lint/descentlab:
	mkdir -p $@
	touch $@/__init__.py
	for part in core app assets; do ln -s ../../../$$part $@/$$part; done
