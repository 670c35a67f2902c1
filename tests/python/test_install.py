"""The compiler's cache holds nearly all of these builds."""

import os
import shutil
import subprocess
import sys

from harness import BIN, ROOT

MISSION = (
    "import flotilla; print(flotilla.__file__, flotilla.run(max_samples=9).summary['samples'])"
)
ALONE = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def run(*command, **options):
    options = {"env": ALONE, "capture_output": True, "text": True} | options
    done = subprocess.run(list(map(str, command)), **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def expect_mission(python, home, cwd, **options):
    file, samples = run(python, "-c", MISSION, cwd=cwd, **options).split()
    assert file.startswith(str(home)) and samples == "9"


def test_a_wheel_from_a_git_url_runs_a_mission(tmp_path):
    origin = tmp_path / "origin"
    shutil.copytree(
        ROOT, origin, ignore=shutil.ignore_patterns(".*", "build", "out", "node_modules")
    )
    git = ["git", "-C", origin, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "All of it"]):
        run(*git, *words)
    run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", tmp_path / "venv")
    pip = [tmp_path / "venv/bin/python", "-m", "pip"]
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir"]
    run(*pip, "wheel", *offline, "-w", tmp_path, f"git+{origin.as_uri()}")
    shutil.rmtree(origin)
    run(*pip, "install", *offline, *tmp_path.glob("flotilla-*.whl"))
    expect_mission(tmp_path / "venv/bin/python", tmp_path / "venv", tmp_path)


def test_the_debian_package_runs_a_mission(tmp_path):
    run("cpack", "-B", tmp_path, "-D", "CPACK_COMPONENTS_ALL=python", cwd=BIN.parent)
    (package,) = tmp_path.glob("python3-flotilla_*.deb")
    depends = run("dpkg-deb", "--field", package, "Depends")
    assert "python3-numpy" in depends and "gdal" in depends
    run("dpkg-deb", "--extract", package, tmp_path / "root")
    (home,) = tmp_path.glob("root/usr/lib/*/dist-packages")
    searched = run(sys.executable, "-c", "import site; print(*site.getsitepackages())").split()
    assert f"/{home.relative_to(tmp_path / 'root')}" in searched
    expect_mission(sys.executable, home, tmp_path, env=ALONE | {"PYTHONPATH": str(home)})
