name: Release

on:
  push:
    tags: ["v*"]
  # Builds the archives without releasing them.
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  KMP_SEPCHECK_GRADLE: gradle

jobs:
  build:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15, windows-2022]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: { distribution: temurin, java-version: 21 }
      - uses: gradle/actions/setup-gradle@v4
        with: { gradle-version: 9.3.1 }
      - run: tools/package dist --host-only
      - name: Compare the tag with the version
        if: github.ref_type == 'tag'
        run: test "$(target/release/kmp-sepcheck --version)" = "kmp-sepcheck ${GITHUB_REF_NAME#v}"
      - name: Check the example
        run: |
          target/release/kmp-sepcheck --project examples/shop --format concise --fail-on never | tee report.txt
          grep -q overload-shift report.txt
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist/*.tar.gz

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: { distribution: temurin, java-version: 21 }
      - uses: gradle/actions/setup-gradle@v4
        with: { gradle-version: 9.3.1 }
      - uses: actions/download-artifact@v4
        with: { path: dist, merge-multiple: true }
      - run: tar -xzf dist/kmp-sepcheck-linux-x86_64.tar.gz
      - run: tools/package dist --program kmp-sepcheck-linux-x86_64/bin/kmp-sepcheck
      - working-directory: dist
        run: |
          tar -czf kmp-sepcheck-maven.tar.gz maven
          sha256sum kmp-sepcheck-maven.tar.gz >>SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
