"""The mission outlives the coordinator's machine."""

import os
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest
from harness import BIN, QUICK, Operator, boats, eventually, flotilla, free_url
from harness import rows, serve, summary
from postgres import PASSWORD, Postgres

PACE = ["--time-scale", 40, "--until-home"]
MISSION = [*QUICK, "--range-m", 2500]


@pytest.fixture
def postgres():
    with closing(Postgres(free_url().rsplit(":", 1)[1])) as server:
        yield server


def await_samples(ctl, more):
    wanted = ctl.status()["samples"] + more
    eventually(lambda: ctl.status()["samples"] >= wanted)


def kill(process):
    process.kill()
    process.wait()


def test_an_old_backup_just_works(processes, tmp_path, check_stored_once):
    url, out, copy = free_url(), tmp_path / "out", tmp_path / "copy"
    coordinator = serve(processes, url, out, *MISSION, *PACE)
    fleet = boats(processes, url, tmp_path / "a", 3)
    ctl = Operator(url)
    await_samples(ctl, 2)
    copy.mkdir()
    with closing(sqlite3.connect(out / "mission.db")) as live:
        with closing(sqlite3.connect(copy / "mission.db")) as backup:
            live.backup(backup)
    for _ in range(2):
        kill(coordinator)
        coordinator = serve(processes, url, out, *PACE)
        await_samples(ctl, 2)
    kill(coordinator)

    coordinator = serve(processes, url, copy, *PACE)
    eventually(lambda: ctl.status()["epoch"] > 3)
    processes.finish(coordinator)
    processes.finish(fleet)
    check_stored_once(copy, [tmp_path / "a"])


def test_a_lost_folder_is_recovered_from_the_boats(processes, tmp_path, check_stored_once):
    url, new = free_url(), tmp_path / "new"
    coordinator = serve(processes, url, tmp_path / "out", *MISSION, *PACE)
    fleets = [boats(processes, url, tmp_path / name, 2) for name in "ab"]
    ctl = Operator(url)
    await_samples(ctl, 4)
    ctl("keep-out", "nets", -87.504, 47.603, "radius_m=30")
    eventually(lambda: not any(boat["lacks_zones"] for boat in ctl.boats().values()))
    mission = ctl.status()["mission"]
    kill(coordinator)
    shutil.rmtree(tmp_path / "out")

    coordinator = serve(processes, url, new, "--recover", "--until-home")
    eventually(lambda: [zone["name"] for zone in ctl.status()["zones"]] == ["nets"])
    for process in (coordinator, *fleets):
        processes.finish(process)
    count = check_stored_once(new, [tmp_path / "a", tmp_path / "b"])
    assert summary(new)["mission"] == mission

    flotilla("export", tmp_path / "a", "--journal", tmp_path / "b", "--out", tmp_path / "bare")
    assert check_stored_once(tmp_path / "bare", [tmp_path / "a", tmp_path / "b"]) == count
    flotilla("map", tmp_path / "a/a-1.journal", "--value", "field_1", "--out", tmp_path / "map")
    assert (tmp_path / "map/maps/field_1.tif").exists()


def test_boats_of_two_missions_are_named_as_choices(processes, tmp_path):
    urls, missions, coordinators = [free_url(), free_url()], [], []
    for name, url in zip("ab", urls):
        coordinators.append(serve(processes, url, tmp_path / f"out-{name}", *MISSION))
        boats(processes, f"{url},{urls[1]}" if name == "a" else url, tmp_path / name)
        Operator(url).wait_for(f"{name}-1", lambda boat: True)
        missions.append(Operator(url).status()["mission"])
    for coordinator in reversed(coordinators):
        kill(coordinator)
    text = processes.finish(serve(processes, urls[1], tmp_path / "new", "--recover"), status=2)
    assert all(word in text for word in (*missions, "--mission"))

    mistyped = serve(processes, urls[1], tmp_path / "none", "--recover", "--mission", "0123")
    processes.says(mistyped, f"boats of mission {missions[0]} are heard")
    kill(mistyped)
    serve(processes, urls[1], tmp_path / "picked", "--recover", "--mission", missions[1])
    assert Operator(urls[1]).status()["mission"] == missions[1]


def test_with_keys_a_mission_is_recovered_only_from_listed_boats(processes, tmp_path):
    keys, url = tmp_path / "keys", free_url()
    flotilla("keygen", "--out", keys, "--boat", "north", "--boat", "gone", "--operator", "desk")
    ctl, missions = Operator(url, "--key", keys / "desk.key"), {}
    for name in ("gone", "north"):
        coordinator = serve(processes, url, tmp_path / f"out-{name}", *MISSION, "--keys", keys)
        flags = ["--connect", url, "--key", keys / f"{name}.key", "--name", name]
        processes.start("boats", *flags, "--state", tmp_path / name)
        ctl.wait_for(f"{name}-1", lambda boat: True)
        missions[name] = ctl.status()["mission"]
        kill(coordinator)
    flotilla("keygen", "--out", keys, "--revoke", "gone")
    serve(processes, url, tmp_path / "new", "--recover", "--keys", keys)
    assert ctl.status()["mission"] == missions["north"]


def test_a_standby_takes_over(processes, tmp_path, postgres, check_stored_once):
    urls = [free_url(), free_url()]
    flags = [*QUICK, "--range-m", 4000, *PACE, "--store", postgres.url()]

    def start(index):
        return serve(processes, urls[index], tmp_path / f"out-{index}", *flags)

    first = start(0)
    ctl = Operator(",".join(urls))
    ctl.status()
    second = start(1)
    processes.says(second, "Standing by")
    fleet = boats(processes, ",".join(urls), tmp_path / "a", 3)
    await_samples(ctl, 2)

    first.send_signal(signal.SIGSTOP)
    eventually(lambda: ctl.status()["epoch"] == 2)
    first.send_signal(signal.SIGCONT)
    assert "another coordinator has taken over" in processes.finish(first, status=1)
    postgres.control("restart")
    await_samples(ctl, 1)
    first = start(0)
    processes.says(first, "Standing by")
    kill(second)
    processes.finish(first)
    processes.finish(fleet)
    check_stored_once(tmp_path / "out-0", [tmp_path / "a"])

    flotilla("export", tmp_path / "again", "--store", postgres.url())
    assert rows(tmp_path / "again/samples.csv") == rows(tmp_path / "out-0/samples.csv")
    written = [file for file in tmp_path.rglob("*") if file.is_file()]
    assert not any(PASSWORD.encode() in file.read_bytes() for file in written)


def test_a_live_verdict_is_kept_in_the_shared_store(processes, tmp_path, postgres):
    flags = [*QUICK, "--range-m", 600, "--boats", 1, *PACE, "--store", postgres.url()]
    assert "guarantee 2" in processes.finish(serve(processes, free_url(), tmp_path / "a", *flags))
    assert "guarantee 2" in flotilla("export", tmp_path / "b", "--store", postgres.url()).stdout


def test_the_store_contract_holds_on_postgres(postgres):
    flags = ["--gtest_also_run_disabled_tests", "--gtest_filter=DISABLED_Postgres.*"]
    environment = {**os.environ, "FLOTILLA_POSTGRES": postgres.url()}
    printed = subprocess.check_output(
        [BIN.parent / "tests/bin/runtime_test", *flags], env=environment
    )
    assert b"[  PASSED  ] 1 test" in printed


def test_no_password_reaches_an_error(tmp_path, postgres):
    for password in ("wrong-one", "wrong/one", "wrong@one", "wrong%one"):
        done = flotilla("export", tmp_path, "--store", postgres.url(password=password), status=None)
        assert done.returncode != 0 and "wrong" not in done.stderr
