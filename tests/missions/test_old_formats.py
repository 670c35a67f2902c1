"""Missions and journals that release 0.1.0 wrote, each with the tables that it exported from them.

The killed ones were live on the built-in lake. The coordinator got SIGKILL first and the boats in
north/ two seconds later, so the write-ahead log is unfolded and the journals hold unsent samples.
"""

import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest
from harness import boats, flotilla, free_url, rows, serve, summary

ARCHIVES = {file.name.split(".")[0]: file for file in Path(__file__).parent.glob("format-1/*.xz")}


def unpack(name, folder):
    with tarfile.open(ARCHIVES[name]) as archive:
        archive.extractall(folder)
    return folder / "mission"


def format_of(mission):
    with closing(sqlite3.connect(mission / "mission.db")) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


def readings(file):
    """Flags are a judgement, which a later release may make better."""
    return [row | {"flags": ""} for row in rows(file)]


@pytest.mark.parametrize("name", sorted(ARCHIVES))
def test_it_opens_whole_and_stays_as_it_was(name, tmp_path):
    mission = unpack(name, tmp_path)
    flotilla("export", mission)
    assert readings(mission / "samples.csv") == readings(tmp_path / "samples.csv")
    logged = rows(mission / "events.csv")
    assert [row for row in logged if "fault" not in row["event"]] == rows(tmp_path / "events.csv")
    assert sum("fault" in row["event"] for row in logged) == (4 if name == "finished" else 0)
    assert format_of(mission) == 1


def test_a_killed_missions_journals_can_be_added(tmp_path, check_stored_once):
    mission = unpack("killed-horizon", tmp_path)
    flotilla("export", mission, *(f"--journal={file}" for file in tmp_path.rglob("*.journal")))
    stored = check_stored_once(mission, [mission / "boats", tmp_path / "north"])
    assert stored > len(rows(tmp_path / "samples.csv"))


@pytest.mark.parametrize("name", ["killed-horizon", "killed-lawnmower"])
def test_a_killed_mission_resumes_with_its_boats(name, processes, tmp_path, check_stored_once):
    mission, url = unpack(name, tmp_path), free_url()
    coordinator = serve(processes, url, mission, "--time-scale", 200, "--until-home")
    processes.finish(boats(processes, url, tmp_path / "north", 2))
    processes.finish(coordinator)
    before, after = readings(tmp_path / "samples.csv"), readings(mission / "samples.csv")
    assert after[: len(before)] == before and len(after) > 2 * len(before)
    assert not [row for row in rows(mission / "events.csv") if row["event"] == "planner"]
    assert summary(mission)["stage"] == "finished" and format_of(mission) == 2
    check_stored_once(mission, [mission / "boats", tmp_path / "north"])
