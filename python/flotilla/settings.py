"""Turns keyword arguments into the command line's flags, so that both are read by the same code."""

import json
import os
from collections.abc import Mapping
from typing import Any

from .compiled import native

File = str | os.PathLike[str]
Flags = dict[str, list[str]]

#: These only choose what the command line prints, or which part of the work it does.
_LEFT_OUT = {"--json", "--junit", "--shard", "--merge", "--from"}


def to_flags(command: str, mission: File | None, settings: Mapping[str, Any]) -> Flags:
    """A name is a flag if the command has one, and otherwise a key of the mission file."""
    known = {name: (value, repeats) for name, value, repeats in native.flags(command)}
    flags: Flags = {} if mission is None else {"MISSION": [os.fspath(mission)]}
    for name, given in settings.items():
        value = _plain(given)
        if value is None:
            continue
        flag = "--" + name.replace("_", "-")
        shape, repeats = known.get(flag, (None, False))
        if shape is not None and flag not in _LEFT_OUT and (words := _words(value, shape, repeats)):
            if shape or value:
                flags.setdefault(flag, []).extend(words)
        else:
            flags.setdefault("--set", []).append(f"{name}={_toml(value)}")
    return flags


def to_map_flags(samples: File, settings: Mapping[str, Any]) -> Flags:
    """`map` has no mission keys, so each name must be a flag. A dict gives NAME=VALUE pairs."""
    known = {name: (value, repeats) for name, value, repeats in native.flags("map")}
    flags: Flags = {"SAMPLES": [os.fspath(samples)]}
    for name, given in settings.items():
        flag, value = "--" + name.replace("_", "-"), _plain(given)
        if flag not in known:
            raise ValueError(f"unknown setting {name!r}; `flotilla map --help` lists them")
        shape, repeats = known[flag]
        if isinstance(value, Mapping):
            flags[flag] = [f"{key}={to_text(item)}" for key, item in value.items()]
        elif value is not None and (shape or value):
            flags[flag] = _words(value, shape, repeats)
    return {flag: words for flag, words in flags.items() if words}


def to_text(value: Any) -> str:
    """A single value, as it would be typed."""
    value = _plain(value)
    return json.dumps(value) if isinstance(value, bool) else str(value)


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.tolist() if hasattr(value, "tolist") else value  # NumPy's arrays and numbers.


def _words(value: Any, shape: str, repeats: bool) -> list[str]:
    """What follows the flag, each time that it is given. None if the value is for a mission key."""
    if shape == "KEY=VALUE" and isinstance(value, Mapping):
        return [f"{key}={_toml(item)}" for key, item in value.items()]
    if shape == "KEY=A,B" and isinstance(value, Mapping):
        return [f"{key}={_listed(items)}" for key, items in value.items()]
    if isinstance(value, Mapping):
        return []
    if not isinstance(value, (list, tuple, range)):
        return [to_text(value)]
    if shape == "A..B":
        if not value or any(b != a + 1 for a, b in zip(value, value[1:])):
            raise ValueError(f"seeds must count up by one, as range(1, 21) does, not {value!r}")
        return [f"{value[0]}..{value[-1]}"]
    if not value or any(isinstance(item, Mapping) for item in value):
        return []
    return [to_text(item) for item in value] if repeats else [_listed(value)]


def _listed(items: Any) -> str:
    return items if isinstance(items, str) else ",".join(map(to_text, items))


def _toml(value: Any) -> str:
    value = _plain(value)
    if isinstance(value, Mapping):
        pairs = (f"{_toml(key)}={_toml(item)}" for key, item in value.items() if item is not None)
        return "{" + ",".join(pairs) + "}"
    if isinstance(value, (list, tuple, range)):
        return "[" + ",".join(map(_toml, value)) + "]"
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, (int, float)):
        return to_text(value)
    raise TypeError(f"{value!r} cannot be a setting; give text, a number, a list or a dict")
