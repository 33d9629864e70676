"""Contexts and signals of decimal arithmetic. `Decimal` is native, and works under the settings installed here."""

from __future__ import annotations

from collections.abc import Callable
from decimal import Decimal

from _decimal import install, take_flags

__all__ = [
    "MAX_EMAX",
    "MAX_PREC",
    "MIN_EMIN",
    "ROUND_05UP",
    "ROUND_CEILING",
    "ROUND_DOWN",
    "ROUND_FLOOR",
    "ROUND_HALF_DOWN",
    "ROUND_HALF_EVEN",
    "ROUND_HALF_UP",
    "ROUND_UP",
    "BasicContext",
    "Clamped",
    "Context",
    "ConversionSyntax",
    "DecimalException",
    "DefaultContext",
    "DivisionByZero",
    "DivisionImpossible",
    "DivisionUndefined",
    "ExtendedContext",
    "FloatOperation",
    "Inexact",
    "InvalidOperation",
    "Overflow",
    "Rounded",
    "Subnormal",
    "Underflow",
    "getcontext",
    "localcontext",
    "setcontext",
]

MAX_PREC = MAX_EMAX = 999_999_999_999_999_999
MIN_EMIN = -MAX_EMAX
ROUND_05UP = "ROUND_05UP"
ROUND_CEILING = "ROUND_CEILING"
ROUND_DOWN = "ROUND_DOWN"
ROUND_FLOOR = "ROUND_FLOOR"
ROUND_HALF_DOWN = "ROUND_HALF_DOWN"
ROUND_HALF_EVEN = "ROUND_HALF_EVEN"
ROUND_HALF_UP = "ROUND_HALF_UP"
ROUND_UP = "ROUND_UP"


class DecimalException(ArithmeticError):
    """The base of the signals."""


class InvalidOperation(DecimalException):
    """The operation has no result."""


class ConversionSyntax(InvalidOperation):
    """The text isn't a number."""


class DivisionImpossible(InvalidOperation):
    """A whole quotient has more digits than the precision."""


class DivisionUndefined(InvalidOperation, ZeroDivisionError):
    """Zero was divided by zero."""


class FloatOperation(DecimalException, TypeError):
    """A decimal was made from a float."""


class DivisionByZero(DecimalException, ZeroDivisionError):
    """Another number was divided by zero."""


class Inexact(DecimalException):
    """Digits other than zero were dropped."""


class Rounded(DecimalException):
    """Digits were dropped."""


class Subnormal(DecimalException):
    """The result is below the least exponent."""


class Overflow(Inexact, Rounded):
    """The result is above the greatest exponent."""


class Underflow(Inexact, Rounded, Subnormal):
    """The result is both subnormal and inexact."""


class Clamped(DecimalException):
    """An exponent was changed to fit."""


# By their bits in the natives. The first four count as one signal.
_CONDITIONS = [InvalidOperation, ConversionSyntax, DivisionImpossible, DivisionUndefined, FloatOperation]
_CONDITIONS += [DivisionByZero, Overflow, Underflow, Subnormal, Inexact, Rounded, Clamped]
_SIGNAL_BITS = {signal: 1 << bit if bit else 15 for bit, signal in enumerate(_CONDITIONS) if not 0 < bit < 4}
_SETTINGS = ("prec", "rounding", "Emin", "Emax", "capitals", "clamp")
_OPERATORS = {
    "add": "add",
    "subtract": "sub",
    "multiply": "mul",
    "divide": "truediv",
    "divide_int": "floordiv",
}
_OPERATORS.update(remainder="mod", divmod="divmod", power="pow", plus="pos", minus="neg", abs="abs")


def _exception(bits: int) -> DecimalException:
    signal = next(signal for signal, mask in _SIGNAL_BITS.items() if bits & mask)
    return signal([condition for bit, condition in enumerate(_CONDITIONS) if bits >> bit & 1])


class _Signals:
    """A context's flags or traps: a truth for each signal."""

    def __init__(self, signals: object) -> None:
        self.bits = 0
        for signal in signals:
            if not isinstance(signals, (dict, _Signals)) or signals[signal]:
                self.bits |= _SIGNAL_BITS[signal]

    def __getitem__(self, signal: type) -> bool:
        _synchronise()
        return bool(self.bits & _SIGNAL_BITS[signal])

    def __setitem__(self, signal: type, truth: bool) -> None:
        _synchronise()
        mask = _SIGNAL_BITS[signal]
        self.bits = self.bits | mask if truth else self.bits & ~mask
        _synchronise()

    def __iter__(self) -> object:
        return iter(_SIGNAL_BITS)

    def __len__(self) -> int:
        return len(_SIGNAL_BITS)

    def __eq__(self, other: object) -> bool:
        return self.copy() == dict(other.items()) if isinstance(other, (dict, _Signals)) else NotImplemented

    def __repr__(self) -> str:
        return "{" + ", ".join([f"{signal!r}:{truth}" for signal, truth in self.items()]) + "}"

    def copy(self) -> dict:
        return dict(self.items())

    def values(self) -> list[bool]:
        return [self[signal] for signal in _SIGNAL_BITS]

    def keys(self) -> list[type]:
        return list(_SIGNAL_BITS)

    def items(self) -> list[tuple[type, bool]]:
        return [(signal, self[signal]) for signal in _SIGNAL_BITS]

    def names(self) -> str:
        return ", ".join(sorted((s.__name__ for s, on in self.items() if on), key=_SHOWN_ORDER.index))


_SHOWN_ORDER = (
    "Clamped InvalidOperation DivisionByZero Inexact FloatOperation Overflow Rounded Subnormal Underflow"
)


class Context:
    """A precision, a rounding mode and a range of exponents, and what to do about each signal."""

    def __init__(
        self,
        prec: int | None = None,
        rounding: str | None = None,
        Emin: int | None = None,
        Emax: int | None = None,
        capitals: int | None = None,
        clamp: int | None = None,
        flags: object = None,
        traps: object = None,
    ) -> None:
        defaults = (28, ROUND_HALF_EVEN, -999_999, 999_999, 1, 0)
        given = (prec, rounding, Emin, Emax, capitals, clamp)
        self._configure([default if value is None else value for value, default in zip(given, defaults)])
        self.flags = flags or ()
        self.traps = (InvalidOperation, DivisionByZero, Overflow) if traps is None else traps

    def _configure(self, settings: list) -> None:
        # Installing them checks them; `_synchronise` then puts back those of the current context.
        install(*settings, 0)
        object.__setattr__(self, "_settings", settings)
        _synchronise()

    def __setattr__(self, name: str, value: object) -> None:
        if name in _SETTINGS:
            self._configure([value if name == key else old for key, old in zip(_SETTINGS, self._settings)])
        elif name in ("flags", "traps"):
            _synchronise()
            object.__setattr__(self, name, _Signals(value))
            _synchronise()
        else:
            raise AttributeError(f"'decimal.Context' object has no attribute '{name}'")

    def __getattr__(self, name: str) -> object:
        """A setting, or an operation of `Decimal` under this context."""
        if name in _SETTINGS:
            return self._settings[_SETTINGS.index(name)]
        method = f"__{_OPERATORS[name]}__" if name in _OPERATORS else name
        if name.startswith("_") or not hasattr(Decimal, method):
            raise AttributeError(f"'decimal.Context' object has no attribute '{name}'")
        return lambda *operands: _method_within(self, method, *[_operand(operand) for operand in operands])

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value}" for name, value in zip(_SETTINGS, self._settings))
        return f"Context({settings}, flags=[{self.flags.names()}], traps=[{self.traps.names()}])"

    def copy(self) -> Context:
        _synchronise()
        copy = Context(*self._settings)
        copy.flags.bits, copy.traps.bits = self.flags.bits, self.traps.bits
        return copy

    __copy__ = copy

    def clear_flags(self) -> None:
        self.flags = ()

    def clear_traps(self) -> None:
        self.traps = ()

    def Etiny(self) -> int:
        return self.Emin - self.prec + 1

    def Etop(self) -> int:
        return self.Emax - self.prec + 1

    def create_decimal(self, num: object = "0", /) -> Decimal:
        return _within(self, lambda: Decimal(num) * 1)

    def create_decimal_from_float(self, f: float, /) -> Decimal:
        return self.create_decimal(Decimal.from_float(f))


def _operand(value: object) -> Decimal:
    if not isinstance(value, (int, Decimal)):
        raise TypeError(f"conversion from {type(value).__name__} to Decimal is not supported")
    return Decimal(value)


# Empty while the module's own contexts are being made.
_current = []
# The contexts that have been put aside for the length of a block, outermost first.
_put_aside = []


def _synchronise() -> None:
    """Brings the natives' flags into the current context, and its settings to them."""
    for context in _current:
        context.flags.bits |= take_flags()
        install(*context._settings, context.traps.bits)


def getcontext() -> Context:
    return _current[0]


def _switch(context: Context) -> Context:
    if not isinstance(context, Context):
        raise TypeError("argument must be a context")
    _synchronise()
    previous, _current[0] = _current[0], context
    _synchronise()
    return previous


def setcontext(context: Context, /) -> None:
    is_template = any(context is template for template in (DefaultContext, BasicContext, ExtendedContext))
    _switch(context.copy() if is_template else context)


def _enter(context: Context) -> Context:
    previous = _switch(context)
    _put_aside.append(previous)
    return previous


def _leave(previous: Context) -> None:
    _switch(previous)
    del _put_aside[-1:]


def _recover() -> None:
    if _put_aside:
        _switch(_put_aside[0])
        _put_aside.clear()


def _within(context: Context, function: Callable, *arguments: object) -> object:
    previous = _enter(context)
    try:
        return function(*arguments)
    finally:
        _leave(previous)


def _method_within(context: Context, method: str, number: Decimal, *arguments: object) -> object:
    return _within(context, getattr(number, method), *arguments)


class localcontext:
    """A copy of a context, with any changes, that is current during a `with` block."""

    def __init__(self, ctx: Context | None = None, **changes: object) -> None:
        self._context = (ctx or getcontext()).copy()
        for name, value in changes.items():
            if name not in (*_SETTINGS, "flags", "traps"):
                raise TypeError(f"'{name}' is an invalid keyword argument for this function")
            setattr(self._context, name, value)

    def __enter__(self) -> Context:
        self._previous = _enter(self._context)
        return self._context

    def __exit__(self, *exception: object) -> None:
        _leave(self._previous)


DefaultContext = Context()
BasicContext = Context(
    9, ROUND_HALF_UP, traps=(Clamped, InvalidOperation, DivisionByZero, Overflow, Underflow)
)
ExtendedContext = Context(9, traps=())
_current.append(Context())
_synchronise()
