"""Starts the program for a trial: something to find out before any timing. See benchmarks/tried/trial.cpp."""

import json
import os
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lanewarp.errors import InputError
from lanewarp.trying.manifest import Manifest


@dataclass(frozen=True)
class Outcome:
    findings: list[dict[str, Any]]
    status: int | None
    """None if it ran out of time."""
    said: str

    @property
    def ending(self) -> str:
        """Of a trial that did not come through."""
        if self.status is None:
            return "did not return; is there an endless loop?"
        if self.status < 0:
            return f"crashed: {signal.strsignal(-self.status)}"
        return (
            f"failed: {self.said.strip().splitlines()[-1].removeprefix('lanewarp: ')}"
            if self.said.strip()
            else "ended the program"
        )


@dataclass(frozen=True)
class Program:
    path: Path
    arguments: Sequence[str]

    def trial(
        self,
        manifest: Manifest,
        task: str,
        seconds: float | None = None,
        environment: Mapping[str, str] | None = None,
        **settings: object,
    ) -> Outcome:
        """Raises InputError for what the program refuses."""
        inherited = {
            name: value for name, value in os.environ.items() if not name.startswith(("OMP_", "GOMP_"))
        }
        with tempfile.TemporaryDirectory() as scratch:
            path, out = Path(scratch, "manifest.json"), Path(scratch, "findings")
            path.write_bytes(manifest.text({"task": task, "out": str(out), **settings}))
            out.touch()
            own = {"LANEWARP_MANIFEST": str(path), "OMP_WAIT_POLICY": "passive", **(environment or {})}
            try:
                done = subprocess.run(
                    [self.path, *self.arguments],
                    env={**inherited, **own},
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    timeout=seconds,
                    check=False,
                )
                status, said = done.returncode, done.stderr.decode(errors="replace")
            except subprocess.TimeoutExpired:
                status, said = None, ""
            findings = [json.loads(line) for line in out.read_text(errors="replace").splitlines()]
        if status == 2 and (refusal := said.strip().rpartition("lanewarp: ")[2]):
            raise InputError(refusal)
        return Outcome(findings, status, said)

    def describe(self, manifest: Manifest, *, plans: bool) -> dict[str, Any]:
        """The machine and the workloads. With `plans`, it also reads the inputs and makes the cases."""
        outcome = self.trial(manifest, "describe", plans=plans)
        if outcome.status != 0 or not outcome.findings:
            raise OSError(f"the program {outcome.ending}")
        return outcome.findings[0]


@dataclass(frozen=True)
class Prepared:
    """All that the measurement starts with."""

    program: Program
    manifest: Manifest
    port: Path | None = None
