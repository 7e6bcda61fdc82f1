// Preloaded into every Node process of a verify command, it adds itself to Jest or Vitest as a reporter.
// It writes the events that conformance_audit_results.py writes, for whole files.
const { appendFileSync, realpathSync } = require("node:fs");

const KEPT = Symbol.for("conformance.audit.results");
const note = (event, file = "") => appendFileSync(process[KEPT], JSON.stringify([event, file, ""]) + "\n");
const noteFile = (file, hasFailed) => note(hasFailed ? "failed" : "passed", file);
const SCRIPT = /[/](jest)(?:-cli)?[/]bin[/]jest\.js$|[/](vitest)[/]vitest\.mjs$/;

function runnerHere() {
  try {
    return SCRIPT.exec(realpathSync(process.argv[1]))?.slice(1).find(Boolean);
  } catch {
    return undefined; // A script given with -e, or without its extension.
  }
}

const runner = process.env.CONFORMANCE_AUDIT_RESULTS && runnerHere();
if (runner && !process.argv.includes("--listTests") && process.argv[2] !== "list") {
  // Taken away, so that neither a worker nor a runner that a test starts writes there too.
  process[KEPT] = process.env.CONFORMANCE_AUDIT_RESULTS;
  delete process.env.CONFORMANCE_AUDIT_RESULTS;
  const option = runner === "jest" ? "--reporters" : "--reporter";
  const end = process.argv.includes("--") ? process.argv.indexOf("--") : process.argv.length;
  process.argv.splice(end, 0, `${option}=default`, `${option}=${__filename}`);
  note("began");
}

module.exports = class Reporter {
  // Jest.
  onRunComplete(_contexts, { testResults, numTotalTestSuites }) {
    for (const each of testResults) noteFile(each.testFilePath, each.numFailingTests || each.testExecError);
    if (testResults.length >= numTotalTestSuites) note("over");
  }

  // Vitest 3 and later.
  onTestRunEnd(modules) {
    for (const each of modules) noteFile(each.moduleId, each.state() === "failed");
    note("over");
  }
};
