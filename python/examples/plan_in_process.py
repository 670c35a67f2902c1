"""Runs the planner of doubt_per_metre.py in this process, and sets it against `random`."""

from doubt_per_metre import plan

import flotilla

print(flotilla.run(planner=plan, boats=2, max_samples=20))
print(flotilla.compare(planners=["random", plan], seeds=range(1, 4), boats=2, max_samples=20))
