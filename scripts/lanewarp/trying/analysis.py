"""What the parser finds in a user's file. It passes between two environments, and into a cache, as JSON."""

from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True)
class Number:
    """A scalar, an array's element, or a member of a struct that is either."""

    path: str
    """Such as `.position[1]`; empty where there is no struct."""
    offset: int
    type: str
    """As lanewarp names it: `f32`, `u8`."""
    spelling: str
    """As C does; empty for an enumeration."""
    ends: list[int] | None = None
    """The least and the greatest value of a bool or an enumeration."""

    @property
    def is_real(self) -> bool:
        return self.type[0] == "f"


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: str
    """`value`, `pointer` or `reference`."""
    is_const: bool
    numbers: list[Number]
    bytes: int
    """Of the value, or of one element."""
    spelling: str
    """Of its type, without pointer and const."""
    dimensions: list[str]
    """Of an array, where the declaration has them. One that it leaves open is empty."""

    @property
    def is_array(self) -> bool:
        return self.kind != "value"

    @property
    def is_struct(self) -> bool:
        return self.numbers[0].path != ""


@dataclass(frozen=True)
class Port:
    text: str
    waits: bool
    """For the GPU, because the host needs a value that was computed there."""
    suits_mapping: bool


@dataclass(frozen=True)
class Analysis:
    name: str
    qualified_name: str
    language: str
    """`c` or `c++`."""
    declaration: str
    parameters: list[Parameter]
    returned: Parameter | None
    included: dict[str, str]
    """The SHA-256 of each of the user's own headers, by its path from the file's folder."""
    text: str
    """The file with those headers in place. Like the other texts, it has a character for each byte."""
    reference_text: str
    traced_text: str
    port: Port | None
    notes: list[str]
    element_wise_over: str | None
    """The parameter that ends its one loop, if iteration i touches element i of each array and no more."""
    has_arithmetic: bool
    has_sums: bool
    decides_on_floats: bool
    can_take_turns: bool
    """Whether its threads wait for each other only at barriers."""
    written_and_shared: list[str]
    """The variables that a parallel loop writes without a clause for them."""
    only_read: list[str]
    """The arrays that it surely does not write."""
    branches_on: list[str]
    """The arrays whose values reach a condition or an index."""


def _parameter(entry: dict[str, Any]) -> Parameter:
    return replace(Parameter(**entry), numbers=[Number(**number) for number in entry["numbers"]])


def from_json(entry: dict[str, Any]) -> Analysis:
    return replace(
        Analysis(**entry),
        parameters=[_parameter(one) for one in entry["parameters"]],
        returned=entry["returned"] and _parameter(entry["returned"]),
        port=entry["port"] and Port(**entry["port"]),
    )
