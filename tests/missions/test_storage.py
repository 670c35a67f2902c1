"""What is stored is read back as it was, or the damage is named."""

import os
import shutil
import sqlite3
import struct
from contextlib import closing

import pytest
from harness import QUICK, boats, flotilla, free_url, rows, serve

# Root may write anywhere unless it gives up that right.
NO_OVERRIDE = ["setpriv", "--inh-caps=-dac_override", "--bounding-set=-dac_override"]


def test_a_flipped_bit_in_a_reading_is_found_and_the_rest_can_be_saved(tmp_path):
    flotilla("run", *QUICK, "--out", tmp_path)
    samples = rows(tmp_path / "samples.csv")
    stored = bytearray((tmp_path / "mission.db").read_bytes())
    with closing(sqlite3.connect(tmp_path / "mission.db")) as database:
        (message,) = database.execute("SELECT message FROM entries WHERE seq = 2").fetchone()
    values_at = message.index(struct.pack("BB", 0x12, 8), message.index(b"\x22"))
    stored[stored.rindex(message) + values_at + 8] ^= 1
    (tmp_path / "mission.db").write_bytes(stored)

    complaint = flotilla("export", tmp_path, status=2).stderr
    assert "mission.db: row" in complaint and "'entries' is damaged" in complaint
    assert rows(tmp_path / "samples.csv") == samples
    assert "Left out: row" in flotilla("export", tmp_path, "--skip-damaged").stderr
    assert len(rows(tmp_path / "samples.csv")) == len(samples) - 1


def test_a_journal_makes_up_for_a_damaged_row(processes, tmp_path):
    url, out = free_url(), tmp_path / "out"
    flags = [*QUICK, "--time-scale", 100, "--range-m", 1200, "--until-home"]
    for process in (serve(processes, url, out, *flags), boats(processes, url, tmp_path / "a")):
        processes.finish(process)
    before = {name: rows(out / name) for name in ("samples.csv", "tracks.csv")}
    with closing(sqlite3.connect(out / "mission.db")) as database, database:
        database.execute("UPDATE entries SET message = x'00' WHERE rowid % 2 = 0")
    (journal,) = (tmp_path / "a").glob("*.journal")
    assert "Left out" in flotilla("export", out, "--skip-damaged", "--journal", journal).stderr
    assert {name: rows(out / name) for name in before} == before


def test_exports_may_run_at_once(processes, tmp_path):
    flotilla("run", *QUICK, "--set", "map.cell_m=10", "--range-m", 600, "--out", tmp_path / "out")
    before = (tmp_path / "out/maps/field_1.tif").read_bytes()
    for export in [processes.start("export", tmp_path / "out") for _ in range(8)]:
        processes.finish(export)
    assert (tmp_path / "out/maps/field_1.tif").read_bytes() == before
    assert not list(tmp_path.rglob("*.part"))


@pytest.mark.parametrize("journal_mode", ["as left", "wal"])
def test_a_finished_live_mission_is_read_from_a_read_only_folder(journal_mode, processes, tmp_path):
    mission = tmp_path / "a mission?#%"
    flags = ["--boats", 1, "--time-scale", 300, "--range-m", 800, "--until-home"]
    processes.finish(serve(processes, free_url(), mission, *QUICK, *flags))
    with closing(sqlite3.connect(mission / "mission.db")) as database:
        assert database.execute("PRAGMA journal_mode").fetchone() == ("delete",)
        if journal_mode == "wal":
            database.execute("PRAGMA journal_mode = WAL")
    mission.chmod(0o555)
    prefix = NO_OVERRIDE if os.geteuid() == 0 else []
    assert "--out" in flotilla("export", mission, prefix=prefix, status=2).stderr
    flotilla("export", mission, "--out", tmp_path / "copy", prefix=prefix)
    assert rows(tmp_path / "copy/samples.csv") == rows(mission / "samples.csv")
    mission.chmod(0o755)


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_the_folder_is_synced_after_the_database_is_renamed_into_it(tmp_path):
    trace = ["strace", "-f", "-y", "-e", "trace=/rename|sync", "-o", tmp_path / "trace"]
    flotilla("run", *QUICK, "--range-m", 500, "--out", tmp_path / "out", prefix=trace)
    calls = (tmp_path / "trace").read_text().splitlines()
    (renamed,) = [i for i, call in enumerate(calls) if '/mission.db"' in call]
    assert f"{tmp_path}/out>" in calls[renamed + 1] and "fsync" in calls[renamed + 1]


def test_a_journal_that_cannot_be_read_is_not_taken_for_an_empty_one(processes, tmp_path):
    url = free_url()
    serve(processes, url, tmp_path / "out", *QUICK)
    (tmp_path / "a").mkdir()
    (tmp_path / "a/a-1.journal").symlink_to("/proc/self/mem")  # It opens, and each read fails.
    failure = processes.finish(boats(processes, url, tmp_path / "a"), status=1, timeout_s=30)
    assert "a-1.journal: Input/output error" in failure
