"""The fastest of several cases, without the bias of taking the lowest of noisy medians."""

import dataclasses
import math
import statistics
from collections import Counter
from collections.abc import Iterable, Sequence

from lanewarp import stats
from lanewarp.model import Case

# How far ahead a case must be to take the lead, in standard errors.
_LEAD = 2


def _leader(cases: Sequence[Case], rounds: Sequence[int]) -> int:
    leader = 0
    for k, case in enumerate(cases[1:], 1):
        gains = [math.log(cases[leader].by_round[one] / case.by_round[one]) for one in rounds]
        if statistics.median(gains) > _LEAD * stats.standard_error(gains):
            leader = k
    return leader


def fastest(cases: Iterable[Case]) -> Case:
    """Each round's sample is that of the case which leads in the other rounds, so no sample is reported for
    being low. Ours leads until another is clearly ahead. The result is named for the one that led most."""
    ordered = sorted(cases, key=lambda case: case.role != "ours")
    common = [one for one in ordered[0].by_round if all(one in case.by_round for case in ordered)]
    if len(ordered) == 1 or len(common) < 3:
        return min(ordered, key=lambda case: case.seconds.value)
    # With very many rounds, a ninth of them is left out at a time.
    folds = [common[start::9] for start in range(min(9, len(common)))]
    leaders: dict[int, int] = {}
    for fold in folds:
        leaders |= dict.fromkeys(fold, _leader(ordered, sorted(set(common) - set(fold))))
    counts = Counter(leaders.values())
    named = ordered[max(sorted(counts), key=counts.__getitem__)]
    if len(counts) == 1:
        return named
    samples = {**named.by_round, **{one: ordered[k].by_round[one] for one, k in leaders.items()}}
    return dataclasses.replace(named, repetitions=tuple(samples.values()))
