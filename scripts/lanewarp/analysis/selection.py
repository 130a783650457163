"""The points of one figure or table. No point mixes cases that did different work: docs/reports.md has the
rules for an axis that the request leaves free, and the selection says how each was settled."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from lanewarp.analysis.axes import (
    AUTOMATIC,
    GENERATED,
    PLACING_AXES,
    Entry,
    Key,
    axes_of,
    entries_of,
    groups,
    key_of,
    own_axis,
    rank,
    values_of,
    written,
)
from lanewarp.analysis.conditions import axis_named, conditions_of, matching
from lanewarp.analysis.fastest import fastest
from lanewarp.analysis.problems import best, problem_of
from lanewarp.analysis.quantities import ENERGY, SPEEDUP, Quantity, Subject
from lanewarp.errors import InputError
from lanewarp.model import Case, Run
from lanewarp.stats import Estimate

# Ways to do the same work. Left free, the fastest stands.
_CHOICES = ("variant", "cpu-variant", "threads", "block", "grid")
# Left free, the first of these that was measured stands.
_USUAL = {
    "input": (GENERATED,),
    "type": ("f32", "f64", "i32"),
    "scope": ("call", "pageable", "pinned", "queued", "graph"),
    "cache": ("hot",),
    "team": ("forked",),
}
# These say enough of an axis: a file has its own size, which the settings then give.
_TELLING = {"n": ("workload", "input"), "run": ("label", "file")}


@dataclass(frozen=True)
class Request:
    quantity: Quantity
    along: Sequence[str]
    """The axes of x, or of the columns."""
    apart: Sequence[str] = ()
    """Those of the series, or of the rows."""
    where: Mapping[str, str] = field(default_factory=dict)
    """For an axis, its values with commas between them."""


@dataclass(frozen=True)
class Point:
    subject: Subject
    value: Estimate

    @property
    def is_inaccurate(self) -> bool:
        return any(case and case.is_inaccurate for case in (self.subject.case, self.subject.rival))


@dataclass(frozen=True)
class Selection:
    quantity: Quantity
    along: Sequence[str]
    apart: Sequence[str]
    """With the free axes that had to be told apart."""
    positions: Sequence[Key]
    """The values of `along`, in order."""
    points: Mapping[Key, Mapping[Key, Point]]
    """By the values of `apart`, in order, and then by those of `along`."""
    settings: Mapping[str, str]
    """The values of the axes that are not shown."""
    fastest_of: Sequence[str]
    """The axes over which each point is the fastest."""
    single_threaded: Sequence[str]
    """Variants or workloads that have only one thread, though others are at their best count."""
    left_out: Mapping[str, Sequence[str]]
    """Values that were asked for, and that have no point with those settings."""

    @property
    def subjects(self) -> list[Subject]:
        return [point.subject for points in self.points.values() for point in points.values()]


def _at_usual_values(entries: list[Entry], fixed: Iterable[str]) -> list[Entry]:
    """Of one workload."""
    first = entries[0].subject
    own = {own_axis(axis): (value,) for axis, value in first.run.defaults(first.case.workload).items()}
    for axis, usual in (_USUAL | own).items():
        # Calls that run back to back are compared with either team.
        either = axis == "team" and {"queued", "graph"} & set(values_of(entries, "scope"))
        value = next((value for value in usual if value in values_of(entries, axis)), None)
        if value and not either and axis not in fixed:
            entries = [one for one in entries if one.axes.get(axis, value) == value]
    return entries


def _at_one_size(entries: list[Entry], shown: Sequence[str]) -> list[Entry]:
    """For each input the largest of the sizes that give the most points, and that most inputs share."""
    by_input = groups(entries, ("workload", "input")).values()
    shared = Counter(n for group in by_input for n in values_of(group, "n"))
    found = []
    for group in by_input:
        points = Counter(n for n, _ in {(one.axes["n"], key_of(one, shown)) for one in group})
        size = max((count, shared[n], int(n)) for n, count in points.items())[2]
        found += [one for one in group if one.subject.case.n == size]
    return found


def _is_a_fair_best(entry: Entry) -> bool:
    """An inaccurate case is never the best, nor is one thread where only the kept team had several."""
    run, case = entry.subject.run, entry.subject.case
    if case.team == "forked" and not (case.claim or case.is_probe or case.is_inaccurate):
        return case.n in best(run, problem_of(run, case), None)
    return not case.is_inaccurate


def _follows_from(entries: Sequence[Entry], axis: str, others: Sequence[str]) -> bool:
    return all(len(values_of(some, axis)) <= 1 for some in groups(entries, others).values())


def _beside_scopes(axes: Sequence[str], entries: Sequence[Entry], taken: Collection[str]) -> list[str]:
    """Transfers and teams are told apart where the scopes are."""
    several = [one for one in ("transfer", "team") if one not in taken and len(values_of(entries, one)) > 1]
    return [one for axis in axes for one in (axis, *(several if axis == "scope" else ()))]


def _to_tell_apart(entries: Sequence[Entry], shown: Sequence[str], merged: Collection[str]) -> list[str]:
    """The other axes in which the cases differ, but for what follows, as a side does from a variant."""
    found = list(shown)
    for axis in axes_of(entries):
        if axis in (*found, *merged, "label", "file", "place"):
            continue
        telling = PLACING_AXES if axis in PLACING_AXES else _TELLING.get(axis, ())
        within = groups(entries, found).values()
        is_mixed = any(len({one.axes.get(axis) for one in some}) > 1 for some in within)
        if is_mixed or not _follows_from(entries, axis, [one for one in found if one in telling]):
            found.append(axis)
    return found[len(shown) :]


def _best_of(cases: Iterable[Case]) -> Case:
    distinct = list({case.name: case for case in cases}.values())
    return fastest([case for case in distinct if not case.is_inaccurate] or distinct)


def _point(entries: Sequence[Entry], quantity: Quantity) -> Point | None:
    rivals = [one.subject.rival for one in entries if one.subject.rival]
    case = _best_of(one.subject.case for one in entries)
    subject = Subject(entries[0].subject.run, case, _best_of(rivals) if rivals else None)
    value = quantity.of(subject)
    return Point(subject, value) if value else None


def _setting(entries: Sequence[Entry], axis: str) -> str:
    """`f32`, or `2^28 (add, scan) or 2^13 (heat)`."""
    by_value = {value: some for (value,), some in groups(entries, [axis]).items() if value is not None}
    by = (
        "side"
        if axis in PLACING_AXES
        else "input"
        if len(values_of(entries, "workload")) == 1
        else "workload"
    )
    return " or ".join(
        written(axis, value) + f" ({', '.join(values_of(some, by))})" * (len(by_value) > 1)
        for value, some in by_value.items()
    )


def _settings(entries: Sequence[Entry], shown: Collection[str]) -> dict[str, str]:
    silent = {"run", "label", "file", "place", *shown}
    silent |= {"side", "scope", "transfer", "team"} if "place" in shown else set()
    silent |= {"side"} if entries[0].subject.rival or len(values_of(entries, "side")) > 1 else set()
    return {
        axis: _setting(entries, axis)
        for axis in axes_of(entries)
        if axis not in silent and values_of(entries, axis) not in ([GENERATED], [AUTOMATIC])
    }


def _single_threaded(entries: Sequence[Entry], shown: Collection[str]) -> list[str]:
    return [
        str(value)
        for axis in ("workload", "variant", "cpu-variant")
        if axis in shown
        for (value,), some in groups(entries, [axis]).items()
        if values_of(some, "threads") == ["1"]
    ]


def _asked_for(runs: Sequence[Run], request: Request) -> tuple[list[Entry], list[str], list[str], list[str]]:
    """The cases that the request lets through; and its axes of x, of the series and of the conditions."""
    quantity = request.quantity
    every = list(entries_of(runs, quantity))
    if not every:
        names = " and ".join(run.file_name for run in runs)
        raise InputError(f"{names}: there is no {quantity.name} to show; {quantity.lacking}")
    known = axes_of(every)
    along, apart = ([axis_named(name, known) for name in some] for some in (request.along, request.apart))
    if twice := [axis for axis, count in Counter([*along, *apart]).items() if count > 1]:
        raise InputError(f"the axis {twice[0]} is given twice")
    try:
        conditions = conditions_of(request.where, every, runs)
        return matching(every, [*along, *apart], conditions, runs), along, apart, list(conditions)
    except InputError as error:
        raise (
            InputError(f"{error} ({quantity.lacking})") if quantity in (SPEEDUP, ENERGY) else error
        ) from None


def _settled(entries: list[Entry], fixed: Sequence[str], merged: Collection[str]) -> list[Entry]:
    if {"variant", "threads"} <= {*merged} and not (entries := list(filter(_is_a_fair_best, entries))):
        raise InputError(
            "no chosen case is accurate and has the whole team, so none is the best; name a variant"
        )
    kept = [*fixed, *(("scope", "team") if "place" in fixed else ())]
    entries = [one for some in groups(entries, ["workload"]).values() for one in _at_usual_values(some, kept)]
    return entries if "n" in fixed else _at_one_size(entries, [*fixed, "run", "place"])


def select(runs: Sequence[Run], request: Request) -> Selection:
    """Raises InputError, with the cause, where nothing is left to show."""
    quantity = request.quantity
    asked, along, apart, conditions = _asked_for(runs, request)
    fixed = list(dict.fromkeys((*along, *apart, *conditions)))
    merged = [axis for axis in (*_CHOICES, *["team"] * (quantity is SPEEDUP)) if axis not in fixed]
    entries = _settled(asked, fixed, merged)
    along, apart = (
        _beside_scopes(some, entries, [*along, *apart, *merged]) for some in (tuple(along), tuple(apart))
    )
    apart += _to_tell_apart(entries, [*along, *apart], merged)
    shown = [*along, *apart]

    def ordered(keys: Iterable[Key], axes: Sequence[str]) -> list[Key]:
        return sorted(keys, key=lambda key: [rank(*one, runs) for one in zip(axes, key, strict=True)])

    lines = {
        key: {at: point for at, some in groups(line, along).items() if (point := _point(some, quantity))}
        for key, line in groups(entries, apart).items()
    }
    entries = [one for one in entries if key_of(one, along) in lines[key_of(one, apart)]]
    if not entries:
        raise InputError(f"the chosen cases have no {quantity.name} to show; {quantity.lacking}")
    fastest_of = [axis for axis in merged if len(values_of(entries, axis)) > 1]
    lost = {
        axis: [value for value in values_of(asked, axis) if value not in there]
        for axis in ("run", "workload", *fixed)
        for there in [values_of(entries, axis)]
    }
    return Selection(
        quantity,
        along,
        apart,
        positions=ordered({at for line in lines.values() for at in line}, along),
        points={key: lines[key] for key in ordered(lines, apart) if lines[key]},
        settings=_settings(entries, [*shown, *fastest_of]),
        fastest_of=fastest_of,
        single_threaded=_single_threaded(entries, shown) if "threads" in fastest_of else [],
        left_out={axis: values for axis, values in lost.items() if values and axis != "n"},
    )
