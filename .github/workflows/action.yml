name: Action

on:
  pull_request:
    paths: [action.yml, .github/workflows/action.yml]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  example:
    strategy:
      matrix:
        runner: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: { distribution: temurin, java-version: 21 }
      - uses: gradle/actions/setup-gradle@v4
        with: { gradle-version: 9.3.1 }
      - uses: ./
        with:
          project: examples/shop
          arguments: --fail-on never --output report.txt
      - run: grep -q 'file=examples/shop/app/' report.txt
        shell: bash
