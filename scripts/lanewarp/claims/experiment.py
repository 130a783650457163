"""A claim, the cases of its experiment, and why one that it needs is missing."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from lanewarp import text
from lanewarp.analysis.fastest import fastest as fastest
from lanewarp.claims.finding import Notes, Verdict
from lanewarp.model import Case, Gpu, Note, Run
from lanewarp.stats import Estimate

WARP = 32
Ruling = tuple[Verdict, str]


class NotMeasuredError(Exception):
    """The run lacks what a rule needs. The message says what, and why."""


@dataclass(frozen=True)
class Experiment:
    run: Run
    id: str

    @property
    def gpu(self) -> Gpu:
        if self.run.gpu is None:
            raise NotMeasuredError(f"the run has no GPU: {self.run.why_no_gpu or 'it gives no reason'}")
        return self.run.gpu

    def on_cpu(self, **wanted: object) -> list[Case]:
        return self.run.select(self.id, side="cpu", **wanted)

    def on_gpu(self, scope: str = "kernel", **wanted: object) -> list[Case]:
        """Of one scope only: a transfer would drown what the experiments vary."""
        return self.run.select(self.id, side="gpu", scope=scope, **wanted)

    def rows(self, *columns: str) -> list[tuple[int, ...]]:
        """Of the GPU's observations, which are all whole numbers."""
        table = self.run.observations.get(self.id, {})
        try:
            rows = list(zip(*(map(int, table.get(column, ())) for column in columns), strict=True))
        except (ValueError, OverflowError):
            raise NotMeasuredError("the experiment's observations are damaged") from None
        if not rows:
            raise self.missing("gpu", "the experiment's observations")
        return rows

    def missing(self, side: str, what: str) -> NotMeasuredError:
        if side == "gpu":
            _ = self.gpu
        self.require_right_results((side,))
        run = self.run
        left_out = self._own(run.omitted, (side,))
        if not (
            left_out or run.observations or any(case.claim for case in run.cases) or run.preset == "claims"
        ):
            return NotMeasuredError("the run has no experiments; `bench --preset claims` measures them")
        # A group that is left out as a whole goes by its input's name, which does not say whose it was.
        groups = [note for note in run.omitted if not {"cpu", "gpu"} & set(note.name.split("/"))]
        if left_out:
            cause = f"{left_out[0].name} was left out: {left_out[0].reason}"
        elif not run.complete:
            cause = "it was cut short"
        elif groups:
            cause = f"it left out inputs such as {groups[0].name}: {groups[0].reason}"
        else:
            cause = "its options did not select that"
        return NotMeasuredError(f"the run lacks {what}; {cause}")

    def require_right_results(self, sides: Sequence[str]) -> None:
        """A wrong case has no time, and a verdict from the rest would hide that."""
        if wrong := self._own(self.run.wrong, sides):
            raise NotMeasuredError(f"{wrong[0].name} gave a wrong result: {wrong[0].reason}")

    def _own(self, notes: Iterable[Note], sides: Sequence[str]) -> list[Note]:
        own = (note for note in notes if note.name.startswith(f"claim/{self.id}/"))
        return [note for note in own if any(f"/{side}/" in note.name for side in sides)]

    def pick(self, side: str, cases: Iterable[Case], *variants: str) -> list[Case]:
        """One case of each variant, in the order asked for."""
        found = {case.variant: case for case in cases}
        if absent := [variant for variant in variants if variant not in found]:
            raise self.missing(side, f"the {side.upper()}'s {', '.join(absent)}")
        return [found[variant] for variant in variants]

    def require_full_gpu(self, case: Case) -> None:
        """With less work than that, every kernel takes the time of a launch."""
        if case.n < self.gpu.sm_count * self.gpu.max_threads_per_sm:
            raise self.missing("gpu", "a size that gives every thread of the GPU an element")

    def require_device_memory(self, case: Case) -> None:
        if case.counters["working_set"] <= self.gpu.l2_bytes:
            raise self.missing("gpu", "a size past the GPU's L2 cache")


@dataclass(frozen=True)
class Claim:
    id: str
    sentence: str
    rule: str
    why: str
    decide: Callable[[Experiment, Notes], Ruling]
    sides: tuple[str, ...] = ("gpu",)
    """Whose cases decide; the other side's are only shown."""


def sweeps(cases: Iterable[Case], *varied: str) -> list[list[Case]]:
    """The cases in sets that differ only in `varied` (axes, or `variant`), smallest n first."""
    found: dict[object, list[Case]] = {}
    for case in sorted(cases, key=lambda case: case.n):
        fields = {"variant": case.variant, **case.axes}
        fixed = frozenset(item for item in fields.items() if item[0] not in varied)
        found.setdefault((case.workload, case.side, case.type, case.n, fixed), []).append(case)
    return list(found.values())


def largest_sweep(cases: Iterable[Case], *varied: str) -> list[Case]:
    """For a rule that needs one sweep, where options may have made several."""
    return max(sweeps(cases, *varied), key=lambda sweep: (sweep[0].n, len(sweep)), default=[])


def whole(case: Case, axis: str, prefix: str = "") -> int:
    """An axis' number; 0 where it is absent or not a number."""
    digits = case.axes.get(axis, "").removeprefix(prefix)
    return int(digits) if digits.isdecimal() else 0


def thread_count(case: Case) -> int:
    return whole(case, "grid") * whole(case, "block")


def launch_name(case: Case) -> str:
    return f"<<<{whole(case, 'grid')},{whole(case, 'block')}>>>"


def gb_per_second(case: Case) -> Estimate:
    return case.bytes_per_second.scaled(1e-9)


def plural(count: float, noun: str) -> str:
    return f"{count:,g} {noun}{'' if count == 1 else 's'}"


def footprint(case: Case) -> str:
    return text.byte_count(case.counters["working_set"])
