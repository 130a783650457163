"""What the build hands to the compilers."""

import json
import shlex
from pathlib import Path

import pytest


def test_the_chosen_cccl_comes_before_the_toolkits_headers(program):
    """CUDA 12 has an older CUB among its headers, and the first folder that holds one wins."""
    build = program.parent
    if not (build / "meson-info").is_dir():
        pytest.skip("the program is not in a build folder")
    options = json.loads((build / "meson-info/intro-buildoptions.json").read_text())
    cccl = next(option["value"] for option in options if option["name"] == "cccl")
    commands = json.loads((build / "compile_commands.json").read_text())
    cuda = [shlex.split(command["command"]) for command in commands if command["file"].endswith(".cu")]
    if not (cccl and cuda):
        pytest.skip("the build has no CUDA, or uses the toolkit's own CCCL")

    for words in cuda:
        folders = [build / word[2:] for word in words if word.startswith("-I")]
        with_cuda_headers = [
            folder for folder in folders if (folder / "cub").is_dir() or (folder / "crt").is_dir()
        ]
        assert with_cuda_headers[0] == Path(cccl)
