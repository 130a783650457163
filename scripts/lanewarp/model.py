"""A run and its cases, as the rest of the package sees them."""

import itertools
from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from lanewarp import stats
from lanewarp.stats import Estimate, Rounds

# Where and how a case ran; every other axis describes its input.
PLACEMENT_AXES = ("threads", "cache", "scope", "transfer", "block", "grid")


def is_placement(axis: str, value: str) -> bool:
    """A user's loop may have an axis `team` of its own, whose values are numbers."""
    return axis in PLACEMENT_AXES or (axis, value) == ("team", "kept")


@dataclass(frozen=True)
class Case:
    name: str
    claim: str | None
    workload: str
    side: str
    variant: str
    type: str
    n: int
    axes: Mapping[str, str]
    """Those in the name, after n."""
    repetitions: tuple[float, ...]
    """The seconds of one call."""
    counters: Mapping[str, float]
    way: str = ""
    """The implementation that was timed, where the variant has several."""
    role: str = "baseline"
    rounds: tuple[int, ...] = ()
    """Of each repetition."""
    series: Hashable = None
    """The same for the cases whose rounds alternated."""
    seen: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    """What each repetition recorded beside its time, such as the reference's."""
    energy: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    """The readings of `joules`, `cpu_joules` and `gpu_joules` for one call, of those that the run has."""

    @cached_property
    def by_round(self) -> dict[int, float]:
        return dict(zip(self.rounds or itertools.count(), self.repetitions, strict=False))

    @property
    def _marks(self) -> list[bool]:
        """For each repetition, whether it was disturbed or throttled; empty if none was."""
        marked = (self.seen[key] for key in ("disturbed", "throttled") if key in self.seen)
        return [any(marks) for marks in zip(*marked, strict=True)]

    def undisturbed(self) -> "Case":
        """Without the rounds that the run marked, if enough are left for an interval."""
        kept = [k for k, mark in enumerate(self._marks) if not mark]
        if len(kept) < stats.LEAST_COUNT:
            return self
        return replace(
            self,
            repetitions=tuple(self.repetitions[k] for k in kept),
            rounds=tuple(self.rounds[k] for k in kept),
            seen={key: tuple(values[k] for k in kept) for key, values in self.seen.items()},
        )

    @property
    def is_disturbed(self) -> bool:
        """In so many of its rounds that the median may have moved."""
        return 4 * sum(self._marks) > len(self.repetitions)

    @property
    def clock_error(self) -> float:
        """Seconds by which all repetitions of a run may be off together."""
        by_events = self.axes.get("scope") == "kernel"  # older files do not record it
        return 1e-9 * self.counters.get("clock_error_ns", 250 if by_events else 0)

    @cached_property
    def seconds(self) -> Estimate:
        # Most of the clock's error is common to a run's cases. About a quarter is each one's own.
        doubt = self.clock_error / 4 / min(self.repetitions)
        found = stats.median_of_rounds(Rounds(self.series or self.name, self.by_round, doubt))
        if found.bounds is None or not self.clock_error:
            return found
        low, high = found.bounds
        return replace(found, low=max(low - self.clock_error, low / 2), high=high + self.clock_error)

    @property
    def joules(self) -> Estimate | None:
        """Of one call, summed over the meters that were read. None where its energy was not measured."""
        readings = self.energy.get("joules")
        if not readings:
            return None
        # One reading that every row repeats has no interval.
        return stats.median(readings if len(set(readings)) > 1 else readings[:1])

    @property
    def meters(self) -> tuple[str, ...]:
        """The sides whose energy is in `joules`."""
        return tuple(side for side in ("cpu", "gpu") if f"{side}_joules" in self.energy)

    @property
    def bytes_per_second(self) -> Estimate:
        return Estimate.exact(self.counters["bytes"]) / self.seconds

    @property
    def elements_per_second(self) -> Estimate:
        return Estimate.exact(self.n) / self.seconds

    @property
    def flops_per_second(self) -> Estimate:
        """Only a user's loop and `probe/fma` count their arithmetic."""
        return Estimate.exact(self.counters["flops"]) / self.seconds

    @property
    def input_axes(self) -> dict[str, str]:
        return {key: value for key, value in self.axes.items() if not is_placement(key, value)}

    @property
    def team(self) -> str | None:
        """`forked` or `kept`; None on the GPU."""
        return None if self.side == "gpu" else "kept" if self.axes.get("team") == "kept" else "forked"

    @property
    def is_probe(self) -> bool:
        return self.claim is None and self.workload.startswith("probe/")

    @property
    def is_inaccurate(self) -> bool:
        """Then it is shown with its error, and cannot be a side's best."""
        return bool(self.counters.get("inaccurate"))

    def matches(self, **wanted: object) -> bool:
        """By fields or axes, with `_` for `-` in an axis' name. `None` asks for an axis to be absent."""
        for key, value in wanted.items():
            if key in ("claim", "workload", "side", "variant", "type", "n") or (
                key == "team" and value in ("forked", "kept", None)
            ):
                if getattr(self, key) != value:
                    return False
            elif self.axes.get(key.replace("_", "-")) != (None if value is None else str(value)):
                return False
        return True


@dataclass(frozen=True)
class CacheLevel:
    level: int
    """0 for the program's guess, where the system describes no cache."""
    bytes: int
    instances: int
    each: tuple[tuple[int, int], ...] = ()
    """Every instance's bytes, and the first thread that runs on it. Older files take them to be alike."""

    @property
    def sizes(self) -> list[int]:
        return [size for size, _ in self.each] or [self.bytes] * self.instances

    @property
    def name(self) -> str:
        return f"L{self.level}" if self.level else "assumed cache"


@dataclass(frozen=True)
class Cpu:
    model: str
    cores: int
    all_threads: int
    instruction_sets: tuple[str, ...]
    """Narrowest first."""
    caches: tuple[CacheLevel, ...]
    identity: str = ""
    """Its microarchitecture, family and model, where the file has them."""

    def capacity(self, level: int, threads: int = 1) -> int:
        """The bytes that so many threads can keep in a level of cache; 0 if there is no such level."""
        for cache in self.caches:
            if cache.level == level and cache.each:
                return sum(size for size, first_thread in cache.each if first_thread < threads)
            if cache.level == level:
                # Threads fill one core after another, and so reach the instances of a shared cache in turn.
                reached = -(-threads * cache.instances // max(self.cores, 1))
                return cache.bytes * min(reached, cache.instances)
        return 0

    def holds_in_l1(self, case: Case) -> bool:
        """Whether the case finds all its data in the L1 caches of its threads."""
        capacity = self.capacity(1, int(case.counters["cpu_threads"]))
        return case.matches(side="cpu", cache="hot") and case.counters["working_set"] <= capacity


@dataclass(frozen=True)
class Gpu:
    name: str
    sm_count: int
    max_threads_per_sm: int
    l2_bytes: int
    max_shared_bytes: int
    pin_rate: float
    """The peak memory bandwidth, in bytes a second; 0 if it is not known."""
    driver: str
    link: str = ""
    """Such as `PCIe 4.0 x16`, where the file has it."""

    def holds_in_l2(self, case: Case) -> bool:
        return case.matches(side="gpu", cache="hot") and case.counters["working_set"] <= self.l2_bytes


@dataclass(frozen=True)
class Array:
    role: str
    access: str
    extent: str
    indices: bool
    type: str | None = None
    """Where it is not the case's."""
    is_counted: bool = False
    """Only its start is valid after a call, and only that is downloaded."""
    part_of: str | None = None
    """The role of the sparse matrix whose rows or columns it holds."""

    def is_among(self, roles: Collection[str]) -> bool:
        return self.role in roles or self.part_of in roles


@dataclass(frozen=True)
class Workload:
    name: str
    formula: str
    arrays: tuple[Array, ...]
    defaults: Mapping[str, str]
    file: str = ""
    """Of a user's loop or function."""
    size_name: str = ""
    """Of a user's function: the parameter that n is, which need not count elements."""


@dataclass(frozen=True)
class Variant:
    name: str
    side: str
    role: str
    description: str


@dataclass(frozen=True)
class Window:
    """A stretch of steady calls of one case, or of none, and what the meters counted meanwhile."""

    name: str
    seconds: float
    calls: float
    joules: Mapping[str, float]
    """By the side whose meter was read."""


@dataclass(frozen=True)
class Note:
    name: str
    reason: str


@dataclass(frozen=True, eq=False)
class Run:
    file_name: str
    sha256: str
    label: str
    date: str
    command: str
    preset: str
    complete: bool
    version: str
    commit: str
    cpu: Cpu
    gpu: Gpu | None
    why_no_gpu: str
    workloads: Mapping[str, Workload]
    variants: Mapping[str, Variant]
    """In the order of the charts."""
    warnings: tuple[str, ...]
    omitted: tuple[Note, ...]
    wrong: tuple[Note, ...]
    observations: Mapping[str, Mapping[str, tuple[float, ...]]]
    settings: Mapping[str, str]
    """All that the file says of machine, build and method, under keys such as `machine.gpu.driver`."""
    cases: tuple[Case, ...]
    """Probes and experiments too."""
    disturbed: tuple[Note, ...] = ()
    notes: tuple[str, ...] = ()
    """What a reader should know of the user's code."""
    content: bytes = field(default=b"", repr=False)
    """Of its file."""
    windows: tuple[Window, ...] = ()
    """Of `--energy`."""

    def select(self, claim: str | None = None, **wanted: object) -> list[Case]:
        """The cases that match, in the file's order. Experiments are left out unless `claim` names one."""
        return [case for case in self.cases if case.claim == claim and case.matches(**wanted)]

    def role(self, case: Case) -> str:
        """`baseline`, `peer`, `ours` or `user`."""
        return case.role

    def defaults(self, workload: str) -> Mapping[str, str]:
        """Of a workload's own axes. Probes and some experiments have none."""
        return self.workloads[workload].defaults if workload in self.workloads else {}

    def found_axes(self, case: Case) -> dict[str, str]:
        """What a user's file made of the axes that it settles, where that was counted."""
        declared = self.defaults(case.workload)
        settled = [key for key in declared if "input" in case.axes and key not in case.axes]
        return {key: f"{case.counters[key]:.4g}" for key in settled if key in case.counters}

    def has_default_input(self, case: Case) -> bool:
        defaults = self.defaults(case.workload)
        return all(defaults.get(key) == value for key, value in case.input_axes.items())
