"""How good the advice from one run is, at sizes that only another run measured."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lanewarp.analysis.advice import SCOPE_OF_DATA, Advice, Question, advise
from lanewarp.analysis.problems import TRANSFERS, problems, sizes
from lanewarp.errors import InputError
from lanewarp.model import Run

# The advised side is right if it takes at most this many times as long as the faster one.
TOLERANCE = 1.1
# Where one side is this many times faster, the advice is easy.
CLOSE = 2
_PLACES = (("device", None), *((data, transfer) for data in ("host", "pinned") for transfer in TRANSFERS))


@dataclass(frozen=True)
class Trial:
    advised: Advice
    measured: Advice

    @property
    def margin(self) -> float:
        """The slower side's measured time over the faster side's."""
        ratio = self.measured.cpu_seconds.value / self.measured.gpu_seconds.value
        return max(ratio, 1 / ratio)

    @property
    def is_right(self) -> bool:
        """A tie allows either side, so it is right only if both are within the tolerance."""
        faster = "cpu" if self.measured.cpu_seconds.value < self.measured.gpu_seconds.value else "gpu"
        return self.advised.choice == faster or self.margin <= TOLERANCE


@dataclass(frozen=True)
class Score:
    cases: int
    right: int
    ties: int
    median_error: float
    held: float
    """The share of the measured times that lie in the predicted interval."""

    @property
    def share(self) -> float:
        return self.right / self.cases


@dataclass(frozen=True)
class Check:
    trials: tuple[Trial, ...]
    refused: int
    """Measured cases for which the first run gives no advice."""

    def scores(self) -> dict[str, Score]:
        groups = {"all": list(self.trials)}
        for data in SCOPE_OF_DATA:
            groups[data] = [trial for trial in self.trials if trial.advised.question.data == data]
        groups["close"] = [trial for trial in self.trials if trial.margin <= CLOSE]
        return {name: _score(trials) for name, trials in groups.items() if trials}


def _score(trials: Sequence[Trial]) -> Score:
    # Each measured case counts once, and no modelled transfer counts as a measurement.
    errors, held = {}, {}
    for trial in trials:
        pairs = (trial.advised.cpu, trial.measured.cpu), (trial.advised.gpu, trial.measured.gpu)
        for advised, measured in pairs:
            name, actual = measured.sources[0].nearest.name, measured.sources[0].seconds
            predicted = advised.first if advised.is_computed else advised.sources[0].seconds
            errors[name] = abs(predicted.value / actual.value - 1)
            low, high = predicted.bounds or (0, 0)
            held[name] = low <= actual.value <= high
    right = sum(trial.is_right for trial in trials)
    ties = sum(trial.advised.choice == "tie" for trial in trials)
    return Score(
        len(trials), right, ties, statistics.median(errors.values()), statistics.fmean(held.values())
    )


def _measurements(run: Run, held_out: Run) -> Iterator[Advice]:
    for problem in problems(held_out):
        for n in sorted(set(sizes(held_out, problem)) - set(sizes(run, problem))):
            for data, transfer in _PLACES:
                try:
                    found = advise(held_out, Question(problem, n, data, transfer=transfer))
                except InputError:
                    continue
                if all(
                    cost.sources[0].nearest.n == n and not cost.is_computed for cost in (found.cpu, found.gpu)
                ):
                    yield found


def check(run: Run, held_out: Run) -> Check:
    if (run.cpu.model, run.gpu and run.gpu.name) != (held_out.cpu.model, held_out.gpu and held_out.gpu.name):
        raise InputError(f"{held_out.file_name} is from another CPU or GPU than {run.file_name}")
    trials, refused = [], 0
    for measured in _measurements(run, held_out):
        try:
            trials.append(Trial(advise(run, measured.question), measured))
        except InputError:
            refused += 1
    if not trials:
        raise InputError(
            f"{held_out.file_name} has no case on both sides at a size that {run.file_name} "
            "lacks and can advise on"
        )
    return Check(tuple(trials), refused)
