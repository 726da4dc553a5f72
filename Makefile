PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo test test-real lint bench lock

demo: $(READY)
	@$(BIN)/python -m examples.demo $(if $(REPO),"$(REPO)")

test: lint
	$(BIN)/pytest -n auto -m "not real and not crowd"
	$(BIN)/pytest -m crowd

# Real memory servers, agent clients, installers and a browser. The first run downloads a few gigabytes.
test-real: $(READY)
	$(BIN)/pytest -m real

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY)
	$(BIN)/python -m benchmarks $(CLONES)

lock: $(READY)
	$(BIN)/uv pip compile pyproject.toml --group dev --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet -o requirements-dev.lock

$(READY): pyproject.toml requirements-dev.lock
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv --constraint requirements-dev.lock
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --requirements requirements-dev.lock --editable .
	@touch $@
