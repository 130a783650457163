"""From whatever holds a user's numbers to a NumPy array with the same values, and the places of its gaps."""

import numbers
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lanewarp.errors import InputError

_NUMERIC_KINDS = "biuf"
_CURES = {
    "c": "pass their .real, .imag or abs()",
    "V": "pass the one field that you want",
    "M": 'pass .astype("int64") if you mean their ticks',
    "m": 'pass .astype("int64") if you mean their ticks',
}


@dataclass(frozen=True)
class Array:
    values: NDArray[Any]
    gaps: NDArray[np.bool_] | None = None
    """Where a value is missing. What `values` has there means nothing."""
    has_own_type: bool = True
    """A list's type is only NumPy's guess."""
    nan_is_gap: bool = False
    """So pandas has it."""


def columns_of(value: Any) -> list[Any] | None:
    """Of a table, such as pandas' or Arrow's. NumPy would run all its columns together."""
    for attribute in ("column_names", "columns"):
        if hasattr(type(value), attribute):
            return list(getattr(value, attribute))
    return None


def _with_gaps(present: NDArray[Any], gaps: NDArray[np.bool_], *, has_own_type: bool) -> Array:
    if not gaps.any():
        return Array(present.reshape(gaps.shape), None, has_own_type)
    values = np.zeros(gaps.shape, present.dtype)
    values[~gaps] = present
    return Array(values, gaps, has_own_type)


def _of_objects(objects: NDArray[np.object_]) -> Array:
    """NumPy would read text as numbers, and round a large integer that stands among floats."""
    items = [item.item() if isinstance(item, np.number | np.bool_) else item for item in objects.flat]
    marks = (None, np.ma.masked, getattr(sys.modules.get("pandas"), "NA", None))
    absent = {type(mark) for mark in marks}
    for kind in {type(item) for item in items} - absent:
        if not issubclass(kind, numbers.Number) or issubclass(kind, complex):
            k = next(k for k, item in enumerate(items) if type(item) is kind)
            raise InputError(f"element {k} is {items[k]!r:.40}, which is not a real number")
    gaps = np.array([type(item) in absent for item in items], bool)
    present = [item for item in items if type(item) not in absent]
    values = np.array(present)
    if values.dtype.kind not in _NUMERIC_KINDS:
        try:
            values = values.astype(np.float64)
        except OverflowError:
            raise InputError("it holds a number that is too large for any type") from None
    for k, item, value in zip(np.flatnonzero(~gaps).tolist(), present, values.tolist(), strict=True):
        if item != value and item == item:  # a NaN differs from itself
            raise InputError(
                f"element {k}: {item} would change as {values.dtype}; convert the array yourself"
            )
    return _with_gaps(values, gaps.reshape(objects.shape), has_own_type=False)


def _of_list(items: Sequence[Any]) -> NDArray[Any]:
    kinds = set(map(type, items))
    if np.ma.MaskedArray in kinds:
        raise InputError("a list of masked arrays would lose their masks; join them with numpy.ma.stack")
    if kinds == {np.ndarray} and len({(row.shape, row.dtype) for row in items}) == 1:
        return np.stack(items)
    if kinds == {float} or (kinds == {int} and max(map(abs, items)) < 2**63):
        return np.array(items)
    try:
        return np.array(items, dtype=object)
    except ValueError:
        raise InputError("its rows differ in length") from None


def _of_plain(value: Any) -> Array:
    is_list = isinstance(value, list | tuple | range)
    values = _of_list(value) if is_list else np.asarray(value)
    if values.ndim == 0:
        raise InputError(f"it is {type(value).__name__}, not an array, a list, a sparse matrix or a path")
    if values.dtype == object:
        return _of_objects(values)
    if values.dtype.kind not in _NUMERIC_KINDS:
        cure = _CURES.get(values.dtype.kind, "convert it to numbers yourself")
        raise InputError(f"it holds {values.dtype}, not real numbers; {cure}")
    return Array(values, has_own_type=not is_list)


def _of_present(present: Any, gaps: Any) -> Array:
    """Converted whole, a column of integers with a gap would become floats with a NaN."""
    found, gaps = _of_plain(present), np.array(gaps, bool)
    if found.gaps is not None:
        gaps[~gaps] = found.gaps
    values = found.values if found.gaps is None else found.values[~found.gaps]
    return _with_gaps(values, gaps, has_own_type=found.has_own_type)


def array_of(value: Any) -> Array:
    """Raises InputError for anything but real numbers."""
    if (columns := columns_of(value)) is not None:
        if len(columns) != 1:
            raise InputError(f"it is a table; pass one of its columns: {', '.join(map(str, columns))}")
        value = value[columns[0]]
    if isinstance(value, np.ma.MaskedArray) and value.dtype.names is None:
        return _of_present(value.compressed(), np.ma.getmaskarray(value))
    if hasattr(value, "dropna") and hasattr(value, "isna"):  # pandas' Series, Index and arrays
        if isinstance(value.dtype, np.dtype) and value.dtype.kind == "f":
            return Array(np.asarray(value), nan_is_gap=True)
        return _of_present(value.dropna(), value.isna())
    if hasattr(value, "drop_null") and hasattr(value, "is_null"):  # Arrow's
        return _of_present(value.drop_null(), value.is_null())
    return _of_plain(value)
