"""`lanewarp.advise`, which the command of that name calls too."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Literal

from lanewarp import model, text
from lanewarp.analysis import advice as analysis
from lanewarp.analysis.advice import SCOPE_OF_DATA, SCOPE_OF_LAUNCH, Question
from lanewarp.analysis.crossover import Winner
from lanewarp.analysis.lookup import find_problem
from lanewarp.analysis.problems import TRANSFERS, sizes
from lanewarp.api.options import FilePath, Scalar, as_text, as_texts
from lanewarp.api.run import as_run
from lanewarp.errors import InputError
from lanewarp.report import advice as words
from lanewarp.report import sentences


@dataclass(frozen=True)
class Verdict:
    """Times are for all the calls of one round trip, and intervals are of 95%."""

    choice: Winner
    cpu_seconds: float
    gpu_seconds: float
    cpu_interval: tuple[float, float] | None
    gpu_interval: tuple[float, float] | None
    gpu_speedup: float
    gpu_speedup_interval: tuple[float, float] | None
    break_even_calls: float | None
    """The fewest calls that pay for the transfer. None if no number does, or if the run does not say."""
    extrapolated: bool


@dataclass(frozen=True, repr=False)
class Advice(Verdict):
    """Its fields are the keys of `advise --json`, and it prints as that command's text."""

    reason: str
    transfer: str | None
    transfers: dict[str, Verdict | None]
    launch: str
    launches: dict[str, Verdict | None]
    workload: str
    type: str
    cache: str
    axes: dict[str, str]
    size: int
    data: str
    reuse: int
    resident: tuple[str, ...]
    cases: list[str]
    notes: list[str]
    warnings: list[str]
    _explanation: str

    def __repr__(self) -> str:
        return self._explanation

    def to_dict(self) -> dict[str, object]:
        return {key: value for key, value in asdict(self).items() if not key.startswith("_")}


def _verdict(found: analysis.Advice) -> Verdict:
    return Verdict(
        choice=found.choice,
        cpu_seconds=found.cpu_seconds.value,
        gpu_seconds=found.gpu_seconds.value,
        cpu_interval=found.cpu_seconds.bounds,
        gpu_interval=found.gpu_seconds.bounds,
        gpu_speedup=found.speedup.value,
        gpu_speedup_interval=found.speedup.bounds,
        break_even_calls=None if found.break_even == math.inf else found.break_even,
        extrapolated=found.is_extrapolated,
    )


def _verdicts(choices: Mapping[str, analysis.Advice | str]) -> dict[str, Verdict | None]:
    return {name: None if isinstance(one, str) else _verdict(one) for name, one in choices.items()}


def _answer(run: model.Run, question: Question) -> Advice:
    found = analysis.advise(run, question)
    if found.choice == "unclear":
        raise InputError("under 6 repetitions there is no interval, so the choice is unclear")
    return Advice(
        **vars(_verdict(found)),
        reason=words.reason(run, found),
        transfer=found.gpu.transfer,
        transfers=_verdicts(analysis.by_transfer(run, question)),
        launch=found.launch,
        launches=_verdicts(analysis.by_launch(run, question)),
        workload=question.problem.workload,
        type=question.problem.type,
        cache=question.problem.cache,
        axes=words.axes(run, question),
        size=question.n,
        data=question.data,
        reuse=question.reuse,
        resident=question.resident,
        cases=words.case_names(found),
        notes=words.notes(run, found),
        warnings=sentences.warnings(run),
        _explanation=words.explanation(run, found),
    )


def _count(option: str, value: object) -> int:
    if (count := text.parse_count(as_text(option, value))) is None:
        raise InputError(f"{option}: '{value}' is not a whole number from 1; write 1000003, 5e6, 2^20 or 64M")
    return count


def _require_one_of(option: str, value: str | None, valid: Collection[str]) -> None:
    if value is not None and as_text(option, value) not in valid:
        raise InputError(f"{option}: '{value}' is not known; valid: {', '.join(valid)}")


def _merged_axes(entries: Iterable[tuple[str, object]]) -> dict[str, str]:
    """An axis can be a keyword or an entry of `axis`, and neither overrides the other."""
    axes: dict[str, str] = {}
    for name, value in entries:
        if value is not None and axes.setdefault(name, as_text(name, value)) != as_text(name, value):
            raise InputError(f"{name} is given twice, as '{axes[name]}' and '{value}'; give it once")
    return axes


def advise(
    run: model.Run | FilePath,
    *,
    workload: str | None = None,
    size: float | str | None = None,
    data: Literal["host", "pinned", "device"] = "host",
    reuse: float | str = 1,
    resident: str | Iterable[str] = (),
    type: str | None = None,
    cache: Literal["hot", "cold"] = "hot",
    transfer: Literal["copy", "pipelined", "mapped"] | None = None,
    launch: Literal["wait", "queued", "graph"] | None = None,
    threads: int | str | None = None,
    axis: Mapping[str, Scalar] | None = None,
    **axes: Scalar | None,
) -> Advice:
    """Which side to use for one loop, from a run or a result file.

    The arguments are the options of the command `advise`. `size` counts elements, `data` says where the
    arrays are, and `reuse` is the number of calls for each round trip. Further keywords name the input:
    `pattern="sequential"`, `table_size=1e6` or `input="x.npy"`.

    Raises InputError, with the cause, where the run cannot answer.
    """
    run = as_run(run)
    _require_one_of("--data", str(data), SCOPE_OF_DATA)
    _require_one_of("--transfer", transfer, (*TRANSFERS, "mapped"))
    _require_one_of("--launch", launch, SCOPE_OF_LAUNCH)
    if data == "device" and transfer not in (None, "copy"):
        raise InputError("--transfer: with --data device the CPU's transfers are plain copies")

    spelled = {name.replace("-", "_"): name for one in run.workloads.values() for name in one.defaults}
    named = [(spelled.get(name, name), value) for name, value in axes.items()]
    wanted = _merged_axes([*named, *(axis or {}).items()])
    problem = find_problem(run, workload and as_text("--workload", workload), type, cache, wanted)

    if size is None and not problem.input_name:
        raise InputError("--size is missing")
    own = sizes(run, problem)
    n = own[-1] if size is None else _count("--size", size)
    if problem.input_name and n not in own:
        raise InputError(
            f"{problem.input_name} has {problem.at(format(own[-1], ','))}, and says nothing of other sizes"
        )
    listed = ",".join(as_texts("--resident", resident or "")).split(",")
    roles = tuple(dict.fromkeys(filter(None, map(str.strip, listed))))
    team_size = None if threads is None else as_text("--threads", threads)
    return _answer(
        run, Question(problem, n, data, _count("--reuse", reuse), roles, transfer, team_size, launch)
    )
