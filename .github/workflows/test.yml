name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - run: deno task check
      - run: deno task demo
      - run: deno task test
  package:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: deno install --frozen
      - run: deno doc --lint mod.ts record.ts signals.ts
      - run: deno publish --dry-run
      - name: Try each install, and type-check the examples
        run: deno test -A --no-check tests/ship/installs_test.ts tests/ship/examples_test.ts
        env:
          HINDCAST_TEST_ALL: "1"
