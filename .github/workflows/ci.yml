name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    name: ${{ matrix.system }}
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: debian-12, image: "debian:12" }
          - { system: debian-13, image: "debian:13" }
          # On the runner itself, which has a browser: Ubuntu's is a snap, which no container runs.
          - { system: ubuntu-24.04, image: "" }
    container: ${{ matrix.image }}
    env:
      CCACHE_DIR: /tmp/cache/ccache
      CCACHE_MAXSIZE: 1G
      XDG_CACHE_HOME: /tmp/cache
    steps:
      - name: Install Git, so that the checkout is a repository
        if: matrix.image != ''
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends ca-certificates git
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/cache@v4
        with:
          path: |
            /tmp/cache/ccache
            /tmp/cache/flotilla-tidy
          key: ${{ matrix.system }}-${{ github.sha }}
          restore-keys: ${{ matrix.system }}-
      - run: .ci/run

  boat:
    name: boat only, on arm64
    runs-on: ubuntu-24.04-arm
    container: debian:13
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: scripts/install-packages boat
      - run: cmake --preset boat -DFLOTILLA_WERROR=ON && cmake --build --preset boat
      - run: build/boat/bin/flotilla-boat --version
