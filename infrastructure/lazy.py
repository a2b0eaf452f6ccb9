"""A package whose modules are imported on first use, so that a command pays only for its own."""

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType


def modules_of(package: str) -> Callable[[str], ModuleType]:
    def attribute(name: str) -> ModuleType:
        if name.startswith("_") or not find_spec(f"{package}.{name}"):
            raise AttributeError(f"module '{package}' has no attribute '{name}'")
        return import_module(f"{package}.{name}")

    return attribute
