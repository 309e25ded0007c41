# Each target does its own set-up, in .venv and .tools.
VENV ?= .venv
ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := $(VENV)/Scripts
else
PYTHON ?= python3
BIN := $(VENV)/bin
endif
NEWEST_PYTHON ?= 3.15
NEWEST := .tools/python$(NEWEST_PYTHON)
MODEL := .tools/model
CLIENTS := .tools/node_modules/.bin
WINDOWS := .tools/windows
NPM_INSTALL := npm install --prefix .tools --save-exact --no-audit --no-fund --loglevel error

.PHONY: demo test model browser clients newest windows lint bench docs

demo: $(VENV)/.runs
	@$(BIN)/python docs/demo.py

# Needs only Python and git. Of the tests, only smoke.py runs on Windows.
test: $(VENV)/.tests
ifeq ($(OS),Windows_NT)
	@$(BIN)/pytest --quiet --noconftest tests/windows/smoke.py $(ARGS)
else
	@sh tests/run.sh $(BIN) $(ARGS)
endif

model: $(VENV)/.develops $(MODEL)/tokenizer.json
	@sh tests/run.sh $(BIN) -m model $(ARGS)

# Needs Chromium.
browser: $(VENV)/.develops
	@sh tests/run.sh $(BIN) -m browser $(ARGS)

# Needs Linux and npm, and for the sandboxes bubblewrap and socat.
# In one process: Claude Code's sandbox could not make its sockets in a parallel run.
clients: $(VENV)/.tests $(CLIENTS)/claude $(CLIENTS)/copilot $(CLIENTS)/opencode2
	@sh tests/run.sh $(BIN) -m clients -n0 $(ARGS)

# Needs micromamba.
newest: $(NEWEST)/bin/python
	@$(MAKE) --no-print-directory test PYTHON=$< VENV=$(NEWEST)-venv

# Needs micromamba, and installs Debian's Wine if there is none.
windows: $(VENV)/.develops $(WINDOWS)/pwsh/bin/pwsh $(WINDOWS)/.libraries
	command -v wine || { sudo=$$(command -v sudo); $$sudo apt-get update && $$sudo apt-get install --yes --no-install-recommends wine wine64; }
	PATH="$$PATH:$(abspath $(WINDOWS)/pwsh/bin)" sh tests/run.sh $(BIN) tests/hosts/test_shells.py
	sh tests/windows/run.sh $(WINDOWS) $(ARGS)

lint: $(VENV)/.develops
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Timings are taken on a wheel, as users would have it.
bench: $(VENV)/.develops $(MODEL)/tokenizer.json
	$(PYTHON) -m venv --clear .tools/bench
	rm -rf build
	.tools/bench/bin/pip install --quiet ".[embed]"
	.tools/bench/bin/python bench/run.py --model $(MODEL) $(if $(DATA),--data $(DATA)) $(ARGS)

docs: $(VENV)/.develops
	$(BIN)/python docs/reference.py
	$(BIN)/python docs/demo.py --picture docs/demo.svg

$(VENV)/.runs: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	@touch $@

$(VENV)/.tests: $(VENV)/.runs
	$(BIN)/pip install --quiet --editable ".[test]"
	@touch $@

$(VENV)/.develops: $(VENV)/.tests
	$(BIN)/pip install --quiet --editable ".[dev]"
	@touch $@

$(CLIENTS)/claude:
	$(NPM_INSTALL) @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3

$(CLIENTS)/copilot:
	$(NPM_INSTALL) @github/copilot@1.0.102 @google/gemini-cli@0.72.0

$(CLIENTS)/opencode2:
	$(NPM_INSTALL) opencode-ai@1.19.5 @opencode/cli@2.2.5

$(MODEL)/tokenizer.json: | $(VENV)/.tests
	$(BIN)/hf download Xenova/all-MiniLM-L6-v2 onnx/model.onnx tokenizer.json --local-dir $(MODEL) --quiet

$(NEWEST)/bin/python:
	micromamba create --yes --quiet --prefix $(abspath $(NEWEST)) -c conda-forge python=$(NEWEST_PYTHON)

$(WINDOWS)/pwsh/bin/pwsh:
	micromamba create --yes --quiet --prefix $(abspath $(WINDOWS)/pwsh) -c conda-forge powershell

$(WINDOWS)/python/python.exe:
	micromamba create --yes --quiet --prefix $(abspath $(@D)) --platform win-64 -c conda-forge python=3.12

# pip reads markers as this machine's, so colorama, which Windows alone needs, is named.
$(WINDOWS)/.libraries: $(WINDOWS)/python/python.exe pyproject.toml | $(VENV)/.develops
	$(BIN)/python -c 'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"], sep="\n")' > $@.txt
	$(BIN)/python -m pip install --quiet --upgrade --target $(WINDOWS)/python/Lib/site-packages \
		--platform win_amd64 --python-version 3.12 --only-binary :all: -r $@.txt colorama pytest
	@touch $@
