"""Separation, radios and changes of plan, as a user meets them."""

import itertools
import json
import math
import socket
import threading

import numpy as np
from harness import QUICK, ROOT, Operator, boats, events, eventually, flotilla, free_url
from harness import rows, serve, summary
from osgeo import gdal

DOCK = "fleet.launch=[-87.5077,47.6077]"


def test_tracks_csv_bears_out_the_closest_approach(tmp_path):
    flotilla(
        "run",
        *QUICK,
        "--boats",
        8,
        "--set",
        DOCK,
        "--set",
        "fleet.sorties=2",
        "--set",
        "fleet.recharge_s=60",
        "--range-m",
        900,
        "--out",
        tmp_path,
    )
    table = rows(tmp_path / "tracks.csv")
    assert list(table[0]) == ["boat", "time_s", "lon", "lat"]
    times = np.arange(0, summary(tmp_path)["duration_s"], 0.1)
    east_m, north_m = 75_200, 111_180  # A degree of each, here.
    paths = []
    for _, own in itertools.groupby(table, lambda row: row["boat"]):
        time_s, lon, lat = np.array(
            [[float(row[key]) for key in ("time_s", "lon", "lat")] for row in own]
        ).T
        assert np.isnan(lon).sum() == 1 and (np.diff(time_s) > 0).all()
        paths.append(
            sum(
                unit * np.interp(times, time_s, part, np.nan, np.nan)
                for part, unit in ((lon, east_m), (lat, 1j * north_m))
            )
        )
    closest = np.nanmin([abs(one - other) for one, other in itertools.combinations(paths, 2)])
    assert closest >= 5
    assert math.isclose(closest, summary(tmp_path)["closest_approach_m"], abs_tol=0.2)


def test_the_example_breaks_no_guarantee_under_chaos():
    flotilla(
        "chaos", ROOT / "examples/real-lake.toml", "--set", "truth.count=1", "--seeds", "1..12"
    )


def test_what_cannot_work_is_refused_with_the_cause(tmp_path):
    for settings, cause in [
        (["current.speed_mps=1.5"], "cannot stem"),
        ([DOCK, "radio.range_m=200", "radio.base=[-87.504,47.603]"], "would get no orders"),
        (["changes=[{kind='hold',boat='boat-1'}]"], "never resumed"),
        (["changes=[{kind='planner',planner={name='outside',command='true'}}]"], "command"),
        (["changes=[{kind='keep-out',name='z',place=[-87.4,47.6],radius_m=9}]"], "covers no water"),
    ]:
        flags = [word for setting in settings for word in ("--set", setting)]
        assert cause in flotilla("run", *flags, "--out", tmp_path, status=2).stderr


def test_a_current_from_a_raster_acts_as_the_same_steady_one(tmp_path):
    raster = gdal.GetDriverByName("GTiff").Create(
        str(tmp_path / "uv.tif"), 8, 8, 2, gdal.GDT_Float32
    )
    raster.SetGeoTransform([-87.56, 0.0125, 0, 47.65, 0, -0.0125])
    raster.SetProjection("EPSG:4326")
    raster.GetRasterBand(2).Fill(0.5)
    del raster
    durations_s = []
    for current in (f"{{file='{tmp_path}/uv.tif'}}", "{speed_mps=0.5,towards_deg=0}", "{}"):
        flags = ["--boats", 1, "--max-samples", 3, "--set", f"current={current}", "--overwrite"]
        flotilla("run", *QUICK, *flags, "--out", tmp_path / "out")
        durations_s.append(summary(tmp_path / "out")["duration_s"])
    mapped_s, steady_s, calm_s = durations_s
    assert abs(mapped_s - steady_s) < 0.01 * steady_s < abs(calm_s - steady_s)


def test_live_boats_make_their_sorties_and_report_their_use_of_a_short_radio(processes, tmp_path):
    flags = [*QUICK, "--boats", 2, "--time-scale", 100, "--range-m", 1500, "--until-home"]
    flags += ["--set", "fleet={sorties=2,recharge_s=100}", "--set", "radio.range_m=300"]
    processes.finish(serve(processes, free_url(), tmp_path, *flags))
    facts = summary(tmp_path)
    assert facts["travelled_m"] > 2 * 1500
    assert facts["bytes_sent"] > 1000 and facts["out_of_contact_s"] > 60


def test_changes_of_plan_outlive_the_coordinator(processes, tmp_path):
    url, out = free_url(), tmp_path / "out"
    flags = [*QUICK, "--time-scale", 10, "--range-m", 50000, "--set", DOCK]
    coordinator = serve(processes, url, out, *flags)
    boats(processes, url, tmp_path / "a", 2)
    ctl = Operator(url)
    ctl.wait_for("a-2", lambda boat: boat["travelled_m"] > 30)
    ring = [[-87.505, 47.602], [-87.503, 47.602], [-87.503, 47.604], [-87.505, 47.602]]
    (tmp_path / "zone.geojson").write_text(json.dumps({"type": "Polygon", "coordinates": [ring]}))

    ctl("fault", "partition", "a-2")
    ctl("keep-out", "nets", tmp_path / "zone.geojson")
    ctl("priority", "bay", -87.508, 47.6, "radius_m=200", "weight=3")
    ctl.wait_for("a-1", lambda boat: not boat["lacks_zones"])
    assert "Yet to hear of the latest keep-out zones: a-2" in ctl("status").stdout
    assert "keep-out zone" in ctl("goto", "a-1", -87.5035, 47.6025, status=2).stderr
    ctl("goto", "a-1", -87.5077, 47.606)
    ctl("hold", "a-1")
    ctl("planner", "lawnmower")

    coordinator.kill()
    coordinator.wait()
    coordinator = serve(processes, url, out, *flags)
    ctl.wait_for("a-1", lambda boat: boat["state"] == "held")
    status = ctl.status()
    assert status["planner"] == "lawnmower"
    assert [zone["name"] for zone in status["zones"]] == ["nets", "bay"]
    assert status["faults"] == [{"kind": "partition", "target": "a-2", "size": 0, "left_s": None}]
    ctl("heal")
    ctl.wait_for("a-2", lambda boat: not boat["lacks_zones"])
    ctl("lift", "nets")
    ctl("resume", "a-1")
    ctl.wait_for("a-1", lambda boat: boat["state"] == "working")
    coordinator.terminate()
    processes.finish(coordinator)
    assert events(out, "sent") == ["a-1"] and events(out, "fault-over") == ["a-2"]


def test_a_briefing_crosses_a_link_that_keeps_dropping(processes, tmp_path):
    """Each connection is cut before it could carry half of the briefing."""
    url = free_url()
    bearings = np.linspace(0, 2 * np.pi, 500, endpoint=False)
    radii = np.random.default_rng(1).uniform(0.0049, 0.005, bearings.size)
    shore = np.c_[-87.5 + 1.5 * radii * np.cos(bearings), 47.6 + radii * np.sin(bearings)].tolist()
    lake = tmp_path / "lake.geojson"
    lake.write_text(json.dumps({"type": "Polygon", "coordinates": [shore + shore[:1]]}))
    serve(processes, url, tmp_path / "out", *QUICK, "--map", lake, "--set", "radio.rate_bps=2400")
    Operator(url).status()
    radio = socket.create_server(("127.0.0.1", 0))
    carried = []

    def relay(source, sink, limit):
        total = 0
        try:
            while total < limit and (data := source.recv(256)):
                sink.sendall(data)
                total += len(data)
            sink.shutdown(socket.SHUT_RDWR)
        except OSError:
            pass
        carried.append(total)

    def accept():
        for _ in range(50):
            boat, _ = radio.accept()
            shore = socket.create_connection(("127.0.0.1", int(url.rsplit(":", 1)[1])))
            threading.Thread(target=relay, args=(boat, shore, math.inf), daemon=True).start()
            relay(shore, boat, 1300)

    threading.Thread(target=accept, daemon=True).start()
    (tmp_path / "boat.toml").write_text(
        f"name = 'real'\nconnect = 'tcp://127.0.0.1:{radio.getsockname()[1]}'\nstate = 'state'\n"
        f"range_m = 1000\nautopilot.port = 'udpin{free_url()[3:]}'\n"
        "[[sensors]]\nname = 's'\nkind = 'mavlink'\n"
        "values = [{parameter = 'field_1', field = 'depth'}]\n"
    )
    processes.start(tmp_path / "boat.toml", program="flotilla-boat")
    eventually((tmp_path / "state/briefing.pb").exists)
    assert (tmp_path / "state/briefing.parts").stat().st_size > 2 * 1300 and len(carried) > 2


def test_boats_keep_apart_on_a_lake_with_covariates(tmp_path):
    soil = ROOT / "examples/soil"
    mission = tmp_path / "lake.toml"
    mission.write_text(
        f"""
        map = {{ file = "{soil}/farm.geojson", crs = "local" }}
        covariates = [{{ name = "bed", raster = "{soil}/elevation.asc" }}]
        fleet = {{ boats = 6, launch = [200, 150] }}
        """
    )
    flotilla("run", mission, *QUICK, "--out", tmp_path / "out")
    assert summary(tmp_path / "out")["closest_approach_m"] > 5
