# The project's own slow tests: seeded faults on fresh seeds, kinds of dependency, certifications and installs.
name: Nightly
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
permissions:
  contents: read

jobs:
  nightly:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        shard: [faults, scripts, executors, ecosystems, manual, suite]
    steps:
      - uses: actions/checkout@v7
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run -e nightly -- --shard ${{ matrix.shard }}
