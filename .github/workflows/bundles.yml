name: Desktop bundles

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - name: Install Qt's system libraries, and PyTorch without its gigabytes of CUDA
        if: runner.os == 'Linux'
        run: |
          python -c "import runpy; runpy.run_path('packaging/start.py')['install_qt_libraries']()"
          python -m pip install --constraint constraints.txt --no-deps torch torchvision \
            --index-url https://download.pytorch.org/whl/cpu
      - run: python -m pip install --constraint constraints.txt ".[bundle]"
      - run: pyinstaller packaging/painscope.spec
      - name: Train the demonstration with the bundle
        run: |
          dist/painscope/painscope doctor
          dist/painscope/painscope demo "$RUNNER_TEMP/demo" --no-window
      - name: Archive it, since an artifact keeps neither links nor permissions
        run: |
          folder=painscope
          if [ "$RUNNER_OS" = macOS ]; then folder=Painscope.app; fi
          tar -czf "painscope-$RUNNER_OS.tar.gz" -C dist "$folder"
      - uses: actions/upload-artifact@v6
        with:
          name: painscope-${{ runner.os }}
          path: painscope-${{ runner.os }}.tar.gz
