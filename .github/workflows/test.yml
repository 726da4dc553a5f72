# The checks of `make test`, spelt out because Windows has no make.
name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install
        run: |
          python -m venv .venv
          source .venv/*/activate
          python -m pip install uv --constraint requirements-dev.lock
          uv pip install --compile-bytecode --requirements requirements-dev.lock --editable .
          python -c 'import sysconfig; print(sysconfig.get_path("scripts"))' >> "$GITHUB_PATH"
      - run: ruff check .
      - run: ruff format --check .
      - run: mypy --platform linux
      - run: lint-imports
      - run: pytest -n auto -m "not real and not crowd"
      - run: pytest -m crowd
