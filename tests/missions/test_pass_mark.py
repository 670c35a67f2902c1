"""A user's own pass mark, and a user's own boat."""

import csv
import json
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from harness import QUICK, ROOT, Operator, boats, events, eventually, flotilla, free_url
from harness import serve, summary

SCENARIO = ROOT / "examples/pass-mark.toml"
BOAT = ROOT / "examples/own-boat/boat.py"
REAL_BOAT = ROOT / "tests/web/real_boat.py"
COARSE = ["--set", "map.cell_m=50"]


def verdict(file):
    cases = ElementTree.parse(file).iter("testcase")
    return {case.get("name"): case.find("failure") is None for case in cases}


def test_the_scenario_passes_in_virtual_time(tmp_path):
    assert len(SCENARIO.read_text().splitlines()) < 30
    done = flotilla("run", SCENARIO, *COARSE, "--junit", tmp_path / "j.xml", "--out", tmp_path)
    assert list(verdict(tmp_path / "j.xml").values()) == [True] * 5
    assert f"r2_at_least: {summary(tmp_path)['parameters']['field_1']['r2']:.6g}" in done.stdout
    assert 26 < float(re.search(r"hand_over_within_s: ([\d.]+)", done.stdout)[1]) + 2 < 31
    crashed = [boat for boat in events(tmp_path, "fault") if re.fullmatch(r"\w+-\d+", boat)]
    assert len(crashed) == round(0.3 * 21)


def test_the_scenario_passes_across_three_processes(processes, tmp_path):
    url = free_url()
    flags = [*COARSE, "--time-scale", 20, "--until-home", "--junit", tmp_path / "j.xml"]
    # The first group is hosted. Slack in the times is for a busy machine.
    flags += [
        "--boats",
        20,
        "--set",
        "expect={rejoin_within_s=600,hand_over_within_s=600,finished_within_s=9000}",
    ]
    flags += ["--journals", tmp_path / "south", "--journals", tmp_path / "east"]
    coordinator = serve(processes, url, tmp_path / "out", SCENARIO, *flags)
    for group in ("south", "east"):
        boats(processes, url, tmp_path / group, 20)
    processes.finish(coordinator)
    checks = verdict(tmp_path / "j.xml")
    assert all(checks.values()) and {"guarantee 1", "faults applied", "r2_at_least"} <= set(checks)


def test_a_miss_fails_and_is_shrunk_and_replayed(tmp_path):
    faults = "faults=[{kind='loss',at_s=0,for_s=50},{kind='crash',target='boat-2',at_s=200}]"
    flags = [*QUICK, "--range-m", 1000, "--set", faults, "--set", "expect.home_share_at_least=1"]
    done = flotilla("run", *flags, "--junit", tmp_path / "j.xml", "--out", tmp_path / "a", status=1)
    assert "FAIL home_share_at_least: 0.75" in done.stdout
    assert verdict(tmp_path / "j.xml") == {"home_share_at_least": False}

    flags += ["--only-scheduled", "--seeds", 1, "--json", "--out", tmp_path / "b"]
    flags += ["--junit", tmp_path / "chaos.xml"]
    (failure,) = json.loads(flotilla("chaos", *flags, status=1).stdout)["failures"]
    assert verdict(tmp_path / "chaos.xml") == {"home_share_at_least": False, "seed 1": False}
    assert "crash" in failure["shrunk_faults"] and "loss" not in failure["shrunk_faults"]
    replay = flotilla(*failure["replay_shrunk"].split()[1:], status=1)
    assert "missed home_share_at_least" in replay.stdout


@pytest.mark.parametrize(
    "fault, radio",
    [
        ("kind='partition'", ["--set", "radio.range_m=300"]),  # Its lease outlasts the fault.
        ("kind='loss',size=1", []),
    ],
)
def test_a_hand_over_that_is_late_or_never_comes_is_a_miss(tmp_path, fault, radio):
    flags = ["--set", f"faults=[{{{fault},target='boat-1',at_s=200,for_s=100}}]", *radio]
    flags += ["--set", "expect.hand_over_within_s=10", "--planner", "horizon"]
    done = flotilla("run", *COARSE, *flags, "--out", tmp_path, status=1)
    assert "FAIL hand_over_within_s" in done.stdout


def test_a_misspelt_name_in_a_list_of_targets_is_refused(tmp_path):
    faults = "faults=[{kind='crash',target=['boat-1','baot-2'],at_s=10}]"
    assert "baot-2" in flotilla("run", "--set", faults, "--out", tmp_path, status=2).stderr


def test_a_live_verdict_claims_only_what_was_checked_and_outlives_an_export(processes, tmp_path):
    flags = [*QUICK, "--time-scale", 50, "--range-m", 600, "--boats", 2, "--until-home"]
    flags += ["--boat-program", f"{sys.executable} {BOAT}", "--junit", tmp_path / "j.xml"]
    flags += ["--journals", tmp_path / "nowhere"]
    processes.finish(serve(processes, free_url(), tmp_path / "out", *flags), status=1)
    checked = {f"guarantee {n}": True for n in (1, 2, 4)}
    assert verdict(tmp_path / "j.xml") == checked | {"journals found": False}
    assert "FAIL journals found" in flotilla("export", tmp_path / "out").stdout


def test_a_misspelt_folder_of_journals_can_be_put_right_on_resuming(processes, tmp_path):
    url, flags = free_url(), [*QUICK, "--time-scale", 50, "--range-m", 600, "--boats", 1]
    first = serve(processes, url, tmp_path / "out", *flags, "--journals", tmp_path / "nowhere")
    Operator(url).wait_for("boat-1", bool)
    first.terminate()
    first.wait(30)
    done = processes.finish(serve(processes, url, tmp_path / "out", *flags, "--until-home"))
    assert "guarantee 1" in done and "FAIL" not in done


def test_made_up_readings_in_a_real_survey_are_named(processes, tmp_path):
    url, out = free_url(), tmp_path / "out"
    flags = ["--set", "fleet.speed_mps=20", "--set", "stop_spacing_m=60", "--boats", 1]
    coordinator = serve(processes, url, out, *QUICK, *flags)
    settings = {"CONNECT": url, "BOAT": "otter", "STATE": tmp_path, "HOME": "0,0", "RANGE_M": 4000}
    in_python = ["env", *(f"FLOTILLA_{key}={value}" for key, value in settings.items())]
    processes.start(prefix=[*in_python, sys.executable, "-B"], program=REAL_BOAT)
    for name in ("otter", "boat-1"):
        Operator(url).wait_for(name, lambda boat: boat["samples"] > 0)
    coordinator.terminate()
    processes.says(coordinator, "mix real readings with made-up ones, from boat-1.")


def test_shards_of_a_sweep_merge_to_the_whole(tmp_path):
    flags = [*QUICK, "--range-m", 800, "--seeds", "1..7", "--set", "expect.finished_within_s=900"]
    whole = json.loads(flotilla("chaos", *flags, "--json", status=None).stdout)
    flotilla("chaos", *flags, "--shard", "1/2", "--out", tmp_path, status=None)
    assert "run shard 2" in flotilla("chaos", "--merge", "--out", tmp_path, status=2).stderr
    flotilla("chaos", *flags, "--shard", "2/2", "--out", tmp_path, status=None)
    merged = json.loads(flotilla("chaos", "--merge", "--out", tmp_path, "--json", status=1).stdout)
    assert [each["seed"] for each in merged["failures"]] == [
        each["seed"] for each in whole["failures"]
    ]
    assert (merged["faults"], merged["expectations"]) == (whole["faults"], whole["expectations"])


def test_losing_boats_costs_distance_and_is_plotted(tmp_path):
    flotilla(
        "compare", *QUICK, "--boats", "2,6", "--lose", "0,0.5", "--seeds", "1..2", "--out", tmp_path
    )
    with open(tmp_path / "results.csv") as file:
        six = [row for row in csv.DictReader(file) if row["fleet.boats"] == "6"]
    sailed = {
        lose: sum(float(r["distance_m"]) for r in six if r["lose"] == lose) for lose in ("0", "0.5")
    }
    assert sailed["0.5"] < 0.95 * sailed["0"]
    plot = ElementTree.parse(tmp_path / "plots/fleet-size.svg")
    assert len(list(plot.iter("{http://www.w3.org/2000/svg}polyline"))) == 2


def test_faults_reach_anyones_boat_or_are_refused(processes, tmp_path):
    url = free_url()
    flags = [*QUICK, "--time-scale", 10, "--range-m", 50000, "--boats", 4]
    serve(processes, url, tmp_path / "out", *flags, "--boat-program", f"{sys.executable} {BOAT}")
    ctl = Operator(url)
    for number in range(1, 5):
        ctl.wait_for(f"boat-{number}", lambda boat: boat["state"] == "working")
    assert "cannot be applied" in ctl("fault", "gps-loss", "boat-1", status=2).stderr
    ctl("fault", "partition", "boat-[12]", "share=0.5")
    ctl("fault", "pause", "boat-3", "for_s=9000")
    cut, paused = ctl.status()["faults"]
    assert 8000 < paused["left_s"] <= 9000
    for name in (cut["target"], "boat-3"):
        ctl.wait_for(name, lambda boat: boat["state"] == "lost")
        ctl("heal", name)
        ctl.wait_for(name, lambda boat: boat["state"] == "working")
    assert "no fault is active" in ctl("heal", status=2).stderr


def test_heal_reaches_a_boat_that_a_restarted_coordinator_has_not_heard(processes, tmp_path):
    url = free_url()
    serve(processes, url, tmp_path, *QUICK, "--time-scale", 10, "--range-m", 50000, "--boats", 1)
    ctl = Operator(url)
    ctl.wait_for("boat-1", lambda boat: boat["state"] == "working")
    ctl("fault", "crash", "boat-1")
    ctl.wait_for("boat-1", lambda boat: boat["state"] == "lost")
    ctl("fault", "crash", "coordinator", "for_s=1")
    eventually(lambda: ctl.status()["epoch"] == 2)
    ctl("heal", "boat-1")
    ctl.wait_for("boat-1", lambda boat: boat["state"] == "working")


def test_boat_programs_end_with_a_coordinator_that_is_killed(processes, tmp_path):
    program = f"echo $$ > {tmp_path}/pid; exec {sys.executable} {BOAT}"
    url = free_url()
    coordinator = serve(processes, url, tmp_path / "out", "--boats", 1, "--boat-program", program)
    Operator(url).wait_for("boat-1", lambda boat: True)
    command = Path("/proc", (tmp_path / "pid").read_text().strip(), "cmdline")
    assert b"boat.py" in command.read_bytes()
    coordinator.kill()

    def has_ended():
        try:
            return not command.read_bytes()
        except OSError:
            return True

    eventually(has_ended)


BREAKAGES = {
    None: ("", ""),
    "lease": ("now_s >= self.lease_ends_s or ", ""),
    "journal": (
        "self.acknowledged = 0\n",
        "self.acknowledged = 0\n        self.forgotten = len(self.entries)\n",
        "journal.entries[journal.acknowledged :]",
        "journal.entries[max(journal.acknowledged, journal.forgotten) :]",
    ),
    "sequence": (
        'self.samples = sum(entry.HasField("sample") for entry in self.entries)',
        "self.samples = 0",
    ),
}


def test_chaos_passes_the_example_boat_and_names_the_rule_that_each_broken_copy_breaks(
    processes, tmp_path
):
    trials = {}
    for rule, edits in BREAKAGES.items():
        source = BOAT.read_text().replace("Path(__file__).parents[2]", repr(str(ROOT)))
        for old, new in zip(edits[::2], edits[1::2]):
            assert old in source
            source = source.replace(old, new)
        (copy := tmp_path / f"{rule}.py").write_text(source)
        flags = [*QUICK, "--boats", 3, "--range-m", 5000, "--time-scale", 80, "--json"]
        trials[rule] = processes.start(
            "chaos", "--live", *flags, "--boat-program", f"{sys.executable} {copy}"
        )
    for rule, trial in trials.items():
        printed = processes.finish(trial, status=0 if rule is None else 1)
        assert re.findall(r'"rule": "(\w+)"', printed) == ([rule] if rule else [])
