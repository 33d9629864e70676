"""Pseudo-random numbers. A seeded generator draws the sequences that CPython draws."""

from __future__ import annotations

import math
from collections.abc import Sequence

from _host import entropy
from _numbers import Twister

__all__ = [
    "Random",
    "SystemRandom",
    "betavariate",
    "choice",
    "choices",
    "expovariate",
    "gammavariate",
    "gauss",
    "getrandbits",
    "getstate",
    "lognormvariate",
    "normalvariate",
    "paretovariate",
    "randbytes",
    "randint",
    "random",
    "randrange",
    "sample",
    "seed",
    "setstate",
    "shuffle",
    "triangular",
    "uniform",
    "weibullvariate",
]


class _Unseeded:
    """Stands in for a generator until its first draw, so a script that seeds it never asks for entropy."""

    def __init__(self, owner: Random) -> None:
        self._owner = owner

    def __getattr__(self, name: str) -> object:
        owner = self._owner
        if owner._source is self:
            owner._source = Twister(int.from_bytes(entropy(32), "big"))
        return getattr(owner._source, name)


class _Entropy:
    """A source whose every draw comes from the host."""

    def __init__(self) -> None:
        self._pool = 0
        self._pooled = 0

    def bits(self, count: int) -> int:
        if count < 0:
            raise ValueError("number of bits must be non-negative")
        # Each request is a governed call, and a run may make only so many.
        if self._pooled < count:
            size = count // 8 + 128
            self._pool, self._pooled = int.from_bytes(entropy(size), "big"), size * 8
        drawn = self._pool & ((1 << count) - 1)
        self._pool >>= count
        self._pooled -= count
        return drawn

    def random(self) -> float:
        return self.bits(53) / 2**53

    def below(self, bound: int) -> int:
        while (drawn := self.bits(bound.bit_length())) >= bound:
            pass
        return drawn


def _whole(value: object, role: str) -> int:
    if isinstance(value, str) or int(value) != value:
        raise ValueError(f"non-integer {role} for randrange()")
    return int(value)


def _running_totals(values: Sequence) -> list:
    totals = list(values)
    for index in range(1, len(totals)):
        totals[index] = totals[index - 1] + totals[index]
    return totals


class Random:
    """A Mersenne Twister, and the distributions that can be drawn from it."""

    def __init__(self, x: object = None) -> None:
        self.seed(x)

    def seed(self, a: object = None, version: int = 2) -> None:
        if version != 2:
            raise ValueError("only version 2 of seeding is supported; leave the version out")
        if isinstance(a, (str, bytes)):
            import hashlib

            data = a.encode() if isinstance(a, str) else a
            a = int.from_bytes(data + hashlib.sha512(data).digest(), "big")
        elif isinstance(a, float):
            a = hash(a) % 2**64
        elif not (a is None or isinstance(a, int)):
            raise TypeError(
                "The only supported seed types are: None,\nint, float, str, bytes, and bytearray."
            )
        self._source = _Unseeded(self) if a is None else Twister(abs(a))
        self._spare_normal = None

    def getstate(self) -> tuple:
        return 3, self._source.state(), self._spare_normal

    def setstate(self, state: tuple) -> None:
        _, words, spare = state
        source = Twister(0)
        source.restore(words)
        self._source, self._spare_normal = source, spare

    def random(self) -> float:
        return self._source.random()

    def getrandbits(self, k: int, /) -> int:
        return self._source.bits(k)

    def randbytes(self, n: int) -> bytes:
        return self._source.bits(n * 8).to_bytes(n, "little")

    def randrange(self, start: int, stop: int | None = None, step: int = 1) -> int:
        start, step = _whole(start, "arg 1"), _whole(step, "step")
        if stop is None:
            if step != 1:
                raise TypeError("Missing a non-None stop argument")
            if start <= 0:
                raise ValueError("empty range for randrange()")
            return self._source.below(start)
        stop = _whole(stop, "stop")
        if step == 0:
            raise ValueError("zero step for randrange()")
        count = -((start - stop) // step)
        if count <= 0:
            raise ValueError(
                "empty range for randrange()" + (f" ({start}, {stop}, {count})" if step == 1 else "")
            )
        return start + step * self._source.below(count)

    def randint(self, a: int, b: int) -> int:
        if type(a) is int and type(b) is int and a <= b:
            return a + self._source.below(b - a + 1)
        return self.randrange(a, b + 1)

    def choice(self, seq: Sequence) -> object:
        size = len(seq)
        if not size:
            raise IndexError("Cannot choose from an empty sequence")
        return seq[self._source.below(size)]

    def shuffle(self, x: list) -> None:
        for last in range(len(x) - 1, 0, -1):
            other = self._source.below(last + 1)
            x[last], x[other] = x[other], x[last]

    def sample(self, population: Sequence, k: int, *, counts: Sequence | None = None) -> list:
        if (
            isinstance(population, dict)
            or not hasattr(population, "__getitem__")
            and not hasattr(population, "index")
        ):
            raise TypeError("Population must be a sequence.  For dicts or sets, use sorted(d).")
        if counts is None:
            return [population[index] for index in self._distinct(len(population), k)]
        from bisect import bisect_right

        totals = _running_totals(counts)
        if len(totals) != len(population):
            raise ValueError("The number of counts does not match the population")
        if not totals or totals[-1] <= 0:
            raise ValueError("Total of counts must be greater than zero")
        return [population[bisect_right(totals, index)] for index in self._distinct(totals[-1], k)]

    def _distinct(self, size: int, count: int) -> list[int]:
        """Different indexes below `size`. Where the method changes is part of CPython's sequence."""
        if not 0 <= count <= size:
            raise ValueError("Sample larger than population or is negative")
        if size > 21 + (4 ** math.ceil(math.log(count * 3, 4)) if count > 5 else 0):
            drawn = {}
            while len(drawn) < count:
                drawn[self._source.below(size)] = None
            return list(drawn)
        left, taken = list(range(size)), []
        for _ in range(count):
            place = self._source.below(len(left))
            taken.append(left[place])
            left[place] = left[-1]
            left.pop()
        return taken

    def choices(
        self,
        population: Sequence,
        weights: Sequence | None = None,
        *,
        cum_weights: Sequence | None = None,
        k: int = 1,
    ) -> list:
        size = len(population)
        if weights is None and cum_weights is None:
            return [population[int(self.random() * size)] for _ in range(k)]
        from bisect import bisect_right

        if weights is not None and cum_weights is not None:
            raise TypeError("Cannot specify both weights and cumulative weights")
        if isinstance(weights, int):
            raise TypeError(f"The number of choices must be a keyword argument: k={weights}")
        totals = cum_weights if weights is None else _running_totals(weights)
        if len(totals) != size:
            raise ValueError("The number of weights does not match the population")
        total = float(totals[-1])
        if total <= 0:
            raise ValueError("Total of weights must be greater than zero")
        if not math.isfinite(total):
            raise ValueError("Total of weights must be finite")
        return [population[bisect_right(totals, self.random() * total, 0, size - 1)] for _ in range(k)]

    def uniform(self, a: float, b: float) -> float:
        return a + (b - a) * self.random()

    def triangular(self, low: float = 0.0, high: float = 1.0, mode: float | None = None) -> float:
        drawn = self.random()
        if mode is not None and low == high:
            return low
        peak = 0.5 if mode is None else (mode - low) / (high - low)
        if drawn > peak:
            return high + (low - high) * math.sqrt((1.0 - drawn) * (1.0 - peak))
        return low + (high - low) * math.sqrt(drawn * peak)

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        """The Box-Muller transform, which yields two values at a time."""
        normal, self._spare_normal = self._spare_normal, None
        if normal is None:
            angle = self.random() * math.tau
            radius = math.sqrt(-2.0 * math.log(1.0 - self.random()))
            normal, self._spare_normal = math.cos(angle) * radius, math.sin(angle) * radius
        return mu + normal * sigma

    def normalvariate(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        """Kinderman and Monahan's ratio of uniforms."""
        width = 4 * math.exp(-0.5) / math.sqrt(2.0)
        while True:
            across, up = self.random() - 0.5, 1.0 - self.random()
            normal = width * across / up
            if normal * normal / 4.0 <= -math.log(up):
                return mu + normal * sigma

    def lognormvariate(self, mu: float, sigma: float) -> float:
        return math.exp(self.normalvariate(mu, sigma))

    def expovariate(self, lambd: float = 1.0) -> float:
        return -math.log(1.0 - self.random()) / lambd

    def paretovariate(self, alpha: float) -> float:
        return (1.0 - self.random()) ** (-1.0 / alpha)

    def weibullvariate(self, alpha: float, beta: float) -> float:
        return alpha * self.expovariate() ** (1.0 / beta)

    def gammavariate(self, alpha: float, beta: float) -> float:
        if alpha <= 0 or beta <= 0:
            raise ValueError("gammavariate: alpha and beta must be > 0.0")
        if alpha == 1:
            return self.expovariate() * beta
        return (self._gamma_above_one(alpha) if alpha > 1 else self._gamma_below_one(alpha)) * beta

    def _gamma_above_one(self, shape: float) -> float:
        """Cheng's rejection from a log-logistic distribution."""
        spread = math.sqrt(2.0 * shape - 1.0)
        while True:
            first = self.random()
            if 1e-7 < first < 0.9999999:
                logit = math.log(first / (1.0 - first)) / spread
                value = shape * math.exp(logit)
                bound = shape - math.log(4.0) + (shape + spread) * logit - value
                if bound >= math.log(first * first * (1.0 - self.random())):
                    return value

    def _gamma_below_one(self, shape: float) -> float:
        """Ahrens and Dieter's rejection from a power curve with an exponential tail."""
        area = (math.e + shape) / math.e
        while True:
            place = area * self.random()
            value = place ** (1.0 / shape) if place <= 1.0 else -math.log((area - place) / shape)
            if self.random() <= (math.exp(-value) if place <= 1.0 else value ** (shape - 1.0)):
                return value

    def betavariate(self, alpha: float, beta: float) -> float:
        part = self.gammavariate(alpha, 1.0)
        return part / (part + self.gammavariate(beta, 1.0)) if part else 0.0


class SystemRandom(Random):
    """Draws everything from the host's entropy. It has no state to seed, save or restore."""

    def seed(self, a: object = None, version: int = 2) -> None:
        self._source = _Entropy()
        self._spare_normal = None

    def getstate(self) -> tuple:
        raise NotImplementedError("System entropy source does not have state.")

    def setstate(self, state: tuple) -> None:
        self.getstate()


_shared = Random()
betavariate = _shared.betavariate
choice = _shared.choice
choices = _shared.choices
expovariate = _shared.expovariate
gammavariate = _shared.gammavariate
gauss = _shared.gauss
getrandbits = _shared.getrandbits
getstate = _shared.getstate
lognormvariate = _shared.lognormvariate
normalvariate = _shared.normalvariate
paretovariate = _shared.paretovariate
randbytes = _shared.randbytes
randint = _shared.randint
random = _shared.random
randrange = _shared.randrange
sample = _shared.sample
seed = _shared.seed
setstate = _shared.setstate
shuffle = _shared.shuffle
triangular = _shared.triangular
uniform = _shared.uniform
weibullvariate = _shared.weibullvariate
