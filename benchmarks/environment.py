#!/usr/bin/python3
"""Times flotilla.Env beside an environment made of NumPy and scikit-learn, and follows its memory.

Run it with build/release/python on PYTHONPATH. Times are CPU time on one thread.
"""

import argparse
import os
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel
from threadpoolctl import threadpool_info, threadpool_limits

import flotilla

PEAKS = 6
NOISE_SD = 0.01
#: By these shares the samples grow between tunings, and between searches from other starts.
TUNING_GROWTH, SEARCH_GROWTH = 0.04, 0.2


class PeerEnv:
    """Boats jump to their goals, with no hull, radio, route or fault.

    Each step refits a process for each parameter, predicts the same grids, and rewards the fall in
    error. Hyperparameters are tuned from their last values, as often as Flotilla's are. If it
    `searches`, a second start is tried whenever Flotilla tries others.
    """

    def __init__(self, seen: flotilla.Observation, seed: int, searches: bool) -> None:
        self.rng = np.random.default_rng(seed)
        self.searches = searches
        self.water = seen["water"] > 0
        self.step_size = seen["limits"][0]
        rows, columns = np.nonzero(self.water)
        self.cells = (np.column_stack([columns, rows]) + 0.5) * 2 / len(self.water) - 1
        self.peaks = self.rng.uniform(-1, 1, (len(seen["mean"]), PEAKS, 2))
        self.truth = self.field(self.cells)
        self.boats = self.rng.choice(self.cells, int(seen["boats"][:, 0].sum()))
        self.places = self.boats.copy()
        self.values = self.field(self.places)
        kernel = ConstantKernel(1, (0.1, 100)) * RBF(0.3, (0.02, 3)) + WhiteKernel(1e-2, (1e-6, 1))
        self.kernels = [kernel] * len(self.peaks)
        self.tuned_at = self.searched_at = 0
        self.error = 0.0

    def field(self, places: Any) -> Any:
        squares = ((places[None, :, None] - self.peaks[:, None]) ** 2).sum(axis=-1)
        return (1 / (1 + 10 * squares)).sum(axis=-1)

    def step(self, action: Any) -> tuple[Any, float]:
        boat = len(self.places) % len(self.boats)
        wanted = self.boats[boat] + action * self.step_size
        self.boats[boat] = self.cells[((self.cells - wanted) ** 2).sum(axis=1).argmin()]
        self.places = np.vstack([self.places, self.boats[boat]])
        readings = self.field(self.places[-1:]) + self.rng.normal(0, NOISE_SD, (len(self.peaks), 1))
        self.values = np.hstack([self.values, readings])
        tunes = len(self.places) >= self.tuned_at * (1 + TUNING_GROWTH)
        self.tuned_at = len(self.places) if tunes else self.tuned_at
        restarts = (
            self.searches and tunes and len(self.places) >= self.searched_at * (1 + SEARCH_GROWTH)
        )
        self.searched_at = len(self.places) if restarts else self.searched_at

        grids = np.zeros((2, len(self.peaks), *self.water.shape), np.float32)
        for index, values in enumerate(self.values):
            optimizer = "fmin_l_bfgs_b" if tunes else None
            model = GaussianProcessRegressor(
                self.kernels[index],
                optimizer=optimizer,
                n_restarts_optimizer=int(restarts),
                normalize_y=True,
                random_state=len(values),
            ).fit(self.places, values)
            self.kernels[index] = model.kernel_
            grids[:, index, self.water] = model.predict(self.cells, return_std=True)
        errors = np.sqrt(((grids[0][:, self.water] - self.truth) ** 2).mean(axis=1))
        before, self.error = self.error, (errors / self.truth.std(axis=1)).mean()
        return grids, before - self.error


def play(env: flotilla.Env, seed: int) -> tuple[flotilla.Observation, list[Any], float, float]:
    """An episode of random moves: its first observation, its moves, and each part's CPU time."""
    moves = np.random.default_rng(seed).uniform(-1, 1, (10_000, 2))
    start_s = time.process_time()
    first, _ = env.reset(seed=seed)
    reset_s = time.process_time()
    steps = 1
    while not env.step(moves[steps - 1])[2]:
        steps += 1
    return first, list(moves[:steps]), reset_s - start_s, time.process_time() - reset_s


def print_speed(env: flotilla.Env, episodes: int) -> None:
    peers = {"the same refit": True, "never searching afresh": False}
    steps, reset_s, ours_s, peer_s = 0, 0.0, 0.0, dict.fromkeys(peers, 0.0)
    for seed in range(1, 1 + episodes):
        first, moves, one_reset_s, steps_s = play(env, seed)
        steps, reset_s, ours_s = steps + len(moves), reset_s + one_reset_s, ours_s + steps_s
        for name, searches in peers.items():
            peer = PeerEnv(first, seed, searches)
            start_s = time.process_time()
            for move in moves:
                peer.step(move)
            peer_s[name] += time.process_time() - start_s
    step_s = ours_s / steps
    print(f"A step takes {1e3 * step_s:.2f} ms, and an episode has {steps / episodes:.0f}.")
    print(f"A reset takes as long as {reset_s / episodes / step_s:.1f} steps.")
    for name, total_s in peer_s.items():
        print(f"The peer, {name}: {1e3 * total_s / steps:.1f} ms, or {total_s / ours_s:.1f}x.")


def print_memory(env: flotilla.Env, episodes: int) -> None:
    for episode in range(1, 1 + episodes):
        play(env, episode)
        if episode % max(1, episodes // 5) == 0:
            pages = int(Path("/proc/self/statm").read_text().split()[1])
            print(f"After {episode} episodes: {pages * os.sysconf('SC_PAGESIZE') / 2**20:.1f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=10)
    parser.add_argument("--memory-episodes", type=int, default=1000)
    parser.add_argument("--cells", type=int, default=flotilla.View().cells)
    options = parser.parse_args()
    if not any(pool["internal_api"] == "openblas" for pool in threadpool_info()):
        raise SystemExit("scikit-learn is not on OpenBLAS, so it would be no fair peer")
    warnings.simplefilter("ignore", ConvergenceWarning)
    env = flotilla.Env(view=flotilla.View(options.cells))
    play(env, 0)  # The lake's routes and shoreline are worked out once.
    with threadpool_limits(1):
        print_speed(env, options.episodes)
    print_memory(env, options.memory_episodes)


if __name__ == "__main__":
    main()
