"""What a function's traced accesses mean for its transfers, its bytes and its timing."""

import math
from collections.abc import Iterator, Sequence

from lanewarp.trying.analysis import Analysis
from lanewarp.trying.binding import Binding, filed_roles
from lanewarp.trying.manifest import Array, Function
from lanewarp.trying.soundness import Finding


def _set_access(array: Array, seen: Sequence[Finding], *, is_only_read: bool, is_filed: bool) -> None:
    """An array that the trace never wrote may be written on other data, unless the source rules that out."""
    is_written = any(one["is_written"] for one in seen)
    array.is_read = not is_written or any(one["is_read"] for one in seen)
    if not is_written and is_only_read:
        array.access = "in"
    elif not (array.is_read or is_filed or any(field.has_given_values for field in array.fields)):
        array.access = "out"
        array.starts_at_zero = not all(one["is_all_written"] for one in seen)


def _fit_accesses(function: Function, findings: Sequence[Finding], largest: Finding) -> None:
    """A power of n, through the largest size and the next below it."""
    count, n = max(largest["accesses"], 1), largest["n"]
    smaller = [one for one in findings if one["axes"] == largest["axes"] and 2 * one["n"] <= n]
    if below := max(smaller, key=lambda one: one["n"], default=None):
        function.accesses_power = max(1, math.log(count / max(below["accesses"], 1), n / below["n"]))
    function.accesses_factor = count / n**function.accesses_power


def learn(binding: Binding, analysis: Analysis, findings: Sequence[Finding]) -> Iterator[str]:
    """Completes the function's description, and yields what a reader should know."""
    function, filed = binding.function, filed_roles(binding.request, binding.function.arrays)
    largest = max(findings, key=lambda one: one["n"])
    _fit_accesses(function, findings, largest)
    partial = []
    for array in (one for one in function.arrays if not one.is_returned):
        seen = [one["arrays"][array.role] for one in findings]
        _set_access(array, seen, is_only_read=array.role in analysis.only_read, is_filed=array.role in filed)
        if array.starts_at_zero:
            yield (
                f"{array.role} is only written, so it is not uploaded; what is not written is 0 on both "
                f"sides. If that part must come from the host, --values {array.role}=0:1 has it uploaded"
            )
        if not largest["arrays"][array.role]["is_all_touched" if array.access == "in" else "is_all_written"]:
            partial.append(array.role)
    if partial:
        yield (
            "the bytes are an upper bound: they count each array whole, "
            f"and {function.name} uses only a part of {', '.join(partial)}"
        )

    steers = (
        one.access == "in_out" and one.is_read and one.role in analysis.branches_on for one in function.arrays
    )
    function.needs_fresh_input = any(steers) or any(one["drifts"] for one in findings)
    if function.needs_fresh_input:
        yield (
            f"called on its own output, {function.name} would do other work, "
            "so each call gets its input anew, untimed, and none runs back to back"
        )

    # A pipeline cuts every array in proportion, so each must have just n elements.
    have_n = all(one.length.postfix == [function.size_name] for one in function.arrays)
    have_n &= all(one["arrays"][role]["length"] == one["n"] for role in filed for one in findings)
    function.is_element_wise = have_n and analysis.element_wise_over == function.size_name
