"""How long `hook` takes with 20 guards, beside `replay-tui --version`.

python benchmarks/hook_speed.py [REVISION]

`--version` is that of REVISION, by default the last one without guards. Times are CPU time.
"""

import compileall
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import tomlkit
from harness.costs import OURS
from harness.wording import verdict

TOP = Path(__file__).resolve().parents[1]
ROUNDS = 41
MATCHES = [
    *({"command": command} for command in ("git push.* --force", "git reset --hard", "git clean")),
    *({"command": command} for command in ("git commit.* --no-verify", "npm publish", "sudo ")),
    *({"command": command} for command in (r"rm -\w*r\w* /", "(pip|uv pip) install")),
    *({"path": path} for path in ("/db/migrations", "*.lock", ".github/**", "vendor/")),
    *({"path": "*.go", "added": added} for added in ("//nolint", r"t\.Skip\(", r"panic\(")),
    *({"path": "tests/**", "added": added} for added in (r"mark\.skip", r"time\.sleep\(")),
    {"path": "tests/**", "removed": r"^\s*assert "},
    {"added": r"# type: ignore"},
    {"kind": "read", "path": ".env"},
]
CODE = "".join(f"    total += price({number})\n" for number in range(40))
CALLS = {
    "A command": ("Bash", {"command": "cd src && go test ./... 2>&1 | tail -20 > out.txt"}),
    "A denied command": ("Bash", {"command": "git add -A && git push origin --force"}),
    "A command denied by its file": ("Bash", {"command": "rm -r db/migrations"}),
    "An edit": (
        "Edit",
        {"file_path": "src/cart.go", "old_string": CODE, "new_string": f"{CODE}return total\n"},
    ),
    "A denied edit": (
        "Edit",
        {"file_path": "src/cart.go", "old_string": CODE, "new_string": f"{CODE}//nolint\n"},
    ),
    "A read": ("Read", {"file_path": "src/cart.go"}),
}


def seconds_of(arguments: list[str], code: Path, root: Path, event: str = "") -> tuple[float, str]:
    """Run the program that is in the folder `code`. Give its CPU time, and what it printed."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    environment = {"PYTHONPATH": str(code)}
    with subprocess.Popen([*OURS, *arguments], cwd=root, env=environment, **pipes) as process:
        process.stdin.write(event)
        process.stdin.close()
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return usage.ru_utime + usage.ru_stime, printed


def measure(old_code: Path, root: Path) -> None:
    times: dict[str, list[float]] = {name: [] for name in ("--version", *CALLS)}
    # They alternate, since a shared machine's speed drifts.
    for _ in range(ROUNDS):
        times["--version"].append(seconds_of(["--version"], old_code, root)[0])
        for name, (tool, arguments) in CALLS.items():
            call = {"tool_name": tool, "tool_input": arguments}
            event = json.dumps({"hook_event_name": "PreToolUse", "cwd": str(root), **call})
            seconds, printed = seconds_of(["hook", "--agent", "claude-code"], TOP, root, event)
            assert '"deny"' in printed if "denied" in name else not printed, printed
            times[name].append(seconds)
    unit = median(times.pop("--version"))
    print(f"--version: {unit:.3f} s")
    for name, each in times.items():
        took = median(each)
        print(f"{name}: {took:.3f} s, {took / unit:.2f} × --version. {verdict(took, unit)}")


def main(revision: str = "5165a71") -> None:
    with tempfile.TemporaryDirectory() as folder:
        old_code, root = Path(folder, "old"), Path(folder, "shop")
        old_code.mkdir()
        archive = subprocess.check_output(["git", "archive", revision, "replay_tui"], cwd=TOP)
        subprocess.run(["tar", "-x"], input=archive, cwd=old_code, check=True)
        for code in (old_code, TOP):
            compileall.compile_dir(code / "replay_tui", quiet=1)
        subprocess.run(["git", "init", "-q", root], check=True)
        rules = {f"rule_{n}": {"match": match, "guard": "deny"} for n, match in enumerate(MATCHES)}
        (root / ".nooa").mkdir()
        (root / ".nooa/policy.toml").write_text(tomlkit.dumps({"config": rules}))
        measure(old_code, root)


if __name__ == "__main__":
    main(*sys.argv[1:])
