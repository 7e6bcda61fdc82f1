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
        with:
          fetch-depth: 0
      - id: previous
        name: Check out the last tag before this commit, if there is one
        run: |
          [ -n "$(git tag --merged HEAD --no-contains HEAD)" ] || exit 0
          git worktree add --detach previous "$(git describe --tags --abbrev=0 HEAD^)"
          echo "command=node previous/fixtures/node_starter/executor.mjs" >> "$GITHUB_OUTPUT"
      - name: Install pytest, which the starter drives
        run: python3 -m venv "$RUNNER_TEMP/tests" && "$RUNNER_TEMP/tests/bin/pip" install --quiet pytest && echo "$RUNNER_TEMP/tests/bin" >> "$GITHUB_PATH"
      - uses: ./
        with:
          command: node fixtures/node_starter/executor.mjs
          against: ${{ steps.previous.outputs.command }}
          name: node-starter
          build-version: ${{ github.ref_name }}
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
        env:
          GH_TOKEN: ${{ github.token }}
        # Only a release or a certificate that is not there skips the comparison. Any error fails the job.
        run: |
          tag=$(gh release list --exclude-drafts --exclude-pre-releases --limit 1 --json tagName --jq '.[].tagName')
          [ -n "$tag" ] || exit 0
          assets=$(gh release view "$tag" --json assets --jq '.assets[].name')
          grep -qxF certificate.dsse.json <<< "$assets" || exit 0
          gh release download "$tag" --pattern certificate.dsse.json --dir last-release
          echo "certificate=last-release/certificate.dsse.json" >> "$GITHUB_OUTPUT"
      - uses: ./
        with:
          merge: shards/*
          compare: ${{ steps.last.outputs.certificate }}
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
      - name: Install pytest, which the starter drives
        run: python3 -m venv "$RUNNER_TEMP/tests" && "$RUNNER_TEMP/tests/bin/pip" install --quiet pytest && echo "$RUNNER_TEMP/tests/bin" >> "$GITHUB_PATH"
      - uses: ./
        with:
          command: node fixtures/node_starter/executor.mjs
          fuzz: 10m
