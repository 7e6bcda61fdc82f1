name: Test-scope conformance
description: Judge a test-scope planner or executor against the contract, and fail the job unless it passes.

inputs:
  command:
    description: An implementation on standard streams. With no way to attach one given here, conformance.toml must give it.
  plan-command:
    description: A planner script that prints one plan and ends.
  verify-command:
    description: A command that verifies a change by running tests.
  execute-command:
    description: A runtime that gets a plan, runs tests and prints its outcome. It may go with plan-command.
  select-command:
    description: A command that prints the affected tests, and runs none.
  serve:
    description: An HTTP server to start. {port} stands for its port.
  url:
    description: An HTTP server that is running. It needs workspaces.
  mcp:
    description: An MCP server on standard streams.
  mcp-url:
    description: An MCP server that is running. It needs workspaces.
  against:
    description: The previous build, attached in the same way. For a planner with an executor, give each on a line.
  name:
    description: What verdicts and certificates call the implementation.
  build-version:
    description: The version that they give it.
  baseline-command:
    description: What verify-command needs to have run before a change.
  ecosystems:
    description: Those of verify-command, one a line.
  level:
    description: core or wire.
  workspaces:
    description: The folder that a running server reads workspaces from.
  headers:
    description: HTTP headers as NAME:VALUE, one a line. Write a secret as $VAR, and set VAR in the step's env.
  setup-command:
    description: A shell command for each new workspace.
  refresh-command:
    description: The same, after a workspace's files change.
  teardown-command:
    description: The same, before a workspace is removed.
  config:
    description: A file to read in place of conformance.toml.
  profile:
    description: smoke, release (the default), soak, or a profile from registry.
  seed:
    description: The same seed draws the same cases.
  rules:
    description: Judge only these rules, one a line.
  min-confidence:
    description: Judge only rules this well founded.
  known-failures:
    description: A file of checks to excuse.
  min-saving:
    description: Fail if a mode and ecosystem saves less than this share, such as 0.5.
  artifacts:
    description: The files and folders that the certificate is bound to, one a line.
  artifact-digests:
    description: Further builds to bind it to, as NAME=sha256:DIGEST, one a line.
  valid-for:
    description: The certificate's life, such as 90d.
  shard:
    description: Play only this part of the work, as I/N.
  dictionary:
    description: A file of further words to try as names, in libFuzzer's format.
  corpus:
    description: A folder of saved cases to replay first. With fuzz it is cached, and the default is conformance-corpus.
  registry:
    description: A folder of further profiles, scenarios and states.
  timeout:
    description: How many seconds one call may take.
  report:
    description: Where the report goes. The default is conformance-report.
  fuzz:
    description: Fuzz for this long, such as 30m, in place of a run.
  merge:
    description: Join the shards in these folders, in place of a run. One a line; * may be used.
  compare:
    description: The last release's report or certificate. A regression from it fails the job.
  python:
    description: The Python, 3.11 or later, that the suite is installed with.
    default: python3

outputs:
  verdict:
    description: pass, fail, incomplete or blocked.
    value: ${{ steps.run.outputs.verdict }}
  certified:
    description: true if the report's folder holds a certificate.
    value: ${{ steps.run.outputs.certified }}
  saving:
    description: The lowest saving of any mode and ecosystem, from 0 to 1, if one was measured.
    value: ${{ steps.run.outputs.saving }}
  regression:
    description: With compare, true, false, or unknown if the two runs cannot tell.
    value: ${{ steps.run.outputs.regression }}

runs:
  using: composite
  steps:
    # The environment is not put on PATH, so the implementation keeps the job's own Python.
    - name: Install the suite
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
        NEEDS_NO_EXTRA: ${{ !(inputs.serve || inputs.url || inputs.mcp || inputs.mcp-url) && (inputs.command || inputs.execute-command || inputs.select-command || inputs.verify-command || inputs.merge) || '' }}
      run: |
        if [ -n "$NEEDS_NO_EXTRA" ]; then extras=; else extras="[http,mcp]"; fi
        "$PYTHON" -m venv "$RUNNER_TEMP/conformance"
        "$RUNNER_TEMP/conformance/bin/python" -m pip install --quiet "$GITHUB_ACTION_PATH$extras"

    # The jobs of a matrix share their name, and each has a corpus of its own.
    - name: Name the corpus
      id: corpus
      if: inputs.fuzz != ''
      shell: bash
      env:
        OWNER: ${{ github.workflow }} ${{ github.job }} ${{ toJSON(matrix) }} ${{ inputs.shard }} ${{ inputs.corpus }}
      run: echo "name=conformance-fuzz-$(printenv OWNER | shasum -a 256 | cut -c1-16)" >> "$GITHUB_OUTPUT"

    # A cache cannot be overwritten, so each job saves under a new key and restores the latest.
    - name: Restore the corpus
      if: inputs.fuzz != ''
      uses: actions/cache/restore@v6
      with:
        path: ${{ inputs.corpus || 'conformance-corpus' }}
        key: ${{ steps.corpus.outputs.name }}-${{ github.run_id }}-${{ github.run_attempt }}
        # The second finds a corpus that 0.1.0 saved.
        restore-keys: |
          ${{ steps.corpus.outputs.name }}-
          conformance-corpus-${{ github.job }}-${{ inputs.shard }}-

    - name: Run the suite
      id: run
      shell: bash
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_PLAN_COMMAND: ${{ inputs.plan-command }}
        INPUT_VERIFY_COMMAND: ${{ inputs.verify-command }}
        INPUT_EXECUTE_COMMAND: ${{ inputs.execute-command }}
        INPUT_SELECT_COMMAND: ${{ inputs.select-command }}
        INPUT_SERVE: ${{ inputs.serve }}
        INPUT_URL: ${{ inputs.url }}
        INPUT_MCP: ${{ inputs.mcp }}
        INPUT_MCP_URL: ${{ inputs.mcp-url }}
        INPUT_AGAINST: ${{ inputs.against }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_BUILD_VERSION: ${{ inputs.build-version }}
        INPUT_BASELINE_COMMAND: ${{ inputs.baseline-command }}
        INPUT_ECOSYSTEMS: ${{ inputs.ecosystems }}
        INPUT_LEVEL: ${{ inputs.level }}
        INPUT_WORKSPACES: ${{ inputs.workspaces }}
        INPUT_HEADERS: ${{ inputs.headers }}
        INPUT_SETUP_COMMAND: ${{ inputs.setup-command }}
        INPUT_REFRESH_COMMAND: ${{ inputs.refresh-command }}
        INPUT_TEARDOWN_COMMAND: ${{ inputs.teardown-command }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_PROFILE: ${{ inputs.profile }}
        INPUT_SEED: ${{ inputs.seed }}
        INPUT_RULES: ${{ inputs.rules }}
        INPUT_MIN_CONFIDENCE: ${{ inputs.min-confidence }}
        INPUT_KNOWN_FAILURES: ${{ inputs.known-failures }}
        INPUT_MIN_SAVING: ${{ inputs.min-saving }}
        INPUT_ARTIFACTS: ${{ inputs.artifacts }}
        INPUT_ARTIFACT_DIGESTS: ${{ inputs.artifact-digests }}
        INPUT_VALID_FOR: ${{ inputs.valid-for }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_DICTIONARY: ${{ inputs.dictionary }}
        INPUT_CORPUS: ${{ inputs.corpus }}
        INPUT_REGISTRY: ${{ inputs.registry }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_REPORT: ${{ inputs.report }}
        INPUT_FUZZ: ${{ inputs.fuzz }}
        INPUT_MERGE: ${{ inputs.merge }}
        INPUT_COMPARE: ${{ inputs.compare }}
      run: |
        if [ -n "$INPUT_FUZZ" ]; then export INPUT_CORPUS="${INPUT_CORPUS:-conformance-corpus}"; fi
        exec "$RUNNER_TEMP/conformance/bin/python" -P -m conformance.cli.action

    # Most of all when the fuzz has failed, since then there is something to keep.
    - name: Save the corpus
      if: always() && inputs.fuzz != ''
      uses: actions/cache/save@v6
      with:
        path: ${{ inputs.corpus || 'conformance-corpus' }}
        key: ${{ steps.corpus.outputs.name }}-${{ github.run_id }}-${{ github.run_attempt }}
