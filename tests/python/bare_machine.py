"""A machine with nothing but the shell's basics, for the scripts of ./run."""

import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INSTALLER = 'echo "${0##*/} $*" >>"$HOME/calls"; mkdir -p "$4"'
TOOLS = (
    "bash", "env", "dirname", "basename", "readlink", "cat", "cksum", "cut", "mkdir", "rm", "flock", "sed",
    "tail", "touch", "uname", "ls", "find", "date", "mktemp", "chmod", "ln", "cp", "grep", "sort", "awk",
)  # fmt: skip


def runner(tmp_path):
    """Runs a command with a PATH that holds only the shell's basics and the given stand-ins."""
    (tmp_path / "bin").mkdir()
    for tool in TOOLS:
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))

    def run(command, **stand_ins):
        for name, body in stand_ins.items():
            path = tmp_path / "bin" / name.replace("_", "-")
            path.write_text(f"#!/usr/bin/env bash\n{body}\n")
            path.chmod(0o755)
        environment = {"PATH": str(tmp_path / "bin"), "HOME": str(tmp_path), "root": str(ROOT)}
        environment |= {"driver_folders": str(tmp_path), "driver_file": ""}  # not this machine's
        return subprocess.run(
            ["bash", "-c", command], env=environment, capture_output=True, text=True, check=False
        )

    return run
