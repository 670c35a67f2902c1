import copy
import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import harness
import numpy as np
import pytest
from harness import ROOT, Processes, free_url
from train_policy import FEATURES, LinearPolicy

import flotilla

SMALL = {"boats": 3, "truth": {"count": 2}, "max_samples": 20}
WEIGHTS = np.linspace(1, -0.5, FEATURES)


def play(env, seed, policy=LinearPolicy(WEIGHTS)):
    """Each observation, the rewards, and each info."""
    seen, info = env.reset(seed=seed)
    observations, rewards, infos = [seen], [], [info]
    while info["boat"]:
        seen, reward, terminated, truncated, info = env.step(policy(seen))
        assert terminated == (not info["boat"]) and not truncated
        observations.append(seen)
        rewards.append(reward)
        infos.append(info)
    return observations, rewards, infos


def test_gymnasium_finds_nothing_wrong(gymnasium):
    from gymnasium.utils.env_checker import check_env

    for random_faults in (False, True):
        env = gymnasium.make("flotilla.env:Flotilla-v0", random_faults=random_faults, **SMALL)
        check_env(env.unwrapped)
        assert all(seen in env.observation_space for seen in play(env, 1)[0])


def test_it_steps_without_gymnasium():
    script = """
import sys; sys.modules['gymnasium'] = sys.modules['sklearn'] = None
import flotilla
env = flotilla.Env(); env.reset(seed=1); env.reset(); env.step((1, 0))
flotilla.Model().fit([[10, 50]], [1])
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=240)


def test_an_episode_is_the_mission_that_its_policy_runs_as_a_planner():
    settings = SMALL | {
        "faults": [{"kind": "crash", "target": "coordinator", "at_s": 200, "for_s": 9}]
    }
    observations, rewards, infos = play(flotilla.Env(**settings), 4)
    seen_in_run = []

    def watched(seen):
        seen_in_run.append(seen)
        return LinearPolicy(WEIGHTS)(seen)

    result = flotilla.run(planner=flotilla.PolicyPlanner(watched), seed=4, **settings)
    np.testing.assert_equal(seen_in_run, observations[:-1])
    assert infos[-1]["samples"] == result.summary["samples"]
    assert sum(rewards) == pytest.approx(infos[0]["error"] - infos[-1]["error"])
    errors = [np.sqrt(1 - scores["r2"]) for scores in result.summary["parameters"].values()]
    assert infos[-1]["error"] == pytest.approx(np.mean(errors), rel=0.15)


def test_a_move_takes_the_boat_that_far_and_that_way():
    env = flotilla.Env(view=flotilla.View(cells=16, boats=2, step_m=100), boats=1)
    seen, _ = env.reset(seed=1)
    assert {name: array.shape for name, array in seen.items()} == env.view.shapes(3)
    inland = -seen["boats"][0, 1:3] / np.linalg.norm(seen["boats"][0, 1:3])
    for length, steps in ((5, 1), (0.5, 0.5)):
        before, (seen, *_) = seen["boats"][0], env.step(length * inland)
        moved = (seen["boats"][0, 1:3] - before[1:3]) / seen["limits"][0]
        assert np.allclose(moved, steps * inland, atol=0.15)
    assert seen["boats"][0, 7] < before[7] and not seen["boats"][1].any()
    x, y = seen["boats"][0, 1:3]
    assert seen["sd"][0, int((1 - y) * 8), int((1 + x) * 8)] < np.median(
        seen["sd"][0][seen["water"] > 0]
    )


def test_the_observation_does_not_depend_on_truth_that_was_not_measured(tmp_path):
    def first_step(far_value):
        cells = np.tile(np.arange(40.0), (40, 1))
        cells[:, 30:] = far_value
        header = "ncols 40\nnrows 40\nxllcorner 10\nyllcorner 50\ncellsize 0.0005"
        np.savetxt(tmp_path / "truth.asc", cells, header=header, comments="")
        env = flotilla.Env(
            truth=tmp_path / "truth.asc",
            boats=1,
            set={"map.crs": "EPSG:4326", "fleet.launch": [10.002, 50.01], "truth.noise": 0},
        )
        env.reset(seed=1)
        return env.step((0, 1))

    (seen, _, _, _, info), (other_seen, _, _, _, other_info) = first_step(0), first_step(900)
    np.testing.assert_equal(seen, other_seen)
    assert info["error"] != other_info["error"]


def rewards_of(env, seed):
    return play(env, seed)[1]


def test_copies_on_threads_and_in_processes_replay_each_seed():
    env = flotilla.Env(random_faults=True, **SMALL)
    expected = [rewards_of(env, seed) for seed in (1, 2, 3)]
    assert expected[0] != expected[1]
    assert expected != [rewards_of(flotilla.Env(**SMALL), seed) for seed in (1, 2, 3)]
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda seed: rewards_of(copy.copy(env), seed), (1, 2, 3))) == expected

    env.reset(seed=9)  # A child inherits this episode without its thread.
    context = multiprocessing.get_context("fork")
    results = context.SimpleQueue()
    child = context.Process(target=lambda: results.put(rewards_of(env, 2)), daemon=True)
    child.start()
    child.join(240)
    assert child.exitcode == 0 and results.get() == expected[1]
    env.step((1, 0))


def test_misuse_is_named_and_harms_nothing():
    env = flotilla.Env(reward=lambda before, after: after["time_s"] - before["time_s"], **SMALL)
    env.reset(seed=1)
    with pytest.raises(ValueError, match="finite"):
        env.step((np.nan, 0))
    _, rewards, infos = play(env, 1)
    assert sum(rewards) == pytest.approx(infos[-1]["time_s"] - infos[0]["time_s"])
    closed = flotilla.Env()
    closed.close()
    for idle in (env, closed, flotilla.Env()):
        with pytest.raises(RuntimeError, match="call reset"):
            idle.step((0, 0))
    with pytest.raises(ValueError, match="cells"):
        flotilla.Env(view=flotilla.View(cells=1))


def test_episodes_leave_no_threads_or_memory_behind():
    def usage():
        pages = int(Path("/proc/self/statm").read_text().split()[1])
        return len(os.listdir("/proc/self/task")), pages * os.sysconf("SC_PAGESIZE")

    env = flotilla.Env(boats=2, truth={"count": 1}, max_samples=5)
    marks = []
    for seed in range(300):
        play(env, seed, lambda seen: (1, 1))
        env.reset()  # One that is given up.
        marks.append(usage())
    (threads, memory), (later_threads, later_memory) = marks[50], marks[-1]
    assert later_threads <= threads and later_memory - memory < 2 << 20


def test_a_policy_plans_in_chaos_and_in_a_live_mission(tmp_path):
    planner = flotilla.PolicyPlanner(LinearPolicy(WEIGHTS))
    assert flotilla.chaos(planner=planner, seeds=range(1, 4), **SMALL).failures == []

    np.save(tmp_path / "weights.npy", WEIGHTS)
    example = f"{ROOT}/python/examples/train_policy.py --serve {tmp_path}/weights.npy"
    command = f"planner.command=PYTHONPATH={ROOT}/python {sys.executable} {example}"
    flags = ["--planner", "outside", "--set", command, "--boats", 2, "--max-samples", 6]
    processes = Processes(tmp_path)
    try:
        harness.serve(processes, free_url(), tmp_path / "out", *flags, "--time-scale", 100)
        harness.eventually(lambda: (tmp_path / "out/mission.db").exists() and is_sampled(tmp_path))
    finally:
        processes.end_all()
    assert "planner" not in flotilla.load(tmp_path / "out").events["event"]


def is_sampled(tmp_path):
    try:
        return flotilla.load(tmp_path / "out").summary["samples"] >= 6
    except (ValueError, RuntimeError):  # The record is still being made.
        return False
