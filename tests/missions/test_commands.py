"""An operator's command does what it says and no more, and is confirmed only once it is stored."""

import re
import resource
import signal
import subprocess

import pytest
from harness import BIN, QUICK, Operator, boats, eventually, events, free_url, rows, serve


@pytest.fixture
def fleet(processes, tmp_path):
    url = free_url()
    ctl = Operator(url)
    ctl.url = url
    flags = ["--boats", 2, "--time-scale", 20, "--range-m", 50_000]
    ctl.coordinator = serve(processes, url, tmp_path / "out", *QUICK, *flags)
    for name in ("boat-1", "boat-2"):
        ctl.wait_for(name, lambda boat: boat["travelled_m"] > 20)
    return ctl


def stop(fleet, processes):
    fleet.coordinator.send_signal(signal.SIGINT)
    return processes.finish(fleet.coordinator)


def test_ending_a_hold_leaves_a_recalled_boat_in(fleet, processes, tmp_path):
    fleet("recall", "boat-1")
    fleet("hold")
    assert "stay in" in fleet("resume").stdout
    assert "not held" in fleet("end-hold", status=2).stderr
    fleet.wait_for("boat-2", lambda boat: boat["state"] == "working")
    stop(fleet, processes)
    assert events(tmp_path / "out", "resumed") == []


def test_ending_a_boats_own_hold_leaves_it_recalled(fleet, processes, tmp_path):
    fleet("recall", "boat-1")
    fleet("hold", "boat-1")
    assert "called in" in fleet("goto", "boat-1", -87.5077, 47.606, status=2).stderr
    assert "still recalled" in fleet("resume", "boat-1").stdout
    fleet.wait_for("boat-1", lambda boat: boat["state"] == "home")
    stop(fleet, processes)
    assert events(tmp_path / "out", "resumed") == []


def test_a_boat_that_cannot_be_held_does_not_keep_the_hold_from_the_rest(fleet):
    fleet("drop", "boat-1")
    assert "Skipped: 'boat-1'" in fleet("hold", "boat-*").stderr
    fleet.wait_for("boat-2", lambda boat: boat["state"] == "held")


def test_a_command_that_would_do_less_than_it_seems_says_so(fleet):
    assert "baot-2" in fleet("fault", "partition", "boat-1", "baot-2", status=2).stderr
    assert "takes no account" in fleet("priority", "bay", -87.508, 47.6, "radius_m=200").stdout


def test_a_recall_does_not_undo_a_drop(fleet):
    fleet("drop", "boat-1")
    fleet("recall", "boat-1")
    fleet("recall")
    fleet("resume")
    assert fleet.boats()["boat-1"]["state"] == "dropped"
    fleet.wait_for("boat-2", lambda boat: boat["state"] == "working")


def test_resume_says_when_there_is_nothing_to_resume(fleet):
    for words in (["resume"], ["resume", "boat-1"], ["resume", "boat-*"]):
        assert "nothing to resume" in fleet(*words, status=2).stderr
    fleet("recall", "boat-1")
    assert "Skipped: 'boat-2'" in fleet("resume", "boat-*").stderr

    fleet("fault", "leave", "boat-1")
    fleet.wait_for("boat-1", lambda boat: not boat["holds_water"])
    fleet("recall", "boat-1")
    assert "is leaving" in fleet("resume", "boat-1", status=2).stderr


def test_no_boat_is_added_while_finishing(fleet, processes, tmp_path):
    fleet("fault", "motor-stall", "boat-1", "for_s=100000")
    fleet("time-scale", 1)  # So that the mission is long in finishing.
    fleet("finish")
    assert "finishing" in fleet("fault", "join", status=2).stderr
    assert "finishing" in processes.finish(boats(processes, fleet.url, tmp_path / "a"), status=2)
    assert list(fleet.boats()) == ["boat-1", "boat-2"]


def test_a_hold_on_a_full_disk_acts_but_is_not_confirmed(tmp_path):
    url = free_url()
    ctl = Operator(url)
    flags = [*QUICK, "--boats", "1", "--time-scale", "5", "--listen", url, "--out", tmp_path]
    with subprocess.Popen(
        [BIN / "flotilla", "serve", *flags],
        stdout=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGXFSZ, signal.SIG_IGN),
    ) as coordinator:
        try:
            ctl.wait_for("boat-1", lambda boat: boat["state"] == "working")
            no_limit = resource.RLIM_INFINITY
            resource.prlimit(coordinator.pid, resource.RLIMIT_FSIZE, (4096, no_limit))
            assert "in effect, but is not stored" in ctl("hold", status=1).stderr
            ctl.wait_for("boat-1", lambda boat: boat["state"] == "held")
            resource.prlimit(coordinator.pid, resource.RLIMIT_FSIZE, (no_limit, no_limit))
            eventually(lambda: not ctl.status()["storage_failure"])
            ctl("hold")
        finally:
            coordinator.kill()
    with subprocess.Popen([BIN / "flotilla", "serve", *flags]) as coordinator:
        try:
            assert ctl.status()["stage"] == "held"
        finally:
            coordinator.kill()


def test_a_live_fault_is_logged_as_it_starts_and_ends(fleet, processes, tmp_path):
    fleet("fault", "loss", "boat-1", "for_s=40")
    fleet("fault", "crash", "coordinator", "for_s=60")
    processes.says(fleet.coordinator, "coordinator fault-over")
    output = stop(fleet, processes)
    logged = [row for row in rows(tmp_path / "out/events.csv") if row["reason"].startswith("loss")]
    assert [row["event"] for row in logged] == ["fault", "fault-over"]
    assert float(logged[1]["time_s"]) - float(logged[0]["time_s"]) == pytest.approx(40, abs=0.01)
    assert re.search(r"^\d{4}-\d\d-\d\dT[\d:.]+Z info .* boat-1 joined", output, re.M)


def test_a_coordinator_for_real_boats_cannot_be_struck_but_simulated_boats_can(processes, tmp_path):
    url = free_url()
    ctl = Operator(url)
    serve(processes, url, tmp_path / "real", *QUICK)
    ctl.status()
    assert "--simulate" in ctl("fault", "crash", "coordinator", "for_s=1", status=2).stderr
    ctl("fault", "join", "extra")
    ctl.wait_for("extra", lambda boat: boat["state"] == "working")
    ctl("fault", "gps-loss", "extra")
    ctl.wait_for("extra", lambda boat: boat["trouble"] == "no GPS fix")

    ctl = Operator(url := free_url())
    serve(processes, url, tmp_path / "rehearsal", *QUICK, "--simulate")
    ctl.status()
    ctl("fault", "crash", "coordinator", "for_s=1")
    eventually(lambda: ctl.status()["epoch"] == 2)
