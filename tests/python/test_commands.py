import html
import json
import os
import signal
import subprocess
import sys
import threading

import harness
import numpy as np
import pandas as pd
import pytest
from doubt_per_metre import plan
from harness import BIN, ROOT
from osgeo import gdal, osr

import flotilla

LAKE = ROOT / "examples/lake.geojson"
QUICK = {"planner": "random", "truth": {"count": 1}, "set": {"map.cell_m": 50}}


def same_table(columns, file):
    pd.testing.assert_frame_equal(
        pd.DataFrame(columns),
        pd.read_csv(file, keep_default_na=False, float_precision="round_trip"),
        check_dtype=False,
        check_exact=True,
    )


def test_a_seed_gives_the_command_lines_samples_and_maps(tmp_path):
    flags = ["--map", LAKE, "--boats", 3, "--seed", 5, "--set", "fleet.speed_mps=2"]
    harness.flotilla("run", *flags, "--max-samples", 30, "--out", tmp_path)
    result = flotilla.run(map=LAKE, boats=3, seed=5, fleet={"speed_mps": 2}, max_samples=30)
    same_table(result.samples, tmp_path / "samples.csv")
    same_table(result.events, tmp_path / "events.csv")
    assert result.summary == harness.summary(tmp_path)
    same_table(result.tracks, tmp_path / "tracks.csv")

    raster, ours = gdal.Open(str(tmp_path / "maps/field_2.tif")), result.maps["field_2"]
    np.testing.assert_array_equal(
        np.nan_to_num([ours.mean, ours.sd], nan=-9999), raster.ReadAsArray()
    )
    assert ours.transform == raster.GetGeoTransform()
    frame = osr.SpatialReference(ours.crs)
    degrees = frame.CloneGeogCS()
    degrees.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    place = osr.CoordinateTransformation(frame, degrees).TransformPoint(ours.x[7], ours.y[3])[:2]
    assert np.allclose(ours.to_lon_lat(ours.x[7], ours.y[3]), place, rtol=0, atol=1e-8)

    x, y = ours.to_local(result.samples["lon"], result.samples["lat"])
    cells = np.abs(ours.y - y[:, None]).argmin(axis=1), np.abs(ours.x - x[:, None]).argmin(axis=1)
    assert np.corrcoef(ours.mean[cells], result.samples["field_2"])[0, 1] > 0.99


def test_settings_take_the_shapes_of_the_mission_file(tmp_path):
    mission = tmp_path / "mission.toml"
    mission.write_text("seed = 9\nmax_samples = 50\n")
    result = flotilla.run(
        mission,
        max_samples=np.int64(8),
        boats=[{"name": "007"}, {"name": "b", "speed_mps": 2.5}],
        parameters=[{"name": "reason", "unit": 'µg/L "x"'}],
        faults=[{"kind": "crash", "target": "b", "at_s": 30, "for_s": 20}],
        no_return=False,
        threshold=None,
        **QUICK,
    )
    assert (result.summary["seed"], result.summary["samples"]) == (9, 8)
    assert set(result.samples["boat"]) == {"007", "b"}
    assert result.samples["reason"].dtype == float
    assert result.maps["reason"].unit == 'µg/L "x"'
    assert "fault" in result.events["event"]


def test_load_reads_the_outputs_or_else_the_record(tmp_path):
    ran = flotilla.run(out=tmp_path, **QUICK)
    with pytest.raises(ValueError, match="overwrite"):
        flotilla.run(out=tmp_path, **QUICK)
    same_table(flotilla.load(tmp_path).samples, tmp_path / "samples.csv")
    (tmp_path / "report.html").unlink()
    (tmp_path / "samples.csv").unlink()
    np.testing.assert_array_equal(
        flotilla.load(tmp_path).samples["field_1"], ran.samples["field_1"]
    )
    assert not (tmp_path / "samples.csv").exists()
    with pytest.raises(ValueError, match="mission"):
        flotilla.load(tmp_path / "maps")


def test_a_notebook_gets_the_report_in_a_frame_of_its_own():
    result = flotilla.run(max_samples=8, **QUICK)
    head, page = result._repr_html_().split('srcdoc="')
    assert 'sandbox="allow-scripts allow-downloads"' in head
    assert html.unescape(page.split('"')[0]) == result.report_html
    assert "8 samples" in repr(result)


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"fleet": {"speed": 2}}, "^unknown .*speed_mps"),
        ({"boats": -1}, "boats"),
        ({"truth": "absent.tif"}, "absent.tif: no such file"),
        ({"planner": "randm"}, "did you mean 'random'"),
        ({"planner": {"name": "outside", "function": "gone"}}, "only in the Python call"),
    ],
)
def test_wrong_input_raises_the_commands_message(settings, message):
    with pytest.raises(ValueError, match=message):
        flotilla.run(**settings)


def test_a_function_plans_as_it_does_in_its_own_process(tmp_path):
    command = f"planner.command={sys.executable} {ROOT}/python/examples/doubt_per_metre.py"
    flags = ["--planner", "outside", "--set", command, "--max-samples", 14]
    harness.flotilla("run", *flags, "--out", tmp_path / "outside")
    result = flotilla.run(planner=plan, max_samples=14, out=tmp_path / "inside")
    same_table(result.samples, tmp_path / "outside/samples.csv")
    harness.flotilla("export", tmp_path / "inside")


def test_a_planners_exception_reaches_the_caller_and_its_request_is_closed():
    kept = []

    def failing(request):
        kept.append((request, threading.current_thread()))
        raise KeyError("mine")

    for command in (flotilla.run, flotilla.chaos):
        with pytest.raises(KeyError, match="mine"):
            command(planner=failing)
    request, thread = kept[0]
    assert thread is threading.current_thread()
    with pytest.raises(RuntimeError, match="until its planner returns"):
        request.navigable([(0, 0)])
    with pytest.raises(ValueError, match="parameter 7"):
        flotilla.run(planner=lambda request: request.predict([(0, 0)], 7))


def test_compare_gives_the_command_lines_trials_on_any_number_of_threads(tmp_path):
    script = f"outside:command={sys.executable} {ROOT}/python/examples/doubt_per_metre.py"
    flags = ["--planners", f"random,{script}", "--seeds", "3..4", "--boats", "1,2"]
    harness.flotilla("compare", *flags, "--max-samples", 8, "--out", tmp_path)
    comparison = flotilla.compare(
        planners=["random", plan], seeds=range(3, 5), boats=[1, 2], max_samples=8, jobs=3
    )
    assert set(comparison.results["planner"]) == {"random", "outside:function=plan"}
    theirs = [float(row["r2"]) for row in harness.rows(tmp_path / "results.csv")]
    assert list(comparison.results["r2"]) == theirs
    assert len(pd.DataFrame(comparison.summary)) > 0
    with pytest.raises(ValueError, match="count up by one"):
        flotilla.compare(planners=["random"], seeds=[1, 5])


def test_chaos_gives_the_command_lines_report():
    printed = harness.flotilla("chaos", *harness.QUICK, "--seeds", "1..3", "--json").stdout
    report = flotilla.chaos(seeds=range(1, 4), **QUICK)
    assert report.summary == json.loads(printed)
    assert report.failures == [] and report.faults["injected"].sum() > 0


@pytest.mark.parametrize(
    "call",
    [
        "run(planner='random', boats=500, range_m=1e7, max_samples=10**9, truth={'count': 1})",
        "compare(planners=['random'], seeds=range(1, 10**4), boats=200, range_m=1e7, jobs=1)",
        "chaos(planner='random', seeds=range(1, 10**4), boats=200, range_m=1e7, jobs=1)",
    ],
)
def test_ctrl_c_ends_work_that_would_take_days(call):
    """The signal comes from a thread of Python's, which runs only if the lock is released."""
    script = f"""
import flotilla.commands, os, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(1, os.kill, (os.getpid(), {signal.SIGINT.value})).start()
try:
    flotilla.{call}
except KeyboardInterrupt:
    print(flotilla.run(max_samples=5, planner='random').summary['samples'])
"""
    assert subprocess.check_output([sys.executable, "-c", script], timeout=240) == b"5\n"


def test_a_plug_in_planner_is_known():
    script = "import flotilla; flotilla.run(planner='trough?')"
    plugin = BIN.parent / "tests/bin/libtrough_planner.so"
    environment = os.environ | {"FLOTILLA_PLUGINS": str(plugin)}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
    assert b"did you mean 'trough'" in done.stderr


def test_the_planners_part_needs_nothing_compiled():
    script = "import sys, flotilla; assert 'numpy' not in sys.modules; flotilla.View; flotilla.run"
    environment = os.environ | {"PYTHONPATH": str(ROOT / "python")}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
    assert b"ImportError: this needs Flotilla's compiled module" in done.stderr
