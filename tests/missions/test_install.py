import subprocess

from harness import BIN, ROOT, summary


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_package_runs_a_planner_that_was_built_against_it(tmp_path):
    run("cpack", "-B", tmp_path, cwd=BIN.parent)
    (boat,), (shore,) = tmp_path.glob("flotilla-boat_*.deb"), tmp_path.glob("flotilla_*.deb")
    assert "gdal" in run("dpkg-deb", "--field", shore, "Depends")
    assert "gdal" not in run("dpkg-deb", "--field", boat, "Depends")
    run("dpkg-deb", "--extract", shore, tmp_path / "root")

    prefix = tmp_path / "root/usr"
    example = prefix / "share/doc/flotilla/examples/own-planner"
    run("cmake", "-S", example, "-B", tmp_path / "own", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path / "own")
    flags = ["--planner", "climber", "--max-samples", 9, "--out", "out"]
    plugins = {"FLOTILLA_PLUGINS": "own/libclimber.so"}
    run(prefix / "bin/flotilla", "run", *flags, cwd=tmp_path, env=plugins)
    assert summary(tmp_path / "out")["planner"] == "climber"
    assert (tmp_path / "out/report.html").exists()


def test_a_planner_builds_through_fetch_content(tmp_path):
    flags = ["-DFLOTILLA_GIT=unused", f"-DFETCHCONTENT_SOURCE_DIR_FLOTILLA={ROOT}"]
    run("cmake", "-S", ROOT / "examples/own-planner", "-B", tmp_path, *flags)
    run("cmake", "--build", tmp_path, "--target", "climber")
    plugins = {"FLOTILLA_PLUGINS": str(tmp_path / "libclimber.so")}
    assert "climber" in run(BIN / "flotilla", "planners", env=plugins)
