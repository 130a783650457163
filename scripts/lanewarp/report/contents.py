"""What the report shows of one run, in the order of the page."""

import dataclasses
import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from lanewarp import claims
from lanewarp.analysis import steps, targets
from lanewarp.analysis.problems import Problem, leading_problems, problems, sizes
from lanewarp.analysis.roofline import rooflines
from lanewarp.charts import accuracy, energy, launches, roofline, rows, sweeps, transfers
from lanewarp.charts.save import Drawing
from lanewarp.charts.style import Chart
from lanewarp.claims.charts import chart_for
from lanewarp.claims.finding import Finding
from lanewarp.model import Run
from lanewarp.report import arithmetic, citation, sentences, tables
from lanewarp.report.energy import energy_table
from lanewarp.report.table import Table

# Beyond this many inputs of one workload, the rest appear only in the tables and in the chart of inputs.
_CHARTED_INPUTS = 3


@dataclass(frozen=True)
class Part:
    """One run's share of a section."""

    drawings: Sequence[Drawing] = ()
    tables: Sequence[Table] = ()
    footnote: str = ""
    finding: Finding | None = None
    label: str = ""
    """The run's, if there are several."""
    answers: Sequence[tuple[Problem, str]] = ()


@dataclass(frozen=True)
class Subject:
    """A run, and the one whose GPU is drawn beside its CPU."""

    label: str
    run: Run
    elsewhere: Run | None = None

    @property
    def charted(self) -> list[Problem]:
        leading = leading_problems(self.run)
        return [
            problem
            for index, problem in enumerate(leading)
            if sum(one.workload == problem.workload for one in leading[:index]) < _CHARTED_INPUTS
        ]

    def drawings(self, charts: Iterable[Chart | None]) -> list[Drawing]:
        return [Drawing(chart, self.label) for chart in charts if chart]

    def beside(self, make: Callable[[Run | None], Chart | None], has_match: bool) -> list[Drawing]:
        if not (self.elsewhere and has_match):
            return self.drawings([make(None)])
        gpu = self.elsewhere.gpu.name if self.elsewhere.gpu else self.elsewhere.label
        source = f"CPU: {self.label}\nGPU in {sweeps.ELSEWHERE}, recorded {self.elsewhere.date[:10]}: {gpu}"
        return [Drawing(chart, source, has_other_gpu=True) for chart in [make(self.elsewhere)] if chart]


def _summary(subject: Subject) -> Iterator[Part]:
    run = subject.run
    has_match = subject.elsewhere is not None and any(
        one in problems(subject.elsewhere) for one in leading_problems(run)
    )
    yield Part(
        subject.beside(lambda other: sweeps.overview(run, other), has_match),
        [tables.best_of_each(run, leading_problems(run))],
        answers=[(problem, sentences.answer(run, problem)) for problem in leading_problems(run)]
        + [(one.problem, answer) for one in rooflines(run) if (answer := arithmetic.answer(one))],
    )


def _crossovers(subject: Subject) -> Iterator[Part]:
    run = subject.run
    swept = [problem for problem in problems(run) if len(sizes(run, problem)) > 1] or leading_problems(run)
    yield Part(tables=[tables.crossover_table(run, swept)], footnote=sentences.link_against_memory(run) or "")


def _sweeps(subject: Subject) -> Iterator[Part]:
    run, drawings = subject.run, []
    charted = subject.charted
    for problem in problems(run):
        is_swept = len(sizes(run, problem)) > 1 and any(problem.name == one.name for one in charted)
        if is_swept or (problem in charted and not problem.input_name):
            has_match = subject.elsewhere is not None and problem in problems(subject.elsewhere)
            drawings += subject.beside(functools.partial(sweeps.throughput, run, problem), has_match)
    yield Part(drawings, footnote=sentences.BRANCH_PREDICTOR)


def _limits(subject: Subject) -> Iterator[Part]:
    run = subject.run
    charts = (sweeps.share_of_limit(run, problem) for problem in subject.charted)
    header, lines = targets.table(run)
    yield Part(
        subject.drawings(charts), [Table("targets", "Our kernels against peers and limits", header, lines)]
    )


def _rooflines(subject: Subject) -> Iterator[Part]:
    found = rooflines(subject.run)
    yield Part(
        subject.drawings(roofline.chart(subject.run, one) for one in found),
        [arithmetic.break_even_table(found), *(arithmetic.points_table(subject.run, one) for one in found)],
    )


def _gpu_time(subject: Subject) -> Iterator[Part]:
    charts = (transfers.time_split(subject.run, problem) for problem in subject.charted)
    yield Part(
        subject.drawings(charts), [tables.time_split_table(subject.run, leading_problems(subject.run))]
    )


def _calls(subject: Subject) -> Iterator[Part]:
    charts = (launches.call_times(subject.run, problem) for problem in subject.charted)
    yield Part(
        subject.drawings(charts), [tables.call_times_table(subject.run, leading_problems(subject.run))]
    )


def _reuse(subject: Subject) -> Iterator[Part]:
    yield Part(subject.drawings(transfers.winner_map(subject.run, problem) for problem in subject.charted))


def _steps(subject: Subject) -> Iterator[Part]:
    run, elsewhere, drawings = subject.run, subject.elsewhere, []
    for problem in subject.charted:
        for name, n in zip(("steps", "steps-small"), steps.step_sizes(run, problem), strict=False):
            has_match = elsewhere is not None and bool(steps.gpu_steps(elsewhere, problem, n))
            drawings += subject.beside(functools.partial(rows.step_chart, run, problem, n, name), has_match)
    yield Part(drawings, footnote=sentences.BRANCH_PREDICTOR)


def _shared_memory(subject: Subject) -> Iterator[Part]:
    yield Part(
        subject.drawings([rows.shared_memory_gain(subject.run)]), [tables.shared_memory_table(subject.run)]
    )


def _inputs(subject: Subject) -> Iterator[Part]:
    run, leading = subject.run, leading_problems(subject.run)
    first = {problem.workload: problem for problem in reversed(leading)}
    others = [problem for problem in problems(run) if problem not in leading]
    table = dataclasses.replace(
        tables.best_of_each(run, others, "others"), title="Other inputs, types and caches"
    )
    yield Part(subject.drawings(rows.inputs(run, problem) for problem in reversed(first.values())), [table])


def _energy(subject: Subject) -> Iterator[Part]:
    yield Part(subject.drawings([energy.chart(subject.run)]), [energy_table(subject.run)])


def _accuracy(subject: Subject) -> Iterator[Part]:
    charts = (accuracy.errors(subject.run, problem) for problem in subject.charted)
    yield Part(subject.drawings(charts), [tables.accuracy_table(subject.run)])


def _claims(subject: Subject) -> Iterator[Part]:
    run = subject.run
    if any(case.claim for case in run.cases):
        findings = claims.judge(run)
        yield Part(tables=[claims_table(findings)])
        for finding in findings:
            yield Part(subject.drawings([chart_for(run, finding)]), finding=finding)


def claims_table(findings: Sequence[Finding]) -> Table:
    lines = [[finding.id, finding.claim, finding.verdict, finding.reason] for finding in findings]
    return Table("claims", "The verdicts", ("id", "claim", "verdict", "key evidence"), lines)


def _method(subject: Subject) -> Iterator[Part]:
    yield Part(
        tables=[
            citation.machine_table(subject.run),
            tables.left_out_table(subject.run),
            tables.disturbed_table(subject.run),
        ]
    )


# Each section's name, title and introduction, and what makes its parts.
CONTENTS: tuple[tuple[str, str, str, Callable[[Subject], Iterator[Part]]], ...] = (
    (
        "summary",
        "Summary",
        "In the scope call the arrays stay on the device. In pinned and pageable they start and end in "
        "that kind of host memory, moved by plain copies or by a pipeline, or mapped so that the kernel "
        "reads and writes them there.",
        _summary,
    ),
    (
        "crossovers",
        "Crossovers",
        "The smallest size at which the GPU wins and goes on winning. A tie is no win.",
        _crossovers,
    ),
    (
        "sweeps",
        "Size sweeps",
        "Each side's best variant at each size, with 95% intervals. Dotted lines are limits that probes "
        "measured in the same run; upright lines mark where the data outgrows a level of cache, that of the "
        "threads that are best at that size.",
        _sweeps,
    ),
    (
        "limits",
        "Share of the limit",
        "The least time that the probes allow, over the measured time. It is not clamped: well over 100% "
        "means a poor probe.",
        _limits,
    ),
    (
        "roofline",
        "Roofline",
        "A loop's speed against its arithmetic for each byte. A roof is the lower of two measured "
        "limits: moving the bytes, and fmas alone. An fma counts as two operations, and any other as one.",
        _rooflines,
    ),
    (
        "gpu-time",
        "Where the GPU's time goes",
        "The launch is an empty call, and the kernel is the call less the launch. The rest of a round trip "
        "is its copies: their bytes at PCIe's measured bandwidth, and for each a latency of up to a "
        "launch's. What then remains is taken for the driver's staging of pageable memory, and from pinned "
        "memory is called other. The parts are measured apart, so they may add up to a little over 100%.",
        _gpu_time,
    ),
    (
        "calls",
        "Repeated calls",
        "A time step makes many calls. It can keep its OpenMP team, with a barrier in place of each fork and "
        "join, and it can queue its launches or replay them as a CUDA graph, and wait once. Queued calls and "
        "graphs are compared with the CPU's better team.",
        _calls,
    ),
    (
        "reuse",
        "The winner by size and reuse",
        "The GPU pays for one round trip and then calls on data that stays on the device, queued unless "
        "each returns a value. These are sums of measured times, as lanewarp advise makes them.",
        _reuse,
    ),
    ("steps", "Instruction sets, threads and GPU variants", "Every variant at one size.", _steps),
    (
        "shared-memory",
        "Shared memory",
        "The kernel that works through shared memory, against the textbook kernel.",
        _shared_memory,
    ),
    ("inputs", "Selectivity, pattern and other inputs", "The same loop on other data.", _inputs),
    (
        "energy",
        "Energy",
        "Each side's fastest case, called without a break apart from the timing. A side is the more frugal "
        "if all its windows are at least 10% below all of the other's.",
        _energy,
    ),
    (
        "accuracy",
        "Accuracy",
        "Every result passed an exact check. A baseline whose rounding error is past the bound for tuned "
        "kernels is marked, and is never a side's best. Errors of zero are not drawn.",
        _accuracy,
    ),
    ("claims", "Claims", "Folklore about GPUs and SIMD, each piece tested by an experiment.", _claims),
    ("method", "Method", "", _method),
)
