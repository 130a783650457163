"""The inputs of `measure`, as files that the program reads."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse

from lanewarp import model, text
from lanewarp.api.arrays import Array, array_of, columns_of
from lanewarp.api.messages import warn
from lanewarp.api.options import as_text
from lanewarp.errors import InputError

# An array that indices point into. Its length is its own, and without one entry all later ones would move.
_INDEXED = "table"


@dataclass(frozen=True)
class Input:
    role: str
    """Empty where the program is to tell."""
    path: str
    dtype: np.dtype[Any] | None = None
    """Of an array that came with a type."""

    @property
    def word(self) -> str:
        return f"--input={self.role}{'=' * bool(self.role)}{self.path}"


def _label(role: str) -> str:
    return f"inputs['{role}']" if role else "inputs"


def _by_role(inputs: Any) -> dict[str, Any]:
    roles = list(inputs) if isinstance(inputs, Mapping) else columns_of(inputs)
    if roles is None or scipy.sparse.issparse(inputs):  # a DOK matrix is a dictionary too
        return {"": inputs}
    for role in roles:
        if not (isinstance(role, str) and role.isidentifier()):
            raise InputError(f"inputs: {role!r} is not the name of a role, such as 'x' or 'indices'")
    if not roles:
        raise InputError("inputs: it is empty; leave it out for generated data")
    return {role: inputs[role] for role in roles}


def _paths(value: object) -> list[str]:
    """Empty for anything but a path or a list of them."""
    items = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(item, str | os.PathLike) for item in items):
        return []
    return [os.path.expanduser(as_text("inputs", item)) for item in items]  # noqa: PTH111


def _described_gaps(role: str, array: Array) -> str:
    assert array.gaps is not None
    count, first = np.count_nonzero(array.gaps), np.argmax(array.gaps)
    return f"{_label(role)} has {text.counted(int(count), 'missing value')}, the first at element {first}"


def _with_nans(role: str, array: Array) -> Array:
    assert array.gaps is not None
    values = array.values.astype(array.values.dtype if array.values.dtype.kind == "f" else np.float64)
    if array.values.dtype.kind in "iu" and (array.values.max() > 2**53 or array.values.min() < -(2**53)):
        raise InputError(
            f"{_described_gaps(role, array)}; as floats, which have NaN, its integers could change"
        )
    values[array.gaps] = np.nan
    converted = "" if values.dtype == array.values.dtype else f", and the array {values.dtype}"
    warn(f"{_described_gaps(role, array)}; each becomes NaN{converted}")
    return replace(array, values=values, gaps=None)


def _without_gaps(arrays: Mapping[str, Array], others: list[str]) -> dict[str, Array]:
    """The same elements leave every array, so that the rest stay in step."""
    arrays = {
        role: replace(array, gaps=np.isnan(array.values)) if array.nan_is_gap else array
        for role, array in arrays.items()
    }
    gaps = {role: array.gaps for role, array in arrays.items() if array.gaps is not None and array.gaps.any()}
    if not gaps:
        return arrays
    described = "; ".join(_described_gaps(role, arrays[role]) for role in gaps)
    if _INDEXED in gaps:
        raise InputError(f"{described}; skipping an entry of the table would move all later ones")
    in_step = {role: array for role, array in arrays.items() if role != _INDEXED}
    shapes = {array.values.shape for array in in_step.values()}
    if len(shapes) > 1 or len(shapes.pop()) > 1 or set(others) - {_INDEXED}:
        raise InputError(
            f"{described}; to skip them, all inputs but a table must be one-dimensional arrays of one length"
        )
    kept = ~np.logical_or.reduce(list(gaps.values()))
    where = f" in each of {', '.join(in_step)}" if len(in_step) > 1 else ""
    warn(f"{described}; skipping leaves {np.count_nonzero(kept):,} of {kept.size:,} elements{where}")
    return arrays | {role: replace(one, values=one.values[kept], gaps=None) for role, one in in_step.items()}


def _complete(arrays: Mapping[str, Array], others: list[str], missing: object) -> Mapping[str, Array]:
    """A masked or null element is what an empty cell of a table is."""
    if missing == "skip":
        return _without_gaps(arrays, others)
    gapped = {role: array for role, array in arrays.items() if array.gaps is not None}
    if gapped and missing != "nan":
        described = "; ".join(_described_gaps(*entry) for entry in gapped.items())
        raise InputError(f'{described}; pass missing="skip" or missing="nan"')
    return {**arrays, **{role: _with_nans(role, array) for role, array in gapped.items()}}


def _saved(path: Path, value: Any) -> str:
    with path.open("wb") as file:
        if scipy.sparse.issparse(value):
            # tocsr would add up a COO matrix's repeated entries, each of which is an access.
            matrix = value if value.format in ("csr", "csc", "coo") else value.tocsr()
            scipy.sparse.save_npz(file, matrix, compressed=False)
        else:
            np.save(file, value, allow_pickle=False)
        file.flush()
        os.fsync(file.fileno())  # or the system writes it out during the measurement
    return str(path)


def as_files(inputs: object, folder: Path, missing: object) -> list[Input]:
    """Arrays are saved in `folder` under their roles' names, which the cases' names then hold."""
    found, arrays = [], {}
    for role, value in _by_role(inputs).items():
        if paths := _paths(value):
            found += [Input(role, path) for path in paths]
        elif scipy.sparse.issparse(value):
            found.append(Input(role, _saved(folder / f"{role or 'matrix'}.npz", value)))
        else:
            try:
                arrays[role] = array_of(value)
            except InputError as error:
                raise InputError(f"{_label(role)}: {error}") from None
    for role, array in _complete(arrays, [one.role for one in found], missing).items():
        path = _saved(folder / f"{role or 'array'}.npy", array.values)
        found.append(Input(role, path, array.values.dtype if array.has_own_type else None))
    return found


def _uses(run: model.Run, given: Input) -> Iterator[tuple[model.Array, str]]:
    """The array that an input became in each case, and the case's type."""
    for case in run.cases:
        for name in case.axes.get("input", "").split("+"):
            file, *parts = name.split(":")
            if file == Path(given.path).name:
                read = [array for array in run.workloads[case.workload].arrays if array.access != "out"]
                named = (array for array in read if array.role == given.role or array.role in parts)
                # A case's name leaves out the role of the indices, or else of the first input.
                yield next(named, None) or max(read, key=lambda array: array.indices), case.type


def conversions(run: model.Run, given: Input, *, type_was_asked_for: bool) -> list[str]:
    """The program keeps every value, but a type of another width has another speed."""
    if given.dtype is None:
        return []
    types = {
        array.type or ("i32" if array.indices else type)
        for array, type in _uses(run, given)
        if array.type or array.indices or not type_was_asked_for
    }
    own = f"{given.dtype.kind}{8 * given.dtype.itemsize}"
    return [
        f"{_label(given.role)} is {given.dtype.name} and was measured as {type}, which keeps every value"
        for type in sorted(types - {own})
    ]
