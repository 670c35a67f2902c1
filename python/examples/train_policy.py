"""Trains a small policy by the cross-entropy method, then compares it with `random` on new seeds.

To have `flotilla serve` use it, save the weights with --out, and give
--planner outside --set planner.command='python3 train_policy.py --serve WEIGHTS.npy'.
"""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import repeat

import numpy as np
import numpy.typing as npt

import flotilla

Weights = npt.NDArray[np.float64]

HEADINGS = np.linspace(0, 2 * np.pi, 12, endpoint=False)
DIRECTIONS = np.column_stack([np.cos(HEADINGS), np.sin(HEADINGS)])
MOVES = np.vstack([DIRECTIONS, DIRECTIONS / 2])
FEATURES = 7
#: Of the neighbourhoods of a move's end, in half widths of the grid.
NEAR, FAR = 0.1, 0.4

POPULATION, ELITE, EPISODES = 16, 4, 4


class LinearPolicy:
    """Scores each of a few moves by what lies round its end, and makes the best."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights

    def __call__(self, seen: flotilla.Observation) -> Weights:
        own, others = seen["boats"][0], seen["boats"][1:]
        ends = own[1:3] + MOVES * seen["limits"][0]
        centres = (np.arange(len(seen["water"])) + 0.5) * 2 / len(seen["water"]) - 1

        def around(grid: npt.NDArray[np.float32], radius: float) -> Weights:
            across = np.exp(-(((centres - ends[:, :1]) / radius) ** 2))
            down = np.exp(-(((-centres - ends[:, 1:]) / radius) ** 2))
            return np.asarray((down @ grid * across).sum(axis=1))

        to_goals = np.linalg.norm(ends[:, None] - others[:, 3:5], axis=2)
        features = np.array(
            [
                around(seen["sd"].mean(axis=0), NEAR),
                around(seen["sd"].mean(axis=0), FAR),
                around(np.abs(seen["mean"]).mean(axis=0), NEAR),
                around(seen["water"], NEAR),
                np.exp(-to_goals / FAR) @ others[:, 0],
                np.linalg.norm(ends - own[5:7], axis=1),
                np.linalg.norm(MOVES, axis=1),
            ]
        )
        features /= features.std(axis=1, keepdims=True) + 1e-6
        return np.asarray(MOVES[np.argmax(self.weights @ features)])


@cache
def environment() -> "flotilla.Env":
    return flotilla.Env()


def mean_return(weights: Weights, seeds: list[int]) -> float:
    policy, total = LinearPolicy(weights), 0.0
    for seed in seeds:
        seen, _ = environment().reset(seed=seed)
        has_ended = False
        while not has_ended:
            seen, reward, has_ended, _, _ = environment().step(policy(seen))
            total += reward
    return total / len(seeds)


def train(generations: int, jobs: int, seed: int) -> Weights:
    rng = np.random.default_rng(seed)
    mean, sd = np.zeros(FEATURES), np.ones(FEATURES)
    with ProcessPoolExecutor(jobs) as pool:
        for generation in range(generations):
            population = rng.normal(mean, sd, (POPULATION, FEATURES))
            seeds = rng.integers(10**6, 10**9, EPISODES).tolist()  # The same for all of them.
            returns = np.array(list(pool.map(mean_return, population, repeat(seeds))))
            elite = population[np.argsort(returns)[-ELITE:]]
            # The floor keeps the search from ending before it has found anything.
            mean, sd = elite.mean(axis=0), elite.std(axis=0) + 0.5 / (1 + generation)
            print(f"Generation {generation + 1}: mean return {returns.mean():.3f}", flush=True)
    return mean


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generations", type=int, default=8)
    parser.add_argument("--seed", type=int, default=1, help="Of the training")
    parser.add_argument("--test-seeds", type=int, default=50)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--out", help="Save the weights in this .npy file")
    parser.add_argument("--serve", metavar="WEIGHTS", help="Be an outside planner with them")
    options = parser.parse_args()
    if options.serve:
        flotilla.serve(flotilla.PolicyPlanner(LinearPolicy(np.load(options.serve))))

    weights = train(options.generations, options.jobs, options.seed)
    if options.out:
        np.save(options.out, weights)
    planners: list[str | flotilla.Planner] = ["random"]
    planners.append(flotilla.PolicyPlanner(LinearPolicy(weights)))
    seeds = range(1, 1 + options.test_seeds)
    # Short moves would give it more samples for the same distance, so those are held equal too.
    print(flotilla.compare(planners=planners, seeds=seeds, match_stops=True, jobs=options.jobs))


if __name__ == "__main__":
    main()
