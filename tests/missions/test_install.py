import re
import shutil
import subprocess
import urllib.request

import pytest
from harness import BIN, ROOT, eventually, free_url, summary


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    tmp_path = tmp_path_factory.mktemp("package")
    run("cpack", "-B", tmp_path, cwd=BIN.parent)
    (boat,), (shore,) = tmp_path.glob("flotilla-boat_*.deb"), tmp_path.glob("flotilla_*.deb")
    assert "gdal" in run("dpkg-deb", "--field", shore, "Depends")
    assert "gdal" not in run("dpkg-deb", "--field", boat, "Depends")
    run("dpkg-deb", "--extract", shore, tmp_path / "root")
    return tmp_path / "root/usr"


def test_the_package_serves_the_live_page_from_anywhere(prefix, tmp_path):
    page = free_url().replace("tcp", "http")
    flags = ["--boats", "2", "--listen", free_url(), "--http", page.removeprefix("http://")]

    def fetch(path):
        try:
            return urllib.request.urlopen(f"{page}/{path}", timeout=30).read().decode()
        except OSError:
            return ""

    command = [prefix / "bin/flotilla", "serve", *flags, "--out", "out"]
    with subprocess.Popen(command, cwd=tmp_path, env={}) as server:
        try:
            html = eventually(lambda: fetch(""))
            scripts = [fetch(path) for path in re.findall(r'<script[^>]* src="/?([^"]+)"', html)]
            assert "leaflet" in "".join([html, *scripts]).lower()
            eventually(lambda: "boat-2" in fetch("api/status"))
        finally:
            server.kill()


def test_the_package_runs_a_planner_that_was_built_against_it(prefix, tmp_path):
    example = prefix / "share/doc/flotilla/examples/own-planner"
    run("cmake", "-S", example, "-B", tmp_path / "own", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path / "own")
    flags = ["--planner", "climber", "--max-samples", 9, "--out", "out"]
    plugins = {"FLOTILLA_PLUGINS": "own/libclimber.so"}
    run(prefix / "bin/flotilla", "run", *flags, cwd=tmp_path, env=plugins)
    assert summary(tmp_path / "out")["planner"] == "climber"
    assert (tmp_path / "out/report.html").exists()


def test_a_planner_builds_through_fetch_content(tmp_path):
    origin = tmp_path / "origin"
    unwanted = shutil.ignore_patterns(".*", "build", "out", "node_modules")
    shutil.copytree(ROOT, origin, ignore=unwanted)
    git = ["git", "-C", origin, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "All of it"]):
        run(*git, *words)

    url = f"-DFLOTILLA_GIT={origin.as_uri()}"
    run("cmake", "-S", ROOT / "examples/own-planner", "-B", tmp_path, "-G", "Ninja", url)
    run("cmake", "--build", tmp_path, "--target", "climber")
    plugins = {"FLOTILLA_PLUGINS": str(tmp_path / "libclimber.so")}
    assert "climber" in run(BIN / "flotilla", "planners", env=plugins)
