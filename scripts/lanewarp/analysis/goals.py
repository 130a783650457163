"""The targets of our kernels: which cases each covers, against what, and the figure to reach."""

import functools
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field

from lanewarp.analysis.limits import share_of_limit
from lanewarp.model import Case, Run
from lanewarp.stats import Estimate

# Past this many times the last cache, too little of a working set stays in it to matter.
DRAM_FACTOR = 3

Test = Callable[[Run, Case], bool]


@dataclass(frozen=True)
class Yardstick:
    name: str
    measure: Callable[[Run, Case], Estimate | None]
    """None if the run lacks the other half."""
    is_share: bool = False


@dataclass(frozen=True)
class Target:
    side: str
    title: str
    against: Yardstick
    goal: float
    covers: Test
    """Asked of our best variant's cases on that side."""
    parts: Mapping[str, Mapping[str, object] | Test] = field(default_factory=dict)
    """What the title promises. A row that lacks a part says so."""
    type: str = "f32"
    beside: tuple[str, ...] = ("f64", "i32")
    goals_beside: Mapping[str, float] = field(default_factory=dict)
    """Where another type's goal differs."""
    is_for_each_case: bool = False
    """Then no mean is judged, and no case may miss it."""

    def goal_for(self, type: str) -> float:
        return self.goals_beside.get(type, self.goal)


def _key(case: Case, variant: str, axes: Mapping[str, str]) -> Hashable:
    return case.workload, case.n, case.type, variant, frozenset(axes.items())


@functools.lru_cache(maxsize=32)
def _by_key(run: Run) -> dict[Hashable, Case]:
    return {_key(case, case.variant, case.axes): case for case in run.select()}


def _peer(name: str, variant: str | None = None, **axes: str) -> Yardstick:
    """The time of the case that differs only as given, over ours."""

    def measure(run: Run, ours: Case) -> Estimate | None:
        peer = _by_key(run).get(_key(ours, variant or ours.variant, {**ours.axes, **axes}))
        return peer.seconds / ours.seconds if peer else None

    return Yardstick(name, measure)


def _share_of_pin_rate(run: Run, case: Case) -> Estimate | None:
    return case.bytes_per_second.scaled(1 / run.gpu.pin_rate) if run.gpu and run.gpu.pin_rate > 0 else None


VENDOR = _peer("vendor", "vendor")
AUTO = _peer("auto", "auto")
SCALAR = _peer("scalar", "scalar")
COPY = _peer("copy", transfer="copy")
PIN_RATE = Yardstick("peak bandwidth", _share_of_pin_rate, is_share=True)
LINK = Yardstick("PCIe limit", share_of_limit, is_share=True)
MEMORY = Yardstick("memory's limit", share_of_limit, is_share=True)


def _kernel(*workloads: str, first: int = 2**28, last: int = 2**28) -> Test:
    return lambda _, case: (
        case.workload in workloads and first <= case.n <= last and case.matches(cache="cold", scope="kernel")
    )


def _pipelined(scope: str) -> Test:
    return lambda _, case: case.matches(n=2**26, scope=scope, transfer="pipelined")


def _in_l1(workload: str) -> Test:
    return lambda run, case: case.matches(workload=workload, threads=1) and run.cpu.holds_in_l1(case)


def _from_dram(*workloads: str) -> Test:
    def covers(run: Run, case: Case) -> bool:
        last = max(run.cpu.caches, key=lambda cache: cache.level, default=None)
        far = last is not None and case.counters["working_set"] >= DRAM_FACTOR * sum(last.sizes)
        return far and case.workload in workloads and case.matches(threads="all", team="forked")

    return covers


def _is_random_gather(case: Case) -> bool:
    """From a table of n entries: a small table stays in a cache however long the indices are."""
    return case.matches(pattern="random") and case.axes.get("table-size") in (None, str(case.n))


def _large_random_gather(run: Run, case: Case) -> bool:
    return _kernel("gather")(run, case) and _is_random_gather(case)


def _other_gather(run: Run, case: Case) -> bool:
    return case.matches(workload="gather", cache="cold", scope="kernel") and not _large_random_gather(
        run, case
    )


def _random_gather_from_dram(run: Run, case: Case) -> bool:
    return _from_dram("gather")(run, case) and _is_random_gather(case)


def _other_cpu_case(run: Run, case: Case) -> bool:
    named = (one for one in TARGETS if one.against is AUTO and one.covers is not _other_cpu_case)
    covered = any(target.covers(run, case) for target in named if not target.is_for_each_case)
    return case.team == "forked" and not covered


def _each(*workloads: str) -> dict[str, Mapping[str, object] | Test]:
    return {name: {"workload": name} for name in workloads}


_STREAMING = ("reduce", "add", "cond_add", "scan")
_EVERY_WORKLOAD = _each(*_STREAMING, "gather")

TARGETS: tuple[Target, ...] = (
    Target("gpu", "reduce, 2^28", VENDOR, 1.0, _kernel("reduce")),
    Target("gpu", "reduce, 2^28", PIN_RATE, 0.94, _kernel("reduce")),
    Target("gpu", "reduce, 2^14 to 2^22", VENDOR, 1.25, _kernel("reduce", first=2**14, last=2**22),
           parts={"2^14": {"n": 2**14}, "2^22": {"n": 2**22}}),
    Target("gpu", "add and cond_add, 2^28, every selectivity", VENDOR, 0.99, _kernel("add", "cond_add"),
           parts=_each("add") | {f"selectivity {s}": {"selectivity": s} for s in (0, 0.5, 1)}),
    Target("gpu", "scan, 2^28, i32", VENDOR, 1.25, _kernel("scan"), type="i32", beside=()),
    Target("gpu", "scan, 2^28", VENDOR, 1.25, _kernel("scan"), beside=("f64",)),
    Target("gpu", "gather, random, 2^28 from a table of 2^28", VENDOR, 2.5, _large_random_gather,
           goals_beside={"f64": 2.0}),
    Target("gpu", "gather, other patterns and sizes, real traces", VENDOR, 0.95, _other_gather,
           parts={"other patterns": lambda _, case: case.axes.get("pattern", "random") != "random",
                  "real traces": lambda _, case: "input" in case.axes}),
    Target("gpu", "every workload, 2^26, pageable, pipelined", COPY, 3.0, _pipelined("pageable"),
           parts=_EVERY_WORKLOAD),
    Target("gpu", "every workload, 2^26, pinned, pipelined", LINK, 0.92, _pipelined("pinned"),
           parts=_EVERY_WORKLOAD),
    Target("cpu", "reduce, in L1, one thread", AUTO, 1.15, _in_l1("reduce")),
    Target("cpu", "scan, in L1, one thread", AUTO, 1.4, _in_l1("scan")),
    Target("cpu", "scan, in L1, one thread", SCALAR, 5.0, _in_l1("scan")),
    Target("cpu", "add, from DRAM, all threads", AUTO, 1.35, _from_dram("add")),
    Target("cpu", "gather, random, from DRAM, all threads", AUTO, 1.3, _random_gather_from_dram),
    Target("cpu", "reduce, add, cond_add, scan, from DRAM, all threads", MEMORY, 0.9, _from_dram(*_STREAMING),
           parts=_each(*_STREAMING)),
    Target("cpu", "every other case", AUTO, 1.0, _other_cpu_case, parts=_EVERY_WORKLOAD),
    *(Target(side, "every case, each on its own", peer, 0.97, lambda *_: True, parts=_EVERY_WORKLOAD,
             is_for_each_case=True) for side, peer in (("gpu", VENDOR), ("cpu", AUTO))),
)  # fmt: skip


IRREGULAR = ("histogram", "compact", "scatter_add", "spmv", "stencil")


def _large(workload: str, first: int = 2**28, **axes: object) -> Test:
    """An axis that is not given is at its default."""

    def covers(run: Run, case: Case) -> bool:
        wanted = {
            **run.defaults(workload),
            **{key.replace("_", "-"): str(value) for key, value in axes.items()},
        }
        has_input = {**run.defaults(workload), **case.input_axes} == wanted
        return has_input and _kernel(workload, first=first)(run, case)

    return covers


def _any(*tests: Test) -> Test:
    return lambda run, case: any(test(run, case) for test in tests)


def _compact_in_l2(run: Run, case: Case) -> bool:
    sizes = {cache.level: min(cache.sizes) for cache in run.cpu.caches}
    in_l2 = sizes.get(1, 0) < case.counters["working_set"] <= sizes.get(2, 0)
    return in_l2 and case.matches(workload="compact", threads=1)


IRREGULAR_TARGETS: tuple[Target, ...] = (
    *(Target("gpu", f"histogram, 2^28, {type}, 256 bins{title}", VENDOR, goal, _large("histogram", skew=skew),
             type=type, beside=())
      for title, skew, goal in (("", "uniform", 1.05), (", zipf", "zipf", 1.5)) for type in ("i32", "u8")),
    *(Target("gpu", f"histogram, 2^28, i32, {bins:,} bins", VENDOR, goal, _large("histogram", bins=bins),
             type="i32", beside=()) for bins, goal in ((4096, 8), (32768, 15))),
    Target("gpu", "compact, 2^28, selectivity 0.01, 0.5 and 0.99", VENDOR, 1.25,
           _any(*(_large("compact", selectivity=share) for share in (0.01, 0.5, 0.99))),
           is_for_each_case=True,
           parts={f"selectivity {share}": {"selectivity": share} for share in (0.01, 0.5, 0.99)}),
    Target("gpu", "scatter_add, 2^28 into 2^8 and 2^12 entries", VENDOR, 8,
           _any(*(_large("scatter_add", table_size=size) for size in (256, 4096))), is_for_each_case=True),
    Target("gpu", "scatter_add, 2^24 and 2^28 into as many entries", VENDOR, 1.5,
           lambda run, case: case.n != 2**26 and _large("scatter_add", 2**24)(run, case),
           is_for_each_case=True),
    Target("gpu", "spmv, 2^28, five-point", VENDOR, 1.25, _large("spmv"), beside=("f64",)),
    Target("gpu", "spmv, 2^28, power-law", VENDOR, 1.1, _large("spmv", structure="power-law"),
           beside=("f64",)),
    Target("gpu", "stencil, 16,384 squared", VENDOR, 1.7, _large("stencil"), beside=("f64",)),
    Target("cpu", "compact, in L2, one thread", AUTO, 3, _compact_in_l2, beside=()),
    *(Target(side, "every irregular case, each on its own", peer, 0.97, lambda *_: True,
             beside=("f64", "i32", "u8"), is_for_each_case=True)
      for side, peer in (("gpu", VENDOR), ("cpu", AUTO))),
)  # fmt: skip
