import os
import subprocess
from pathlib import Path

import pytest

from bare_machine import runner

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def program():
    path = Path(os.environ.get("LANEWARP_PROGRAM", ROOT / "build" / "lanewarp"))
    if not path.exists():
        pytest.skip("the program is not built, and LANEWARP_PROGRAM names none")
    return path


@pytest.fixture
def bare_machine(tmp_path):
    return runner(tmp_path)


@pytest.fixture
def lanewarp(program, tmp_path):
    """Runs the program in an empty folder, and checks its exit status."""

    def run(*arguments, status=0, env=None, before=()):
        done = subprocess.run(
            [*before, program, *map(str, arguments)],
            cwd=tmp_path,
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            errors="replace",
            timeout=120,
            check=False,
        )
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture
def write(tmp_path):
    def save(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return name

    return save
