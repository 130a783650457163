"""From keyword arguments to the words of a command line. Which options exist is for the program to say."""

import numbers
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeAlias

import numpy as np

from lanewarp.errors import InputError

FilePath: TypeAlias = str | os.PathLike[str]
Scalar: TypeAlias = FilePath | float | np.generic
Value: TypeAlias = Scalar | Iterable[Scalar] | Mapping[str, Scalar | Iterable[Scalar]] | None

# Their values are names that may hold a comma, so the program takes one for each time that they are given.
_REPEATED = ("--with", "--column")


def path_of(path: FilePath) -> Path:
    """No shell has expanded its tilde."""
    return Path(os.path.expanduser(path))  # noqa: PTH111, which raises for a file named ~x


def as_text(name: str, value: object) -> str:
    """One value, as it would be typed."""
    if isinstance(value, str):
        return value
    if isinstance(value, os.PathLike):
        return str(path_of(value))
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, numbers.Real):
        return str(value).removesuffix(".0")  # 5e6 is a count
    raise InputError(f"{name}: it takes text, a number or a path, not {type(value).__name__}")


def as_texts(name: str, value: object) -> list[str]:
    """One value, or several."""
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
        return [as_text(name, value)]
    if not (texts := [as_text(name, one) for one in value]):
        raise InputError(f"{name}: the list is empty; leave it out, or pass None, for the default")
    return texts


def _option(name: str) -> str:
    """`table_size` is `--table-size`, and `with_` is `--with`. Google Benchmark's keep their underscores."""
    name = name.removesuffix("_")
    return f"--{name if name.startswith('benchmark_') else name.replace('_', '-')}"


def words_of(options: Mapping[str, Value]) -> list[str]:
    words = []
    given = {name: value for name, value in options.items() if value is not None}
    for name, value in given.items():
        option = _option(name)
        if isinstance(value, Mapping):
            texts = [f"{key}={','.join(as_texts(name, one))}" for key, one in value.items()]
        else:
            texts = as_texts(name, value) if option in _REPEATED else [",".join(as_texts(name, value))]
        for text in texts:
            # Joined, a value may start with a dash. An empty one would take the next word.
            words += [f"{option}={text}"] if text else [option, ""]
    return words
