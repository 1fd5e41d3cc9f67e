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

jobs:
  build:
    strategy:
      matrix:
        include:
          # The oldest image gives the oldest glibc.
          - { runner: ubuntu-22.04, host: linux-x86_64 }
          - { runner: ubuntu-22.04-arm, host: linux-aarch64 }
          - { runner: macos-15-intel, host: macos-x86_64 }
          - { runner: macos-15, host: macos-aarch64 }
          - { runner: windows-2022, host: windows-x86_64 }
    runs-on: ${{ matrix.runner }}
    env:
      NAME: kmp-sepcheck-${{ matrix.host }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: { distribution: temurin, java-version: 21 }
      - uses: gradle/actions/setup-gradle@v4
        with: { gradle-version: 9.3.1 }
      - run: cargo install --locked --path . --root "$NAME" --no-track
      - name: Compare the tag with the version
        if: github.ref_type == 'tag'
        run: test "$("$NAME/bin/kmp-sepcheck" --version)" = "kmp-sepcheck ${GITHUB_REF_NAME#v}"
      - name: Check the example
        run: |
          "$NAME/bin/kmp-sepcheck" --project examples/shop --format concise --fail-on never | tee report.txt
          grep -q overload-shift report.txt
      - name: Pack
        run: |
          mkdir "$NAME/completions"
          for shell in bash zsh fish powershell; do
            "$NAME/bin/kmp-sepcheck" completions "$shell" >"$NAME/completions/$shell"
          done
          cp -R README.md CHANGELOG.md docs "$NAME"
          tar -czf "$NAME.tar.gz" "$NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ env.NAME }}
          path: ${{ env.NAME }}.tar.gz

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: { merge-multiple: true }
      - run: sha256sum -- *.tar.gz >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
