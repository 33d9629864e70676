"""Skipping what needs a package or a program that isn't installed. CI has them all, and skips nothing."""

import importlib.util
import os
import shutil

import pytest


def need(found, what):
    if not found:
        assert not os.environ.get("CI"), f"CI needs {what}"
        pytest.skip(f"it needs {what}", allow_module_level=True)
    return found


def package(module, name):
    try:
        found = importlib.util.find_spec(module)
    except ModuleNotFoundError:
        found = None
    need(found, f"`pip install {name}`")


def program(name, source):
    return need(shutil.which(name), f"`{name}`, from {source}")
