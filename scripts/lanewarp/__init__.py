"""Measure loops on CPU SIMD and on the GPU, read the results, and ask which side to use.

    run = lanewarp.measure(workload="reduce", inputs={"x": x})
    run = lanewarp.load("full.json.gz")
    run.to_frame()
    lanewarp.advise(run, workload="gather", size=5e6, data="host", reuse=10).choice

docs/python.md is the guide.
"""

import importlib
from typing import TYPE_CHECKING

from lanewarp.errors import (
    InputError,
    LanewarpError,
    LanewarpWarning,
    ProgramNotFoundError,
    RunError,
    WrongResultError,
)

__all__ = [
    "Advice", "InputError", "LanewarpError", "LanewarpWarning", "ProgramNotFoundError", "Run", "RunError",
    "WrongResultError", "advise", "load", "measure", "to_frame",
]  # fmt: skip

# Imported at first use, since parts of the package run in an environment without NumPy.
_MODULE_OF = {
    "Advice": "advice",
    "advise": "advice",
    "Run": "run",
    "load": "run",
    "measure": "measure",
    "to_frame": "frame",
}

if TYPE_CHECKING:
    from lanewarp.api.advice import Advice, advise
    from lanewarp.api.frame import to_frame
    from lanewarp.api.measure import measure
    from lanewarp.api.run import Run, load
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'lanewarp' has no attribute '{name}'")
        return getattr(importlib.import_module(f"lanewarp.api.{_MODULE_OF[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
