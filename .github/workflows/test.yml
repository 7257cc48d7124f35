# The tests and the demo, on both kinds of Mac and on Linux. See docs/contributing/releasing.md.
name: test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    name: ${{ matrix.runner }}, Python ${{ matrix.python }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: macos-26-intel, python: "3.10" }
          - { runner: macos-15, python: "3.13" }
          - { runner: ubuntu-24.04, python: "3.12" }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
          fetch-depth: 0  # The upgrade test builds with the first release.
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: ${{ matrix.python }}

      # Before anything is installed, as on a new user's machine.
      - name: Build and verify the demo
        run: ./doit variant=demo
      - if: ${{ !cancelled() }}
        run: ./doit summary variant=demo >> "$GITHUB_STEP_SUMMARY"

      - if: ${{ !cancelled() && runner.os == 'Linux' }}
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends ccache distcc redis-server \
            clang-19 lld-19 llvm-19 libomp-19-dev libopenblas-dev libjpeg-dev libpng-dev libwebp-dev
      - name: Run the linter, the type checker and the tests
        if: ${{ !cancelled() }}
        run: ./doit test

      - if: ${{ failure() }}
        uses: actions/upload-artifact@cf430e030ddbb5b0abf93d22962f4752f3646cd9 # v7.0.2
        with:
          name: logs-${{ matrix.runner }}
          path: artifacts/*/logs/
          overwrite: true
