"""A simulated mission as a Gymnasium environment. It steps without Gymnasium too."""

import os
import threading
import weakref
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from .compiled import log_notes, native
from .policy import Observation, View
from .settings import File, to_flags

Info = dict[str, Any]
#: Takes the `info` of the step before, and that of this one.
Reward = Callable[[Info, Info], float]

#: No number of an observation is larger.
_BOUND = 10


class _Seeded:
    """The part of gymnasium.Env that stepping needs."""

    def __init__(self) -> None:
        self.np_random = np.random.default_rng()

    def reset(self, *, seed: int | None = None) -> Any:
        if seed is not None:
            self.np_random = np.random.default_rng(seed)


try:
    import gymnasium
except ImportError:
    gymnasium = None  # type: ignore[assignment]

if TYPE_CHECKING:
    _Base = _Seeded
else:
    _Base = gymnasium.Env if gymnasium else _Seeded


def fall_in_error(before: Info, after: Info) -> float:
    return float(before["error"] - after["error"])


class Env(_Base):
    """An episode is a mission, and a step is the decision of one asking boat.

    `mission` and `settings` are as for `run`. With `random_faults`, each episode also has the
    faults that `chaos` draws for its seed. docs/python.md describes the steps.
    """

    metadata: dict[str, Any] = {"render_modes": []}

    def __init__(
        self,
        mission: File | None = None,
        *,
        view: View = View(),
        reward: Reward = fall_in_error,
        random_faults: bool = False,
        render_mode: None = None,
        **settings: Any,
    ) -> None:
        super().__init__()
        if render_mode is not None:
            raise ValueError("Env draws nothing; to see a policy at work, give it to `run`")
        if refused := settings.keys() & {"planner", "out", "overwrite"}:
            raise ValueError(
                f"Env takes no {refused.pop()}: the policy plans, and nothing is saved"
            )
        self.view = view
        self._copy = partial(
            type(self), mission, view=view, reward=reward, random_faults=random_faults, **settings
        )
        self._reward = reward
        self._first_seed: int | None = settings.get("seed")
        flags = to_flags("run", mission, settings)
        self._open = partial(
            native.Environment, flags, view.cells, view.boats, view.step_m, random_faults
        )
        self._simulator: native.Environment | None = self._open()
        self._lock = threading.Lock()  # The simulator runs without the interpreter's.
        self._info: Info = {}
        _all.add(self)
        log_notes(self._simulator.notes())
        if gymnasium:
            box, shapes = gymnasium.spaces.Box, view.shapes(self._simulator.parameters())
            self.action_space = box(-1, 1, (2,))
            self.observation_space = gymnasium.spaces.Dict(
                {name: box(-_BOUND, _BOUND, shape) for name, shape in shapes.items()}
            )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        """Starts the mission of `run(seed=seed)`. Later resets draw their seeds from that one."""
        seed, self._first_seed = self._first_seed if seed is None else seed, None
        super().reset(seed=seed)
        if seed is None:
            seed = int(
                self.np_random.integers(2**32, 2**53)
            )  # Clear of those that people type.
        with self._lock:
            self._simulator = self._simulator or self._open()
            observation = self._observe(self._simulator.reset(seed), seed)
        if not self._info["boat"]:
            raise ValueError(
                "the mission ended before any boat's turn; allow more samples or range"
            )
        return observation, dict(self._info)

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, Info]:
        east, north = action
        with self._lock:
            if self._simulator is None:
                raise RuntimeError("no episode is under way; call reset")
            before = self._info
            observation = self._observe(self._simulator.step(east, north), before["seed"])
        info = dict(self._info)
        return observation, self._reward(before, info), not info["boat"], False, info

    def close(self) -> None:
        with self._lock:
            self._simulator = None

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy has the same settings, and no episode."""
        return self._copy, ()

    def _observe(self, step: tuple[bytearray, float, float, int, str], seed: int) -> Observation:
        numbers, error, time_s, samples, boat = step
        self._info = dict(boat=boat, time_s=time_s, samples=samples, error=error, seed=seed)
        return self.view.unpack(np.frombuffer(numbers, np.float32))


_all: "weakref.WeakSet[Env]" = weakref.WeakSet()
_inherited: list[object] = []


def _leave_episodes_to_parent() -> None:
    """A forked process lacks the threads of its episodes, so it must never wait for them to end."""
    for env in _all:
        _inherited.append(env._simulator)
        env._simulator, env._lock = None, threading.Lock()


os.register_at_fork(after_in_child=_leave_episodes_to_parent)
if gymnasium:
    gymnasium.register("Flotilla-v0", "flotilla.env:Env")
