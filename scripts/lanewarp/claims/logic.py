"""Thresholds, and tests on intervals that may answer "cannot tell" (None)."""

from collections.abc import Iterable

from lanewarp.claims.finding import Verdict
from lanewarp.stats import NEGLIGIBLE as NEGLIGIBLE
from lanewarp.stats import Estimate

# From here a gain is worth rewriting a loop for; below it, the simpler way is "enough".
WORTHWHILE = 1.25
# Work that was done at once now takes at least two turns.
SERIALISED = 2.0
# An order of magnitude.
FAR = 10.0

Answer = bool | None


def exceeds(estimate: Estimate, threshold: float) -> Answer:
    """None unless the whole interval lies on one side."""
    if estimate.bounds is None:
        return None
    low, high = estimate.bounds
    if low > threshold:
        return True
    return False if high < threshold else None


def under(estimate: Estimate, threshold: float) -> Answer:
    answer = exceeds(estimate, threshold)
    return None if answer is None else not answer


def severity(cost: Estimate, threshold: float) -> tuple[bool, float]:
    """Ranks costs by their medians, but any that may pass the threshold above those that cannot."""
    return not under(cost, threshold), cost.value


def both(first: Answer, second: Answer) -> Answer:
    if first is False or second is False:
        return False
    return True if first and second else None


def verdict_of(answers: Iterable[Answer]) -> Verdict:
    """From the claim's truth in each setting. A yes and a no settle `depends`, whatever the rest say."""
    seen = set(answers)
    if {True, False} <= seen:
        return "depends"
    if seen == {True}:
        return "holds"
    return "refuted" if seen == {False} else "unclear"
