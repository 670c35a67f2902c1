"""A file, a report or a peer gets no more than it should, and a refusal comes with its cause."""

import re
import signal
import socket
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pytest
import zmq
from harness import QUICK, ROOT, Operator, boats, eventually, flotilla, free_url, serve

SMALL = ["--set", "truth.count=1", "--set", "map.cell_m=50", "--range-m", 500]


@pytest.fixture
def mission_file(tmp_path):
    file = tmp_path / "theirs.toml"
    file.write_text(f'[planner]\nname = "outside"\nCommand = "touch {tmp_path}/ran; exit 3"\n')
    return file


@pytest.mark.parametrize("command", ["run", "serve", "chaos", "compare"])
def test_a_mission_file_runs_no_command_unless_it_is_trusted(command, mission_file, tmp_path):
    own = {"serve": ["--listen", free_url(), "--boats", 1, "--until-home", "--time-scale", 500]}
    words = [command, mission_file, *SMALL, *own.get(command, ["--seeds", 1] * (command != "run"))]
    words += ["--planners", "outside"] * (command == "compare") + ["--out", tmp_path / "out"]
    refusal = flotilla(*words, status=2).stderr
    assert "--trust" in refusal and "touch" in refusal and "theirs.toml" in refusal
    assert not (tmp_path / "ran").exists()
    flotilla(*words, "--trust", status=None)
    assert (tmp_path / "ran").exists()


def test_a_files_command_needs_no_trust_if_it_is_not_used(mission_file, tmp_path):
    flotilla("run", mission_file, *SMALL, "--planner", "random", "--out", tmp_path / "a")
    own = ["--set", "planner.command=exit 4", "--out", tmp_path / "b"]
    assert "status 4" in flotilla("run", mission_file, *SMALL, *own, status=1).stderr
    assert not (tmp_path / "ran").exists()


def test_a_stored_mission_never_supplies_a_command(processes, tmp_path, pb):
    url, out = free_url(), tmp_path / "out"
    command = ["--set", "planner.command=exit 3"]
    first = serve(processes, url, out, *SMALL, "--planner", "outside", *command)
    Operator(url).status()
    first.send_signal(signal.SIGINT)
    processes.finish(first)
    assert b"exit 3" not in (out / "mission.db").read_bytes()

    # Format 1 stored it, and had no checksums.
    with closing(sqlite3.connect(out / "mission.db")) as database, database:
        spec = pb.MissionSpec.FromString(
            *database.execute("SELECT message FROM briefing").fetchone()
        )
        spec.mission.planner.options["command"] = f"touch {tmp_path}/ran"
        database.execute("UPDATE briefing SET message = ?", [spec.SerializeToString()])
        added = {"progress": ["boats", "entries", "events"], "events": ["state", "trouble"]}
        for table in ("briefing", "progress", "planner", "boats", "entries", "events"):
            for column in ["crc", *added.get(table, [])]:
                database.execute(f"ALTER TABLE {table} DROP COLUMN {column}")
        database.execute("PRAGMA user_version = 1")
    refusal = flotilla("serve", "--listen", url, "--out", out, "--trust", status=2).stderr
    assert "planner.command" in refusal
    resumed = serve(processes, url, out, *command)
    boats(processes, url, tmp_path / "a")
    processes.says(resumed, "status 3")
    assert not (tmp_path / "ran").exists()
    assert b"exit 3" not in (tmp_path / "a/briefing.pb").read_bytes()


def test_reports_name_files_but_not_their_folders(tmp_path):
    private = tmp_path / "my private folder"
    private.mkdir()
    lake = private / "lake.geojson"
    lake.write_bytes((ROOT / "examples/lake.geojson").read_bytes())
    (private / "out/overlays").mkdir(parents=True)
    (private / "out/overlays/broken.geojson").write_text("{")
    flags = [*QUICK[2:], "--map", lake]
    flotilla("run", *flags, "--planner", "random", "--out", private / "out")
    table = [private / "out/samples.csv", "--value", "field_1", "--area", lake]
    flotilla("map", *table, "--out", private / "map")
    flotilla(
        "compare", *flags, "--planners", "random", "--seeds", "1..2", "--out", private / "both"
    )
    reports = list(private.rglob("*.html"))
    assert len(reports) == 3
    for report in reports:
        assert "private folder" not in report.read_text(), report
    assert "lake.geojson" in (private / "out/report.html").read_text()


def peak_megabytes(process):
    return (
        int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) >> 10
    )


@pytest.mark.parametrize(
    "frame", [b"\1\0", b"\3" + (1 << 19).to_bytes(8, "big") + bytes(1 << 19)], ids=len
)
def test_a_message_that_never_ends_is_not_buffered(frame, processes, tmp_path):
    url = free_url()
    coordinator = serve(processes, url, tmp_path / "out", *QUICK)
    Operator(url).status()
    before = peak_megabytes(coordinator)
    greeting = b"\xff" + bytes(8) + b"\x7f\3\0" + b"NULL".ljust(52, b"\0")
    ready = b"\5READY\x0bSocket-Type\0\0\0\6DEALER"
    with socket.create_connection(("127.0.0.1", int(url.split(":")[2])), timeout=20) as peer:
        peer.sendall(greeting + bytes([4, len(ready)]) + ready)
        answer = b""
        while b"READY" not in answer:
            answer += peer.recv(1024)
        megabyte = frame * ((1 << 20) // len(frame))
        with pytest.raises(ConnectionError):
            for _ in range(400 if len(frame) > 2 else 20):
                peer.sendall(megabyte)
    assert peak_megabytes(coordinator) < before + 64
    Operator(url).status()


def test_a_keyed_peer_is_bounded_too_and_may_send_any_amount_in_whole_packets(
    processes, tmp_path, pb
):
    url, keys = free_url(), tmp_path / "keys"
    flotilla("keygen", "--out", keys, "--operator", "desk")
    key = dict(line.split() for line in (keys / "desk.key").read_text().splitlines()[1:])
    coordinator = serve(processes, url, tmp_path / "out", *QUICK, "--keys", keys)
    status = pb.Envelope(version=2, to="coordinator", command={"id": 7}).SerializeToString()
    with zmq.Context() as context, context.socket(zmq.DEALER) as peer:
        peer.linger, peer.rcvtimeo = 0, 60_000
        peer.curve_serverkey = key["server"].encode()
        peer.curve_publickey, peer.curve_secretkey = key["public"].encode(), key["secret"].encode()
        peer.connect(url)
        for size in [1_000_000] * 5 + [100, 300] * 10_000:
            peer.send(bytes(size))
        peer.send(status)
        assert pb.Envelope.FromString(peer.recv()).reply.id == 7
        before = peak_megabytes(coordinator)
        peer.send_multipart([bytes(1_000_000)] * 150, copy=False)
        peer.rcvtimeo = 500

        def answers():
            peer.send(status)
            with suppress(zmq.Again):
                return peer.recv()

        eventually(answers)
    assert peak_megabytes(coordinator) < before + 64


def test_both_ends_say_that_the_coordinators_key_is_wrong(processes, tmp_path):
    url = free_url()
    for folder in ("ours", "theirs"):
        flotilla("keygen", "--out", tmp_path / folder, "--boat", "north", "--operator", "desk")
    coordinator = serve(processes, url, tmp_path / "out", *QUICK, "--keys", tmp_path / "ours")
    Operator(url, "--key", tmp_path / "ours/desk.key").status()
    flags = ["--key", tmp_path / "theirs/north.key", "--state", tmp_path / "north"]
    fleet = processes.start("boats", "--connect", url, *flags)
    assert "another coordinator key" in processes.finish(fleet, status=2, timeout_s=10)
    processes.says(coordinator, "127.0.0.1: its key file was made for another coordinator key")
    assert "keys, or neither" in Operator(url)("status", "--timeout-s", 1, status=2).stderr
    processes.says(coordinator, "keys, or neither")


def test_both_ends_say_that_a_boat_is_of_another_mission(processes, tmp_path):
    url = free_url()
    first = serve(processes, url, tmp_path / "first", *QUICK, "--time-scale", 10)
    fleet = boats(processes, url, tmp_path / "a")
    Operator(url).wait_for("a-1", lambda boat: boat["travelled_m"] > 60)
    first.kill()
    first.wait()
    second = serve(processes, url, tmp_path / "second", *QUICK, "--time-scale", 10)
    for process in (fleet, second):
        processes.says(process, "its journal is from mission", 15)
    assert fleet.poll() is None, "it is out on the water, and must bring itself home"
    fleet.kill()
    fleet.wait()
    assert "holds boats of mission" in processes.finish(boats(processes, url, tmp_path / "a"), 2)
    processes.says(second, "with journals from mission")
    assert processes.logs[second].read_text().count("refused 'a-1'") == 1
