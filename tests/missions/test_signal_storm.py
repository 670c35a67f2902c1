"""FLOTILLA_SIGNALS sets how many signals are sent."""

import os
import random
import signal
import time

from harness import Operator, eventually, free_url

SIGNALS = int(os.environ.get("FLOTILLA_SIGNALS", 16))


def test_kills_and_stops_lose_and_double_no_sample(processes, tmp_path, check_stored_once):
    url, sensors, out = free_url(), free_url(), tmp_path / "out"
    mission = ["--planner", "random", "--range-m", 1e6, "--set", "fleet.sample_every_m=100"]
    commands = [
        ["serve", *mission, "--listen", url, "--out", out, "--time-scale", 200],
        ["boats", "--connect", url, "--name", "a", "--count", 3, "--state", tmp_path / "a"],
        [
            "boats",
            "--connect",
            url,
            "--name",
            "b",
            "--state",
            tmp_path / "b",
            "--sensors-at",
            sensors,
        ],
        ["sensor", "--connect", sensors, "--boat", "b-1"],
    ]
    running = [processes.start(*command) for command in commands]
    ctl = Operator(url)
    ctl.wait_for("b-1", lambda boat: boat["samples"] > 0)

    rng = random.Random(1)
    for count in range(SIGNALS):
        victim = count if count < len(commands) else rng.randrange(len(commands))
        if count < len(commands) or rng.random() < 0.6:
            running[victim].kill()
            running[victim].wait()
            running[victim] = processes.start(*commands[victim])
        else:
            running[victim].send_signal(signal.SIGSTOP)
            time.sleep(rng.choice([0.1, 0.5, 3]))
            running[victim].send_signal(signal.SIGCONT)
        time.sleep(rng.uniform(0, 1.5))

    before = {name: boat["samples"] for name, boat in ctl.boats().items()}
    eventually(
        lambda: all(boat["samples"] > before.get(name, 0) + 3 for name, boat in ctl.boats().items())
    )
    ctl("finish")
    for process in running[:3]:
        processes.finish(process)
    print(check_stored_once(out, [tmp_path / "a", tmp_path / "b"]), "samples, each stored once")
