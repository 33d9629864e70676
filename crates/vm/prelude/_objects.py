"""The parts of the object model that call script code."""

from __future__ import annotations

__all__ = []
