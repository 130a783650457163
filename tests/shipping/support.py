"""Running commands as a user's shell would."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BRIEF = ("--side=cpu", "--workload=reduce", "--type=f32", "--size=1000,4000", "--benchmark_min_time=2x")


def need(*tools):
    for tool in tools:
        if not shutil.which(tool):
            pytest.skip(f"{tool} is not on PATH")


def run(*command, status=0, cwd=None, env=None):
    """Checks the exit status. `env` is the whole environment."""
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=1800,
        check=False,
    )
    assert done.returncode == status, done.stdout[-3000:] + done.stderr[-3000:]
    return done


def for_cpu_build(folder, *meson_options, **variables):
    """The environment in which ./run builds in `folder`, without CUDA."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("LANEWARP_GPU")}
    return {
        **inherited,
        "LANEWARP_CUDA": "none",
        "LANEWARP_CLANG": "none",
        "LANEWARP_BUILD": str(folder),
        "LANEWARP_MESON_OPTIONS": " ".join([os.environ.get("LANEWARP_MESON_OPTIONS", ""), *meson_options]),
        **{name: str(value) for name, value in variables.items()},
    }
