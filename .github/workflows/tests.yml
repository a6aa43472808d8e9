name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
  # The weekly run omits the constraints, to show which new release of a library breaks Painscope.
  schedule:
    - cron: "17 4 * * 1"

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    env:
      PIP_CONSTRAINT: ${{ github.event_name != 'schedule' && 'constraints.txt' || '' }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - name: Install Qt's system libraries, and PyTorch without its gigabytes of CUDA
        if: runner.os == 'Linux'
        run: |
          python -c "import runpy; runpy.run_path('packaging/start.py')['install_qt_libraries']()"
          python -m pip install --no-deps torch torchvision \
            --index-url https://download.pytorch.org/whl/cpu
      - run: python -m pip install --prefer-binary --editable ".[dev,lsl]"
      - run: python -m pytest
      - name: Run the static checks
        if: runner.os == 'Linux'
        run: |
          ruff check .
          ruff format --check .
          mypy
          lint-imports
