name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: Tests, and the scenarios on the reference and on local
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/cache@v4
        with:
          path: ~/.cache/schedspec
          key: programs-${{ runner.os }}-${{ hashFiles('src/schedspec/targets/releases.py') }}
      - run: make lint
      - run: make test

  kind:
    name: The scenarios on kind, with Koordinator's chart
    runs-on: ubuntu-latest
    timeout-minutes: 45
    env:
      SCHEDSPEC_KOORDINATOR_VERSION: 1.8.0
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make kind
      - run: SCHEDSPEC_TESTS_ON_KIND=1 .venv/bin/pytest tests/targets/test_kind.py tests/targets/test_existing.py
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: report
