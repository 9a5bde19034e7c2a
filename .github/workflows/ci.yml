name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          # The upgrade tests build the released Reins from its commit.
          fetch-depth: 0
      - uses: actions/setup-node@v5
        with:
          # The oldest supported Node, so that the carried one is exercised too.
          node-version: 20
          cache: npm
      - run: bash .ci/run
        shell: bash
