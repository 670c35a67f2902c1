import subprocess
import sys

import numpy as np
import pytest
from harness import ROOT
from train_policy import LinearPolicy

import flotilla


def run(script, *words):
    command = [sys.executable, ROOT / "python/examples" / script, *map(str, words)]
    return subprocess.check_output(command, text=True)


@pytest.mark.parametrize(
    "script, text",
    [
        ("run_mission.py", "broke 0 guarantees"),
        ("fit_model.py", "is predicted as"),
        ("plan_in_process.py", "outside:function=plan"),
    ],
)
def test_an_example_runs(script, text):
    assert text in run(script)


def test_many_environments(gymnasium):
    assert "episodes ended" in run("many_environments.py")


def test_even_brief_training_beats_random_on_new_seeds(tmp_path):
    run("train_policy.py", "--generations", 3, "--test-seeds", 2, "--out", tmp_path / "w.npy")
    planner = flotilla.PolicyPlanner(LinearPolicy(np.load(tmp_path / "w.npy")))
    results = flotilla.compare(
        planners=["random", planner], seeds="1..20", match_stops=True
    ).results
    is_random = results["planner"] == "random"
    assert results["r2"][~is_random].mean() > results["r2"][is_random].mean()
