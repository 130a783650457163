"""What the build hands to the compilers."""

import json
import re
import shlex
import subprocess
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


def our_kernels(program, tmp_path, workload):
    """The PTX of a workload's kernels for a GeForce, by their mangled names."""
    listed = program.parent / "compile_commands.json"
    commands = json.loads(listed.read_text()) if listed.exists() else []
    found = [command for command in commands if command["file"].endswith(f"gpu/workloads/{workload}.cu")]
    if not found:
        pytest.skip("the program is not in a build folder with CUDA")
    words = shlex.split(found[0]["command"])
    flags = [word for word in words if word.startswith(("-I", "-std", "-D", "-isystem="))]
    out = tmp_path / "kernels.ptx"
    compiling = [words[0], *flags, "-arch=compute_86", "-ptx", found[0]["file"], "-o", out]
    subprocess.run(compiling, cwd=program.parent, check=True)
    entries = re.findall(r"\.entry (_ZN8lanewarp\w+)(.*?)\n}\n", out.read_text(), re.DOTALL)
    return dict(entries)


@pytest.mark.parametrize(("workload", "kernel"), [("reduce", "reduce_tiles"), ("scan", "pass_over_tiles")])
def test_on_a_geforce_the_f32_sums_do_no_f64_for_an_element(program, tmp_path, workload, kernel):
    kernels = our_kernels(program, tmp_path, workload)
    in_f32 = {name: ptx for name, ptx in kernels.items() if re.search(r"add(\.rn)?\.f32", ptx)}
    assert sum(kernel in name for name in in_f32) >= 2
    assert any("f64" in ptx for name, ptx in kernels.items() if kernel in name)
    for name, ptx in in_f32.items():
        # The strided sum adds each block's result in f64, after the barriers of its tree.
        before = ptx.partition("bar.sync")[0] if "sum_strided" in name else ptx
        assert not re.search(r"\w\.f64", before), name
    for name, ptx in kernels.items():
        static_bytes = sum(map(int, re.findall(r"\.shared \.align \d+ \.b8 \S+\[(\d+)\]", ptx)))
        assert static_bytes <= 512 - 16, name  # static_shared_bytes, less the scalars
