"""The planner's speed and memory, as ratios taken side by side.

    npm install --prefix FOLDER jest-changed-files
    python tests/benchmarks/planner.py --jest FOLDER

Every figure is for a whole process. The exit status is 1 if a target is missed. It needs about 1 GB
of temporary disk (the large file is sparse), and removes what it builds.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PLANNER = [str(Path(sys.executable).with_name("prd-test-scope")), "plan", "--json"]
JEST = """require("jest-changed-files").getChangedFilesForRoots([process.cwd()], {})
  .then(found => console.log(JSON.stringify([...found.changedFiles])))"""
POLICY = {"enabled": True, "max_changed_files": 100_000, "core_paths": ["/pyproject.toml", "*.lock"]}
EDITED = 50
HASH_THEM = """import hashlib, pathlib, sys
names = pathlib.Path(sys.argv[1]).read_text().splitlines()
print("\\n".join(hashlib.sha256(open(name, "rb").read()).hexdigest() for name in names))"""


def source_file(root, number):
    return root / f"pkg{number // 2000}" / f"part{number // 20}" / f"module_{number}.py"


def build(root, count):
    (root / ".prd_plugin").mkdir(parents=True)
    (root / ".prd_plugin/config.json").write_text(json.dumps({"verification": {"test_scope": POLICY}}))
    (root / ".gitattributes").write_text("*.bin text=auto\n")
    (root / "data.bin").write_bytes(b"\0")
    for number in range(count):
        source_file(root, number).parent.mkdir(parents=True, exist_ok=True)
        source_file(root, number).write_text(f"value = {number % 100}\n")
    # Git re-reads files that are as new as its index, which a working repository's are not.
    time.sleep(1.1)
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid"]
    for words in (["init", "-q"], ["add", "-A"], [*identity, "-c", "gc.auto=0", "commit", "-qm", "base"]):
        subprocess.run(["git", *words], cwd=root, check=True)


def edit(root, numbers):
    for number in numbers:
        source_file(root, number).write_text(f"value = {number}  # edited\n")


def measure(command, root, cpu=False):
    """Seconds, the peak memory in MB of the largest process, and the output."""
    started = time.perf_counter()
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = usage.ru_utime + usage.ru_stime if cpu else time.perf_counter() - started
    if status:
        sys.exit(f"{command[0]} failed")
    return seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024), output


def medians(commands, root, runs, cpu):
    """The commands take turns, so that noise falls on all of them. The first round only warms caches."""
    rounds = [
        {name: measure(command, root, cpu)[0] for name, command in commands.items()} for _ in range(runs + 1)
    ]
    return {name: statistics.median(times[name] for times in rounds[1:]) for name in commands}


def check_count(found, expected):
    if len(found) != expected:
        sys.exit(f"expected {expected} changed files, and got {len(found)}")


def report(label, value, limit, unit="x"):
    print(
        f"  {label}: {value:.2f} {unit} (at most {limit}) {'ok' if value <= limit else 'MISSED'}", flush=True
    )
    return value <= limit


def few_changes(root, count, options):
    build(root, count)
    edit(root, range(0, count, count // EDITED))
    commands = {"planner": PLANNER, "git status": ["git", "status", "--porcelain"]}
    check_count(json.loads(measure(PLANNER, root)[2])["changed_files"], EDITED)
    if options.jest:
        commands["jest-changed-files"] = ["node", "-e", JEST]
        check_count(json.loads(measure(commands["jest-changed-files"], root)[2]), EDITED)
    times = medians(commands, root, options.runs, options.cpu)
    print(
        f"{count:,} files, {EDITED} changed:", ", ".join(f"{n} {t * 1000:.0f} ms" for n, t in times.items())
    )
    if count >= 100_000:
        yield report("against git status", times["planner"] / times["git status"], 1.3)
    if options.jest:
        yield report("against jest-changed-files", times["planner"] / times["jest-changed-files"], 1)
    else:
        print("  against jest-changed-files: not measured (pass --jest)")
    if count >= 100_000:
        yield from long_list(root, count, options)


def long_list(root, count, options):
    names = root / ".git/names"
    names.write_text("".join(f"{source_file(Path(), number)}\n" for number in range(count)))
    commands = {
        "planner": [*PLANNER, "--files-from", names],
        "hashlib": [sys.executable, "-c", HASH_THEM, names],
    }
    check_count(json.loads(measure(commands["planner"], root)[2])["changed_files"], count)
    if shutil.which("sha256sum"):
        commands["sha256sum"] = ["xargs", "--arg-file", names, "sha256sum"]
    times = medians(commands, root, min(options.runs, 3), options.cpu)
    print(f"A list of {count:,} files:", ", ".join(f"{n} {t:.2f} s" for n, t in times.items()))
    for name in list(times)[1:]:
        yield report(f"against hashing them with {name}", times["planner"] / times[name], 2)


def many_changes(root):
    build(root, 10_000)
    seconds = []
    for count, size in ((1_000, 200_000_000), (10_000, 2_000_000_000)):
        edit(root, range(count - 1))
        os.truncate(root / "data.bin", size)
        elapsed, memory, output = measure(PLANNER, root)
        check_count(json.loads(output)["changed_files"], count)
        print(f"{count:,} changed files, one of {size / 1e9:g} GB: {elapsed:.2f} s, {memory:.0f} MB")
        seconds.append(elapsed)
    yield report("time for ten times the work", seconds[1] / seconds[0], 12)
    yield report("peak memory", memory, 200, "MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--jest", type=Path, help="a folder whose node_modules holds jest-changed-files")
    parser.add_argument("--runs", type=int, default=15)
    parser.add_argument("--cpu", action="store_true", help="compare CPU time, as on a busy machine")
    parser.add_argument("--only", choices=["10k", "100k", "large"])
    options = parser.parse_args()
    # An installed package has its byte code, and the user's git settings are not under test.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")
    if options.jest:
        os.environ["NODE_PATH"] = str(options.jest.resolve() / "node_modules")
    rows = {
        "10k": lambda root: few_changes(root, 10_000, options),
        "100k": lambda root: few_changes(root, 100_000, options),
        "large": many_changes,
    }
    held = []
    for name in [options.only] if options.only else rows:
        with tempfile.TemporaryDirectory(prefix="planner-benchmark-") as folder:
            held += rows[name](Path(folder))
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
