"""What a learned policy sees and does, and such a policy as a planner. It needs only NumPy."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import numpy.typing as npt

from .request import Request
from .tasks import Task, point_fields, read_task

Observation = dict[str, npt.NDArray[np.float32]]
#: Gives the move of the boat whose turn it is: east and north, in steps.
Policy = Callable[[Observation], Any]

_BOAT_COLUMNS = 8
_LIMITS = 2


@dataclass(frozen=True)
class View:
    """Fixes the observation's size, whatever the lake and the fleet."""

    cells: int = 16  # Along each side of the grids.
    boats: int = 8  # Rows in the table of boats.
    step_m: float = 0  # The longest move; 0 for twice the mission's stop spacing.

    def shapes(self, parameters: int) -> dict[str, tuple[int, ...]]:
        grid = self.cells, self.cells
        return {
            "water": grid,
            "mean": (parameters, *grid),
            "sd": (parameters, *grid),
            "boats": (self.boats, _BOAT_COLUMNS),
            "limits": (_LIMITS,),
        }

    def unpack(self, numbers: npt.NDArray[np.float32]) -> Observation:
        """From the layout in messages/planner.proto."""
        end = len(numbers) - self.boats * _BOAT_COLUMNS - _LIMITS
        grids = numbers[:end].reshape(-1, self.cells, self.cells)
        first_sd = 1 + len(grids) // 2
        return {
            "water": grids[0],
            "mean": grids[1:first_sd],
            "sd": grids[first_sd:],
            "boats": numbers[end:-_LIMITS].reshape(-1, _BOAT_COLUMNS),
            "limits": numbers[-_LIMITS:],
        }


class PolicyPlanner:
    """Plans with a policy that was trained in `Env`, which sees here just what it saw there."""

    def __init__(self, policy: Policy, view: View = View()) -> None:
        self.policy = policy
        self.view = view
        self.__name__ = getattr(policy, "__name__", type(policy).__name__)

    def __call__(self, request: Request) -> dict[str, Task]:
        turn = asdict(self.view)
        answer = request._ask(turn=turn)
        while answer.observation:
            move = self.policy(self.view.unpack(np.array(answer.observation[:], np.float32)))
            answer = request._ask(turn=turn | {"move": point_fields(move)})
        return {boat.name: read_task(task) for boat, task in zip(request.asking, answer.tasks)}
