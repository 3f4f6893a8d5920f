"""Turns keyword arguments into the dotted keys that the library checks."""

import os
from collections.abc import Iterator, Mapping
from typing import TypeAlias

import numpy as np

from . import _core

Config: TypeAlias = str | os.PathLike[str] | Mapping[str, object]

_SHORT_FOR = {
    "device": "device",
    "precision": "precision",
    "preconditioner": "preconditioner.type",
    "storage": "storage.format",
}
_FOR_THE_PROGRAM = ("problem.", "output.")


def text_of(value: object) -> str:
    if value is None or isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, float | np.floating):
        return repr(float(value)).removesuffix(".0")
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def _flatten(options: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in options.items():
        key = f"{prefix}{name}"
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{key}.")
        elif key.startswith(_FOR_THE_PROGRAM):
            raise ValueError(f"{key} is for the krylite program; in Python, data goes in and out as arrays")
        else:
            yield key if "." in key else _SHORT_FOR.get(key, f"solver.{key}"), text_of(value)


def settings_of(config: Config | None, options: Mapping[str, object]) -> dict[str, str]:
    """The options take precedence over the configuration."""
    if config is None or isinstance(config, Mapping):
        settings = dict(_flatten(config or {}))
    else:
        in_file = _core.read_config(os.fspath(config))
        settings = {key: value for key, value in in_file.items() if not key.startswith(_FOR_THE_PROGRAM)}
    return _core.checked(settings | dict(_flatten(options)))
