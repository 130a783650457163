"""From what a user typed to the one problem that it means, never to a similar one."""

import contextlib
import dataclasses
from collections.abc import Iterable, Mapping

from lanewarp import text
from lanewarp.analysis.problems import Problem, problems
from lanewarp.errors import InputError
from lanewarp.model import Run


def _canonical(value: str) -> object:
    """`0.50` is `0.5`, and `window-1e3` is `window-1000`."""
    kind, dash, count = value.strip().rpartition("-")
    if dash and kind.isalpha():
        return kind, text.parse_count(count) or count
    try:
        return text.parse_count(value) or float(value)
    except ValueError:
        return value.strip()


def _listed(values: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(values)) or "none"


def _has_axes(run: Run, problem: Problem, defaults: Mapping[str, str], wanted: Mapping[str, str]) -> bool:
    own = dict(problem.axes)
    if "input" in wanted or "input" in own:
        # A name is FILE:ENTRY:HASH, of which the start will do; it may come with its role and folder.
        name, start = own.get("input", ""), wanted.get("input", "").rpartition("/")[2]
        if not any(one and f"{name}:".startswith(f"{one}:") for one in (start, start.partition("=")[2])):
            return False
        # A file takes the place of axes, so only the defaults that its cases name describe it.
        defaults = {key: value for key, value in defaults.items() if key in problems(run)[problem][0].axes}
    keys = {*own, *wanted} - {"input"}
    held, asked = ({**defaults, **axes} for axes in (own, wanted))
    return all(_canonical(held.get(key, "")) == _canonical(asked.get(key, "")) for key in keys)


def selectivities(run: Run, problem: Problem) -> dict[float, Problem]:
    """The measured problems that differ from this one in their selectivity at most."""

    def without(one: Problem) -> Problem:
        return dataclasses.replace(one, axes=tuple(axis for axis in one.axes if axis[0] != "selectivity"))

    alike = (one for one in problems(run) if without(one) == without(problem))
    return {share: one for one in alike if (share := selectivity(run, one)) is not None}


def selectivity(run: Run, problem: Problem) -> float | None:
    """None where the workload has none, or a user's file settles it."""
    share = _canonical({**run.defaults(problem.workload), **dict(problem.axes)}.get("selectivity", ""))
    return float(share) if isinstance(share, int | float) and not problem.input_name else None


def find_problem(
    run: Run, workload: str | None, type: str | None, cache: str, axes: Mapping[str, str]
) -> Problem:
    """A measured one, or one whose selectivity lies between two measured ones. Raises InputError, which
    names what the run does hold."""
    try:
        return _measured(run, workload, type, cache, axes)
    except InputError:
        share = _canonical(axes.get("selectivity", ""))
        if not isinstance(share, float):
            raise
        with contextlib.suppress(InputError):
            like = _measured(
                run, workload, type, cache, {k: v for k, v in axes.items() if k != "selectivity"}
            )
            if (shares := selectivities(run, like)) and min(shares) < share < max(shares):
                return dataclasses.replace(like, axes=(("selectivity", f"{share:g}"), *like.axes))
        raise


def _measured(
    run: Run, workload: str | None, type: str | None, cache: str, axes: Mapping[str, str]
) -> Problem:
    found = list(problems(run))
    workloads = {problem.workload for problem in found}
    if workload is None and len(workloads) == 1:
        workload = found[0].workload
    if workload is None or workload not in workloads:
        cause = "--workload is missing" if workload is None else f"the run has no workload '{workload}'"
        raise InputError(f"{cause}; it has: {_listed(problem.workload for problem in found)}")
    found = [problem for problem in found if problem.workload == workload]

    defaults = run.defaults(workload)
    for key in axes:
        if key not in (*defaults, "input"):
            raise InputError(f"{workload} has no axis '{key}'; it has: {_listed(defaults)}")
    names = {problem.input_name for problem in found}
    if "input" not in axes and len(names) == 1 and (only := found[0].input_name):
        axes = {**axes, "input": only}
    matching = [problem for problem in found if _has_axes(run, problem, defaults, axes)]
    if not matching:
        asked = " ".join(f"{key}:{value}" for key, value in axes.items()) or "the default input"
        held = _listed(problem.input or "the default input" for problem in found)
        raise InputError(f"the run has no {workload} with {asked}; it has: {held}")

    fitting = [problem for problem in matching if problem.cache == cache and type in (None, problem.type)]
    if not fitting:
        held = _listed(f"{problem.type} {problem.cache}" for problem in matching)
        raise InputError(f"the run has no {matching[0].name} in {type or 'any type'} {cache}; it has: {held}")
    if len({problem.axes for problem in fitting}) > 1:
        raise InputError(
            f"several inputs fit; name one: {_listed(one.input_name or one.input for one in fitting)}"
        )
    return fitting[0]
