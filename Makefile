BIN = .venv/bin

# mypy and import-linter do not follow setuptools' package-dir, so they get a folder of links.
build/lint/descentlab:
	mkdir -p $@
	touch $@/__init__.py
	for part in core app assets; do ln -s ../../../$$part $@/$$part; done
