# Each target makes the environment that it needs, in .venv. PYTHON must be 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin
# `make test SLOW=` runs these too, as CI does.
SLOW := tests/faults tests/limits tests/page/test_browser.py tests/relay/test_openapi.py tests/remote/test_transports.py

.PHONY: test hosts lint demo engagement docs bench faults fuzz

.venv/.dev: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

.venv/.all: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[all]'
	touch $@

test: .venv/.dev
	TMPDIR=$$($(BIN)/python -m tests.support.scratch) $(BIN)/pytest -n auto --dist worksteal \
		$(addprefix --ignore=,tests/hosts $(SLOW)) $(PYTEST_ARGS)

.venv/hosts/.done: tests/hosts/package.json
	mkdir -p $(@D)
	cp $< $(@D)
	npm install --silent --no-audit --no-fund --prefix $(@D)
	touch $@

hosts: .venv/.dev .venv/hosts/.done
	$(BIN)/pytest -n auto tests/hosts $(PYTEST_ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.all
	$(BIN)/python -m git_gage.cli.reference
	$(BIN)/git-gage demo --record docs >/dev/null

faults: .venv/.dev
	GAGE_FAULTS=all $(BIN)/pytest -s tests/delegation -k cut_short
	GAGE_FAULTS=all GAGE_SOAK_KILLS=100 GAGE_HISTORIES=100 $(BIN)/pytest -s tests/faults tests/limits tests/vectors \
		tests/stored tests/relay/test_soak.py tests/trust/test_histories.py tests/sending/test_unfinished_work.py

fuzz: .venv/.dev
	$(BIN)/pip install --quiet --editable '.[fuzz]'
	$(BIN)/python -m tests.fuzz $(SECONDS)

demo: .venv/.all
	$(BIN)/git-gage demo

engagement: .venv/.all
	$(BIN)/git-gage demo engagement

.venv/wormhole/.done: .venv/.dev
	$(PYTHON) -m venv .venv/wormhole
	.venv/wormhole/bin/pip install --quiet magic-wormhole magic-wormhole-mailbox-server
	touch $@

.venv/scanners/.done: .venv/.dev
	$(PYTHON) -m venv .venv/scanners
	.venv/scanners/bin/pip install --quiet kingfisher-bin==2.14.0 betterleaks-py==2.0.0 claude-code-log==1.7.0 claude-code-transcripts==0.6
	touch $@

bench: .venv/wormhole/.done .venv/scanners/.done
	PATH="$$PATH:$(CURDIR)/.venv/scanners/bin" $(BIN)/python -m tests.bench $(ONLY)
