"""Averages, spread, correlation and the normal distribution.

Means and variances are worked out exactly and rounded once, to the type of the data.
"""

from __future__ import annotations

import math
from collections.abc import Iterable

from _numbers import moments

__all__ = [
    "NormalDist",
    "StatisticsError",
    "correlation",
    "covariance",
    "fmean",
    "geometric_mean",
    "harmonic_mean",
    "linear_regression",
    "mean",
    "median",
    "median_grouped",
    "median_high",
    "median_low",
    "mode",
    "multimode",
    "pstdev",
    "pvariance",
    "quantiles",
    "stdev",
    "variance",
]


class StatisticsError(ValueError):
    """The data doesn't have the statistic that was asked for."""


def _common_type(data: list) -> type:
    kinds = {type(value) for value in data}
    for kind in kinds:
        if not hasattr(kind, "as_integer_ratio"):
            raise TypeError(f"can't convert type '{kind.__name__}' to numerator/denominator")
    kinds = [kind for kind in kinds if not issubclass(kind, int)]
    if len(kinds) < 2:
        return kinds[0] if kinds else int
    if any(kind.__name__ == "Decimal" for kind in kinds):
        raise TypeError(f"don't know how to coerce {kinds[0].__name__} and {kinds[1].__name__}")
    return float


def _scaled(data: list, kind: type) -> tuple[list[int] | None, int]:
    """The data as integers over one denominator; None if it holds an infinity or a NaN."""
    if kind is int:
        return data, 1
    try:
        ratios = [value.as_integer_ratio() for value in data]
    except (OverflowError, ValueError):
        return None, 1
    scale = math.lcm(*{bottom for _, bottom in ratios})
    return [top * (scale // bottom) for top, bottom in ratios], scale


def _moments(data: list, squared: bool) -> tuple[int | None, int, int, type]:
    """As the native `moments`, for numbers of any type. An infinity or a NaN makes the total None."""
    kind = _common_type(data)
    values, scale = _scaled(data, kind)
    if values is None:
        return None, 0, scale, kind
    return sum(values), sum([value * value for value in values]) if squared else 0, scale, kind


def _as_type(top: int, bottom: int, kind: type) -> object:
    if kind is int and top % bottom == 0:
        return top // bottom
    if issubclass(kind, (int, float)):
        return top / bottom
    common = math.gcd(top, bottom)
    return kind(top // common) / kind(bottom // common)


def mean(data: Iterable) -> object:
    data = list(data)
    if not data:
        raise StatisticsError("mean requires at least one data point")
    total, _, scale, kind = moments(data) or _moments(data, False)
    return sum(data) if total is None else _as_type(total, scale * len(data), kind)


def fmean(data: Iterable, weights: Iterable | None = None) -> float:
    data = list(data)
    if weights is None:
        if not data:
            raise StatisticsError("fmean requires at least one data point")
        return math.fsum(data) / len(data)
    weights = list(weights)
    if len(weights) != len(data):
        raise StatisticsError("data and weights must be the same length")
    total = math.fsum(weights)
    if not total:
        raise StatisticsError("sum of weights must be non-zero")
    return math.fsum([value * weight for value, weight in zip(data, weights)]) / total


def geometric_mean(data: Iterable) -> float:
    data = list(data)
    if not data or min(data) < 0:
        raise StatisticsError("geometric mean requires a non-empty dataset containing positive numbers")
    if 0 in data:
        return math.nan if math.inf in data else 0.0
    return math.exp(fmean([math.log(value) for value in data]))


def harmonic_mean(data: Iterable, weights: Iterable | None = None) -> object:
    data = list(data)
    if not data:
        raise StatisticsError("harmonic_mean requires at least one data point")
    shares = [1] * len(data) if weights is None else list(weights)
    if len(shares) != len(data):
        raise StatisticsError("Number of weights does not match data size")
    if min(data + shares) < 0:
        raise StatisticsError("harmonic mean does not support negative values")
    if len(data) == 1 and weights is None:
        return data[0]
    if any(share and not value for share, value in zip(shares, data)):
        return 0
    parts = [share / value if share else 0 for share, value in zip(shares, data)]
    kind = _common_type(parts)
    values, _ = _scaled(shares + parts, float)
    if values is None:
        return math.nan
    if not any(parts):
        raise StatisticsError("Weighted sum must be positive")
    return _as_type(sum(values[: len(data)]), sum(values[len(data) :]), kind)


def _middle(data: Iterable) -> tuple[list, int]:
    ordered = sorted(data)
    if not ordered:
        raise StatisticsError("no median for empty data")
    return ordered, len(ordered) // 2


def median(data: Iterable) -> object:
    ordered, middle = _middle(data)
    return ordered[middle] if len(ordered) % 2 else (ordered[middle - 1] + ordered[middle]) / 2


def median_low(data: Iterable) -> object:
    ordered, middle = _middle(data)
    return ordered[-1 - middle]


def median_high(data: Iterable) -> object:
    ordered, middle = _middle(data)
    return ordered[middle]


def median_grouped(data: Iterable, interval: float = 1.0) -> float:
    ordered, middle = _middle(data)
    value, width = ordered[middle], float(interval)
    return float(value) - width / 2 + width * (len(ordered) / 2 - ordered.index(value)) / ordered.count(value)


def multimode(data: Iterable) -> list:
    counts = {}
    for value in data:
        counts[value] = counts.get(value, 0) + 1
    most = max(counts.values(), default=0)
    return [value for value, count in counts.items() if count == most]


def mode(data: Iterable) -> object:
    modes = multimode(data)
    if not modes:
        raise StatisticsError("no mode for empty data")
    return modes[0]


def quantiles(data: Iterable, *, n: int = 4, method: str = "exclusive") -> list:
    if n < 1:
        raise StatisticsError("n must be at least 1")
    ordered = sorted(data)
    size = len(ordered)
    if size == 1:
        return ordered * (n - 1)
    if not size:
        raise StatisticsError("must have at least one data point")
    if method not in ("exclusive", "inclusive"):
        raise ValueError(f"Unknown method: {method!r}")
    cuts = []
    for cut in range(1, n):
        # Where the cut falls, in nths of an index.
        place = cut * (size - 1) if method == "inclusive" else cut * (size + 1) - n
        below = min(max(place // n, 0), size - 2)
        beyond = place - below * n
        cuts.append((ordered[below] * (n - beyond) + ordered[below + 1] * beyond) / n)
    return cuts


def _spread(name: str, data: Iterable, centre: object, lost: int) -> tuple[object, int, type]:
    """The variance as an exact ratio, with `lost` degrees of freedom fewer, and the type of the data."""
    data = list(data)
    count = len(data)
    if count <= lost:
        raise StatisticsError(f"{name} requires at least {'two data points' if lost else 'one data point'}")
    if centre is not None:
        data = [(value - centre) * (value - centre) for value in data]
    total, squares, scale, kind = moments(data) or _moments(data, centre is None)
    if total is None:
        return sum(data), 0, kind
    if centre is not None:
        return total, scale * (count - lost), kind
    return count * squares - total * total, scale * scale * count * (count - lost), kind


def _variance(top: object, bottom: int, kind: type) -> object:
    return _as_type(top, bottom, kind) if bottom else top


def _deviation(top: object, bottom: int, kind: type) -> object:
    if not bottom:
        raise ValueError("inf or nan encountered in data")
    if hasattr(kind, "sqrt"):
        from _decimal_functions import root_of_ratio

        return root_of_ratio(top, bottom)
    # A root with bits to spare, made odd if it is inexact, rounds to the same float as the true root.
    shift = max(0, 64 - (top.bit_length() - bottom.bit_length()) // 2)
    root = math.isqrt((top << 2 * shift) // bottom)
    return (root | (root * root * bottom != top << 2 * shift)) / (1 << shift)


def variance(data: Iterable, xbar: object = None) -> object:
    return _variance(*_spread("variance", data, xbar, 1))


def pvariance(data: Iterable, mu: object = None) -> object:
    return _variance(*_spread("pvariance", data, mu, 0))


def stdev(data: Iterable, xbar: object = None) -> object:
    return _deviation(*_spread("stdev", data, xbar, 1))


def pstdev(data: Iterable, mu: object = None) -> object:
    return _deviation(*_spread("pstdev", data, mu, 0))


def _centred(name: str, x: list, y: list) -> tuple[list[float], list[float]]:
    if len(x) != len(y):
        raise StatisticsError(f"{name} requires that both inputs have same number of data points")
    if len(x) < 2:
        raise StatisticsError(f"{name} requires at least two data points")
    mean_x, mean_y = fmean(x), fmean(y)
    return [value - mean_x for value in x], [value - mean_y for value in y]


def _dot(x: list, y: list) -> float:
    return math.fsum([a * b for a, b in zip(x, y)])


def covariance(x: list, y: list, /) -> float:
    return _dot(*_centred("covariance", x, y)) / (len(x) - 1)


def _ranks(values: list) -> list[float]:
    """Equal values share the mean of their places."""
    places = {}
    for place, value in enumerate(sorted(values)):
        places.setdefault(value, []).append(place)
    return [(places[value][0] + places[value][-1]) / 2 for value in values]


def correlation(x: list, y: list, /, *, method: str = "linear") -> float:
    if method not in ("linear", "ranked"):
        raise ValueError(f"Unknown method: {method!r}")
    if method == "ranked":
        x, y = _ranks(x), _ranks(y)
    x, y = _centred("correlation", x, y)
    scale = math.sqrt(_dot(x, x) * _dot(y, y))
    if not scale:
        raise StatisticsError("at least one of the inputs is constant")
    return _dot(x, y) / scale


class LinearRegression(tuple):
    """A slope and an intercept."""

    @property
    def slope(self) -> float:
        return self[0]

    @property
    def intercept(self) -> float:
        return self[1]

    def _asdict(self) -> dict:
        return {"slope": self[0], "intercept": self[1]}

    def __repr__(self) -> str:
        return f"LinearRegression(slope={self[0]!r}, intercept={self[1]!r})"


def linear_regression(x: list, y: list, /, *, proportional: bool = False) -> LinearRegression:
    across, up = _centred("linear regression", x, y)
    if proportional:
        across, up = x, y
    spread = _dot(across, across)
    if not spread:
        raise StatisticsError("x is constant")
    slope = _dot(across, up) / spread
    return LinearRegression((slope, 0.0 if proportional else fmean(y) - slope * fmean(x)))


class NormalDist:
    """A normal distribution."""

    def __init__(self, mu: float = 0.0, sigma: float = 1.0) -> None:
        if sigma < 0:
            raise StatisticsError("sigma must be non-negative")
        self._mean = float(mu)
        self._stdev = float(sigma)

    @classmethod
    def from_samples(cls, data: Iterable) -> NormalDist:
        data = list(data)
        deviation = stdev(data)
        return cls(mean(data), deviation)

    @property
    def mean(self) -> float:
        return self._mean

    median = mean
    mode = mean

    @property
    def stdev(self) -> float:
        return self._stdev

    @property
    def variance(self) -> float:
        return self._stdev * self._stdev

    def _needs_spread(self, name: str) -> None:
        if not self._stdev:
            raise StatisticsError(f"{name}() not defined when sigma is zero")

    def samples(self, n: int, *, seed: object = None) -> list[float]:
        import random

        source = random if seed is None else random.Random(seed)
        return [source.gauss(self._mean, self._stdev) for _ in range(n)]

    def pdf(self, x: float) -> float:
        self._needs_spread("pdf")
        distance = x - self._mean
        return math.exp(distance * distance / (-2.0 * self.variance)) / math.sqrt(math.tau * self.variance)

    def cdf(self, x: float) -> float:
        self._needs_spread("cdf")
        return (1.0 + math.erf((x - self._mean) / (self._stdev * math.sqrt(2.0)))) / 2

    def inv_cdf(self, p: float) -> float:
        from _numbers import normal_quantile

        if not 0 < p < 1:
            raise StatisticsError("p must be in the range 0.0 < p < 1.0")
        self._needs_spread("inv_cdf")
        return self._mean + normal_quantile(p) * self._stdev

    def quantiles(self, n: int = 4) -> list[float]:
        return [self.inv_cdf(cut / n) for cut in range(1, n)]

    def zscore(self, x: float) -> float:
        self._needs_spread("zscore")
        return (x - self._mean) / self._stdev

    def overlap(self, other: NormalDist) -> float:
        """The area under both density curves."""
        if not isinstance(other, NormalDist):
            raise TypeError("Expected another NormalDist instance")
        narrow, wide = sorted([self, other], key=lambda dist: (dist.stdev, dist.mean))
        narrow._needs_spread("overlap")
        gap, widening = abs(wide.mean - narrow.mean), wide.variance - narrow.variance
        if not widening:
            return 1.0 - math.erf(gap / (2.0 * narrow.stdev * math.sqrt(2.0)))
        centre = narrow.mean * wide.variance - wide.mean * narrow.variance
        reach = narrow.stdev * wide.stdev
        reach *= math.sqrt(gap * gap + widening * math.log(wide.variance / narrow.variance))
        crossings = (centre + reach) / widening, (centre - reach) / widening
        return 1.0 - sum(abs(wide.cdf(x) - narrow.cdf(x)) for x in crossings)

    def __add__(self, other: object) -> NormalDist:
        if isinstance(other, NormalDist):
            return NormalDist(self._mean + other._mean, math.hypot(self._stdev, other._stdev))
        return NormalDist(self._mean + other, self._stdev)

    def __sub__(self, other: object) -> NormalDist:
        return self + -other

    def __rsub__(self, other: object) -> NormalDist:
        return -self + other

    def __mul__(self, factor: float) -> NormalDist:
        return NormalDist(self._mean * factor, self._stdev * abs(factor))

    def __truediv__(self, divisor: float) -> NormalDist:
        return NormalDist(self._mean / divisor, self._stdev / abs(divisor))

    def __neg__(self) -> NormalDist:
        return NormalDist(-self._mean, self._stdev)

    def __pos__(self) -> NormalDist:
        return self

    __radd__ = __add__
    __rmul__ = __mul__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, NormalDist) and (self._mean, self._stdev) == (other._mean, other._stdev)

    def __hash__(self) -> int:
        return hash((self._mean, self._stdev))

    def __repr__(self) -> str:
        return f"{type(self).__name__}(mu={self._mean!r}, sigma={self._stdev!r})"
