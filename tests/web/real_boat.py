"""The example boat, except that it says that it is real."""

import sys
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[2] / "examples/own-boat"))
import boat  # noqa: E402


class RealBoat(boat.Boat):
    def heartbeat(self, now_s: float) -> Any:
        beat = super().heartbeat(now_s)
        beat.report.real, beat.report.simulated = True, False
        return beat


boat.Boat = RealBoat
boat.main()
