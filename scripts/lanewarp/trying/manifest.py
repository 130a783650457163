"""What the program is told of the user's code. benchmarks/tried/manifest.cpp reads it."""

import dataclasses
import json
from dataclasses import dataclass, field
from pathlib import Path

from lanewarp.trying import cache
from lanewarp.trying.expressions import Expression


@dataclass
class Field:
    name: str
    offset: int
    type: str
    low: Expression
    high: Expression
    has_given_values: bool


@dataclass
class Array:
    role: str
    access: str
    is_read: bool
    is_const: bool
    is_returned: bool
    unit: str
    element_bytes: int
    fields: list[Field]
    length: Expression
    has_given_length: bool
    starts_at_zero: bool = False


@dataclass
class Scalar:
    name: str
    axis: str
    type: str
    values: list[Expression]


@dataclass
class Function:
    """As common/function/description.hpp has it."""

    name: str
    file: str
    sha256: str
    formula: str
    type: str
    size_name: str
    size_type: str
    scalars: list[Scalar]
    arrays: list[Array]
    has_sums: bool
    has_arithmetic: bool
    tolerance: float | None
    is_element_wise: bool = False
    needs_fresh_input: bool = False
    least_size: int = 16
    accesses_factor: float = 1
    accesses_power: float = 1
    reference: str = ""
    perturbed: str = ""


@dataclass
class Version:
    """One implementation of a variant."""

    variant: str
    side: str
    role: str
    description: str
    implementation: str = ""
    library: str = ""
    is_planned: bool = True
    """While it has no library: whether it is to get one."""
    is_optional: bool = False
    is_serial: bool = False
    stores_result: bool = False
    takes_ranges: bool = False
    waits: bool = False
    leaves_its_stream: bool = False
    suits_mapping: bool = True


@dataclass
class Manifest:
    command: str
    function: Function | None = None
    module: str = ""
    """The library of a struct Loop."""
    versions: list[Version] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def text(self, trial: dict[str, object] | None = None) -> bytes:
        fields = dataclasses.asdict(self) | {"trial": trial}
        return json.dumps(fields, ensure_ascii=False).encode(errors="replace")

    def saved(self) -> Path:
        return cache.file_of("manifest.json", self.text())
