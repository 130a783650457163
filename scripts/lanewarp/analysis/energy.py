"""What the metered cases draw, and which side is the more frugal."""

from collections.abc import Sequence
from dataclasses import dataclass

from lanewarp.analysis.problems import Problem, problems
from lanewarp.model import Case, Run, Window
from lanewarp.stats import Estimate

# Neither meter is calibrated.
MARGIN = 1 / 0.9


def _watts(windows: Sequence[Window]) -> dict[str, float]:
    """By the meters that every window has."""
    sides = [side for side in ("cpu", "gpu") if windows and all(side in one.joules for one in windows)]
    return {
        side: sum(one.joules[side] for one in windows) / sum(one.seconds for one in windows) for side in sides
    }


@dataclass(frozen=True)
class Metered:
    problem: Problem
    case: Case
    windows: Sequence[Window]

    @property
    def watts(self) -> dict[str, float]:
        return _watts(self.windows)

    @property
    def joules(self) -> Estimate:
        """Of one call. Its bounds are the windows' least and most, and no 95% interval."""
        each = [sum(one.joules[side] for side in self.watts) for one in self.windows]
        value = sum(each) / sum(one.calls for one in self.windows)
        per_call = [joules / one.calls for joules, one in zip(each, self.windows, strict=True)]
        return Estimate(value, min(per_call), max(per_call)) if len(each) > 1 else Estimate(value)

    @property
    def nanojoules_per_element(self) -> Estimate:
        return self.joules.scaled(1e9 / self.case.n)

    @property
    def starts_on_host(self) -> bool:
        return "transfer" in self.case.axes

    @property
    def lacks_host(self) -> bool:
        return "cpu" not in self.watts


def idle_watts(run: Run) -> dict[str, float]:
    return _watts([one for one in run.windows if one.name == "idle"])


def metered(run: Run) -> list[Metered]:
    """By problem and size; at each the CPU, the GPU with its data there, and the GPU from the host."""
    by_name: dict[str, list[Window]] = {}
    for window in run.windows:
        by_name.setdefault(window.name, []).append(window)
    found = []
    for problem, cases in problems(run).items():
        some = (Metered(problem, case, by_name[case.name]) for case in cases if case.name in by_name)
        found += sorted(
            (one for one in some if one.case.side in one.watts),
            key=lambda one: (one.case.n, one.case.side, one.starts_on_host),
        )
    return found


def rival(gpu: Metered, among: Sequence[Metered]) -> Metered | None:
    """The CPU's case on the same input, if the two may be compared: the GPU's must count the waiting host."""
    if gpu.case.side != "gpu" or gpu.lacks_host:
        return None
    wanted = (gpu.problem, gpu.case.n, "cpu")
    return next((one for one in among if (one.problem, one.case.n, one.case.side) == wanted), None)


def more_frugal(cpu: Metered, gpu: Metered) -> str:
    """`cpu`, `gpu` or `unclear`."""
    on_cpu, on_gpu = cpu.joules.bounds, gpu.joules.bounds
    if on_cpu and on_gpu and MARGIN * on_cpu[1] <= on_gpu[0]:
        return "cpu"
    return "gpu" if on_cpu and on_gpu and MARGIN * on_gpu[1] <= on_cpu[0] else "unclear"
