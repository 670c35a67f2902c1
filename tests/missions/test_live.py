import os
import signal
import time

import zmq
from harness import Operator, boats, eventually, events, flotilla, free_url, rows, serve, summary


def test_one_process_joins_late_and_one_is_killed(processes, tmp_path, check_stored_once):
    url, out = free_url(), tmp_path / "out"
    ctl = Operator(url)
    early = boats(processes, url, tmp_path / "a", 2)  # Before its coordinator.
    flags = ["--time-scale", 150, "--until-home", "--set", "link.grace_s=2"]
    coordinator = serve(processes, url, out, *flags)
    doomed = boats(processes, url, tmp_path / "b")
    ctl.wait_for("b-1", lambda boat: boat["samples"] >= 2)
    doomed.kill()
    late = boats(processes, url, tmp_path / "c")
    ctl.wait_for("b-1", lambda boat: boat["state"] == "lost" and not boat["holds_water"])

    for process in (coordinator, early, late):
        processes.finish(process)
    assert "b-1" in events(out, "lost")
    assert set(events(out, "home")) == {"a-1", "a-2", "c-1"}
    assert {row["boat"] for row in rows(out / "samples.csv")} == {"a-1", "a-2", "b-1", "c-1"}
    assert min(parameter["r2"] for parameter in summary(out)["parameters"].values()) > 0.9
    assert "finished" in flotilla("serve", "--listen", url, "--out", out).stdout
    assert "are done" in processes.finish(boats(processes, url, tmp_path / "c"))
    flotilla("export", out, "--journal", tmp_path / "b/b-1.journal")
    check_stored_once(out, [tmp_path / name for name in "abc"])


def test_an_operator_steers_the_mission(processes, tmp_path):
    url = free_url()
    ctl = Operator(url)
    coordinator = serve(processes, url, tmp_path / "out", "--boats", 3, "--time-scale", 10)
    ctl.wait_for("boat-1", lambda boat: boat["travelled_m"] > 5)
    ctl("hold")
    ctl.wait_for("boat-1", lambda boat: boat["state"] == "held")
    held_m = ctl.boats()["boat-1"]["travelled_m"]
    time.sleep(1)
    assert ctl.boats()["boat-1"]["travelled_m"] == held_m
    ctl("resume")
    ctl.wait_for("boat-1", lambda boat: boat["travelled_m"] > held_m)

    ctl("recall", "boat-1")
    ctl("drop", "boat-2")
    ctl("fault", "partition", "boat-3", "for_s=120")
    ctl("fault", "join", "extra")
    ctl.wait_for("boat-3", lambda boat: boat["state"] == "lost")
    ctl.wait_for("boat-1", lambda boat: boat["state"] == "home")
    ctl.wait_for("extra", lambda boat: boat["samples"] > 0)
    ctl.wait_for("boat-3", lambda boat: boat["state"] == "working")
    assert ctl.boats()["boat-2"]["state"] == "dropped"
    ctl.wait_for("boat-2", lambda boat: not boat["holds_water"])
    for name in ("boat-1", "boat-2"):
        ctl("resume", name)
        ctl.wait_for(name, lambda boat: boat["state"] == "working")
    assert "did you mean 'boat-1'" in ctl("drop", "boat1", status=2).stderr

    ctl("fault", "crash", "coordinator", "for_s=5")
    eventually(lambda: ctl.status()["epoch"] == 2)
    ctl("time-scale", 200)
    ctl("finish")
    processes.finish(coordinator)
    assert summary(tmp_path / "out")["stage"] == "finished"


def test_a_pattern_strikes_its_boats_and_their_process_ends(processes, tmp_path):
    url = free_url()
    ctl = Operator(url)
    serve(processes, url, tmp_path / "out", "--boats", 1, "--time-scale", 20)
    fleet = boats(processes, url, tmp_path / "a", 10)
    eventually(lambda: len(ctl.boats()) == 11)
    assert "matches 'b-*'" in ctl("drop", "b-*", status=2).stderr
    ctl("fault", "crash", "a-*")
    assert "down for good" in processes.finish(fleet)
    eventually(lambda: "Boats: 10 lost, 1 working" in ctl("status").stdout)
    names = [line.split()[0] for line in ctl("status").stdout.splitlines()[2:13]]
    assert names == [f"a-{number}" for number in range(1, 11)] + ["boat-1"]

    boats(processes, url, tmp_path / "a", 10)
    ctl.wait_for("a-10", lambda boat: boat["state"] == "working")


def test_an_interrupted_mission_resumes_and_keeps_others_out(
    processes, tmp_path, check_stored_once
):
    url, out = free_url(), tmp_path / "out"
    flags = ["--seed", 3, "--range-m", 2000, "--until-home"]
    coordinator = serve(processes, url, out, *flags, "--time-scale", 20)
    eventually((out / "mission.db").exists)
    flotilla("export", out)
    assert summary(out)["samples"] == 0
    fleet = boats(processes, url, tmp_path / "a", 2)
    Operator(url).wait_for("a-1", lambda boat: boat["samples"] > 0)

    def refusal(*arguments):
        return flotilla("serve", *arguments, status=2).stderr

    assert "in use by another" in refusal("--listen", free_url(), "--out", out)
    assert "already in use" in refusal("--listen", url, "--out", tmp_path / "other")
    assert not (tmp_path / "other").exists()
    twin = boats(processes, url, tmp_path / "twin/a")
    assert "already named 'a-1'" in processes.finish(twin, status=2)

    coordinator.send_signal(signal.SIGINT)
    assert "resumes it" in processes.finish(coordinator)
    assert "seed: 4 -> 3" in refusal("--listen", url, "--out", out, "--seed", 4)
    processes.finish(serve(processes, url, out, *flags, "--time-scale", 200))
    processes.finish(fleet)
    check_stored_once(out, [tmp_path / "a"])


def test_strangers_packets_do_no_harm(processes, tmp_path, pb):
    url = free_url()
    serve(processes, url, tmp_path / "out", "--boats", 1, "--time-scale", 10)
    ctl = Operator(url)
    mission = ctl.status()["mission"]
    with zmq.Context() as context, context.socket(zmq.DEALER) as stranger:
        stranger.setsockopt(zmq.RCVTIMEO, 20_000)
        stranger.setsockopt(zmq.LINGER, 0)
        stranger.connect(url)
        for size in range(200):
            stranger.send(os.urandom(size))
        stranger.send_multipart([b"several", b"frames"])
        beat = pb.Envelope(version=2, to="coordinator", **{"from": "nan"})
        beat.heartbeat.mission, beat.heartbeat.journal = mission, "j"
        beat.heartbeat.report.position.x = float("nan")
        stranger.send(beat.SerializeToString())
        crash = pb.Envelope(version=2, to="boat-1", fault={"kind": "CRASH"})
        stranger.send(crash.SerializeToString())
        beat.version = 3
        stranger.send(beat.SerializeToString())
        while "protocol version 3" not in pb.Envelope.FromString(stranger.recv()).refusal.reason:
            pass
        stranger.send(bytes(2 << 20))
    sailed_m = ctl.boats()["boat-1"]["travelled_m"]
    ctl.wait_for("boat-1", lambda boat: boat["travelled_m"] > sailed_m + 30)
    assert list(ctl.boats()) == ["boat-1"]


def test_a_journal_from_a_backup_is_refused(processes, tmp_path):
    url, journal = free_url(), tmp_path / "a/a-1.journal"
    serve(processes, url, tmp_path / "out", "--time-scale", 50)
    ctl = Operator(url)
    ctl("hold")
    fleet = boats(processes, url, tmp_path / "a")
    ctl.wait_for("a-1", lambda boat: boat["state"] == "held")
    backup = journal.read_bytes()
    ctl("resume")
    ctl.wait_for("a-1", lambda boat: boat["samples"] >= 2)
    fleet.kill()
    fleet.wait()
    journal.write_bytes(backup)
    assert "older than" in processes.finish(boats(processes, url, tmp_path / "a"), status=2)


def test_an_ipc_path_is_never_taken_over(processes, tmp_path):
    (tmp_path / "notes").write_text("precious")
    serve(processes, f"ipc://{tmp_path}/port", tmp_path / "out")
    Operator(f"ipc://{tmp_path}/port").status()
    for name in ("notes", "port"):
        flags = ["--listen", f"ipc://{tmp_path}/{name}", "--out", tmp_path / "other"]
        assert "already in use" in flotilla("serve", *flags, status=2).stderr
    assert (tmp_path / "notes").read_text() == "precious"
