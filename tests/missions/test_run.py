import json
import re
import sqlite3

import pytest
from geography import check_mission_on
from harness import QUICK, ROOT, flotilla, rows, summary

LAKE = ROOT / "examples/lake.geojson"


def test_a_mission_stays_on_its_lake_and_maps_it(tmp_path):
    flotilla("run", "--map", LAKE, "--out", tmp_path / "out")
    check_mission_on(LAKE, tmp_path / "out")
    facts = summary(tmp_path / "out")
    assert facts["samples"] == len(rows(tmp_path / "out/samples.csv"))
    assert min(parameter["r2"] for parameter in facts["parameters"].values()) > 0.9


def test_a_seed_gives_the_same_bytes_while_others_run(processes, tmp_path):
    seeds = {"a": 5, "b": 5, "c": 5, "other": 6}
    runs = [processes.start("run", "--seed", s, "--out", tmp_path / n) for n, s in seeds.items()]
    for run in runs:
        processes.finish(run)
    a, b, c, other = ((tmp_path / name / "samples.csv").read_bytes() for name in seeds)
    assert a == b == c != other


def test_export_rebuilds_the_outputs_from_the_database_alone(tmp_path):
    flotilla("run", "--boats", 2, "--out", tmp_path / "run")
    (tmp_path / "copy").mkdir()
    (tmp_path / "run/mission.db").rename(tmp_path / "copy/mission.db")
    flotilla("export", tmp_path / "copy", "--routes")
    for name in ("samples.csv", "tracks.geojson", "summary.json", "maps/field_1.tif"):
        assert (tmp_path / "copy" / name).read_bytes() == (tmp_path / "run" / name).read_bytes()

    stops = [row for row in rows(tmp_path / "run/samples.csv") if row["boat"] == "boat-1"]
    items = json.loads((tmp_path / "copy/routes/boat-1.plan").read_text())["mission"]["items"]
    holds = [item["params"] for item in items if item["command"] == 16 and item["params"][0]]
    assert [hold[4] for hold in holds] == pytest.approx([float(r["lat"]) for r in stops], abs=1e-6)

    flotilla("export", tmp_path / "copy", "--routes", "--route-items", 6)
    assert not (tmp_path / "copy/routes/boat-1.plan").exists()
    count = len(list(tmp_path.glob("copy/routes/boat-1.part-*.plan")))
    files = [tmp_path / f"copy/routes/boat-1.part-{i + 1}.plan" for i in range(count)]
    parts = [json.loads(file.read_text())["mission"]["items"] for file in files]
    assert all(len(part) <= 5 and part[:2] == items[:2] for part in parts)
    joined = [item["params"] for part in parts for item in part[2:]]
    assert joined == [item["params"] for item in items[2:]]

    with sqlite3.connect(tmp_path / "copy/mission.db") as database:
        database.execute("PRAGMA user_version = 99")
    assert "format version 99" in flotilla("export", tmp_path / "copy", status=2).stderr


def test_earlier_samples_steer_the_boats_to_what_is_unknown(tmp_path):
    def east_share(folder):
        own = [row for row in rows(folder / "samples.csv") if row["journal"] != "earlier"]
        return sum(float(row["lon"]) > 10.015 for row in own) / len(own)

    mission = ["--map", LAKE, "--set", "truth.count=1"]
    flotilla("run", *mission, "--planner", "lawnmower", "--out", tmp_path / "all")
    mission += ["--boats", 1, "--set", "fleet.launch=[10.015,60.002]", "--range-m", 2500]
    known = [row for row in rows(tmp_path / "all/samples.csv") if float(row["lon"]) > 10.015]
    lines = ["lon;lat;Field_1"] + [f"{row['lon']};{row['lat']};{row['field_1']}" for row in known]
    (tmp_path / "east.csv").write_text("\n".join(lines))
    flotilla(
        "run",
        *mission,
        "--set",
        f"earlier=[{{file='{tmp_path}/east.csv'}}]",
        "--out",
        tmp_path / "out",
    )
    assert summary(tmp_path / "out")["samples"] > len(known)
    assert east_share(tmp_path / "out") < 0.25


def test_names_stay_text_in_a_spreadsheet(tmp_path):
    flotilla("run", "--set", "boats=[{name='=1+1,\"x'}]", "--range-m", 500, "--out", tmp_path)
    assert {row["boat"] for row in rows(tmp_path / "samples.csv")} == {"'=1+1,\"x"}


@pytest.mark.parametrize(
    "flags, cause",
    [
        (["--set", "fleet.sped_mps=2"], "did you mean 'fleet.speed_mps'"),
        (["--planner", "lawnmover"], "did you mean 'lawnmower'"),
        (["--boat=3"], "unknown flag '--boat'; did you mean '--boats'"),
        (["--map", "absent.geojson"], "absent.geojson"),
        (["--set", "fleet.launch=[10.023,60.005]"], "is on land"),
        (["--set", "fleet.launch=[60.002,10.015]"], "longitude first"),
        (["--set", "map.cell_m=0.001"], "cell"),
        (["--set", "link.lease_s=3"], "three heartbeats"),
        (["--set", "faults=[{kind='crash',target='boat-9'}]"], "fault target 'boat-9'"),
        (["--boats", "0"], "at least one boat"),
        (["--boats", "many"], "not a number"),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(tmp_path, flags, cause):
    on_lake = [] if "--map" in flags else ["--map", LAKE]
    assert cause in flotilla("run", *on_lake, *flags, "--out", tmp_path / "out", status=2).stderr
    assert not (tmp_path / "out").exists()


def test_every_command_has_examples_that_use_only_its_flags():
    commands = re.findall(r"^  ([a-z]+)  ", flotilla("--help").stdout, re.M)
    assert "did you mean 'run'" in flotilla("rn", status=2).stderr and "run" in commands
    for command in commands:
        flags, examples = flotilla(command, "--help").stdout.split("Examples:")
        own = re.findall(f"^  flotilla {command}(.*)", examples, re.M)
        assert own, command
        assert set(re.findall(r" (--[a-z-]+)", "".join(own))) <= set(flags.split()), command


def test_a_mission_is_not_overwritten_unasked(tmp_path):
    flotilla("run", "--range-m", 500, "--out", tmp_path)
    before = (tmp_path / "mission.db").read_bytes()
    assert "--overwrite" in flotilla("run", "--out", tmp_path, status=2).stderr
    assert (tmp_path / "mission.db").read_bytes() == before
    flotilla("run", "--range-m", 500, "--set", "truth.count=1", "--out", tmp_path, "--overwrite")
    assert [file.name for file in (tmp_path / "maps").iterdir()] == ["field_1.tif"]


@pytest.mark.parametrize("name", ["survey", "faults"])
def test_the_examples_run(name, tmp_path):
    flotilla("run", ROOT / f"examples/{name}.toml", "--out", tmp_path)
    assert min(parameter["r2"] for parameter in summary(tmp_path)["parameters"].values()) > 0.8


@pytest.mark.parametrize("name", ["isolines", "line-bo"])
def test_the_seeking_examples_report_their_findings(name, tmp_path):
    flotilla("run", ROOT / f"examples/{name}.toml", "--out", tmp_path)
    assert json.loads((tmp_path / "findings.json").read_text())


def test_a_map_of_our_own_is_a_truth_of_one_parameter(tmp_path):
    flotilla("run", *QUICK, "--set", "parameters=[{name='depth'}]", "--out", tmp_path / "first")
    flotilla(
        "run", *QUICK, "--truth", tmp_path / "first/maps/depth.tif", "--out", tmp_path / "next"
    )
    assert list(summary(tmp_path / "next")["parameters"]) == ["depth"]


def test_an_outline_given_as_the_mission_file_is_pointed_to_its_flag(tmp_path):
    refusal = flotilla("run", LAKE, "--out", tmp_path, status=2)
    assert "--map FILE" in refusal.stderr


def test_advice_on_a_missions_table_names_its_keys_and_works(tmp_path):
    flotilla("run", *QUICK, "--max-samples", 12, "--out", tmp_path / "first")
    text = (tmp_path / "first/samples.csv").read_text()
    (tmp_path / "old.csv").write_text(text.replace("lon,lat", "a,b", 1))

    def run(keys, status):
        table = f"earlier=[{{file='{tmp_path}/old.csv'{keys}}}]"
        return flotilla("run", *QUICK, "--set", table, "--out", tmp_path / "next", status=status)

    advice = run("", 2).stderr
    assert "give earlier.x and earlier.y" in advice and "--" not in advice
    assert "samples of field_1; 0 rows skipped" in run(", x='a', y='b'", 0).stdout


@pytest.mark.parametrize(
    "text, encoding",
    [
        ("lon;lat;field_1\n{lon};{lat};1,250\n", "utf-8"),
        ("lon,lat,field_1\n{lon},{lat},1.25\n", "utf-16-le"),
    ],
)
def test_a_missions_table_takes_the_key_that_its_refusal_names(tmp_path, text, encoding):
    flotilla("run", *QUICK, "--max-samples", 4, "--out", tmp_path / "first")
    place = rows(tmp_path / "first/samples.csv")[0]
    (tmp_path / "old.csv").write_text(text.format(**place), encoding)

    def run(keys, status):
        table = f"earlier=[{{file='{tmp_path}/old.csv'{keys}}}]"
        return flotilla("run", *QUICK, "--set", table, "--out", tmp_path / "next", status=status)

    key = re.search(r'give earlier\.(\w+ = "[^"]+")', run("", 2).stderr)
    assert "1 simulated samples of field_1" in run(f", {key[1]}", 0).stdout
