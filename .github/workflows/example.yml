# Examples of the action in action.yml. They run only when started by hand.
name: Conformance example
on: workflow_dispatch
permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v7
      - uses: ./
        with:
          command: node fixtures/node_starter/executor.mjs
          artifacts: fixtures/node_starter
          valid-for: 1y
          min-saving: 0.5
          shard: ${{ matrix.shard }}/2
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: conformance-report

  gate:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: shards
      - id: last
        name: Fetch the last release's certificate, if it has one
        continue-on-error: true
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release download --pattern certificate.dsse.json --dir last-release
      - uses: ./
        with:
          merge: shards/*
          compare: ${{ steps.last.outcome == 'success' && 'last-release/certificate.dsse.json' || '' }}
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: conformance-report
          path: conformance-report

  # A job of its own, so that the code under test never runs beside the key.
  sign:
    needs: gate
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          name: conformance-report
          path: conformance-report
      - run: python3 -m venv .venv && .venv/bin/pip install --quiet '.[sign]'
      - env:
          SIGNING_KEY: ${{ secrets.SIGNING_KEY }}
        run: .venv/bin/conformance sign conformance-report --key <(printenv SIGNING_KEY) --output certificate.dsse.json
      - uses: actions/upload-artifact@v7
        with:
          name: certificate
          path: certificate.dsse.json

  fuzz:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: ./
        with:
          command: node fixtures/node_starter/executor.mjs
          fuzz: 10m
