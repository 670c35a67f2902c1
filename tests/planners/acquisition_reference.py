"""Prints gain, deviation, PI, EI, scaled EI and max-value entropy, one case a line.

Each comes from its definition, by SciPy's quadrature, and not from a closed form.
"""

from typing import Callable

from scipy.integrate import quad
from scipy.stats import norm


def integral(function: Callable[[float], float], low: float, high: float) -> float:
    return float(quad(function, low, high, epsabs=0, epsrel=1e-11)[0])


def case(gain: float, sd: float) -> list[float]:
    reach = abs(gain) + 12 * sd
    chance, mean, square = (
        integral(lambda x: x**power * norm.pdf(x, gain, sd), 0, reach) for power in range(3)
    )
    # What is learnt on being told that the value does not pass the optimum.
    kept = norm.cdf(0, gain, sd)
    truncated_entropy = integral(
        lambda x: -norm.pdf(x, gain, sd)
        / kept
        * (norm.logpdf(x, gain, sd) - norm.logcdf(0, gain, sd)),
        -reach,
        0,
    )
    entropy_lost = float(norm.entropy(gain, sd)) - truncated_entropy
    return [gain, sd, chance, mean, mean / (square - mean**2) ** 0.5, entropy_lost]


for pair in [(0.0, 1.0), (-1.0, 0.4), (0.7, 0.3), (-2.5, 2.0), (-0.09, 0.02), (3.0, 1.5)]:
    print(*case(*pair))
