"""Runs clang-tidy on the units that hold the given files, or on all.

A unit whose content has passed before is skipped.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CLANG_TIDY = "clang-tidy-22"
# The flags are GCC's, and Clang does not know all of them.
EXTRA_FLAGS = ["--extra-arg=-Wno-error", "--extra-arg=-Wno-unknown-warning-option"]
ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build/release"
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "flotilla-tidy"


def sources(entry: dict[str, str]) -> list[Path]:
    """The project's files in a unit: a folder's, one file, or none if the code is generated."""
    file = Path(entry["file"])
    if file.parent.name == "Unity":
        return [Path(name) for name in re.findall(r'#include "(.*)"', file.read_text())]
    return [] if file.is_relative_to(BUILD) else [file]


def fingerprint(entry: dict[str, str], tool_version: bytes) -> str:
    """Covers the tool, its settings, the flags, the file and every project header it includes."""
    words = shlex.split(entry["command"])
    flags = [word for word in words[: words.index("-o")] if word != "-Werror"]
    rule = subprocess.check_output([*flags, "-MM", entry["file"]], cwd=BUILD, text=True)
    digest = hashlib.sha256(tool_version + (ROOT / ".clang-tidy").read_bytes())
    digest.update(" ".join(flags).replace(str(ROOT), "").encode())
    for included in shlex.split(rule.replace("\\\n", " "))[1:]:
        digest.update((BUILD / included).read_bytes().replace(bytes(ROOT), b""))
    return digest.hexdigest()


def passes(entry: dict[str, str], tool_version: bytes) -> bool:
    mark = PASSED / fingerprint(entry, tool_version)
    if mark.exists():
        return True
    command = [CLANG_TIDY, "--quiet", *EXTRA_FLAGS, "-p", str(BUILD), entry["file"]]
    outcome = subprocess.run(command, capture_output=True, text=True)
    if outcome.returncode == 0:
        mark.touch()
    else:
        print(outcome.stdout or outcome.stderr, flush=True)
    return outcome.returncode == 0


def main() -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    wanted = [Path(name).resolve() for name in sys.argv[1:]] or [ROOT]
    entries = [
        entry
        for entry in json.loads((BUILD / "compile_commands.json").read_text())
        if any(file.is_relative_to(place) for file in sources(entry) for place in wanted)
    ]
    tool_version = subprocess.check_output([CLANG_TIDY, "--version"]).splitlines()[0]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda entry: passes(entry, tool_version), entries))
    print(f"clang-tidy: {sum(results)} of {len(results)} units are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
